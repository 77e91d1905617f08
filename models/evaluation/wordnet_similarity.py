"""WordNet as a model of word similarity: the best score over two words' synsets."""

import warnings
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from wordkiln.arrays import Doubles
from wordkiln.errors import ResourceError, SettingsError
from wordkiln.resources.nltk_data import find_nltk_data
from wordkiln.resources.wordnet import WORDNET_30, omw_lemmas

from .benchmarks import Benchmark

PREFIX = "wordnet:"
# The methods of NLTK's synsets.
_MEASURES = {"path": "path_similarity", "wup": "wup_similarity"}


def fetch_baseline(lang: str) -> Path:
    """Have at hand what `WordNetModel` reads: WordNet 3.0 and, except in English, the language's words."""
    if lang != "en":
        _senses(lang)
    return Path(str(find_nltk_data(WORDNET_30)))


class WordNetModel:
    """On WordNet 3.0, which the Open Multilingual Wordnet follows."""

    def __init__(self, name: str, lang: str, skip_shared_synsets: bool) -> None:
        if name.removeprefix(PREFIX) not in _MEASURES:
            raise SettingsError(f"There is no model {name!r}. Choose wordnet:path or wordnet:wup.")
        self._measure = _MEASURES[name.removeprefix(PREFIX)]
        self._lang, self._skips = lang, skip_shared_synsets

    def scores(self, benchmark: Benchmark) -> Doubles:
        """NaN for a pair with an unknown word."""
        from nltk.corpus.reader.wordnet import WordNetError

        from wordkiln.resources.nltk_wordnet import open_wordnet

        with warnings.catch_warnings():
            # NLTK only warns of a synset that is not in its files.
            warnings.filterwarnings("error", "No WordNet synset found")
            try:
                wordnet = open_wordnet(WORDNET_30)
                pairs = zip(benchmark.firsts, benchmark.seconds, strict=True)
                return np.array([self._score(wordnet, *pair) for pair in pairs])
            except (UserWarning, WordNetError, StopIteration, ValueError) as error:
                folder = find_nltk_data(WORDNET_30)
                raise ResourceError(f"{folder}: damaged. Remove it to have it fetched.") from error

    def _score(self, wordnet: Any, first: str, second: str) -> float:
        words = ["_".join(word.lower().split()) for word in (first, second)]
        senses = [self._synsets(wordnet, word) for word in words]
        if not all(senses):
            return np.nan
        skips = self._skips and words[0] != words[1]
        # NLTK's Wu-Palmer gives some synsets under 1 with themselves. Berlitz et al.'s figures rest on that.
        if not self._skips and set(senses[0]) & set(senses[1]):
            return 1.0
        pairs = (pair for pair in product(*senses) if not (skips and pair[0] == pair[1]))
        return max((getattr(one, self._measure)(other) or 0.0 for one, other in pairs), default=0.0)

    def _synsets(self, wordnet: Any, word: str) -> list[Any]:
        if self._lang == "en":
            return list(wordnet.synsets(word))
        synsets = []
        for key in _senses(self._lang).get(word, []):
            # Some wordnets name synsets that WordNet 3.0 lacks.
            with suppress(UserWarning):
                synsets.append(wordnet.of2ss(key))
        return synsets


@cache
def _senses(lang: str) -> dict[str, list[str]]:
    senses: dict[str, list[str]] = {}
    for synset, words in omw_lemmas(lang).items():
        for word in words:
            senses.setdefault(word, []).append(synset)
    return senses
