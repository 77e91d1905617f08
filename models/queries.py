"""What `nearest` can be asked: a word, a sum such as `king - man + woman`, or a vector."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkiln.arrays import Floats, to_unit_length
from wordkiln.errors import SettingsError

from .word_lookup import UNKNOWN, WordFinder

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


def terms_in(finder: WordFinder, query: Query) -> list[Term]:
    """The words that are asked for. A vector has none."""
    if isinstance(query, str):
        return [Term(query, 1)] if finder.row(query) != UNKNOWN else _written_terms(query)
    is_a_row = isinstance(query, Sequence) or (isinstance(query, np.ndarray) and query.ndim == 1)
    if is_a_row and all(isinstance(word, str) for word in query):
        return [Term(str(word), 1) for word in query]
    return []


def sum_of(terms: Sequence[Term], rows: Floats) -> Floats:
    """Each word of a sum counts at length 1, as in 3CosAdd and in gensim."""
    if len(terms) == 1:
        return np.asarray(rows[0])
    signs = np.array([[term.sign] for term in terms], np.float32)
    return np.asarray((signs * to_unit_length(rows)).sum(axis=0))


def as_vector(query: Query, dim: int) -> Floats:
    vector = np.asarray(query)
    if (
        vector.dtype.kind not in "iuf"
        or vector.shape not in ((dim,), (1, dim))
        or not np.isfinite(vector).all()
    ):
        raise SettingsError(f"Give a word, a sum of words, or one vector of {dim} finite numbers.")
    return vector.astype(np.float32).ravel()
