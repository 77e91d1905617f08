"""Which of a run's models to use, for `status`, the end of a run and the live page."""

import json
from contextlib import suppress

from wordkiln.models.evaluation.recommendation import JsonObject, Recommendation, recommend, recommendation_in

from .catalog import Catalog


def recommendation_of(catalog: Catalog) -> Recommendation:
    """That of the run's results. While it has none that are current, it is only the default choice."""
    if catalog.current("evaluate"):
        # `resume` mends a file that is missing or damaged.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            return recommendation_in(json.loads(catalog.folder.results.read_bytes()))
    return recommend(current_models(catalog), verdicts=[])


def current_models(catalog: Catalog) -> dict[str, JsonObject]:
    """By name, as much of each finished model's provenance as the run's settings tell."""
    return {
        each.name: {"training": dict(each.settings), "dim": each.settings["dim"]}
        for each in catalog.products_of("train")
        if catalog.current(each.name)
    }
