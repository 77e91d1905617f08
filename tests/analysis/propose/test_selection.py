"""On trees that are written out here, against the real wordnets."""

from functools import cache

import numpy as np
import pytest

from wordkiln.analysis.propose import frequencies
from wordkiln.analysis.propose.examples import examples_of
from wordkiln.analysis.propose.known import KnownWords
from wordkiln.analysis.propose.selection import Selector
from wordkiln.analysis.terms.finder import Term, phrases_of
from wordkiln.arrays import starts_of
from wordkiln.formats.shards import Strings, Tokens, Trees
from wordkiln.models.wordnet.lexicon import load_wordnet

pytestmark = pytest.mark.slow

# As the term finder would give them.
FORMS = [
    ("vector space", "vector spaces"),
    ("hot dog", "hot dogs"),
    ("cell phone",),
    ("long-range radar",),
    ("long range radar",),
    ("acme engine",),
    ("energia renovável", "energias renováveis"),
    ("proposta de resolução",),
]
TERMS = {forms[0]: Term(forms[0], forms, "head", 9, 0.8, "acme" in forms[0], None) for forms in FORMS}


def trees_of(sentences):
    """A token is form/tag/head/label, with its lemma after an equals sign if that differs."""
    rows = [token.split("/") for sentence in sentences for token in sentence.split()]
    words, tags, heads, labels = zip(*rows, strict=True)
    forms = Strings.of([word.split("=")[0] for word in words])
    lemmas = Strings.of([word.split("=")[-1].replace("+", " ") for word in words])
    return Trees(
        tokens=Tokens(forms, starts_of([len(sentence.split()) for sentence in sentences])),
        space_after=np.ones(len(rows), bool),
        heads=np.array(heads, int),
        labels=Strings.of(labels),
        annotations={"lemma": lemmas, "upos": Strings.of(tags)},
    )


@cache
def known_words(lang):
    wordnet = load_wordnet(lang)
    return KnownWords(wordnet), set(wordnet.words)


def usages_of(lang, *shards):
    counts = [
        frequencies.count_shard(trees_of(each), known_words(lang)[1], phrases_of(TERMS.values()))
        for each in shards
    ]
    table = frequencies.merge_counts(zip(starts_of(list(map(len, shards))).tolist(), counts, strict=False))
    return frequencies.usages_in(table, 1)


def missing(lang, sentences):
    selector = Selector(known_words(lang)[0], usages_of(lang, sentences, sentences), TERMS)
    return {(use.lemma, use.part_of_speech): (use.count, known) for use, known, _ in selector.missing(4)}


def with_noun(noun, tag="NOUN", verb="saw=see"):
    start = f"We/PRON/2/nsubj {verb}/VERB/0/ROOT"
    return [f"{start} {det}/DET/4/det {noun}/{tag}/2/dobj ./PUNCT/2/punct" for det in ("the", "this")]


def with_term(modifier, noun, tag="NOUN"):
    start = "We/PRON/2/nsubj saw=see/VERB/0/ROOT the/DET/5/det"
    return [f"{start} {modifier}/{tag}/5/compound {noun}/NOUN/2/dobj"] * 2


def test_words_are_counted_by_lemma_and_part_of_speech():
    sentences = with_noun("smartphone") + with_noun("smartphones=smartphone")
    for verb in ("showcase", "showcased=showcase"):
        sentences += with_noun("showcase", verb=verb)
    assert missing("en", sentences) == {("smartphone", "n"): (8, None), ("showcase", "v"): (8, None)}


@pytest.mark.parametrize(
    "sentences",
    [
        with_noun("Zorblax", "PROPN"),
        with_noun("Zorblax=zorblax"),
        with_noun("zorblax", "X"),
        with_noun("x86"),
        with_noun("http"),
        with_noun("λόγος"),
        with_noun("kāma"),
        with_noun("dogs"),
        with_noun("geese"),
        with_noun("goods=goodd"),
        with_noun("ten-year"),
        ["und/NOUN/0/ROOT nicht/NOUN/1/dep zuviel/NOUN/1/dep"] * 2,
        ['the/DET/3/det "/PUNCT/3/punct oikos/NOUN/0/ROOT "/PUNCT/3/punct'] * 2,
        [f"ad/ADP/2/case hoc/ADJ/3/amod {noun}/NOUN/0/ROOT" for noun in ("rule", "dog")],
        ["It/PRON/2/nsubj is=be/AUX/0/ROOT colder/ADJ/2/acomp"] * 2,
        with_term("other", "dog", "ADJ"),
        with_term("hot", "dogs=dog", "ADJ"),
        with_term("Acme", "engine", "PROPN"),
    ],
    ids=lambda sentences: " ".join(token.split("/")[0] for token in sentences[0].split()),
)
def test_names_foreign_words_noise_and_inflections_are_left_out(sentences):
    assert missing("en", sentences + with_noun("blorfer")) == {("blorfer", "n"): (4, None)}


