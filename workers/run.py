"""Takes a run through its stages: all that can refuse it, then the change to the folder, then the work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from wordkiln.errors import DiskFullError, WordkilnError, is_disk_full
from wordkiln.formats.atomic import remove, write_text
from wordkiln.formats.config import SettingsRequest
from wordkiln.formats.manifest import FORMAT_VERSION, Manifest, read_manifest, write_manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.progress import log, logging_to

from .cluster.connection import Cluster, ClusterOptions
from .cluster.preflight import Needs
from .engine.driver import Driver
from .engine.stage_run import StageRun
from .engine.stage_work import StageWork
from .graph.table import STAGES
from .planning import Plan, plan_resume, plan_run
from .state import migration, recovery
from .state.address import kept_address, note_address
from .state.catalog import Catalog
from .state.ledger import Ledger
from .state.lock import driving, process_name
from .watching.costs import REPORT
from .watching.live_page import Ending
from .watching.watch import Watch

# What is done last, before a run counts as complete.
Finish = Callable[[Catalog], None]


class HeldFolder(NamedTuple):
    folder: RunFolder
    manifest: Manifest | None
    ledger: Ledger
    lease: Path


@contextmanager
def holding(folder: RunFolder) -> Iterator[HeldFolder]:
    """Become the folder's one driver, and mend what says how far it is."""
    try:
        with driving(folder) as lease:
            manifest = recovery.restore_manifest(folder)
            if folder.is_run:
                recovery.mend_ledger(folder)
            with Ledger(folder.ledger) as ledger:
                yield HeldFolder(folder, manifest, ledger, lease)
    except (OSError, DiskFullError) as error:
        if not is_disk_full(error):
            raise
        raise DiskFullError(
            f"{folder.root}: the disk is full, or a quota is reached. Finished work is kept.\n"
            "Make room or move the folder, and go on with `wordkiln resume`."
        ) from error


def start_run(
    held: HeldFolder,
    inputs: Sequence[str],
    request: SettingsRequest,
    options: ClusterOptions,
    redo: bool,
    finish: Finish,
) -> None:
    plan = plan_run(held.folder, held.ledger, held.manifest, inputs, request, redo)
    with ExitStack() as stack:
        _Run(held, plan, options, stack, may_redo=redo).carry_out(finish)


def resume_run(
    held: HeldFolder,
    options: ClusterOptions,
    time_limit: float | None,
    retry_quarantined: bool,
    finish: Finish,
) -> None:
    plan = plan_resume(held.manifest or read_manifest(held.folder), time_limit)
    with ExitStack() as stack:
        _Run(held, plan, options, stack, retries_quarantine=retry_quarantined).carry_out(finish)


