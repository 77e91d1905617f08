"""A language's wordnet, which is read once and cached, and its relations as pairs of lower-cased words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.resources.fetching import make_once

from .reading import read_wordnet
from .synsets import Wordnet
from .word_pairs import word_links

RELATIONS = ("hypernym", "hyponym", "has-substance", "is-member", "has-part", "synonym", "antonym")
_CACHE_VERSION = 2


@dataclass(frozen=True)
class Lexicon:
    description: str
    words: list[str]
    # For each relation, its distinct (source, target) pairs of different words, as indices into `words`.
    pairs: dict[str, Ints]
    # What the pairs were derived from.
    wordnet: Wordnet | None = None

    @classmethod
    def of(cls, wordnet: Wordnet) -> Self:
        remark = "" if wordnet.lang == "en" else ", with antonyms projected from English"
        return cls(wordnet_name(wordnet.lang) + remark, wordnet.words, _pairs(wordnet, RELATIONS), wordnet)

    def transitive(self) -> Self:
        """With hypernyms and hyponyms at any distance."""
        if self.wordnet is None:
            return self
        upward = _pairs(self.wordnet, ["ancestor"])["ancestor"]
        return replace(self, pairs=self.pairs | {"hypernym": upward, "hyponym": upward[:, ::-1]})


def wordnet_name(lang: str) -> str:
    return "WordNet 3.1" if lang == "en" else "OMW 1.4 over WordNet 3.0"


def wordnet_file(lang: str) -> Path:
    """The language's synsets in the cache. The first call fetches WordNet, if need be, and reads it."""

    def build(scratch: Path) -> Path:
        np.savez(scratch / "synsets.npz", allow_pickle=False, **read_wordnet(lang).arrays())
        return scratch / "synsets.npz"

    return make_once(f"synsets/{lang}-v{_CACHE_VERSION}.npz", build)


def load_wordnet(lang: str) -> Wordnet:
    with np.load(wordnet_file(lang)) as arrays:
        return Wordnet.from_arrays(arrays)


def load_lexicon(lang: str) -> Lexicon:
    return Lexicon.of(load_wordnet(lang))


def _pairs(wordnet: Wordnet, relations: Sequence[str]) -> dict[str, Ints]:
    size = len(wordnet.words)
    links = word_links(wordnet, relations, np.arange(size), size)
    return {name: np.column_stack(each.nonzero()) for name, each in links.items()}
