from pathlib import Path

import pyarrow as pa
import pytest

from wordkiln import WordkilnError
from wordkiln.formats.layout import PASSAGE_SIZE
from wordkiln.pipeline.corpus.field_table import FieldTable
from wordkiln.pipeline.corpus.metadata_join import join_metadata
from wordkiln.pipeline.inputs.metadata import MetadataTable

FILES = ["/texts/old/a.txt", "/texts/new/b.1.txt.gz", "/texts/all.zip/c.txt"]


def joined(columns, sources=FILES, ids="111", has_given_ids=False, key=None):
    origins = {"source": sources, "document": sources, "document_id": list(ids)}
    passages = pa.table(origins | {PASSAGE_SIZE: [1] * len(sources)})
    documents = FieldTable.of(passages, {}, None).documents(passages, has_given_ids)
    numbers = list(range(2, 2 + len(next(iter(columns.values())))))
    return join_metadata(MetadataTable(Path("t.csv"), columns, numbers), documents, key).rows.tolist()


@pytest.mark.parametrize(
    "names", [["b.1", "a", "z"], ["b.1.txt", "a.txt", ""], ["new\\b.1.txt.gz", "./old/a", "new/c.txt"]]
)
def test_a_file_is_named_with_or_without_its_suffix_and_folders(names):
    assert joined({"part": ["1", "2", "3"], "name": names}) == [1, 0, -1]


def test_two_columns_that_fit_need_a_choice_unless_they_agree():
    columns = {"name": ["a", "c"], "answers": ["c", "a"]}
    with pytest.raises(WordkilnError, match="'name' and 'answers' may each be the key"):
        joined(columns)
    assert joined(columns, key="Answers") == [1, -1, 0]
    assert joined({"name": ["a", "c"], "file": ["a.txt", "c.txt"]}) == [0, -1, 1]


def test_rows_are_joined_by_their_numbers_only_on_request():
    columns, rows = {"n": ["3.0", "1.0"]}, {"sources": ["/a.csv"] * 3, "ids": "123"}
    with pytest.raises(WordkilnError, match="--id-field"):
        joined(columns, **rows)
    assert joined(columns, **rows, key="n") == joined(columns, **rows, has_given_ids=True) == [1, -1, 0]


def test_a_repeated_key_is_an_error():
    with pytest.raises(WordkilnError, match="rows 2 and 4 both have 'a'"):
        joined({"name": ["a", "c", "a"]})
