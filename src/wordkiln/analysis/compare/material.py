"""A design's text, set out for the test of any word."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from wordkiln.analysis.compare.findings import Background
from wordkiln.analysis.compare.frequencies import Frequencies, least_units
from wordkiln.analysis.compare.prepared import Prepared, SentenceFile, prepare
from wordkiln.analysis.compare.results import Group
from wordkiln.analysis.compare.styles import measure_styles
from wordkiln.analysis.compare.texts import GroupedText
from wordkiln.analysis.compare.uses import OFFSET_BITS
from wordkiln.analysis.design.design import Design
from wordkiln.analysis.design.spans import NO_UNIT
from wordkiln.arrays import Flags, Ints, starts_of
from wordkiln.normalization import is_punctuation
from wordkiln.pipeline.corpus.documents import Citation
from wordkiln.pipeline.corpus.groups import NO_GROUP


class Material:
    def __init__(self, design: Design, prepared: Prepared, min_count: int) -> None:
        self.design, self.prepared, self.min_count = design, prepared, min_count
        self.words = prepared.vocabulary.names
        # Documents are numbered through all the runs.
        self._first_documents = starts_of([len(part.corpus.documents) for part in design.parts])
        self.texts = list(map(self._grouped, prepared.files))
        self.group_units = np.bincount(design.groups, minlength=len(design.names))
        self.least_units = least_units(self.group_units)

    @classmethod
    def of(cls, design: Design, min_count: int) -> Self:
        return cls(design, prepare([part.corpus for part in design.parts]), min_count)

    def is_attested(self, frequencies: Frequencies) -> Flags:
        """By group and word, whether there is enough to describe the word's use there."""
        return (frequencies.uses >= self.min_count) & (frequencies.units >= self.least_units[:, None])

    def background(self, words: Ints, frequencies: Frequencies) -> Background:
        """For the examination of those of `words` that a group has enough of."""
        design, vectors = self.design, self.prepared.context_vectors
        styles, shares = measure_styles(self.texts, len(design.names), vectors)
        counts = self.prepared.vocabulary.counts
        # The sample says too little of a rare context, which is taken to be as frequent as in all the text.
        shares[:, :-1] = np.maximum(shares[:, :-1], counts[: len(vectors) - 1] / counts.sum())
        units = np.zeros((len(design.names), len(self.words)), np.int32)
        units[:, words] = np.minimum(frequencies.units, self.group_units[:, None]) * self.is_attested(
            frequencies
        )
        columns = design.controls if design.strata is None else design.controls[:, :0]
        return Background(
            context_vectors=vectors,
            styles=styles,
            frequencies=shares,
            is_word=np.array([not is_punctuation(word) for word in self.words[: len(vectors) - 1]] + [False]),
            strata=np.zeros_like(design.groups) if design.strata is None else design.strata,
            controls=columns.astype(np.float32),
            least_units=self.least_units,
            units=units,
        )

    def groups(self, hashes: Sequence[Ints] | None = None) -> list[Group]:
        """To count the copies, it needs a hash for each passage of each text."""
        documents = np.concatenate([text.documents for text in self.texts])
        group_of_document = np.full(self._first_documents[-1], NO_GROUP)
        np.maximum.at(group_of_document, documents, np.concatenate([text.groups for text in self.texts]))
        sums = np.zeros(len(group_of_document), np.uint64)
        if hashes is not None:
            np.add.at(sums, documents, np.concatenate(hashes))
        groups = []
        for group, name in enumerate(self.design.names):
            own = sums[group_of_document == group]
            copies = None if hashes is None else len(own) - len(np.unique(own))
            tokens = int(self.design.sizes[self.design.groups == group].sum())
            groups.append(Group(name, len(own), copies, tokens, int(self.group_units[group])))
        return groups

    def sentences_at(self, places: Ints) -> dict[int, tuple[str, Citation]]:
        """By each of these places of uses, its sentence and where that is from."""
        files, offsets = np.divmod(places, 1 << OFFSET_BITS)
        runs, sentences = np.zeros_like(places), np.zeros_like(places)
        for number in np.unique(files).tolist():
            file, is_there = self.prepared.files[number], files == number
            own = np.searchsorted(file.offsets, offsets[is_there], side="right") - 1
            runs[is_there], sentences[is_there] = file.run, file.first_sentence + own
        found: dict[int, tuple[str, Citation]] = {}
        for run, part in enumerate(self.design.parts):
            own, documents = sentences[runs == run], part.corpus.documents
            cited = map(documents.cite, documents.of_sentences(own).tolist())
            quoted = zip(part.corpus.texts(own), cited, strict=True)
            found |= dict(zip(places[runs == run].tolist(), quoted, strict=True))
        return found

    def _grouped(self, file: SentenceFile) -> GroupedText:
        spans = self.design.parts[file.run].spans
        bounds = spans.sentence_starts - file.first_sentence
        first = int(np.searchsorted(bounds, 0, side="right")) - 1
        end = max(first, int(np.searchsorted(bounds, len(file.offsets) - 1)))
        units = spans.units[first:end].astype(np.int32)
        return GroupedText(
            ids=file.ids,
            starts=file.offsets[bounds[first : end + 1].clip(0, len(file.offsets) - 1)].astype(np.int64),
            documents=spans.documents[first:end] + self._first_documents[file.run],
            units=units,
            groups=np.where(units == NO_UNIT, NO_GROUP, self.design.groups[units]).astype(np.int8),
        )
