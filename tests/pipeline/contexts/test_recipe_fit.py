from dataclasses import replace

import pytest
from helpers import conllu_of, read_conllu_text

from wordkiln.formats.shards import Strings
from wordkiln.pipeline.contexts.recipe_fit import misfit
from wordkiln.pipeline.contexts.recipes import PairSettings

PRAGUE = "old/2/Atr dog/3/Sb sees/0/Pred cats/3/Pnom in/3/AuxP town/5/Adv"
HEADS_ONLY = "old/0/root dog/1/next sees/2/next cats/3/next in/4/next town/5/next"
NO_PREPOSITIONS = "the/3/det old/3/amod dog/4/nsubj sees/0/root cats/4/obj often/4/advmod"
OTHER_PREPOSITIONS = "old/2/amod dog/3/nsubj sees/0/root cats/3/dobj in/3/adpmod town/5/adpobj"
TIGER = "alte/2/nk Hunde/3/sb sehen/0/ROOT Katzen/3/oa im/3/mo Garten/5/nk"


def problem(sentence, recipe, times=100, tags=None):
    trees = read_conllu_text(conllu_of(*[sentence] * times))[2]
    if tags:
        trees = replace(trees, annotations={"upos": Strings.of(tags.split() * times)})
    return misfit([trees], PairSettings(recipe=recipe, lang="en", clean="careful"))


def test_a_recipe_that_keeps_or_collapses_almost_nothing_is_noticed():
    assert "keeps 0 of 500 arcs" in problem(HEADS_ONLY, "vulic")
    assert "collapses almost no prepositions" in problem(PRAGUE, "levy-goldberg")
    assert "adpmod" in problem(OTHER_PREPOSITIONS, "vulic", tags="ADJ NOUN VERB NOUN ADP NOUN")


@pytest.mark.parametrize(
    ("sentence", "recipe", "times"),
    [
        (PRAGUE, "berlitz", 100),
        (HEADS_ONLY, "levy-goldberg", 100),
        (HEADS_ONLY, "vulic", 20),
        (NO_PREPOSITIONS, "levy-goldberg", 100),
        (TIGER, "vulic", 100),
    ],
)
def test_what_is_sound_or_too_small_to_tell_passes(sentence, recipe, times):
    assert problem(sentence, recipe, times) is None
