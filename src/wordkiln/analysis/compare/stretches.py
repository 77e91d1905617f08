"""Cuts very long plain files into stretches, which stand in for the documents that they do not mark."""

import numpy as np

from wordkiln.analysis.compare.documents import EncodedDocuments
from wordkiln.analysis.compare.group_sizes import LEAST_DOCUMENTS
from wordkiln.arrays import Flags, Ints, ranges, starts_of
from wordkiln.pipeline.corpus.groups import NO_GROUP

# Few books are longer, so a file past this is taken for a collection of texts.
LONG_FILE_TOKENS = 250_000
# Neighbouring stretches may share a text, so they are as few and as long as a good test allows.
_STRETCHES_PER_GROUP, _LEAST_STRETCH_TOKENS = 50, 10_000


def count_stretches(documents: EncodedDocuments) -> Ints:
    """For each document, the stretches to cut it into. All are 1 unless a group would be too small."""
    groups = documents.groups
    is_long = _is_whole_file(documents) & (documents.tokens > LONG_FILE_TOKENS) & (groups != NO_GROUP)
    members = [groups == group for group in np.unique(groups[is_long])]
    sizes = [documents.tokens[own & is_long].sum() for own in members if own.sum() < LEAST_DOCUMENTS]
    if not sizes:
        return np.ones_like(documents.tokens)
    # One length serves all groups, so that their stretches can stand in for each other.
    length = max(min(sizes) // _STRETCHES_PER_GROUP, _LEAST_STRETCH_TOKENS)
    return np.where(is_long, np.maximum(documents.tokens // length, 1), 1)


def cut_into_stretches(documents: EncodedDocuments, stretches: Ints) -> EncodedDocuments:
    """Document `i` becomes `stretches[i]` consecutive documents of equal length."""
    files = list(zip(documents.passage_starts, documents.passage_documents, strict=True))
    lengths = np.zeros_like(stretches)
    for starts, own in files:
        np.add.at(lengths, own, np.diff(starts))
    first_stretches, passed = starts_of(stretches), np.zeros_like(stretches)
    passage_starts: list[Ints] = []
    passage_documents: list[Ints] = []
    for starts, own in files:
        new_starts: list[int] = []
        new_documents: list[int] = []
        for start, end, document in zip(starts[:-1], starts[1:], own, strict=True):
            # Where its stretches begin, as offsets in this file of ids. They may lie outside the passage.
            bounds = np.arange(stretches[document]) * lengths[document] // stretches[document]
            bounds += start - passed[document]
            first, last = np.searchsorted(bounds, [start, end - 1], side="right")
            new_starts += [start, *bounds[first:last]]
            new_documents += range(first_stretches[document] + first - 1, first_stretches[document] + last)
            passed[document] += end - start
        passage_starts.append(np.array([*new_starts, starts[-1]], np.int64))
        passage_documents.append(np.array(new_documents, np.int64))
    origins = np.repeat(np.arange(len(stretches)), stretches)
    places = ranges(np.zeros_like(stretches), stretches)
    return EncodedDocuments(
        sources=documents.sources.take(origins),
        groups=documents.groups[origins],
        # These add up to the document's.
        tokens=(documents.tokens[origins] + places) // stretches[origins],
        # So that the stretches of a copied file are copies too.
        hashes=documents.hashes[origins] + places.astype(np.uint64),
        passage_starts=passage_starts,
        passage_documents=passage_documents,
    )


def _is_whole_file(documents: EncodedDocuments) -> Flags:
    files = documents.sources.ids
    return np.asarray(np.bincount(files)[files] == 1)
