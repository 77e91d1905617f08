"""From words and contexts to their ids in a vocabulary."""

from itertools import compress, count, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordkiln.arrays import Flags, Ints, sorted_with_order
from wordkiln.formats.array_files import read_table
from wordkiln.formats.counts import SENTENCE_END, Vocabulary
from wordkiln.formats.shards import Strings, Tokens, Trees

from ..contexts.recipes import PairSettings
from ..contexts.triples import extract_triples

# Not in the vocabulary, and not yet in the cache.
_UNKNOWN, _UNCACHED = -1, -2
# Few enough that `sorted_with_order` has room beside a key, and more than any vocabulary needs.
_WORD_BITS = 28
_CACHED_FORMS = 300_000


class WordIds:
    """Maps tokens, as they are spelt, to ids in a vocabulary."""

    def __init__(self, path: Path) -> None:
        vocabulary = Vocabulary.read(path)
        self._ids = dict(zip(vocabulary.names, count()))
        self._normalize = vocabulary.rule.normalize
        self._of_form: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def of_word(self, word: str) -> int:
        """Of a word that is already normalised."""
        return self._ids.get(word, _UNKNOWN)

    def __call__(self, forms: Strings) -> Ints:
        if len(self._of_form) > _CACHED_FORMS:
            self._of_form.clear()
        ids = np.fromiter(map(self._of_form.get, forms.table, repeat(_UNCACHED)), np.int32, len(forms.table))
        uncached = list(compress(forms.table, (ids == _UNCACHED).tolist()))
        found = list(map(self._ids.get, map(self._normalize, uncached), repeat(_UNKNOWN)))
        ids[ids == _UNCACHED] = found
        self._of_form.update(zip(uncached, found, strict=True))
        return ids.take(forms.ids)


class ContextKeys:
    """Numbers contexts without building their names: a key packs a relation's number above a word's id."""

    def __init__(self) -> None:
        self._relations: dict[str, int] = {}

    def pack(self, relations: Strings, word_ids: Ints) -> Ints:
        numbers = [self._relations.setdefault(name, len(self._relations)) for name in relations.table]
        return (np.array(numbers, np.int64) << _WORD_BITS).take(relations.ids) | word_ids

    def unpack(self, keys: Ints) -> dict[str, Any]:
        relations = Strings(list(self._relations), keys >> _WORD_BITS)
        return {"relation": relations.to_arrow(), "word_id": (keys & (2**_WORD_BITS - 1)).astype(np.int32)}


class ContextIds(ContextKeys):
    """Finds contexts in a vocabulary of them."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        kept = self._keys_in(path)
        # The sentinel gives every search a place to land.
        self._ids = np.append(np.argsort(kept), _UNKNOWN).astype(np.int32)
        self._sorted = np.append(kept[self._ids[:-1]], np.iinfo(np.int64).max)

    def __call__(self, keys: Ints) -> Ints:
        # In order, the searches stay in the cache.
        sorted_keys, order = sorted_with_order(keys)
        places, ids = np.searchsorted(self._sorted, sorted_keys), np.empty(len(keys), np.int32)
        ids[order] = np.where(self._sorted[places] == sorted_keys, self._ids[places], _UNKNOWN)
        return ids

    def encode(self, counted: Path, pairs: Ints) -> Ints:
        """Renumber the pairs that `count_contexts` gave, less those whose context is under the minimum."""
        pairs[:, 1] = self(self._keys_in(counted)).take(pairs[:, 1])
        return pairs.compress(pairs[:, 1] != _UNKNOWN, axis=0)

    def _keys_in(self, path: Path) -> Ints:
        table = read_table(path, ["relation", "word_id"])
        return self.pack(Strings.from_arrow(table["relation"]), table["word_id"].to_numpy())


class KeyedPairs(NamedTuple):
    word_ids: Ints
    context_keys: Ints
    # The token that is each pair's word.
    tokens: Ints


def find_pairs(trees: Trees, word_ids: WordIds, keys: ContextKeys, settings: PairSettings) -> KeyedPairs:
    """The pairs of which both words are in the vocabulary."""
    triples = extract_triples(trees, settings)
    ids = word_ids(trees.words(settings.lemmas).forms)
    words, others = ids.take(triples.words), ids.take(triples.others)
    known = np.flatnonzero((words != _UNKNOWN) & (others != _UNKNOWN))
    return KeyedPairs(
        word_ids=words.take(known),
        context_keys=keys.pack(triples.relations, others).take(known),
        tokens=triples.words.take(known),
    )


def encode_tokens(tokens: Tokens, word_ids: WordIds) -> Ints:
    ids = word_ids(tokens.forms)
    ends = tokens.starts[1:]
    kept: Flags = np.insert(ids != _UNKNOWN, ends, True)
    return np.insert(ids, ends, SENTENCE_END)[kept]
