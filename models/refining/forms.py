"""Finds the lexicon's word that each other word is a form of, by spelling and cosine, in any language."""

from array import array
from collections import defaultdict

import numpy as np

from wordkiln.arrays import Floats, Ints, batches

from ..senses.candidates import plain_spelling
from ..vectors import UNKNOWN, Vectors
from .links import Links

# `cities` and `city` share the stem `cit`, and `falávamos` and `falar` share `fal`.
_SHORTEST_STEM, _LONGEST_FORM_ENDING, _LONGEST_LEMMA_ENDING = 3, 6, 2
# Cosines, as quantiles of those of random pairs. A form must at least be `near` its lemma.
_NEAR, _VERY_NEAR = 0.9, 0.99
_RANDOM_PAIRS = 20_000
# A change of ending, such as `y` to `ies`, is an inflection only if it joins many very near words,
# and these are a fair share of the words that it joins.
_USES_PER_LEXICON_WORD, _LEAST_SHARE = 1 / 1500, 0.4
# A form is at most this many times as frequent as its lemma, so `the` is no form of `then`.
_MOST_FREQUENT_FORM = 30
# Of two lemmas that are about as near, the one that is spelt more like the form wins.
_COST_PER_LETTER = 0.04
_PAIRS_PER_BATCH = 8192


def find_lemmas(vectors: Vectors, units: Floats, links: Links) -> Ints:
    """For each row, that of its lemma, or UNKNOWN. A word of the lexicon is its own lemma."""
    lemmas = np.full(len(vectors), UNKNOWN)
    forms, candidates, letters, changes = _spelt_alike(vectors, links.rows)
    cosines = pair_cosines(units, forms, candidates)
    near, very_near = np.quantile(random_cosines(units), [_NEAR, _VERY_NEAR])
    uses = np.bincount(changes, weights=cosines > very_near)
    is_inflection = uses >= np.maximum(
        _USES_PER_LEXICON_WORD * len(links.rows), _LEAST_SHARE * np.bincount(changes)
    )
    is_likely = (cosines > near) & is_inflection[changes]
    if vectors.counts is not None:
        is_likely &= vectors.counts[forms] / _MOST_FREQUENT_FORM <= vectors.counts[candidates]
    likely = np.flatnonzero(is_likely)
    best_first = likely[np.argsort(_COST_PER_LETTER * letters[likely] - cosines[likely], kind="stable")]
    matched, firsts = np.unique(forms[best_first], return_index=True)
    lemmas[matched] = candidates[best_first[firsts]]
    # What a wordnet or the run's parser says comes before a guess.
    known = np.r_[links.inflections, parsed_inflections(vectors)]
    inflected, firsts = np.unique(known[:, 0], return_index=True)
    lemmas[inflected] = known[firsts, 1]
    lemmas[links.rows] = links.rows
    # A lemma may be a form in turn, as with `findings`, `finding` and `find`.
    lemmas = np.where(lemmas == UNKNOWN, UNKNOWN, lemmas[lemmas])
    return np.where(np.isin(lemmas, links.rows), lemmas, UNKNOWN)


def parsed_inflections(vectors: Vectors) -> Ints:
    """The rows of each form and its lemma, if the model has its parser's table of them."""
    rows, usual = vectors.finder.rows, vectors.lemmas.usual if vectors.lemmas else {}
    pairs = [(rows[form], rows[lemma]) for form, lemma in usual.items() if form in rows and lemma in rows]
    return np.array(pairs, np.int64).reshape(-1, 2)


def pair_cosines(units: Floats, firsts: Ints, seconds: Ints) -> Floats:
    cosines = np.empty(len(firsts), np.float32)
    for batch in batches(len(firsts), _PAIRS_PER_BATCH):
        cosines[batch] = np.einsum("ij,ij->i", units[firsts[batch]], units[seconds[batch]])
    return cosines


def _spelt_alike(vectors: Vectors, lexicon_rows: Ints) -> Ints:
    """Four arrays: words, lexicon words with their stem, the letters in both endings, and the change."""
    spellings = [plain_spelling(vectors, word) for word in vectors.words]
    by_stem = defaultdict(list)
    for row in lexicon_rows.tolist():
        for stem, ending in _cuts(spellings[row], _LONGEST_LEMMA_ENDING):
            by_stem[stem].append((row, ending))
    found = array("i")
    changes: dict[tuple[str, str], int] = {}
    for form in np.setdiff1d(np.arange(len(vectors)), lexicon_rows).tolist():
        for stem, ending in _cuts(spellings[form], _LONGEST_FORM_ENDING):
            for lemma, lemma_ending in by_stem.get(stem, ()):
                # If the endings begin alike, a longer stem has found this pair.
                if not ending or ending[:1] != lemma_ending[:1]:
                    change = changes.setdefault((ending, lemma_ending), len(changes))
                    found.extend((form, lemma, len(ending) + len(lemma_ending), change))
    return np.array(found, np.int32).reshape(-1, 4).T


def _cuts(word: str, longest_ending: int) -> list[tuple[str, str]]:
    shortest = min(len(word), max(len(word) - longest_ending, _SHORTEST_STEM))
    return [(word[:length], word[length:]) for length in range(shortest, len(word) + 1)]


def random_cosines(units: Floats) -> Floats:
    firsts, seconds = np.random.default_rng(0).integers(len(units), size=(2, _RANDOM_PAIRS))
    return np.compress(firsts != seconds, pair_cosines(units, firsts, seconds))
