"""The same sentence must give the same relations in each style of tree."""

import numpy as np
import pytest

from wordkiln.arrays import starts_of
from wordkiln.formats.shards import Strings, Tokens, Trees
from wordkiln.pipeline.grammar.headwords import find_headwords
from wordkiln.pipeline.grammar.relations import find_relations


def relations_of(sentence, lang="en"):
    """A token is form/tag/head/label. It may have =lemma after its form, and +Part or +Inf after its tag."""
    words, tags, heads, labels = zip(*(token.split("/") for token in sentence.split()), strict=True)
    forms = [word.split("=")[0] for word in words]
    annotations = {
        "lemma": [word.split("=")[-1] for word in words],
        "upos": [tag.split("+")[0] for tag in tags],
        "feats": [f"VerbForm={tag.partition('+')[2]}" for tag in tags],
    }
    trees = Trees(
        tokens=Tokens(Strings.of(forms), starts_of([len(forms)])),
        space_after=np.array(["-" not in forms[at : at + 2] for at in range(len(forms))]),
        heads=np.array(heads, int),
        labels=Strings.of(labels),
        annotations={name: Strings.of(values) for name, values in annotations.items()},
    )
    spellings, carriers = find_headwords(trees)
    found = find_relations(trees, carriers, lang)
    columns = spellings.take(found.heads), found.names, spellings.take(found.dependents)
    return sorted(map(" ".join, zip(*(column.to_list() for column in columns), strict=True)))


@pytest.mark.parametrize(
    "sentence",
    [
        "tax/NOUN/5/nsubjpass and/CCONJ/1/cc fee/NOUN/1/conj were/AUX/5/auxpass raise/VERB+Part/0/ROOT "
        "by/ADP/5/agent king/NOUN/6/pobj in/ADP/5/prep May/PROPN/8/pobj",
        "tax/NOUN/5/nsubj:pass and/CCONJ/3/cc fee/NOUN/1/conj were/AUX/5/aux:pass raise/VERB+Part/0/root "
        "by/ADP/7/case king/NOUN/5/obl:agent in/ADP/9/case May/PROPN/5/obl",
        "tax/NOUN/4/sb und/CCONJ/1/cd fee/NOUN/2/cj wurden=werden/AUX/0/ROOT im/ADP/9/mo May/PROPN/5/nk "
        "vom/ADP/9/sbp king/NOUN/7/nk raise/VERB+Part/4/oc",
    ],
)
def test_a_passive_with_conjuncts_an_agent_and_a_preposition(sentence):
    assert relations_of(sentence) == [
        *("raise object fee", "raise object tax", "raise prep:in May", "raise subject king"),
        "tax and/or fee",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "her/PRON/2/poss son/NOUN/3/nsubj is/AUX/0/ROOT not/PART/3/neg wise/ADJ/3/acomp or/CCONJ/5/cc "
        "kind/ADJ/5/conj",
        "her/PRON/2/nmod:poss son/NOUN/5/nsubj is/AUX/5/cop not/PART/5/advmod wise/ADJ/0/root or/CCONJ/7/cc "
        "kind/ADJ/5/conj",
        "her/PRON/2/ag son/NOUN/3/sb ist/AUX/0/ROOT nicht/PART/3/ng wise/ADJ/3/pd oder/CCONJ/5/cd "
        "kind/ADJ/6/cj",
    ],
)
def test_a_negated_predicate(sentence):
    assert relations_of(sentence) == [
        *("son not:predicate kind", "son not:predicate wise", "son possessor her"),
        "wise and/or kind",
    ]


@pytest.mark.parametrize(
    ("sentence", "verb"),
    [
        (
            "we/PRON/2/nsubj gave=give/VERB/0/ROOT up/ADP/2/prt the/DET/6/det old/ADJ/6/amod "
            "plan/NOUN/2/dobj",
            "give up",
        ),
        (
            "we/PRON/2/nsubj gave=give/VERB/0/root up/ADP/2/compound:prt the/DET/6/det old/ADJ/6/amod "
            "plan/NOUN/2/obj",
            "give up",
        ),
        (
            "we/PRON/2/sb gaben=geben/VERB/0/ROOT den/DET/5/nk old/ADJ/5/nk plan/NOUN/2/oa auf/ADP/2/svp",
            "aufgeben",
        ),
    ],
)
def test_a_particle_stays_with_its_verb(sentence, verb):
    assert relations_of(sentence) == [f"{verb} object plan", f"{verb} subject we", "plan modifier old"]


def test_conjoined_verbs_share_their_subject_and_their_negation():
    sentence = "I/PRON/4/nsubj will/AUX/4/aux not/PART/4/neg raise/VERB+Inf/0/ROOT tax/NOUN/4/dobj "
    assert relations_of(sentence + "or/CCONJ/4/cc cut/VERB+Inf/4/conj pay/NOUN/7/dobj") == [
        *("cut not:object pay", "cut not:subject I"),
        *("raise and/or cut", "raise not:object tax", "raise not:subject I"),
    ]


def test_a_noun_is_the_object_of_its_relative_clause_and_of_its_participle():
    assert relations_of("tax/NOUN/0/ROOT which/PRON/4/dobj we/PRON/4/nsubj pay/VERB/1/relcl") == [
        "pay object tax",
        "pay subject we",
    ]
    assert relations_of("tax/NOUN/0/ROOT levy/VERB+Part/1/acl") == ["levy object tax"]


def test_no_before_a_noun_negates_its_relation_but_not_its_modifiers():
    assert relations_of("want/VERB/0/ROOT no/DET/4/det new/ADJ/4/amod tax/NOUN/1/dobj") == [
        "tax modifier new",
        "want not:object tax",
    ]


def test_a_hyphenated_word_is_one():
    sentence = "long/ADJ/3/amod -/PUNCT/3/punct term/NOUN/6/compound by/ADP/6/nmod -/PUNCT/6/punct "
    assert relations_of(sentence + "products=product/NOUN/0/ROOT") == ["by-product modifier long-term"]


def test_portuguese_conjuncts_share_a_preposition_unless_they_have_their_own():
    sentence = "fala/VERB/0/root do/ADP/3/case rio/NOUN/1/obl e/CCONJ/5/cc mar/NOUN/3/conj e/CCONJ/8/cc "
    found = relations_of(sentence + "na/ADP/8/case rua/NOUN/3/conj", "pt")
    assert [each for each in found if "and/or" not in each] == [
        *("fala prep:de mar", "fala prep:de rio", "fala prep:em rua")
    ]
