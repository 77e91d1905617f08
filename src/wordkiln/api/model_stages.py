"""The stages of a run that the driver does itself, on all cores: training and evaluation."""

import itertools
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from wordkiln.errors import ResourceError
from wordkiln.formats.atomic import write_json
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.manifest import Manifest
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.evaluation.benchmarks import Benchmark, read_benchmark
from wordkiln.models.evaluation.similarity import score_similarity
from wordkiln.models.lexicon import Lexicon, load_lexicon
from wordkiln.models.relations.scoring import score_relations
from wordkiln.models.storage import load_vectors, save_vectors
from wordkiln.models.training.corpus import counting_stage, read_run_corpus
from wordkiln.models.training.trainer import train_model
from wordkiln.models.vectors import Vectors
from wordkiln.progress import log
from wordkiln.resources.samples import default_benchmarks
from wordkiln.settings import RunSettings, Training
from wordkiln.workers.jobs import Job, Outcome
from wordkiln.workers.stage import Driver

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


def gather_yardsticks(settings: RunSettings) -> Yardsticks:
    benchmarks = [read_benchmark(name) for name in settings.benchmark or default_benchmarks(settings.lang)]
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


def train(driver: Driver, manifest: Manifest, threads: int) -> None:
    trainings = manifest.settings.trainings
    with driver.stage("train", len(trainings)) as stage:
        for training in trainings:
            counted = driver.ledger.records(counting_stage(training.model))[-1].fingerprint
            work = partial(_train, driver.folder, training, threads)
            stage.run_here(Job(training.name, fingerprint(counted, training.model_dump()), work))


def evaluate(driver: Driver, manifest: Manifest, yardsticks: Yardsticks) -> None:
    names = [training.name for training in manifest.settings.trainings]
    models = {record.name: record.files for record in driver.ledger.records("train")}
    key = fingerprint(
        [models[name] for name in names], list(map(asdict, yardsticks.benchmarks)), yardsticks.gaps
    )
    with driver.stage("evaluate", 1) as stage:
        stage.run_here(Job("results", key, partial(_evaluate, driver.folder, names, manifest, yardsticks)))


def _train(folder: RunFolder, training: Training, threads: int) -> Outcome:
    vectors = train_model(read_run_corpus(folder, training.model), training, threads)
    path = folder.models / training.name
    _set_aside(path, folder)
    save_vectors(vectors, path)
    return Outcome([path], {"words": len(vectors)})


def _set_aside(model: Path, folder: RunFolder) -> None:
    if model.exists():
        places = (folder.superseded / f"{model.name}.{number}" for number in itertools.count(1))
        place = next(place for place in places if not place.exists())
        folder.superseded.mkdir(exist_ok=True)
        model.rename(place)
        log.info("The earlier %s is kept as %s.", model.name, place)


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
    return Outcome([folder.results], remark="done")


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
