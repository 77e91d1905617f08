import json

import pyarrow as pa
import pytest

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
