"""`compare` on authors who each keep to their own sense of some words."""

import csv
import json
import random
import shlex
import subprocess
import sys
from math import comb

import pytest
from authors import run_of_rows
from helpers import command

import wordkiln

TOPICS = [[topic + a + b for a in "bdf" for b in "aeiou"] for topic in ("sky", "net", "sea", "law")]
HABITS = [f"habit{letter}" for letter in "abcdefghijklmnopqrst"]
AUTHORS, ROWS_EACH = 24, 12


def author_rows(authors=AUTHORS):
    """The parties differ in `cloud`, and one says `zebra`. `modem` goes by the era, as the party tends to."""
    generator, rows = random.Random(0), []
    for author in range(authors):
        era = author * 2 // authors
        party = era ^ (author % 6 == 0)
        senses = {word: generator.randrange(4) for word in HABITS} | {"cloud": party, "modem": 2 + era}
        senses |= {"zebra": 3} if party else {}
        for _ in range(ROWS_EACH):
            sentences = []
            for word, topic in senses.items():
                words = generator.choices(TOPICS[topic], k=8)
                sentences.append(" ".join([*words[:4], word, *words[4:]]).capitalize() + ".")
            fields = {
                "author": f"author{author:02}",
                "party": ["red", "blue"][party],
                "era": ["old", "new"][era],
            }
            rows.append(fields | {"year": 1950 + 30 * era, "text": " ".join(sentences)})
    return rows


@pytest.fixture(scope="module")
def run(tmp_path_factory, scheduler):
    return run_of_rows(
        tmp_path_factory.mktemp("senses"), scheduler, author_rows(), ["author", "party", "era", "year"]
    )


@pytest.fixture(scope="module")
def by_party(run):
    return wordkiln.compare(run, by="party")


def test_an_authors_habit_is_no_difference_though_it_fills_many_rows(run, by_party):
    assert (by_party.unit, [group.units for group in by_party.groups]) == ("author", [12, 12])
    assert by_party["cloud"].significant
    assert not any(by_party[word].significant for word in HABITS)
    as_rows = wordkiln.compare(run, by="party", unit="document", word=HABITS)
    assert len(as_rows.significant) >= 10


@pytest.mark.slow
def test_random_halves_of_the_authors_seldom_differ(run):
    found = 0
    for seed in range(20):
        names = random.Random(seed).sample([f"author{author:02}" for author in range(AUTHORS)], AUTHORS)
        found += bool(
            wordkiln.compare(run, by="author", group={"a": names[:12], "b": names[12:]}).significant
        )
    assert found <= 1


@pytest.mark.parametrize("control", ["era", "year"])
def test_a_control_compares_like_with_like(run, control):
    plain = wordkiln.compare(run, by="party", word=["cloud", "modem"])
    controlled = wordkiln.compare(run, by="party", word=["cloud", "modem"], control=control)
    assert (plain["modem"].significant, controlled["modem"].significant) == (True, False)
    assert controlled["modem"].low == 0
    assert controlled["modem"].high < plain["modem"].shift
    assert controlled["cloud"].significant


def test_a_chosen_word_agrees_with_the_full_comparison(run, by_party):
    for word in ("cloud", "habita", "skyba"):
        [chosen], full = wordkiln.compare(run, by="party", word=word.title()), by_party[word]
        assert (chosen.shift, chosen.low, chosen.high) == (full.shift, full.low, full.high)
        assert chosen.low <= chosen.shift <= chosen.high
        assert chosen.p_value == pytest.approx(full.p_value, abs=0.005 * (full.p_value < 0.02))
        assert chosen.groups["red"].sentence == full.groups["red"].sentence


def test_a_word_that_is_not_tested_gets_the_reason(run, by_party):
    found = wordkiln.compare(run, by="party", word=["zebra", "unicorn"])
    reasons = {each.word: each.reason for each in found.untested}
    assert "vocabulary" in reasons["unicorn"]
    assert all(part in reasons["zebra"] for part in ("red has 0 uses", "Only blue", "keywords"))
    assert [(each.word, each.counts) for each in by_party.untested] == [("zebra", {"blue": 144, "red": 0})]
    with pytest.raises(KeyError, match="keywords"):
        by_party["zebra"]


def test_few_units_give_an_exact_test_and_say_what_it_could_find(run):
    group = {"red": "author01,author02,author03", "blue": "author13,author14,author15"}
    found = wordkiln.compare(run, by="author", group=group)
    assert (found["cloud"].p_value, found["cloud"].p_is_bound) == (2 / comb(6, 3), False)
    assert not found.significant
    assert any("only 20 ways" in note and "nothing could have been found" in note for note in found.notes)


