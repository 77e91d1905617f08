import pytest

import wordkiln
from wordkiln.api.search import complete
from wordkiln.models.close_spellings import close_spellings


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("TA", [("taxes", 5), ("tax", 3)]),
        ("caf", [("café", 1)]),
        ("income t", [("income tax", 1), ("income taxes", 1)]),
        ("raise ", [("raise taxes", 2)]),
        ('_ -dobj-> [lemma="rai', [('_ -dobj-> [lemma="raise"', 4)]),
        ('[colour="r', []),
        ("[lemma", []),
        ("zz", []),
        (" ", []),
    ],
)
def test_a_word_a_phrase_or_a_value_is_completed_with_its_count(speeches, typed, expected):
    assert [(row.query, row["count"]) for row in complete(speeches, typed)] == expected


def test_a_phrase_with_no_hits_has_its_unknown_word_respelt(speeches):
    found = wordkiln.search(speeches, "incom tax")
    assert (found.suggestions, found.notes) == (["income tax"], ["Close spellings: income tax."])
    for spelt_right in ("tax income", "taxes", '"incom"'):
        assert wordkiln.search(speeches, spelt_right).suggestions == []


def test_a_word_that_lacks_only_its_accents_is_suggested_first():
    assert close_spellings("acao", ["caso", "acaso", "ação", "mesa"])[:2] == ["ação", "acaso"]


def test_an_excerpt_stays_within_its_document(speeches):
    corpus = wordkiln.open(speeches)
    found = corpus.excerpt(3, around=5)
    assert found.sentences == {
        2: "They raised taxes and fees.",
        3: "Taxes were raised by Congress in the spring.",
    }
    assert found.fields == {"speaker": "ada", "year": 1954, "party": "red"}
    assert list(corpus.excerpt(9, around=0).sentences) == [9]
