import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from wordkiln.errors import InputError
from wordkiln.formats import workbooks
from wordkiln.formats.workbooks import is_workbook, workbook_rows


@pytest.fixture
def book(tmp_path):
    workbook = openpyxl.Workbook()
    hidden = workbook.create_sheet("lists")
    hidden.append(["not this"])
    hidden.sheet_state = "hidden"
    sheet = workbook.create_sheet("table")
    sheet.append(["id", "year", "day"])
    sheet.append([])
    sheet.append([7, 1995.5, date(1901, 1, 28), "#N/A"])
    sheet.append(["007", None, datetime(2007, 4, 10, 9, 30), "a_x000D_\nb"])
    sheet["A3"].number_format = "000"
    workbook.save(tmp_path / "book")
    return tmp_path / "book"


def test_the_first_visible_filled_sheet_gives_its_values(book):
    assert is_workbook(book)
    assert list(workbook_rows(book)) == [
        ["id", "year", "day"],
        [],
        ["007", 1995.5, date(1901, 1, 28)],
        ["007", None, datetime(2007, 4, 10, 9, 30), "a\r\nb"],
    ]


def test_a_plain_zip_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "text")
    assert not is_workbook(tmp_path / "a.zip")


def test_a_truncated_workbook_is_named(book):
    book.write_bytes(book.read_bytes()[:-200])
    with pytest.raises(InputError, match="book: the workbook is damaged"):
        list(workbook_rows(book))


def test_a_workbook_that_expands_past_the_limit_is_refused(book, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_TABLE_BYTES", book.stat().st_size)
    with pytest.raises(InputError, match="expands to over"):
        list(workbook_rows(book))
