"""What a test offers as candidates, and what it takes as right."""

import json

import numpy as np
import pytest
from helpers import command

import wordkiln
from wordkiln import Vectors
from wordkiln.resources.samples import gensim_data

LEE = gensim_data("lee_fasttext.vec")


def on_a_line(words):
    """Each word is nearest to those beside it in the list."""
    angles = np.cumsum(np.arange(len(words))) / 50
    return Vectors(words, np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32))


def first_answer(vectors, path, text, **options):
    path.write_text(text)
    [score] = wordkiln.relations(vectors, "only-b", questions=path, answers=True, **options)
    return score.answers[0].answers[0], score.correct, score.candidates


def test_an_answer_is_no_candidate_for_being_listed(tmp_path):
    vectors, path = on_a_line(["poodle", "pupper", "dog"]), tmp_path / "hypernyms.txt"
    assert first_answer(vectors, path, "poodle\tpupper\n") == ("dog", 0, "WordNet's words")
    assert first_answer(vectors, path, "poodle\tpupper\n", candidates="all")[:2] == ("pupper", 1)
    for replication in ({"like_vecto": True}, {"candidates": "paper"}):
        answer, correct, candidates = first_answer(vectors, path, "poodle\tpupper\n", **replication)
        assert (answer, correct) == ("pupper", 1)
        assert "as in the paper" in candidates


def test_a_file_that_learns_from_itself_has_the_whole_vocabulary(tmp_path):
    vectors, path = on_a_line(["cat", "kitteh", "cats", "dog"]), tmp_path / "plurals.txt"
    assert first_answer(vectors, path, "cat\tcats\n") == ("kitteh", 0, "the whole vocabulary")
    assert first_answer(vectors, path, "cat\tcats\n", candidates="wordnet")[:2] == ("dog", 0)
    assert first_answer(vectors, path, "cat\tcats\n", candidates="paper")[:2] == ("cats", 1)
    assert first_answer(on_a_line(["cat", "cats", "dog"]), path, "cat\tcats\n")[:2] == ("cats", 1)


@pytest.mark.parametrize(
    ("lang", "words"), [("pt", ["nuvem", "nuvens", "mesa"]), ("en", ["colour", "color", "desk"])]
)
def test_a_form_of_the_question_is_never_right(tmp_path, lang, words):
    vectors, text = on_a_line(words), f"{words[0]}\t{words[1]}\n"
    assert first_answer(vectors, tmp_path / "synonyms.txt", text, lang=lang)[:2] == (words[2], 0)
    [drawn] = wordkiln.relations(vectors, "only-b", relation="synonym", lang=lang)
    [paper] = wordkiln.relations(vectors, "only-b", relation="synonym", lang=lang, candidates="paper")
    assert (drawn.questions, paper.correct) == (0, 1)


@pytest.fixture
def cut_copy(tmp_path):
    wordkiln.convert(LEE, tmp_path / "top.txt", limit=600)
    return tmp_path / "top.txt"


@pytest.mark.slow
def test_a_cut_copy_ties_with_its_model(cut_copy):
    rows = json.loads(command("relations", LEE, cut_copy, "--method", "lrcos", "--answers", "--json").stdout)
    whole, cut = ([row | {"model": ""} for row in rows if row["model"] == p.name] for p in (LEE, cut_copy))
    assert whole == cut
    assert sum(row["correct"] for row in whole) > 0
    assert "that all the models have" in command("relations", LEE, cut_copy, "--method", "only-b").stdout


@pytest.mark.slow
def test_a_cut_copy_is_not_best_in_a_report(cut_copy, tmp_path):
    wordkiln.evaluate([cut_copy, LEE], "simlex999", report=tmp_path / "out")
    rows = json.loads((tmp_path / "out/results.json").read_text())["relations"]
    whole, cut = ([row | {"model": ""} for row in rows if row["model"] == p.name] for p in (LEE, cut_copy))
    assert whole == cut != []
    for verdict in json.loads((tmp_path / "out/results.json").read_text())["verdicts"]:
        assert verdict["standings"][0]["model"] == LEE.name
    assert "that all the models have" in (tmp_path / "out/report.html").read_text()
