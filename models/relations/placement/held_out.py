"""Draws the words that a placer is checked on."""

from collections.abc import Set

import numpy as np

from ...vectors import UNKNOWN, Vectors
from ...wordnet.synsets import PARTS_OF_SPEECH, Wordnet
from ..ranker.synsets.features import Headword

KINDS = ("noun", "verb", "term")
_MOST_OF_A_KIND = 600
# So that most of even a small wordnet stays in view.
_SYNSETS_PER_WORD = 15


def kind_of(term: Headword) -> str:
    if "_" in term.text:
        return "term"
    return "verb" if term.part_of_speech == "v" else "noun"


def draw_held_out(wordnet: Wordnet, vectors: Vectors, typical: Set[str]) -> list[Headword]:
    """Up to half of the `typical` nouns, verbs and terms that have one sense and no hyponyms, as new ones do.

    If none are named as typical, those that the vectors have stand in.
    """
    senses, parents = wordnet.word_senses(), wordnet.matrix("hypernym")
    is_named = senses.sum(axis=0) > 0
    is_leaf = (parents @ is_named) & (parents.sum(axis=0) == 0)
    is_usable = (senses.sum(axis=1) == 1) & (senses @ is_leaf)
    if typical:
        is_usable &= np.array([word in typical for word in wordnet.words])
    else:
        is_usable &= vectors.rows(wordnet.words) != UNKNOWN
    by_kind: dict[str, list[Headword]] = {kind: [] for kind in KINDS}
    for word in np.random.default_rng(0).permutation(np.flatnonzero(is_usable)):
        part = PARTS_OF_SPEECH[wordnet.parts_of_speech[senses.indices[senses.indptr[word]]]]
        term = Headword(wordnet.words[word], part)
        by_kind[kind_of(term)].append(term)
    most = min(_MOST_OF_A_KIND, int(is_named.sum()) // _SYNSETS_PER_WORD)
    return [term for terms in by_kind.values() for term in terms[: min(len(terms) // 2, most)]]
