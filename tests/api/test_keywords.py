import csv
import json
import math
import re
from collections import Counter
from functools import partial

import pytest
from authors import author_rows, run_of_rows
from helpers import command

import wordkiln
from wordkiln.analysis.terms.finder import find_terms
from wordkiln.errors import InputError, RunFolderError, SettingsError
from wordkiln.workers.analysis import running


def significant(results):
    return [(row.word, row.group) for row in results if row.significant]


def test_a_group_s_word_is_found_and_its_authors_habits_are_not(authors):
    found = wordkiln.keywords(authors, by="party")
    # Of 210 words that only authors differ in, one may pass by chance.
    assert significant(found)[0] == ("zebra", "blue") and len(significant(found)) <= 2
    assert (found.unit, found.units) == ("author", {"blue": 12, "red": 12})
    first = found[0]
    assert (first.change, first["count"], first.units, first.reference_units) == ("new", 300, 12, 0)
    assert 0 < first.low < first.log_ratio < first.high
    assert "zebra" in first.example and first.document.startswith("rows.jsonl:")
    assert len(significant(wordkiln.keywords(authors, by="party", unit="document"))) > 20


def test_counts_and_ratios_are_those_of_the_text(authors):
    uses, tokens = {"blue": Counter(), "red": Counter()}, Counter()
    for row in author_rows():
        if row["year"] >= 1955:
            own = re.findall(r"\w+|\.", row["text"].lower())
            uses[row["party"]].update(own)
            tokens[row["party"]] += len(own)
    found = wordkiln.keywords(authors, by="party", where="year>=1955", min_count=100)
    assert {row.word for row in found} == {w for w, n in (uses["blue"] + uses["red"]).items() if n >= 100} - {
        "."
    }
    for row in found:
        blue, red = uses["blue"][row.word], uses["red"][row.word]
        assert (row["count"], row.reference_count) == (blue, red)
        ratio = (blue + 0.5) / tokens["blue"] / ((red + 0.5) / tokens["red"])
        assert row.log_ratio == pytest.approx(math.log2(ratio), abs=1e-3)
        assert row.group == ("blue" if ratio > 1 else "red")
        assert row.word in row.example.lower()


def test_of_two_periods_the_later_is_set_against_the_earlier(authors):
    found = wordkiln.keywords(authors, by="year", group={"new": "1962..1999", "old": "1900..1961"})
    assert (found[0].word, found[0].group, found[0].change) == ("modem", "new", "new")
    assert found.summary.endswith("new against old")


def test_each_of_several_groups_is_set_against_the_rest(authors):
    found = wordkiln.keywords(authors, by="year:decade", unit="author")
    assert {row.group for row in found} == {"1950s", "1960s", "1970s"}
    assert all(row.log_ratio > 0 for row in found)
    assert [row.reference_count for row in found if (row.word, row.group) == ("modem", "1970s")] == [200]


def test_a_word_that_only_the_reference_has_has_vanished(authors, tmp_path, scheduler):
    rows = [row for row in author_rows() if row["party"] == "red"]
    blue = wordkiln.open(authors, where="party=blue")
    found = wordkiln.keywords(run_of_rows(tmp_path, scheduler, rows, ["author"]), against=blue)
    assert found.units == {tmp_path.name: 12, authors.name: 12}
    [row] = [row for row in found if row.significant and row.change]
    assert (row.word, row.change, row.group) == ("zebra", "vanished", authors.name)
    assert row.high < 0 and "zebra" in row.example


def test_terms_are_whole_and_singular_and_are_counted_in_both_runs(tmp_path, scheduler):
    def run(name, *sentences):
        (tmp_path / f"{name}.txt").write_text("\n".join(sentences * 30))
        return wordkiln.run(
            tmp_path / f"{name}.txt", tmp_path / name, scheduler=scheduler, until="split"
        ).folder

    shared = "It is in the gross domestic product (GDP) of all of us."
    kilns = run(
        "kilns", shared, "It is on a kiln shelf (KS) by now.", "They are all on the kiln shelves, too."
    )
    found = wordkiln.keywords(kilns, against=run("other", shared, "It is what it is."), items="terms")
    assert {row.word: (row["count"], row.reference_count) for row in found} == {
        "kiln shelf": (60, 0),
        "gross domestic product": (30, 30),
    }
    # The same test, as `propose --against` has it.
    corpus = wordkiln.open(kilns)
    [term] = find_terms(corpus, partial(running, corpus), wordkiln.open(tmp_path / "other")).values()
    assert (term.text, term.head, term.forms) == ("kiln shelf", "shelf", ("kiln shelf", "kiln shelves"))
    assert term.log_ratio > 5


def test_lemmas(speeches, unparsed_speeches):
    def counts(items, run=speeches, **groups):
        found = wordkiln.keywords(run, **groups or {"by": "party"}, items=items, min_count=1)
        return {row.word: (row["count"], row.reference_count) for row in found}

    assert counts("lemmas")["tax"] == (3, 5)
    assert not {"long", "long-term"} & counts("words", against=unparsed_speeches).keys()
    with pytest.raises(RunFolderError, match="no parses"):
        counts("lemmas", unparsed_speeches)


def test_few_units_are_told_what_they_could_find(authors):
    found = wordkiln.keywords(authors, by="party", where="year<1956")
    assert not significant(found)
    assert "No p-value can be under 0.1, so nothing could have been significant" in repr(found)
    assert "not significant" in found.text(120)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, SettingsError, "needs two groups"),
        ({"by": "party", "items": "nouns"}, SettingsError, "words, lemmas or terms"),
        ({"by": "party", "unit": "writer"}, SettingsError, "does not keep the field 'writer'"),
        ({"by": "party", "min_count": 10**6}, InputError, "lower --min-count"),
    ],
)
def test_refusals(authors, options, error, message):
    with pytest.raises(error, match=message):
        wordkiln.keywords(authors, **options)


def test_the_command_prints_json_and_saves_a_table(authors, tmp_path):
    done = command(
        "keywords", authors, "--by", "party", "--control", "year", "--json", "--out", tmp_path / "k.csv"
    )
    rows = json.loads(done.stdout)
    assert rows[0].keys() >= {"word", "log_ratio", "low", "high", "p_value", "significant"}
    assert "each value of author" in done.stderr and "allows for year" in done.stderr
    with (tmp_path / "k.csv").open(encoding="utf-8-sig") as file:
        assert [row["word"] for row in csv.DictReader(file)] == [row["word"] for row in rows]
