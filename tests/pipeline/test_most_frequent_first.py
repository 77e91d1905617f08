"""A vocabulary's order, which gives words and contexts their ids."""

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from wordkiln.pipeline.counting.counters import most_frequent_first

SCHEMA = pa.schema({"relation": pa.string(), "word_id": pa.int32(), "count": pa.int64()})


@given(st.lists(st.tuples(st.text("aZé_😀", max_size=2), st.integers(0, 5), st.integers(1, 4))))
def test_ties_go_by_the_other_columns_in_turn(rows):
    table = pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in rows], SCHEMA)
    found = most_frequent_first(pa.concat_tables([table[:2], table[2:]]))
    assert [tuple(row.values()) for row in found.to_pylist()] == sorted(rows, key=lambda row: (-row[2], row))


def test_rows_that_fit_no_one_number_are_sorted_too():
    table = pa.table({name: range(1000) for name in "abcdefg"} | {"count": range(1000)})
    assert most_frequent_first(table)["a"].to_pylist() == list(range(999, -1, -1))
