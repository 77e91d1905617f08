import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import command

import wordkiln
from wordkiln.errors import WordkilnError

YEARS = range(1980, 2010)
PLEASANT, UNPLEASANT = ["good", "happy", "kind", "sweet"], ["bad", "sad", "cruel", "bitter"]
# The first words' contexts grow more pleasant than the rest of the text. The others' only drift with it.
PLANTED = [f"rising{letter}" for letter in "abcde"]
PLACEBOS = [f"steady{first}{second}" for first in "abcd" for second in "abcde"]


def speech(year, random):
    progress, sentences = (year - YEARS[0]) / len(YEARS), []
    for word in PLANTED + PLACEBOS + ["thing"] * 25:
        share = 0.2 + 0.4 * progress + (0.4 * progress - 0.1) * (word in PLANTED)
        around = [
            (PLEASANT if random.random() < share else UNPLEASANT)[at] for at in random.integers(4, size=6)
        ]
        sentences.append(f"The {' '.join(around[:3])} {word} {' '.join(around[3:])}.")
    return " ".join(sentences + ["We saw the modem."] * random.poisson(6 if year >= 1995 else 0.5))


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    return [
        [f"{party}{year // 3}", party, year, f"{year}-{month}-15", speech(year, random)]
        for year in YEARS
        for party, month in (("red", "03"), ("$blue_^$ <b>", "09"))
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory, scheduler, rows):
    folder, fields = tmp_path_factory.mktemp("trend"), ["speaker", "party", "year", "date"]
    with (folder / "speeches.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [[*fields, "text"], *rows, ["nobody", "red", "", "", "The modem is undated."]]
        )
    return wordkiln.run(
        folder / "speeches.csv", folder / "run", scheduler=scheduler, keep_field=fields, until="split"
    ).folder


@pytest.fixture(scope="module")
def vectors():
    signs = [1] * 4 + [-1] * 4 + [0] * 2
    matrix = np.column_stack([signs, np.random.default_rng(0).normal(0, 0.3, (10, 4))]).astype(np.float32)
    return wordkiln.Vectors([*PLEASANT, *UNPLEASANT, "the", "thing"], matrix)


def test_rates_are_the_hits_per_million_tokens(run, rows):
    found = wordkiln.trend(run, ["Modem", '"saw" [] "modem"'], over="year")
    assert [row.period for row in found] == [*YEARS, *YEARS]
    for row in found:
        texts = " ".join(text for _, _, year, _, text in rows if year == row.period)
        hits, tokens = texts.count("modem"), len(texts.split()) + texts.count(".")
        assert (row["count"], row.tokens, row.units) == (hits, tokens, 2)
        assert row.low <= row.value == pytest.approx(hits / tokens * 1e6, 1e-5) and row.value < row.high
    assert found[0].change_low <= 1995 <= found[0].change_high and found[0].change_p_value < 0.01
    assert "The independent unit is each value of speaker: 20 in all." in found.notes
    assert "Documents with no year are left out. There are 1." in found.notes
    assert "Largest change: a rise at 1995" in found.notes[-1]


def test_a_steady_word_has_no_slope_and_no_change(run):
    found = wordkiln.trend(run, "modem", over="year", where="year>=1995")
    assert found[0].change is None and found[0].slope_low < 0 < found[0].slope_high
    assert "No clear steady slope" in found.notes[-1] and "No clear change" in found.notes[-1]


@pytest.mark.parametrize(
    ("over", "first", "periods"),
    [
        ("date", "1980-03-15", 60),
        ("date:month", "1980-03", 60),
        ("date:year", 1980, 30),
        ("year:decade", 1980, 3),
    ],
)
def test_periods(run, over, first, periods):
    found = wordkiln.trend(run, "modem", over=over)
    assert (found[0].period, len(found)) == (first, periods)
    assert all(row.low <= row.value < row.high for row in found)
    assert ("a test needs 4 periods" in found.notes[-1]) == (periods == 3)


def test_groups_and_units(run):
    found = wordkiln.trend(run, "modem", over="year", by="party", unit="document")
    assert [row.group for row in found] == ["$blue_^$ <b>"] * 30 + ["red"] * 30
    assert "each document: 60 in all" in found.notes[0]
    alone = wordkiln.trend(run, "modem", over="year", where="party=red", unit="party")
    assert alone[0].low is None and "only one unit" in alone.notes[-1]


def test_the_years_are_not_their_own_unit(run):
    found = wordkiln.trend(run, "modem", over="year", where="year>=1998")
    assert "value of year" not in found.notes[0] and found[0].units == 2


def test_a_trend_planted_on_an_axis_is_found_and_a_drift_of_all_the_text_is_not(run, vectors):
    found = wordkiln.trend(run, PLANTED + PLACEBOS, over="year", axis="good, happy:bad,sad", model=vectors)
    slopes = {curve.query: curve.slope for curve in found.curves}
    assert all(slopes[word].low > 0 for word in PLANTED)
    assert sum(slopes[word].p_value < 0.05 for word in PLACEBOS) <= 2
    # The drift is there: pleasant words become three times as frequent.
    assert wordkiln.trend(run, "good", over="year")[0].slope_p_value < 0.001


def test_a_query_with_no_hits(run, vectors, tmp_path):
    found = wordkiln.trend(run, "unicorn", over="year", figure=tmp_path / "rates.png")
    assert {row.value for row in found} == {0} and "there are 0" in found.notes[-1]
    assert not wordkiln.trend(
        run, "unicorn", over="year", axis="good:bad", model=vectors, figure=tmp_path / "a.pdf"
    )
    assert (tmp_path / "rates.png").read_bytes().startswith(b"\x89PNG")
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


def test_the_command_writes_json_and_a_figure_whose_words_stay_text(run, tmp_path):
    figure, query = tmp_path / "trend.svg", '"modem|$x_^$|<i>"'
    done = command("trend", run, query, "--over", "date", "--by", "party", "--json", "--figure", figure)
    assert {"query", "group", "period", "value", "low", "high"} <= json.loads(done.stdout)[0].keys()
    texts = {each.text for each in ElementTree.parse(figure).iter("{http://www.w3.org/2000/svg}text")}
    assert {query, "$blue_^$ <b>", "red", "hits per million tokens"} <= texts
    with pytest.raises(WordkilnError, match="--force"):
        wordkiln.trend(run, "modem", over="year", figure=figure)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"over": "party"}, "neither numbers nor dates"),
        ({"where": "year=1990"}, "fewer than two values"),
        ({"axis": "good,happy"}, "two poles"),
        ({"axis": "good:bad"}, "has no finished model.*--model"),
        ({"axis": "good:nice", "model": True}, "no vector for nice"),
        ({"axis": "good:good", "model": True}, "poles are the same"),
        ({"model": True}, "--axis"),
        ({"figure": "trend.jpg"}, ".pdf, .svg or .png"),
    ],
)
def test_refusals(run, vectors, options, message):
    options = {"over": "year"} | options | ({"model": vectors} if "model" in options else {})
    with pytest.raises(WordkilnError, match=message):
        wordkiln.trend(run, "modem", **options)
