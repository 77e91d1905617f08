import csv
import math
import shutil

import numpy as np
import pytest
from helpers import command

import wordkiln
from wordkiln.analysis import indexing


def counts(rows):
    return {(row.relation, row.collocate): row["count"] for row in rows}


def test_what_is_done_to_taxes(speeches):
    found = wordkiln.sketch(speeches, "Taxes")
    assert found.summary == "tax (NOUN, 8 uses)"
    expected = {
        ("object of", "raise"): 3,
        ("object of", "cut"): 2,
        ("object of (negated)", "raise"): 1,
        ("modifiers", "income"): 2,
        ("and/or", "fee"): 1,
    }
    assert counts(found).items() >= expected.items()
    row = next(row for row in found if (row.relation, row.collocate) == ("object of", "raise"))
    # Five uses as an object, and four of `raise`.
    assert (row.score, row.documents) == (round(14 + math.log2(2 * 3 / (5 + 4)), 2), 2)
    assert "aise" in row.example and row.document.startswith("speeches.csv:")


def test_a_term_a_phrasal_verb_and_a_hyphenated_word(speeches):
    term = counts(wordkiln.sketch(speeches, "income taxes"))
    assert term["object of", "cut"] == 2 and ("modifiers", "income") not in term
    assert counts(wordkiln.sketch(speeches, "give up"))["objects (negated)", "plan"] == 1
    assert counts(wordkiln.sketch(speeches, "long-term")) == {("modifies", "plan"): 1}


def test_a_run_with_no_parses_gives_the_words_nearby(unparsed_speeches):
    found = wordkiln.sketch(unparsed_speeches, "taxes", limit=50)
    assert (
        counts(found).items()
        >= {("before", "raise"): 2, ("after", "year"): 2, ("after", "raised"): 1}.items()
    )
    assert "." not in [row.collocate for row in found]
    assert all(wordkiln.search(unparsed_speeches, row.query, count=True) == row["count"] for row in found)


def test_every_count_is_that_of_its_query(finished_run, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "_TOKENS_PER_SEGMENT", 40_000)
    corpus = wordkiln.open(
        shutil.copytree(finished_run, tmp_path / "run", ignore=shutil.ignore_patterns("index"))
    )
    rows = [
        row
        for word in ("state", "use", "be", "large", "united states")
        for row in wordkiln.sketch(corpus, word, limit=4)
    ]
    assert len(rows) > 150
    for row in rows:
        hits = wordkiln.search(corpus, row.query)
        assert (hits.total, len({hit.document for hit in hits})) == (row["count"], row.documents), row.query


def test_two_words_are_contrasted(speeches):
    rows = {(row.relation, row.collocate): row for row in wordkiln.sketch(speeches, "raise", versus="cut")}
    fee = rows["objects", "fee"]
    assert (fee.favours, fee.count_raise, fee.count_cut, fee.score_cut) == ("raise", 1, 0, None)
    for row in rows.values():
        assert [wordkiln.search(speeches, row[name], count=True) for name in ("query", "query_cut")] == [
            row.count_raise,
            row.count_cut,
        ]


def test_two_parts_of_the_corpus_are_contrasted(speeches):
    found = wordkiln.sketch(speeches, "tax", by="year", group={"early": "..1959", "late": "1960.."})
    row = next(row for row in found if (row.relation, row.collocate) == ("object of", "raise"))
    assert (row.favours, row["count"], row.count_early, row.count_late) == ("early", 3, 3, 0)
    assert counts(wordkiln.sketch(speeches, "tax", where="year>2000"))["object of", "cut"] == 1


@pytest.fixture(scope="module")
def debates(tmp_path_factory, scheduler):
    """The reds call taxes fair, and everyone calls fees small. One blue speaker alone calls taxes wicked."""
    folder, random, rows = tmp_path_factory.mktemp("debates"), np.random.default_rng(0), []
    for speaker in np.repeat(np.arange(30), 3):
        party = ("red", "blue", "green")[speaker % 3]
        said = {"fair tax": 4 if party == "red" else 0.5, "wicked tax": 30 * (speaker == 1), "new tax": 20}
        said |= {"small fee": 4, "new fee": 20}
        text = " ".join(
            f"It is a {each}." for each, mean in said.items() for _ in range(random.poisson(mean))
        )
        rows.append([f"s{speaker}", party, 1950 + speaker, text])
    with (folder / "debates.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["speaker", "party", "year", "text"], *rows])
    options = {"keep_field": ["speaker", "party", "year"], "until": "split", "scheduler": scheduler}
    return wordkiln.run(folder / "debates.csv", folder / "run", **options).folder


@pytest.mark.parametrize("options", [{}, {"group": ["blue", "red"]}, {"control": "year"}])
def test_a_partys_habit_is_significant_and_one_speakers_is_not(debates, options):
    found = wordkiln.sketch(debates, "tax", by="party", **options)
    rows = {row.collocate: row for row in found}
    fair, wicked = rows["fair"], rows["wicked"]
    assert (fair.favours, fair.significant, wicked.favours, wicked.significant) == (
        "red",
        True,
        "blue",
        False,
    )
    assert 0 < fair.low < math.log2((4 / 24) / (0.5 / 22.5)) < fair.high and wicked.p_value > 0.05
    assert "independent unit is each value of speaker" in found.notes[0]


def test_two_words_are_tested(debates):
    found = wordkiln.sketch(debates, "tax", versus="fee", unit="speaker", limit=20)
    verdicts = {row.collocate: (row.favours, row.significant) for row in found}
    assert (
        verdicts.items() >= {"fair": ("tax", True), "small": ("fee", True), "wicked": ("tax", False)}.items()
    )
    assert not wordkiln.sketch(debates, "tax", versus="fee", min_count=10_000)
    assert not wordkiln.sketch(debates, "wicked", by="party")


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("taxxes", {}, "does not occur"),
        ("tax", {"pos": "VERB"}, "with that part of speech"),
        ("tax", {"pos": "thing"}, "It has: ADJ"),
        ("tax", {"versus": "taxes"}, "the same word"),
        ("tax", {"unit": "speaker"}, "for a contrast"),
        ("tax", {"versus": "fee", "by": "party"}, "Not both"),
    ],
)
def test_refusals_name_their_cause(speeches, word, options, message):
    with pytest.raises(wordkiln.WordkilnError, match=message):
        wordkiln.sketch(speeches, word, **options)


def test_the_command_shows_each_relation_under_its_name(speeches):
    lines = [line.split() for line in command("sketch", speeches, "tax").stdout.splitlines()]
    assert lines[2][:3] == ["OBJECT", "OF", "count"]
    assert lines[3][:2] == ["raise", "3"]
