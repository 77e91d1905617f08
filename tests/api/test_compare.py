import csv
import json
import random
import shutil
import signal
import subprocess
from collections import Counter

import pytest
from faults import TOY_PARSER
from helpers import COMMAND, command
from playwright.sync_api import expect

import wordkiln
from wordkiln.formats.fingerprints import checksum

TOPICS = {
    topic: [topic + a + b for a in "bdfg" for b in "aeiou"]
    for topic in ("sky", "net", "sea", "law", "art", "war")
}
YEARS = (1990, 2000, 2010)
MARKUP = '=SUM(1) <img src=x onerror="document.title=1">'


def document(generator, year):
    """`cloud` moves from one topic to another. `tide` only grows more frequent."""
    sentences = []
    # Later years also write more about one topic, which changes no word's use.
    for topic in generator.choices(list(TOPICS), [1, 1, 1, 1, 1, 1 + (year - 1990) / 5], k=60):
        words = generator.choices(TOPICS[topic], k=8)
        if topic == generator.choices(["sky", "net", ""], [2010 - year, year - 1990, 50])[0]:
            words.insert(4, "cloud")
        if topic == "sea" and generator.random() < (0.08 if year == 1990 else 0.4):
            words.insert(4, "tide")
        sentences.append(" ".join(words) + ".")
    return {"title": MARKUP, "year": year, "text": "\n\n".join(sentences)}


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(scope="module")
def rows():
    generator = random.Random(1)
    return [document(generator, year) for year in YEARS for _ in range(40)]


@pytest.fixture(scope="module")
def news(rows, tmp_path_factory, scheduler):
    """A run that has only been split, in more shards than one file of ids holds."""
    folder = tmp_path_factory.mktemp("news")
    for year in YEARS:
        write_rows(folder / "text" / f"{year}.jsonl", [row for row in rows if row["year"] == year])
    options = {"keep_field": "year", "until": "split", "shard_size": 25_000}
    return wordkiln.run(folder / "text", folder / "run", scheduler=scheduler, **options).folder


@pytest.fixture(scope="module")
def by_year(news, tmp_path_factory, scheduler):
    wordkiln.search(news, "cloud")
    before = checksum(news)
    found = wordkiln.compare(news, by="year", out=tmp_path_factory.mktemp("by-year"), scheduler=scheduler)
    assert checksum(news) == before
    return found


def test_a_change_of_use_is_found_and_a_change_of_frequency_is_not(by_year, rows):
    first, second, *_ = by_year
    assert (first.word, first.significant) == ("cloud", True)
    assert first.p_is_bound
    assert first.q_value < 0.01
    assert first.shift > 3 * second.shift
    assert not by_year["tide"].significant
    untouched = [by_year[word].p_value for topic in ("law", "art", "war") for word in TOPICS[topic]]
    assert sum(p_value <= 0.05 for p_value in untouched) <= 8
    assert [(group.name, group.documents) for group in by_year.groups] == [(str(y), 40) for y in YEARS]
    counts = Counter()
    for row in rows:
        counts[str(row["year"])] += row["text"].count("tide")
    assert {name: usage.count for name, usage in by_year["tide"].groups.items()} == counts
    assert counts["2010"] > 2 * counts["1990"]


def test_each_period_has_its_own_neighbours_contexts_and_sentence(by_year, rows):
    periods = by_year["cloud"].groups
    for year, topic in {"1990": "sky", "2010": "net"}.items():
        usage = periods[year]
        assert usage.neighbors
        assert usage.contexts
        assert set(usage.neighbors + usage.contexts) <= set(TOPICS[topic])
        assert any(usage.sentence in row["text"] for row in rows if str(row["year"]) == year)
    assert all(row.word in usage.sentence for row in by_year for usage in row.groups.values())
    assert periods["1990"].shift == 0
    assert periods["2000"].shift == pytest.approx(periods["2010"].shift / 2, rel=0.3)
    assert periods["2010"].shift == by_year["cloud"].shift
    assert by_year["cloud"].ends == ("1990", "2010")


