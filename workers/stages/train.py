"""The train stage: models one by one on all the driver's cores, or side by side on the user's cluster."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from wordkiln.arrays import Ints
from wordkiln.compute.machine import free_memory, memory_of_children, total_memory
from wordkiln.errors import TrainingError
from wordkiln.formats.array_files import read_table
from wordkiln.formats.atomic import move, remove
from wordkiln.formats.manifest import write_manifest
from wordkiln.formats.records import ProductRecord, output_checksum, read_record, write_record
from wordkiln.formats.run_folder import MODEL_RECORD
from wordkiln.models.files.folder import read_provenance
from wordkiln.models.training.kinds import MODEL_KINDS, TOKENS
from wordkiln.models.training.memory import TrainingSize
from wordkiln.progress import log
from wordkiln.settings import ModelSettings

from ..engine.jobs import Job
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product
from ..state import superseded
from ..tasks.train_model import train_model


class Train(StageWork):
    def foresee(self) -> None:
        left = [model for model in self.products_to_make() if not self._trained_already(model)]
        if self._knows_vocabulary() and not self._may_spread(left):
            self._leave_out_too_large(left)

    def discard(self) -> None:
        """Each model is a product of its own, and a checkpoint's key has the stage's version."""

    def prepare(self) -> None:
        """The live page has the losses of finished models, even if nothing is left to train."""
        models = self.catalog.products_of(self.stage)
        self._show_losses([model for model in models if self.catalog.intact(model.name)])

    def make_all(self, run: StageRun, products: list[Product]) -> None:
        self.driver.cluster.dismiss_workers()
        left = [model for model in products if not self._restore(model)]
        grid = self.catalog.products_of(self.stage)
        run.expect(len(grid))
        run.skip(len(grid) - len(left))
        self._show_losses([model for model in grid if model not in left])

        # A model waits for those that it is made from, and so finds them trained.
        kinds = {model.settings["model"] for model in left}
        waiting = [model for model in left if kinds & MODEL_KINDS[model.settings["model"]].sources.keys()]
        self._train(run, [model for model in left if model not in waiting])
        self._train(run, waiting)

    def _show_losses(self, trained: list[Product]) -> None:
        for model in trained:
            self.driver.show_losses(model.name, read_provenance(self.folder.models / model.name)["losses"])

    def _train(self, run: StageRun, left: list[Product]) -> None:
        cluster = self.driver.cluster
        sizes = {model.name: self._size(model).needed_bytes() for model in left}
        room = cluster.memory_per_job(len(left)) if self._may_spread(left) else 0
        # A model that is too large for a worker is better off with all of the driver's machine.
        spread = sorted((model for model in left if sizes[model.name] < room), key=lambda m: -sizes[m.name])
        local = [model for model in left if model not in spread]
        if too_large := self._leave_out_too_large(local):
            write_manifest(self.folder, self.manifest)
            run.skip(len(too_large))
            local = [model for model in local if model not in too_large]
        if spread:
            threads = cluster.options.threads or max(cluster.slots // len(spread), 1)
            run.run([self._job(model, threads) for model in spread], is_paced=True, is_long=True)
        for model in local:
            run.run_here(self._job(model, cluster.options.local_threads))
        for model in left:
            self.catalog.reload(model.name)

    def set_aside_stale(self) -> None:
        """A model that the run no longer asks for stays as long as the counts that it learned from do."""
        for path in sorted(self.folder.models.glob("*")):
            record = read_record(path / MODEL_RECORD)
            if record is None or record.name != path.name:
                # The user's own.
                continue
            if path.name not in self.catalog.products:
                if not self._has_current_inputs(record):
                    self._set_aside(path.name)
            elif self.catalog.current(path.name):
                # A driver may have been stopped between saving the model and this.
                remove(self._checkpoints(self.catalog.products[path.name]))
            else:
                self._set_aside(path.name)
        with suppress(OSError):
            self.folder.unfinished(self.stage).rmdir()

    def _has_current_inputs(self, record: ProductRecord) -> bool:
        inputs = {name: self.catalog.current(name) for name in record.inputs}
        return all(now and now.digest == record.inputs[name] for name, now in inputs.items())

    def _set_aside(self, name: str) -> None:
        place = superseded.new_place(self.folder, name)
        move(self.folder.models / name, place)
        self.catalog.reload(name)
        log.info("The earlier %s is kept as %s.", name, place)

    def _trained_already(self, model: Product) -> Path | None:
        """The same model under another name, or from before the settings were changed and changed back."""
        others = [
            path for path in sorted(self.folder.models.glob("*")) if path.name not in self.catalog.products
        ]
        for place in [*others, *sorted(self.folder.superseded.glob("*"))]:
            record = read_record(place / MODEL_RECORD)
            is_a_users_copy = place in others and record is not None and record.name != place.name
            if record and not is_a_users_copy and self.catalog.matches(model, record):
                [recorded] = record.jobs[0].files.values()
                if output_checksum(place) == recorded:
                    return place
        return None

    def _restore(self, model: Product) -> bool:
        """Clear the model's place, and fill it without training if that can be done."""
        path = self.folder.models / model.name
        if path.exists():
            self._set_aside(model.name)
        place = self._trained_already(model)
        if place is None:
            return False
        log.info("%s is already trained, and is moved here from %s.", model.name, place)
        if place.parent == self.folder.models:
            # By way of `superseded/`, where it is found again if the driver is killed in between.
            place = move(place, superseded.new_place(self.folder, place.name))
        record = ProductRecord.model_validate_json((place / MODEL_RECORD).read_bytes())
        files = dict.fromkeys([f"{path.parent.name}/{path.name}"], *record.jobs[0].files.values())
        job = replace(record.jobs[0], name=model.name, files=files)
        write_record(place / MODEL_RECORD, record.model_copy(update={"name": model.name, "jobs": [job]}))
        path.parent.mkdir(exist_ok=True)
        move(place, path)
        self.catalog.reload(model.name)
        return True

    def _may_spread(self, models: list[Product]) -> bool:
        return bool(self.driver.cluster.options.scheduler) and len(models) > 1

    def _leave_out_too_large(self, models: list[Product]) -> list[Product]:
        """Returns those that do not fit. If the run would have no model left, it is refused instead."""
        shortages = {model.name: self._size(model).shortage(model.name, _room) for model in models}
        too_large = [model for model in models if shortages[model.name]]
        if too_large and len(too_large) == len(self.catalog.products_of(self.stage)):
            raise TrainingError(shortages[too_large[0].name])
        for model in too_large:
            reason = f"Left out: {shortages[model.name]}"
            log.warning("%s The other models go on.", reason)
            self.catalog.leave_out(model.name, reason)
        return too_large

    def _size(self, model: Product) -> TrainingSize:
        """Until all its counts are made, this is the least that it can be."""
        training, threads = ModelSettings(**model.settings), self.driver.cluster.options.local_threads
        made = [self.folder.counts(name) for name in model.reads if self.catalog.intact(name)]
        words = [counts.words for counts in made if counts.words.exists()]
        if not words and self._knows_vocabulary():
            words = [self.folder.counts(TOKENS).words]
        contexts = [counts.contexts for counts in made if counts.contexts.exists()]
        return TrainingSize(training, _first_counts(words), _first_counts(contexts), threads)

    def _knows_vocabulary(self) -> bool:
        """An earlier vocabulary of the same words will do, unless the text itself is being replaced."""
        if self.catalog.intact(TOKENS):
            return True
        earlier = self.catalog.stored(TOKENS)
        if not earlier or self.driver.may_redo or self.catalog.damaged_file(earlier):
            return False
        return bool(earlier.settings["lemmas"] == self.manifest.settings.lemmas)

    def _checkpoints(self, model: Product) -> Path:
        """They are found by the key alone, since a sweep may have changed the model's name."""
        folder, key = self.folder.unfinished(self.stage), self.catalog.key(model)
        return next(folder.glob(f"*-{key}"), folder / f"{model.name}-{key}")

    def _job(self, model: Product, threads: int) -> Job:
        task = partial(
            train_model,
            folder=self.folder,
            record=self.catalog.new_record(model, jobs=[]),
            key=self.catalog.key(model),
            inputs=[self.catalog.require(name, verify=False) for name in model.reads],
            checkpoints=self._checkpoints(model),
            lemma_stage=self.catalog.lemma_stage(),
            threads=threads,
        )
        # A model's own record says whether it is finished, so the ledger is given no fingerprint to go by.
        return Job(model.name, None, task)


def _first_counts(tables: list[Path]) -> Ints:
    return np.asarray(read_table(tables[0], ["count"])["count"]) if tables else np.zeros(0, np.int64)


def _room() -> int:
    """Local workers are dismissed before training, so their memory counts as free."""
    return min(free_memory() + memory_of_children(), total_memory())
