"""Merges the segments' own strings into one lexicon for each attribute."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Ints
from wordkiln.formats.mapped import compact, map_arrays, write_arrays

from .building import strings_path
from .lexicon import folded


def merge_strings(segments: Sequence[Path], attribute: str, path: Path) -> None:
    """Write the attribute's lexicon with its frequencies, and for each segment, the value of each type."""
    columns = [map_arrays(strings_path(segment))[attribute] for segment in segments]
    tables = [column.dictionary for column in columns]
    if attribute == "headword":
        tables = list(map(folded, tables))
    encoded = pc.dictionary_encode(pa.chunked_array(tables, pa.string()))
    strings = encoded.chunks[-1].dictionary if encoded.num_chunks else pa.array([], pa.string())
    local_ids = (chunk.indices.to_numpy() for chunk in encoded.chunks)
    frequencies = np.zeros(len(strings), np.int64)
    values: list[Ints] = []
    for segment, column in zip(segments, columns, strict=True):
        # Arrow leaves out a chunk that is empty.
        ids = next(local_ids) if len(column.dictionary) else np.zeros(0, np.int32)
        values.append(ids[column.indices.to_numpy()])
        np.add.at(frequencies, values[-1], np.diff(map_arrays(segment)["posting_starts"].to_numpy()))
    used = np.flatnonzero(frequencies)
    keys = pa.table({"folded": folded(strings.take(used)), "written": strings.take(used)})
    order = used[pc.sort_indices(keys, [("folded", "ascending"), ("written", "ascending")]).to_numpy()]
    ranks: Ints = np.zeros(len(strings), np.int32)
    ranks[order] = np.arange(len(order))
    ranks = compact(ranks)
    lexicon = {
        "strings": strings.take(order),
        "folded": folded(strings.take(order)),
        "frequencies": frequencies[order],
    }
    write_arrays(path, lexicon | {str(number): ranks[own] for number, own in enumerate(values)})
