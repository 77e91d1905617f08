"""Fields that a run came to keep after it had split its text, which are read from its inputs once more."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordkiln.arrays import starts_of
from wordkiln.errors import InputError
from wordkiln.formats.layout import PASSAGE_SIZE
from wordkiln.formats.manifest import InputFile
from wordkiln.formats.shards import Origin
from wordkiln.settings import Reading

from ..inputs.detection import file_blocks
from ..inputs.parsed import read_parsed
from ..splitting.paragraphs import read_paragraphs
from ..tally import Tally
from .documents import as_strings
from .shard import Shard

_Values = tuple[str | None, ...]


def labelled_texts(
    files: Sequence[InputFile], reading: Reading, is_parsed: bool
) -> Generator[tuple[str, Origin], None, None]:
    """The files' paragraphs, or their parsed sentences, each with the fields that `reading` keeps."""
    for file in files:
        for block in file_blocks(Path(file.path), reading, file.format):
            if is_parsed:
                texts, origins, _ = read_parsed([block], Tally(), reading)
                yield from zip(texts, origins, strict=True)
            else:
                yield from ((each.text, each.origin) for each in read_paragraphs([block], reading, Tally()))


def fields_of_sentences(
    shards: Iterable[Shard], texts: Iterator[tuple[str, Origin]], columns: Sequence[str]
) -> pa.Table:
    """A row for each run of the shards' sentences that have the same values, with its size."""
    runs = [(values, sum(1 for _ in same)) for values, same in groupby(_aligned(shards, texts))]
    # A format that has no fields gives no values.
    fields = {
        name: pa.array([row[at] if row else None for row, _ in runs], pa.string())
        for at, name in enumerate(columns)
    }
    return pa.table(fields | {PASSAGE_SIZE: pa.array([size for _, size in runs], pa.int64())})


def with_later_fields(passages: pa.Table, later: pa.Table) -> pa.Table:
    """The passages with the later fields' columns, cut wherever one of those changes."""
    own_starts, later_starts = (starts_of(table[PASSAGE_SIZE].to_numpy()) for table in (passages, later))
    starts = np.union1d(own_starts, later_starts)
    columns: dict[str, pa.ChunkedArray] = {}
    for table, firsts in ((passages, own_starts), (later, later_starts)):
        rows = table.take(np.searchsorted(firsts, starts[:-1], side="right") - 1)
        columns |= dict(zip(rows.column_names, rows.columns, strict=True))
    return pa.table(columns | {PASSAGE_SIZE: np.diff(starts)})


def _aligned(shards: Iterable[Shard], texts: Iterator[tuple[str, Origin]]) -> Iterator[_Values]:
    """Each sentence's values. An id alone cannot give them, since rows may share it and differ in a field.

    So each sentence is looked for in the paragraphs, from the end of the one before it.
    """
    text, origin, position = "", Origin("", ""), 0
    for shard in shards:
        passages = shard.passages()
        ids = np.repeat(as_strings(passages["document_id"]).to_list(), passages[PASSAGE_SIZE].to_numpy())
        for sentence, own_id in zip(shard.texts(), ids.tolist(), strict=True):
            # The first layout has no ids.
            while own_id not in ("", origin.id) or (found := text.find(sentence, position)) < 0:
                if (following := next(texts, None)) is None:
                    raise InputError(
                        f"{origin.source}: is now read otherwise than when the run split it, so no field can "
                        "be added from it. Give the field with --metadata, or give a new --out."
                    )
                (text, origin), position = following, 0
            position = found + len(sentence)
            yield origin.fields
