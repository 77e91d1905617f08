"""How well a synset suits the company that a word keeps in a corpus.

The estimate of a head's senses is the same for all its terms. Here `balloon` chooses a sense of `inflation`.
"""

from collections.abc import Sequence

import numpy as np

from wordkiln.arrays import Floats, Ints, to_unit_length

from ...senses.candidates import Candidates
from ...senses.evidence import Evidence, Uses
from ...vectors import UNKNOWN
from ...wordnet.matrices import pair_matrix


def suitability(evidence: Evidence, words: Sequence[Sequence[str]], heads: Ints, synsets: Ints) -> Floats:
    """By list and place: the log-odds that a list's `words` give a synset, but for a constant.

    A list's head, one of the wordnet's words, is in the signatures of all its senses, and so is left out.
    """
    owners = np.repeat(np.arange(len(words)), list(map(len, words)))
    if not len(owners):
        return np.zeros(synsets.shape, np.float32)
    uses = evidence.uses_of([word for each in words for word in each])
    sums = pair_matrix(owners, np.arange(len(owners)), (len(words), len(owners))) @ uses.directions
    # A modifier's class, such as noun.artifact, is not its term's.
    no_classes = np.zeros((len(words), uses.class_scores.shape[1]), np.float32)
    lists, places = np.nonzero(synsets != UNKNOWN)
    candidates = Candidates(lists, synsets[lists, places], heads[lists], np.ones(len(lists), np.float32))
    scores = np.zeros(synsets.shape, np.float32)
    scores[lists, places] = evidence.scores(Uses(to_unit_length(sums), no_classes), candidates)
    return scores
