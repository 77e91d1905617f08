"""results.json: everything that a report shows of a set of models."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from wordkiln.resources.benchmarks import CATALOGUE, listed_name

from ..vectors import Vectors
from .look_up import packed
from .recommendation import recommend
from .results import Evaluation, Measurements
from .suite import Suite
from .verdicts import verdicts

_LIBRARIES = ("wordkiln", "spacy", "dask", "numba", "numpy")


def summarize(
    suite: Suite, by_model: Mapping[str, Measurements], evaluation: Evaluation, load: Callable[[str], Vectors]
) -> dict[str, Any]:
    """`load` gives a model by name, for the figures of the one that does best on relations."""
    words = dict.fromkeys(word for found in by_model.values() for word in found.neighbors)
    fitted = {name: sum(row["correct"] for row in m.relations) for name, m in by_model.items() if m.relations}
    drawn = max(fitted, key=lambda name: fitted[name], default=None)
    figures = {}
    if drawn and suite.lexicon:
        from ..relations.figures import draw_figures

        figures = draw_figures(load(drawn), suite.lexicon, suite.lang, suite.questions)
    looked_up = {name: found.look_up for name, found in by_model.items() if found.look_up}
    set_apart = {name: found.set_apart for name, found in by_model.items()}
    models = {name: found.about for name, found in by_model.items()}
    decided = list(map(asdict, verdicts(suite, by_model)))
    return {
        "lang": suite.lang,
        "models": models,
        "benchmarks": {name: _about(name) for name in suite.names},
        "recommendation": asdict(recommend(models, decided)),
        "verdicts": decided,
        "similarity": [asdict(row) for row in evaluation.similarity],
        "tasks": list(map(asdict, evaluation.tasks)),
        "curves": list(map(asdict, evaluation.curves)),
        "analogies": [asdict(row) for row in evaluation.analogies],
        "seeds": list(map(asdict, evaluation.seeds)),
        "lexicon": suite.lexicon.description if suite.lexicon else None,
        "relations": [row for found in by_model.values() for row in found.relations],
        "figures": {"model": drawn, "svg": figures},
        "neighbors": {
            word: {name: found.neighbors.get(word) for name, found in by_model.items() if found.about}
            for word in words
        },
        "set_apart": {word: {name: own.get(word, []) for name, own in set_apart.items()} for word in words},
        "look_up": packed(suite.common_words, looked_up, set_apart) if looked_up else None,
        "gaps": suite.gaps + [gap for found in by_model.values() for gap in found.gaps],
        "versions": {name: version(name) for name in _LIBRARIES},
    }


def _about(benchmark: str) -> dict[str, str]:
    name = listed_name(benchmark)
    if not name:
        return {}
    return {"measures": CATALOGUE[name].measures, "citation": CATALOGUE[name].citation}
