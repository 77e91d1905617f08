import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import command

import wordkiln
from wordkiln import Vectors, WordkilnError
from wordkiln.models.marks import mark_of
from wordkiln.models.subwords import Hashing, Subwords
from wordkiln.models.word_lookup import LemmaTable
from wordkiln.models.wordnet.lexicon import load_lexicon

NAMED = ["cheap", "inexpensive", "costly", "cheaper", "bargain", "river", "stream"]


@pytest.fixture
def vectors():
    """As in a corpus, opposites are alike. `cheaper` and `bargain` are near `cheap`, and in no lexicon."""
    words = NAMED + [f"filler{number}" for number in range(600)]
    matrix = np.random.default_rng(0).normal(size=(len(words), 40)).astype(np.float32)
    matrix[2:5] = matrix[0] + 0.5 * matrix[2:5]
    # Trained vectors share a direction.
    return Vectors(words, matrix + 0.4)


@pytest.fixture
def lexicon(tmp_path):
    (path := tmp_path / "mine.tsv").write_text(
        "cheap\tinexpensive\tsynonym\ncheap\tcostly\tantonym\nriver\tstream\tsynonym\n"
    )
    return path


@pytest.fixture
def benchmark(tmp_path):
    (path := tmp_path / "pairs.tsv").write_text("stream\triver\t9\ncheap\triver\t1\nbargain\tfiller1\t2\n")
    return path


def cosine(vectors, first, second):
    one, other = vectors[first], vectors[second]
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def change(before, after, first, second):
    return cosine(after, first, second) - cosine(before, first, second)


def test_synonyms_meet_antonyms_part_and_the_change_carries_over(vectors, lexicon):
    refined = wordkiln.refine(vectors, lexicon=lexicon)
    assert (refined.words, refined.matrix.shape) == (vectors.words, vectors.matrix.shape)
    assert cosine(refined, "cheap", "inexpensive") > 0.6
    assert change(vectors, refined, "cheap", "costly") < -0.3
    assert change(vectors, refined, "cheaper", "inexpensive") > 0.4
    assert change(vectors, refined, "cheaper", "costly") < -0.3
    assert change(vectors, refined, "bargain", "inexpensive") > 0.2
    others = np.arange(len(NAMED), len(vectors))
    assert np.median((refined.unit(others) * vectors.unit(others)).sum(axis=1)) > 0.95
    assert vectors.provenance == {}


@pytest.mark.parametrize("text", ["a b synonym\n", "a b antonym\n"])
def test_a_tiny_model_with_a_zero_row_is_refined(tmp_path, text):
    (path := tmp_path / "one.txt").write_text(text)
    tiny = Vectors(list("abcd"), np.array([[1, 0.2, 0], [0.6, 1, 0], [0, 0.1, 1], [0, 0, 0]], np.float32))
    refined = wordkiln.refine(tiny, lexicon=path)
    assert (change(tiny, refined, "a", "b") > 0) == ("synonym" in text)
    assert not refined["d"].any()


def test_an_antonym_file_parts_words_but_leaves_them_their_topic(vectors, tmp_path):
    (path := tmp_path / "antonyms.txt").write_text("cheap costly\n")
    refined = wordkiln.refine(vectors, lexicon=path)
    assert cosine(refined, "cheap", "costly") < 0.3
    assert cosine(refined, "costly", "bargain") > 0.3


def test_ngrams_follow_the_words(vectors, lexicon):
    hashing = Hashing(3, 4, 1)
    # With one bucket, every unseen word has the vector of `river`.
    model = replace(vectors, subwords=Subwords(hashing, np.array([0]), vectors["river"][None]))
    refined = wordkiln.refine(model, lexicon=lexicon)
    assert change(model, refined, "unseen", "stream") > 0.1


def test_a_held_out_pair_is_as_if_the_lexicon_never_had_it(vectors, lexicon, benchmark):
    refined = wordkiln.refine(vectors, lexicon=lexicon, hold_out=benchmark)
    assert mark_of(refined.provenance) == "mine.tsv without pairs"
    lexicon.write_text(lexicon.read_text().replace("river\tstream\tsynonym\n", ""))
    np.testing.assert_allclose(refined.matrix, wordkiln.refine(vectors, lexicon=lexicon).matrix, atol=1e-5)


