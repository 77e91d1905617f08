"""The phrases stage: the names and terms that count as one word, from the corpus or from the user's list."""

from functools import cached_property, partial
from pathlib import Path

from wordkiln.errors import InputError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import remove, write_text
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.pipeline.counting import counters
from wordkiln.pipeline.phrases import choice, list_file
from wordkiln.pipeline.phrases.candidates import CandidateCounter
from wordkiln.progress import log

from ..counting.map_reduce import MapReduce
from ..engine.jobs import Job, Outcome, loaded
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import AUTO_PHRASES, Product

# Words that met once are no phrase, whatever `--min-count` is.
_LEAST_COUNT = 2
# Both kinds of product end in this job, so that one takes the other's place.
_LAST_JOB = "phrases"


class Phrases(StageWork):
    def products_to_make(self) -> list[Product]:
        if self._is_list_new():
            return self.catalog.products_of(self.stage)
        return super().products_to_make()

    def check(self, products: list[Product]) -> None:
        if self._list_path and self._given_list is None and not self._kept_list.exists():
            raise InputError(f"{self._list_path}: no such file. Give --phrases a list of phrases, or auto.")

    def prepare(self) -> None:
        """Copy the user's list into the run, which can then resume without it."""
        if self._given_list is not None and self._is_list_new():
            if self._kept_list.exists():
                log.info("%s has changed, so the words are counted again.", self._list_path)
            self.catalog.withdraw(self.stage)
            write_text(self._kept_list, self._given_list)

    def make(self, run: StageRun, product: Product) -> None:
        if self._list_path:
            self._from_list(run, product)
        else:
            self._from_corpus(run, product)
        log.info("phrases: %s to look for", f"{run.records[_LAST_JOB].counts.get('phrases', 0):,}")

    def _from_list(self, run: StageRun, product: Product) -> None:
        entries = self._kept_list.read_text(encoding="utf-8").splitlines()
        write = partial(write_listed, entries, WordSettings.of(product.settings), self.folder.phrases)
        run.expect(1)
        run.run_here(Job(_LAST_JOB, fingerprint(self.catalog.key(product), entries), write))

    def _from_corpus(self, run: StageRun, product: Product) -> None:
        uses_parses = product.settings["uses_parses"]
        min_count = max(product.settings["min_count"], _LEAST_COUNT)
        counter = MapReduce(self, run, product)
        candidates = counter.counts.scratch / "candidates.parquet"
        counter.expect(tallies=1, encodes=False)
        run.expect(1)
        run.spend([candidates.stem])
        plain_words = WordSettings.of({**product.settings, "phrases": None})
        count = partial(count_candidates, WordReader(self.folder, plain_words), uses_parses)
        counter.tally(count, partial(counters.keep_frequent, min_count), candidates)
        choose = partial(write_chosen, candidates, uses_parses, self.folder.phrases)
        run.run([Job(_LAST_JOB, self.catalog.key(product), choose)])
        remove(counter.counts.scratch)

    @property
    def _list_path(self) -> Path | None:
        given = self.manifest.settings.phrases
        return None if given is None or given == AUTO_PHRASES else Path(given)

    @property
    def _kept_list(self) -> Path:
        return self.folder.kept_phrase_list(fingerprint(str(self._list_path)))

    @cached_property
    def _given_list(self) -> str | None:
        """An entry a line, or None if there is no such file."""
        if self._list_path is None or not self._list_path.is_file():
            return None
        return "".join(f"{entry}\n" for entry in list_file.read_entries(self._list_path))

    def _is_list_new(self) -> bool:
        if self._given_list is None:
            return False
        return not self._kept_list.exists() or self._kept_list.read_bytes() != self._given_list.encode()


def count_candidates(
    reader: WordReader, uses_parses: bool, group: list[str], partitions: int, path: Path
) -> Outcome:
    settings = reader.settings
    counter = loaded(f"candidates of {settings}", lambda: CandidateCounter(settings.lang, settings.rule))
    table, hashes, tokens = counter.count(map(reader.trees if uses_parses else reader.tokens, group))
    counters.write_partitions(table, hashes, partitions, path)
    return Outcome([path], {"tokens": tokens})


def write_chosen(candidates: Path, uses_parses: bool, path: Path) -> Outcome:
    phrases = choice.choose(read_table(candidates), uses_parses)
    write_table(path, phrases)
    return Outcome([path], {"phrases": len(phrases)})


def write_listed(entries: list[str], settings: WordSettings, path: Path) -> Outcome:
    phrases = list_file.phrase_table(entries, settings)
    write_table(path, phrases)
    return Outcome([path], {"phrases": len(phrases["phrase"].unique())})
