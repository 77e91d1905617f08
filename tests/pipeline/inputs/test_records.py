"""CSV, TSV, Parquet and JSON Lines."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import labels_of, paragraphs_of, split

from wordkiln.errors import InputError
from wordkiln.pipeline.inputs.detection import file_blocks
from wordkiln.settings import EarlierReading, Reading

TEXTS = ['"Água mole", diz ele, bate; e fura.', None, "Two lines\nin one cell."]
CLEAN = ['"Água mole", diz ele, bate; e fura.', "Two lines", "in one cell."]


@pytest.mark.parametrize("form", ["comma", "semicolon", "tab", "parquet", "jsonl"])
def test_tables_take_a_field_count_nulls_and_name_a_missing_one(tmp_path, form):
    rows = [{"n": number, "Corpo": text} for number, text in enumerate(TEXTS)]
    path = tmp_path / f"a.{ {'comma': 'csv', 'semicolon': 'CSV', 'tab': 'tsv'}.get(form, form) }"
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif form == "jsonl":
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(
                file, rows[0], delimiter={"comma": ",", "semicolon": ";", "tab": "\t"}[form]
            )
            writer.writeheader()
            writer.writerows(rows)
    assert paragraphs_of(path, text_field="corpo") == (CLEAN, {"documents": 3, "dropped.documents.null": 1})
    with pytest.raises(InputError, match=r"no field 'text' \(its fields: n, Corpo\)"):
        paragraphs_of(path)


def test_titles_above_a_header_are_passed_over(tmp_path):
    (tmp_path / "a.csv").write_text("# Exported today\nMy corpus;;\n\nn;text;x\n1;Kept, whole.;\n")
    assert paragraphs_of(tmp_path / "a.csv")[0] == ["Kept, whole."]


def test_a_tsv_that_quotes_nothing(tmp_path):
    (tmp_path / "a.tsv").write_text('n\ttext\n1\t"Go" he said.\n2\t"Never closed.\n3\tA "b" c.\n4\tEnd.\n')
    assert paragraphs_of(tmp_path / "a.tsv")[0] == ['"Go" he said.', '"Never closed.', 'A "b" c.', "End."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"n,text\n1,ok\n2,one, two\n", "line 3: has 3 columns"),
        ("a.csv", b'n,text\n1,"open\n2,next\n', "line 2: a quoted field does not end"),
        ("a.csv", b"text,text\na,b\n", "2 fields named 'text'"),
        ("a.parquet", b"PAR1\0\0\0", "truncated or damaged"),
        ("a.xml", b"<!DOCTYPE html><html>404</html>", "web page"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        paragraphs_of(tmp_path / name)


def test_a_whole_corpus_in_one_record_is_cut_into_shards(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "One more sentence is here. " * 1000}))
    assert len(list(file_blocks(tmp_path / "a.jsonl", Reading(shard_size=2000)))) > 12
    sentences, tally = split(tmp_path / "a.jsonl", shard_size=2000)
    assert (sentences.texts, tally["documents"]) == (["One more sentence is here."] * 1000, 1)


def test_a_delimiter_within_a_quoted_name_does_not_count(tmp_path):
    (tmp_path / "a.csv").write_text('"town, county, state";text\nBath;It is hot, and dry.\n')
    assert paragraphs_of(tmp_path / "a.csv")[0] == ["It is hot, and dry."]


@pytest.mark.parametrize("first", ['"Go" he said.', "Plain."])
def test_two_stray_quotes_do_not_tie_rows_together(tmp_path, first):
    texts = [first, '"I went home.', "It was cold.", 'It is a 12"', "End."]
    (tmp_path / "a.tsv").write_text("n\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert paragraphs_of(tmp_path / "a.tsv")[0] == texts
    assert len(labels_of(tmp_path / "a.tsv")) == 5
    assert paragraphs_of(tmp_path / "a.tsv", EarlierReading)[1]["documents"] == 3
    (tmp_path / "a.csv").write_text("n,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts[1:])))
    with pytest.raises(InputError, match="line 2: a quoted field does not end"):
        paragraphs_of(tmp_path / "a.csv")


def test_a_tsv_may_still_quote_its_line_breaks(tmp_path):
    (tmp_path / "a.tsv").write_text('n\ttext\tyear\n1\t"One.\nA ""b""."\t1990\n2\t"Two."\t1991\n')
    assert paragraphs_of(tmp_path / "a.tsv")[0] == ["One.", 'A "b".', "Two."]
