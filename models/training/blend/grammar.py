"""The last columns of a word's vector: its word class, and how it is inflected."""

from collections.abc import Callable, Sequence
from os.path import commonprefix

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Floats, to_unit_length
from wordkiln.compute.threads import in_order

from ...whitening import fit_whitening, principal_axes, row_slabs, scatter
from .evidence import FITTED_ROWS, Evidence, trust
from .lemmas import Lemmas

# Word class and inflection each take one in this many of the model's dimensions.
_DIMENSIONS_PER_AXIS = 20
# Their lengths, beside a sense of length 1.
_CLASS_LENGTH, _INFLECTION_LENGTH = 0.24, 1.05
_CLASS_WHITENING = 0.5
# With this count, a form's own uses say as much of its inflection as its ending does.
_HALF_TRUSTED_COUNT = 100
_ENDING_LETTERS = 2


def grammar_columns(sources: Sequence[Evidence], lemmas: Lemmas, dim: int, threads: int) -> Floats:
    """A row for each word. Where no word is known to be inflected, it has only the word class."""

    def syntax(rows: slice) -> Floats:
        # Grammar lies in the strongest axes, so their whitening is undone.
        parts = [
            to_unit_length(each.by_word[rows] * each.strengths)
            for each in sources
            if each.by_word and each.strengths is not None
        ]
        return np.hstack(parts)

    def for_all_words(project: Callable[[Floats], Floats]) -> Floats:
        slabs = row_slabs(len(lemmas.words))
        return np.concatenate(list(in_order(lambda rows: project(syntax(rows)), slabs, threads)))

    axes, frequent = dim // _DIMENSIONS_PER_AXIS, syntax(FITTED_ROWS)
    counts = lemmas.word_counts
    whitening = fit_whitening(frequent, trust(counts[FITTED_ROWS]), _CLASS_WHITENING, axes, threads)
    classes = _CLASS_LENGTH * for_all_words(lambda rows: whitening.apply(rows, threads=1))
    if not lemmas.is_inflected.any():
        return classes

    bases = lemmas.base_of_word
    trusted = trust(np.minimum(counts, counts[bases]), _HALF_TRUSTED_COUNT) * lemmas.is_inflected
    fitted = np.flatnonzero((lemmas.is_inflected & (bases < len(frequent)))[FITTED_ROWS])
    differences = (frequent[fitted] - frequent[bases[fitted]]) * np.sqrt(trusted[fitted, None])
    basis = principal_axes(scatter(differences))[1][:, :axes].astype(np.float32)
    places = for_all_words(lambda rows: rows @ basis)
    own = places - places[bases]
    inflections = trusted[:, None] * own + (1 - trusted[:, None]) * _usual_for_ending(own, trusted, lemmas)
    return np.hstack([classes, _INFLECTION_LENGTH * to_unit_length(inflections)], dtype=np.float32)


def _usual_for_ending(inflections: Floats, weights: Floats, lemmas: Lemmas) -> Floats:
    """For each word, the weighted mean over those that add the same ending to their base form."""
    numbers: dict[str, int] = {}
    forms, endings = np.flatnonzero(lemmas.is_inflected), []
    for form, base in zip(forms.tolist(), lemmas.base_of_word[forms].tolist(), strict=True):
        word = lemmas.words[form]
        stem = commonprefix([word, lemmas.words[base]])  # noqa: RUF071
        ending = word.removeprefix(stem)[-_ENDING_LETTERS:]
        endings.append(numbers.setdefault(ending, len(numbers)))
    summing = csr_array((weights[forms], (endings, forms)), shape=(len(numbers), len(inflections)))
    usual = np.zeros_like(inflections)
    # With one more in the divisor, an ending that few words have is drawn towards zero.
    usual[forms] = (summing @ inflections / (summing.sum(axis=1) + 1)[:, None])[endings]
    return usual
