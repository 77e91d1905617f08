"""Derives relations between words from those between synsets.

A relation between synsets is a sparse matrix R. With M the matrix of which words each synset has,
the same relation between words is MᵀRM.
"""

from collections.abc import Iterator, Sequence

from scipy.sparse import csr_array, eye_array

from wordkiln.arrays import Ints

from .matrices import pair_matrix
from .synsets import Wordnet

_NEAR_ANCESTOR_STEPS = (2, 3)


def word_links(wordnet: Wordnet, relations: Sequence[str], numbers: Ints, size: int) -> dict[str, csr_array]:
    """Each relation between different words, which are given these `numbers`. Those with -1 are left out."""
    members, same_word = wordnet.members(numbers, size), eye_array(size, dtype=bool, format="csr")
    senses, found = members.T.tocsr(), {}
    for name in relations:
        if name in wordnet.sense_links:
            _, sources, _, targets = wordnet.sense_links[name].T
            links = pair_matrix(numbers[sources], numbers[targets], (size, size))
        else:
            links = senses @ _between_synsets(wordnet, name) @ members
        found[name] = csr_array(links > same_word)
        found[name].sort_indices()
    return found


def _between_synsets(wordnet: Wordnet, name: str) -> csr_array:
    """An ancestor is a hypernym at any height, and a near one is two or three steps up."""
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
