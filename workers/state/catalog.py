"""Which of a run's products are current. Every reader of a product asks here."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from wordkiln.errors import RunFolderError
from wordkiln.formats.atomic import remove
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.records import JobRecord, ProductRecord, Quarantined, read_record, write_record
from wordkiln.formats.run_folder import MODEL_RECORD, RunFolder
from wordkiln.settings import RunSettings

from ..graph.order import planned_stages
from ..graph.products import Product
from ..graph.table import STAGES
from .lock import is_driven


class Catalog:
    """A product is current if its record has the settings that the run has now, and current inputs.

    The versions that made it do not count, so an upgrade leaves finished work valid.
    """

    def __init__(
        self, folder: RunFolder, manifest: Manifest, unsaved: Mapping[str, ProductRecord] | None = None
    ) -> None:
        """`unsaved` has records that the folder lacks, because an earlier release made it."""
        self.folder, self.manifest = folder, manifest
        self.unsaved = dict(unsaved or {})
        self.products = _products(manifest)
        self.planned_stages = planned_stages(manifest)
        self._stored: dict[str, ProductRecord | None] = {}
        self._intact: set[str] = set()

    def products_of(self, stage: str) -> list[Product]:
        return [product for product in self.products.values() if product.stage == stage]

    def leave_out(self, model: str, reason: str) -> None:
        """Go on without a model that is too large. The caller saves the manifest, which notes it."""
        self.manifest.too_large[model] = reason
        self.products = _products(self.manifest)

    def stored(self, name: str) -> ProductRecord | None:
        """The record that the folder has for one of the run's products, current or not."""
        if name not in self._stored:
            self._stored[name] = read_record(self._path(self.products[name].stage, name))
        return self.unsaved.get(name) or self._stored[name]

    def current(self, name: str) -> ProductRecord | None:
        record = self.stored(name) if name in self.products else None
        return record if record and self.matches(self.products[name], record) else None

    def lemma_stage(self) -> str | None:
        """The stage that has counted which forms have which lemmas, if any. Each model takes its table."""
        return next((name for name in ("forms", "lemmas") if self.current(name)), None)

    def is_planned(self, stage: str) -> bool:
        return STAGES[stage] in self.planned_stages

    def is_complete(self, stage: str) -> bool:
        return all(self.current(product.name) for product in self.products_of(stage))

    def matches(self, product: Product, record: ProductRecord) -> bool:
        has_same_settings = RunSettings.essential(record.settings) == RunSettings.essential(product.settings)
        return has_same_settings and record.inputs == self.inputs_of(product)

    def inputs_of(self, product: Product) -> dict[str, str] | None:
        """None while something that it reads is not current."""
        inputs = dict(product.outside)
        for name in product.reads:
            record = self.current(name)
            if record is None:
                return None
            inputs[name] = record.digest
        return inputs

    def key(self, product: Product) -> str:
        """A fingerprint of all that decides a product, for its jobs and checkpoints."""
        settings = RunSettings.essential(product.settings)
        return fingerprint(STAGES[product.stage].version, settings, self.inputs_of(product))

    def damaged_file(self, record: ProductRecord) -> str | None:
        """Each product's files are read for this only once."""
        file = None if record.digest in self._intact else record.damaged_file(self.folder.root)
        if file is None:
            self._intact.add(record.digest)
        return file

    def intact(self, name: str) -> ProductRecord | None:
        """The product's record, if it is current and none of its files is damaged."""
        record = self.current(name)
        return record if record and not self.damaged_file(record) else None

    def to_make(self, stage: str) -> list[Product]:
        """The stage's products that are missing, stale or damaged."""
        return [product for product in self.products_of(stage) if not self.intact(product.name)]

    def require(self, name: str, verify: bool = True) -> ProductRecord:
        """The record of a current product, or an error that says how to have it made."""
        record = self.current(name)
        if record is None:
            raise RunFolderError(f"{self.folder.root}: {self._why_not_current(self.products[name])}")
        if verify and (file := self.damaged_file(record)):
            remedy = self._remedy(self.products[name].stage)
            raise RunFolderError(f"{self.folder.root / file}: is missing or damaged. {remedy}")
        return record

    def jobs(self, name: str) -> list[JobRecord]:
        """Those of a product that this driver has just made or checked."""
        return self.require(name, verify=False).jobs

    def new_record(
        self, product: Product, jobs: Iterable[JobRecord], quarantine: Sequence[Quarantined] = ()
    ) -> ProductRecord:
        inputs = self.inputs_of(product)
        assert inputs is not None
        return ProductRecord(
            name=product.name,
            stage=product.stage,
            wordkiln_version=version("wordkiln"),
            versions=self.installed_versions(product.stage),
            settings=dict(product.settings),
            inputs=inputs,
            jobs=sorted(jobs, key=lambda job: job.name),
            quarantine=list(quarantine),
        )

    def installed_versions(self, stage: str) -> dict[str, str]:
        libraries = [*STAGES[stage].libraries]
        libraries += [library for product in self.products_of(stage) for library in product.libraries]
        return {f"{stage} stage": str(STAGES[stage].version)} | {name: version(name) for name in libraries}

    def save(self, record: ProductRecord, is_verified: bool = False) -> None:
        write_record(self._path(record.stage, record.name), record)
        remove(self._withdrawn_path(record.name))
        self.unsaved.pop(record.name, None)
        self.reload(record.name)
        if is_verified:
            self._intact.add(record.digest)

    def withdraw(self, name: str) -> None:
        """Stop vouching for a product whose files are about to change. Its jobs can still mend a ledger."""
        path = self._path(self.products[name].stage, name)
        if path.exists():
            path.replace(self._withdrawn_path(name))
        if record := self._stored.get(name):
            self._intact.discard(record.digest)
        self.reload(name)

    def forget(self, stage: str, name: str) -> None:
        """Delete the record of a product, which the run need no longer have, so that it mends no ledger."""
        remove(self._path(stage, name))
        remove(self._withdrawn_path(name))
        if record := self._stored.get(name):
            self._intact.discard(record.digest)
        self.reload(name)

    def reload(self, name: str) -> None:
        self._stored.pop(name, None)

    def _path(self, stage: str, name: str) -> Path:
        if stage == "train":
            return self.folder.models / name / MODEL_RECORD
        return self.folder.records / f"{name}.json"

    def _withdrawn_path(self, name: str) -> Path:
        return self.folder.records / f"{name}.withdrawn.json"

    def _why_not_current(self, product: Product) -> str:
        problem = "is out of date" if self.stored(product.name) else "is not complete"
        return f"its {product.stage} stage {problem}. {self._remedy(product.stage)}"

    def _remedy(self, stage: str) -> str:
        if self.is_planned(stage) and is_driven(self.folder):
            return "Another command is at work on the run. Wait until it is past that stage."
        if self.is_planned(stage):
            return "`wordkiln resume` makes what is needed."
        return f"Give its `wordkiln run` again with --until {stage}."


def _products(manifest: Manifest) -> dict[str, Product]:
    return {each.name: each for stage in STAGES.values() for each in stage.products(manifest)}
