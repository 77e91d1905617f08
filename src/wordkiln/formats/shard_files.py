"""The files of a run's sentences, tokens and parses, in which sentences have the ids of layout.py."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordkiln.arrays import Ints, starts_of
from wordkiln.errors import InputError, encodable
from wordkiln.formats.array_files import read_table, without_dictionaries, write_table
from wordkiln.formats.layout import (
    FIRST_LAYOUT,
    IDS_PER_SHARD,
    LATEST_LAYOUT,
    ORIGIN_COLUMNS,
    PASSAGE_SIZE,
    ShardLayout,
)
from wordkiln.formats.shards import Origin, Strings, Tokens, Trees

_PARSE_COLUMNS = ("sentence", "token", "form", "space_after", "head", "deprel")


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
