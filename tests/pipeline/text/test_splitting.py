from itertools import accumulate

import numpy as np
import pytest
import spacy
from helpers import sentences_of, split, treebank_sentences
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize.punkt import PunktSentenceTokenizer

from wordkiln.pipeline.splitting.splitter import MAX_WORDS
from wordkiln.pipeline.text.sentences import punkt
from wordkiln.pipeline.text.sentences.abbreviations import Abbreviations
from wordkiln.pipeline.text.sentences.boundaries import mended
from wordkiln.pipeline.text.tokens import spacy_tokenizer
from wordkiln.pipeline.text.tokens.spacy_tokenizer import CachedTokenizer
from wordkiln.resources.nltk_data import find_punkt_tab

ENGLISH = spacy.blank("en")
CACHED = CachedTokenizer(ENGLISH, ["SHAPE"])


def split_text(tmp_path, text, **settings):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    return split(tmp_path / "a.txt", **settings)


def test_portuguese_keeps_abbreviations_compounds_and_case(tmp_path):
    sentences, tally = split_text(
        tmp_path, "O Dr. Silva perdeu o guarda-chuva. Que pena! Escreva para ana@example.pt hoje.", lang="pt"
    )
    assert sentences_of(sentences.tokens) == [
        ["O", "Dr.", "Silva", "perdeu", "o", "guarda-chuva", "."],
        ["Escreva", "para", "ana@example.pt", "hoje", "."],
    ]
    assert sentences.texts[0] == "O Dr. Silva perdeu o guarda-chuva."
    assert tally["dropped.sentences.under 4 tokens"] == 1


def test_english_keeps_compounds_too(tmp_path):
    sentences, _ = split_text(tmp_path, "Mr. Li's well-known e-mail ran 1990-1995.")
    assert sentences_of(sentences.tokens) == [
        ["Mr.", "Li", "'s", "well-known", "e-mail", "ran", "1990", "-", "1995", "."]
    ]


def test_a_word_that_always_ends_its_sentence_is_no_abbreviation(tmp_path):
    sentences, _ = split_text(
        tmp_path, "The dog saw the cat. Then it was ill. " * 50 + "An ill wind blew in. " * 60
    )
    assert set(sentences.texts) == {"The dog saw the cat.", "Then it was ill.", "An ill wind blew in."}


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("sw", "Mvua inanyesha sana leo hapa. Watoto wanacheza nje ya nyumba."),
        ("zh", "我们今天去学校。孩子们在外面玩。"),
        ("hi", "आज बहुत बारिश हो रही है। बच्चे घर के बाहर खेल रहे हैं।"),
    ],
)
def test_any_language_works_without_a_download(tmp_path, lang, text):
    assert len(split_text(tmp_path, text, lang=lang)[0].texts) == 2


def test_text_without_sentence_ends_loses_no_word(tmp_path):
    sentences, _ = split_text(tmp_path, "word " * (2 * MAX_WORDS + 1))
    assert len(sentences.tokens) == 2 * MAX_WORDS + 1
    assert sentences.tokens.lengths.max() <= MAX_WORDS


def test_a_huge_paragraph_splits_as_its_lines_do(tmp_path):
    lines = [f"Dr. Li fired pot number {number} today." for number in range(5000)]
    assert split_text(tmp_path, " ".join(lines))[0].texts == lines


def test_an_overlong_run_is_dropped_and_counted(tmp_path):
    sentences, tally = split_text(tmp_path, "It went on " + "!" * 50_000 + " and then stopped.")
    assert sentences.texts == ["It went on and then stopped."]
    assert tally["dropped.spans.over 500 characters without a space"] == 1


PIECES = [
    "don't",
    "(e.g.",
    "U.S.)",
    ":",
    ")",
    "(:",
    "a-b",
    "5km",
    '"Hi,"',
    "cannot",
    "x.org/a",
    "é",
    "...",
    "'s",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES) | st.text("ab.,'(-!1", min_size=1), min_size=1).map(" ".join))
)
def test_cached_tokens_are_spacys(sentences):
    cached = CACHED(sentences)
    expected = [token for sentence in sentences for piece in sentence.split() for token in ENGLISH(piece)]
    assert cached.tokens.forms.to_list() == [token.text for token in expected]
    assert np.column_stack([*cached.attributes.values()])[cached.row_of_token].tolist() == [
        [token.norm, token.shape] for token in expected
    ]
    spaced = [
        form + " " * int(space)
        for form, space in zip(cached.tokens.forms.to_list(), cached.space_after, strict=True)
    ]
    assert ["".join(spaced[first:end]) for first, end in cached.tokens.spans()] == sentences


def test_special_cases_with_spaces_and_a_full_cache(monkeypatch):
    monkeypatch.setattr(spacy_tokenizer, "_CACHED_FORMS", 2)
    spanish = spacy.blank("es")
    tokenize = CachedTokenizer(spanish)
    for text in ("Vive en EE. UU. desde 1990.", "¿Y tú, dónde vives?"):
        assert tokenize([text]).tokens.forms.to_list() == [token.text for token in spanish(text)]


def in_paragraphs(sentences):
    return [sentences[first : first + 5] for first in range(0, len(sentences), 5)]


def boundary_f1(split_paragraph, sentences):
    """Only within paragraphs, since a paragraph's end is given."""

    def inner_ends(parts):
        return set(accumulate(len(part.replace(" ", "")) for part in parts[:-1]))

    right = found = true = 0
    for group in in_paragraphs(sentences):
        ends, predicted = inner_ends(group), inner_ends(list(split_paragraph(" ".join(group))))
        right, found, true = right + len(ends & predicted), found + len(predicted), true + len(ends)
    return 200 * right / (found + true)


@pytest.mark.parametrize(("lang", "treebank"), [("en", "en_ewt"), ("pt", "pt_bosque")])
def test_learned_punkt_is_within_a_point_of_pretrained_on_held_out_text(data, lang, treebank):
    dev, test = (treebank_sentences(data, f"{treebank}-ud-{part}") for part in ("dev", "test"))
    # As one paragraph, so that no line break gives a boundary away.
    learned = punkt.learn_parameters([" ".join(dev)], lang)
    ended = [" ".join(sentence.split()) for sentence in test if sentence[-1] in ".!?"]
    known, scores = Abbreviations.of(lang), {}
    for name, parameters in [
        ("learned", learned),
        ("pretrained", punkt.read_punkt_tab(find_punkt_tab(lang))),
    ]:
        spans = punkt.splitter_of(parameters).spans
        scores[name] = {
            "alone": boundary_f1(PunktSentenceTokenizer(parameters).tokenize, ended),
            "mended": boundary_f1(
                lambda text, spans=spans: mended(text, spans(text), known).sentences, ended
            ),
        }
        print(treebank, len(ended), name, {kind: round(f1, 1) for kind, f1 in scores[name].items()})
    assert scores["pretrained"]["alone"] > 97
    assert scores["learned"]["mended"] >= scores["pretrained"]["alone"] - 1
