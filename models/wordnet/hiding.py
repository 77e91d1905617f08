"""Takes words out of WordNet so that they are as new to it as a word that it never had."""

from collections.abc import Iterable

import numpy as np

from wordkiln.arrays import Flags

from .forms import FormIndex, look_alike
from .synsets import Wordnet

# Of a fold of training words, every other one is hidden with its synsets, and the rest alone.
# So folds and batches must all start at an even place.
WHOLE, ALONE = slice(0, None, 2), slice(1, None, 2)


class Hider:
    def __init__(self, wordnet: Wordnet) -> None:
        self.wordnet = wordnet
        self._forms = FormIndex(wordnet.forms, wordnet.words)
        # From each word to its synsets, and back.
        self.senses = wordnet.word_senses()
        self._members = self.senses.T.tocsr()

    def without(self, whole: Iterable[str], alone: Iterable[str] = ()) -> Wordnet:
        """The words in `whole` take their synsets with them, as new meanings would.

        Those in `alone` leave their synonyms in place, as new words for old meanings would.
        """
        with_synsets = self._flags(whole)
        return self.wordnet.without(with_synsets | self._flags(alone, with_look_alikes=True), with_synsets)

    def _flags(self, words: Iterable[str], with_look_alikes: bool = False) -> Flags:
        flags = np.zeros(len(self.wordnet.words), np.bool_)
        found = np.array([number for word in words for number in self._forms.forms_of(word)], np.int64)
        flags[found] = True
        if with_look_alikes:
            spelled = self.wordnet.words
            for at, synonym in zip(*(self.senses[found] @ self._members).nonzero(), strict=True):
                flags[synonym] |= look_alike(spelled[found[at]], spelled[synonym])
        return flags
