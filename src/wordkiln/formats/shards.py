"""Sentence, token and parse shards: arrays and a string table in memory, Parquet on disk.

In memory a shard's sentences are numbered from 0. On disk they have the run's ids: see layout.py.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wordkiln.arrays import Flags, Ints, starts_of
from wordkiln.errors import InputError, encodable
from wordkiln.formats.atomic import published
from wordkiln.formats.layout import FIRST_LAYOUT, IDS_PER_SHARD, LATEST_LAYOUT, ORIGIN_COLUMNS, ShardLayout

_PARSE_COLUMNS = ("sentence", "token", "form", "space_after", "head", "deprel")
# No kept field's column begins with two underscores.
PASSAGE_SIZE = "__sentences"
# A copy of this size stays in the processor's cache until it is written.
_BYTES_PER_WRITE = 1 << 19


class Origin(NamedTuple):
    """Where a sentence came from."""

    source: str
    document: str
    # The document's id: its `--id-field`, or else its number in its file.
    id: str = ""
    # The value of each `--keep-field`, in their order.
    fields: tuple[str | None, ...] = ()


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

    def words(self, lemmas: bool) -> Tokens:
        """The tokens, or their lemmas. A token that has none stands for itself."""
        if not lemmas or not len(self.tokens):
            return self.tokens
        forms, known = self.tokens.forms, self.annotations["lemma"]
        is_blank = np.array([lemma == "_" for lemma in known.table])[known.ids]
        ids = np.where(is_blank, forms.ids + len(known.table), known.ids)
        return Tokens(Strings(known.table + forms.table, ids).trimmed(), self.tokens.starts)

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

    def placed(self, numbers: Sequence[int]) -> Self:
        """The same trees, as the sentences with these ascending numbers."""
        lengths = np.zeros(numbers[-1] + 1, np.int64)
        lengths[numbers[: len(self.tokens.lengths)]] = self.tokens.lengths
        return replace(self, tokens=Tokens(self.tokens.forms, starts_of(lengths)))


def write_table(path: Path, table: pa.Table) -> None:
    repetitive = [
        column.name for column in table.schema if pa.types.is_dictionary(column.type) or column.name == "head"
    ]
    ascending = {"sentence": "DELTA_BINARY_PACKED"} if "sentence" in table.column_names else {}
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


def write_sentences(
    path: Path, texts: Sequence[str], origins: Sequence[Origin], layout: ShardLayout | None = None
) -> None:
    """Without a `layout`, as release 0.1.0 did."""
    # A document's sentences stand together, so its values are encoded once for them all.
    runs = [(origin, len(list(same))) for origin, same in groupby(origins)]
    documents = [origin for origin, _ in runs]
    document_of_sentence = np.repeat(np.arange(len(runs)), [length for _, length in runs])

    def by_sentence(values: list[str | None]) -> pa.DictionaryArray:
        return _repetitive(values).take(document_of_sentence)

    own = {
        "source": by_sentence([each.source for each in documents]),
        "document": by_sentence([each.document for each in documents]),
    }
    text = pa.array(texts, pa.string())
    if layout is None:
        write_table(path, pa.table(own | {"text": text}))
        return
    if len(texts) > IDS_PER_SHARD:
        raise InputError(
            f"{origins[-1].source}: a document has over {IDS_PER_SHARD:,} sentences. Cut it into several."
        )
    columns = {"sentence": layout.first_id + np.arange(len(texts), dtype=np.int64), "text": text}
    columns |= own
    columns["document_id"] = by_sentence([each.id or None for each in documents])
    for at, name in enumerate(layout.field_columns):
        columns[name] = by_sentence([each.fields[at] if each.fields else None for each in documents])
    write_table(path, pa.table(columns))


def read_origins(path: Path, numbers: Sequence[int] | None = None) -> list[Origin]:
    """Of all of a shard's sentences, or of those with these numbers."""
    table = read_table(path)
    if numbers is not None:
        table = table.take(pa.array(numbers, pa.int64()))
    fields = [name for name in _origin_columns(table.column_names) if name not in (*ORIGIN_COLUMNS, "text")]
    return [
        Origin(
            source=row.get("source", ""),
            document=row["document"],
            id=row.get("document_id") or "",
            fields=tuple(row[name] for name in fields),
        )
        for row in without_dictionaries(table).to_pylist()
    ]


def layout_of(sentences: Path) -> int:
    return LATEST_LAYOUT if "sentence" in pq.read_schema(sentences).names else FIRST_LAYOUT


def read_sentences(path: Path, numbers: Sequence[int] | Ints | None = None) -> list[str]:
    column = read_table(path, ["text"])["text"]
    texts: list[str] = (column if numbers is None else column.take(pa.array(numbers, pa.int64()))).to_pylist()
    return texts


def read_passages(path: Path) -> pa.Table:
    """A row for each run of sentences with the same origin: that origin's columns, and `PASSAGE_SIZE`."""
    table = read_table(
        path, [name for name in pq.read_schema(path).names if name not in ("sentence", "text")]
    )
    is_first = np.arange(len(table)) == 0
    for column in table.columns:
        values = column.combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()
        is_first[1:] |= values[1:] != values[:-1]
    firsts = np.flatnonzero(is_first)
    passages = without_dictionaries(table.take(firsts))
    # The first layout knew a document by its title alone.
    for name in sorted(set(ORIGIN_COLUMNS) - set(passages.column_names)):
        passages = passages.append_column(name, pa.nulls(len(firsts), pa.string()))
    return passages.append_column(PASSAGE_SIZE, pa.array(np.diff(firsts, append=len(table))))


