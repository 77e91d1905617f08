"""Sentence, token and parse shards: arrays and a string table in memory, Parquet on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordkiln.arrays import Flags, Ints, starts_of
from wordkiln.formats.atomic import published

_PARSE_COLUMNS = ("sentence", "form", "space_after", "head", "deprel")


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
        encoded = column.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.unify_dictionaries().combine_chunks()
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())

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


@dataclass(frozen=True)
class Trees:
    """One dependency tree a sentence. As in CoNLL-U, heads count from 1 in a sentence and 0 is the root."""

    tokens: Tokens
    space_after: Flags
    heads: Ints
    labels: Strings
    # What a treebank knows beyond the tree, such as lemmas, by column name.
    annotations: dict[str, Strings] = field(default_factory=dict)


def write_table(path: Path, table: pa.Table) -> None:
    repetitive = [
        column.name for column in table.schema if pa.types.is_dictionary(column.type) or column.name == "head"
    ]
    ascending = {name: "DELTA_BINARY_PACKED" for name in ("sentence",) if name in table.column_names}
    with published(path) as draft:
        pq.write_table(
            table,
            draft,
            compression="zstd",
            use_dictionary=repetitive,
            column_encoding=ascending,
            write_statistics=False,
        )


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def write_sentences(path: Path, texts: Sequence[str], documents: Sequence[str]) -> None:
    write_table(
        path, pa.table({"document": Strings.of(documents).to_arrow(), "text": pa.array(texts, pa.string())})
    )


def read_sentences(path: Path) -> list[str]:
    texts: list[str] = read_table(path, ["text"])["text"].to_pylist()
    return texts


def write_tokens(path: Path, tokens: Tokens) -> None:
    write_table(path, pa.table(_token_columns(tokens)))


def read_tokens(path: Path) -> Tokens:
    """The tokens of a token shard or of a parse shard."""
    return _tokens_of(read_table(path, ["sentence", "form"]))


def write_trees(path: Path, trees: Trees) -> None:
    columns = _token_columns(trees.tokens) | {
        "space_after": trees.space_after,
        "head": trees.heads.astype(np.int32),
        "deprel": trees.labels.to_arrow(),
    }
    write_table(path, pa.table(columns | {name: s.to_arrow() for name, s in trees.annotations.items()}))


def read_trees(path: Path) -> Trees:
    table = read_table(path)
    return Trees(
        _tokens_of(table),
        table["space_after"].to_numpy(),
        table["head"].to_numpy(),
        Strings.from_arrow(table["deprel"]),
        {name: Strings.from_arrow(table[name]) for name in table.column_names if name not in _PARSE_COLUMNS},
    )


def write_ids(path: Path, ids: Ints) -> None:
    with published(path) as draft, draft.open("wb") as file:
        np.save(file, ids.astype(np.int32, copy=False))


def _token_columns(tokens: Tokens) -> dict[str, Any]:
    return {"sentence": tokens.sentence_of_token, "form": tokens.forms.to_arrow()}


def _tokens_of(table: pa.Table) -> Tokens:
    return Tokens(Strings.from_arrow(table["form"]), starts_of(np.bincount(table["sentence"].to_numpy())))
