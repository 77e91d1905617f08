"""A word's shortlist of candidates, and the evidence for each: geometry, links, frequency and spelling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordkiln.arrays import Flags, Floats, Ints

from ..candidates import Links
from . import walks
from .network import EXCLUDED, Shortlists
from .space import EXCLUDED_COSINE, Neighborhoods, Space
from .spelling import Spellings

# The network corrects the cosine, so a relation with nothing to learn from gets the nearest words.
_COSINE_WEIGHT = 8
_COSINE_FEATURES = 3
_AVERAGED_NEIGHBORS = 10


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
        space, candidates = self.space, self.space.candidates
        words = [candidates.vectors.words[row] for row in rows]
        around = space.around(space.points_at(rows), own_forms)
        chosen, measures, directions = self._follow_links(words, candidates.at_rows(rows), around)
        # A long direction is one on which the neighbours agree.
        agreements = np.linalg.norm(directions, axis=2)
        directions /= np.maximum(agreements, 1e-9)[..., None]

        cosines = np.take_along_axis(around.cosines, chosen, axis=1)
        nearest_cosines = np.take_along_axis(around.cosines, around.nearest, axis=1)
        ranks = (nearest_cosines[:, None, :] > cosines[..., None]).sum(axis=2)
        of_word = np.column_stack(
            [space.traits_at(rows), agreements, nearest_cosines[:, 0], nearest_cosines[:, -1]]
        )
        parts = [
            np.stack([cosines, np.log1p(ranks)], axis=2),
            candidates.units[chosen] @ candidates.vectors.unit(rows)[..., None],
            measures.reshape(*chosen.shape, -1),
            space.points[chosen] @ directions.transpose(0, 2, 1),
            space.traits[chosen],
            np.broadcast_to(of_word[:, None], (*chosen.shape, of_word.shape[1])),
            self.spellings.shared(words, chosen),
        ]
        priors = np.where(cosines == EXCLUDED_COSINE, EXCLUDED, _COSINE_WEIGHT * cosines)
        features = np.concatenate(parts, axis=2, dtype=np.float32)
        return Shortlists(around.points, chosen, chosen, features, priors)

    def _follow_links(
        self, words: list[str], own: Ints, around: Neighborhoods
    ) -> tuple[Ints, Floats, Floats]:
        """By word: its shortlist, the measures of each listed candidate's links, and some directions.

        The first direction is the mean of its nearest words. Each other is where one kind of link leads.
        """
        points, graph = self.space.points, (self.links.indptr, self.links.indices)
        kinds = self.links.shape[0] // len(points)
        chosen = np.empty((len(words), min(self.shortlist, around.nearest.shape[1])), np.int64)
        measures = np.zeros((*chosen.shape, kinds, walks.LINK_MEASURES), np.float32)
        directions = np.zeros((len(words), kinds + 1, points.shape[1]), np.float32)
        directions[:, 0] = points[around.nearest[:, :_AVERAGED_NEIGHBORS]].mean(axis=1)
        for at, word in enumerate(words):
            cosines, nearest, alike = around.cosines[at], around.nearest[at], self.spellings.relatives(word)
            walks.shortlist(*graph, cosines, nearest, own=own[at], alike=alike, chosen=chosen[at])
            walks.measure_links(
                *graph, cosines, nearest, own=own[at], chosen=chosen[at], measures=measures[at]
            )
            walks.point_at_targets(*graph, points, nearest, own=own[at], directions=directions[at, 1:])
        return chosen, measures, directions