def test_the_files_name_the_unit_cite_fields_and_give_no_floor_as_a_value(run, by_party):
    stored = json.loads((by_party.folder / "comparison.json").read_text())
    with (by_party.folder / "comparison.csv").open(encoding="utf-8-sig") as file:
        row = next(row for row in csv.DictReader(file) if row["word"] == "cloud")
    page, usage = (by_party.folder / "comparison.html").read_text(), by_party["cloud"].groups["red"]
    source = author_rows()[int(usage.document.removeprefix("rows.jsonl:")) - 1]
    assert usage.sentence in source["text"]
    assert usage.fields == {name: source[name] for name in ("author", "party", "era", "year")}
    assert (stored["unit"], row["unit"], row["units_red"]) == ("author", "author", "12")
    assert f"author: {source['author']}" in row["fields_red"]
    assert by_party["cloud"].q_value < 0.01
    assert all(part in page for part in ("each value of author", "zebra", "keywords"))
    assert wordkiln.compare(run, by="party") == by_party


@pytest.mark.slow
def test_rows_that_share_an_id_are_one_unit_and_are_not_refused(tmp_path, scheduler):
    rows = [row for row in author_rows() if row["era"] == "old"]
    run = run_of_rows(tmp_path / "ids", scheduler, rows, ["party"], id_field="author")
    found = wordkiln.compare(run, by="party")
    assert [group.units for group in found.groups] == [2, 10]
    assert found["cloud"].groups["blue"].document in {"author00", "author06"}


@pytest.mark.slow
@pytest.mark.parametrize("chapters", [12, 50])
def test_two_books_whose_chapters_have_habits_are_compared_in_longer_stretches(tmp_path, scheduler, chapters):
    rows = author_rows(authors=2 * chapters)
    for name, own in {"a": rows[: len(rows) // 2], "b": rows[len(rows) // 2 :]}.items():
        (tmp_path / f"{name}.txt").write_text("\n\n".join(row["text"] for row in own))
    run = wordkiln.run(sorted(tmp_path.glob("*.txt")), tmp_path / "run", until="split", scheduler=scheduler)
    found = wordkiln.compare(run.folder, group=["a=a.txt", "b=b.txt"])
    assert found.unit == "stretch"
    # A chapter has 2,700 tokens, and the text is first cut into stretches of 500 to 1,000.
    assert all(group.tokens / group.units > 2000 for group in found.groups)
    assert sum(found[word].significant for word in HABITS) <= 0.05 * len(found.significant)


@pytest.mark.slow
def test_another_run_with_its_own_vocabulary_is_the_reference(tmp_path, scheduler, by_party):
    runs = {
        party: run_of_rows(
            tmp_path / party, scheduler, [r for r in author_rows() if r["party"] == party], ["author"]
        )
        for party in ("red", "blue")
    }
    found = wordkiln.compare(runs["red"], against=runs["blue"])
    assert [(group.name, group.units) for group in found.groups] == [("red", 12), ("blue", 12)]
    assert found["cloud"].shift == pytest.approx(by_party["cloud"].shift, rel=0.1)
    assert found["cloud"].significant
    assert set(found["cloud"].groups["blue"].contexts) <= set(TOPICS[1])
    assert all(row.word in usage.sentence.lower() for row in found for usage in row.groups.values())
    assert [each.word for each in found.untested] == ["zebra"]


@pytest.mark.slow
def test_the_command_answers_for_chosen_words_without_the_slow_imports(run, by_party, browser, tmp_path):
    arguments = ["compare", str(run), "--by", "party", "--word", "cloud", "--word", "zebra"]
    shown = command(*arguments, "--out", str(tmp_path / "out")).stdout
    assert all(part in shown for part in ("each value of author", "< 5e-05", "'zebra' was not tested"))
    page = browser.new_page()
    page.goto(f"{(tmp_path / 'out/comparison.html').as_uri()}#word=cloud")
    assert all(part in page.locator("#answer:has(h2)").text_content() for part in ("p < 5e-05", "author: "))
    page.fill("#word", "tide")
    assert shlex.split(page.inner_text(".command")) == ["wordkiln", *arguments[:4], "--word", "tide"]
    cloud, zebra = json.loads(command(*arguments, "--json").stdout)
    assert (cloud["low"], zebra["shift"], zebra["counts"]["red"]) == (by_party["cloud"].low, None, 0)
    script = (
        f"import sys, wordkiln; wordkiln.compare({str(run)!r}, by='party', word='cloud'); print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"numba", "scipy.stats", "distributed"} & set(modules.split())
