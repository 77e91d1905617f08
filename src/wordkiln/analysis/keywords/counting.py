"""Counts words, lemmas or terms in each unit of a design, and finds an example of each."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from wordkiln.analysis.design.design import Design, Part
from wordkiln.analysis.design.spans import NO_UNIT
from wordkiln.analysis.keywords.items import NO_ITEM, Inventory, TokenInventory
from wordkiln.analysis.keywords.terms import TermInventory
from wordkiln.analysis.runner import Runner
from wordkiln.analysis.terms.finder import find_terms, term_settings
from wordkiln.arrays import Ints, starts_of
from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import in_order
from wordkiln.pipeline.corpus.examples import MOST_FLAWS, quotation
from wordkiln.pipeline.corpus.index.segment import Segment
from wordkiln.pipeline.corpus.index.spelling import spelt
from wordkiln.pipeline.corpus.reader import Corpus

# From a corpus and a fingerprint of the work, as a `RunnerFactory` is from the fingerprint alone.
Running = Callable[[Corpus, str], AbstractContextManager[Runner]]


class Kind(NamedTuple):
    needs_trees: bool
    # One for each part of a design. The flag says that their words were cut differently.
    inventories: Callable[[list[Part], bool, Running], Sequence[Inventory]]


def _words(parts: list[Part], is_mixed: bool, _: Running) -> Sequence[Inventory]:
    return [TokenInventory(part.index, "word", skips_hyphenated=is_mixed) for part in parts]


def _lemmas(parts: list[Part], *_: object) -> Sequence[Inventory]:
    return [TokenInventory(part.index, "lemma") for part in parts]


def _terms(parts: list[Part], _: bool, running: Running) -> Sequence[Inventory]:
    """What is a term in either corpus is counted in both."""
    found = [find_terms(part.corpus, partial(running, part.corpus)) for part in reversed(parts)]
    terms = [term for own in found for term in own.values()]
    return [TermInventory(part.index, terms, term_settings(part.corpus).rule) for part in parts]


KINDS = {"words": Kind(False, _words), "lemmas": Kind(True, _lemmas), "terms": Kind(False, _terms)}
# An example with no more flaws than this ends the search for a better one.
_FEW_FLAWS = 1


class Example(NamedTuple):
    text: str
    document: str


class ItemCounts:
    """The items that have `min_count` uses in all groups together. `counts` has a row for each unit."""

    def __init__(self, design: Design, kind: str, min_count: int, running: Running) -> None:
        self._design = design
        self.is_mixed = len({part.index.has_trees for part in design.parts}) > 1
        self._inventories = KINDS[kind].inventories(design.parts, self.is_mixed, running)
        spellings, self._numbers = _frequent(self._inventories, min_count)
        counts = self._count(len(spellings))
        # The inventories' frequencies include text that is in no group.
        self._kept = np.flatnonzero(counts.sum(axis=0) >= min_count)
        self._counted = len(spellings)
        self.counts = counts if len(self._kept) == len(spellings) else counts[:, self._kept]
        self.spellings: list[str] = spellings.take(self._kept).to_pylist()

    def examples(self, items: Ints, groups: Ints) -> list[Example]:
        """For each item, a good sentence from the group beside it."""
        rows = np.full((len(self._design.names) + 1, self._counted + 1), -1, np.int32)
        rows[groups, self._kept[items]] = np.arange(len(items))
        flaws = np.full(len(items), MOST_FLAWS + 1)
        # For each row: its part, its segment, and its sentence there.
        places = np.full((len(items), 3), -1)
        for number, part in enumerate(self._design.parts):
            for segment in part.index.scan("find examples"):
                is_open = np.zeros(self._counted + 1, np.bool_)
                is_open[self._kept[items[flaws > _FEW_FLAWS]]] = True
                if not is_open.any():
                    break
                numbers = self._numbers[number]
                tokens, own = self._inventories[number].uses(
                    segment, np.where(is_open[numbers], numbers, NO_ITEM)
                )
                tokens, own = tokens[own != NO_ITEM], own[own != NO_ITEM]
                units = part.spans.units_of_tokens(segment, tokens)
                own = rows[np.append(self._design.groups, -1)[units], own]
                own_flaws, sentences = _best_sentences(segment, tokens[own >= 0], own[own >= 0], len(items))
                better = np.flatnonzero(own_flaws < flaws)
                flaws[better] = own_flaws[better]
                places[better, :2], places[better, 2] = (number, segment.number), sentences[better]
        return self._quoted(items, places)

    def _quoted(self, items: Ints, places: Ints) -> list[Example]:
        found = [Example("", "")] * len(items)
        for part, number in np.unique(places[places[:, 0] >= 0, :2], axis=0):
            index = self._design.parts[part].index
            segment, rows = (
                index.segments[number],
                np.flatnonzero((places[:, :2] == (part, number)).all(axis=1)),
            )
            sentences = places[rows, 2]
            texts = spelt(segment, segment.sentence_starts[sentences], segment.sentence_starts[sentences + 1])
            documents = index.documents.of_sentences(sentences + segment.first_sentence).tolist()
            names = {document: index.documents.name(document) for document in set(documents)}
            for row, text, document in zip(rows.tolist(), texts.to_pylist(), documents, strict=True):
                found[row] = Example(quotation(text, [self.spellings[items[row]]]), names[document])
        return found

    def _count(self, items: int) -> sparse.csr_array:
        units, rows = [], []
        for part, inventory, numbers in zip(
            self._design.parts, self._inventories, self._numbers, strict=True
        ):
            count = partial(_count_segment, part, inventory, numbers, items)
            for own_units, own_rows in in_order(count, part.index.scan("count"), usable_cores()):
                units.append(own_units)
                rows.append(own_rows)
        return _summed(sparse.vstack(rows, format="csr"), np.concatenate(units), len(self._design.sizes))


def _frequent(inventories: Sequence[Inventory], min_count: int) -> tuple[pa.Array, list[Ints]]:
    """The spellings that have enough uses and, for each inventory's items, their places among those."""
    encoded = pc.dictionary_encode(pa.concat_arrays([each.spellings for each in inventories]))
    ids, frequencies = encoded.indices.to_numpy(), np.concatenate([each.frequencies for each in inventories])
    is_kept = np.bincount(ids, frequencies) >= min_count
    is_kept &= pc.not_equal(encoded.dictionary, "").to_numpy(zero_copy_only=False)
    numbers = np.where(is_kept, is_kept.cumsum() - 1, NO_ITEM).astype(np.int32)[ids]
    bounds = starts_of([len(each.spellings) for each in inventories])
    return encoded.dictionary.filter(is_kept), list(np.split(numbers, bounds[1:-1]))


