"""Removes nested spans, such as brackets and templates, in linear time."""

import re
from collections.abc import Mapping


def remove_nested(text: str, marks: re.Pattern[str], opener_of: Mapping[str, str]) -> tuple[str, int]:
    """The text without its balanced spans, and how many outermost ones went.

    `marks` finds openers and closers; `opener_of` maps each closer to its opener. A mark without a
    partner goes alone, so that one stray bracket cannot swallow the text after it.
    """
    kept: list[str] = []
    opened: list[tuple[str, int, int]] = []
    open_count = dict.fromkeys(opener_of.values(), 0)
    position = removed = 0
    for match in marks.finditer(text):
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
            del kept[length:]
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
    return "".join(joined)
