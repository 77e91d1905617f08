import pytest

from wordkiln.formats.result_tables import Table, as_csv
from wordkiln.formats.spreadsheets import guarded, unguarded


@pytest.mark.parametrize("cell", ["=1+1", "＝1+1", "-x", "＠sum", " +1"])
def test_a_formula_stays_text_and_is_read_back(cell):
    assert guarded(cell) == "'" + cell
    assert unguarded(guarded(cell)) == cell
    assert as_csv(Table(["word"], [[cell]])) == f"word\n'{cell}\n"


@pytest.mark.parametrize("cell", ["", "e=mc", "'tis"])
def test_other_cells_are_unchanged(cell):
    assert guarded(cell) == unguarded(cell) == cell
