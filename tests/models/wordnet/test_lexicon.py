from collections import defaultdict

import numpy as np
import pytest

from wordkiln.models.wordnet.lexicon import RELATIONS, load_lexicon
from wordkiln.models.wordnet.reading import read_wordnet
from wordkiln.models.wordnet.word_pairs import word_links
from wordkiln.resources.nltk_wordnet import open_wordnet


def test_wordnet_has_the_pairs_that_kafe_used():
    lexicon = load_lexicon("en")
    assert len(lexicon.words) == 147_478
    assert {relation: len(pairs) for relation, pairs in lexicon.pairs.items()} == {
        "hypernym": 319_752,
        "hyponym": 319_752,
        "has-substance": 2656,
        "is-member": 60_157,
        "has-part": 38_782,
        "synonym": 305_222,
        # WordNet has 7,110 with kern/kern, which is not a pair of different words.
        "antonym": 7109,
    }


def test_portuguese_relations_come_from_omw():
    lexicon = load_lexicon("pt")
    for relation, source, target in [
        ("hypernym", "maçã", "fruta"),
        ("synonym", "carro", "automóvel"),
        ("antonym", "bom", "mau"),
    ]:
        assert [lexicon.words.index(source), lexicon.words.index(target)] in lexicon.pairs[relation].tolist()


@pytest.mark.slow
def test_transitive_hypernyms_are_nltks_closure():
    word = "bank"
    senses = [s for s in open_wordnet("corpora/wordnet31").synsets(word) if word in s.lemma_names()]
    above = (synset for sense in senses for path in sense.hypernym_paths() for synset in path[:-1])
    expected = {name.lower() for synset in above for name in synset.lemma_names()} - {word}
    lexicon = load_lexicon("en").transitive()
    for relation, side in (("hypernym", 0), ("hyponym", 1)):
        pairs = lexicon.pairs[relation]
        found = pairs[pairs[:, side] == lexicon.words.index(word), 1 - side]
        assert {lexicon.words[number] for number in found} == expected


SYNSET_METHODS = {
    "hypernym": ["hypernyms"],
    "hyponym": ["hyponyms"],
    "has-substance": ["substance_meronyms"],
    "is-member": ["member_holonyms"],
    "has-part": ["part_meronyms"],
    "instance-of": ["instance_hypernyms"],
    "similar": ["similar_tos", "also_sees", "verb_groups"],
}
LEMMA_METHODS = {"antonym": ["antonyms"], "derivation": ["derivationally_related_forms", "pertainyms"]}


def nltk_targets(wordnet, word):
    """By relation, the words that NLTK's reader leads to."""
    found = defaultdict(set)
    for lemma in wordnet.lemmas(word):
        synset = lemma.synset()
        synsets = {
            relation: [related for method in methods for related in getattr(synset, method)()]
            for relation, methods in SYNSET_METHODS.items()
        }
        parents = set(synset.hypernyms())
        within_three_steps = set(synset.closure(lambda each: each.hypernyms(), depth=3))
        synsets["synonym"] = [synset]
        synsets["ancestor"] = synset.closure(lambda each: each.hypernyms())
        synsets["near-ancestor"] = within_three_steps - parents
        for relation, related in synsets.items():
            found[relation] |= {name.lower() for each in related for name in each.lemma_names()}
        for relation, methods in LEMMA_METHODS.items():
            found[relation] |= {
                each.name().lower() for method in methods for each in getattr(lemma, method)()
            }
    return {relation: targets - {word} for relation, targets in found.items()}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Discarded redundant search")
def test_the_links_read_from_the_files_are_nltks():
    ours, nltks = read_wordnet("en"), open_wordnet("corpora/wordnet31")
    words, size = ours.words, len(ours.words)
    assert words == sorted(nltks.all_lemma_names())
    relations = [*RELATIONS, "ancestor", "near-ancestor", "instance-of", "similar", "derivation"]
    links = word_links(ours, relations, np.arange(size), size)
    for row in range(0, size, 100):
        targets = {name: {words[number] for number in each[[row]].indices} for name, each in links.items()}
        assert targets == nltk_targets(nltks, words[row]), words[row]
