import random

import pytest
from nltk.tokenize.punkt import PunktSentenceTokenizer

from wordkiln.pipeline.text.sentences import punkt
from wordkiln.pipeline.text.sentences.sentence_ends import SentenceEnds
from wordkiln.resources.nltk_data import find_punkt_tab

WORDS = "war The the He However Dr ex-Dr J a U.S 1999 3.5 -2 ½ end etc a.b Bach É x_y".split()  # noqa: SIM905
MARKS = [*". . . . . ? ! ?! ... .. , ., ; : \" ' ) ( ] -- - * ” @".split(), ". . .", '."', ".)"]  # noqa: SIM905


def odd_paragraphs(count):
    generator = random.Random(0)
    for _ in range(count):
        parts = [generator.choice(generator.choice([WORDS, MARKS, " "])) for _ in range(14)]
        yield " ".join("".join(parts).split())


def assert_splits_as_nltk(parameters, paragraphs, tmp_path):
    punkt.save_parameters(parameters, tmp_path / "punkt.json")
    ours, nltks = SentenceEnds.load(tmp_path / "punkt.json"), PunktSentenceTokenizer(parameters)
    for paragraph in paragraphs:
        assert ours.spans(paragraph) == list(nltks.span_tokenize(paragraph)), paragraph


@pytest.fixture(scope="module")
def paragraphs(corpus):
    return [" ".join(line.split()) for line in corpus.read_text(encoding="utf-8").split("\n")]


@pytest.fixture(scope="module")
def learned(paragraphs):
    parameters = punkt.learn_parameters(paragraphs[:300], "en")
    parameters.collocations |= {("war", "the"), ("##number##", "bach")}
    return parameters


@pytest.mark.parametrize("count", [500, pytest.param(10_000, marks=pytest.mark.slow)])
def test_learned_parameters_give_nltks_sentences(learned, paragraphs, count, tmp_path):
    assert_splits_as_nltk(learned, [*paragraphs[:count], *odd_paragraphs(count)], tmp_path)


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_pretrained_parameters_give_nltks_sentences(data, lang, tmp_path):
    assert_splits_as_nltk(punkt.read_punkt_tab(find_punkt_tab(lang)), odd_paragraphs(2000), tmp_path)


def test_each_line_is_split_as_it_is_alone(learned):
    ends, lines = punkt.splitter_of(learned), list(odd_paragraphs(500))

    def sentences(text):
        return [text[start:end] for start, end in ends.spans(text)]

    assert sentences("\n".join(lines)) == [sentence for line in lines for sentence in sentences(line)]
