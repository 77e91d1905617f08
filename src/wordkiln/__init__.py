"""From a raw corpus to trained, evaluated word vectors. Each command is a function of the same name."""

import importlib
from typing import TYPE_CHECKING, Any

from wordkiln.errors import WordkilnError

if TYPE_CHECKING:
    from wordkiln.api.converting import convert
    from wordkiln.api.exporting import export
    from wordkiln.api.fetching import fetch
    from wordkiln.api.inspecting import Status, report, status
    from wordkiln.api.measuring import evaluate
    from wordkiln.api.neighboring import neighbors
    from wordkiln.api.relating import draw_relations, fit_relations, load_relations, relations
    from wordkiln.api.running import demo, resume, run
    from wordkiln.api.training import train
    from wordkiln.models.storage import load_vectors, save_vectors
    from wordkiln.models.vectors import Vectors
else:
    # Imported on first use, so that `--help` and `status` do not wait for NumPy, numba and Dask.
    _HOMES = {
        "api.converting": ["convert"],
        "api.exporting": ["export"],
        "api.fetching": ["fetch"],
        "api.inspecting": ["Status", "report", "status"],
        "api.measuring": ["evaluate"],
        "api.neighboring": ["neighbors"],
        "api.relating": ["draw_relations", "fit_relations", "load_relations", "relations"],
        "api.running": ["demo", "resume", "run"],
        "api.training": ["train"],
        "models.storage": ["load_vectors", "save_vectors"],
        "models.vectors": ["Vectors"],
    }

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"wordkiln.{module}"), name)
        raise AttributeError(f"module 'wordkiln' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Status",
    "Vectors",
    "WordkilnError",
    "convert",
    "demo",
    "draw_relations",
    "evaluate",
    "export",
    "fetch",
    "fit_relations",
    "load_relations",
    "load_vectors",
    "neighbors",
    "relations",
    "report",
    "resume",
    "run",
    "save_vectors",
    "status",
    "train",
]
