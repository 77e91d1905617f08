from datetime import date
from itertools import compress

import pyarrow as pa
import pytest

from wordkiln import WordkilnError
from wordkiln.pipeline.corpus.conditions import Condition
from wordkiln.pipeline.corpus.field_types import typed_column
from wordkiln.pipeline.corpus.fields import Field

DATES = ["15/11/2018", "20/01/2019", "NA", "21/06/2019", "01/02/2020"]
YEARS = ["1945", "999", "", "1995.0", "1995"]


def field_of(texts):
    return Field.of("f", typed_column(pa.array(texts)).values)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1995", "1995.0", " -3 ", "NA", "", None], [1995, 1995, -3, None, None, None]),
        (["+0.5", "1e3", "2"], [0.5, 1000.0, 2.0]),
        (["\u22120.5", "1.090", "#DIV/0!"], [-0.5, 1.09, None]),
        (["0,5", "1.000,25"], [0.5, 1000.25]),
        (["1,090", "1,200,000", "85"], [1090, 1200000, 85]),
        (["007", "12"], ["007", "12"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["28.01.1901", "02.03.1901"], [date(1901, 1, 28), date(1901, 3, 2)]),
        (["1/28/1901", "2/3/1901 0:00"], [date(1901, 1, 28), date(1901, 2, 3)]),
        (["10Apr2007", "April 10, 2007", "10-apr-2007", "2007-04-10T23:59:00Z"], [date(2007, 4, 10)] * 4),
        (["1841", "1850-03", "05/05/1860"], [date(1841, 1, 1), date(1850, 3, 1), date(1860, 5, 5)]),
        (["2020-02-30", "2020-02-03"], ["2020-02-30", "2020-02-03"]),
    ],
)
def test_a_type_is_settled_from_all_values(texts, values):
    column = typed_column(pa.array(texts))
    assert list(map(repr, column.values.to_pylist())) == list(map(repr, values))
    assert not column.doubt


@pytest.mark.parametrize(
    ("texts", "doubt"),
    [
        (["01/02/2020", "03/03/2020"], "--date-order"),
        (["13/02/2020", "02/13/2020"], "one way"),
        (["28/01/01"], "century"),
        (["1.090", "85"], "thousands or decimals"),
        (["1,090", "85"], "thousands or decimals"),
    ],
)
def test_what_is_open_is_not_guessed(texts, doubt):
    column = typed_column(pa.array(texts))
    assert column.values.to_pylist() == texts
    assert doubt in column.doubt


def test_a_date_order_decides_only_what_the_values_leave_open():
    assert typed_column(pa.array(["01/02/2020"]), "mdy").values[0].as_py() == date(2020, 1, 2)
    assert typed_column(pa.array(["01/02/2020", "28/02/2020"]), "mdy").values[0].as_py() == date(2020, 2, 1)


@pytest.mark.parametrize(
    ("texts", "condition", "taken"),
    [
        (YEARS, "f>=1945", ["1945", "1995.0", "1995"]),
        (YEARS, "f < 1945", ["999"]),
        (YEARS, "f!=1995", ["1945", "999"]),
        (YEARS, "f=..1000,1940s", ["1945", "999"]),
        (DATES, "f=2019-01-01..2019-01-31", ["20/01/2019"]),
        (DATES, "f>2019", ["01/02/2020"]),
        (DATES, "f<=2019-01", ["15/11/2018", "20/01/2019"]),
        (DATES, "f=21.06.2019", ["21/06/2019"]),
        (["007", "7", "70"], "f=007", ["007"]),
        (["007", "70"], "f=7", []),
        (["9", "10", "unknown"], "f>9", ["10"]),
        (["28/01/1901", "02/03/1901", "unknown"], "f>=1901-02", ["02/03/1901"]),
        (["Doe, Jo", "Doe", "NA"], "f='Doe, Jo'", ["Doe, Jo"]),
        (["news", "sport", "NA", "spam"], "f!=NEWS,spo*", ["spam"]),
    ],
)
def test_conditions(texts, condition, taken):
    field = field_of(texts)
    assert list(compress(texts, field.documents_with(Condition.of(condition).takes(field)))) == taken


@pytest.mark.parametrize(
    ("texts", "condition", "message"),
    [(YEARS, "f>old", "not a number"), (DATES, "f>01/02/2020", "2020-01-31"), (YEARS, "f", "in quotes")],
)
def test_conditions_that_are_refused(texts, condition, message):
    with pytest.raises(WordkilnError, match=message):
        Condition.of(condition).takes(field_of(texts))


def test_periods():
    months, decades = field_of(DATES).by_period("month"), field_of(YEARS).by_period("decade")
    assert months.labels == ["2018-11", "2019-01", "2019-06", "2020-02"]
    assert field_of(DATES).by_period("year").of_document.tolist() == [0, 1, -1, 1, 2]
    assert (decades.values, decades.labels) == ([990, 1940, 1990], ["990s", "1940s", "1990s"])
    assert field_of(["2020-07-02"]).numbers.tolist() == [2020.5]
