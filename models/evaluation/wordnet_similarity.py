"""WordNet as a model of word similarity: the best score over two words' synsets."""

from functools import cache, cached_property
from itertools import product
from pathlib import Path

import numpy as np

from wordkiln.arrays import Doubles
from wordkiln.errors import SettingsError
from wordkiln.resources.nltk_data import find_nltk_data
from wordkiln.resources.wordnet import WORDNET_30, omw_lemmas
from wordkiln.resources.wordnet_look_up import WordNetFiles

from .benchmarks import Benchmark
from .taxonomy import Taxonomy

PREFIX = "wordnet:"
_MEASURES = {"path": Taxonomy.path, "wup": Taxonomy.wu_palmer}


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

    @cached_property
    def _files(self) -> WordNetFiles:
        return WordNetFiles(WORDNET_30)

    @cached_property
    def _taxonomy(self) -> Taxonomy:
        return Taxonomy(self._files)

    def scores(self, benchmark: Benchmark) -> Doubles:
        """NaN for a pair with an unknown word."""
        return np.array(list(map(self._score, benchmark.firsts, benchmark.seconds)))

    def _score(self, first: str, second: str) -> float:
        words = ["_".join(word.lower().split()) for word in (first, second)]
        senses = list(map(self._synsets, words))
        if not all(senses):
            return np.nan
        skips = self._skips and words[0] != words[1]
        # NLTK's Wu-Palmer gives some synsets under 1 with themselves. Berlitz et al.'s figures rest on that.
        if not self._skips and set(senses[0]) & set(senses[1]):
            return 1.0
        pairs = (pair for pair in product(*senses) if not (skips and pair[0] == pair[1]))
        return max((self._measure(self._taxonomy, *pair) for pair in pairs), default=0.0)

    def _synsets(self, word: str) -> list[str]:
        if self._lang == "en":
            return self._files.synsets(word)
        # Some wordnets name synsets that WordNet 3.0 lacks.
        return list(filter(self._files.has, _senses(self._lang).get(word, [])))


@cache
def _senses(lang: str) -> dict[str, list[str]]:
    senses: dict[str, list[str]] = {}
    for synset, words in omw_lemmas(lang).items():
        for word in words:
            senses.setdefault(word, []).append(synset)
    return senses
