from dataclasses import replace

import pytest
from helpers import conllu_of, read_conllu_text

from wordkiln.formats.shards import Strings
from wordkiln.normalization import FIRST_RULES, LATEST_RULES
from wordkiln.pipeline.contexts.recipes import PairSettings
from wordkiln.pipeline.contexts.triples import extract_triples

SENTENCE = (
    "Der/3/nk alte/3/nk Hund/4/sb sieht/0/ROOT Katzen/4/oa und/5/cd Mäuse/6/cj "
    "im/4/mo Garten/8/nk mit/9/mnr dem/12/nk Teich/10/nk nicht/4/ng ./4/punct"
)
CONTENT = {
    "Hund nk_alte",
    "sieht sb_Hund",
    "sieht oa_Katzen",
    "Katzen cj_Mäuse",
    "sieht prep:in_Garten",
    "Garten prep:mit_Teich",
}


def arcs(sentence, recipe, tags=None, rules=LATEST_RULES):
    trees = read_conllu_text(conllu_of(sentence))[2]
    if tags:
        trees = replace(trees, annotations={"upos": Strings.of(tags.split())})
    forms = trees.tokens.forms.to_list()
    words, relations, others = extract_triples(
        trees, PairSettings(recipe=recipe, lang="de", clean="berlitz", rules=rules)
    )
    triples = zip(words, relations.to_list(), others, strict=True)
    return {f"{forms[w]} {r}_{forms[o]}" for w, r, o in triples if not r.endswith("I")}


def test_vulic_keeps_the_relations_between_content_words():
    assert arcs(SENTENCE, "vulic") == CONTENT


def test_levy_goldberg_keeps_function_words_but_for_prepositions():
    function_words = {"Hund nk_Der", "Teich nk_dem", "Katzen cd_und", "sieht ng_nicht"}
    assert arcs(SENTENCE, "levy-goldberg") == CONTENT | function_words


@pytest.mark.parametrize(
    ("sentence", "tags", "expected"),
    [
        ("lief/0/ROOT mit/1/mo dem/2/nk alten/2/nk Hund/2/nk", None, {"lief prep:mit_Hund", "Hund nk_alten"}),
        ("lief/0/ROOT letzten/3/nk Tag/1/mo", None, {"lief mo_Tag", "Tag nk_letzten"}),
        ("lief/0/ROOT dank/1/mo Hilfe/2/nk", "VERB ADP NOUN", {"lief prep:dank_Hilfe"}),
    ],
)
def test_a_preposition_is_told_from_other_modifiers(sentence, tags, expected):
    assert arcs(sentence, "vulic", tags) == expected


def test_the_releases_contexts_stay_as_they_were():
    assert "im nk_Garten" in arcs(SENTENCE, "levy-goldberg", rules=FIRST_RULES)