class _Run:
    def __init__(
        self,
        held: HeldFolder,
        plan: Plan,
        options: ClusterOptions,
        stack: ExitStack,
        may_redo: bool = False,
        retries_quarantine: bool = False,
    ) -> None:
        self._folder, self._ledger, self._plan, self._stack = held.folder, held.ledger, plan, stack
        self._manifest = manifest = plan.manifest
        self._catalog = Catalog(held.folder, manifest)
        # The manifest under which a folder of format 1 was made. One that has lost its own gets the new one.
        self._old_format: Manifest | None = None
        if plan.earlier and not plan.earlier.has_records:
            self._old_format = plan.earlier
        elif plan.earlier is None and held.folder.is_run and not held.folder.records.exists():
            self._old_format = manifest
        if self._old_format:
            self._catalog.unsaved = migration.derive_records(held.folder, self._old_format, held.ledger)
            manifest.stage_versions = {
                name: migration.release_versions(self._catalog, name) for name in STAGES
            }
        if options.dashboard is None:
            options = replace(options, dashboard=kept_address(held.ledger))
        cluster = Cluster(options, Needs(held.lease), manifest.settings.time_limit, stack)
        self._watch = Watch(self._catalog, held.ledger, cluster)
        self._driver = Driver(
            self._catalog,
            held.ledger,
            cluster,
            may_redo,
            retries_quarantine,
            plan.located_parser,
            self._watch,
        )
        self._work = {name: stage.work.load()(name, self._driver) for name, stage in STAGES.items()}
        self._planned = [self._work[stage.name] for stage in self._catalog.planned_stages]

    def carry_out(self, finish: Finish) -> None:
        self._check()
        self._stack.enter_context(logging_to(self._folder.log))
        self._commit()
        with self._ending_recorded():
            self._set_aside_stale()
            for work in self._work.values():
                work.prepare()
            for place, work in enumerate(self._planned):
                self._foresee(self._planned[place:])
                self._run_stage(work)
            self._watch.begin(REPORT)
            finish(self._catalog)

    def _check(self) -> None:
        """Whatever is refused here has changed nothing."""
        for work in self._planned:
            work.foresee()
            self._check_stage(work)
        will_split = bool(self._catalog.to_make("split"))
        self._driver.cluster.needs.splits_text = will_split and not self._manifest.parsed_input
        if self._driver.cluster.options.scheduler and self._products_left():
            self._driver.cluster.roster()

    def _check_stage(self, work: StageWork) -> None:
        if products := work.products_to_make():
            work.check(products)
            if change := self._version_change(work.stage):
                work.check_restart(change)

    def _commit(self) -> None:
        """Make the folder the new plan's. It is sound at every step, in case the driver is killed."""
        folder, manifest = self._folder, self._manifest
        self._announce()
        self._ledger.create()
        # In case the run is stopped before it can record its ending.
        self._stack.callback(self._watch.end, Ending("interrupted"))
        self._watch.start(is_same_plan=self._plan.earlier == manifest)
        options = self._driver.cluster.options
        self._ledger.note(state="running", dashboard=None, error=None, resume_flags=options.resume_flags)
        if options.dashboard:
            note_address(self._ledger, *options.dashboard_address)
        write_text(folder.driver, process_name())
        if self._old_format:
            migration.rename_checkpoints(folder, self._old_format, self._ledger)
            for record in list(self._catalog.unsaved.values()):
                self._catalog.save(record)
        for stage in self._plan.discarded:
            self._work[stage].discard()
        if self._products_left() and not folder.results.exists():
            # A page about the corpus alone, which `report` can write again.
            remove(folder.report)
        manifest.wordkiln_run, manifest.wordkiln_version = FORMAT_VERSION, version("wordkiln")
        write_manifest(folder, manifest)

    def _announce(self) -> None:
        for line in self._plan.changes:
            log.info("%s", line)
        if self._plan.earlier:
            before = Catalog(self._folder, self._plan.earlier, self._catalog.unsaved)
            redone = [name for name in self._products_left() if before.current(name)]
            if redone:
                log.info("To be brought up to date: %s.", ", ".join(redone))

    def _foresee(self, coming: Sequence[StageWork]) -> None:
        too_large = dict(self._manifest.too_large)
        for work in coming:
            work.foresee()
        if self._manifest.too_large != too_large:
            write_manifest(self._folder, self._manifest)

    def _run_stage(self, work: StageWork) -> None:
        products = work.products_to_make()
        if not products:
            log.info("%s: already done", work.stage)
            return
        # What earlier stages have made may bring a refusal that could not be foreseen.
        self._check_stage(work)
        self._keep_to_one_version(work)
        self._watch.begin(work.stage)
        with StageRun(self._driver, work.stage) as run:
            work.make_all(run, products)
        self._set_aside_stale()

    def _keep_to_one_version(self, work: StageWork) -> None:
        installed = self._catalog.installed_versions(work.stage)
        if change := self._version_change(work.stage):
            if self._ledger.records(work.stage):
                log.info("%s: starts again, because %s.", work.stage, change)
            work.discard()
        if self._manifest.stage_versions.get(work.stage) != installed:
            self._manifest.stage_versions[work.stage] = installed
            write_manifest(self._folder, self._manifest)

    def _version_change(self, stage: str) -> str:
        """How the installed versions differ from those that made the stage's stored jobs, if they do."""
        before = self._manifest.stage_versions.get(stage, {})
        changes = [
            f"{name} was version {before[name]} and is now {now}"
            for name, now in self._catalog.installed_versions(stage).items()
            if before.get(name, now) != now
        ]
        return " and ".join(changes)

    def _products_left(self) -> list[str]:
        planned = (product for work in self._planned for product in self._catalog.products_of(work.stage))
        return [product.name for product in planned if not self._catalog.current(product.name)]

    def _set_aside_stale(self) -> None:
        for work in self._work.values():
            work.set_aside_stale()
        stale = [name for name in STAGES if not self._catalog.is_complete(name)]
        self._ledger.reopen([name for name in stale if self._ledger.progress(name).complete])

    @contextmanager
    def _ending_recorded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            ending = Ending("interrupted")
            if isinstance(error, Exception):
                log.debug("The run failed: %s", error)
                ending = Ending(
                    "failed", "The disk is full." if is_disk_full(error) else str(error) or repr(error)
                )
            # On a full disk the ledger cannot take this either, and the first error is the one to show.
            with suppress(WordkilnError):
                self._ledger.note(**ending._asdict())
            self._watch.end(ending)
            raise
        self._ledger.note(state="complete")
        self._watch.end(Ending("complete"))
