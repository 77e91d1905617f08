"""Where in WordNet a new word or term belongs: under which synsets, and in which."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordkiln.arrays import Floats, Ints
from wordkiln.errors import SettingsError
from wordkiln.formats.fingerprints import checksum

from ..vectors import Vectors
from ..wordnet.hiding import Hider
from ..wordnet.lexicon import load_wordnet, wordnet_file
from ..wordnet.synsets import PARTS_OF_SPEECH, Synset, Wordnet
from .candidates import Candidates, best_first
from .fit_cache import cached, fit_key
from .fit_folder import read_arrays
from .options import FEWEST_RANKER_WORDS
from .pair_files import as_word
from .ranker.calibration import calibration_split
from .ranker.evidence import require_unrefined
from .ranker.metric import sibling_axes
from .ranker.space import Space
from .ranker.synsets.features import Headword
from .ranker.synsets.model import HYPERNYM, OWN, SynsetRanker
from .ranker.synsets.training import train_synset_ranker

_WORDS = 15_000
_TERMS_PER_BATCH = 250
_ARRAYS = "synsets.npz"


class Guess(NamedTuple):
    synset: Synset
    # That it is right, as measured on words that were taken out of WordNet.
    probability: float


@dataclass(frozen=True)
class Placement:
    term: Headword
    # Best first. Adjectives and adverbs have none.
    hypernyms: list[Guess]
    # The synset that the term is likeliest to be a new word for, however unlikely that is.
    synset: Guess | None


@dataclass(frozen=True, eq=False)
class Placer:
    ranker: SynsetRanker

    def place(self, terms: Iterable[Headword], top: int = 5) -> list[Placement]:
        """A term may have capitals and spaces. One with no vector is known by its parts and spelling."""
        given, placements = list(terms), []
        for term in given:
            if term.part_of_speech not in (None, *PARTS_OF_SPEECH):
                raise SettingsError(f"{term.text}: its part of speech must be n, v, a or r.")
        for start in range(0, len(given), _TERMS_PER_BATCH):
            batch = given[start : start + _TERMS_PER_BATCH]
            ranked = self.ranker.rank([Headword(as_word(term.text), term.part_of_speech) for term in batch])
            for term, synsets, probabilities in zip(batch, *ranked, strict=True):
                own = self._guesses(synsets, probabilities[:, OWN], 1)
                hypernyms = self._guesses(synsets, probabilities[:, HYPERNYM], top)
                placements.append(Placement(term, hypernyms, own[0] if own else None))
        return placements

    def _guesses(self, synsets: Ints, probabilities: Floats, count: int) -> list[Guess]:
        return [
            Guess(self.ranker.wordnet.synset(synsets[place]), float(probabilities[place]))
            for place in best_first(probabilities[None], count)[0]
            if probabilities[place] > 0
        ]


def fit_placer(
    vectors: Vectors, lang: str, *, typical: Iterable[str] = (), hidden: Sequence[str] = ()
) -> Placer:
    """Fit on the language's wordnet, or read the fit from the cache.

    The `hidden` words are taken out of the wordnet first, with their synsets, so that they can be a test.

    `typical` are words and terms like those that will be placed, such as a corpus's. It learns first from
    those that the wordnet has: a term in common use is less often a kind of its head than a rare one is.
    """
    preferred = frozenset(map(as_word, typical))

    def candidates_in(wordnet: Wordnet) -> Candidates:
        return Candidates(vectors, vectors.rows(wordnet.words))

    def fit() -> SynsetRanker:
        hider = Hider(load_wordnet(lang))
        if hidden:
            hider = Hider(hider.without(hidden).compacted())
        candidates = candidates_in(hider.wordnet)
        if len(candidates) < FEWEST_RANKER_WORDS:
            raise SettingsError(
                f"The vectors have only {len(candidates)} of WordNet's words, and {FEWEST_RANKER_WORDS} are "
                "needed. Use a larger corpus, and check its language."
            )
        generator = np.random.default_rng(0)
        for_calibration = calibration_split(len(candidates), generator)
        space = Space(candidates, sibling_axes(candidates, hider.wordnet, for_calibration, generator))
        return train_synset_ranker(
            hider, space, generator, for_calibration=for_calibration, count=_WORDS, typical=preferred
        )

    def save(ranker: SynsetRanker, folder: Path) -> None:
        space = ranker.features.space
        folder.mkdir()
        np.savez(
            folder / _ARRAYS, allow_pickle=False, axes=space.axes, traits=space.traits, **ranker.arrays()
        )

    def load(folder: Path) -> SynsetRanker:
        arrays = read_arrays(folder / _ARRAYS)
        space = Space(candidates_in(SynsetRanker.wordnet_in(arrays)), arrays["axes"], arrays["traits"])
        return SynsetRanker.from_arrays(space, arrays)

    require_unrefined(vectors)
    key = fit_key(vectors, [__name__], checksum(wordnet_file(lang)), sorted(preferred), list(hidden))
    return Placer(cached(key, fit, save, load))
