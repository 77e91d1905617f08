"""Does an analysis's tasks, resumably: in this process if the work is small, and otherwise on Dask."""

import errno
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from wordkiln.analysis.runner import Runner, Task
from wordkiln.cache import private_folder
from wordkiln.errors import DiskFullError, InputError, RunFolderError, SettingsError, is_disk_full
from wordkiln.formats.atomic import remove
from wordkiln.formats.run_folder import RunFolder
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import logging_to

from .cluster.connection import Cluster, ClusterOptions
from .cluster.preflight import Needs
from .engine.driver import Driver
from .engine.jobs import Job, Outcome
from .engine.stage_run import StageRun
from .state.ledger import Ledger
from .state.lock import driving
from .state.reading import open_catalog
from .state.recovery import mend_ledger

# On a corpus of fewer tokens, most analyses end before a cluster would have paid for its start.
SMALL_CORPUS = 3_000_000
# A job may permute one word millions of times, which a run's limit for a shard does not allow for.
_LEAST_TIME_LIMIT = 600


@dataclass(kw_only=True)
class _AnalysisDriver(Driver):
    """Reads a run, but keeps its jobs in another folder."""

    corpus: Corpus
    workspace: RunFolder

    @property
    def folder(self) -> RunFolder:
        return self.workspace

    def check_inputs(self) -> None:
        root = self.corpus.folder.root
        now = open_catalog(root)
        for name, digest in self.corpus.digests.items():
            if (record := now.current(name)) is None or record.digest != digest:
                raise RunFolderError(
                    f"{root}: another command has changed it meanwhile. Give this one again when that ends."
                )


class _Runner(Runner):
    def __init__(self, driver: _AnalysisDriver, key: str, is_here: bool) -> None:
        self._driver, self._key, self._is_here = driver, key, is_here
        self.root = driver.folder.root

    def make(self, step: str, tasks: Mapping[str, Task]) -> list[Path]:
        paths = {name: self.root / name for name in tasks}
        jobs = [Job(name, self._key, partial(_perform, task, paths[name])) for name, task in tasks.items()]
        with StageRun(self._driver, step) as run:
            run.expect(len(jobs))
            if self._is_here:
                # As on a worker, so that the results have the same bits.
                with threadpool_limits(1):
                    for job in jobs:
                        run.run_here(job)
            else:
                run.run(jobs)
        self._driver.check_inputs()
        return list(paths.values())


@contextmanager
def running(
    corpus: Corpus,
    key: str,
    options: ClusterOptions | None = None,
    workspace: Path | None = None,
    small_corpus: int = SMALL_CORPUS,
) -> Iterator[Runner]:
    """A runner for the work of which `key` is a fingerprint.

    Its `workspace`, by default in the user's cache, goes when the work ends or is refused. After any other
    stop, the work goes on from it.
    """
    options, folder = options or ClusterOptions(), RunFolder(workspace or _cached_workspace(key))
    is_here = not (options.scheduler or options.workers) and corpus.token_count < small_corpus
    with _errors_named(folder.root.parent), driving(folder) as lease, ExitStack() as stack:
        if folder.ledger.exists():
            mend_ledger(folder)
        is_new = not folder.ledger.exists()
        # Entered first, so that it clears the folder once the workers and the ledger have let go of it.
        at_the_end = stack.enter_context(ExitStack())
        ledger = stack.enter_context(Ledger(folder.ledger))
        ledger.create()
        stack.enter_context(logging_to(folder.log))
        time_limit = max(corpus.settings.time_limit, _LEAST_TIME_LIMIT)
        cluster = Cluster(options, Needs(lease, inputs=[corpus.folder.manifest]), time_limit, stack)
        catalog = open_catalog(corpus.folder.root)
        driver = _AnalysisDriver(catalog, ledger, cluster, corpus=corpus, workspace=folder)
        try:
            yield _Runner(driver, key, is_here)
        except (InputError, SettingsError):
            # What an interrupted command has left may be another's, and is kept.
            if is_new:
                at_the_end.callback(_clear, folder, lease)
            raise
        except Exception:
            driver.check_inputs()
            raise
        at_the_end.callback(_clear, folder, lease)
    with suppress(OSError):
        folder.root.rmdir()


def _cached_workspace(key: str) -> Path:
    # Private, since the work tells of the user's corpus.
    folder = private_folder("unfinished")
    if folder is None:
        raise InputError("No folder for unfinished work can be written. Set WORDKILN_CACHE to one that can.")
    return folder / key


@contextmanager
def _errors_named(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, DiskFullError) as error:
        if is_disk_full(error):
            raise DiskFullError(
                f"{folder}: the disk is full, or a quota is reached. "
                "Make room, and give the same command again."
            ) from error
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS):
            raise InputError(
                f"{error.filename}: {error.strerror}. Give --out a folder of your own."
            ) from error
        raise


def _clear(folder: RunFolder, lease: Path) -> None:
    """The lock and the lease go as the folder is let go."""
    for path in set(folder.root.iterdir()) - {folder.lock, lease}:
        remove(path)


def _perform(task: Task, path: Path) -> Outcome:
    others = task(path) or []
    return Outcome([path, *others])
