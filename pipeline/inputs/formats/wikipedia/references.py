"""Finds where an article ends in CirrusSearch's text, which runs on into the references without a break."""

import re
from collections import Counter

from .wikitext import Namespaces, wikitext_to_text

_ANY_WIKI = Namespaces.of("")
_WORD = re.compile(r"\w+")
_TAG_OR_ENTITY = re.compile(r"<[^<>]*+>|&\w++;")
_SOUGHT_WORDS, _LEAST_SOUGHT_LETTERS = 8, 15
_LEAST_WORDS = 4
# A stop with any closing quote, unless it follows an initial.
_STOP = re.compile(r"""(?<!\b[A-Z])[.!?]["”)]*+(?: |$)|[。！？]""")
_CITATION = re.compile(
    r"""
    (?: Retrieved | Accessed | Consultado[ ]e[ml] | Acess(?:ad)?o[ ]em | [Aa]bgerufen[ ]am
      | [Cc]onsulté[ ]le ) [ ] [^.]{0,25} \d{4}
    | Archived[ ]from[ ]the[ ]original | Arquivado[ ]do[ ]original
    | ^ (?: ISBN[ ][\d-]{10} | doi:10\. )
    | (?<!\S) [\^↑] [ ] (?: [a-z][ ] )* ["A-Z] [^ ]{2}    # older dumps keep the link back to the text
    """,
    re.VERBOSE,
)
# Notes among the references have a few sentences at most.
_MOST_PROSE_BETWEEN = 3


def without_references(text: str, wikitext: str) -> str:
    """By the page's source, in any language. Without that, by what citations look like."""
    end = _end_of_prose(text, wikitext)
    return (text[:end] if end else _without_citations(text)).rstrip()


def _end_of_prose(text: str, wikitext: str) -> int | None:
    """The end of the sentence that has the source's last words of running text."""
    prose = _TAG_OR_ENTITY.sub(" ", wikitext_to_text(wikitext, _ANY_WIKI, Counter()))
    last = next((line for line in reversed(prose.split("\n")) if _STOP.search(line)), "")
    words = _WORD.findall(last)[-_SOUGHT_WORDS:]
    if len("".join(words)) < _LEAST_SOUGHT_LETTERS:
        return None
    found = list(re.finditer(r"\W*".join(words), text))
    stop = _STOP.search(text, found[-1].end()) if found else None
    return stop.end() if stop else None


def _without_citations(text: str) -> str:
    ends = [stop.end() for stop in _STOP.finditer(text)]
    pieces = [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    first, prose = len(pieces), 0
    for at in reversed(range(len(pieces))):
        if _CITATION.search(pieces[at]):
            first, prose = at, 0
        elif _is_prose(pieces[at]) and (prose := prose + 1) > _MOST_PROSE_BETWEEN:
            break
    if first == len(pieces):
        return text
    # The first citation's authors and title come before what gave it away.
    while first > 1 and pieces[first][0] not in "^↑" and not _is_prose(pieces[first - 1]):
        first -= 1
    return "".join(pieces[:first])


def _is_prose(piece: str) -> bool:
    words = piece.split()
    is_title = piece.startswith(('"', "“", "«")) or piece.rstrip(" .").endswith(")")
    is_mostly_small = sum(word.islower() for word in words) >= len(words) / 2
    return len(words) >= _LEAST_WORDS and is_mostly_small and not is_title
