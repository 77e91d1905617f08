"""From a raw corpus to trained, evaluated word vectors. Each command is a function of the same name."""

import importlib
from typing import TYPE_CHECKING, Any

from wordkiln.errors import WordkilnError, require_supported_platform

if TYPE_CHECKING:
    from wordkiln.analysis.compare.results import Comparison
    from wordkiln.api.compare import compare
    from wordkiln.api.convert import convert
    from wordkiln.api.demo import demo
    from wordkiln.api.evaluate import evaluate
    from wordkiln.api.export import export
    from wordkiln.api.fetch import fetch
    from wordkiln.api.keywords import keywords
    from wordkiln.api.neighbors import Neighbors, neighbors
    from wordkiln.api.open import open
    from wordkiln.api.propose import propose
    from wordkiln.api.refine import refine
    from wordkiln.api.relations import draw_relations, fit_relations, load_relations, relations
    from wordkiln.api.report import report
    from wordkiln.api.resume import resume
    from wordkiln.api.run import run
    from wordkiln.api.search import search
    from wordkiln.api.sketch import sketch
    from wordkiln.api.status import Status, status
    from wordkiln.api.train import train
    from wordkiln.api.trend import trend
    from wordkiln.explorer.serving import Explorer, explore
    from wordkiln.formats.results import Results
    from wordkiln.models.evaluation.results import Evaluation
    from wordkiln.models.files.storage import load_vectors, save_vectors
    from wordkiln.models.relations.fit import RelationFit
    from wordkiln.models.vectors import Vectors
    from wordkiln.pipeline.corpus.reader import Corpus

    __version__: str
else:
    # Imported on first use, so that `--help` and `status` do not wait for NumPy, numba and Dask.
    _HOMES = {
        "api.compare": ["compare"],
        "api.convert": ["convert"],
        "explorer.serving": ["Explorer", "explore"],
        "api.export": ["export"],
        "api.fetch": ["fetch"],
        "api.status": ["Status", "status"],
        "api.report": ["report"],
        "api.evaluate": ["evaluate"],
        "api.neighbors": ["Neighbors", "neighbors"],
        "api.open": ["open"],
        "pipeline.corpus.reader": ["Corpus"],
        "api.propose": ["propose"],
        "api.refine": ["refine"],
        "api.relations": ["draw_relations", "fit_relations", "load_relations", "relations"],
        "api.demo": ["demo"],
        "api.resume": ["resume"],
        "api.run": ["run"],
        "api.search": ["search"],
        "api.keywords": ["keywords"],
        "api.sketch": ["sketch"],
        "formats.results": ["Results"],
        "api.train": ["train"],
        "api.trend": ["trend"],
        "analysis.compare.results": ["Comparison"],
        "models.evaluation.results": ["Evaluation"],
        "models.relations.fit": ["RelationFit"],
        "models.files.storage": ["load_vectors", "save_vectors"],
        "models.vectors": ["Vectors"],
    }

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("wordkiln")
        for module, names in _HOMES.items():
            if name in names:
                require_supported_platform()
                return getattr(importlib.import_module(f"wordkiln.{module}"), name)
        raise AttributeError(f"module 'wordkiln' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Comparison",
    "Corpus",
    "Evaluation",
    "Explorer",
    "Neighbors",
    "RelationFit",
    "Results",
    "Status",
    "Vectors",
    "WordkilnError",
    "compare",
    "convert",
    "demo",
    "draw_relations",
    "evaluate",
    "explore",
    "export",
    "fetch",
    "fit_relations",
    "keywords",
    "load_relations",
    "load_vectors",
    "neighbors",
    "open",
    "propose",
    "refine",
    "relations",
    "report",
    "resume",
    "run",
    "save_vectors",
    "search",
    "sketch",
    "status",
    "train",
    "trend",
]
