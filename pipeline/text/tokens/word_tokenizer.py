"""Tokenises by rules. The rules run once for each shape of piece, and all else is done on arrays."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints, ranges, starts_of
from wordkiln.formats.shards import Strings, Tokens
from wordkiln.formats.utf8 import bytes_of, strings_of, substrings

from .pieces import Cut, token_starts
from .rules import TokenRules
from .shapes import Shapes

_CACHED_SHAPES = 200_000
# Stands for the space in a special case such as the Spanish "EE. UU.", which must stay in one piece.
_INNER_SPACE = "\n"


class _ShapeCut(NamedTuple):
    # Where each token starts and ends, in bytes.
    bounds: tuple[int, ...]
    norms: tuple[int, ...]


class ByPiece(NamedTuple):
    """Sentences in terms of their distinct pieces."""

    # With each distinct piece as a sentence.
    distinct: Tokens
    # The shape of each distinct piece.
    shapes: Strings
    # By shape, the `norms` of its cut.
    norms: list[tuple[int, ...]]
    # The sentences' tokens, as places in `distinct`.
    places: Ints
    starts: Ints

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.distinct.forms.take(self.places), self.starts)


class WordTokenizer:
    """Tokenises single-spaced sentences, as `cut` does each of their pieces.

    Without `by_shape`, which is for rules that may single out any letter, each piece is its own shape.
    """

    def __init__(self, rules: TokenRules, cut: Callable[[str], Cut], by_shape: bool = True) -> None:
        self._cut = cut
        self._shapes = Shapes(rules) if by_shape else None
        self._spaced_cases = [text for text in rules.special_cases if " " in text.strip()]
        self._cached_cut = lru_cache(_CACHED_SHAPES)(self._cut_shape)

    def __call__(self, sentences: Sequence[str]) -> Tokens:
        return self.by_piece(sentences).tokens

    def by_piece(self, sentences: Sequence[str]) -> ByPiece:
        if not sentences:
            nothing = Strings.of([])
            return ByPiece(Tokens(nothing, starts_of([])), nothing, [], nothing.ids, starts_of([]))
        all_pieces, sentence_starts = self._pieces(sentences)
        pieces = all_pieces.dictionary_encode()
        shapes = Strings.from_arrow(self._shapes(pieces.dictionary) if self._shapes else pieces.dictionary)
        cuts = list(map(self._cached_cut, shapes.table))
        distinct = self._tokens(pieces.dictionary, shapes, [cut.bounds for cut in cuts])

        piece_ids = pieces.indices.to_numpy()
        lengths = distinct.lengths.take(piece_ids)
        places = ranges(distinct.starts.take(piece_ids), lengths)
        starts = starts_of(np.add.reduceat(lengths, sentence_starts))
        return ByPiece(distinct, shapes, [cut.norms for cut in cuts], places, starts)

    def _pieces(self, sentences: Sequence[str]) -> tuple[pa.StringArray, Ints]:
        """Each piece with a space after it, and the number of each sentence's first piece."""
        texts = pc.binary_join_element_wise(pa.array(sentences, pa.string()), "", " ")
        for special_case in self._spaced_cases:
            texts = pc.replace_substring(texts, special_case, special_case.replace(" ", _INNER_SPACE))
        data, text_starts = bytes_of(texts)
        piece_starts = np.append(0, np.flatnonzero(data == ord(" ")) + 1)
        return strings_of(data, piece_starts), np.searchsorted(piece_starts, text_starts[:-1])

    def _tokens(
        self, pieces: pa.StringArray, shapes: Strings, bounds_of_shapes: list[tuple[int, ...]]
    ) -> Tokens:
        """With each piece as a sentence."""
        bounds = np.fromiter(chain.from_iterable(bounds_of_shapes), np.int32).reshape(-1, 2)
        shape_lengths = np.fromiter(map(len, bounds_of_shapes), np.int64) // 2

        lengths = shape_lengths.take(shapes.ids)
        starts, ends = bounds.take(ranges(starts_of(shape_lengths).take(shapes.ids), lengths), axis=0).T
        data, piece_starts = bytes_of(pieces)
        if self._spaced_cases:
            data = np.where(data == ord(_INNER_SPACE), np.uint8(ord(" ")), data)
        offsets = np.repeat(piece_starts[:-1], lengths)
        forms = substrings(data, offsets + starts, offsets + ends)
        return Tokens(Strings.from_arrow(forms), starts_of(lengths))

    def _cut_shape(self, shape: str) -> _ShapeCut:
        piece = shape[:-1].replace(_INNER_SPACE, " ")
        cut = self._cut(piece)
        bounds = []
        for start, form in zip(token_starts(piece, cut.forms), cut.forms, strict=True):
            bounds += [len(piece[:start].encode()), len(piece[: start + len(form)].encode())]
        return _ShapeCut(tuple(bounds), cut.norms)
