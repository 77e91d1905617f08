"""WordNet's relations as pairs of lower-cased words, built once and cached."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.formats.shards import read_table, write_table
from wordkiln.resources.fetching import make_once

from .forms import WordForms
from .reading import read_links, read_word_forms, read_wordnet
from .synsets import Wordnet

RELATIONS = ("hypernym", "hyponym", "has-substance", "is-member", "has-part", "synonym", "antonym")
# Links that are never asked about. An ancestor is a hypernym at any height, a near one two or three steps up.
SIDE_LINKS = ("ancestor", "near-ancestor", "instance-of", "similar", "derivation")
_CACHE_VERSION = 2
_SYNSETS_CACHE_VERSION = 1


@dataclass(frozen=True)
class Lexicon:
    description: str
    words: list[str]
    # For each relation, its distinct (source, target) pairs of different words, as indices into `words`.
    pairs: dict[str, Ints]
    side_links: dict[str, Ints] = field(default_factory=dict)
    # What the pairs were derived from, and the language's inflections. Each is read when it is first needed.
    read_wordnet: Callable[[], Wordnet] | None = None
    read_forms: Callable[[], WordForms] | None = None

    def transitive(self) -> "Lexicon":
        """With hypernyms and hyponyms at any distance."""
        if (upward := self.side_links.get("ancestor")) is None:
            return self
        return replace(self, pairs=self.pairs | {"hypernym": upward, "hyponym": upward[:, ::-1]})


def wordnet_file(lang: str) -> Path:
    """The language's synsets in the cache. The first call fetches WordNet, if need be, and reads it."""

    def build(scratch: Path) -> Path:
        np.savez(scratch / "synsets.npz", allow_pickle=False, **read_wordnet(lang).arrays())
        return scratch / "synsets.npz"

    return make_once(f"synsets/{lang}-v{_SYNSETS_CACHE_VERSION}.npz", build)


def load_wordnet(lang: str) -> Wordnet:
    with np.load(wordnet_file(lang)) as arrays:
        return Wordnet.from_arrays(arrays)


def load_word_forms(lang: str) -> WordForms:
    def build(scratch: Path) -> Path:
        np.savez(scratch / "forms.npz", allow_pickle=False, **read_word_forms(lang).arrays())
        return scratch / "forms.npz"

    with np.load(make_once(f"synsets/{lang}-forms-v{_SYNSETS_CACHE_VERSION}.npz", build)) as arrays:
        return WordForms.from_arrays(arrays)


def lexicon_file(lang: str) -> Path:
    """The language's table in the cache. The first call fetches WordNet, if need be, and builds it."""

    def build(scratch: Path) -> Path:
        from .word_pairs import build_table

        write_table(scratch / "table.parquet", build_table(read_links(lang), RELATIONS + SIDE_LINKS))
        return scratch / "table.parquet"

    return make_once(f"lexicon/{lang}-v{_CACHE_VERSION}.parquet", build)


def fetch_lexicon(lang: str) -> Path:
    """Put all that is derived from the language's wordnet in the cache, and give the table's path."""
    path = lexicon_file(lang)
    wordnet_file(lang)
    load_word_forms(lang)
    return path


def load_lexicon(lang: str) -> Lexicon:
    table = read_table(lexicon_file(lang))

    def pairs(name: str) -> Ints:
        targets = table[name].combine_chunks()
        sources = targets.value_parent_indices().to_numpy().astype(np.int32)
        return np.column_stack([sources, targets.flatten().to_numpy()])

    description = (
        "WordNet 3.1" if lang == "en" else "OMW 1.4 over WordNet 3.0, with antonyms projected from English"
    )
    relations, side_links = ({name: pairs(name) for name in names} for names in (RELATIONS, SIDE_LINKS))
    return Lexicon(
        description,
        table["word"].to_pylist(),
        relations,
        side_links,
        read_wordnet=cache(partial(load_wordnet, lang)),
        read_forms=cache(partial(load_word_forms, lang)),
    )
