"""The words that a misspelt one may have been meant for."""

import unicodedata
from collections.abc import Sequence

_SUGGESTIONS = 5


def most_edits(word: str) -> int:
    return min(1 + len(word) // 4, 3)


def close_spellings(word: str, vocabulary: Sequence[str]) -> list[str]:
    """The fewest edits first, accents aside. Among equals, the earliest in the vocabulary comes first."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    word = word.lower()
    found = process.extract(word, vocabulary, scorer=OSA.distance, score_cutoff=most_edits(word), limit=None)
    matches = [match for match, _, _ in found]
    return sorted(matches, key=lambda match: OSA.distance(_unaccented(word), _unaccented(match)))[
        :_SUGGESTIONS
    ]


def _unaccented(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
