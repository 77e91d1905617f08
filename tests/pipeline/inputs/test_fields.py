"""A row keeps its id and the fields that the run names."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import dump, labels_of, page, paragraphs_of, split

from wordkiln.errors import InputError
from wordkiln.settings import FirstReading, Reading

ROWS = [
    {"Key": f"k{number}", "year": 1990 + number if number else None, "text": "It is hot. " * size}
    for number, size in enumerate([1, 30, 0, 400, 30, 60, 60])
]
FILLED = [(number, row) for number, row in enumerate(ROWS, 1) if row["text"]]


@pytest.fixture(params=["jsonl", "json", "csv", "parquet"])
def table(request, tmp_path):
    path = tmp_path / f"a.{request.param}"
    if request.param == "parquet":
        pq.write_table(pa.Table.from_pylist(ROWS), path)
    elif request.param == "csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([ROWS[0], *(row.values() for row in ROWS)])
    else:
        path.write_text(json.dumps(ROWS) if request.param == "json" else "\n \n".join(map(json.dumps, ROWS)))
    return path


@pytest.mark.parametrize("shard_size", [1000, 100_000])
def test_rows_are_numbered_through_the_file(table, shard_size):
    assert labels_of(table, shard_size=shard_size) == [(str(number),) for number, _ in FILLED]


def test_the_id_and_kept_fields_reach_the_sentences(table):
    origins = split(table, id_field="key", keep_field=["year", "Key"], shard_size=1000)[0].origins
    assert list(dict.fromkeys((origin.id, *origin.fields) for origin in origins)) == [
        (row["Key"], row["year"] and str(row["year"]), row["Key"]) for _, row in FILLED
    ]


@pytest.mark.parametrize("option", ["id_field", "keep_field"])
def test_a_missing_field_is_named_with_its_option(table, option):
    message = rf"no field 'date' \(its fields: Key, year, text\). Choose with --{option.replace('_', '-')}"
    with pytest.raises(InputError, match=message):
        labels_of(table, **{option: "date"})


def test_a_row_without_its_id_is_refused(table):
    with pytest.raises(InputError, match=r"(line|row) [12]: has no value for 'year'"):
        labels_of(table, id_field="year")


def test_json_may_leave_a_kept_field_out_of_some_rows(tmp_path):
    (tmp_path / "a").write_text('{"text": "a"}\n{"text": "b", "tags": ["é", 1], "year": 2020.0}')
    assert labels_of(tmp_path / "a", keep_field=["year", "tags"]) == [
        ("1", None, None),
        ("2", "2020", '["é", 1]'),
    ]


def test_a_plain_file_is_one_document_without_fields(tmp_path):
    (tmp_path / "a").write_text("It is hot.\n" * 300)
    assert labels_of(tmp_path / "a", shard_size=1000) == [("1",)]


def test_a_wiki_page_keeps_its_own_id_across_shards(tmp_path):
    body = "It is hot.\n" * 300
    articles = [f'<doc id="{n}" url="u" title="A "{n}"">\n{body}</doc>\n' for n in (12, 40)]
    (tmp_path / "a").write_text("".join(articles))
    assert labels_of(tmp_path / "a", keep_field="title", shard_size=1000) == [
        ("12", 'A "12"'),
        ("40", 'A "40"'),
    ]
    (tmp_path / "b").write_text(dump(page("Kiln", body, extra="<id>77</id>")))
    assert labels_of(tmp_path / "b", keep_field="title") == [("77", "Kiln")]


@pytest.mark.parametrize(
    ("url", "kind", "paragraphs", "own_id"),
    [
        ("https://news.example/5", Reading, ["Kilns", "See formula_1 here."], "1"),
        ("https://news.example/5", FirstReading, ["See here."], "1"),
        ("https://en.wikipedia.org/wiki?curid=5", Reading, ["See here."], "5"),
    ],
)
def test_only_a_wikis_rows_are_cleaned_as_wikiextractors(tmp_path, url, kind, paragraphs, own_id):
    row = {"id": 5, "url": url, "title": "Kilns", "text": "Kilns\nSee formula_1 here."}
    (tmp_path / "a").write_text(json.dumps(row))
    assert paragraphs_of(tmp_path / "a", kind, clean="berlitz")[0] == paragraphs
    assert labels_of(tmp_path / "a") == [(own_id,)]
