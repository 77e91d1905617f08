"""A term's shortlist of synsets, and the evidence for each.

Each source of evidence names some of WordNet's words: the term's neighbours, its head, words spelled like it.
They vote for their synsets, and the votes spread along the links.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, Ints, to_unit_length

from ....vectors import UNKNOWN
from ....wordnet.matrices import row_of_entries, scaled_rows
from ....wordnet.synsets import LEXFILES, PARTS_OF_SPEECH
from ..network import EXCLUDED, Shortlists
from ..space import EXCLUDED_COSINE, Neighborhoods, Space
from . import kernels
from .graph import SynsetGraph
from .kernels import rows_of
from .vocabulary import Vocabulary

SHORTLIST = 64
_VOTERS, _NEAREST_VOTERS = 100, 30
_DEFINING_VOTERS = 16
_CLUES = 12
# Each source's weight in the shortlist: with its own synsets, their parents, and their grandparents.
SOURCES = {
    "nearest": (1.0, 1.5, 0.4),
    "neighbors": (0.5, 2.0, 0.8),
    "ending": (0.4, 0.2, 0.0),
    "opening": (0.3, 0.1, 0.0),
    "ending-alike": (0.05, 0.8, 0.1),
    "opening-alike": (0.1, 0.3, 0.05),
    "neighbors-ending-alike": (0.2, 1.0, 0.2),
    "genus": (0.8, 0.0, 0.0),
    "related": (0.3, 0.7, 0.1),
    "defined": (0.3, 0.8, 0.1),
}


@dataclass(frozen=True)
class Headword:
    """A word, or several with `_` between them, in lower case."""

    text: str
    # `n`, `v`, `a` or `r`, if it is known.
    part_of_speech: str | None = None
    # A corpus's sentences that have it, for an encoder to read.
    sentences: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class SynsetFeatures:
    space: Space
    vocabulary: Vocabulary
    graph: SynsetGraph

    def __call__(self, terms: Sequence[Headword]) -> Shortlists:
        graph, texts = self.graph, [term.text for term in terms]
        rows = self.space.candidates.vectors.rows(texts)
        pieces = [(self.vocabulary.ending(text), self.vocabulary.opening(text)) for text in texts]
        around = self.neighborhoods(texts)
        near = np.take_along_axis(around.cosines, around.nearest, axis=1).clip(0)
        # A gloss that uses the term says no more than one that does not.
        around.cosines[around.cosines == EXCLUDED_COSINE] = 0
        parts_of_speech = np.array([PARTS_OF_SPEECH.find(term.part_of_speech or "?") for term in terms])

        named, strengths = self._named_words(texts, pieces, around, near)
        votes = self._all_votes(named, around.cosines, parts_of_speech)
        # The votes for synsets, and then as they reach their parents, grandparents and great-grandparents.
        levels = [sparse.vstack([votes[source] for source in SOURCES], format="csr")]
        for _ in range(3):
            levels.append(levels[-1] @ graph.parents)
        chosen, totals = self._shortlist(levels, len(terms))

        of_term = [
            *strengths,
            # How crowded its neighbourhood is.
            *(near[:, min(rank, near.shape[1] - 1)] for rank in (0, 4, 30)),
            rows != UNKNOWN,
            np.log(np.where(rows == UNKNOWN, len(self.space.candidates.vectors), rows) + 10),
            np.log1p(list(map(len, texts))),
            [min(len(self.vocabulary.head_first(text)), 4) for text in texts],
            ["-" in text for text in texts],
            parts_of_speech >= 0,
            totals[:, 0] ** 0.5,
        ]
        by_term = np.stack(of_term, axis=1, dtype=np.float32)[:, None]
        priors = np.log(totals + 1e-4)
        parts = [
            priors[..., None],
            self._vote_features(levels, chosen),
            self._class_shares(levels[0], chosen),
            self._similarities(around.cosines, chosen),
            graph.traits[chosen],
            self.space.traits[graph.stand_ins[chosen]],
            np.broadcast_to(by_term, (*chosen.shape, by_term.shape[2])),
        ]
        features = np.concatenate(parts, axis=2, dtype=np.float32)
        priors[totals == 0] = EXCLUDED
        return Shortlists(around.points, chosen, graph.stand_ins[chosen], features, priors)

    def neighborhoods(self, texts: list[str]) -> Neighborhoods:
        """A term's own forms are not among its neighbours."""
        own_forms = list(map(self.vocabulary.candidate_forms.forms_of, texts))
        return self.space.around(self._points(texts), own_forms)

    def _points(self, texts: list[str]) -> Floats:
        """A term that the vectors lack gets the sum of its parts, or else of the words at its two ends."""
        vectors = self.space.candidates.vectors
        rows = vectors.rows(texts)
        points = self.space.points_at(rows.clip(0))
        for at in np.flatnonzero(rows == UNKNOWN):
            tokens = self.vocabulary.head_first(texts[at])
            pieces = self.vocabulary.ending(texts[at]), self.vocabulary.opening(texts[at])
            parts = vectors.rows(tokens if len(tokens) > 1 else filter(None, pieces))
            parts = parts[parts != UNKNOWN]
            # The commonest words, such as `of`, say least.
            points[at] = np.log1p(parts / 30 + 0.1) @ self.space.points_at(parts)
        return to_unit_length(points)

    def _named_words(
        self, texts: list[str], pieces: list[tuple[str, str]], around: Neighborhoods, near: Floats
    ) -> tuple[dict[str, csr_array], list[np.ndarray]]:
        """For each source that names words, a matrix of terms by WordNet's words; and their strengths."""
        vocabulary = self.vocabulary
        voters, near = vocabulary.word_of_candidate[around.nearest[:, :_VOTERS]], near[:, :_VOTERS]
        places = np.arange(voters.shape[1])

        # In `nearest`, the best few decide.
        steep = np.exp(10 * (near - near[:, :1])) / (places + 2) * (near > 0)
        named = {
            "nearest": self._matrix(voters[:, :_NEAREST_VOTERS], steep[:, :_NEAREST_VOTERS]),
            "neighbors": self._matrix(voters, near / (places + 10)),
        }

        # The one word that the term ends with, or opens with.
        strengths, lengths = [], np.array(list(map(len, texts))).clip(1)
        for source, words in zip(("ending", "opening"), zip(*pieces, strict=True), strict=True):
            numbers = np.array([vocabulary.numbers.get(word, UNKNOWN) for word in words])
            named[source] = self._matrix(numbers[:, None], np.ones((len(texts), 1)))
            sizes = np.array(list(map(len, words)))
            candidates = np.where(numbers == UNKNOWN, UNKNOWN, vocabulary.candidate_of_word[numbers])
            cosines = around.cosines[np.arange(len(texts)), candidates] * (candidates != UNKNOWN)
            strengths += [sizes.clip(0, 8), sizes / lengths, cosines]

        # Words that share three letters or more, the more the better.
        spelt_alike = {
            "ending-alike": vocabulary.spellings.backwards.around([text[::-1] for text in texts]),
            "opening-alike": vocabulary.spellings.forwards.around(texts),
        }
        for source, (alike, shared) in spelt_alike.items():
            named[source] = self._matrix(alike, (shared.clip(2, 9) - 2) ** 3)
            strengths += [shared.max(axis=1).clip(0, 10), shared.clip(0, 10).mean(axis=1)]

        # Neighbours that share two last letters or more.
        shared = vocabulary.spellings.shared_endings(texts, voters)
        weights = np.exp(5 * near) / (places + 10) * (shared.clip(1, 6) - 1) ** 2 * (near > 0)
        named["neighbors-ending-alike"] = self._matrix(voters, weights)
        strengths.append(np.log1p(weights.sum(axis=1)))
        return named, strengths

    def _matrix(self, words: Ints, weights: np.ndarray) -> csr_array:
        is_kept = (words != UNKNOWN) & (weights > 0)
        starts = np.r_[0, np.cumsum(is_kept.sum(axis=1))].astype(np.int32)
        entries = weights[is_kept].astype(np.float32), words[is_kept].astype(np.int32), starts
        return csr_array(entries, shape=(len(words), len(self.vocabulary.words)))

    def _all_votes(
        self, named: dict[str, csr_array], cosines: Floats, parts_of_speech: Ints
    ) -> dict[str, csr_array]:
        graph, vote = self.graph, partial(self._votes, cosines=cosines, parts_of_speech=parts_of_speech)
        votes = {source: vote(words @ graph.senses) for source, words in named.items()}
        # These lead to synsets of another part of speech, as from `blog` to `blogger`.
        clues = scaled_rows(_strongest(named["nearest"], _CLUES)) + named["opening"]
        clue_senses = self._votes(clues @ graph.senses, cosines, np.full_like(parts_of_speech, UNKNOWN))
        return votes | {
            "genus": vote(_strongest(votes["nearest"], _DEFINING_VOTERS) @ graph.genus @ graph.senses),
            "related": vote(_strongest(clue_senses, _DEFINING_VOTERS) @ graph.related_shares),
            "defined": vote(clues @ graph.defined),
        }

    def _votes(self, votes: csr_array, cosines: Floats, parts_of_speech: Ints) -> csr_array:
        """Those for synsets with the term's part of speech, weighted by how well each one's meaning fits."""
        questions, synsets = row_of_entries(votes), votes.indices.astype(np.int32)
        fit = kernels.word_similarities(rows_of(self.graph.meanings), cosines, questions, synsets)[:, 0]
        wanted = parts_of_speech[questions]
        is_allowed = (wanted < 0) | (wanted == self.graph.parts_of_speech[synsets])
        votes.data *= np.exp(5 * fit) * is_allowed
        votes.eliminate_zeros()
        return scaled_rows(votes)

    def _shortlist(self, levels: list[csr_array], count: int) -> tuple[Ints, Floats]:
        """For each of `count` terms, the synsets with the most votes from all sources and levels."""
        weights = np.array(list(SOURCES.values()), np.float32).T
        # A term has a row for each level and source. This matrix takes the weighted sum of those rows.
        summing = sparse.kron(weights.reshape(1, -1), sparse.eye_array(count, dtype=np.float32), format="csr")
        totals = summing @ sparse.vstack(levels[: len(weights)], format="csr")
        totals.data *= self.graph.is_named[totals.indices]
        return kernels.most_voted(rows_of(totals), SHORTLIST)

    def _vote_features(self, levels: list[csr_array], chosen: Ints) -> Floats:
        """The votes for a synset and for its descendants, parents, siblings and other relatives."""
        graph = self.graph
        routes = [(graph.itself, level) for level in levels]
        routes += [(graph.parents, levels[0]), (graph.parents, levels[1]), (graph.related, levels[0])]
        found = [kernels.linked_votes(rows_of(links), rows_of(votes), chosen) for links, votes in routes]
        return np.log1p(200 * np.concatenate(found, axis=2))

    def _class_shares(self, votes: csr_array, chosen: Ints) -> Floats:
        """Each source's share of votes for the synset's lexicographer file, and for its part of speech."""
        rows, shares = row_of_entries(votes), []
        for classes in (self.graph.lexfiles, self.graph.parts_of_speech):
            totals = np.bincount(
                rows * LEXFILES + classes[votes.indices], votes.data, votes.shape[0] * LEXFILES
            )
            by_term = totals.reshape(len(SOURCES), len(chosen), LEXFILES).transpose(1, 2, 0)
            shares.append(by_term[np.arange(len(chosen))[:, None], classes[chosen]])
        return np.sqrt(np.concatenate(shares, axis=2, dtype=np.float32))

    def _similarities(self, cosines: Floats, chosen: Ints) -> Floats:
        """To the synset's words and its gloss, and to the meanings of those that it is linked with."""
        graph = self.graph
        questions = np.repeat(np.arange(len(chosen), dtype=np.int32), chosen.shape[1])
        own = [
            kernels.word_similarities(rows_of(words), cosines, questions, chosen.ravel())
            for words in (graph.lemmas, graph.glosses)
        ]
        linked = [
            kernels.linked_similarities(rows_of(links), rows_of(graph.meanings), cosines, chosen)
            for links in (graph.children, graph.parents, graph.related)
        ]
        return np.concatenate([*(each.reshape(*chosen.shape, -1) for each in own), *linked], axis=2)


def _strongest(votes: csr_array, count: int) -> csr_array:
    columns, amounts = kernels.most_voted(rows_of(votes), count)
    starts = np.arange(0, columns.size + 1, count, dtype=np.int32)
    strongest = csr_array((amounts.ravel(), columns.ravel(), starts), shape=votes.shape)
    strongest.eliminate_zeros()
    return strongest
