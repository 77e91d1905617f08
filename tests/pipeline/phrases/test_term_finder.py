"""The term finder on made-up texts. benchmarks/terms.py measures it on a real one."""

import random

import pytest

from wordkiln.arrays import starts_of
from wordkiln.formats.shards import Strings, Tokens
from wordkiln.normalization import PLAIN_RULE
from wordkiln.pipeline.phrases.candidates import CandidateCounter, frequent
from wordkiln.pipeline.phrases.choice import choose

NOISE = [a + b + c for a in "bcdfgklmpr" for b in "aeiou" for c in "bdgkpt"]


def tokens_of(sentences):
    return Tokens(Strings.of(" ".join(sentences).split()), starts_of([len(s.split()) for s in sentences]))


def text(subjects, asides=(), filler="the"):
    """Each paragraph keeps returning to one of the subjects, and has one of the asides once."""
    generator, sentences = random.Random(0), []

    def noise():
        return " ".join(f"{filler} {word}" for word in generator.choices(NOISE, k=6))

    for number in range(12 * len(subjects)):
        phrases = [
            *subjects[number % len(subjects)].split("|") * 2,
            *generator.sample(asides, min(len(asides), 1)),
        ]
        sentences += [f"{noise()} {filler} {phrase} , {noise()} ." for phrase in phrases]
        sentences += [f"{noise()} ." for _ in range(12)]
    return sentences


def found(sentences, lang="en"):
    """By phrase, its forms."""
    shards = [tokens_of(sentences[:70]), tokens_of([]), tokens_of(sentences[70:])]
    counter, forms = CandidateCounter(lang, PLAIN_RULE), {}
    counted = frequent([counter.count(shards[:2]), counter.count(shards[2:])], 5)
    for row in choose(counted, lang, 5).to_pylist():
        forms.setdefault(row["phrase"], set()).add(" ".join(row["tokens"]))
    return forms


def test_names_of_any_length_and_whole_terms_are_found_but_no_fragments():
    phrases = ["Rio de Janeiro", "New York", "New York City", "machine learning", "gross domestic product"]
    sentences = text([*phrases, "of the", "year 1984", "Rome , Paris"])
    assert found(sentences).keys() == set(map(str.lower, phrases))


def test_a_term_that_stands_alone_too_is_found_beside_a_longer_one():
    sentences = text(["blood pressure", "systolic blood pressure ( SBP )", "blood pressure"])
    assert found(sentences).keys() == {"blood pressure", "systolic blood pressure"}


def test_a_term_is_under_its_singular_unless_it_has_none():
    subjects = ["knowledge bases|knowledge base", "basis", "human rights|human rights", "right"]
    forms = found(text([*subjects, "Rolling Stones", "Rolling Stone"]))
    assert forms["knowledge base"] == {"knowledge base", "knowledge bases"}
    assert forms.keys() == {"knowledge base", "human rights", "rolling stones", "rolling stone"}


def test_a_rare_term_takes_a_singular_that_it_lacks_only_if_its_head_often_has_it():
    sentences = [*text(["kiln shelves", "shelf", "firing data", "data"]), "the datum ."]
    assert found(sentences).keys() == {"kiln shelf", "firing data"}


def test_a_free_combination_is_left_out_however_frequent():
    asides = ["extensive experiments", "extensive experiments", "work is very extensive"]
    sentences = text(["kiln shelf", "glaze recipe", "clay body"] * 3, asides)
    assert sum("extensive experiments" in sentence for sentence in sentences) > 50
    assert found(sentences).keys() == {"kiln shelf", "glaze recipe", "clay body"}


def test_shuffled_sentences_still_give_their_terms():
    sentences = text(["kiln shelf", "glaze recipe", "clay body"])
    random.Random(0).shuffle(sentences)
    assert found(sentences).keys() == {"kiln shelf", "glaze recipe", "clay body"}


def test_the_terms_of_another_language_are_left_out():
    french = text(["traduction automatique"], filler="la")[:90]
    assert found(text(["kiln shelf", "clay body"]) + french).keys() == {"kiln shelf", "clay body"}


def test_portuguese_terms_have_their_head_first_and_agree():
    subjects = ["energia renovável|energias renováveis", "taxa de juro|taxas de juro", "energia", "taxa"]
    assert found(text(subjects, filler="a"), "pt") == {
        "energia renovável": {"energia renovável", "energias renováveis"},
        "taxa de juro": {"taxa de juro", "taxas de juro"},
    }


@pytest.mark.parametrize("sentences", [[], ["."], ["It is what it is ."] * 9])
def test_a_text_with_no_candidates_has_no_phrases(sentences):
    assert found(sentences) == {}