def test_in_a_model_of_lemmas_an_inflected_pair_is_held_out_too(vectors, lexicon, benchmark):
    table = LemmaTable({"streams": "stream", "rivers": "river"}, answers_for_forms=True)
    model = replace(vectors, lemmas=table)
    plain = wordkiln.refine(model, lexicon=lexicon, hold_out=benchmark)
    benchmark.write_text(benchmark.read_text().replace("stream\triver", "streams\trivers"))
    inflected = wordkiln.refine(model, lexicon=lexicon, hold_out=benchmark)
    assert abs(change(model, inflected, "streams", "rivers")) < 0.1
    np.testing.assert_allclose(inflected.matrix, plain.matrix, atol=1e-5)


def test_a_held_out_score_comes_with_its_controls(vectors, lexicon, tmp_path, capfd):
    """Each rated pair is left a common synonym, so that the lexicon alone still ranks them first."""
    triples = np.reshape(vectors.words[10:130], (-1, 3))
    lexicon.write_text("".join(f"{a} {c} synonym\n{b} {c} synonym\n" for a, b, c in triples[:20]))
    rows = [f"{a}\t{b}\t{9 if at < 20 else 1}\n" for at, (a, b, _) in enumerate(triples)]
    (rated := tmp_path / "rated.tsv").write_text("".join(rows))
    refined = wordkiln.refine(vectors, tmp_path / "new.vec", lexicon=lexicon, hold_out=rated)

    [control] = refined.provenance["refined"][0]["controls"]
    evaluation = wordkiln.evaluate([vectors, tmp_path / "new.vec"], rated)
    plain, held_out = (score.spearman for score in evaluation.similarity)
    assert min(held_out, control["random_numbers"]) > 0.8
    assert control["words_removed"] == pytest.approx(plain, abs=1e-3)
    said = f"On rated, random numbers refined alike score {control['random_numbers']:.2f}, and"
    assert said in capfd.readouterr().err
    assert f"{said} new.vec scores {plain:.2f} with" in evaluation.footnotes[1]


def test_a_hold_out_that_comes_too_late_is_warned_of(vectors, lexicon, benchmark, capfd):
    once = wordkiln.refine(vectors, lexicon=lexicon)
    wordkiln.refine(once, lexicon=lexicon, hold_out=benchmark)
    assert "pairs was not held out when mine.tsv was applied earlier" in capfd.readouterr().err


def test_sources_are_chained_through_refining_teaching_and_converting(vectors, lexicon, benchmark, tmp_path):
    wordkiln.refine(vectors, tmp_path / "once.vec", lexicon=lexicon)
    wordkiln.refine(tmp_path / "once.vec", tmp_path / "twice", lexicon=lexicon, hold_out=benchmark)
    wordkiln.convert(tmp_path / "twice", tmp_path / "twice.bin", limit=500)
    both = "mine.tsv + mine.tsv without pairs"
    assert mark_of(wordkiln.load_vectors(tmp_path / "twice.bin").provenance) == both
    taught = wordkiln.refine(vectors, teacher=tmp_path / "twice.bin")
    assert mark_of(taught.provenance) == f"{both} + teacher twice.bin"

    wordkiln.convert(vectors, tmp_path / "twice.bin", force=True)
    assert wordkiln.load_vectors(tmp_path / "twice.bin").provenance == {}


@pytest.mark.slow
def test_more_training_keeps_the_mark(vectors, lexicon):
    refined = wordkiln.refine(vectors, lexicon=lexicon)
    trained = wordkiln.train([NAMED] * 20, "skipgram", init=refined, epochs=1, threads=1)
    assert mark_of(trained.provenance) == "mine.tsv"