def _count_segment(
    part: Part, inventory: Inventory, numbers: Ints, items: int, segment: Segment
) -> tuple[Ints, sparse.csr_array]:
    """The units that are in the segment, and a row of counts for each."""
    tokens, own = inventory.uses(segment, numbers)
    bounds, units = part.spans.within(segment)
    starts = np.searchsorted(tokens, bounds.astype(tokens.dtype)).astype(np.int32)
    # A cell for each use. Multiplying sums those that are repeated, and drops the zeros.
    cells = ((own != NO_ITEM).astype(np.int32), own.clip(0), starts)
    uses = sparse.csr_array(cells, (len(units), max(items, 1)))
    present = np.unique(units[units != NO_UNIT])
    rows = np.where(units == NO_UNIT, NO_UNIT, np.searchsorted(present, units))
    counts = _summed(uses, rows, len(present))
    return present, counts if items else counts[:, :0]


def _summed(rows: sparse.csr_array, units: Ints, count: int) -> sparse.csr_array:
    """The sum of each unit's rows."""
    kept = np.flatnonzero(units != NO_UNIT).astype(np.int32)
    places = units[kept].astype(np.int32), kept
    return sparse.csr_array((np.ones(len(kept), np.int32), places), (count, len(units))) @ rows


def _best_sentences(segment: Segment, tokens: Ints, rows: Ints, count: int) -> tuple[Ints, Ints]:
    """For each row, the flaws and the number of the first of the best sentences that have its tokens."""
    sentences, scale = segment.sentences_of(tokens), len(segment.flaws)
    best = np.full(count, (MOST_FLAWS + 1) * scale)
    np.minimum.at(best, rows, segment.flaws[sentences].astype(np.int64) * scale + sentences)
    return best // scale, best % scale