def test_respellings_are_marked():
    found = missing("en", with_noun("ceasefire") + with_term("cell", "phone"))
    assert found == {("ceasefire", "n"): (4, "cease-fire"), ("cell phone", "n"): (4, "cellphone")}


def test_a_term_is_counted_under_its_singular():
    sentences = with_term("vector", "space") + with_term("vector", "spaces=space")
    assert missing("en", sentences) == {("vector space", "n"): (8, None)}


def test_a_term_is_whole_only_where_no_further_word_modifies_it():
    longer = "a/DET/4/det normed/ADJ/4/amod vector/NOUN/4/compound space/NOUN/0/ROOT"
    usages = usages_of("en", [*with_term("vector", "space"), longer])
    assert [(each.count, each.typical) for each in usages if each.lemma == "vector space"] == [(3, 2)]


def test_a_term_has_one_row_with_or_without_its_hyphen():
    spaced = "the/DET/4/det long/ADJ/3/amod range/NOUN/4/compound radar/NOUN/0/ROOT"
    found = missing("en", with_term("long-range", "radar") * 2 + [spaced] * 2)
    assert [word for word, _ in found if word.endswith("radar")] == ["long-range radar"]


def test_a_word_of_foreign_sentences_is_left_out_though_its_neighbours_look_english():
    words = ["pour", "traduction", "pain", "chat", "coin", "main", "four", "lit"]
    french = " ".join(f"{word}/NOUN/{int(at > 0)}/dep" for at, word in enumerate(words))
    assert missing("en", [french] * 2 + with_noun("blorfer") * 4) == {("blorfer", "n"): (16, None)}


def test_portuguese():
    start = "Vi=ver/VERB/0/root a=o/DET/3/det"
    endings = [
        "acção/NOUN/1/obj",
        "troça/NOUN/1/obj",
        "nela=em+ela/NOUN/1/obj",
        "energia/NOUN/1/obj renovável/ADJ/3/amod",
        "energias=energia/NOUN/1/obj renováveis=renovável/ADJ/3/amod",
        "proposta/NOUN/1/obj de/ADP/5/case resolução/NOUN/3/nmod",
    ]
    found = missing("pt", [f"{start} {ending}" for ending in endings] * 2)
    assert {key: value for key, value in found.items() if key[1] == "n"} == {
        ("acção", "n"): (4, "ação"),
        ("troça", "n"): (4, None),
        ("energia renovável", "n"): (8, None),
        ("proposta de resolução", "n"): (4, None),
    }


def test_counts_do_not_depend_on_when_they_are_merged(monkeypatch):
    shards = [with_noun("smartphone"), with_term("vector", "space"), with_noun("smartphones=smartphone")]
    at_once = usages_of("en", *shards)
    monkeypatch.setattr(frequencies, "_ROWS_PER_MERGE", 1)
    assert sorted(map(repr, usages_of("en", *shards))) == sorted(map(repr, at_once))


def test_examples_differ_and_a_long_one_is_cut_around_the_word():
    sentence = with_noun("smartphone")[0]
    [usage] = [
        each for each in usages_of("en", [sentence] * 2, [sentence]) if each.forms == {"smartphone": 3}
    ]
    texts = ["la " * 20_000 + "smartphone" + " la" * 20_000] * 2 + ["A\tsmartphone\x1b\nrang."]
    [[long, short]] = examples_of([usage], lambda numbers: [texts[number] for number in numbers])
    assert " smartphone " in long and len(long) < 310 and long[0] == long[-1] == "…"
    assert short == "A smartphone rang."
