"""Each synset's *signature*: the words of a model that a wordnet puts near it, with a weight for each."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from wordkiln.arrays import Ints

from ..wordnet.matrices import pair_matrix, scaled_rows
from ..wordnet.synsets import EXAMPLE_PLACE, Wordnet
from .candidates import sense_priors

# Lighter words cost time and change nothing.
_LIGHTEST_WORD = 0.03
# The first words of a vocabulary are function words, whatever a wordnet takes them for.
_FUNCTION_WORDS = 60


class Signatures(NamedTuple):
    """Each is a matrix of synsets by the model's rows."""

    # The words of the synset and of those that it is linked to.
    relatives: csr_array
    # The words of its gloss, and of its relatives' glosses.
    glosses: csr_array


def build_signatures(wordnet: Wordnet, entry_rows: Ints, size: int) -> Signatures:
    """`entry_rows` has the row of each of the wordnet's words in a model of this `size`."""
    # A word says as much of a synset as it means that synset.
    entries, priors = wordnet.senses[:, 1], sense_priors(wordnet)
    shares = priors / np.bincount(entries, priors)[entries]
    members = wordnet.members(entry_rows, size, np.sqrt(shares))

    synsets, mentioned, places = wordnet.gloss_words().T
    rarity = np.log(len(wordnet) / (np.bincount(mentioned)[mentioned] + 20))
    weights = rarity / np.log(len(wordnet) / 20) * np.where(places == EXAMPLE_PLACE, 0.5, 1)
    glosses = pair_matrix(synsets, entry_rows[mentioned], (len(wordnet), size), weights)

    # A link counts for less the further it leads.
    is_used = np.diff(members.indptr) > 0
    up = wordnet.matrix("hypernym", "instance-of").astype(np.float32)
    across = wordnet.matrix(
        "similar", "see-also", "derivation", "attribute", "antonym", "has-part", "has-substance", "is-member"
    )
    down, across = _damped(up.T.multiply(is_used)), _damped((across + across.T).multiply(is_used))
    itself = eye_array(len(wordnet), dtype=np.float32, format="csr")
    near = itself + 0.7 * up + down + across
    grandparents_and_siblings = up @ _pruned((0.3 * up + 0.7 * down) @ members)
    relatives = near @ members + grandparents_and_siblings + 0.5 * across @ _pruned(across @ members)
    extended = glosses + _pruned(0.3 * (up + scaled_rows(down + across, plus=1)) @ glosses)
    content = np.arange(1, size + 1, dtype=np.float32)
    content /= content + _FUNCTION_WORDS
    return Signatures(*(_pruned(each.multiply(content)) for each in (relatives, extended)))


def _damped(links: csr_array) -> csr_array:
    """The more links of a kind a synset has, the less each one counts."""
    return scaled_rows(csr_array(links), power=2, plus=1)


def _pruned(matrix: csr_array) -> csr_array:
    matrix = csr_array(matrix, dtype=np.float32)
    matrix.data[matrix.data < _LIGHTEST_WORD] = 0
    matrix.eliminate_zeros()
    return matrix
