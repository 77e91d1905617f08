import gzip

import pytest
from helpers import sentences_of

from wordkiln.arrays import starts_of
from wordkiln.errors import InputError
from wordkiln.formats.shards import Strings, Tokens
from wordkiln.normalization import PLAIN_RULE, WordRule, WordSettings
from wordkiln.pipeline.counting.counters import summed
from wordkiln.pipeline.joining import join_tokens
from wordkiln.pipeline.phrases.list_file import phrase_table, read_entries
from wordkiln.pipeline.phrases.matching import PhraseList
from wordkiln.pipeline.text.casing import UsualCase, count_cases, usually_small

ENTRIES = ["New York", "New York City", "city hall", "Moore's law", "Apollo 11", "neural network"]


def tokens_of(*sentences):
    return Tokens(Strings.of(" ".join(sentences).split()), starts_of([len(s.split()) for s in sentences]))


@pytest.fixture(scope="module")
def table():
    return phrase_table(ENTRIES, WordSettings(lang="en"))


def joined(table, sentences, rule=PLAIN_RULE, lemmas=None):
    tokens = tokens_of(*sentences)
    spans = PhraseList(table, rule).find(tokens, lemmas)
    return [
        " ".join(map(rule.normalize, each)) for each in sentences_of(join_tokens(lemmas or tokens, spans))
    ]


def test_the_longest_phrase_from_the_left_wins_within_a_sentence(table):
    sentences = [
        "NEW York City hall",
        "city hall of new york",
        "all is new",
        "York",
        "Apollo 11 not Apollo 12",
    ]
    assert joined(table, sentences) == [
        "new_york_city hall",
        "city_hall of new_york",
        "all is new",
        "york",
        "apollo_11 not apollo 0",
    ]


def test_with_case_a_phrase_is_as_it_was_written(table):
    sentence = "Moore 's Law in New York or new york"
    assert joined(table, [sentence], WordRule(keep_case=True)) == ["Moore's_Law in New_York or new_york"]


def test_with_lemmas_a_phrase_is_found_by_its_forms_or_by_its_lemmas(table):
    lemmas = tokens_of("neural network of renew York")
    assert joined(table, ["neural networks of New York"], lemmas=lemmas) == ["neural_network of new_york"]


def test_a_listed_term_takes_its_plural_unless_that_is_listed_too_or_it_is_a_name():
    entries = ["neural network", "fine art", "fine arts", "Rolling Stone", "case study", "point of view"]
    table = phrase_table(entries, WordSettings(lang="en"), with_plurals=True)
    sentence = "Neural Networks , fine arts , Rolling Stones , CASE STUDIES , points of view"
    assert joined(table, [sentence], WordRule(keep_case=True)) == [
        "Neural_Network , fine_arts , Rolling Stones , CASE_STUDY , point_of_view"
    ]


def test_a_list_of_no_phrases_joins_nothing(table):
    assert joined(table[:0], ["New York"]) == ["new york"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# mine\n\n  São  Paulo \nMoore’s law".encode()),
        ("a.txt", "São_Paulo\r\nMoore's_law\r\n".encode("utf-8-sig")),
        ("a.txt", "São Paulo\rMoore's law\r".encode("utf-16")),
        ("a.txt", "São_Paulo 12\nMoore's_law 7\n".encode("cp1252")),
        ("a.txt.gz", gzip.compress("Sa\u0303o Paulo\t12\nMoore's law\t7\n".encode())),
        ("a.csv", "sep=;\nSão Paulo;city\nMoore's law;idea\n".encode()),
        ("a.csv", '0,"São Paulo",3\n1,Moore\'s law,4\n'.encode()),
    ],
)
def test_a_list_is_read_as_users_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_entries(tmp_path / name) == ["Moore's law", "São Paulo"]


def test_a_phrase_keeps_its_own_comma_and_number(tmp_path):
    (tmp_path / "a.txt").write_text("Washington, D.C.\nParis, Texas\nApollo 11\n")
    assert read_entries(tmp_path / "a.txt") == ["Apollo 11", "Paris, Texas", "Washington, D.C."]


@pytest.mark.parametrize(
    ("text", "message"), [("", "no phrase"), ("cat\ndog\n", "no phrase"), ("a b\n" + "prose " * 99, "line 2")]
)
def test_a_file_that_is_no_list_of_phrases_is_refused(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_entries(tmp_path / "a.txt")


def test_a_first_word_takes_its_usual_case():
    rule = WordRule(keep_case=True)
    tokens = tokens_of(
        "Temer saw the US", '" The president is Temer', "US told us of Temer", "Zed may temer us", "..."
    )
    usual = UsualCase(usually_small(summed([count_cases(tokens, rule)])), rule)
    assert [" ".join(each[:2]) for each in sentences_of(usual.applied(tokens, tokens))] == [
        "Temer saw",
        '" the',
        "US told",
        "Zed may",
        "...",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "My list of terms\nMade in May\n\nSearch term,Hits\nNew York,3\ntotal eclipse,4\nGrand total,7\n",
        "My list,\nNew York,3\ntotal eclipse,4\nTotal of all phrases,7\nSource: my notes,\n",
        "My list\nkind,phrase\nplace name,New York\nsky event,total eclipse\n\nSource: my notes\n",
        "My list\nphrase\nNew York\ntotal eclipse\n",
        "New York,3\ntotal eclipse\n",
        "phrase,count\n-,times\nNew\tYork,3\ntotal eclipse,4\n",
    ],
)
def test_a_tables_titles_totals_and_notes_are_no_phrases(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_entries(tmp_path / "a.csv") == ["New York", "total eclipse"]
