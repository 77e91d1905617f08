"""Estimates which of a wordnet's senses a corpus gives each word, and whether it gives it any."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from wordkiln.arrays import Doubles, Flags, Floats, Ints

from ..vectors import UNKNOWN, Vectors
from ..wordnet.matrices import pair_matrix
from ..wordnet.synsets import PARTS_OF_SPEECH, Wordnet
from .calibration import Calibration, decoys_for
from .candidates import Candidates, find_candidates
from .evidence import Evidence
from .usage import WordUsage

# SemCor's counts are of other text, so they are flattened a little.
_PRIOR_POWER = 0.8
# The wordnet's parts of speech count as this many tagged uses, and keep the share that a tagger gets wrong.
_EXPECTED_USES, _TAG_ACCURACY = 2, 0.97
# The calibration tries the words between these ranks, and this many of the later ones.
_FREQUENT_RANKS, _LATER_WORDS = (100, 3000), 2000
# A word is rare in everyday text if SemCor has its senses less often than this.
_EVERYDAY_USES = 3


@dataclass(frozen=True, eq=False)
class SenseEstimate:
    """Each array has a row for each of `words`."""

    words: list[str]
    wordnet: Wordnet
    # By the wordnet's synsets: the share of each sense, given that one fits. It has those of the word's
    # lemmas too. A row adds up to 1, or is empty if the wordnet has neither the word nor a lemma.
    weights: csr_array
    # The same shares, summed by the wordnet's words: nearly all of `banks` is `bank`.
    entries: csr_array
    # The probability that the word's main use is none of those senses. It is 1 for an empty row, and 0 if
    # the word has no vector to tell by.
    none_fits: Floats
    # Of the whole corpus: 1 if its frequent words are everyday ones, and down to 0 if they are a field's.
    generality: float
    # 1 if the vectors tell senses apart well, and down to 0 for those of a tiny corpus or random numbers.
    reliability: float

    @property
    def is_known(self) -> Flags:
        return np.asarray(np.diff(self.weights.indptr) > 0)

    def senses(self, word: str, part_of_speech: str | None = None) -> list[tuple[int, float]]:
        """One of `words`' synsets with their shares, best first, or only those of `n`, `v`, `a` or `r`."""
        cells = slice(*self.weights.indptr[self._places[word] :][:2])
        synsets, weights = self.weights.indices[cells], self.weights.data[cells]
        if part_of_speech:
            is_kept = self.wordnet.parts_of_speech[synsets] == PARTS_OF_SPEECH.index(part_of_speech)
            synsets, weights = synsets[is_kept], weights[is_kept]
        return [
            (int(synsets[at]), float(weights[at] / weights.sum()))
            for at in np.argsort(-weights, kind="stable")
        ]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}


