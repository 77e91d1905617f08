"""The parse stage, and a second chance for its quarantine."""

from functools import partial
from pathlib import Path

from wordkiln.errors import RunFolderError
from wordkiln.formats import shard_files
from wordkiln.formats.atomic import remove
from wordkiln.formats.manifest import ParserIdentity
from wordkiln.progress import log
from wordkiln.resources.parsers import identify_parser

from ..engine.jobs import Job
from ..engine.parse_checkpoint import ParseCheckpoint, forget_failures
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.job_keys import parse_keys
from ..graph.products import Product
from ..planning import has_parses, parser_changes, refusal
from ..state.recovery import SALVAGE_PARSES
from ..tasks import parse_shard

# A parser that fails on this many sentences from all over the corpus, each alone, is broken.
_PROBES = 6


class Parse(StageWork):
    def products_to_make(self) -> list[Product]:
        if self.driver.retries_quarantine and self.ledger.quarantine_size():
            return self.catalog.products_of(self.stage)
        return super().products_to_make()

    def check(self, products: list[Product]) -> None:
        self.driver.cluster.needs.parser = self._parser()

    def check_restart(self, reason: str) -> None:
        if has_parses(self.folder) and not self.driver.may_redo:
            raise RunFolderError(
                f"{self.folder.root}: has more to parse, but {reason}, and versions are never mixed.\n"
                "Install the earlier one, or give `wordkiln run` again with --redo to parse anew."
            )

    def prepare(self) -> None:
        if self.driver.retries_quarantine and self.catalog.is_planned(self.stage):
            self._release_quarantine()

    def discard(self) -> None:
        """At once and whole, so that trees found on disk are always those of the run's parser."""
        if self.stage in self.catalog.products:
            self.catalog.withdraw(self.stage)
        self.driver.discard(self.stage, self.ledger.records(self.stage))
        remove(self.folder.all_parses)
        remove(self.folder.unfinished(self.stage))

    def make(self, run: StageRun, product: Product) -> None:
        split = self.catalog.jobs(self.manifest.text_stage)
        keys = parse_keys(self.manifest, split)
        recorded = {job.name for job in self.ledger.records(self.stage)}
        self._discard_stale(keys)
        may_salvage = self.ledger.facts().get(SALVAGE_PARSES, False)
        filled = [shard.name for shard in split if shard.counts.get("sentences")]
        probed = [filled[len(filled) * turn // _PROBES] for turn in range(_PROBES)]

        def job(shard: str) -> Job:
            salvages = may_salvage and shard not in recorded
            task = partial(
                parse_shard.parse, self.folder, shard, keys[shard], self._parser(), probed, salvages
            )
            return Job(shard, keys[shard], task)

        run.expect(len(keys))
        run.run([job(shard) for shard, key in keys.items() if not run.reuse(shard, key)], is_paced=True)
        self._require_every_sentence(run)
        if may_salvage:
            self.ledger.note(**{SALVAGE_PARSES: False})
            for stray in set(self.folder.all_parses.glob("*.parquet")) - set(map(self.folder.parses, keys)):
                remove(stray)

    def _discard_stale(self, keys: dict[str, str]) -> None:
        """Before any new shard is written, since the stale ones may have other columns."""
        stale = [job for job in self.ledger.records(self.stage) if keys.get(job.name) != job.fingerprint]
        if stale:
            self.catalog.withdraw(self.stage)
            self.driver.discard(self.stage, stale)

    def _release_quarantine(self) -> None:
        """Turn each shard with quarantined sentences back into a checkpoint that lacks only those."""
        forget_failures(self.folder)
        affected = {entry.shard for entry in self.ledger.quarantine()}
        log.info("Trying %d quarantined sentences again.", self.ledger.quarantine_size())
        for job in self.ledger.records(self.stage):
            if job.name in affected and not job.damaged_file(self.folder.root):
                checkpoint = ParseCheckpoint(self.folder, job.name, job.fingerprint)
                checkpoint.add_trees(shard_files.read_trees(self.folder.parses(job.name)))
                checkpoint.save()
        if affected:
            self.catalog.withdraw(self.stage)
            self.ledger.forget(self.stage, affected)

    def _parser(self) -> ParserIdentity:
        """It is looked for only if there is something to parse."""
        if self.driver.located_parser is None:
            stored = self.manifest.parser
            directory, annotates = Path(self.manifest.command_folder or ""), bool(stored and stored.tags)
            parser = identify_parser(self.manifest.settings, directory, stored, annotates)
            if changes := parser_changes(stored, parser):
                raise refusal(self.folder.root, changes)
            self.driver.located_parser = parser
        return self.driver.located_parser

    def _require_every_sentence(self, run: StageRun) -> None:
        kept = sum(job.counts.get("sentences", 0) for job in self.catalog.jobs(self.manifest.text_stage))
        parsed = sum(job.counts.get("sentences", 0) for job in run.records.values())
        quarantined = sum(entry.shard in run.records for entry in self.ledger.quarantine())
        if kept != parsed + quarantined:
            raise RunFolderError(
                f"{self.folder.root}: of {kept} sentences, {parsed} are parsed and {quarantined} "
                f"quarantined. The ledger is damaged: remove {self.folder.ledger.name}, and resume."
            )
