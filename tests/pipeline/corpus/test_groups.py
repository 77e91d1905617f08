import pyarrow as pa
import pytest

from wordkiln import WordkilnError
from wordkiln.pipeline.corpus.field_types import typed_column
from wordkiln.pipeline.corpus.fields import Field
from wordkiln.pipeline.corpus.groups import Grouping

FILES = ["/home/maria/text/machado/a.txt", "/home/maria/text/machado/old/b.txt", "/home/maria/text/ep[1].txt"]


def assigned(labels, given, field=None):
    return Grouping.of(given, field).sort(Field.of(field or "source", typed_column(pa.array(labels)).values))


@pytest.mark.parametrize(
    "glob", ["machado", "ma*", "*/machado/*", "machado/**/*.txt", "/home/maria/text/machado/"]
)
def test_a_glob_names_files_or_their_folder(glob):
    found = assigned(FILES, {"m": glob, "e": "ep[1].txt"})
    assert found.of_document.tolist() == [0, 0, 1]
    assert not found.is_ordered


def test_a_name_given_twice_has_both_globs():
    assert assigned(FILES, ["x=a.txt", "y=b.txt", "x=ep*"]).of_document.tolist() == [0, 1, 0]


def test_values_are_groups_in_the_order_of_their_numbers_and_a_missing_one_is_left_out():
    found = assigned(["10", "", "9"], None, "year")
    assert found.names == ["9", "10"]
    assert found.of_document.tolist() == [1, -1, 0]
    assert found.is_ordered


@pytest.mark.parametrize(
    "given",
    [
        ["late=2000..", "early=..1999"],
        ["1990-1999", "2000-2009"],
        ["a=199*", "b=2000, 2005"],
        {"a": [1990, 1999], "b": "2000..2005"},
    ],
)
@pytest.mark.parametrize("ending", ["", ".0", "-12-31"])
@pytest.mark.parametrize("other", ["n/a", "unknown"])
def test_ranges_take_numbers_and_dates_and_include_their_ends(given, ending, other):
    found = assigned([f"{year}{ending}" for year in (1990, 1999, 2000, 2005)] + [other], given, "year")
    assert found.of_document.tolist() == [0, 0, 1, 1, -1]
    assert found.is_ordered


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["a=machado"], "needs two groups"),
        (["machado", "e=ep*"], "give NAME=GLOB"),
        (["a=machado", "b=news/*"], "matches no file"),
        (["a=machado", "b=*.txt"], "is in both 'a' and 'b'"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(WordkilnError, match=message):
        assigned(FILES, given)


def test_too_many_values_are_refused_with_the_way_to_join_them():
    with pytest.raises(WordkilnError, match=r"has 60 values.*1990\.\.1999"):
        assigned(list(map(str, range(1950, 2010))), None, "year")
