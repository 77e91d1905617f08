"""Lemmas from the pipeline's own components, and the models that use them or both kinds of context."""

import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import spacy
from faults import attempts, written_at
from helpers import SMALL, SMALL_FLAGS, command, conllu_of, split, train_pipeline, treebank_sentences

import wordkiln
from wordkiln.errors import SettingsError
from wordkiln.pipeline.parsers.compiled import annotator
from wordkiln.pipeline.parsers.loading import load_parser

COLUMNS = ("lemma", "upos", "xpos", "feats")


def rows_of(trees):
    return list(zip(*(column.to_list() for column in trees.annotations.values()), strict=True))


def agreement(folder, sentences, path="the compiled path"):
    nlp, parser = spacy.load(folder, exclude=["ner"]), load_parser(folder, COLUMNS)
    assert parser.description.startswith(path)
    documents = [nlp.make_doc(sentence) for sentence in sentences]
    for token in (token for document in documents for token in document):
        token.is_sent_start = token.i == 0
    expected = [
        (token.lemma_ or token.text, token.pos_ or "_", token.tag_ or "_", set(token.morph) or {"_"})
        for document in nlp.pipe(documents)
        for token in document
    ]
    # The second half meets a cache that the first has filled.
    found = [row for half in (sentences[:100], sentences[100:]) for row in rows_of(parser.parse(half, 60))]
    return np.mean([(*a[:3], set(a[3].split("|"))) == b for a, b in zip(found, expected, strict=True)])


@pytest.fixture(scope="module")
def sentences(corpus):
    return split(corpus)[0].texts[:500]


def test_english_rule_lemmas_agree_with_spacy(english_parser, sentences):
    assert agreement(english_parser, sentences) >= 0.999


def test_rules_for_several_tokens_are_followed_within_a_sentence(english_parser):
    idioms = ["Let's go, y'all.", "There is a cat, and it is gonna eat.", "I ain't.", "We let", "'s wrong."]
    assert agreement(english_parser, idioms) == 1
    rows = rows_of(load_parser(english_parser, COLUMNS).parse(idioms, 60))
    assert rows[1][0] == "us"
    assert ("be", "VERB") in [row[:2] for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ([{"LOWER": "of"}, {}, {"LENGTH": 3}], "the compiled path"),
        ([{"LOWER": {"NOT_IN": ["of"]}}, {"ORTH": "the"}], "the compiled path"),
        ([{"LOWER": "of"}, {"IS_ALPHA": True, "OP": "?"}, {"LOWER": "and"}], "spaCy itself"),
    ],
)
def test_any_rule_for_several_tokens_is_followed(tmp_path, sentences, pattern, path):
    nlp = spacy.load(train_pipeline(tmp_path))
    nlp.add_pipe("attribute_ruler").add([pattern], {"POS": "X", "LEMMA": "marked"}, index=-1)
    nlp.to_disk(tmp_path)
    assert agreement(tmp_path, sentences[:110], path) == 1


def test_portuguese_learned_lemmas_agree_with_spacy(data):
    assert agreement(data / "parsers/pt_bosque", treebank_sentences(data, "pt_bosque-ud-test")[:500]) >= 0.999


def test_a_shard_has_the_same_annotations_whatever_came_before(english_parser, sentences, monkeypatch):
    parser = load_parser(english_parser, COLUMNS)
    cold = rows_of(parser.parse(sentences[:100], 60))
    monkeypatch.setattr(annotator, "_CACHE_SIZE", 0)
    parser.parse([sentence.upper() for sentence in sentences[:50]] + sentences[300:50:-1], 60)
    monkeypatch.undo()
    assert rows_of(parser.parse(sentences[:100], 60)) == cold
    assert rows_of(parser.parse([], 60)) == []


@pytest.mark.parametrize(
    "pattern", [{"ORTH": "The"}, {"LOWER": {"REGEX": "^an"}}, {"LENGTH": 3}, {"IS_SENT_START": True}]
)
def test_any_rule_for_one_token_is_followed(tmp_path, sentences, pattern):
    nlp = spacy.load(train_pipeline(tmp_path))
    nlp.add_pipe("attribute_ruler").add([[pattern]], {"POS": "X", "LEMMA": "marked"})
    nlp.to_disk(tmp_path)
    assert agreement(tmp_path, sentences[:110]) == 1


