"""The fields stage: the documents' typed fields, from the shards, the inputs and the table of metadata.

No other stage reads it, so nothing is parsed or trained again when it changes.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import published, remove, write_text
from wordkiln.formats.fingerprints import checksum, fingerprint
from wordkiln.formats.manifest import InputFile
from wordkiln.pipeline.corpus.documents import Documents
from wordkiln.pipeline.corpus.field_table import FieldTable
from wordkiln.pipeline.corpus.later_fields import fields_of_sentences, labelled_texts, with_later_fields
from wordkiln.pipeline.corpus.metadata_join import (
    NO_ROW,
    Join,
    join_metadata,
    key_column,
    require_distinct_keys,
)
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.inputs.metadata import MetadataTable, read_metadata
from wordkiln.pipeline.inputs.sources import untouched_while_read
from wordkiln.progress import log
from wordkiln.settings import Reading

from ..engine import watchdog
from ..engine.jobs import LOADING_SECONDS, Job, Outcome
from ..engine.stage_work import StageWork
from ..graph.products import Product
from .split import require_unchanged

if TYPE_CHECKING:
    from ..engine.stage_run import StageRun

_NAMED_DOCUMENTS = 5


class Fields(StageWork):
    def check(self, products: list[Product]) -> None:
        settings = self.manifest.settings
        if self._metadata and self.catalog.current(self.manifest.text_stage):
            # So that a table which does not fit is refused while the run still has its earlier fields.
            corpus = Corpus(self.catalog)
            fields = corpus.fields_of(corpus.passages, corpus.shard_columns)
            documents = fields.documents(corpus.passages, has_given_ids=settings.id_field is not None)
            join_metadata(self._metadata, documents, settings.metadata_key)
        elif self._metadata and settings.metadata_key:
            require_distinct_keys(self._metadata, key_column(self._metadata, settings.metadata_key))
        first = self.manifest.files[0]
        if self._later_names and Path(first.path).exists():
            # So that a misspelt name is refused before the run has taken it.
            with closing(labelled_texts([first], self._later_reading, self.manifest.parsed_input)) as texts:
                next(texts, None)

    def prepare(self) -> None:
        """Copy the table into the run, which can then resume without it."""
        if self.manifest.settings.metadata and self.products_to_make() and self._metadata_file != self._copy:
            with published(self._copy) as draft:
                shutil.copyfile(self._metadata_file, draft)

    def make(self, run: "StageRun", product: Product) -> None:
        run.expect(1)
        later = self._read_later_fields(run) if self._later_names else []
        run.run_here(Job("documents", self.catalog.key(product), partial(self._write_fields, later)))
        for path in set(self._copy.parent.glob("*")) - {self._copy}:
            remove(path)

    def _read_later_fields(self, run: "StageRun") -> list[Path]:
        """A file for each source. They are kept, so that a change to the table reads no input."""
        shards = self.catalog.jobs(self.manifest.text_stage)
        paths, jobs = [], []
        for name, group in groupby(shards, lambda shard: shard.name.partition("-")[0]):
            records, path = list(group), self.folder.later_fields(name)
            key = fingerprint(self._later_names, [record.files for record in records])
            paths.append(path)
            run.expect(1)
            if not run.reuse(name, key):
                files = require_unchanged(self.manifest.sources[int(name)], self.folder)
                own = [Shard(self.folder, record.name) for record in records]
                arguments = files, own, self._later_reading, self.manifest.parsed_input, path
                jobs.append(Job(name, key, partial(read_later_fields, *arguments)))
        run.run(jobs)
        return paths

    def _write_fields(self, later: list[Path]) -> Outcome:
        corpus, settings = Corpus(self.catalog), self.manifest.settings
        passages = corpus.passages
        if later:
            passages = with_later_fields(passages, pa.concat_tables(map(read_table, later)))
        columns = corpus.shard_columns | {name: _later_column(name) for name in self._later_names}
        fields = corpus.fields_of(passages, {name: columns[name] for name in settings.keep_field})
        files = [self.folder.fields]
        remove(self.folder.without_metadata)
        if table := self._metadata:
            documents = fields.documents(passages, has_given_ids=settings.id_field is not None)
            join = join_metadata(table, documents, settings.metadata_key)
            fields = _joined(fields, table, join, settings.date_order)
            files += self._report(table, join, documents)
        fields.write(self.folder.fields)
        for name, column in fields.typed.items():
            if column.doubt:
                log.warning("The field %r cannot select or group documents yet: %s", name, column.doubt)
        return Outcome(files)

    def _report(self, table: MetadataTable, join: Join, documents: Documents) -> list[Path]:
        """Say how the table fits. Returns the list of the documents that have no row, if there are any."""
        missing = list(map(documents.name, np.flatnonzero(join.rows == NO_ROW).tolist()))
        unused = len(table.numbers) - join.rows_used
        log.info(
            "%s: its column %r gives %s of %s documents a row.%s",
            table.path.name,
            join.key,
            f"{len(documents) - len(missing):,}",
            f"{len(documents):,}",
            f" Rows with no document: {unused:,}." if unused else "",
        )
        if not missing:
            return []
        path = self.folder.without_metadata
        write_text(path, "".join(f"{name}\n" for name in missing))
        named = ", ".join(missing[:_NAMED_DOCUMENTS]) + (", ..." if len(missing) > _NAMED_DOCUMENTS else "")
        log.warning("Documents with no row: %s (%s). %s lists them.", f"{len(missing):,}", named, path)
        return [path]

    @property
    def _later_names(self) -> list[str]:
        in_shards = self.manifest.reading.keep_field
        return [name for name in dict.fromkeys(self.manifest.settings.keep_field) if name not in in_shards]

    @property
    def _later_reading(self) -> Reading:
        return self.manifest.reading.model_copy(update={"keep_field": self._later_names})

    @cached_property
    def _metadata(self) -> MetadataTable | None:
        given = self.manifest.settings.metadata
        return read_metadata(self._metadata_file)._replace(path=Path(given)) if given else None

    @property
    def _copy(self) -> Path:
        return self.folder.kept_metadata(Path(self.manifest.settings.metadata or "none").name)

    @property
    def _metadata_file(self) -> Path:
        """The run's copy of the table or, until it has one, the user's own file."""
        given = Path(self.manifest.settings.metadata or "")
        for path in (self._copy, given):
            if path.is_file() and checksum(path) == self.manifest.metadata_checksum:
                return path
        raise InputError(f"{given}: is gone or has changed. Give the `wordkiln run` again with --metadata.")


def read_later_fields(
    files: list[InputFile], shards: list[Shard], reading: Reading, is_parsed: bool, path: Path
) -> Outcome:
    def watched() -> Iterator[Shard]:
        """A large file's job has many shards, and must not seem to hang."""
        for shard in shards:
            watchdog.allow(LOADING_SECONDS)
            yield shard

    columns = list(map(_later_column, reading.keep_field))
    with untouched_while_read(files), closing(labelled_texts(files, reading, is_parsed)) as texts:
        table = fields_of_sentences(watched(), texts, columns)
    write_table(path, table)
    return Outcome([path])


def _later_column(field: str) -> str:
    """No column of a shard has a colon in its name."""
    return f"later:{field}"


def _joined(fields: FieldTable, table: MetadataTable, join: Join, date_order: str | None) -> FieldTable:
    rows = pa.array(join.rows, mask=join.rows == NO_ROW)
    for name, values in table.columns.items():
        fields = fields.with_field(name, pa.array(values, pa.string()).take(rows), date_order, further=values)
    return fields
