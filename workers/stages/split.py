"""The split stage: from the inputs to shards of sentences and tokens."""

import json
import math
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from wordkiln.compute.machine import usable_cores
from wordkiln.compute.threads import interleaved
from wordkiln.errors import InputError
from wordkiln.formats.atomic import remove
from wordkiln.formats.manifest import InputFile
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.inputs.detection import blocks_for_workers
from wordkiln.pipeline.inputs.places import Excerpt, ShardContent
from wordkiln.pipeline.inputs.sources import (
    if_unchanged,
    is_large,
    require_untouched,
    text_size,
    untouched_while_read,
)
from wordkiln.pipeline.inputs.stored_texts import where_stored
from wordkiln.pipeline.splitting.languages import LanguageCheck
from wordkiln.pipeline.tally import UNREADABLE_FILES, Overlong
from wordkiln.progress import log
from wordkiln.resources.requirements import require_tokenizer

from ..engine.bundles import bundle_size, bundled
from ..engine.driver import Driver
from ..engine.jobs import Job
from ..engine.spool import spool, spool_bytes
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.job_keys import shard_name, source_key, splitter_key
from ..graph.products import Product
from ..tasks import split_shard
from ..tasks.split_shard import ShardInput

_CHECKED_INPUTS = 20
_NAMED_FILES = 5
# Even bz2 is read several times as fast as it is split, so a few files at a time keep all cores busy.
_CORES_PER_OPEN_FILE, _MIN_OPEN_FILES = 4, 2
# The ledger's note of how many shards each large file gave when it was read to its end, by its key.
_SHARDS_OF_LARGE_FILES = "shards of large files"


class Split(StageWork):
    def check(self, products: list[Product]) -> None:
        if self.manifest.settings.only_lang:
            LanguageCheck(self.manifest.settings.lang).require_known()
        if not self.manifest.parsed_input:
            require_tokenizer(self.manifest.settings.lang, self.manifest.has_first_rules)
        firsts = [source[0] for source in self.manifest.sources]
        large = [
            file for file in firsts[:-_CHECKED_INPUTS] if is_large(file, self.manifest.settings.shard_size)
        ]
        paths = (Path(file.path) for file in large + firsts[-_CHECKED_INPUTS:])
        self.driver.cluster.needs.inputs = [path for path in paths if path.exists()]

    def check_restart(self, reason: str) -> None:
        require_unchanged(self.manifest.files, self.folder)

    def discard(self) -> None:
        """At once, so that `status` never counts sentences that are no longer the run's."""
        self.catalog.withdraw(self.stage)
        # The dedupe stage's shards go too, whether or not the run still has that stage.
        self.catalog.forget("dedupe", "dedupe")
        for stage in ("dedupe", self.stage):
            self.driver.discard(stage, self.ledger.records(stage))
        remove(self.folder.before_dedupe.root)
        self.ledger.note(**{_SHARDS_OF_LARGE_FILES: {}})

    def make(self, run: StageRun, product: Product) -> None:
        jobs = _SplitJobs(self.driver, run)
        try:
            with closing(jobs.unfinished()) as unfinished:
                run.run(bundled(unfinished, jobs.next_bundle_size))
        except InputError:
            jobs.raise_earliest_error()
            raise
        counts = sum((Counter(job.counts) for job in run.records.values()), Counter[str]())
        unreadable = self._unreadable_files(run)
        if unreadable and not counts["sentences"]:
            raise InputError(f"{unreadable[0].source}: is {unreadable[0].reason}.")
        for record in unreadable[:_NAMED_FILES]:
            log.warning("%s: left out, since it is %s.", record.source, record.reason)
        if others := unreadable[_NAMED_FILES:]:
            log.warning("%d more files gave no text. `wordkiln export RUN dropped` names them.", len(others))
        if not counts["sentences"]:
            dropped = [
                f"{count} {key.replace('.', ' ')}" for key, count in counts.items() if "dropped" in key
            ]
            raise InputError(f"The inputs hold no sentences ({', '.join(dropped) or 'they are empty'}).")

    def _unreadable_files(self, run: StageRun) -> list[Overlong]:
        shards = sorted(name for name, job in run.records.items() if job.counts.get(UNREADABLE_FILES))
        lines = (line for shard in shards for line in self.folder.dropped(shard).read_text().splitlines())
        records = (Overlong(**json.loads(line)) for line in lines)
        return [record for record in records if not record.opening]


