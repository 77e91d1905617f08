"""A shard's tokens and trees in memory: arrays and a table of strings. Its sentences are numbered from 0."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints, starts_of


class Origin(NamedTuple):
    """Where a sentence came from."""

    source: str
    document: str
    # The document's id: its `--id-field`, or else its number in its file.
    id: str = ""
    # The value of each `--keep-field`, in their order.
    fields: tuple[str | None, ...] = ()
    # The names and values of the fields that its format gives unasked. The shards do not have these.
    own_fields: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Strings:
    """A sequence of strings, as ids into a table of the distinct ones."""

    table: list[str]
    ids: Ints

    @classmethod
    def of(cls, values: Sequence[str]) -> Self:
        return cls.from_arrow(pa.array(values, pa.string()))

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> Self:
        if isinstance(column, pa.ChunkedArray):
            # Joining them after encoding would compare the whole dictionary once for each chunk.
            column = column.combine_chunks()
        encoded = column.dictionary_encode()
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())

    def __getitem__(self, place: int) -> str:
        return self.table[int(self.ids[place])]

    def take(self, places: Ints | Flags | slice) -> Self:
        """The strings at these places, with the same table."""
        return type(self)(self.table, self.ids[places])

    def flags(self, test: Callable[[str], object]) -> Flags:
        """Whether each string passes a test, which is made once for each distinct one."""
        return np.fromiter(map(test, self.table), np.bool_, len(self.table)).take(self.ids)

    def is_one_of(self, *wanted: str) -> Flags:
        return self.flags(frozenset(wanted).__contains__)

    def lowered(self) -> Self:
        return self.from_arrow(pa.array(map(str.lower, self.table), pa.string())).take(self.ids)

    def trimmed(self) -> Self:
        """Without the table's entries that are not used."""
        is_used = np.zeros(len(self.table), np.bool_)
        is_used[self.ids] = True
        return type(self)(list(compress(self.table, is_used.tolist())), (is_used.cumsum() - 1)[self.ids])

    def to_arrow(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(self.ids.astype(np.int32), pa.array(self.table, pa.string()))

    def to_list(self) -> list[str]:
        values: list[str] = np.array(self.table, dtype=object)[self.ids].tolist()
        return values


@dataclass(frozen=True)
class Tokens:
    """Tokenised sentences. Sentence i is `forms[starts[i]:starts[i + 1]]`."""

    forms: Strings
    starts: Ints

    def __len__(self) -> int:
        return len(self.forms.ids)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def sentence_of_token(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), self.lengths)

    def spans(self) -> Iterator[tuple[int, int]]:
        return pairwise(self.starts.tolist())

    def only(self, is_kept: Flags) -> Self:
        """The sentences whose flag is set, numbered anew."""
        lengths = self.lengths
        forms = self.forms.take(is_kept[self.sentence_of_token]).trimmed()
        return type(self)(forms, starts_of(lengths[is_kept[: len(lengths)]]))


@dataclass(frozen=True)
class Trees:
    """One dependency tree a sentence. As in CoNLL-U, heads count from 1 in a sentence and 0 is the root.

    A sentence that has no tree has no tokens either, and those at the end may be left out.
    """

    tokens: Tokens
    space_after: Flags
    heads: Ints
    labels: Strings
    # What a treebank knows beyond the tree, such as lemmas, by column name.
    annotations: dict[str, Strings] = field(default_factory=dict)

    def head_places(self, of_roots: int | Ints) -> Ints:
        """Where in the shard each token's head is. A root has none, and gets `of_roots` instead."""
        sentence_starts = np.repeat(self.tokens.starts[:-1], self.tokens.lengths)
        return np.where(self.heads > 0, sentence_starts + self.heads - 1, of_roots)

    @cached_property
    def lemmas(self) -> Strings:
        """A token that has none stands for itself."""
        forms, known = self.tokens.forms, self.annotations.get("lemma")
        if known is None:
            return forms
        if "_" not in known.table:
            return known.trimmed()
        ids = np.where(known.is_one_of("_"), forms.ids + len(known.table), known.ids)
        return Strings(known.table + forms.table, ids).trimmed()

    def words(self, lemmas: bool) -> Tokens:
        """The tokens, or their lemmas."""
        return Tokens(self.lemmas, self.tokens.starts) if lemmas else self.tokens

    def only(self, is_kept: Flags) -> Self:
        """The trees of the sentences whose flag is set, numbered anew."""
        rows = is_kept[self.tokens.sentence_of_token]
        return type(self)(
            tokens=self.tokens.only(is_kept),
            space_after=self.space_after[rows],
            heads=self.heads[rows],
            labels=self.labels.take(rows).trimmed(),
            annotations={name: column.take(rows).trimmed() for name, column in self.annotations.items()},
        )

    def keeping(self, is_kept: Flags) -> Self:
        """The trees of the sentences whose flag is set, which keep their numbers."""
        if is_kept.all():
            return self
        kept, lengths = self.only(is_kept), self.tokens.lengths
        return replace(kept, tokens=Tokens(kept.tokens.forms, starts_of(lengths * is_kept[: len(lengths)])))

    def placed(self, numbers: Sequence[int]) -> Self:
        """The same trees, as the sentences with these ascending numbers."""
        lengths = np.zeros(numbers[-1] + 1, np.int64)
        lengths[numbers[: len(self.tokens.lengths)]] = self.tokens.lengths
        return replace(self, tokens=Tokens(self.tokens.forms, starts_of(lengths)))
