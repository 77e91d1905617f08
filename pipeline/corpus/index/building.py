"""Indexes a few shards as one segment. `segment.py` says what its arrays are."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.arrays import Flags, Ints, sorted_with_order, starts_of
from wordkiln.formats.mapped import compact, map_arrays, write_arrays
from wordkiln.formats.shards import Strings, Tokens, Trees
from wordkiln.formats.utf8 import bytes_of

from ...grammar.headwords import find_headwords
from ...grammar.names import inverse
from ...grammar.relations import Relations, find_relations
from ..documents import distinct_rows
from ..examples import sentence_flaws
from ..shard import Shard
from .segment import OPENS_SENTENCE, SPACE_AFTER

_TAGS = ("upos", "xpos", "feats")


class _Part(NamedTuple):
    """What one shard adds to a segment."""

    # By attribute, its value for each of the shard's types.
    type_values: dict[str, pa.DictionaryArray]
    types: Ints
    # Those that are joined as they are, and those of labels, which each shard numbers in its own way.
    arrays: dict[str, Ints]
    labels: dict[str, pa.DictionaryArray]


def strings_path(segment: Path) -> Path:
    """Has the segment's own strings until they are merged into the lexicons."""
    return segment.with_suffix(".strings")


def build_segment(shards: Sequence[tuple[Shard, int]], lang: str, is_parsed: bool, path: Path) -> list[Path]:
    """Each shard comes with its number of sentences. Returns the further file that it has written."""
    parts = [_parsed(*each, lang) if is_parsed else _unparsed(*each) for each in shards]
    arrays = {name: np.concatenate([part.arrays[name] for part in parts]) for name in parts[0].arrays}
    labels = {name: _united([part.labels[name] for part in parts]) for name in parts[0].labels}
    values = {name: _united([part.type_values[name] for part in parts]) for name in parts[0].type_values}
    firsts, type_of_own = distinct_rows([column.indices.to_numpy() for column in values.values()])
    offsets = starts_of([len(part.type_values["word"]) for part in parts])
    type_of_own = type_of_own.astype(np.int32)
    types = np.concatenate(
        [type_of_own[at:].take(part.types) for at, part in zip(offsets, parts, strict=False)]
    )
    arrays |= {
        "types": types,
        "postings": sorted_with_order(types)[1].astype(np.int32),
        "posting_starts": starts_of(np.bincount(types, minlength=len(firsts))).astype(np.int32),
        "sentence_starts": starts_of(arrays.pop("lengths")).astype(np.int32),
    }
    if is_parsed:
        arrays["edge_starts"] = starts_of(arrays.pop("edge_counts")).astype(np.int32)
    arrays |= {name: compact(column.indices.to_numpy()) for name, column in labels.items()}
    write_arrays(path, arrays | {f"{name}_names": column.dictionary for name, column in labels.items()})
    write_arrays(strings_path(path), {name: column.take(firsts) for name, column in values.items()})
    return [strings_path(path)]


def describe_segment(path: Path) -> dict[str, str | int]:
    """Its entry in the index's contents."""
    arrays = map_arrays(path)
    sizes = {"bytes": path.stat().st_size, "tokens": len(arrays["types"]), "sentences": len(arrays["flaws"])}
    return {"file": path.name, **sizes}


def _parsed(shard: Shard, sentences: int, lang: str) -> _Part:
    trees = shard.trees(["lemma", *_TAGS])
    headwords, places = find_headwords(trees), np.arange(len(trees.tokens))
    blank = Strings(["_"], np.zeros(len(places), np.int32))
    attributes = {
        "word": trees.tokens.forms,
        "lemma": trees.lemmas,
        "headword": headwords.spellings,
    } | {name: trees.annotations.get(name, blank) for name in _TAGS}
    part = _part(trees.tokens, sentences, attributes, trees.space_after)
    sources, names, targets = _both_ways(find_relations(trees, headwords.carriers, lang), trees)
    part.arrays["head_offsets"] = compact(trees.head_places(places) - places)
    part.arrays["edge_counts"] = compact(np.bincount(sources, minlength=len(places)))
    part.arrays["edge_offsets"] = compact(targets - sources)
    part.labels.update(deprel=trees.labels.to_arrow(), relation=names.to_arrow())
    return part


def _unparsed(shard: Shard, sentences: int) -> _Part:
    tokens = shard.tokens()
    attributes = dict.fromkeys(("word", "headword"), tokens.forms)
    return _part(tokens, sentences, attributes, _spaces_after(tokens, shard.texts()))


def _part(tokens: Tokens, sentences: int, attributes: dict[str, Strings], space_after: Flags) -> _Part:
    firsts, types = distinct_rows([column.ids for column in attributes.values()])
    marks = (space_after * SPACE_AFTER).astype(np.int8)
    marks[tokens.starts[:-1][tokens.lengths > 0]] |= OPENS_SENTENCE
    # The sentences at a shard's end that have no tree have no length either.
    missing = (0, sentences - len(tokens.lengths))
    arrays: dict[str, Ints] = {
        "marks": marks,
        "lengths": np.pad(tokens.lengths, missing),
        "flaws": np.pad(sentence_flaws(tokens), missing).astype(np.int8),
    }
    return _Part(
        {name: column.take(firsts).to_arrow() for name, column in attributes.items()}, types, arrays, {}
    )


def _both_ways(relations: Relations, trees: Trees) -> tuple[Ints, Strings, Ints]:
    """Each relation from each of its ends, once, in the order of the tokens that they leave from."""
    heads, names, dependents = relations
    both = Strings.of(names.table + list(map(inverse, names.table)))
    codes = both.ids[np.concatenate([names.ids, names.ids + len(names.table)])]
    sources, targets = np.concatenate([heads, dependents]), np.concatenate([dependents, heads])
    reach = int(trees.tokens.lengths.max(initial=0))
    keys = (sources.astype(np.int64) * 2 * reach + (targets - sources + reach)) * len(both.table) + codes
    keys, order = sorted_with_order(keys)
    order = order[np.diff(keys, prepend=-1) != 0]
    return sources[order], Strings(both.table, codes[order]), targets[order]


def _spaces_after(tokens: Tokens, texts: list[str]) -> Flags:
    """The shards of tokens do not say, but the sentences show it."""
    text = np.frombuffer(" ".join([*texts, ""]).encode(), np.uint8)
    spaces = np.flatnonzero(text == ord(" "))
    sizes = np.diff(bytes_of(pa.array(tokens.forms.table, pa.string()))[1])
    ends = np.cumsum(sizes[tokens.forms.ids])
    if sizes[tokens.forms.ids].sum() != len(text) - len(spaces):
        # A tokenizer has respelt something.
        return np.ones(len(tokens), np.bool_)
    is_followed = np.zeros(len(text) + 1, np.bool_)
    is_followed[spaces - np.arange(len(spaces))] = True
    return is_followed.take(ends)


def _united(columns: list[pa.DictionaryArray]) -> pa.DictionaryArray:
    """One column, whose dictionary has each string once."""
    strings = pc.dictionary_encode(pa.concat_arrays([column.dictionary for column in columns]))
    ids, offsets = strings.indices.to_numpy(), starts_of([len(column.dictionary) for column in columns])
    own = [ids[at:].take(column.indices.to_numpy()) for at, column in zip(offsets, columns, strict=False)]
    return pa.DictionaryArray.from_arrays(np.concatenate(own), strings.dictionary)
