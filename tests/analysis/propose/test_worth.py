from wordkiln.analysis.propose.frequencies import Usage
from wordkiln.analysis.propose.selection import Missing
from wordkiln.analysis.propose.worth import new_words, sheet_order
from wordkiln.models.relations.placement.placer import Guess, Headword, Placement
from wordkiln.models.wordnet.synsets import Synset


def entry(lemma, part="n", termhood=None, **counts):
    usage = Usage(lemma, part, **{"count": 100, "repeated": 30, "typical": 80} | counts)
    [found] = new_words([Missing(usage, None, termhood)], 1_000_000)
    return found


def in_order(*rows):
    """Each row is an entry, and the probability of a hypernym of its own."""
    placements = [
        Placement(
            Headword(each.usage.lemma),
            [Guess(Synset("3.1", f"{at:08}", "n", ("thing",), "a thing"), probability)],
            *[None] * 4,
        )
        for at, (each, probability) in enumerate(rows)
    ]
    return [rows[at][0].usage.lemma for at in sheet_order([each for each, _ in rows], placements)]


def test_a_word_that_texts_dwell_on_deserves_an_entry_and_one_text_s_coinage_does_not():
    assert entry("apoptosis").grade == "likely"
    assert entry("blorfer", repeated=99).grade == "doubtful"
    assert entry("prospectively", "r", repeated=0).grade == "doubtful"


def test_the_end_of_longer_terms_is_no_likely_entry():
    assert entry("cell carcinoma", termhood=0.98).grade == "likely"
    assert entry("cell carcinoma", termhood=0.98, typical=3).grade == "possible"


def test_worth_comes_before_a_sure_hypernym():
    loose, term = entry("coastal area", termhood=0.8, count=900), entry("heat sink", termhood=0.98)
    assert in_order((loose, 0.99), (term, 0.1)) == ["heat sink", "coastal area"]


def test_a_term_comes_before_its_own_kinds():
    kind, term = (entry(text, termhood=0.98) for text in ("passive heat sink", "heat sink"))
    assert in_order((kind, 0.8), (term, 0.6)) == ["heat sink", "passive heat sink"]
