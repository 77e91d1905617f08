"""The records of a run folder of format 1, which had none, worked out from its ledger.

A product gets a record only if its jobs have the fingerprints that release 0.1.0 gave to work of the
manifest's settings. That release noted no library's version, so the installed ones are assumed.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.records import JobRecord, ProductRecord
from wordkiln.formats.run_folder import RunFolder
from wordkiln.settings import RunSettings

from ..graph import job_keys
from ..graph.products import Product
from .catalog import Catalog
from .ledger import Ledger

_RELEASE = "0.1.0"
_COUNTING_STAGES = ("vocabulary", "contexts", "cooccurrences")


def derive_records(folder: RunFolder, manifest: Manifest, ledger: Ledger) -> dict[str, ProductRecord]:
    """Nothing is written, so a folder that is only read stays as it is."""
    return _Migration(folder, manifest, ledger).catalog.unsaved


def rename_checkpoints(folder: RunFolder, manifest: Manifest, ledger: Ledger) -> None:
    """A training's checkpoints lie under its product's key, which has changed."""
    migration = _Migration(folder, manifest, ledger)
    for model in migration.catalog.products_of("train"):
        old = folder.unfinished("train") / f"{model.name}-{migration.model_key(model)}"
        if old.exists():
            old.rename(old.with_name(f"{model.name}-{migration.catalog.key(model)}"))


def release_versions(catalog: Catalog, stage: str) -> dict[str, str]:
    return catalog.installed_versions(stage) | {f"{stage} stage": "1"}


class _Migration:
    def __init__(self, folder: RunFolder, manifest: Manifest, ledger: Ledger) -> None:
        self._folder, self._manifest, self._ledger = folder, manifest, ledger
        self.catalog = Catalog(folder, manifest)
        # By name, the key that the release gave to each folder of counts that is current.
        self._counts_keys: dict[str, str] = {}
        self._text()
        for stage in _COUNTING_STAGES:
            for product in self.catalog.products_of(stage):
                self._counts(product)
        for job in ledger.records("train"):
            self._model(job)
        self._evaluation()

    def model_key(self, model: Product) -> str:
        counts = "".join(self._counts_keys.get(name, "stale") for name in model.reads)
        return fingerprint(counts, RunSettings.essential(model.settings))

    def _text(self) -> None:
        manifest, ledger = self._manifest, self._ledger
        punkt = next(
            (j for j in ledger.records("punkt") if j.fingerprint == job_keys.punkt_key(manifest)), None
        )
        if punkt:
            self._add("punkt", [punkt])
        splitter = job_keys.splitter_key(manifest, None if manifest.parsed_input else punkt)
        shards = ledger.records("split")
        wanted = {job_keys.source_key(splitter, source) for source in manifest.sources}
        if not ledger.progress("split").complete or {shard.fingerprint for shard in shards} != wanted:
            return
        self._add("split", shards)
        parses = ledger.records("parse")
        if {job.name: job.fingerprint for job in parses} == job_keys.parse_keys(manifest, shards):
            self._add("parse", parses)

    def _counts(self, product: Product) -> None:
        source = self.catalog.current(product.reads[0])
        if source is None:
            return
        if product.stage == "cooccurrences":
            key = fingerprint(self._counts_keys.get(source.name), product.settings["window"])
        else:
            key = fingerprint([job.files for job in source.jobs], RunSettings.essential(product.settings))
        counts = self._folder.counts(product.name)
        jobs = [job for job in self._ledger.records(product.stage) if job.fingerprint == key]
        jobs = [job for job in jobs if all(_is_final(file, product.name) for file in job.files)]
        if jobs and product.stage == "cooccurrences":
            # The release copied the vocabulary here outside any job.
            words = next(job for job in source.jobs if job.name == "words").files["vocabulary/words.parquet"]
            jobs.append(JobRecord("words", key, 0, {}, {"cooccurrences/words.parquet": words}))
        written = {self._folder.root / file for job in jobs for file in job.files}
        # The release wrote origin.json last.
        if _read(counts.root / "origin.json").get("key") == key and written >= set(counts.id_files()):
            self._counts_keys[product.name] = key
            self._add(product.name, jobs)

    def _model(self, job: JobRecord) -> None:
        """Models that the run no longer asks for get a record too, which shows whether they are stale."""
        training = _read(self._folder.models / job.name / "model.json").get("training")
        if not isinstance(training, dict):
            return
        kind, dim = training["model"], training["dim"]
        recipe = job.name.removeprefix(kind).removesuffix(f"-{dim}")
        reads = {
            "glove": ("cooccurrences",),
            "deps": (f"contexts{recipe}",),
            "hybrid": (f"contexts{recipe}", "vocabulary"),
        }.get(kind, ("vocabulary",))
        model = Product("train", job.name, training, reads)
        if job.fingerprint == self.model_key(model):
            self._keep(model, [job])
        else:
            self._keep(Product("train", job.name, training, outside=dict.fromkeys(reads, "stale")), [job])

    def _evaluation(self) -> None:
        """The release counted this stage as complete until it began to change something that it read."""
        compared = _read(self._folder.results).get("models", {})
        models = {model.name for model in self.catalog.products_of("train")}
        has_same_models = compared.keys() - set(self._manifest.settings.baseline) == models
        if has_same_models and self._ledger.progress("evaluate").complete:
            self._add("evaluate", self._ledger.records("evaluate"))

    def _add(self, name: str, jobs: Iterable[JobRecord]) -> None:
        product = self.catalog.products.get(name)
        if product and self.catalog.inputs_of(product) is not None:
            self._keep(product, jobs)

    def _keep(self, product: Product, jobs: Iterable[JobRecord]) -> None:
        record = self.catalog.new_record(product, jobs, self._ledger.quarantine_of(product.stage))
        record.wordkiln_version, record.versions = _RELEASE, {f"{product.stage} stage": "1"}
        self.catalog.unsaved[product.name] = record


def _is_final(file: str, folder: str) -> bool:
    return file.startswith(f"{folder}/") and not file.startswith(f"{folder}/partial/")


def _read(path: Path) -> dict[str, Any]:
    try:
        contents = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return contents if isinstance(contents, dict) else {}
