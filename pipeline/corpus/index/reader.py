"""An index, opened for queries."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property, reduce
from itertools import repeat
from pathlib import Path

import numpy as np

from wordkiln.arrays import Flags, Ints
from wordkiln.formats.mapped import map_arrays
from wordkiln.progress import meter

from ..documents import Documents
from .lexicon import Lexicon
from .segment import Segment

# Raise it whenever the same corpus would give another index.
VERSION = 2
CONTENTS, PASSAGES = "index.json", "passages.parquet"
_SECONDS_BEFORE_PROGRESS = 1


class IndexFiles:
    """Raises `OSError` or `ValueError` for an index that is missing or damaged."""

    def __init__(self, folder: Path) -> None:
        contents = json.loads((folder / CONTENTS).read_bytes())
        self.folder = folder
        self.lexicons = {
            name: Lexicon(map_arrays(folder / f"{name}.arrow")) for name in contents["attributes"]
        }
        self.segments: list[Segment] = []
        tokens = sentences = 0
        for number, entry in enumerate(contents["segments"]):
            path = folder / entry["file"]
            if path.stat().st_size != entry["bytes"]:
                raise ValueError(f"{path}: is damaged.")
            own = range(tokens, tokens + entry["tokens"]), range(sentences, sentences + entry["sentences"])
            self.segments.append(Segment(number, path, *own, self.lexicons))
            tokens, sentences = own[0].stop, own[1].stop
        self.token_count = tokens


class Index:
    """The index of a corpus, or of a selection of its documents. Tokens are numbered through the corpus."""

    def __init__(self, files: IndexFiles, documents: Documents, stays_mapped: bool) -> None:
        """Later queries are quicker if it `stays_mapped`, but it then counts towards the process's memory."""
        self._stays_mapped = stays_mapped
        self.lexicons, self.segments, self.token_count = files.lexicons, files.segments, files.token_count
        self.documents, self.selection = documents, documents.selection
        self.has_trees = "lemma" in self.lexicons

    def scan(self, label: str) -> Iterator[Segment]:
        """The segments that hold any of the selection. If they take long to get through, a meter shows."""
        started, progress = time.monotonic(), None
        with ExitStack() as stack:
            for segment in self.segments:
                if self.selection is None or self.selection[self._documents_in(segment)].any():
                    yield segment
                    self._release(segment)
                if progress is None and time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
                    progress = stack.enter_context(meter(label, len(self.segments), segment.number + 1))
                elif progress:
                    progress.update(segment.number + 1, len(self.segments), len(segment))

    def documents_of(self, segment: Segment, tokens: Ints) -> Ints:
        passages = self._passages_in(segment)
        starts = (self._passage_starts[passages] - segment.first_token).clip(0).astype(np.int32)
        own = np.searchsorted(starts, tokens.astype(np.int32, copy=False), side="right") - 1
        return self.documents.passage_documents[passages][own]

    def documents_of_all(self, segment: Segment) -> Ints:
        """The document of each of the segment's tokens."""
        passages = self._passages_in(segment)
        bounds = self._passage_starts[passages.start : passages.stop + 1] - segment.first_token
        return np.repeat(self.documents.passage_documents[passages], np.diff(bounds.clip(0, len(segment))))

    def goes_on_after(self, segment: Segment, documents: Ints) -> Flags:
        """Whether each of these documents has text in a later segment."""
        return self._document_ends[documents] > segment.first_token + len(segment)

    def by_segment(self, tokens: Ints) -> Iterator[tuple[Segment, Ints]]:
        """Each segment that has some of these tokens, with their rows."""
        homes = np.searchsorted([segment.first_token for segment in self.segments], tokens, side="right") - 1
        for home in np.unique(homes).tolist():
            yield self.segments[home], np.flatnonzero(homes == home)
            self._release(self.segments[home])

    @cached_property
    def document_sizes(self) -> Ints:
        """Each document's tokens, or 0 if it is not selected."""
        sizes = np.bincount(
            self.documents.passage_documents, np.diff(self._passage_starts), len(self.documents)
        )
        return np.asarray(sizes if self.selection is None else sizes * self.selection, np.int64)

    def frequencies(self, attribute: str, is_counted: Flags | None = None) -> Ints:
        """How often each value occurs in the flagged documents, which are by default the selection."""
        lexicon = self.lexicons[attribute]
        is_counted = self.selection if is_counted is None else is_counted & (self.document_sizes > 0)
        if is_counted is None:
            return lexicon.frequencies
        totals = np.zeros(len(lexicon), np.int64)
        for segment in self.scan("count"):
            values = segment.of_types(attribute)
            types = segment.types[is_counted.take(self.documents_of_all(segment))]
            np.add.at(totals, values, np.bincount(types, minlength=len(values)))
        return totals

    def label_names(self, kind: str) -> list[str]:
        """All the corpus's labels of `deprel` or `relation`, in order."""
        return sorted({name for segment in self.segments for name in segment.label_names(kind)})

    def tagged_headwords(self, word: str) -> Counter[tuple[str, str]]:
        """In the whole corpus, the headwords and UPOS tags of the tokens that have this form or headword."""
        found = {name: self.lexicons[name].find(word) for name in ("word", "headword")}
        counts: Counter[tuple[str, str]] = Counter()
        for segment in self.segments:
            matches = (
                segment.of_types(name) == value for name, ids in found.items() for value in ids.tolist()
            )
            types = np.flatnonzero(reduce(np.logical_or, matches, np.False_))
            headwords = map(self.lexicons["headword"].__getitem__, segment.of_types("headword")[types])
            tags = (
                map(self.lexicons["upos"].__getitem__, segment.of_types("upos")[types])
                if self.has_trees
                else repeat("_")
            )
            for headword, tag, count in zip(headwords, tags, segment.counts_of(types).tolist(), strict=False):
                counts[headword, tag] += count
        return counts

    def tokens_before(self, sentences: Ints) -> Ints:
        """The number of the first token of each of these sentences, which are in ascending order."""
        starts = np.full(len(sentences), self.token_count, np.int64)
        for segment in self.segments:
            first, end = np.searchsorted(
                sentences, segment.first_sentence + np.array([0, segment.sentence_count])
            )
            own = segment.sentence_starts[sentences[first:end] - segment.first_sentence]
            starts[first:end] = segment.first_token + own.astype(np.int64)
            self._release(segment)
        return starts

    @cached_property
    def _passage_starts(self) -> Ints:
        """In tokens."""
        return self.tokens_before(self.documents.passage_starts)

    @cached_property
    def _document_ends(self) -> Ints:
        ends = np.zeros(len(self.documents), np.int64)
        np.maximum.at(ends, self.documents.passage_documents, self._passage_starts[1:])
        return ends

    def _release(self, segment: Segment) -> None:
        if not self._stays_mapped:
            segment.release()

    def _passages_in(self, segment: Segment) -> slice:
        sentences = self.documents.passage_starts
        first = int(np.searchsorted(sentences, segment.first_sentence, side="right")) - 1
        return slice(first, int(np.searchsorted(sentences, segment.first_sentence + segment.sentence_count)))

    def _documents_in(self, segment: Segment) -> Ints:
        return self.documents.passage_documents[self._passages_in(segment)]
