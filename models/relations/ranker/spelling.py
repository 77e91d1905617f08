"""What words' spellings share, as in happy and unhappy, careful and careless, or boat and sailboat."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import distance, process

from wordkiln.arrays import Floats, Ints

_SHORTEST_STEM = 3
_LONGEST_ENDING = 4
_LOOK_ALIKES = 40


class Spellings:
    def __init__(self, words: list[str]) -> None:
        self._words = np.array(words, object)
        self.numbers = {word: number for number, word in enumerate(words)}
        self.forwards = SortedWords(words)
        self.backwards = SortedWords([word[::-1] for word in words])

    def relatives(self, word: str) -> Ints:
        """The words that start like this one, that end with it, or that it ends with."""
        if len(word) < _SHORTEST_STEM:
            return np.empty(0, np.int64)
        tails = (word[start:] for start in range(1, len(word) - _SHORTEST_STEM + 1))
        stem = word[: max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM + 1)]
        inside = np.array([self.numbers[tail] for tail in tails if tail in self.numbers], np.int64)
        return np.unique(np.r_[inside, self.forwards.starting(stem), self.backwards.starting(word[::-1])])

    def shared_endings(self, terms: Sequence[str], words: Ints) -> Ints:
        """How many last letters each term shares with each word in its row."""
        return _shared_letters(terms, self._words[words], distance.Postfix.similarity)

    def shared(self, words: list[str], chosen: Ints) -> Floats:
        """For each word and each chosen one: the edit similarity, and how much of each end is common."""
        sides = np.repeat(np.array(words, object), chosen.shape[1]), self._words[chosen.ravel()]
        lengths = [np.fromiter(map(len, side), np.int64).clip(1) for side in sides]
        shared = [process.cpdist(*sides, scorer=distance.Levenshtein.normalized_similarity)]
        for end in (distance.Prefix, distance.Postfix):
            common = process.cpdist(*sides, scorer=end.similarity)
            shared.append(np.minimum(common, 8))
            for length in lengths:
                shared += [common / length, common == length, (common > 2) & (length - common <= 3)]
        return np.stack(shared, axis=1, dtype=np.float32).reshape(*chosen.shape, -1)


class SortedWords:
    """Words in alphabetical order, to find those that open alike. It answers with their original numbers."""

    def __init__(self, words: list[str]) -> None:
        self._order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
        self._words = [words[number] for number in self._order]
        self._array = np.array(self._words, object)

    def starting(self, prefix: str) -> Ints:
        return self._order[bisect_left(self._words, prefix) : bisect_left(self._words, prefix + "\U0010ffff")]

    def around(self, terms: Sequence[str]) -> tuple[Ints, Ints]:
        """For each term, the words on both sides of its place, and how many first letters each shares."""
        middles = np.array([bisect_left(self._words, term) for term in terms])
        places = (middles[:, None] + np.arange(-_LOOK_ALIKES, _LOOK_ALIKES)) % len(self._words)
        shared = _shared_letters(terms, self._array[places], distance.Prefix.similarity)
        # A word that WordNet never had is not part of any of its compounds.
        shared[shared == np.array(list(map(len, terms)))[:, None]] = 0
        return self._order[places], shared


def _shared_letters(terms: Sequence[str], words: np.ndarray, scorer: Callable[..., int]) -> Ints:
    repeated = np.repeat(np.array(terms, object), words.shape[1])
    return process.cpdist(repeated, words.ravel(), scorer=scorer).reshape(words.shape).astype(np.int64)
