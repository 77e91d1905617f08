"""The folder in which a comparison keeps its finished jobs until it is complete."""

import errno
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from wordkiln.errors import DiskFullError, InputError, SettingsError, is_disk_full
from wordkiln.formats.atomic import remove
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import logging_to

from .cluster.connection import Cluster, ClusterOptions
from .cluster.preflight import Needs
from .engine.driver import Driver
from .engine.jobs import Job, Outcome
from .engine.stage_run import StageRun
from .state.catalog import Catalog
from .state.ledger import Ledger
from .state.lock import driving
from .state.recovery import mend_ledger

WORKSPACE = "unfinished-comparison"
# A job may reshuffle one word millions of times, which a run's limit for a shard does not allow for.
_LEAST_TIME_LIMIT = 600

# Writes the file that it is given.
Task = Callable[[Path], None]


@dataclass(kw_only=True)
class _WorkspaceDriver(Driver):
    """Reads a run's catalog, but keeps its jobs in another folder."""

    workspace: RunFolder

    @property
    def folder(self) -> RunFolder:
        return self.workspace


class Workspace:
    def __init__(self, driver: _WorkspaceDriver, key: str) -> None:
        """`key` is a fingerprint of all that decides the comparison."""
        self._driver, self._key = driver, key
        self.root = driver.folder.root

    def make(self, step: str, tasks: Mapping[str, Task]) -> Sequence[Path]:
        """Have the workers write the files with these names, less those that are finished."""
        paths = {name: self.root / name for name in tasks}
        jobs = [Job(name, self._key, partial(_perform, task, paths[name])) for name, task in tasks.items()]
        with StageRun(self._driver, step) as run:
            run.expect(len(jobs))
            run.run(jobs)
        return list(paths.values())


@contextmanager
def working_in(out: Path, catalog: Catalog, key: str, options: ClusterOptions) -> Iterator[Workspace]:
    """The workspace goes when the work ends or is refused. After any other stop, the work goes on from it."""
    folder = RunFolder(out / WORKSPACE)
    try:
        with driving(folder) as lease, ExitStack() as stack:
            if folder.ledger.exists():
                mend_ledger(folder)
            # Entered first, so that it clears the folder once the workers and the ledger have let go of it.
            at_the_end = stack.enter_context(ExitStack())
            ledger = stack.enter_context(Ledger(folder.ledger))
            ledger.create()
            stack.enter_context(logging_to(folder.log))
            needs = Needs(lease, inputs=[catalog.folder.manifest])
            cluster = Cluster(
                options, needs, max(catalog.manifest.settings.time_limit, _LEAST_TIME_LIMIT), stack
            )
            is_new = not ledger.records("documents")
            try:
                yield Workspace(_WorkspaceDriver(catalog, ledger, cluster, workspace=folder), key)
            except (InputError, SettingsError):
                # What an interrupted comparison has left may be another's, and is kept.
                if is_new:
                    at_the_end.callback(_clear, folder, lease)
                raise
            at_the_end.callback(_clear, folder, lease)
    except (OSError, DiskFullError) as error:
        if is_disk_full(error):
            raise DiskFullError(
                f"{out}: the disk is full, or a quota is reached. Make room, and give the same command again."
            ) from error
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS):
            raise InputError(
                f"{error.filename}: {error.strerror}. Give --out a folder of your own."
            ) from error
        raise
    with suppress(OSError):
        folder.root.rmdir()


def _clear(folder: RunFolder, lease: Path) -> None:
    """The lock and the lease go as the folder is let go."""
    for path in set(folder.root.iterdir()) - {folder.lock, lease}:
        remove(path)


def _perform(task: Task, path: Path) -> Outcome:
    task(path)
    return Outcome([path])