def estimate_senses(
    vectors: Vectors,
    wordnet: Wordnet,
    words: Sequence[str] | None = None,
    usage: WordUsage | None = None,
    unlinked: Sequence[tuple[str, str]] = (),
    unheard: Sequence[str] = (),
) -> SenseEstimate:
    """Weigh the senses of these words, or of all the model's. A word's result does not depend on the others.

    Args:
        vectors: Any vectors of the corpus, with the most frequent word first.
        wordnet: That of their language.
        words: Any forms. Ask for many at once, since most of the work is shared.
        usage: The run's tags and sentences, if there is a run.
        unlinked: Pairs of words whose link in the wordnet must not be used, such as a benchmark's.
        unheard: Words whose vectors must say nothing of other words' senses, such as a test's.
    """
    asked = list(vectors.words if words is None else words)
    sampled = _sampled_words(vectors)
    found = find_candidates(vectors, wordnet, sampled + asked)
    # From here on, a word's number counts only those that have a sense. The sampled ones come first.
    known, numbers = np.unique(found.words, return_inverse=True)
    candidates = found._replace(words=numbers)
    known_words = np.array(sampled + asked, object)[known].tolist()
    rows = np.array(list(map(vectors.finder.answering_row, known_words)), np.int64)

    evidence = Evidence(vectors, wordnet, usage, unlinked, unheard)
    uses = evidence.uses_of(known_words)
    priors = _priors(candidates, wordnet, usage, rows)
    scores = evidence.scores(uses, candidates).astype(np.float64)
    fits = np.log(np.bincount(numbers, priors * np.exp(scores)))

    size = int(np.searchsorted(known, len(sampled)))
    sample = Candidates._make(each[numbers < size] for each in candidates)
    decoy_scores = evidence.scores(uses, _with_decoys(sample, wordnet, size))
    decoy_fits = np.log(
        np.bincount(sample.words, priors[numbers < size] * np.exp(decoy_scores, dtype=np.float64))
    )
    calibration = Calibration.fitted(
        fits[:size], decoy_fits, rows[:size], _special_share(sample, wordnet, rows[:size])
    )

    none_fits = np.ones(len(sampled) + len(asked), np.float32)
    none_fits[known] = calibration.none_fits(fits, np.where(rows == UNKNOWN, len(vectors), rows))
    none_fits[known] *= uses.directions.any(axis=1)
    odds = priors * np.exp(calibration.reliability * scores)
    places, shares = found.words - len(sampled), odds / np.bincount(numbers, odds)[numbers]
    return SenseEstimate(
        words=asked,
        wordnet=wordnet,
        weights=pair_matrix(places, found.synsets, (len(asked), len(wordnet)), shares),
        entries=pair_matrix(places, found.entries, (len(asked), len(wordnet.words)), shares),
        none_fits=none_fits[len(sampled) :],
        generality=calibration.generality,
        reliability=calibration.reliability,
    )


def _sampled_words(vectors: Vectors) -> list[str]:
    first, end = _FREQUENT_RANKS
    later = np.unique(np.geomspace(end, max(len(vectors), end), _LATER_WORDS, endpoint=False, dtype=int))
    return vectors.words[first:end] + [vectors.words[rank] for rank in later[later < len(vectors)].tolist()]


def _with_decoys(sample: Candidates, wordnet: Wordnet, size: int) -> Candidates:
    """The same senses, each given to its word's decoy."""
    parts = pair_matrix(
        sample.words, wordnet.parts_of_speech[sample.synsets], (size, len(PARTS_OF_SPEECH)), sample.priors
    )
    return sample._replace(words=decoys_for(parts.toarray().argmax(axis=1))[sample.words])


def _special_share(sample: Candidates, wordnet: Wordnet, rows: Ints) -> float:
    """Of the model's frequent words, the share that is rare in everyday text, as are all their lemmas."""
    is_everyday = (
        np.bincount(wordnet.senses[:, 1], wordnet.senses[:, 3], len(wordnet.words)) >= _EVERYDAY_USES
    )
    is_special = np.bincount(sample.words, is_everyday[sample.entries], len(rows)) == 0
    is_frequent = rows < _FREQUENT_RANKS[1]
    return float(is_special[is_frequent].sum() / max(is_frequent.sum(), 1))


def _priors(candidates: Candidates, wordnet: Wordnet, usage: WordUsage | None, rows: Ints) -> Doubles:
    """Each sense's share of its word's use by the wordnet's counts and, where the run has any, by its tags.

    They add up to less than 1 if the corpus gives the word a part of speech that the wordnet does not.
    """
    words, counts = candidates.words, candidates.priors.astype(np.float64) ** _PRIOR_POWER
    priors = counts / np.bincount(words, counts)[words]
    if usage is None:
        return np.asarray(priors)
    tags = usage.parts_of_speech[rows] * (rows != UNKNOWN)[:, None]
    parts = wordnet.parts_of_speech[candidates.synsets]
    kinds = words * len(PARTS_OF_SPEECH) + parts
    expected = np.bincount(kinds, priors)[kinds]
    shares = (tags[words, parts] + _EXPECTED_USES * expected) / (tags.sum(axis=1)[words] + _EXPECTED_USES)
    return np.asarray(priors / expected * (_TAG_ACCURACY * shares + (1 - _TAG_ACCURACY) * expected))