def write_tokens(path: Path, tokens: Tokens, sentences: Path | None = None) -> None:
    """Given the shard's file of `sentences`, in that file's layout and with its ids."""
    table = pa.table(_token_columns(tokens))
    if sentences and layout_of(sentences) != FIRST_LAYOUT:
        table = _joined(table, tokens, read_table(sentences, ["sentence"]))
    write_table(path, table)


def read_tokens(path: Path) -> Tokens:
    """The tokens of a token shard or of a parse shard."""
    return _tokens_of(read_table(path, ["sentence", "form"]))


def write_trees(path: Path, trees: Trees, sentences: Path | None = None) -> None:
    """Given the shard's file of `sentences`, in that file's layout and with its ids and origins."""
    table = _tree_table(trees)
    if sentences and layout_of(sentences) != FIRST_LAYOUT:
        origins = _origin_columns(pq.read_schema(sentences).names)
        table = _joined(table, trees.tokens, read_table(sentences, ["sentence", *origins]))
    write_table(path, table)


def read_trees(path: Path, annotations: Sequence[str] | None = None) -> Trees:
    """With all that the shard has of lemmas and tags, or only with the `annotations` named."""
    names = pq.read_schema(path).names
    unwanted = {"token", *_origin_columns(names)}
    if annotations is not None:
        unwanted |= set(names) - {*_PARSE_COLUMNS, *annotations}
    return _trees_of(read_table(path, [name for name in names if name not in unwanted]))


def merge_trees(parts: Sequence[Trees]) -> Trees:
    """One shard from parts that each hold some of its sentences. Of two trees for one, the first stays."""
    if len(parts) == 1:
        return parts[0]
    if not parts:
        nothing = Strings.of([])
        return Trees(
            tokens=Tokens(nothing, starts_of([0])),
            space_after=np.zeros(0, np.bool_),
            heads=nothing.ids,
            labels=nothing,
        )
    taken = np.zeros(max(len(part.tokens.lengths) for part in parts), np.bool_)
    tables = []
    for part in parts:
        sentences = part.tokens.sentence_of_token
        tables.append(_tree_table(part).filter(~taken[sentences]))
        taken[sentences] = True
    # As plain strings, so that the result does not depend on how the shard was cut.
    return _trees_of(without_dictionaries(pa.concat_tables(tables)).sort_by("sentence"))


def without_dictionaries(table: pa.Table) -> pa.Table:
    plain = [f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in table.schema]
    return table.cast(pa.schema(plain))


def write_ids(path: Path, ids: Ints, durable: bool = True) -> None:
    with published(path, durable) as draft:
        write_array(draft, ids.astype(np.int32, copy=False))


def write_array(path: Path, array: NDArray[Any]) -> None:
    """As `np.save`, which writes from C and does not say that the disk is full, and is slow on a view."""
    header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
    rows = max(_BYTES_PER_WRITE // max(array[:1].nbytes, 1), 1)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for first in range(0, len(array), rows):
            file.write(np.ascontiguousarray(array[first : first + rows]).data)


def _repetitive(values: Sequence[str | None]) -> pa.DictionaryArray:
    stored = {value: value and encodable(value) for value in set(values)}
    return pa.array(map(stored.get, values), pa.string(), size=len(values)).dictionary_encode()


def _origin_columns(names: list[str]) -> list[str]:
    """They come last, so no kept field is ever taken for an annotation."""
    return names[names.index("source") :] if "source" in names else []


def _joined(table: pa.Table, tokens: Tokens, by_sentence: pa.Table) -> pa.Table:
    """A table of tokens with each one's index, and with its sentence's id and other columns."""
    numbers = tokens.sentence_of_token
    indexes = np.arange(1, len(tokens) + 1) - tokens.starts[numbers]
    by_token = by_sentence.take(numbers)
    columns = {"sentence": by_token["sentence"], "token": indexes.astype(np.int32)}
    columns |= {name: _in_order_of_use(table[name]) for name in table.column_names if name != "sentence"}
    return pa.table(columns | {name: by_token[name] for name in by_token.column_names})


def _in_order_of_use(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """So that a shard has the same bytes whether it was parsed at once or pieced together."""
    if not pa.types.is_dictionary(column.type):
        return column
    whole = column.combine_chunks()
    used = whole.indices.dictionary_encode()
    return pa.DictionaryArray.from_arrays(used.indices, whole.dictionary.take(used.dictionary), safe=False)


def _tree_table(trees: Trees) -> pa.Table:
    columns = _token_columns(trees.tokens) | {
        "space_after": trees.space_after,
        "head": trees.heads.astype(np.int32),
        "deprel": trees.labels.to_arrow(),
    }
    return pa.table(columns | {name: strings.to_arrow() for name, strings in trees.annotations.items()})


def _trees_of(table: pa.Table) -> Trees:
    return Trees(
        tokens=_tokens_of(table),
        space_after=table["space_after"].to_numpy(),
        heads=table["head"].to_numpy(),
        labels=Strings.from_arrow(table["deprel"]),
        annotations={
            name: Strings.from_arrow(table[name]) for name in table.column_names if name not in _PARSE_COLUMNS
        },
    )


def _token_columns(tokens: Tokens) -> dict[str, Any]:
    return {"sentence": tokens.sentence_of_token, "form": tokens.forms.to_arrow()}


def _tokens_of(table: pa.Table) -> Tokens:
    ids = table["sentence"].to_numpy()
    first_id = ids[0] - ids[0] % IDS_PER_SHARD if len(ids) else 0
    return Tokens(Strings.from_arrow(table["form"]), starts_of(np.bincount(ids - first_id)))
