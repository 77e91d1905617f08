"""`Corpus`: a run, opened for reading."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Ints, starts_of
from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import in_order
from wordkiln.errors import RunFolderError, SettingsError
from wordkiln.formats.counts import SHARDS_PER_ID_FILE, Vocabulary
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.records import ProductRecord
from wordkiln.formats.run_folder import RunFolder
from wordkiln.normalization import WordSettings

from .documents import Citation, Documents
from .encoded import EncodedText
from .sentences import Sentence, tokens_by_sentence
from .shard import Shard
from .words import WordReader


class Products(Protocol):
    """What a corpus asks of its run's catalog."""

    folder: RunFolder
    manifest: Manifest

    @property
    def products(self) -> Mapping[str, Any]: ...

    def current(self, name: str) -> ProductRecord | None: ...

    def stored(self, name: str) -> ProductRecord | None: ...

    def is_planned(self, stage: str) -> bool: ...

    def require(self, name: str, verify: bool = True) -> ProductRecord: ...


class Corpus:
    """The text of a run, with its documents, lemmas and trees. `wordkiln.open` gives one.

    Example:
        >>> corpus = wordkiln.open("runs/speeches")
        >>> corpus.documents.table.to_pandas()
        >>> for sentence in corpus.sentences():
        ...     print(sentence.document, sentence.fields["year"], sentence.lemmas)
    """

    def __init__(self, catalog: Products) -> None:
        self._catalog, self.manifest = catalog, catalog.manifest
        self.folder, self.settings = catalog.folder, catalog.manifest.settings
        # By name, the digest of each product that has been read, so that a change to the run can be noticed.
        self.digests: dict[str, str] = {}

    def __repr__(self) -> str:
        return f"<Corpus of {self.folder.root}>"

    @property
    def input_files(self) -> list[str]:
        return [file.path for file in self.manifest.files]

    @property
    def token_count(self) -> int:
        jobs = self.require(self.manifest.text_stage, verify=False).jobs
        return sum(job.counts.get("tokens", 0) for job in jobs)

    @property
    def has_trees(self) -> bool:
        return self._catalog.current(self.manifest.parsing_stage) is not None

    @cached_property
    def documents(self) -> Documents:
        """The documents. Their `table` has a row for each, with its fields."""
        return Documents.of(self.passages, self.settings)

    def sentences(self) -> Iterator[Sentence]:
        """Every sentence in order, with its words, its tree if it has one, and its document."""
        has_trees = self.has_trees
        for shard, first in zip(self.shards(parsed=has_trees), self.sentence_starts, strict=False):
            texts = shard.texts()
            documents = self.documents.of_sentences(first + np.arange(len(texts))).tolist()
            citations = {document: self.documents.cite(document) for document in set(documents)}
            tokens = tokens_by_sentence(shard.tokens(), shard.trees() if has_trees else None)
            for text, own, document in zip(texts, tokens, documents, strict=True):
                yield Sentence(text, own, *citations[document])

    def texts(self, sentences: Sequence[int] | Ints) -> list[str]:
        """The sentences with these numbers, which count from 0 through the whole corpus."""
        numbers, shards = self._checked(sentences), self.shards(verify=False)
        homes = np.searchsorted(self.sentence_starts, numbers, side="right") - 1
        found = np.empty(len(numbers), object)
        for home in np.unique(homes).tolist():
            is_there = homes == home
            found[is_there] = shards[home].texts(numbers[is_there] - self.sentence_starts[home])
        return list(found)

    def cite(self, sentence: int) -> Citation:
        """The document of the sentence with this number, and that document's fields."""
        return self.documents.cite(int(self.documents.of_sentences(self._checked([sentence]))[0]))

    def shards(self, parsed: bool = False, verify: bool = True) -> list[Shard]:
        """Those of the text. If they must be `parsed`, a run with no trees is refused.

        To `verify` them is to read every file once, so that a damaged one is named before any work.
        """
        text = self.require(self.manifest.text_stage, verify)
        if parsed:
            self.require_trees(verify)
        return [Shard(self.folder, job.name) for job in text.jobs]

    @cached_property
    def sentence_starts(self) -> Ints:
        """The number of each shard's first sentence, and then the number of sentences."""
        jobs = self.require(self.manifest.text_stage, verify=False).jobs
        return starts_of([job.counts.get("sentences", 0) for job in jobs])

    def word_reader(self, lemmas: bool | None = None) -> WordReader:
        """It gives the words of the run's models, or the same with or without `lemmas`."""
        for name in {"phrases", "casing"} & self._catalog.products.keys():
            self.require(name)
        settings = WordSettings.of(self._catalog.products["vocabulary"].settings)
        return WordReader(self.folder, settings if lemmas is None else replace(settings, lemmas=lemmas))

    def vocabulary(self) -> Vocabulary:
        """The words of the window models, the most frequent first."""
        return Vocabulary.read(self.folder.counts(self.require("vocabulary").name).words)

    def encoded(self) -> list[EncodedText]:
        """The text as ids in the `vocabulary`."""
        counts, shards = self.folder.counts(self.require("vocabulary").name), self.shards()
        return [
            EncodedText(
                counts.ids(number),
                shards[first : first + SHARDS_PER_ID_FILE],
                self.sentence_starts[first : first + SHARDS_PER_ID_FILE + 1],
                self.settings.lemmas,
            )
            for number, first in enumerate(range(0, len(shards), SHARDS_PER_ID_FILE))
        ]

    def require(self, product: str, verify: bool = True) -> ProductRecord:
        """The record of one of the run's products, or an error that says how to have it made."""
        record = self._catalog.require(product, verify)
        self.digests[product] = record.digest
        return record

    def require_trees(self, verify: bool = False) -> ProductRecord:
        stage = self.manifest.parsing_stage
        if not (self._catalog.stored(stage) or self._catalog.is_planned(stage)):
            raise RunFolderError(
                f"{self.folder.root}: has no parses. Give its `wordkiln run` again with --until parse."
            )
        return self.require(stage, verify)

    def require_field(self, field: str) -> None:
        if field not in (kept := self.documents.fields):
            known = f" It keeps {', '.join(kept)}." if kept else ""
            raise SettingsError(
                f"{self.folder.root}: does not keep the field {field!r}.{known} "
                f"Give its `wordkiln run` again with --keep-field {field}."
            )

    def digest(self, parsed: bool = False) -> str:
        """A fingerprint of the text, or of the text and its trees."""
        text = self.require(self.manifest.text_stage, verify=False).digest
        return fingerprint(text, self.require_trees().digest) if parsed else text

    @cached_property
    def passages(self) -> pa.Table:
        """A row for each run of sentences from one document, as the shards have them."""
        return pa.concat_tables(in_order(Shard.passages, self.shards(), usable_cores()))

    def _checked(self, sentences: Sequence[int] | Ints) -> Ints:
        numbers, total = np.asarray(sentences, np.int64), self.sentence_starts[-1]
        if ((numbers < 0) | (numbers >= total)).any():
            raise IndexError(f"The corpus's sentences are numbered from 0 to {total - 1}.")
        return numbers
