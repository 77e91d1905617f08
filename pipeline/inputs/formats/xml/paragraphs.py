"""The text of an element as paragraphs, with words whole across inline tags."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from html.entities import html5

from .events import Element, name_of


class Role(Enum):
    """What an element does to the text around it."""

    INLINE = auto()
    # It is a word or a line of its own, inside a paragraph.
    SPACED = auto()
    BLOCK = auto()
    HIDDEN = auto()
    # It marks a line's end in the middle of a word.
    INSIDE_WORD = auto()
    CITATION = auto()


RoleOf = Callable[[Element], Role]

# XML cannot hold these characters, so they are free to mark places in its text.
_BREAK, _JOIN, _CITE, _END_CITE = "\x01", "\x02", "\x03", "\x04"
_AROUND = {
    Role.INLINE: ("", ""),
    Role.SPACED: (" ", " "),
    Role.BLOCK: (_BREAK, _BREAK),
    Role.INSIDE_WORD: (_JOIN, ""),
    Role.CITATION: (_CITE, _END_CITE),
}
_BROKEN_WORD = re.compile("[-\u00ad¬]? ?\x02[ \x02]*")
_CITATIONS = re.compile(
    r"""
      \ ? [(\[] [^()\[\]\x01\x03]{0,20}+ \x03 [^()\[\]\x01]{0,1000}+ [)\]]  # "(see Lee 2003)"
    | \ ? \x03 (?: [\W\d]*? | [(\[] [^\x04]*+ ) \x04      # "[1]", or a raised "1",
      (?: [-–,;\ ]*+ \x03 [\W\d]*? \x04 )*              # and any more after it
    """,
    re.VERBOSE,
)


def paragraphs_of(elements: Iterable[Element], role_of: RoleOf) -> list[str]:
    """Citations are left out, unless they are words of the sentence, as in "Smith (2001) showed"."""
    text = _BREAK.join("".join(_pieces(element, role_of)) for element in elements)
    text = " ".join(text.split())
    if _JOIN in text:
        text = _BROKEN_WORD.sub("", text)
    if _CITE in text:
        text = _CITATIONS.sub("", text).replace(_CITE, "").replace(_END_CITE, "")
    return list(filter(None, map(str.strip, text.split(_BREAK))))


def value_of(elements: Iterable[Element], role_of: RoleOf) -> str:
    """As a field's value: on one line, with a semicolon between the elements."""
    values = (" ".join(paragraphs_of([element], role_of)) for element in elements)
    return "; ".join(dict.fromkeys(filter(None, values)))


def _pieces(element: Element, role_of: RoleOf) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if not name_of(child):
            # An entity that is one of HTML's names for a character is that character.
            yield html5.get((child.text or "").removeprefix("&"), " ")
        elif (role := role_of(child)) is not Role.HIDDEN:
            before, after = _AROUND[role]
            yield before
            yield from _pieces(child, role_of)
            yield after
        yield child.tail or ""
