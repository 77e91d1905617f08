"""The term finder's last step: which of the counted candidates are names, and which are whole terms."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Doubles, Flags, Ints

from .headwords import Headwords, Words
from .languages import TermRules, term_rules
from .termhood import cuts, term_signs, termhood

# Words that met once are no phrase, whatever count a user asks for.
LEAST_COUNT = 2
_LEAST_TERMHOOD = 0.5
# The least association of a name's words, and of a term's two parts.
_LEAST_OF_NAME, _LEAST_OF_TERM = 0.3, 0.2
# Chance can make a rare phrase look good. Under this count, each factor of e raises what it needs.
_SURE_COUNT, _DOUBT_OF_ASSOCIATION, _DOUBT_OF_TERMHOOD = 50, 0.08, 0.08
# Shares of the uses. With the first, a candidate is judged as a name, and with the second it is no term too.
_MOSTLY_NAME, _ONLY_NAME = 0.5, 0.8
_MOST_FOREIGN, _LEAST_NOUN_PHRASE, _LEAST_CLOSING = 0.6, 0.25, 0.1
_FEWEST_LETTERS = 5
# A fragment has this share of its uses in one longer candidate, as "gross domestic" does.
_FRAGMENT_SHARE = 0.7
_SCHEMA = pa.schema(
    {
        "phrase": pa.string(),
        "tokens": pa.list_(pa.string()),
        "count": pa.int64(),
        "score": pa.float64(),
        "is_name": pa.bool_(),
    }
)


def choose(candidates: pa.Table, lang: str, min_count: int) -> pa.Table:
    """From the table of `frequent`, a row for each form of each phrase. The most frequent phrase is first.

    A row has the `phrase` in the singular, the form's `tokens`, the phrase's `count`, its termhood as its
    `score`, and whether it `is_name`.
    """
    rules = term_rules(lang)
    headwords = Headwords(candidates, rules)
    known = headwords.number_of
    is_phrase = [len(words) > 1 and all((word,) in known for word in words) for words in headwords.words]
    numbers = np.flatnonzero(np.array(is_phrase, np.bool_) & (headwords.counts["count"] >= min_count))
    counts = headwords.counts["count"][numbers]

    def share(name: str) -> Doubles:
        return np.asarray(headwords.counts[name][numbers] / counts)

    doubt = np.log(np.maximum(_SURE_COUNT / counts, 1))
    is_name = share("name_count") >= _MOSTLY_NAME
    association = _association_of_words(headwords, numbers[is_name])
    is_name[is_name] = association - _DOUBT_OF_ASSOCIATION * doubt[is_name] >= _LEAST_OF_NAME
    is_term = (share("name_count") < _ONLY_NAME) & (share("close_count") >= _LEAST_CLOSING)
    is_term &= share("foreign_count") <= _MOST_FOREIGN
    # "et al" and "sq mi" are only scraps, but a word of a script with no spaces may well be that short.
    joined = ("".join(headwords.words[number]) for number in numbers.tolist())
    is_term &= np.array([len(each) >= _FEWEST_LETTERS or not each.isascii() for each in joined], np.bool_)
    if headwords.has_tags:
        is_term &= share("noun_count") >= _LEAST_NOUN_PHRASE
    scores = np.zeros(len(numbers))
    signs = term_signs(headwords, numbers[is_term], rules)
    scores[is_term] = termhood(signs, headwords.has_tags) * (signs["association"] >= _LEAST_OF_TERM)
    is_term &= scores >= _LEAST_TERMHOOD + _DOUBT_OF_TERMHOOD * doubt
    is_term &= ~_is_fragment(headwords, numbers, is_term | is_name, rules, min_count)

    rows = np.flatnonzero(is_name | is_term)
    forms = headwords.forms_by_number(numbers[rows])
    chosen = zip(
        map(forms.__getitem__, numbers[rows].tolist()),
        counts[rows].astype(np.int64).tolist(),
        scores[rows].clip(_LEAST_TERMHOOD).round(4).tolist(),
        (share("name_count")[rows] >= _ONLY_NAME).tolist(),
        strict=True,
    )
    records = [
        dict(zip(_SCHEMA.names, (" ".join(own[0]), form, *rest), strict=True))
        for own, *rest in sorted(chosen, key=lambda row: (-row[1], row[0][0]))
        for form in own
    ]
    return pa.Table.from_pylist(records, _SCHEMA)


def _association_of_words(headwords: Headwords, numbers: Ints) -> Doubles:
    """Normalised pointwise mutual information, for any number of words."""
    log_rates = np.log(headwords.counts["count"] / headwords.tokens)
    log_rate: Callable[[int], float] = log_rates.tolist().__getitem__
    names = [headwords.words[number] for number in numbers.tolist()]
    by_chance = [sum(log_rate(headwords.number_of[(word,)]) for word in name) for name in names]
    links = np.array([len(name) - 1 for name in names])
    return np.asarray((log_rates[numbers] - by_chance) / (links * -log_rates[numbers]))


def _is_fragment(
    headwords: Headwords, numbers: Ints, is_chosen: Flags, rules: TermRules, min_count: int
) -> Flags:
    """Whether most of its uses are in one longer candidate, or too few are outside the longer phrases."""
    counts, number_of = headwords.counts["count"], headwords.number_of
    # Each candidate's row, beside a candidate that it holds with one word more.
    pairs = [
        (row, number_of[inner])
        for row, number in enumerate(numbers.tolist())
        for inner in _without_a_word(headwords.words[number], rules)
        if inner in number_of
    ]
    rows, inners = np.array(pairs, np.int64).reshape(-1, 2).T
    most_in_one = np.zeros(len(counts))
    np.maximum.at(most_in_one, inners, counts[numbers[rows]])
    in_phrases = np.bincount(inners, counts[numbers[rows]] * is_chosen[rows], len(counts))
    is_fragment = (most_in_one >= _FRAGMENT_SHARE * counts) | (counts - in_phrases < min_count)
    return np.asarray(is_fragment[numbers])


def _without_a_word(words: Words, rules: TermRules) -> list[Words]:
    if len(words) < 3:
        return []
    parts = list(cuts(words, rules))
    return [inner for inner in (parts[0][1], parts[-1][0]) if len(inner) > 1]
