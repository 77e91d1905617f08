"""Documents in the CoNLL-U export, and UD's own verdict on it."""

import gzip
import io

import conllu
import pyarrow.parquet as pq
import pytest
from clusters import TINY
from helpers import conllu_of, treebank_sentences
from udtools import Validator

import wordkiln
from wordkiln.pipeline.inputs.formats.conllu import document_comments


def exported(run):
    return wordkiln.export(run.folder, "conllu", run.folder.with_suffix(".conllu"))


def test_an_id_and_a_field_stay_on_their_lines():
    fields = {"year": "1999", "note": "a\n1\tb\r\u2028\x85# c\u0327", "none": None, "blank": " "}
    assert document_comments("a b\n", fields) == "# newdoc id = a_b\n# year = 1999\n# note = a 1 b # ç\n"
    assert document_comments("", {}) == "# newdoc\n"


def test_documents_of_a_treebank_are_kept_across_shards(scheduler, tmp_path):
    sentence = conllu_of("cats/2/nsubj sleep/0/root")
    openings = ["", "# newdoc id = first\n", "# newdoc id = second\n", "# newdoc\n"]
    (tmp_path / "a.conllu").write_text("".join(opening + sentence * 50 for opening in openings))
    run = wordkiln.run(
        tmp_path / "a.conllu", tmp_path / "run", shard_size=1000, until="split", scheduler=scheduler
    )
    assert len(list(run.folder.glob("parses/*"))) > 8
    ids = pq.read_table(run.folder / "parses")["document_id"].to_pylist()
    assert ids == [each for each in (None, "first", "second", None) for _ in range(100)]
    blocks = exported(run).read_text().split("\n\n")
    found = {at: block.partition("# sent_id")[0] for at, block in enumerate(blocks) if "newdoc" in block}
    assert found == {50: openings[1], 100: openings[2], 150: openings[3]}


def test_a_document_opens_at_its_first_sentence_that_has_a_tree(scheduler, tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,form,text\nx,1,This one RAISES at once. This one is fine. So is this one.\ny,,And this one too.\n"
    )
    options = {"id_field": "id", "keep_field": "form", "until": "parse"}
    run = wordkiln.run(tmp_path / "a.csv", tmp_path / "run", scheduler=scheduler, **options, **TINY)
    sentences = conllu.parse(exported(run).read_text())
    assert [dict(sentence.metadata) for sentence in sentences] == [
        {"newdoc id": "x", "field_form": "1", "sent_id": "2", "text": "This one is fine."},
        {"sent_id": "3", "text": "So is this one."},
        {"newdoc id": "y", "sent_id": "4", "text": "And this one too."},
    ]


def complaints(path, lang):
    """The lines of the validator's report at level 2."""
    report = io.StringIO()
    passed = Validator(lang=lang, level=2, output=report).validate_files([str(path)]).passed()
    return [] if passed else report.getvalue().splitlines() or ["failed"]


@pytest.mark.slow
@pytest.mark.parametrize("parser", ["pt_core_news_md", "pt_bosque"])
def test_a_ud_parsers_export_passes_uds_validator(data, scheduler, tmp_path, parser):
    odd = [
        "Ele pagou R$ 3,50 (ou 2º) — d'água, www.exemplo.pt _ # ✓ 東京!",
        "Os dois_primeiros | a=b vão-se.",
    ]
    (tmp_path / "a.txt").write_text("\n".join(treebank_sentences(data, "pt_bosque-ud-test") + odd))
    options = {"lang": "pt", "parser": data / "parsers" / parser if parser == "pt_bosque" else parser}
    run = wordkiln.run(tmp_path / "a.txt", tmp_path / "run", until="parse", scheduler=scheduler, **options)
    path = exported(run)
    assert "|Number=Sing|NumType=Ord" in path.read_text()
    assert complaints(path, "pt") == []


@pytest.mark.slow
@pytest.mark.parametrize("treebank", ["en_ewt-ud-test", "pt_bosque-ud-test"])
def test_a_treebanks_export_passes_uds_validator(data, scheduler, tmp_path, treebank):
    source = data / "ud" / f"{treebank}.conllu.gz"
    run = wordkiln.run(source, tmp_path / "run", shard_size=100_000, until="split", scheduler=scheduler)
    path = exported(run)
    assert path.read_text().count("# newdoc id") == gzip.decompress(source.read_bytes()).count(b"# newdoc")
    assert complaints(path, treebank[:2]) == []


@pytest.mark.slow
def test_the_english_parser_fails_only_for_its_labels(corpus, english_parser, scheduler, tmp_path):
    (tmp_path / "a.txt").write_text(corpus.read_text()[:50_000])
    run = wordkiln.run(tmp_path / "a.txt", tmp_path / "run", until="parse", scheduler=scheduler)
    assert {"unknown-udeprel" in line for line in complaints(exported(run), "en")} == {True}
