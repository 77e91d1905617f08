"""A word's shortlist of candidates, and the evidence for each: geometry, links, frequency and spelling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Flags, Ints

from ..candidates import Links
from . import walks
from .network import EXCLUDED, Shortlists
from .space import Space
from .spelling import Spellings

# The network corrects the cosine, so a relation with nothing to learn from gets the nearest words.
_COSINE_WEIGHT = 8
_COSINE_FEATURES = 3


@dataclass(frozen=True, eq=False)
class FeatureExtractor:
    """Describes a word without its own links, so that a known word is answered as a new one would be."""

    space: Space
    spellings: Spellings
    # Those of all kinds, stacked.
    links: Links
    shortlist: int

    def measures_of(self, kinds: Sequence[int], features: int) -> Flags:
        """Which of the features tell of a candidate's own links of these kinds."""
        return np.isin((np.arange(features) - _COSINE_FEATURES) // walks.LINK_MEASURES, kinds)

    def __call__(self, rows: Ints, own_forms: Sequence[Sequence[int]]) -> Shortlists:
        """For the words at these rows of the vectors. Each one's `own_forms` are kept off its list."""
        space, candidates, graph = self.space, self.space.candidates, (self.links.indptr, self.links.indices)
        own, words = candidates.at_rows(rows), [candidates.vectors.words[row] for row in rows]
        around = space.around(space.points_at(rows), own_forms)
        cosines, nearest, kinds = around.cosines, around.nearest, self.links.shape[0] // len(candidates)

        chosen = np.empty((len(rows), min(self.shortlist, nearest.shape[1])), np.int64)
        measures = np.zeros((*chosen.shape, kinds, walks.LINK_MEASURES), np.float32)
        aims = np.zeros((len(rows), kinds + 1, space.points.shape[1]), np.float32)
        for n, word in enumerate(words):
            alike = self.spellings.relatives(word)
            walks.shortlist(*graph, cosines[n], nearest[n], own=own[n], alike=alike, chosen=chosen[n])
            walks.measure_links(
                *graph, cosines[n], nearest[n], own=own[n], chosen=chosen[n], measures=measures[n]
            )
            walks.point_at_targets(*graph, space.points, nearest[n], own=own[n], aims=aims[n, 1:])
        aims[:, 0] = space.points[nearest[:, :10]].mean(axis=1)
        strengths = np.linalg.norm(aims, axis=2)
        aims /= np.maximum(strengths, 1e-9)[..., None]

        cosine = np.take_along_axis(cosines, chosen, axis=1)
        near = np.take_along_axis(cosines, nearest, axis=1)
        place = (near[:, None, :] > cosine[..., None]).sum(axis=2)
        of_word = np.column_stack([space.traits_at(rows), strengths, near[:, 0], near[:, -1]])
        parts = [
            np.stack([cosine, np.log1p(place)], axis=2),
            candidates.units[chosen] @ candidates.vectors.unit(rows)[..., None],
            measures.reshape(*chosen.shape, -1),
            space.points[chosen] @ aims.transpose(0, 2, 1),
            space.traits[chosen],
            np.broadcast_to(of_word[:, None], (*chosen.shape, of_word.shape[1])),
            self.spellings.shared(words, chosen),
        ]
        priors = np.where(cosine < -1.5, EXCLUDED, _COSINE_WEIGHT * cosine)
        features = np.concatenate(parts, axis=2, dtype=np.float32)
        return Shortlists(around.points, chosen, chosen, features, priors)
