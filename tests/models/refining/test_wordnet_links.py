import numpy as np
import pytest

from wordkiln import Vectors
from wordkiln.models.refining.hold_out import HoldOut, held_out
from wordkiln.models.refining.lexicons import LexiconSource
from wordkiln.models.vectors import UNKNOWN

pytestmark = pytest.mark.slow
WORDS = [
    "car",
    "automobile",
    "Dog",
    "canine",
    "hot",
    "cold",
    "puppy",
    "young",
    "coward",
    "courage",
    "cars",
    "0",
]


def vectors_of(words):
    return Vectors(words, np.eye(len(words), dtype=np.float32))


def links_of(vectors, lang):
    return LexiconSource.read("wordnet", lang).links(vectors, vectors.matrix, [], None)


def kinds_between(vectors, links, first, second):
    one, other = links.places(vectors.rows([first, second]))
    if UNKNOWN in (one, other):
        return set()
    return {kind for kind, strengths in links.strengths.items() if strengths[one, other]}


def test_links_are_those_that_wordnet_publishes():
    vectors = vectors_of([*WORDS, "cowardice"])
    links = links_of(vectors, "en")
    assert "synonym" in kinds_between(vectors, links, "car", "automobile")
    assert "hypernym" in kinds_between(vectors, links, "Dog", "canine")
    assert "hyponym" in kinds_between(vectors, links, "canine", "Dog")
    assert "antonym" in kinds_between(vectors, links, "hot", "cold")
    # "a young dog", and "the trait of lacking courage".
    assert "definition" in kinds_between(vectors, links, "puppy", "young")
    assert "definition" not in kinds_between(vectors, links, "cowardice", "courage")
    assert not kinds_between(vectors, links, "car", "hot")


def test_a_function_word_is_not_taken_for_its_homograph():
    vectors = vectors_of(["in", "inch", "make", "create"])
    links = links_of(vectors, "en")
    assert not kinds_between(vectors, links, "in", "inch")
    assert "synonym" in kinds_between(vectors, links, "make", "create")


def test_portuguese_has_its_own_synonyms_and_english_s_antonyms():
    vectors = vectors_of(["carro", "automóvel", "quente", "frio"])
    links = links_of(vectors, "pt")
    assert "synonym" in kinds_between(vectors, links, "carro", "automóvel")
    assert "antonym" in kinds_between(vectors, links, "quente", "frio")


def test_a_held_out_pair_has_no_link_of_any_kind_even_through_its_forms():
    vectors = vectors_of(WORDS)
    links = links_of(vectors, "en")
    lemmas = np.arange(len(WORDS))
    lemmas[WORDS.index("cars")] = WORDS.index("car")
    pairs = [("automobile", "cars"), ("dog", "CANINE"), ("cold", "hot")]
    left, _ = held_out(vectors, links, lemmas, [HoldOut("test", pairs)])
    for first, second in [("car", "automobile"), ("Dog", "canine"), ("hot", "cold")]:
        assert kinds_between(vectors, links, first, second)
        assert not kinds_between(vectors, left, first, second) | kinds_between(vectors, left, second, first)
    assert kinds_between(vectors, left, "puppy", "Dog")