@pytest.mark.slow
def test_the_files_agree_and_corpus_text_stays_text(by_year, browser):
    folder = by_year.folder
    assert sorted(path.suffix for path in folder.iterdir()) == [".csv", ".html", ".json"]
    stored = json.loads((folder / "comparison.json").read_text())["words"]
    with (folder / "comparison.csv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    expected = [(row.word, row.p_value) for row in by_year]
    assert [(row["word"], row["p_value"]) for row in stored] == expected
    assert [(row["word"], float(row["p_value"])) for row in table] == expected
    assert table[0]["document_1990"] == f"'{MARKUP}"
    page = browser.new_page()
    page.goto((folder / "comparison.html").as_uri())
    page.locator("#overview a", has_text="cloud").click()
    expect(page.locator(".finding")).to_have_text("Its use changed mostly between 1990 and 2010.")
    assert page.locator("mark").all_inner_texts() == ["cloud"] * 3
    assert MARKUP in page.locator("blockquote").first.inner_text()
    assert not page.locator("img").count()


@pytest.mark.slow
def test_an_interrupted_command_goes_on_and_two_workers_give_the_same_files(news, by_year, tmp_path):
    arguments = ["compare", str(news), "--by", "year", "--out", str(tmp_path), "--workers", "2"]
    arguments += ["--dashboard", "127.0.0.1:0", "--json"]
    with subprocess.Popen([COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("counts: done"))
        process.send_signal(signal.SIGKILL)
    done = command(*arguments)
    assert "counts: already done" in done.stderr
    assert "words: done" in done.stderr
    assert json.loads(done.stdout)[0].keys() >= {"word", "shift", "p_value", "significant"}
    assert checksum(tmp_path) == checksum(by_year.folder)


@pytest.mark.slow
def test_globs_and_ranges_give_the_same_and_nothing_is_replaced_unasked(news, scheduler, tmp_path):
    run = shutil.copytree(news, tmp_path / "run")
    globs = {"old": "19*.jsonl", "new": "20*"}
    first = wordkiln.compare(run, group=globs, unit="document", scheduler=scheduler)
    assert first.folder.parent == run / "comparisons"
    assert wordkiln.compare(run, group=globs, unit="document", scheduler=scheduler) == first
    assert wordkiln.status(run).state == "complete"
    ranges = {"by": "year", "group": ["old=..1999", "new=2000..2010"], "out": first.folder}
    with pytest.raises(wordkiln.WordkilnError, match="--force"):
        wordkiln.compare(run, scheduler=scheduler, **ranges)
    assert wordkiln.compare(run, unit="document", force=True, **ranges).words == first.words


@pytest.mark.slow
def test_reprints_are_not_witnesses(rows, scheduler, tmp_path):
    """Three stories about the new `cloud` are printed 30 times each, with a line of their own."""
    reprints = [
        row | {"text": f"{row['text']}\n\n{' '.join(TOPICS['law'][: 4 + at % 16])} {'a' * at}."}
        for row in rows[-3:]
        for at in range(30)
    ]
    generator = random.Random(2)
    write_rows(tmp_path / "text" / "a.jsonl", rows[:40])
    write_rows(tmp_path / "text" / "b.jsonl", [document(generator, 1990) for _ in range(40)] + reprints)
    run = wordkiln.run(tmp_path / "text", tmp_path / "run", until="split", scheduler=scheduler).folder
    found = wordkiln.compare(run, group=["a=a.jsonl", "b=b.jsonl"], scheduler=scheduler)
    assert found["cloud"].groups["b"].witnesses <= 43
    assert not found.significant


@pytest.mark.slow
def test_a_word_that_differs_only_beside_a_changed_word_is_its_echo(scheduler, browser, tmp_path):
    generator = random.Random(3)

    def sentence(kind, before):
        words = generator.choices(TOPICS[kind], k=8)
        if kind == "sky" and generator.random() < 0.5:
            words.insert(4, "cloud")
        if kind == "net" and generator.random() < 0.2:
            words[4:4] = [generator.choice(before), "storage"]
        return " ".join(words) + "."

    for name, before in {"a": TOPICS["net"], "b": TOPICS["net"] + ["cloud"] * 40}.items():
        texts = (" ".join(sentence(kind, before) for kind in list(TOPICS) * 5) for _ in range(100))
        write_rows(
            tmp_path / "text" / f"{name}.jsonl", [{"text": text.replace(". ", ".\n\n")} for text in texts]
        )
    run = wordkiln.run(tmp_path / "text", tmp_path / "run", until="split", scheduler=scheduler).folder
    found = wordkiln.compare(run, group=["a=a.jsonl", "b=b.jsonl"], scheduler=scheduler)
    assert found["cloud"].significant
    assert (found["storage"].significant, found["storage"].echo_of) == (False, "cloud")
    page = browser.new_page()
    page.goto(f"{(found.folder / 'comparison.html').as_uri()}#word=cloud")
    expect(page.locator("#answer")).to_contain_text("as in a new collocation: storage")
    assert "storage (beside cloud)" in page.inner_text("body")


@pytest.mark.slow
def test_sentences_stay_with_their_words_under_lemmas_phrases_and_dedupe(rows, scheduler, tmp_path):
    write_rows(tmp_path / "text" / "news.jsonl", rows[:25] + rows[-25:])
    (tmp_path / "phrases.txt").write_text("lawba lawbe\n")
    options = {"lemmas": True, "dedupe": True, "phrases": str(tmp_path / "phrases.txt"), "shard_size": 50_000}
    options |= {"parser_command": TOY_PARSER, "keep_field": "year", "until": "vocabulary"}
    run = wordkiln.run(tmp_path / "text", tmp_path / "run", scheduler=scheduler, **options).folder
    found = wordkiln.compare(run, by="year", scheduler=scheduler)
    assert found.words[0].word == "cloud"
    assert all(row.word in usage.sentence for row in found for usage in row.groups.values())


@pytest.mark.slow
def test_two_very_long_files_are_compared_in_stretches(scheduler, tmp_path):
    generator = random.Random(4)
    texts = {
        year: "\n\n".join(document(generator, year)["text"] for _ in range(500)) for year in (1990, 2010)
    }
    for year, text in texts.items():
        (tmp_path / f"{year}.txt").write_text(text)
    files = sorted(tmp_path.glob("*.txt"))
    run = wordkiln.run(files, tmp_path / "run", until="split", shard_size=100_000, scheduler=scheduler)
    found = wordkiln.compare(run.folder, group=["old=1990.txt", "new=2010.txt"], scheduler=scheduler)
    assert found.unit == "stretch"
    assert all(group.documents == 1 and group.units >= 10 for group in found.groups)
    assert sum(group.tokens for group in found.groups) == run.tokens
    assert (found.words[0].word, found.words[0].significant) == ("cloud", True)
    assert not found["tide"].significant
    assert [usage.count for usage in found["cloud"].groups.values()] == [
        text.count("cloud") for text in texts.values()
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "genre"}, "--keep-field genre"),
        ({"by": "year", "word": " "}, "Give a word"),
        ({"by": "year", "min_count": 10**6}, "lower --min-count"),
    ],
)
def test_refusals_name_the_remedy(news, scheduler, tmp_path, options, message):
    with pytest.raises(wordkiln.WordkilnError, match=message):
        wordkiln.compare(news, out=tmp_path / "out", scheduler=scheduler, **options)
    assert not (tmp_path / "out").exists()


def test_documents_in_no_group_are_counted(news):
    found = wordkiln.compare(news, by="year", group=["1990", "2010"], word="cloud")
    assert "Documents in no group are left out. There are 40, of 120." in found.notes