def test_mistakes_are_refused(vectors, lexicon, benchmark, tmp_path):
    (other := tmp_path / "synonyms.txt").write_text("carro automóvel\n")
    for options, message in [
        ({}, "Give something to refine with"),
        ({"teacher": vectors, "hold_out": benchmark}, "cannot out of a teacher"),
        ({"lexicon": tmp_path / "none.txt"}, "no such file"),
        ({"lexicon": other}, "links no two words"),
        ({"lexicon": lexicon, "hold_out": "simlex"}, "no such benchmark"),
        ({"lexicon": "wordnet", "lang": "de"}, "has no 'de'"),
        ({"lexicon": other, "out": other, "force": True}, "is an input"),
        ({"lexicon": lexicon, "out": other}, "already exists"),
    ]:
        with pytest.raises(WordkilnError, match=message):
            wordkiln.refine(vectors, **options)


@pytest.mark.slow
def test_every_table_marks_a_refined_model(vectors, lexicon, benchmark, tmp_path):
    wordkiln.save_vectors(vectors, tmp_path / "plain")
    done = command("refine", "plain", "--lexicon", lexicon, "--out", "new.vec", cwd=tmp_path)
    assert done.stdout == "Saved 607 vectors of 40 dimensions to new.vec\n"
    evaluate = ["evaluate", "plain", "new.vec", "--benchmark", benchmark]
    for arguments in (
        [*evaluate, "--report", "report"],
        ["neighbors", "plain", "new.vec", "--word", "cheap"],
    ):
        shown = command(*arguments, cwd=tmp_path).stdout
        assert "new.vec (refined)" in shown
        assert "new.vec is refined with mine.tsv." in shown
        assert "plain (refined)" not in shown
    rows = json.loads(command(*evaluate, "--json", cwd=tmp_path).stdout)
    assert {row["model"]: row["refined"] for row in rows} == {"plain": None, "new.vec": "mine.tsv"}

    report = tmp_path / "report"
    page = (report / "report.html").read_text()
    assert not re.search(r"(?<!/)new\.vec(?! \(refined\)| is refined with)", page)
    assert "new.vec (refined)" in (report / "tables/page-scores.csv").read_text()
    for table in (report / "tables").glob("[!p]*.csv"):
        marks = {row["model"]: row["refined"] for row in csv.DictReader(table.read_text().splitlines())}
        assert marks == {"plain": "", "new.vec": "mine.tsv"}
    assert "& mine.tsv \\\\" in (report / "tables" / "similarity.tex").read_text()


@pytest.mark.slow
def test_wordnet_s_own_questions_need_a_hold_out(benchmark, tmp_path):
    wordnet = load_lexicon("en")
    words = [wordnet.words[row] for row in np.unique(wordnet.pairs["synonym"][:8000])]
    model = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 30)).astype(np.float32))
    leaky = wordkiln.refine(model, tmp_path / "leaky.vec", lexicon="wordnet", hold_out="simlex999")
    with pytest.raises(WordkilnError, match="have seen the answers"):
        wordkiln.relations(tmp_path / "leaky.vec", "only-b")
    wordkiln.evaluate(leaky, benchmark, report=tmp_path / "report")
    results = json.loads((tmp_path / "report" / "results.json").read_text())
    assert results["relations"] == []
    assert "is not scored on WordNet's relations" in results["gaps"][0]
    assert "random numbers" in (tmp_path / "report" / "report.html").read_text()

    # The vectors are random, so a right answer could only come from WordNet.
    fair = wordkiln.refine(model, lexicon="wordnet", hold_out="relations")
    [unseen] = wordkiln.relations(fair, "only-b", relation="synonym")
    [seen] = wordkiln.relations(replace(leaky, provenance={}), "only-b", relation="synonym")
    assert unseen.refined == "wordnet without relations"
    assert unseen.precision < 0.05 < 0.5 < seen.precision
    with pytest.raises(WordkilnError, match="have seen the answers"):
        wordkiln.relations(fair, "only-b", seed=1)
    with pytest.raises(WordkilnError, match="have seen the answers"):
        wordkiln.relations(wordkiln.refine(fair, lexicon="wordnet"), "only-b")
