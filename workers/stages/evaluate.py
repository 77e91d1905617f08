"""The evaluate stage: a job for each model, one that compares them, and the report."""

import json
import shutil
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path

from wordkiln.formats.atomic import move, published, remove, write_json
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.models.evaluation.baselines import Baseline, open_baseline
from wordkiln.models.evaluation.look_up import common_words
from wordkiln.models.evaluation.results import Measurements, compare, measure, words_to_show
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.summary import summarize
from wordkiln.models.evaluation.wordnet_similarity import fetch_baseline
from wordkiln.models.files.storage import load_vectors
from wordkiln.models.relations.method_table import method_names
from wordkiln.models.relations.pair_files import pair_files
from wordkiln.models.vectors import Vectors
from wordkiln.progress import log
from wordkiln.resources.benchmarks import default_benchmarks
from wordkiln.resources.encoders import find_encoder, is_encoder
from wordkiln.resources.parsers import no_parser
from wordkiln.settings.base import listed

from ..engine.jobs import Job, Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product, left_out
from ..state import superseded


class Evaluate(StageWork):
    def products_to_make(self) -> list[Product]:
        """Always, since a benchmark may have been edited or become available. Its jobs notice if not."""
        return self.catalog.products_of(self.stage)

    def check(self, products: list[Product]) -> None:
        method_names(self.manifest.settings.method)
        # Asking for the suite fetches and reads it.
        if self._suite.lexicon and not all(map(is_encoder, self.manifest.settings.baseline)):
            fetch_baseline(self.manifest.settings.lang)
        for name in filter(is_encoder, self.manifest.settings.baseline):
            find_encoder(name)

    def prepare(self) -> None:
        """Copy the user's benchmark files into the run, which can then resume without them."""
        settings = self.manifest.settings
        for path in map(Path, settings.benchmark + settings.questions):
            if path.is_absolute() and path.exists():
                remove(self._kept_copy(path))
                for file in pair_files(path):
                    with published(self._kept_copy(path) / file.relative_to(path)) as draft:
                        shutil.copyfile(file, draft)

    def make(self, run: StageRun, product: Product) -> None:
        settings, suite = self.manifest.settings, self._suite
        models = {name: self.catalog.jobs(name)[0].files for name in product.reads}
        words = words_to_show(self._load(product.reads[0]), settings.lang)
        tests = [
            repr(each) for each in (suite.similarity, suite.analogies, suite.questions, bool(suite.lexicon))
        ]
        key = fingerprint(tests, words, settings.method, settings.skip_shared_synsets)
        suite.share_words(map(self._load, models), len(models))
        suite.common_words = common_words(self._load(product.reads[0]), len(models))
        record = self.catalog.current(product.name)
        finished = {job.fingerprint for job in record.jobs} if record else set()
        # A report that release 0.1.0 finished stands, though its models were not given shared words.
        if not all(fingerprint(key, files) in finished for files in models.values()):
            key = fingerprint(key, sorted(suite.shared_words or ()), suite.common_words)
        revisions = {name: find_encoder(name).revision for name in settings.baseline if is_encoder(name)}
        names = [*models, *(name for name in settings.baseline if suite.lexicon or name in revisions)]
        run.expect(len(names) + 1)
        for name in names:
            version = models.get(name, revisions.get(name))
            run.run_here(Job(name, fingerprint(key, version), partial(self._measure, name, words)))
        measured = [run.records[name].files for name in names]
        run.run_here(Job("results", fingerprint(key, measured, suite.gaps), partial(self._compare, names)))

    def set_aside_stale(self) -> None:
        if self.folder.results.exists() and not self.catalog.current(self.stage):
            self.catalog.withdraw(self.stage)
            place = superseded.new_place(self.folder, "report")
            place.mkdir()
            # The results go last, since they are what shows that there is something to move.
            for path in (self.folder.report, self.folder.tables, self.folder.results):
                if path.exists():
                    move(path, place / path.name)
            log.info("The earlier report is kept in %s.", place)

    @cached_property
    def _suite(self) -> Suite:
        """Being offline only leaves a gap in it."""
        settings = self.manifest.settings
        suite, names = Suite(settings.lang), settings.benchmark or default_benchmarks(settings.lang)
        suite.add_benchmarks(map(self._located, names), must_fetch=False)
        if not names:
            suite.note_gap(f"No benchmark is known for {settings.lang!r}. Add one with --benchmark FILE.")
        if omitted := left_out(self.manifest):
            suite.gaps.append(f"Left out: {listed(omitted)}, since {no_parser(settings.lang)}.")
        suite.add_relations(map(self._located, settings.questions))
        suite.note_encoders(list(filter(is_encoder, settings.baseline)))
        return suite

    def _measure(self, name: str, words: list[str]) -> Outcome:
        settings = self.manifest.settings
        model: Vectors | Baseline
        if name in settings.baseline:
            model = open_baseline(name, settings.lang, settings.skip_shared_synsets)
        else:
            model = self._load(name)
        measurements = measure(name, model, self._suite, words, relation_methods=settings.method)
        write_json(self._measurements(name), asdict(measurements))
        return Outcome([self._measurements(name)])

    def _compare(self, names: list[str]) -> Outcome:
        by_model = {name: Measurements(**json.loads(self._measurements(name).read_bytes())) for name in names}
        results = summarize(self._suite, by_model, compare(self._suite, by_model), self._load)
        # A page of other results must not outlast them. The run ends by writing one if there is none.
        remove(self.folder.report)
        write_json(self.folder.results, results)
        return Outcome([self.folder.results])

    def _load(self, model: str) -> Vectors:
        return load_vectors(self.folder.models / model)

    def _measurements(self, model: str) -> Path:
        # An encoder's name may be a whole path.
        name = f"hf-{fingerprint(model)}" if is_encoder(model) else model.replace(":", "-")
        return self.folder.measurements / f"{name}.json"

    def _located(self, benchmark: str) -> str | Path:
        copy = self._kept_copy(Path(benchmark))
        return copy if copy.exists() and not Path(benchmark).exists() else benchmark

    def _kept_copy(self, benchmark: Path) -> Path:
        return self.folder.benchmarks / fingerprint(str(benchmark))[:8] / benchmark.name
