import json
import random
import re
import string
import subprocess
import sys

import numpy as np
import pytest
import spacy
from helpers import sentences_of
from spacy.tokenizer import Tokenizer

from wordkiln.pipeline.text.tokens.pieces import PieceCutter
from wordkiln.pipeline.text.tokens.rules import token_rules
from wordkiln.pipeline.text.tokens.spacy_tokenizer import CachedTokenizer
from wordkiln.pipeline.text.tokens.word_tokenizer import WordTokenizer

OTHER_LANGUAGES = ["pt", "es", "de", "fr", "ru", "da", "el", "tr", "xx"]
ALPHABETS = [string.ascii_lowercase] * 3 + ["abcdeisxzéãçñöüßåæø", "абвгдежзя", "aełšα", string.digits, "012"]
UNITS = ["km", "kg", "m", "US", "R", "s", "C", "www", "http", "com"]
OPENINGS = [""] * 6 + ["(", '"', "'", '("', "$", "-"]
JOINS = ["-", "-", ".", ".", "'", "/", ":", ",", "", "°", "$", "@", "://"]
CLOSINGS = [""] * 4 + [".", ".", ".", ",", "'", "'s", ").", '."', "?!", "...", "%", ":)", "-"]


def odd_pieces(special_cases, count, more_marks=()):
    generator, special_cases = random.Random(0), [case for case in special_cases if case.split() == [case]]

    def word():
        if generator.random() < 0.2:
            return generator.choice(generator.choice([special_cases, UNITS]))
        letters = "".join(generator.choices(generator.choice(ALPHABETS), k=generator.randint(1, 9)))
        return generator.choice([letters, letters, letters.title(), letters.upper()])

    for _ in range(count):
        piece = generator.choice([*OPENINGS, *more_marks]) + word()
        while generator.random() < 0.35:
            piece += generator.choice([*JOINS, *more_marks]) + word()
        yield piece + generator.choice([*CLOSINGS, *more_marks])


def word_tokenizer(lang, whole_tokens):
    return WordTokenizer(token_rules(lang), PieceCutter(token_rules(lang), whole_tokens))


def spacys_tokenizer(lang):
    """With matchers that leave a run of letters, and a hyphenated word, whole."""
    own = spacy.blank(lang).tokenizer

    def unless_letters(matcher):
        return matcher and (lambda text: None if text.isalpha() else matcher(text))

    def infixes(text):
        found = [] if text.isalpha() else own.infix_finditer(text)
        return [cut for cut in found if cut[0] != "-" or not text[cut.end() : cut.end() + 1].isalpha()]

    names = ("prefix_search", "suffix_search", "token_match", "url_match")
    matchers = {name: unless_letters(getattr(own, name)) for name in names}
    return Tokenizer(own.vocab, rules=own.rules, infix_finditer=infixes, **matchers)


@pytest.mark.parametrize(
    "lang", ["en", *(pytest.param(lang, marks=pytest.mark.slow) for lang in OTHER_LANGUAGES)]
)
def test_tokens_are_spacys(lang):
    rules, expected = token_rules(lang), spacys_tokenizer(lang)
    pieces = [*odd_pieces(rules.special_cases, 3000), "end.The.é", "end.The.éa"]
    tokens = word_tokenizer(lang, whole_tokens=False)(pieces)
    assert sentences_of(tokens) == [[token.text for token in expected(piece)] for piece in pieces]


def assert_tokens_and_attributes_are_spacys(nlp, pieces):
    names = ["ORTH", "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"]
    found, documents = CachedTokenizer(nlp, names)(pieces), list(map(nlp.tokenizer, pieces))
    assert sentences_of(found.tokens) == [[token.text for token in document] for document in documents]
    expected = [row for document in documents for row in document.to_array(["NORM", *names]).tolist()]
    assert np.column_stack([*found.attributes.values()])[found.row_of_token].tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "lang",
    [
        "en",
        "pt",
        "ca",
        "da",
        "de",
        "el",
        "es",
        "fi",
        "fr",
        "hr",
        "it",
        "lt",
        "mk",
        "nb",
        "nl",
        "pl",
        "ro",
        "sl",
        "sv",
        "zh",
    ],
)
def test_a_parser_gets_spacys_own_tokens_and_attributes(lang):
    nlp = spacy.blank(lang)
    pieces = list(odd_pieces(getattr(nlp.tokenizer, "rules", None) or ["a"], 1500))
    assert_tokens_and_attributes_are_spacys(nlp, pieces)


@pytest.mark.parametrize("suffix", [re.compile("[a-e]$").search, lambda text: re.search("[a-e]$", text)])
def test_a_users_own_rules_are_followed(suffix):
    nlp = spacy.blank("en")
    nlp.tokenizer.suffix_search = suffix
    assert_tokens_and_attributes_are_spacys(nlp, ["zebra", "zebry", "don't"])


def test_a_piece_has_the_whole_tokens_of_its_shape():
    rules = token_rules("en")
    pieces = list(odd_pieces(rules.special_cases, 2000, ["#", "+", "[a]", "[1]", "👍", "\u20e3"]))
    cut = PieceCutter(rules, whole_tokens=True)
    assert sentences_of(WordTokenizer(rules, cut)(pieces)) == [cut(piece).forms for piece in pieces]


def test_a_special_case_may_hold_a_space():
    tokenize = word_tokenizer("es", whole_tokens=True)
    assert sentences_of(tokenize(["Vive en (EE. UU.) desde 1990.", "¿Y tú?"])) == [
        ["Vive", "en", "(", "EE. UU.", ")", "desde", "1990", "."],
        ["¿", "Y", "tú", "?"],
    ]


@pytest.mark.parametrize(("sentences", "expected"), [([], []), ([""], [[]]), (["", "a b"], [[], ["a", "b"]])])
def test_nothing_gives_no_tokens(sentences, expected):
    assert sentences_of(word_tokenizer("en", whole_tokens=True)(sentences)) == expected


def test_damaged_rules_in_the_cache_are_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDKILN_CACHE", str(tmp_path))
    rules = token_rules.__wrapped__("pt")
    [cached] = tmp_path.rglob("*.json")
    cached.write_text(cached.read_text()[:100])
    assert token_rules.__wrapped__("pt") == rules
    assert json.loads(cached.read_text())["special_cases"]["Dr."] == ["Dr."]


@pytest.mark.slow
def test_with_cached_rules_splitting_imports_neither_spacy_nor_nltk():
    token_rules.__wrapped__("en")
    program = (
        "import sys; from wordkiln.pipeline.splitting.splitter import Reading, sentence_tokenizer;"
        "print(*sentence_tokenizer(Reading())(['I cannot.']).forms.to_list(), *sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert printed.startswith("I can not .")
    assert not re.search(r" (spacy|nltk) ", printed)
