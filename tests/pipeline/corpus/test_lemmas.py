import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkiln
from wordkiln.formats.manifest import ParserIdentity
from wordkiln.pipeline.corpus.lemma_rules import read_rules
from wordkiln.pipeline.corpus.lemmas import lemma_corrections


@pytest.fixture
def english(english_parser):
    return ParserIdentity(name="en_core_web_sm", folder=str(english_parser), lemmas=True, tags=True)


def corrections(parser, *rows):
    """Each row is a form, its tag, its lemma and its count."""
    forms, tags, lemmas, counts = zip(*map(str.split, rows), strict=True)
    table = pa.table({"form": forms, "upos": tags, "lemma": lemmas, "count": list(map(int, counts))})
    return {row["form"]: row["better"] for row in lemma_corrections(table, parser).to_pylist()}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["taxes NOUN taxis 9", "Taxes NOUN taxis 1", "tax NOUN tax 2"], {"taxes": "tax", "Taxes": "tax"}),
        (["taxes NOUN taxis 9"], {}),
        (["taxes NOUN taxis 9", "tax VERB tax 2"], {}),
        (["bases NOUN basis 9", "base NOUN base 5", "basis NOUN basis 4"], {"bases": "base"}),
        (["bases NOUN basis 9", "base NOUN base 4", "basis NOUN basis 5"], {}),
        (["singing VERB singe 3", "sing VERB sing 1"], {"singing": "sing"}),
        (["species NOUN specie 30", "species NOUN species 2"], {"species": "species"}),
        (["motives NOUN motive 9", "motive NOUN motive 4", "motif NOUN motif 6"], {}),
        (["sited VERB site 2", "sit VERB sit 90"], {}),
        (["ground VERB grind 5", "ground VERB ground 9"], {}),
    ],
)
def test_the_corpus_chooses_among_english_candidates(english, rows, expected):
    assert corrections(english, *rows) == expected


def test_other_peoples_lemmas_are_left_alone(english):
    rows = "taxes NOUN taxis 9", "tax NOUN tax 2"
    assert corrections(None, *rows) == {}
    assert corrections(english.model_copy(update={"command": ["parse"]}), *rows) == {}


def test_a_parser_that_is_gone_is_named(english, tmp_path, messages):
    moved = english.model_copy(update={"folder": str(tmp_path / "gone")})
    assert corrections(moved, "taxes NOUN taxis 9", "tax NOUN tax 2") == {}
    assert any("gone: the run's parser is gone" in message for message in messages)


def test_a_made_up_portuguese_lemma_gives_way_to_a_real_one(tmp_path):
    (tmp_path / "meta.json").write_text(json.dumps({"lang": "pt"}))
    parser = ParserIdentity(name="pt", folder=str(tmp_path), lemmas=True)
    made_up = "quero VERB querar 9", "Quero VERB Quero 4", "quero VERB querer 2", "querer VERB querer 1"
    ambiguous = "foram VERB ir 1", "foram VERB ser 9", "ir VERB ir 1", "ser VERB ser 1"
    given_up = "traduzem VERB traduzir 1", "traduzem VERB traduzem 5"
    assert corrections(parser, *made_up, *ambiguous, *given_up) == {"quero": "querer", "Quero": "querer"}


@pytest.mark.slow
def test_the_candidates_are_spacys(english_parser):
    import spacy

    nlp = spacy.load(english_parser)
    lemmatizer = nlp.get_pipe("lemmatizer")
    for upos, rules in read_rules(english_parser / "lemmatizer/lookups/lookups.bin").items():
        stems = [*sorted(rules.known)[::200], "blorf"]
        forms = [stem + ending for stem in stems for ending, _ in rules.endings] + sorted(rules.exceptions)
        for token in spacy.tokens.Doc(nlp.vocab, forms, pos=[upos] * len(forms)):
            if token.text.islower():
                assert set(rules.candidates(token.text) or [token.text]) == set(lemmatizer.lemmatize(token))


TAXES = "The king raised the taxes again. A new tax was levied on salt. The farmers paid their taxes late.\n"


@pytest.fixture
def taxed(english_parser, scheduler, tmp_path):
    (tmp_path / "a.txt").write_text(TAXES * 30)

    def run(**options):
        options |= {"parser": english_parser, "dim": 8, "epochs": 1, "scheduler": scheduler}
        return wordkiln.run(tmp_path / "a.txt", tmp_path / "run", **options).folder

    return run


@pytest.mark.slow
def test_readers_get_corrected_lemmas_and_exports_the_parsers(taxed, tmp_path):
    run = taxed(model="deps", until="parse")
    assert not (run / "corrections").exists()
    assert next(wordkiln.open(run).sentences()).lemmas[4] == "tax"
    taxed(model="blend", until="contexts")
    assert "tax" in (lemmas := pq.read_table(run / "lemmas/lemmas.parquet")["lemma"].to_pylist())
    assert "taxis" not in lemmas
    assert next(wordkiln.open(run).sentences()).lemmas[4] == "tax"
    assert "\ttaxes\ttaxis\t" in wordkiln.export(run, "conllu", tmp_path / "a.conllu").read_text()


@pytest.mark.slow
def test_models_of_lemmas_have_the_corrected_ones(taxed):
    run = taxed(model=["skipgram", "deps"], lemmas=True, until="train")
    for name in ("skipgram-8", "deps-8"):
        vectors = wordkiln.load_vectors(run / "models" / name)
        assert "taxis" not in vectors.words
        assert (vectors["taxes"] == vectors["tax"]).all()


@pytest.mark.slow
def test_a_stored_run_keeps_the_lemmas_that_it_counted(taxed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("wordkiln.workers.planning._corrects_lemmas", lambda *_: False)
        run = taxed(model="skipgram", lemmas=True, until="train")
    vectors = run / "models/skipgram-8/vectors.npy"
    saved = vectors.stat().st_mtime_ns
    taxed(until="train")
    assert vectors.stat().st_mtime_ns == saved
    corpus = wordkiln.open(run)
    assert "taxis" in corpus.vocabulary().names
    assert "taxis" in corpus.word_reader().tokens(corpus.shards()[0].name).forms.table
    assert next(corpus.sentences()).lemmas[4] == "tax"
