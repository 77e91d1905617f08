"""Sets a term such as `dependency_parsing` apart from the words that it is made of."""

import numpy as np

from wordkiln.arrays import Floats

JOINER = "_"
# How much a term of two words loses of what it has in common with each.
_LOST_SHARE = 0.6


def set_terms_apart(words: list[str], matrix: Floats, sense_dim: int) -> None:
    """A term is used where its own words are, so they and their other terms would crowd out its synonyms."""
    row_of_word = dict(zip(words, range(len(words)), strict=True))
    for row, word in enumerate(words):
        if JOINER in word:
            part_rows = [row_of_word[part] for part in word.split(JOINER) if part in row_of_word]
            sense, parts = matrix[row, :sense_dim], matrix[part_rows, :sense_dim]
            sense -= _LOST_SHARE / max(len(parts) / 2, 1) * (parts @ sense) @ parts
            matrix[row] /= np.linalg.norm(matrix[row]) or 1
