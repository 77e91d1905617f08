"""What `nearest` can be asked: a word, a sum such as `king - man + woman`, or a vector."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Floats
from wordkiln.errors import SettingsError

from .word_lookup import UNKNOWN

if TYPE_CHECKING:
    from .vectors import Vectors

Query = str | Sequence[str] | Sequence[float] | NDArray[Any]
# A sign has a space before it, which the hyphen of `well-known` and the plus of `c++` lack.
_SIGN = re.compile(r"(?:^|\s)([-+−–])(?=\s*\S)")


class Term(NamedTuple):
    word: str
    sign: int


def _written_terms(text: str) -> list[Term]:
    """A word or a phrase is one term, even if it starts with a sign, as `-ing` does."""
    first, *rest = _SIGN.split(text)
    terms = [Term(first.strip(), 1)] if first.strip() else []
    for sign, word in zip(rest[::2], rest[1::2], strict=True):
        terms.append(Term(word.strip(), 1 if sign == "+" else -1))
    return terms if len(terms) > 1 and all(term.word for term in terms) else [Term(text, 1)]


def terms_in(vectors: "Vectors", query: Query) -> list[Term]:
    """The words that are asked for. A vector has none."""
    if isinstance(query, str):
        return [Term(query, 1)] if vectors.row(query) != UNKNOWN else _written_terms(query)
    is_a_row = isinstance(query, Sequence) or (isinstance(query, np.ndarray) and query.ndim == 1)
    if is_a_row and all(isinstance(word, str) for word in query):
        return [Term(str(word), 1) for word in query]
    return []


def vector_of(vectors: "Vectors", query: Query) -> Floats:
    """Each word of a sum counts at length 1, as in 3CosAdd and in gensim."""
    terms, dim = terms_in(vectors, query), vectors.matrix.shape[1]
    if len(terms) == 1:
        return vectors[terms[0].word]
    if terms:
        rows = np.array([term.sign * vectors[term.word] for term in terms])
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return np.asarray((rows / np.where(lengths > 0, lengths, 1)).sum(axis=0), np.float32)
    vector = np.asarray(query)
    if (
        vector.dtype.kind not in "iuf"
        or vector.shape not in ((dim,), (1, dim))
        or not np.isfinite(vector).all()
    ):
        raise SettingsError(f"Give a word, a sum of words, or one vector of {dim} finite numbers.")
    return vector.astype(np.float32).ravel()


def nearest_words(
    vectors: "Vectors", query: Query, count: int, inflections: bool | None
) -> list[tuple[str, float]]:
    cosines, finder = vectors.cosines(vector_of(vectors, query)), vectors.finder
    terms = terms_in(vectors, query)
    # The stray row of a form that its lemma answers for is the word itself, too.
    asked = {find(term.word) for term in terms for find in (finder.row, finder.lemma_row)} - {UNKNOWN}
    families = [set(finder.inflections(row)) for row in asked]
    if inflections is None:
        # `walked - walk + swim` asks for an inflection.
        inflections = len(terms) == 1 or any(len(family & asked) > 1 for family in families)
    left_out = asked if inflections else asked.union(*families)
    best = _highest(cosines, max(count, 0) + len(left_out))
    return [(vectors.words[row], float(cosines[row])) for row in best if row not in left_out][: max(count, 0)]


def inflections_of(vectors: "Vectors", word: str) -> list[tuple[str, float]]:
    """A word's other forms and their cosines with it, best first, in a model that knows them."""
    row = vectors.row(word)
    others = [] if row == UNKNOWN else sorted(set(vectors.finder.inflections(row)) - {row})
    pairs = [
        (vectors.words[at], vectors.similarity(vectors.matrix[at], vectors.matrix[row])) for at in others
    ]
    return sorted(pairs, key=lambda pair: -pair[1])


def _highest(scores: Floats, count: int) -> list[int]:
    """Their places, best first, and the earlier of two equal ones first."""
    places = np.arange(len(scores))
    if 0 < count < len(scores):
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    best: list[int] = places[np.argsort(-scores[places], kind="stable")[:count]].tolist()
    return best
