import json
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wordkiln import WordkilnError
from wordkiln.pipeline.inputs.metadata import read_metadata

COLUMNS = {"file": ["007", "b"], "title": ["Pão, e vinho", ""], "day": ["1901-01-28", "1950-03-02"]}
ROWS = [
    {"file": "007", "title": "Pão, e vinho", "day": date(1901, 1, 28)},
    {"file": "b", "title": None, "day": date(1950, 3, 2)},
]
CSV = 'file,title,day\n007,"Pão, e vinho",1901-01-28\nb,,1950-03-02\n'


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode("utf-8-sig"),
        CSV.replace("\n", "\r\n").replace(" e ", " e\n").encode("cp1252"),
        "file\ttitle\tday\n007\tPão, e vinho\t1901-01-28\nb\t\t1950-03-02".encode("utf-16"),
        "sep=;\nBooks;;\n;;\nfile;title;day;\n007;Pão, e vinho;1901-01-28;\nb;;1950-03-02;\n;;;\n".encode(),
        ',file,title,day\n0,007,"Pão, e vinho",1901-01-28\n1,b,,1950-03-02\n'.encode(),
        "".join(json.dumps(row, default=str) + "\n" for row in ROWS).encode(),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "table").write_bytes(content)
    assert read_metadata(tmp_path / "table").columns == COLUMNS


def test_workbooks_and_parquet(tmp_path):
    workbook = openpyxl.Workbook()
    for cells in [["Our books"], list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
        workbook.active.append(cells)
    workbook.save(tmp_path / "a.xlsx")
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    assert (
        read_metadata(tmp_path / "a.xlsx").columns == read_metadata(tmp_path / "a.parquet").columns == COLUMNS
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a table"),
        ("file,year\n", "has no rows"),
        ("file,year,Year\na,1,2\n", "two columns named 'Year'"),
        ("file,title\na,One\nb,Two\nc,Three, or four\n", "row 4: has 3 columns"),
        ('{"file": "a"}\n[1]\n', "line 2: is not a JSON object"),
    ],
)
def test_refusals(text, message, tmp_path):
    (tmp_path / "table").write_text(text)
    with pytest.raises(WordkilnError, match=message):
        read_metadata(tmp_path / "table")
