"""Weighs the kinds of evidence for a hypernym, as a conditional logit with the choice of no answer."""

import numpy as np
from scipy.special import softmax

from wordkiln.arrays import Floats

from ...vectors import UNKNOWN
from .evidence import Shortlist

# For a word, and for a term. Those of a word were fitted on held-out words of WordNet. Those of a term trust
# its head more than WordNet's own terms would teach, since a field's are more often kinds of their head.
_WEIGHTS = {
    "network": (0.82, 0.75),
    "head": (1.4, 2.2),
    "head's sense": (0.0, 0.3),
    "head's sense here": (0.0, 0.4),
    "head's ambiguity": (0.0, -0.5),
    "head misfits": (0.0, -1.5),
    # A head of several words is seldom a metaphor.
    "long head": (0.0, 1.0),
    "modifier": (0.0, -1.0),
    # A field borrows many heads as metaphors, as in `text mining`.
    "strangeness": (-0.25, -2.5),
    "suitability": (0.11, 0.0),
    "neighbor": (0.4, 0.3),
    "neighbor's hypernym": (0.4, 0.0),
    "definition": (0.3, 0.3),
    "sentences": (0.25, 0.6),
}
_NO_ANSWER = (1.3, 0.6)


def weigh(found: Shortlist, is_term: list[bool]) -> Floats:
    """By term and place, a probability that is not yet calibrated. An empty place has 0."""
    kinds = np.array(is_term, int)[:, None]
    logits = sum(values * np.take(_WEIGHTS[name], kinds) for name, values in found.evidence.items())
    logits = np.where(found.synsets == UNKNOWN, -np.inf, logits)
    with_no_answer = np.hstack([logits, np.take(_NO_ANSWER, kinds)])
    return np.asarray(softmax(with_no_answer, axis=1)[:, :-1], np.float32)
