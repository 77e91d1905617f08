"""Trains the synset ranker for a placer, or reads it from the cache."""

from collections.abc import Sequence, Set
from pathlib import Path

import numpy as np

from wordkiln.errors import SettingsError
from wordkiln.formats.fingerprints import checksum

from ...vectors import Vectors
from ...wordnet.hiding import Hider
from ...wordnet.lexicon import wordnet_file
from ...wordnet.synsets import Wordnet
from ..candidates import Candidates
from ..fit_cache import cached, fit_key
from ..fit_folder import read_arrays
from ..options import FEWEST_RANKER_WORDS
from ..ranker.calibration import calibration_split
from ..ranker.metric import sibling_axes
from ..ranker.space import Space
from ..ranker.synsets.model import SynsetRanker
from ..ranker.synsets.training import train_synset_ranker

_WORDS = 15_000
_ARRAYS = "synsets.npz"


def fit_network(
    vectors: Vectors, hider: Hider, typical: Set[str], unseen: list[str], hidden: Sequence[str]
) -> SynsetRanker:
    """It learns first from `typical` words, and never from `unseen` ones. `hider` lacks the `hidden`."""

    def candidates_in(wordnet: Wordnet) -> Candidates:
        return Candidates(vectors, vectors.rows(wordnet.words))

    def fit() -> SynsetRanker:
        candidates = candidates_in(hider.wordnet)
        if len(candidates) < FEWEST_RANKER_WORDS:
            raise SettingsError(
                f"The vectors have only {len(candidates)} of WordNet's words, and {FEWEST_RANKER_WORDS} are "
                "needed. Use a larger corpus, and check its language."
            )
        generator = np.random.default_rng(0)
        for_calibration = calibration_split(len(candidates), generator)
        for_calibration |= np.isin(np.arange(len(candidates)), candidates.numbers(unseen))
        space = Space(candidates, sibling_axes(candidates, hider.wordnet, for_calibration, generator))
        return train_synset_ranker(
            hider,
            space,
            generator,
            for_calibration=for_calibration,
            count=_WORDS,
            typical=typical,
            unseen=set(unseen),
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

    wordnet = checksum(wordnet_file(hider.wordnet.lang))
    key = fit_key(vectors, [__name__], wordnet, sorted(typical), unseen, list(hidden))
    return cached(key, fit, save, load)
