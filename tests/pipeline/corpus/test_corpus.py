import csv
import shutil

import conllu
import pytest
from clusters import RELEASED, TINY
from helpers import conllu_of

import wordkiln
from wordkiln.pipeline.corpus.examples import quotation

ROWS = [
    ("ana", "1990", "The baker sold bread today. The sailor bought all of it."),
    ("rui", "", "A fox slept in the garden."),
    ("ana", "1990", "The queen came home very late."),
]


def run_of_rows(folder, scheduler, **options):
    with (folder / "letters.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("writer", "year", "text"), *ROWS])
    options |= {"keep_field": "year", "until": "split", "scheduler": scheduler}
    return wordkiln.open(wordkiln.run(folder / "letters.csv", folder / "run", **options).folder)


def test_rows_that_share_an_id_are_one_document(scheduler, tmp_path):
    corpus = run_of_rows(tmp_path, scheduler, id_field="writer")
    assert corpus.documents.table.drop("source").to_pylist() == [
        {"document": "ana", "sentences": 3, "year": 1990},
        {"document": "rui", "sentences": 1, "year": None},
    ]
    assert corpus.texts([3, 0]) == ["The queen came home very late.", "The baker sold bread today."]
    assert corpus.cite(3) == ("ana", {"year": 1990})
    with pytest.raises(IndexError, match="0 to 3"):
        corpus.cite(-1)


def test_a_row_with_no_id_is_cited_by_its_file_and_number(scheduler, tmp_path):
    sentences = list(run_of_rows(tmp_path, scheduler).sentences())
    assert [each.document for each in sentences] == [f"letters.csv:{row}" for row in (1, 1, 2, 3)]
    assert sentences[2].words == sentences[2].lemmas == ["A", "fox", "slept", "in", "the", "garden", "."]
    assert sentences[2].tokens[0].head is None


def test_trees_are_those_of_the_treebank(scheduler, tmp_path):
    text = conllu_of("cats/2/nsubj sleep/0/root", "old/2/amod dogs/3/nsubj bark/0/root") * 40
    text = text.replace("cats\t_\t_", "cats\tcat\tNOUN")
    (tmp_path / "a.conllu").write_text(text)
    run = wordkiln.run(
        tmp_path / "a.conllu", tmp_path / "run", until="split", shard_size=1000, scheduler=scheduler
    )
    found = list(wordkiln.open(run.folder).sentences())
    assert [[(token.word, token.head, token.deprel) for token in each.tokens] for each in found] == [
        [(token["form"], token["head"], token["deprel"]) for token in each] for each in conllu.parse(text)
    ]
    assert (found[-2].lemmas, found[-2].tokens[0].upos) == (["cat", "sleep"], "NOUN")


def test_a_sentence_that_the_parser_failed_on_keeps_its_words(scheduler, tmp_path):
    (tmp_path / "a.txt").write_text("This one is fine. This one RAISES at once.")
    run = wordkiln.run(tmp_path / "a.txt", tmp_path / "run", until="parse", scheduler=scheduler, **TINY)
    parsed, failed = wordkiln.open(run.folder).sentences()
    assert None not in [token.head for token in parsed.tokens]
    assert [(token.word, token.head) for token in failed.tokens][2] == ("RAISES", None)


def test_a_run_of_the_first_release_is_read(tmp_path):
    corpus = wordkiln.open(shutil.copytree(RELEASED / "complete", tmp_path / "run"))
    assert corpus.documents.table["document"].to_pylist() == ["village.txt"]
    written = " ".join((RELEASED / "village.txt").read_text().split())
    # Its last sentence is too short to be kept.
    assert " ".join(sentence.text for sentence in corpus.sentences()) == written.removesuffix(" The end.")


def test_a_damaged_shard_is_named(tiny_run):
    next((tiny_run / "sentences").iterdir()).write_bytes(b"damaged")
    with pytest.raises(wordkiln.WordkilnError, match="is missing or damaged"):
        next(wordkiln.open(tiny_run).sentences())


def test_a_long_sentence_is_cut_between_words():
    quoted = quotation("banana " * 200 + "New York " + "banana " * 200, ["new_york"])
    assert set(quoted.split()) == {"…", "banana", "New", "York"}


def test_a_selection_keeps_the_numbers_of_its_documents(scheduler, tmp_path):
    whole = run_of_rows(tmp_path, scheduler)
    corpus = wordkiln.open(whole, where="year>=1990").where("document!=*:1")
    assert (whole.selection, corpus.selection.tolist()) == (None, [False, False, True])
    assert [sentence.text for sentence in corpus.sentences()] == corpus.texts([3])
    assert corpus.documents.table["document"].to_pylist() == ["letters.csv:3"]
    assert corpus.field("year:decade").of_document.tolist() == [-1, -1, 0]
    with pytest.raises(wordkiln.WordkilnError, match="It keeps year"):
        whole.where("yaer=1990")
    with pytest.raises(wordkiln.WordkilnError, match="no document meets it"):
        whole.where("year!=1990")
