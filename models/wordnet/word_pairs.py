"""Derives relations between words from those between synsets.

A relation between synsets is a sparse matrix R. With M the matrix of which words each synset has,
the same relation between words is MᵀRM.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, eye_array

from wordkiln.arrays import Ints

from .synsets import Wordnet, pair_matrix

_NEAR_ANCESTOR_STEPS = (2, 3)


def build_table(wordnet: Wordnet, relations: Sequence[str]) -> pa.Table:
    """A row for each word, in order, with a sorted list of its targets' rows in each relation."""
    size = len(wordnet.words)
    columns = {
        name: pa.ListArray.from_arrays(links.indptr.astype(np.int32), links.indices.astype(np.int32))
        for name, links in word_links(wordnet, relations, np.arange(size), size).items()
    }
    return pa.table({"word": wordnet.words, **columns})


def word_links(wordnet: Wordnet, relations: Sequence[str], numbers: Ints, size: int) -> dict[str, csr_array]:
    """Each relation between different words, which are given these `numbers`. Those with -1 are left out."""
    synsets = len(wordnet)
    membership = pair_matrix(wordnet.senses[:, 0], numbers[wordnet.senses[:, 1]], synsets, size)
    senses_of_word, same_word = membership.T.tocsr(), eye_array(size, dtype=bool, format="csr")
    found = {}
    for name in relations:
        links = senses_of_word @ _between_synsets(wordnet, name) @ membership
        if name in wordnet.sense_links:
            _, sources, _, targets = wordnet.sense_links[name].T
            links += pair_matrix(numbers[sources], numbers[targets], size, size)
        found[name] = csr_array(links > same_word)
        found[name].sort_indices()
    return found


def _between_synsets(wordnet: Wordnet, name: str) -> csr_array:
    if name == "synonym":
        return eye_array(len(wordnet), dtype=bool, format="csr")
    links = wordnet.matrix(name)
    if name in ("ancestor", "near-ancestor"):
        for steps, ancestors in enumerate(_ancestor_levels(wordnet.matrix("hypernym")), 1):
            if name == "ancestor" or steps in _NEAR_ANCESTOR_STEPS:
                links += ancestors
            if name == "near-ancestor" and steps == max(_NEAR_ANCESTOR_STEPS):
                break
    return links


def _ancestor_levels(hypernyms: csr_array) -> Iterator[csr_array]:
    """The synsets one step above each, then two, by the fewest steps. WordNet 3.0 has a cycle."""
    seen = level = eye_array(hypernyms.shape[0], dtype=bool, format="csr")
    while (level := (level @ hypernyms) > seen).nnz:
        seen = seen + level
        yield level
