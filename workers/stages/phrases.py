"""The phrases stage: the names and terms that count as one word, from the corpus and the user's lists."""

from functools import cached_property, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import remove, write_text
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.pipeline.phrases import candidates, choice, list_file
from wordkiln.progress import log
from wordkiln.settings.values import AUTO_PHRASES

from ..counting.map_reduce import MapReduce
from ..engine.jobs import Job, Outcome, file_jobs, loaded
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product
from ..state.reading import open_catalog

# Every kind of product ends in this job, so that one takes another's place.
_LAST_JOB = "phrases"


class Phrases(StageWork):
    def products_to_make(self) -> list[Product]:
        if self._new_lists():
            return self.catalog.products_of(self.stage)
        return super().products_to_make()

    def check(self, products: list[Product]) -> None:
        for path in self._list_paths:
            if path not in self._given_lists and not self._kept_list(path).exists():
                raise InputError(f"{path}: no such file. Give --phrases a list of phrases, or auto.")
        if products:
            self._reference()

    def prepare(self) -> None:
        """Copy the user's lists into the run, which can then resume without them."""
        for path in self._new_lists():
            if self._kept_list(path).exists():
                log.info("%s has changed, so the words are counted again.", path)
            self.catalog.withdraw(self.stage)
            write_text(self._kept_list(path), self._given_lists[path])

    def make(self, run: StageRun, product: Product) -> None:
        run.expect(1)
        found, uses = None, []
        if AUTO_PHRASES in self.manifest.settings.phrase_sources:
            found = self._find(run, product)
            uses = self._count_in_reference(run, product, found)
        lists = (self._kept_list(path).read_text(encoding="utf-8") for path in self._list_paths)
        entries = [entry for text in lists for entry in text.splitlines()]
        write = partial(write_phrases, entries, found, uses, WordSettings.of(product.settings))
        key = fingerprint(self.catalog.key(product), entries)
        run.run_here(Job(_LAST_JOB, key, partial(write, self.folder.phrases)))
        remove(self.folder.counts(product.name).scratch)
        log.info("phrases: %s to look for", f"{run.records[_LAST_JOB].counts.get('phrases', 0):,}")

    def _find(self, run: StageRun, product: Product) -> Path:
        min_count = max(product.settings["min_count"], choice.LEAST_COUNT)
        counter = MapReduce(self, run, product)
        counted, found = (counter.counts.scratch / f"{name}.parquet" for name in ("candidates", "found"))
        counter.expect(tallies=1, encodes=False)
        run.expect(1)
        run.spend([counted.stem, found.stem])
        plain_words = WordSettings.of({**product.settings, "phrases": None})
        count = partial(
            count_candidates, WordReader(self.folder, plain_words), product.settings["uses_parses"]
        )
        counter.tally(count, partial(candidates.keep_frequent, min_count), counted)
        choose = partial(write_chosen, counted, plain_words.lang, min_count, found)
        run.run([Job(found.stem, self.catalog.key(product), choose)])
        return found

    def _count_in_reference(self, run: StageRun, product: Product, found: Path) -> list[Path]:
        if (reference := self._reference()) is None:
            return []
        from wordkiln.analysis.terms.reference import counting_tasks

        tasks = counting_tasks(found, WordSettings.of(product.settings).rule, Corpus(self.catalog), reference)
        paths = [found.with_name(f"uses-{number:06d}.parquet") for number in range(len(tasks))]
        jobs = file_jobs("", fingerprint(self.catalog.key(product), reference.digest()), tasks, paths)
        run.expect(len(jobs))
        run.spend(job.name for job in jobs)
        run.run(jobs)
        return paths

    def _reference(self) -> Corpus | None:
        settings = self.manifest.settings
        if settings.against is None:
            return None
        # It imports SciPy's statistics, which most runs have no use for.
        from wordkiln.analysis.terms.reference import check_reference

        reference = Corpus(open_catalog(settings.against))
        check_reference(reference, self.folder.root, settings.lang)
        return reference

    @property
    def _list_paths(self) -> list[Path]:
        return [Path(each) for each in self.manifest.settings.phrase_sources if each != AUTO_PHRASES]

    def _kept_list(self, path: Path) -> Path:
        return self.folder.kept_phrase_list(fingerprint(str(path)))

    @cached_property
    def _given_lists(self) -> dict[Path, str]:
        """Those whose files are there, with an entry a line."""
        paths = filter(Path.is_file, self._list_paths)
        return {path: "".join(f"{entry}\n" for entry in list_file.read_entries(path)) for path in paths}

    def _new_lists(self) -> list[Path]:
        return [
            path
            for path, text in self._given_lists.items()
            if not self._kept_list(path).exists() or self._kept_list(path).read_bytes() != text.encode()
        ]


def count_candidates(
    reader: WordReader, uses_parses: bool, group: list[str], partitions: int, path: Path
) -> Outcome:
    lang, rule = reader.settings.lang, reader.settings.rule
    counter = loaded(f"candidates of {reader.settings}", lambda: candidates.CandidateCounter(lang, rule))
    shards = (
        reader.trees(name, candidates.ANNOTATIONS) if uses_parses else reader.tokens(name) for name in group
    )
    return Outcome([path], {"tokens": counter.write(shards, partitions, path)})


def write_chosen(counted: Path, lang: str, min_count: int, path: Path) -> Outcome:
    write_table(path, choice.choose(read_table(counted), lang, min_count))
    return Outcome([path])


def write_phrases(
    entries: list[str], found: Path | None, uses: list[Path], settings: WordSettings, path: Path
) -> Outcome:
    """The listed phrases, and those that were `found`, unless their `uses` show that they are no keywords."""
    tables = [list_file.phrase_table(entries, settings, with_plurals=True)] if entries else []
    if found:
        chosen = read_table(found)
        if uses:
            from wordkiln.analysis.terms.reference import keep_keywords

            chosen = keep_keywords(chosen, uses)
        tables.append(list_file.without_listed(chosen, tables[0]) if entries else chosen)
    phrases = pa.concat_tables(tables, promote_options="default")
    write_table(path, phrases)
    return Outcome([path], {"phrases": pc.count_distinct(phrases["phrase"]).as_py()})
