"""Removes nested spans, such as brackets and templates, in linear time."""

import re
from collections.abc import Callable, Mapping, Sequence

# Bounds the copying when spans that keep their text are nested deep.
_MAX_REWRITTEN_PARTS, _MAX_REWRITTEN_CHARACTERS = 200, 5000
# Stands on either side of rewritten text, and keeps `_joined` from adding a space there.
_SEAM = "\0"
# Apart, since a pattern that begins with a literal is found several times as fast.
TEMPLATE_MARKS = re.compile(r"\{\{"), re.compile(r"\}\}")


def remove_nested(
    text: str,
    marks: Sequence[re.Pattern[str]],
    opener_of: Mapping[str, str],
    rewrite: Callable[[str], str] | None = None,
) -> tuple[str, int]:
    """The text without its balanced spans, and how many outermost ones went.

    `marks` find openers and closers; `opener_of` maps each closer to its opener. A mark without a
    partner goes alone, so that one stray bracket cannot swallow the text after it. `rewrite` gives
    the text that stands in for a span.
    """
    kept: list[str] = []
    # For each open span: its mark, and the length of `kept` and the value of `removed` at that point.
    opened: list[tuple[str, int, int]] = []
    open_count = dict.fromkeys(opener_of.values(), 0)
    position = removed = 0
    for match in sorted((match for each in marks for match in each.finditer(text)), key=re.Match.start):
        kept.append(text[position : match.start()])
        position = match.end()
        mark = match[0].strip()
        if mark in open_count:
            opened.append((mark, len(kept), removed))
            open_count[mark] += 1
        elif open_count[opener_of[mark]]:
            opener = None
            while opener != opener_of[mark]:
                opener, length, removed = opened.pop()
                open_count[opener] -= 1
            inside = kept[length:] if rewrite and len(kept) - length <= _MAX_REWRITTEN_PARTS else []
            del kept[length:]
            is_short = inside and sum(map(len, inside)) <= _MAX_REWRITTEN_CHARACTERS
            if rewrite and is_short and (words := rewrite("".join(inside).replace(_SEAM, ""))):
                # Joined to its neighbours as it stands, since nothing was cut there.
                kept += [_SEAM, words, _SEAM]
            else:
                removed += 1
    kept.append(text[position:])
    return _joined(kept), removed


def _joined(parts: list[str]) -> str:
    """Join so that the words on either side of a cut neither fuse nor part from their punctuation."""
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and joined[-1][-1:].isalnum() and part[0].isalnum():
            joined.append(" ")
        elif joined and part[0] in ".,;:!?)":
            joined[-1] = joined[-1].rstrip(" ")
        joined.append(part)
    return "".join(joined).replace(_SEAM, "")
