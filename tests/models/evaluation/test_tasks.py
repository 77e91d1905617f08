"""Sentence pairs and labelled or rated items: their files and their scores."""

import csv
import json
import shutil

import numpy as np
import openpyxl
import pytest
from helpers import command
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import cosine_similarity

import wordkiln
from wordkiln import Vectors
from wordkiln.errors import InputError
from wordkiln.models.evaluation.probe import predicted_ratings
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.tasks import PASSAGES, Task, answers_of

A, B = "The cat sat on the mat.", "A dog lay, all day, on a rug."
WORDS = [first + second for first in "bcdfghjklmnp" for second in ("a", "e", "i", "o", "u", "ar", "er", "or")]


def suite_of(path):
    suite = Suite("en")
    suite.add_benchmarks([path], must_fetch=True)
    return suite


def read(tmp_path, text, column=""):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    return suite_of(f"{tmp_path}/a.csv{column}")


@pytest.mark.parametrize(
    "text",
    [
        f'{A},"{B}",2.5\n"{B}",{A},4\n',
        f"My pairs\n\nid;frase 1;frase 2;nota\n1;{A};{B};2,5\n2;{B};{A};4\n",
        f"main-news\tMSRpar\t2012test\t0001\t2.5\t{A}\t{B}\nmain-news\tMSRpar\t2012test\t0007\t4\t{B}\t{A}\n",
        f"idx\tlabel\tsentence1\tsentence2\n0\t2.5\t{A}\t{B}\n1\t4\t{B}\t{A}\n",
        "\n".join(json.dumps({"s1": a, "s2": b, "score": n}) for a, b, n in [(A, B, 2.5), (B, A, 4)]),
    ],
)
def test_sentence_pairs(tmp_path, text):
    [task] = read(tmp_path, text).tasks
    assert (task.kind, task.items, task.partners, task.ratings) == (
        "sentence pairs",
        [A, B],
        [B, A],
        [2.5, 4],
    )


@pytest.mark.parametrize(
    ("header", "row", "column", "kind", "first"),
    [
        ("", "{text}\t{label}", "", "labelled texts", "x"),
        ("", "{bit},{text}", "", "labelled texts", "0"),
        (",text,label,split", "{n},{text},{label},{split}", "", "labelled texts", "x"),
        ("foo;bar", "{label};{text}", "", "labelled texts", "x"),
        ("review,rating", "{text},{bit}", "", "rated texts", 0),
        ("text,author,year", "{text},{label},19{bit}0", ":year", "labelled texts", "1900"),
        ("", "{word}\t{label}", "", "labelled words", "x"),
        ("Word,POS", "{word},{label}", "", "labelled words", "x"),
        ("", "{word} -{n}", "", "rated words", 0),
        ("word,pos,rating,definition", "{word},{label},{n}.5,{text}", "", "rated words", 0.5),
        ("word,valence,arousal", "{word},{n},{n}.25", ":Arousal", "rated words", 0.25),
    ],
)
def test_the_columns_tell_the_kind(tmp_path, header, row, column, kind, first):
    rows = [
        row.format(
            n=n, word=word, text=f"#{word} {A}", label="xy"[n % 2], bit=n % 2, split=["train", "test"][n > 29]
        )
        for n, word in enumerate(WORDS[:40])
    ]
    [task] = read(tmp_path, "\n".join([header, *rows]), column).tasks
    assert (task.kind, (task.labels or task.ratings)[0], len(task.items)) == (kind, first, 40)
    assert task.items[0] == (f"#ba {A}" if "texts" in kind else "ba")
    assert task.questions == (10 if "split" in header else 40)


@pytest.mark.parametrize(("last", "words"), [(4, ["cat", "dog"]), (3, ["cat", "dog", "Total"])])
def test_a_row_of_sums_is_left_out(tmp_path, last, words):
    assert read(tmp_path, f"cat,1.5\ndog,2.5\nTotal,{last}\n").tasks[0].items == words


def test_a_workbook_a_line_break_and_an_empty_cell(tmp_path, messages):
    rows = [["text", "label"], *([f"{A}\n{word}", n % 2] for n, word in enumerate(WORDS[:6])), [B, None]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-16") as file:
        csv.writer(file).writerows(rows)
    [task], [same] = (suite_of(tmp_path / name).tasks for name in ("a.xlsx", "a.csv"))
    assert (task, task.items[0], task.labels) == (same, f"{A}\nba", ["0", "1"] * 3)
    assert sum("with an empty cell" in line for line in messages) == 2


@pytest.mark.parametrize(
    "row", ["{word}\t{other}", "{label}\t{word}\t{n}", "{word} {other} {n},5", "{word} {other}\t{n}"]
)
def test_pairs_of_words_stay_pairs(tmp_path, row):
    rows = [row.format(word=word, other=word + "s", label=WORDS[n % 2], n=n) for n, word in enumerate(WORDS)]
    suite = read(tmp_path, "\n".join(rows))
    assert (suite.tasks, suite.names) == ([], ["a"])


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("word,valence,arousal\ncat,1,2\ndog,3,4\n", "", r"valence and arousal could each.*a\.csv:valence"),
        ("word,valence\ncat,1\ndog,3\n", ":arousal", "has no column 'arousal'. It has word and valence"),
        (f"text,label\n{A},x\n{B},y\n{A},x\n", "", "line 3: has 4 columns instead of 2"),
        (f"text,label\n{A},x\n{A},x\n", "", "at least two different labels"),
        (f"s1\ts2\tlabel\n{A}\t{B}\tyes\n{B}\t{A}\tno\n", "", "no column of numbers that rate"),
        ("word,score\n" + "cat,1.5\n" * 9 + "dog,high\n", "", "line 11: expected a number"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, text, column, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, column)


@pytest.mark.parametrize(
    ("name", "kind", "questions"),
    [
        ("stsb-pt-dev.csv", "sentence pairs", 1500),
        ("trec.csv.gz", "labelled texts", 500),
        pytest.param("warriner.csv.gz", "rated words", 13_915, marks=pytest.mark.slow),
    ],
)
def test_published_files_have_their_published_size(data, name, kind, questions):
    [task] = suite_of(data / "tasks" / name).tasks
    assert (task.kind, task.questions) == (kind, questions)


def test_the_probe_is_scikit_learns_ridge_regression():
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(400, 30)).astype(np.float32)
    ratings = vectors @ generator.normal(size=30) + generator.normal(5, 8, 400)
    expected = RidgeCV(300 * np.logspace(-3, 1, 9)).fit(vectors[:300], ratings[:300]).predict(vectors[300:])
    np.testing.assert_allclose(
        predicted_ratings(vectors[:300], ratings[:300], vectors[300:]), expected, atol=0.05
    )


