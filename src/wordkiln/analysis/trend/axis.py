"""Where a query's contexts lie between two poles, such as pleasant and unpleasant words."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from wordkiln.analysis.design.spans import Spans
from wordkiln.analysis.search.windows import window_tokens
from wordkiln.arrays import Doubles, Floats, to_unit_length
from wordkiln.errors import SettingsError
from wordkiln.normalization import is_punctuation
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.query.query import Query

if TYPE_CHECKING:
    from wordkiln.models.vectors import Vectors

WINDOW = 10
# Only the most frequent forms are scored. They are nearly all of its text, and have the best vectors.
_MOST_FORMS = 50_000
# A word with this share of the text counts half, and a commoner one less (Arora et al. 2017).
_HALVING_FREQUENCY = 1e-3


class Poles(NamedTuple):
    """A score is positive towards the first."""

    first: list[str]
    second: list[str]

    @classmethod
    def of(cls, text: str) -> Self:
        sides = [[word.strip() for word in side.split(",") if word.strip()] for side in text.split(":")]
        if len(sides) != 2 or not all(sides):
            raise SettingsError(f"--axis {text}: give the words of two poles, as in good,happy:bad,sad.")
        return cls(*sides)

    def direction(self, vectors: "Vectors") -> Floats:
        if unknown := [word for word in self.first + self.second if word not in vectors]:
            raise SettingsError(
                f"--axis: the model has no vector for {', '.join(unknown)}. Give other words."
            )
        first, second = (to_unit_length(vectors.look_up(words)[0]).mean(axis=0) for words in self)
        if np.allclose(first, second):
            raise SettingsError("--axis: its two poles are the same. Give opposite words.")
        return np.asarray(first - second)


class Axis:
    """A word's score is its cosine with the axis, in standard deviations among the words of the corpus."""

    def __init__(self, index: Index, vectors: "Vectors", poles: Poles) -> None:
        self.poles, self._index = poles, index
        direction, lexicon = poles.direction(vectors), index.lexicons["word"]
        counts = lexicon.frequencies
        forms = np.argsort(-counts, kind="stable")[:_MOST_FORMS]
        words = lexicon.strings.take(forms).to_pylist()
        matrix, is_known = vectors.look_up(words)
        cosines, shares = to_unit_length(matrix) @ direction, counts[forms] / counts.sum()
        is_scored = is_known & ~np.array(list(map(is_punctuation, words)))
        weights = is_scored * _HALVING_FREQUENCY / (_HALVING_FREQUENCY + shares)
        if is_scored.sum() < 2 or not np.ptp(cosines[is_scored]):
            raise SettingsError("--axis: the model knows too few of the run's words. Give another --model.")
        cosines -= np.average(cosines, weights=weights * shares)
        scores = cosines / np.sqrt(np.average(cosines**2, weights=weights * shares))
        # For each form of the lexicon, its weighted score and its weight.
        self._table = np.zeros((len(lexicon), 2), np.float32)
        self._table[forms] = np.column_stack([weights * scores, weights])
        # The same two sums for each document's whole text.
        self.of_text = self._sums_by_document()

    def of_contexts(self, query: Query) -> tuple[Doubles, Doubles]:
        """For each document: the weighted scores and weights of the words around its hits, and its hits."""
        documents = len(self._index.documents)
        sums, hits = np.zeros((documents, 2)), np.zeros(documents)
        for segment, matches, homes in query.hits():
            rows, _, tokens = window_tokens(segment, matches, WINDOW)
            for column, values in enumerate(self._table.take(segment.values("word", tokens), axis=0).T):
                sums[:, column] += np.bincount(homes[rows], values, documents)
            hits += np.bincount(homes, minlength=documents)
        return sums, hits

    def _sums_by_document(self) -> Doubles:
        spans, sums = Spans.of(self._index), np.zeros((len(self._index.documents), 2))
        for segment in self._index.scan("score"):
            bounds, documents = spans.within(segment)
            has_text = np.diff(bounds) > 0
            # As one complex number, a token's pair is fetched and summed in a single pass.
            of_types = self._table.view(np.complex64).ravel().take(segment.of_types("word"))
            totals = np.add.reduceat(of_types[segment.types], bounds[:-1][has_text])
            np.add.at(sums, documents[has_text], totals.view(np.float32).reshape(-1, 2))
        return sums