class _SplitJobs:
    """A worker reads small files itself. The driver finds where the blocks of a large one lie."""

    def __init__(self, driver: Driver, run: StageRun) -> None:
        self._driver, self._run, self._manifest = driver, run, driver.manifest
        self._reading = self._manifest.reading
        punkt = None if self._manifest.parsed_input else driver.catalog.jobs("punkt")[0]
        self._splitter = splitter_key(self._manifest, punkt)
        self._known_shards: dict[str, int] = driver.ledger.facts().get(_SHARDS_OF_LARGE_FILES, {})
        self._expected_in_all = sum(map(self._expected_shards, self._manifest.sources))
        self._spool_folder = driver.folder.unfinished("split")
        # By shard, what each job reads, from when it is handed out until it has finished.
        self._under_way: dict[str, ShardInput] = {}

    def unfinished(self) -> Generator[Job, None, None]:
        self._run.expect(self._expected_in_all)
        left = {
            number: source
            for number, source in enumerate(self._manifest.sources)
            if not self._reuse(number, source)
        }
        folder = self._driver.folder
        large = {number: source for number, source in left.items() if self._is_large(source)}
        yield from self._block_jobs({number: require_unchanged(large[number], folder) for number in large})
        for number, source in left.items():
            if number not in large:
                self._forget_finished()
                files = require_unchanged(source, folder)
                yield self._job(shard_name(number, 0), files, ShardInput(files))

    def next_bundle_size(self) -> int:
        left = self._expected_in_all - len(self._run.records) - len(self._under_way)
        return bundle_size(self._driver.cluster.cores, left)

    def raise_earliest_error(self) -> None:
        """So that a file's first fault is the one named, whichever worker came to one first."""
        for name, text in sorted(self._under_way.items()):
            if name not in self._run.records:
                split_shard.read_for_errors(text, self._reading, self._manifest.parsed_input)

    def _reuse(self, number: int, source: list[InputFile]) -> bool:
        key = self._key(source)
        reused = [self._run.reuse(shard_name(number, at), key) for at in range(self._expected_shards(source))]
        is_read_to_its_end = key in self._known_shards or not self._is_large(source)
        return all(reused) and is_read_to_its_end

    def _expected_shards(self, source: list[InputFile]) -> int:
        if not self._is_large(source):
            return 1
        guess = math.ceil(text_size(source[0]) / self._reading.shard_size)
        return self._known_shards.get(self._key(source), guess)

    def _block_jobs(self, sources: dict[int, list[InputFile]]) -> Iterator[Job]:
        """Those of large files, several of which are read side by side."""
        expected = {number: self._expected_shards(source) for number, source in sources.items()}
        readers = [self._numbered_contents(number, source) for number, source in sources.items()]
        threads = max(usable_cores() // _CORES_PER_OPEN_FILE, _MIN_OPEN_FILES)
        with closing(interleaved(readers, threads, ahead=usable_cores())) as contents:
            for number, at, content in contents:
                source, name = sources[number], shard_name(number, at)
                if content is None:
                    self._run.expect(at - expected[number])
                    self._known_shards[self._key(source)] = at
                    self._driver.ledger.note(**{_SHARDS_OF_LARGE_FILES: self._known_shards})
                    continue
                if at == expected[number]:
                    expected[number] += 1
                    self._run.expect(1)
                if not self._run.reuse(name, self._key(source)):
                    yield self._job(name, source, self._shard_input(name, source, content))

    def _numbered_contents(
        self, number: int, source: list[InputFile]
    ) -> Generator[tuple[int, int, ShardContent | None], None, None]:
        """With the numbers of the source and the block. None follows the last block. It runs on a thread."""
        count = 0
        with untouched_while_read(source):
            for content in blocks_for_workers(Path(source[0].path), self._reading, source[0].format):
                require_untouched(source)
                yield number, count, content
                count += 1
        yield number, count, None

    def _shard_input(self, name: str, source: list[InputFile], content: ShardContent) -> ShardInput:
        self._forget_finished()
        if isinstance(content, list):
            return ShardInput([], spool(content, self._spool_folder / name))
        if isinstance(content, Excerpt):
            spool_bytes(content.data, self._spool_folder / name)
            return ShardInput([], content.place, self._spool_folder / name)
        return ShardInput(source, content)

    def _forget_finished(self) -> None:
        for name in [name for name in self._under_way if name in self._run.records]:
            is_spooled = not self._under_way.pop(name).files
            if is_spooled:
                remove(self._spool_folder / name)

    def _job(self, name: str, source: list[InputFile], text: ShardInput) -> Job:
        self._under_way[name] = text
        arguments = self._driver.folder, name, text, self._reading, self._manifest.shard_layout(name)
        if self._manifest.parsed_input:
            return Job(name, self._key(source), partial(split_shard.split_parsed, *arguments))
        return Job(name, self._key(source), partial(split_shard.split_text, *arguments, self._splitter))

    def _key(self, source: list[InputFile]) -> str:
        return source_key(self._splitter, source)

    def _is_large(self, source: list[InputFile]) -> bool:
        return is_large(source[0], self._reading.shard_size)


def require_unchanged(files: list[InputFile], folder: RunFolder) -> list[InputFile]:
    """The files with the time stamps that they have now, which must hold while they are read."""
    checked = []
    for file in files:
        now = if_unchanged(where_stored(file, folder))
        if now is None:
            raise InputError(
                f"{file.path}: is gone or has changed, and the run still needs it. "
                "Put it back, or give `wordkiln run` the new inputs with --redo."
            )
        checked.append(now)
    return checked
