"""`Corpus`: a run, opened for reading."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, Protocol, Self

import numpy as np
import pyarrow as pa

from wordkiln.arrays import Flags, Ints, starts_of
from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import in_order
from wordkiln.errors import RunFolderError, SettingsError
from wordkiln.formats.array_files import read_table
from wordkiln.formats.counts import SHARDS_PER_ID_FILE, Vocabulary
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.layout import WITH_OWN_FIELDS, field_columns
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.records import ProductRecord
from wordkiln.formats.run_folder import RunFolder
from wordkiln.normalization import WordSettings
from wordkiln.settings.base import listed

from ..inputs.fields import folded
from .conditions import Condition
from .documents import Citation, Documents
from .encoded import EncodedText
from .field_table import FieldTable, own_fields
from .fields import PERIODS, Field
from .lemmas import lemma_corrections
from .sentences import Excerpt, Sentence, tokens_by_sentence
from .shard import Shard, count_lemmas_of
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
        # Those that `where` has chosen its documents by.
        self.conditions: tuple[str, ...] = ()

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
        if "fields" in self._catalog.products:
            self.require("fields")
            fields = FieldTable.read(self.folder.fields)
        else:
            fields = self.fields_of(self.passages, self.shard_columns)
        return fields.documents(self.passages, has_given_ids=self.settings.id_field is not None)

    @property
    def selection(self) -> Flags | None:
        """For each document, whether `where` has chosen it. It is None if there were no conditions."""
        return self.documents.selection if self.conditions else None

    def where(self, *conditions: str) -> Self:
        """The documents that meet all conditions, such as "year>=1945". They keep their numbers.

        A condition has one of = != < <= > >=. After = and != may come values, globs and ranges with commas,
        as in "year=1914..1918,1939..1945". A document that has no value for the field never meets it.
        """
        if not conditions:
            return self
        selection = self.documents.is_selected(np.arange(len(self.documents)))
        for text in conditions:
            condition = Condition.of(text)
            field = self._whole_field(condition.field)
            is_met = field.documents_with(condition.takes(field))
            if not is_met.any():
                raise SettingsError(f"--where {text}: no document meets it. {field.sample}")
            selection = selection & is_met
        chosen = copy.copy(self)
        chosen.conditions = (*self.conditions, *conditions)
        if not selection.any():
            raise SettingsError(f"No document meets all of {', '.join(chosen.conditions)}. Leave one out.")
        chosen.documents = replace(self.documents, selection=selection)
        return chosen

    def field(self, name: str) -> Field:
        """A field of the selected documents, or "document" for their names.

        Dates can be taken by period, as in "date:month", "date:year" or "date:decade", and so can years.
        """
        return self.documents.selected(self._whole_field(name))

    def selected_sentences(self, shard: int) -> Flags:
        """For each sentence of the shard with this number, whether its document is selected."""
        sentences = np.arange(*self.sentence_starts[shard : shard + 2])
        if self.selection is None:
            return np.ones(len(sentences), np.bool_)
        return self.selection[self.documents.of_sentences(sentences)]

    def selected_shards(
        self, parsed: bool = False, corrected: bool = True
    ) -> Iterator[tuple[Shard, int, Flags]]:
        """Each of `shards` that has selected sentences, with its first one's number and their flags."""
        for number, shard in enumerate(self.shards(parsed, corrected=corrected)):
            if (is_selected := self.selected_sentences(number)).any():
                yield shard, int(self.sentence_starts[number]), is_selected

    def sentences(self) -> Iterator[Sentence]:
        """Each selected sentence in order, with its words, its tree if it has one, and its document."""
        has_trees = self.has_trees
        for shard, first, is_selected in self.selected_shards(parsed=has_trees):
            documents = self.documents.of_sentences(first + np.flatnonzero(is_selected)).tolist()
            citations = {document: self.documents.cite(document) for document in set(documents)}
            tokens = tokens_by_sentence(shard.tokens(), shard.trees() if has_trees else None)
            selected = compress(zip(shard.texts(), tokens, strict=True), is_selected)
            for (text, own), document in zip(selected, documents, strict=True):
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

    def excerpt(self, sentence: int, around: int = 3) -> Excerpt:
        """The sentence with this number, and up to `around` of its document on each side of it."""
        citation, last = self.cite(sentence), int(self.sentence_starts[-1]) - 1
        numbers = np.arange(max(sentence - around, 0), min(sentence + around, last) + 1)
        stretches = np.diff(self.documents.of_sentences(numbers), prepend=-1).astype(np.bool_).cumsum()
        numbers = numbers[stretches == stretches[sentence - numbers[0]]]
        return Excerpt(dict(zip(numbers.tolist(), self.texts(numbers), strict=True)), *citation)

    def shards(self, parsed: bool = False, verify: bool = True, corrected: bool = True) -> list[Shard]:
        """Those of the text. If they must be `parsed`, a run with no trees is refused.

        To `verify` them is to read every file once, so that a damaged one is named before any work.
        Parsed shards apply the `lemma_corrections`, unless they are not to be `corrected`.
        """
        text = self.require(self.manifest.text_stage, verify)
        if parsed:
            self.require_trees(verify)
        corrections = self.lemma_corrections if parsed and corrected else None
        return [Shard(self.folder, job.name, corrections) for job in text.jobs]

    @cached_property
    def lemma_corrections(self) -> pa.Table | None:
        """The `better` lemma for a `form`, `upos` and `lemma`. It is None unless spaCy gave the lemmas."""
        parser = self.manifest.parser
        if self.manifest.parsed_input or not (parser and parser.has_own_lemmas):
            return None
        if self._catalog.current("corrections"):
            self.require("corrections")
            return read_table(self.folder.corrections)
        return lemma_corrections(count_lemmas_of(self.shards(parsed=True, corrected=False)), parser)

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
        if lemmas is not None:
            settings = replace(settings, lemmas=lemmas)
        is_corrected = settings.lemmas and self.manifest.corrects_lemmas
        return WordReader(self.folder, settings, self.lemma_corrections if is_corrected else None)

    def vocabulary(self, verify: bool = True) -> Vocabulary:
        """The words of the window models, the most frequent first."""
        return Vocabulary.read(self.folder.counts(self.require("vocabulary", verify).name).words)

    def encoded(self, verify: bool = True) -> list[EncodedText]:
        """The text as ids in the `vocabulary`."""
        counts, shards = (
            self.folder.counts(self.require("vocabulary", verify).name),
            self.shards(verify=verify),
        )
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

    @property
    def selection_digest(self) -> str:
        """A fingerprint of the selection, or "" if there is none."""
        return self.documents.digest if self.conditions else ""

    def digest(self, parsed: bool = False) -> str:
        """A fingerprint of the text, or of the text and its trees."""
        text = self.require(self.manifest.text_stage, verify=False).digest
        return fingerprint(text, self.require_trees().digest) if parsed else text

    @cached_property
    def passages(self) -> pa.Table:
        """A row for each run of sentences from one document, as the shards have them."""
        return pa.concat_tables(in_order(Shard.passages, self.shards(), usable_cores()))

    @property
    def shard_columns(self) -> dict[str, str]:
        """By the name of each kept field that the shards have, its column in `passages`."""
        names = self.manifest.reading.keep_field
        columns = zip(names, field_columns(names), strict=True)
        return {name: column for name, column in columns if name in self.settings.keep_field}

    def fields_of(self, passages: pa.Table, kept: Mapping[str, str]) -> FieldTable:
        """The `kept` fields, from those columns of the passages, and any that the formats gave unasked."""
        fields = FieldTable.of(passages, kept, self.settings.date_order)
        jobs = self.require("split", verify=False).jobs
        files = [self.folder.own_fields(job.name) for job in jobs if job.counts.get(WITH_OWN_FIELDS)]
        if files:
            self.require("split")
            for name, texts in own_fields(files, fields.origins(passages)).items():
                if folded(name) not in map(folded, kept):
                    fields = fields.with_field(name, texts, self.settings.date_order)
        return fields

    def _whole_field(self, name: str) -> Field:
        """Of all documents, selected or not."""
        documents = self.documents
        spellings = {folded(each): each for each in documents.fields} | {
            each: each for each in documents.fields
        }
        if spelling := spellings.get(name) or spellings.get(folded(name)):
            if doubt := documents.doubts.get(spelling):
                raise SettingsError(f"{self.folder.root}: in its field {spelling!r}, {doubt}")
            return Field.of(spelling, documents.fields[spelling])
        if name == "document":
            return Field.of(name, documents.names)
        whole, _, period = name.rpartition(":")
        if whole and period in PERIODS:
            return self._whole_field(whole).by_period(period)
        if folded(whole) in spellings:
            raise SettingsError(f"{name}: after the colon, give {listed(PERIODS, 'or')}.")
        known = f" It keeps {', '.join(documents.fields)}." if documents.fields else ""
        raise SettingsError(
            f"{self.folder.root}: does not keep the field {name!r}.{known} "
            f"Give its `wordkiln run` again with --keep-field {name}, or with --metadata."
        )

    def _checked(self, sentences: Sequence[int] | Ints) -> Ints:
        numbers, total = np.asarray(sentences, np.int64), self.sentence_starts[-1]
        if ((numbers < 0) | (numbers >= total)).any():
            raise IndexError(f"The corpus's sentences are numbered from 0 to {total - 1}.")
        return numbers
