import csv
import gzip
import importlib.util
import shutil

import pytest
from helpers import command
from lxml import etree

import wordkiln
from wordkiln import WordkilnError
from wordkiln.resources.nltk_wordnet import open_wordnet


def test_a_frequent_term_that_wordnet_lacks_is_proposed(finished_run):
    [row] = [each for each in wordkiln.propose(finished_run) if each.word == "state legislature"]
    text = " ".join(sentence.text for sentence in wordkiln.open(finished_run).sentences())
    assert 5 <= row.count <= text.lower().count("state legislature")
    assert all("state legislature" in example.lower() and example in text for example in row.examples)
    assert "legislature" in row.hypernyms[0].synset.lemmas and "legislature" in row.by_head.lemmas
    # So small a corpus has too few of WordNet's terms to vouch for a probability.
    assert row.confidence is None and row.rank >= 1


@pytest.mark.slow
def test_only_the_selected_documents_are_counted_and_quoted(finished_run, scheduler, tmp_path):
    rows = [{"text": f"He left the state legislature in {year}.", "year": year} for year in range(1900, 1920)]
    run = wordkiln.run(rows, tmp_path / "run", keep_field="year", until="parse", scheduler=scheduler).folder
    for where, count, first in ((None, 20, 1900), ("year>=1912", 8, 1912)):
        found = wordkiln.propose(run, where=where, model=finished_run / "models" / "blend-24")
        [term] = [each for each in found if each.word == "state legislature"]
        assert term.count == count
        assert term.examples == [f"He left the state legislature in {year}." for year in (first, 1919)]
    # No term is a keyword against its own text.
    copy = shutil.copytree(run, tmp_path / "copy")
    assert wordkiln.propose(run, against=copy, model=finished_run / "models" / "blend-24") == []


@pytest.mark.slow
def test_from_a_run_to_a_lexicon(finished_run, tmp_path):
    sheet, lexicon = tmp_path / "review.tsv", tmp_path / "lexicon.xml"
    done = command("propose", finished_run, "--out", sheet, "--min-count", 3)
    assert done.returncode == 0 and "Using the model blend-24" in done.stderr
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert {row["kind"] for row in rows} == {"word", "term", "respelling"}
    assert min(int(row["count"]) for row in rows) == 3
    assert [int(row["rank"]) for row in rows] == list(range(1, len(rows) + 1))
    grades = [("likely", "possible", "doubtful").index(row["entry"]) for row in rows]
    assert grades == sorted(grades) and grades[0] < grades[-1]
    numbered = sum(bool(row["confidence"]) for row in rows)
    assert "by_head" in done.stdout and f"in this test: {numbered}." in done.stdout

    nltk = open_wordnet("corpora/wordnet31")
    for row in rows:
        lemma = row["word"].replace(" ", "_")
        assert not nltk.lemmas(lemma, row["pos"])
        assert row["word"][:3] in row["example_1"].lower()
    term = next(row for row in rows if row["kind"] == "term")
    assert term["example_2"] and all(term[f"hypernym_{number}"] for number in range(1, 6))
    hypernym = nltk.synset_from_pos_and_offset("n", int(term["hypernym_2"][-11:-3]))
    assert hypernym.definition()[:15] in term["hypernym_2"]

    term["accept"] = "2"
    with sheet.open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, list(term))
        writer.writeheader()
        writer.writerows(rows)
    edited = sheet.read_bytes()
    assert "already exists" in command("propose", finished_run, "--out", sheet).stderr
    assert (
        "is an input"
        in command("propose", finished_run, "--accepted", sheet, "--out", sheet, "--force").stderr
    )
    assert sheet.read_bytes() == edited
    assert command("propose", finished_run, "--accepted", sheet, "--out", lexicon).returncode == 0
    tree = etree.parse(lexicon)
    assert tree.xpath("//Lemma/@writtenForm") == [term["word"]]
    assert tree.xpath("//Synset/SynsetRelation/@target") == [f"omw-en31-{hypernym.offset():08}-n"]

    proposals = wordkiln.propose(finished_run, tmp_path / "again.csv.gz", model="blend-24", min_count=3)
    assert [each.word for each in proposals] == [row["word"] for row in rows]
    assert gzip.decompress((tmp_path / "again.csv.gz").read_bytes()).startswith("\ufeffword,pos,".encode())


@pytest.mark.slow
@pytest.mark.hf
@pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the extra `hf`")
def test_a_teacher_reorders_the_hypernyms_of_the_same_words(finished_run):
    plain = wordkiln.propose(finished_run)
    taught = wordkiln.propose(finished_run, teacher="hf:sentence-transformers/all-MiniLM-L6-v2")
    assert {each.word for each in taught} == {each.word for each in plain}
    assert {each.word: each.hypernyms for each in taught} != {each.word: each.hypernyms for each in plain}
    assert {each.word: each.by_head for each in taught} == {each.word: each.by_head for each in plain}


@pytest.mark.slow
def test_a_run_with_no_tags_is_refused(tiny_run):
    with pytest.raises(WordkilnError, match="no lemmas or no tags"):
        wordkiln.propose(tiny_run)


@pytest.mark.slow
def test_a_run_with_no_parses_is_refused(village, scheduler, tmp_path):
    run = wordkiln.run(village, tmp_path / "run", scheduler=scheduler, model="skipgram", until="split")
    with pytest.raises(WordkilnError, match="has no parses"):
        wordkiln.propose(run.folder)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base": "omw-en31"}, "Give --accepted too"),
        ({"accepted": "review.tsv", "min_count": 3}, "no effect with --accepted"),
        ({"accepted": "review.tsv", "new_senses": True}, "no effect with --accepted"),
        ({"teacher": "spacy:en_core_web_lg"}, "takes a text encoder"),
        ({"new_senses": True, "against": "runs/general"}, "Give one of them"),
        ({"min_count": 0}, "at least 1"),
    ],
)
def test_options_of_the_other_step_are_refused(tmp_path, options, message):
    with pytest.raises(WordkilnError, match=message):
        wordkiln.propose(tmp_path, **options)


@pytest.mark.slow
def test_a_workbook_is_refused_as_the_sheet(finished_run, tmp_path):
    with pytest.raises(WordkilnError, match=r"name it \.tsv or \.csv"):
        wordkiln.propose(finished_run, tmp_path / "review.xlsx")
    with pytest.raises(WordkilnError, match="Save the sheet as CSV"):
        wordkiln.propose(finished_run, accepted=tmp_path / "review.xlsx")