@pytest.fixture
def models():
    """One whose first axis tells each word's class and rating, and one of noise that lacks a word."""
    good, noise = np.random.default_rng(0).normal(size=(2, len(WORDS), 20)).astype(np.float32)
    good[:, 0] = np.linspace(-9, 9, len(WORDS))
    return Vectors(WORDS, good), Vectors(WORDS[1:], noise[1:])


def test_sentence_pairs_are_scored_by_the_cosines_of_embed(tmp_path, models):
    generator, model = np.random.default_rng(0), models[0]
    firsts, seconds = ([" ".join(generator.choice(WORDS, 5)) for _ in range(50)] for _ in range(2))
    ratings = generator.integers(6, size=50)
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(zip(firsts, seconds, ratings, strict=True))
    cosines = list(map(model.similarity, model.embed(firsts), model.embed(seconds)))
    [score] = wordkiln.evaluate(model, tmp_path / "a.csv")
    assert score.score == pytest.approx(stats.spearmanr(cosines, ratings).statistic)


@pytest.mark.parametrize("layout", ["{word},{label}", "{word},{n}.5", "{word} {word} {word} {word}.,{label}"])
def test_a_probe_finds_what_vectors_hold_and_nothing_in_noise(tmp_path, models, layout):
    rows = (layout.format(word=word, label="xy"[n < 48], n=n) for n, word in enumerate(WORDS))
    (tmp_path / "a.csv").write_text("\n".join(rows))
    good, noise = wordkiln.evaluate(models, tmp_path / "a.csv").tasks
    assert (good.is_best, good.covered, noise.covered, good.shared) == (True, 96, 95, 95)
    assert good.score > 0.8
    assert noise.interval[0] < (0.5 if noise.majority else 0)
    assert noise.difference == pytest.approx(noise.score_shared - good.score_shared)
    assert noise.difference_interval[0] < noise.difference < noise.difference_interval[1] < 0
    assert noise.p_value < 0.01


def test_a_passages_score_is_how_often_it_wins_among_twenty(models):
    generator, model = np.random.default_rng(0), models[1]
    own = generator.choice(WORDS[1:], 300)
    firsts, lasts = ([f"{word} {generator.choice(WORDS)}" for word in own] for _ in range(2))
    cosines = cosine_similarity(model.embed(firsts), model.embed(lasts))
    rivals = (np.arange(300)[:, None] + generator.integers(1, 300, (200, 300, 19))) % 300
    wins = cosines[np.arange(300)[:, None], rivals].max(axis=2) < cosines.diagonal()
    outcomes = answers_of(model, Task("own", PASSAGES, firsts, partners=lasts), "en")
    assert np.nanmean(outcomes) == pytest.approx(wins.mean(), abs=0.01)


@pytest.mark.slow
def test_a_runs_own_file_decides_its_recommendation_everywhere(finished_run, scheduler, corpus, tmp_path):
    run, skipgram = (
        shutil.copytree(finished_run, tmp_path / "run"),
        wordkiln.load_vectors(finished_run / "models/skipgram-24"),
    )
    words = [word for word in skipgram.words if word.isalpha()][:400]
    ratings = skipgram.unit(skipgram.rows(words))[:, 0]
    rows = [f"{word},1,{rating}\n" for word, rating in zip(words, ratings, strict=True)]
    (tmp_path / "mine.csv").write_text("word,other,axis\n" + "".join(rows))
    wordkiln.run(corpus, run, benchmark=f"{tmp_path}/mine.csv:axis", scheduler=scheduler)
    (tmp_path / "mine.csv").unlink()

    assert "models/skipgram-24  (recommended)" in command("resume", run).stdout
    status, results = wordkiln.status(run), json.loads((run / "results.json").read_text())
    assert status.recommended.name == results["recommendation"]["model"] == "skipgram-24"
    by_use = {each["use"]: each["model"] for each in results["recommendation"]["uses"]}
    assert {use: path.name for use, path in status.recommended_for.items()} == by_use
    assert {"mine:axis", "finding documents", "word classes"} <= by_use.keys()
    assert "Use <b>skipgram-24</b>" in status.report.read_text()
