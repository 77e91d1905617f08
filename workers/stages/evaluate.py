"""The evaluate stage: a job for each model, one that compares them, and the report."""

import json
import shutil
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path

from wordkiln.formats.atomic import move, published, remove, write_json
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.models.evaluation.baselines import Baseline, open_baseline
from wordkiln.models.evaluation.look_up import common_words
from wordkiln.models.evaluation.measures import OWN_DOCUMENTS, OWN_WORD_CLASSES
from wordkiln.models.evaluation.results import Measurements, compare, measure, words_to_show
from wordkiln.models.evaluation.suite import Suite
from wordkiln.models.evaluation.summary import summarize
from wordkiln.models.evaluation.tasks import LABELLED_WORDS, PASSAGES, Task
from wordkiln.models.evaluation.wordnet_similarity import fetch_baseline
from wordkiln.models.files.storage import load_vectors
from wordkiln.models.relations.method_table import method_names
from wordkiln.models.relations.pair_files import pair_files
from wordkiln.models.vectors import Vectors
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.self_tests import passage_pairs, word_classes
from wordkiln.progress import log
from wordkiln.resources.benchmarks import default_benchmarks, split_column
from wordkiln.resources.encoders import find_encoder, is_encoder
from wordkiln.resources.parsers import no_parser
from wordkiln.settings.base import listed

from ..engine.jobs import Job, Outcome
from ..engine.stage_run import StageRun
from ..engine.stage_work import StageWork
from ..graph.products import Product, left_out
from ..graph.table import STAGES
from ..state import superseded

# A test that a corpus makes of itself needs this many questions.
_LEAST_QUESTIONS = 50


class Evaluate(StageWork):
    _is_released = False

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
        for path in (Path(split_column(each)[0]) for each in settings.benchmark + settings.questions):
            if path.is_absolute() and path.exists():
                remove(self._kept_copy(path))
                for file in pair_files(path):
                    with published(self._kept_copy(path) / file.relative_to(path)) as draft:
                        shutil.copyfile(file, draft)

    def make(self, run: StageRun, product: Product) -> None:
        settings, suite = self.manifest.settings, self._suite
        for reason in self.manifest.too_large.values():
            suite.note_gap(reason)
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
        with_words = fingerprint(key, sorted(suite.shared_words or ()), suite.common_words)
        # A report that release 0.1.0 or 0.2.0 finished stands, though it has no test of the run's own corpus.
        released = [
            each
            for each in (key, with_words)
            if not suite.tasks and all(fingerprint(each, files) in finished for files in models.values())
        ]
        self._is_released = bool(released)
        parses = (
            self.catalog.require(self.manifest.parsing_stage, verify=False).digest
            if self._is_parsed
            else None
        )
        own_tests = STAGES[self.stage].version, Corpus(self.catalog).digest(), parses
        key = released[0] if released else fingerprint(with_words, repr(suite.tasks), own_tests)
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
            suite.note_gap(
                f"No benchmark is known for {settings.lang!r}, so the models are tested only on their "
                "own corpus. Add one with --benchmark FILE."
            )
        if omitted := left_out(self.manifest):
            suite.gaps.append(f"Left out: {listed(omitted)}, since {no_parser(settings.lang)}.")
        suite.add_relations(map(self._located, settings.questions))
        suite.note_encoders(list(filter(is_encoder, settings.baseline)))
        return suite

    @property
    def _is_parsed(self) -> bool:
        stage = self.manifest.parsing_stage
        return self.catalog.is_planned(stage) and self.catalog.current(stage) is not None

    @cached_property
    def _whole_suite(self) -> Suite:
        """With the tests of the run's own corpus, which is read only if there is something to measure."""
        if self._is_released:
            return self._suite
        corpus, tasks, gaps = Corpus(self.catalog), [*self._suite.tasks], [*self._suite.gaps]
        shards = corpus.shards(verify=False)
        pairs, classes = passage_pairs(shards), word_classes(shards) if self._is_parsed else {}
        if len(pairs) >= _LEAST_QUESTIONS:
            firsts, lasts = map(list, zip(*pairs, strict=True))
            tasks.append(Task(OWN_DOCUMENTS, PASSAGES, firsts, partners=lasts, use="finding documents"))
        else:
            gaps.append("The corpus has too few different passages for a test of finding documents.")
        if len(classes) >= _LEAST_QUESTIONS and len(set(classes.values())) > 1:
            labels = list(classes.values())
            tasks.append(
                Task(OWN_WORD_CLASSES, LABELLED_WORDS, list(classes), labels=labels, use="word classes")
            )
        elif self._is_parsed:
            gaps.append("The parses have too few words with a usual class for a test of word classes.")
        return replace(self._suite, tasks=tasks, gaps=gaps)

    def _measure(self, name: str, words: list[str]) -> Outcome:
        settings = self.manifest.settings
        model: Vectors | Baseline
        if name in settings.baseline:
            model = open_baseline(name, settings.lang, settings.skip_shared_synsets)
        else:
            model = self._load(name)
        measurements = measure(name, model, self._whole_suite, words, relation_methods=settings.method)
        write_json(self._measurements(name), asdict(measurements))
        return Outcome([self._measurements(name)])

    def _compare(self, names: list[str]) -> Outcome:
        by_model = {name: Measurements(**json.loads(self._measurements(name).read_bytes())) for name in names}
        results = summarize(self._whole_suite, by_model, compare(self._whole_suite, by_model), self._load)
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

    def _located(self, benchmark: str) -> str:
        """A file that is gone is read from the run's copy of it."""
        for file in (benchmark, benchmark.rpartition(":")[0]):
            if file and not Path(file).exists() and (copy := self._kept_copy(Path(file))).exists():
                return f"{copy}{benchmark.removeprefix(file)}"
        return benchmark

    def _kept_copy(self, benchmark: Path) -> Path:
        return self.folder.benchmarks / fingerprint(str(benchmark))[:8] / benchmark.name
