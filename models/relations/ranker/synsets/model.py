"""The trained synset ranker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Arrays, Floats, Ints, prefixed, under

from ....wordnet.synsets import PARTS_OF_SPEECH, Wordnet
from ..calibration import calibrated
from ..network import EXCLUDED, Weights, predict
from ..space import Space
from .features import Headword, SynsetFeatures
from .graph import SynsetGraph
from .vocabulary import Vocabulary

# The network's outputs: that a synset is the term's hypernym, and that it is the term's own.
HYPERNYM, OWN = 0, 1


@dataclass(frozen=True, eq=False)
class SynsetRanker:
    wordnet: Wordnet
    features: SynsetFeatures
    network: Weights
    # A row of coefficients for each output.
    calibration: Floats

    def rank(self, terms: Sequence[Headword]) -> tuple[Ints, Floats]:
        """By term and place, a synset; and by output too, its probability. An empty place has 0."""
        lists = self.features(terms)
        scores = predict(self.network, lists, self.features.space.points)
        by_output = [calibrated(row, scores[..., [at]]) for at, row in enumerate(self.calibration)]
        probabilities = np.stack(by_output, axis=2) * (lists.priors > EXCLUDED)[..., None]
        # Only nouns and verbs have hypernyms.
        is_modifier = self.wordnet.parts_of_speech[lists.chosen] >= PARTS_OF_SPEECH.index("a")
        probabilities[is_modifier, HYPERNYM] = 0
        return lists.chosen, probabilities

    def seeing(self, wordnet: Wordnet, vocabulary: Vocabulary) -> "SynsetRanker":
        """The same network, with its evidence from this wordnet."""
        features = replace(self.features, vocabulary=vocabulary, graph=SynsetGraph(wordnet, vocabulary))
        return replace(self, wordnet=wordnet, features=features)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "calibration": self.calibration,
            **prefixed(self.network, "network:"),
            **prefixed(self.wordnet.arrays(), "wordnet:"),
        }

    @staticmethod
    def wordnet_in(arrays: Arrays) -> Wordnet:
        return Wordnet.from_arrays(under(arrays, "wordnet:"))

    @classmethod
    def from_arrays(cls, space: Space, arrays: Arrays) -> "SynsetRanker":
        wordnet = cls.wordnet_in(arrays)
        vocabulary = Vocabulary(wordnet, space.candidates)
        features = SynsetFeatures(space, vocabulary, SynsetGraph(wordnet, vocabulary))
        return cls(wordnet, features, under(arrays, "network:"), arrays["calibration"])