@pytest.mark.slow
def test_spacy_itself_gives_the_annotations_where_the_compiled_path_cannot(
    english_parser, sentences, tmp_path
):
    nlp = spacy.load(english_parser, exclude=["ner", "senter"])
    nlp.get_pipe("attribute_ruler").add([[{"LEMMA": "be"}]], {"POS": "X"})
    nlp.to_disk(tmp_path)
    assert agreement(tmp_path, sentences[:200], path="spaCy itself") == 1


def test_lemmas_change_what_models_train_on_and_parse_nothing(village, scheduler, english_parser, tmp_path):
    options = {"model": "deps", "dim": 8, "epochs": 1, "min_count": 1, "until": "train"}
    run = wordkiln.run(village, tmp_path / "run", scheduler=scheduler, **options).folder
    parses, forms = written_at(run / "parses"), set(wordkiln.load_vectors(run / "models/deps-8").words)
    assert set(COLUMNS) < set(pq.read_table(run / "parses").column_names)
    wordkiln.run(village, run, scheduler=scheduler, lemmas=True, until="train")
    assert written_at(run / "parses") == parses
    assert set(wordkiln.load_vectors(run / "models/deps-8").words) - forms


@pytest.mark.slow
def test_a_run_gains_lemmas_and_keeps_them(finished_run, corpus, tmp_path):
    run = shutil.copytree(finished_run, tmp_path / "run")
    flags = ["--model", "hybrid", "--until", "train", *SMALL_FLAGS]
    before = attempts(run, "parse")
    assert command("run", corpus, "--out", run, "--lemmas", *flags).returncode == 0
    model = wordkiln.load_vectors(run / "models/hybrid-24")
    assert [word in model.words for word in ("be", "was", "country", "countries")] == [True, False] * 2
    assert (model.find("countries").word, model.find("countries").source) == ("country", "lemma")
    assert {"window_be", "nsubjI_be"} <= set(model.contexts.words)
    assert "\twas\tbe\tAUX\tVBD\t" in wordkiln.export(run, "conllu", tmp_path / "a.conllu").read_text()
    assert wordkiln.neighbors(run / "models/hybrid-24", "country", explain=True).explanations["hybrid-24"]

    wordkiln.run(corpus, run, model="hybrid", lemmas=False, until="train", **SMALL)
    assert attempts(run, "parse") == before
    assert "countries" in wordkiln.load_vectors(run / "models/hybrid-24")


@pytest.mark.slow
def test_lemmas_that_are_not_there_are_refused(corpus, tmp_path):
    with pytest.raises(SettingsError, match="has no lemmatizer"):
        wordkiln.run(corpus, tmp_path / "a", lemmas=True, parser=train_pipeline(tmp_path / "parser"))
    (tmp_path / "a.conllu").write_text(conllu_of("cats/2/nsubj sleep/0/root"))
    with pytest.raises(SettingsError, match="have no lemmas"):
        wordkiln.run(tmp_path / "a.conllu", tmp_path / "b", lemmas=True, workers=1)


def test_hybrid_learns_what_only_windows_show_and_what_only_trees_show(tmp_path):
    generator = np.random.default_rng(0)
    sentences = []
    for near, far, one, other in generator.integers([2, 2, 4, 4], size=(3000, 4)).tolist():
        # A `near` word is told by its neighbour, which is no context, and a `far` word by its distant head.
        start = f"sign{near}/7/punct near{near}x{one}/7/dep a/7/det a/7/det"
        sentences.append(f"{start} far{far}x{other}/8/dep a/7/det root/0/root head{far}/7/dep")
    (tmp_path / "a.conllu").write_text(conllu_of(*sentences))
    run = wordkiln.run(tmp_path / "a.conllu", tmp_path / "run", until="contexts", workers=1).folder

    def gaps(model):
        vectors = wordkiln.train(run, model, dim=16, window=1, sample=0, threads=1)
        for kind in ("near", "far"):
            same, twin, other = vectors.unit(vectors.rows([f"{kind}0x0", f"{kind}0x1", f"{kind}1x0"]))
            yield bool(same @ twin - same @ other > 0.1)

    assert {model: list(gaps(model)) for model in ("skipgram", "deps", "hybrid")} == {
        "skipgram": [True, False],
        "deps": [False, True],
        "hybrid": [True, True],
    }
    with pytest.raises(SettingsError, match="needs one"):
        wordkiln.train(tmp_path / "a.conllu", "hybrid")
