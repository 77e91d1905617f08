"""The evaluate stage of a run."""

import itertools
import shutil
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from wordkiln.errors import ResourceError
from wordkiln.formats.atomic import published, write_json
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.evaluation.benchmarks import Benchmark, read_benchmark
from wordkiln.models.evaluation.similarity import score_similarity
from wordkiln.models.lexicon import Lexicon, load_lexicon
from wordkiln.models.relations.scoring import score_relations
from wordkiln.models.storage import load_vectors
from wordkiln.models.vectors import Vectors
from wordkiln.progress import log
from wordkiln.resources.samples import default_benchmarks
from wordkiln.settings import RunSettings
from wordkiln.workers.driver import Driver
from wordkiln.workers.jobs import Job, Outcome
from wordkiln.workers.stage import Stage

_SHOWN_WORDS = 6
_SHOWN_NEIGHBORS = 6
# Berlitz et al.'s Table 3 for Portuguese; any that a model lacks give way to its own frequent words.
_TELLING_WORDS = {
    "en": ["king", "france", "water", "running", "large", "university"],
    "pt": ["longe", "guarda-chuva", "correr", "inglês", "faculdade"],
}


@dataclass(frozen=True)
class Yardsticks:
    """What a run's models are measured against."""

    benchmarks: list[Benchmark]
    lexicon: Lexicon | None
    # What could not be measured, and how to add it.
    gaps: list[str]


def keep_benchmarks(settings: RunSettings, folder: RunFolder) -> None:
    """Copy the user's benchmark files into the run, which can then resume without them."""
    for path in map(Path, settings.benchmark):
        if path.is_absolute() and path.is_file():
            with published(_kept_copy(path, folder)) as draft:
                shutil.copyfile(path, draft)


def _kept_copy(benchmark: Path, folder: RunFolder) -> Path:
    return folder.benchmarks / fingerprint(str(benchmark))[:8] / benchmark.name


def gather_yardsticks(settings: RunSettings, folder: RunFolder) -> Yardsticks:
    benchmarks = []
    for name in settings.benchmark or default_benchmarks(settings.lang):
        copy = _kept_copy(Path(name), folder)
        benchmarks.append(read_benchmark(str(copy) if copy.exists() and not Path(name).exists() else name))
    gaps = []
    if not benchmarks:
        gaps.append(
            f"No similarity benchmark is built in for {settings.lang!r}. Add one with --benchmark FILE."
        )
    try:
        lexicon = load_lexicon(settings.lang)
    except ResourceError as error:
        lexicon = None
        gaps.append(f"WordNet relations are not fitted. {error}")
    for gap in gaps:
        log.warning(gap)
    return Yardsticks(benchmarks, lexicon, gaps)


def evaluate(driver: Driver, manifest: Manifest, yardsticks: Yardsticks) -> None:
    names = list(manifest.settings.trainings)
    models = {record.name: record.files for record in driver.ledger.records("train")}
    key = fingerprint(
        [models[name] for name in names], list(map(asdict, yardsticks.benchmarks)), yardsticks.gaps
    )
    with Stage(driver, "evaluate", 1) as stage:
        stage.run_here(Job("results", key, partial(_evaluate, driver.folder, names, manifest, yardsticks)))


def _evaluate(folder: RunFolder, names: list[str], manifest: Manifest, yardsticks: Yardsticks) -> Outcome:
    models = {name: load_vectors(folder.models / name) for name in names}
    lexicon = yardsticks.lexicon
    results = {
        "models": {name: {"words": len(vectors), **vectors.provenance} for name, vectors in models.items()},
        "similarity": [
            asdict(score_similarity(name, vectors, benchmark))
            for benchmark in yardsticks.benchmarks
            for name, vectors in models.items()
        ],
        "lexicon": lexicon and lexicon.description,
        "relations": [
            {"model": name, **asdict(score)}
            for name, vectors in models.items()
            for score in (score_relations(vectors, lexicon) if lexicon else [])
        ],
        "neighbors": {
            word: {name: vectors.nearest(word, _SHOWN_NEIGHBORS) for name, vectors in models.items()}
            for word in _words_to_show(list(models.values()), manifest.settings.lang)
        },
        "gaps": yardsticks.gaps,
    }
    write_json(folder.results, results)
    return Outcome([folder.results])


def _words_to_show(models: list[Vectors], lang: str) -> list[str]:
    # The very commonest words are function words, which tell little.
    frequent = (word for word in models[0].words[len(models[0]) // 50 :] if word.isalpha() and len(word) > 3)
    shown: dict[str, None] = {}
    for word in itertools.chain(_TELLING_WORDS.get(lang, []), frequent):
        if all(word in vectors for vectors in models):
            shown[word] = None
        if len(shown) == _SHOWN_WORDS:
            break
    return list(shown)
