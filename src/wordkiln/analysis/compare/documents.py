"""Finds the documents in a run's files of token ids. They are what a comparison permutes."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordkiln.arrays import Ints, starts_of
from wordkiln.formats.shards import Strings
from wordkiln.pipeline.corpus.documents import distinct_rows
from wordkiln.pipeline.corpus.encoded import EncodedText
from wordkiln.pipeline.corpus.reader import Corpus

# Odd numbers with no pattern, which scatter the bits of what they multiply.
_SCATTER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


class Units(NamedTuple):
    """The documents as a comparison counts them: rows that share an id and the compared value are one."""

    sources: Strings
    groups: Ints
    # For each of the corpus's documents, its unit.
    of_document: Ints

    @classmethod
    def of(cls, corpus: Corpus, field: str | None, groups: Ints) -> Self:
        """`groups` has each document's."""
        documents = corpus.documents
        values = corpus.field(field).of_document if field else groups
        names = Strings.of(
            [
                own or title
                for own, title in zip(documents.ids.to_list(), documents.titles.to_list(), strict=True)
            ]
        )
        firsts, of_document = distinct_rows([documents.sources.ids, names.ids, values + 1])
        return cls(documents.sources.take(firsts), groups[firsts], of_document)


def find_passages(text: EncodedText, unit_of_sentence: Ints) -> pa.Table:
    """A row for each run of sentences from one unit: its number, its size, and a hash of its words."""
    ids, (sentences, ends) = text.ids(), text.sentences()
    units, sentence_starts = unit_of_sentence[sentences - text.sentence_starts[0]], np.append(0, ends + 1)
    firsts = np.flatnonzero(np.diff(units, prepend=-1))
    bounds = np.append(firsts, len(units))
    sizes = np.diff(sentence_starts[bounds])
    # A sum over pairs of words, so that a document's hash does not depend on where shards cut it.
    pairs = (ids.astype(np.uint64) * _SCATTER[0] + np.roll(ids, 1).astype(np.uint64)) * _SCATTER[1]
    pairs ^= pairs >> np.uint64(29)
    hashes = np.add.reduceat(pairs, sentence_starts[firsts])
    return pa.table({"unit": units[firsts], "size": sizes, "tokens": sizes - np.diff(bounds), "hash": hashes})


class EncodedDocuments(NamedTuple):
    """The first four have a row for each document, and the last two an array for each file of ids."""

    sources: Strings
    groups: Ints
    tokens: Ints
    hashes: NDArray[np.uint64]
    passage_starts: list[Ints]
    passage_documents: list[Ints]

    @classmethod
    def of(cls, units: Units, passages: Sequence[pa.Table]) -> Self:
        """From the passages of each file of ids."""
        table = pa.concat_tables(passages)
        present, documents = np.unique(table["unit"].to_numpy(), return_inverse=True)
        hashes = np.zeros(len(present), np.uint64)
        np.add.at(hashes, documents, table["hash"].to_numpy())
        return cls(
            sources=units.sources.take(present),
            groups=units.groups[present],
            tokens=np.bincount(documents, table["tokens"].to_numpy()).astype(np.int64),
            hashes=hashes,
            passage_starts=[starts_of(each["size"].to_numpy()) for each in passages],
            passage_documents=np.split(documents, np.cumsum([len(each) for each in passages])[:-1]),
        )
