"""Tells a term, such as "vector space", from a noun that happens to be described, as in "large space"."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from wordkiln.arrays import Doubles, Ints

from .candidates import REPEAT_WINDOW
from .headwords import Headwords, Words
from .languages import TermRules

# Each sign's weight in a logistic model, with parses and without. docs/words.md says how they were fitted.
WEIGHTS = {
    "constant": (-6.7, -3.5),
    "association": (3.4, 1.1),
    "noun phrase": (2.5, 0),
    "unmodified": (-0.6, -0.9),
    "repeats": (2.4, 3.0),
    "acronym": (2.6, 2.7),
    "capitals": (2.3, 2.8),
    "further words": (-1.0, -0.8),
    "link": (-1.7, -1.0),
    "head is a noun": (3.1, 0),
    "head is graded": (0, -3.8),
    "head is unmodified": (-1.5, 0),
    "head closes": (0, 3.1),
    "head repeats": (1.8, 2.9),
    "modifier is a noun": (1.1, 0),
    "modifier is graded": (-1.2, -2.0),
    "modifier is a verb": (0, -2.8),
    "modifier is unmodified": (-1.5, -2.1),
    "modifier repeats": (1.4, 2.1),
    # These two are set by hand. Enough other evidence outweighs them, as for "multiple sclerosis".
    "free head": (-1.0, -1.0),
    "free modifier": (-2.5, -2.5),
}
# A share is taken as if there were this many more uses, of which these parts were repeats and the like.
_PRIOR_USES, _PRIOR_REPEATS = 10, 0.1
# Where words repeat less than this, the sentences have been shuffled. Repeats then count as they usually do.
_LEAST_REPEATS, _USUAL_REPEATS = 0.02, {"repeats": 0.4, "head repeats": 0.45, "modifier repeats": 0.5}


def termhood(signs: dict[str, Doubles], has_tags: bool) -> Doubles:
    """From 0 to 1."""
    scores: Doubles = expit(sum(weights[not has_tags] * signs[name] for name, weights in WEIGHTS.items()))
    return scores


def term_signs(headwords: Headwords, numbers: Ints, rules: TermRules) -> dict[str, Doubles]:
    """For the headwords with these numbers, all that `WEIGHTS` names. Most signs run from 0 to 1."""
    terms, counts = [headwords.words[number] for number in numbers.tolist()], headwords.counts

    def share(name: str, rows: Ints, prior_uses: int = 0) -> Doubles:
        return np.asarray(counts[name][rows] / (counts["count"][rows] + prior_uses))

    head_places = [rules.head_place(term) for term in terms]
    head_words = [term[place] for term, place in zip(terms, head_places, strict=True)]
    # The outermost modifier is the one that a free combination adds.
    modifier_words = [term[0 if place else -1] for term, place in zip(terms, head_places, strict=True)]
    heads, modifiers = (
        np.array([headwords.number_of[(word,)] for word in words], np.int64)
        for words in (head_words, modifier_words)
    )
    has_link = np.array([not rules.links.isdisjoint(term) for term in terms], np.float64)
    signs = {
        "constant": np.ones(len(terms)),
        "association": _association(headwords, terms, counts["count"][numbers], rules),
        "noun phrase": share("noun_count", numbers),
        "unmodified": share("open_count", numbers),
        "repeats": np.sqrt(_repeats(headwords, numbers)),
        # A few uses of these say as much as many.
        "acronym": np.minimum(3 * np.sqrt(share("acronym_count", numbers, _PRIOR_USES)), 1),
        "capitals": np.minimum(2 * np.sqrt(share("name_count", numbers, _PRIOR_USES)), 1),
        "further words": np.fromiter(map(len, terms), np.float64) - has_link - 2,
        # Where the head comes first, a link is the usual way to make a compound.
        "link": has_link * (not rules.is_head_first),
        "free head": np.array([word in rules.free_heads for word in head_words], np.float64),
        "free modifier": np.array([rules.has_free_modifier(term) for term in terms], np.float64),
    }
    for name, rows in {"head": heads, "modifier": modifiers}.items():
        signs[f"{name} is a noun"] = share("noun_count", rows)
        signs[f"{name} is graded"] = np.sqrt(share("graded_count", rows))
        signs[f"{name} is a verb"] = np.sqrt(share("verb_count", rows))
        signs[f"{name} is unmodified"] = share("open_count", rows)
        signs[f"{name} closes"] = share("close_count", rows)
        signs[f"{name} repeats"] = np.sqrt(_repeats(headwords, rows))
    if len(terms) and np.median(signs["head repeats"]) ** 2 < _LEAST_REPEATS:
        signs |= {name: np.full(len(terms), usual) for name, usual in _USUAL_REPEATS.items()}
    return signs


def _repeats(headwords: Headwords, rows: Ints) -> Doubles:
    """The share of uses that closely follow another, beyond chance. A text returns to its subject's terms."""
    uses, repeats = headwords.counts["count"][rows], headwords.counts["repeat_count"][rows]
    by_chance = -np.expm1(-uses / headwords.tokens * REPEAT_WINDOW)
    return np.asarray(
        np.maximum((repeats + _PRIOR_REPEATS * _PRIOR_USES) / (uses + _PRIOR_USES) - by_chance, 0)
    )


def _association(headwords: Headwords, terms: list[Words], uses: Ints, rules: TermRules) -> Doubles:
    """Normalised pointwise mutual information, at the place where a term parts most easily.

    It is 0 for parts that meet by chance, and 1 for parts that occur only together.
    """
    counts, number_of = headwords.counts["count"].tolist(), headwords.number_of

    def count_of(part: Words) -> float:
        return float(counts[number_of[part]]) if part in number_of else 0.0

    products = [max(count_of(left) * count_of(right) for left, right in cuts(term, rules)) for term in terms]
    rates = uses / headwords.tokens
    return np.asarray(np.log(uses * headwords.tokens / np.maximum(products, uses**2)) / -np.log(rates))


def cuts(words: Words, rules: TermRules) -> Iterator[tuple[Words, Words]]:
    """Each way to part a term in two, from the left. A link at the cut is in neither part."""
    for place in range(1, len(words)):
        if place == 1 or words[place - 1] not in rules.links:
            yield words[:place], words[place + (words[place] in rules.links) :]
