import pytest
from helpers import conllu_of, read_conllu_text

from wordkiln.pipeline.contexts.recipes import PairSettings
from wordkiln.pipeline.contexts.triples import extract_triples

# Levy and Goldberg (2014), Figure 1.
FIGURE_1 = {
    "australian amodI_scientist",
    "scientist amod_australian",
    "scientist nsubjI_discovers",
    "discovers nsubj_scientist",
    "discovers dobj_star",
    "discovers prep:with_telescope",
    "star dobjI_discovers",
    "telescope prep:withI_discovers",
}
SUBJECT_VERB_OBJECT = "australian/2/amod scientist/3/nsubj discovers/0/ROOT star/3/dobj"


def contexts(sentence, recipe="levy-goldberg", lang="en"):
    # The sentence comes second, so that its heads must be offset.
    trees = read_conllu_text(conllu_of("alone/0/root", sentence))[2]
    forms = trees.tokens.forms.to_list()
    words, relations, others = extract_triples(trees, PairSettings(recipe=recipe, lang=lang, clean="careful"))
    return [f"{forms[w]} {r}_{forms[o]}" for w, r, o in zip(words, relations.to_list(), others, strict=True)]


@pytest.mark.parametrize("phrase", ["with/3/prep telescope/5/pobj", "with/6/case telescope/3/obl"])
def test_both_tree_styles_give_levy_and_goldbergs_contexts(phrase):
    assert sorted(contexts(f"{SUBJECT_VERB_OBJECT} {phrase} ./3/punct")) == sorted(FIGURE_1)


def test_berlitz_gives_the_papers_figure_3():
    sentence = "a/2/>N astronomia/3/SUBJ> é/0/FS-STA uma/3/<SC de/4/N< as/9/>N mais/8/>A"
    sentence += " antigas/9/>N ciências/5/P< ./0/PU"
    assert contexts(sentence, "berlitz", "pt") == [
        "a >n_astronomia",
        "astronomia subj>_é",
        "uma <sc_é",
        "de n<_uma",
        "as >n_ciências",
        "mais >a_antigas",
        "antigas >n_ciências",
        "ciências p<_de",
    ]


@pytest.mark.parametrize(
    ("contraction", "preposition"),
    [
        ("das", "de"),
        ("Do", "de"),
        ("numa", "em"),
        ("àquela", "a"),
        ("ao", "a"),
        ("pelas", "por"),
        ("com", "com"),
    ],
)
def test_portuguese_contractions_give_their_preposition(contraction, preposition):
    assert contexts(f"uma/0/root {contraction}/3/case ciências/1/nmod", lang="pt") == [
        f"uma prep:{preposition}_ciências",
        f"ciências prep:{preposition}I_uma",
    ]


def test_the_passive_agent_is_collapsed():
    assert contexts("seen/0/ROOT by/1/agent her/2/pobj") == ["seen prep:by_her", "her prep:byI_seen"]


def test_a_preposition_without_an_object_keeps_its_arc():
    assert contexts("waited/0/ROOT for/1/prep") == ["waited prep_for", "for prepI_waited"]


@pytest.mark.parametrize("label", ["poss", "nmod:poss"])
def test_the_possessive_is_no_preposition(label):
    assert f"hat {label}_Ann" in contexts(f"Ann/3/{label} 's/1/case hat/0/root")


def test_a_conjunct_stays_a_conjunct():
    found = contexts("king/0/root of/3/case Rome/1/nmod and/6/cc of/6/case Paris/3/conj")
    assert [pair for pair in found if pair.startswith("Paris")] == ["Paris cc_and", "Paris conjI_Rome"]


@pytest.mark.parametrize("recipe", ["levy-goldberg", "berlitz"])
def test_punctuation_is_neither_word_nor_context(recipe):
    assert contexts('go/0/root "/1/dep there/2/advmod $/1/punct', recipe) == []


@pytest.mark.parametrize("phrase", ["with/3/prep telescope/5/pobj", "with/6/case telescope/3/obl"])
def test_vulic_leaves_out_function_words(phrase):
    sentence = f"{SUBJECT_VERB_OBJECT} {phrase} the/2/det has/3/aux her/4/nmod:poss and/4/cc"
    assert sorted(contexts(sentence, "vulic")) == sorted(FIGURE_1)
    assert len(contexts(sentence)) == len(FIGURE_1) + 8
