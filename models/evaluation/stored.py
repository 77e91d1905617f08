"""The verdicts of a results.json, whichever release stored it."""

from collections import defaultdict
from typing import Any

from wordkiln.resources.benchmarks import purpose_of

from .measures import ANALOGIES, RELATIONS, SPEARMAN, WORD_PAIRS
from .tuning import tuned_among

JsonObject = dict[str, Any]


def verdicts_in(results: JsonObject) -> list[JsonObject]:
    """With all the keys that a verdict has today. Release 0.1.0 stored none, and 0.2.0 no differences."""
    verdicts = results["verdicts"] if "verdicts" in results else _untested_verdicts(results)
    return [each if "kind" in each else _completed(each, results["models"]) for each in verdicts]


def _completed(verdict: JsonObject, models: JsonObject) -> JsonObject:
    leader = verdict["standings"][0]
    standings = [
        each
        | {
            "difference": None if each is leader else each["score"] - leader["score"],
            "difference_interval": None,
            "tuned_on": tuned_among(verdict["benchmarks"], models[each["members"][0]]),
        }
        for each in verdict["standings"]
    ]
    questions = RELATIONS if verdict["use"] == RELATIONS else ANALOGIES
    kind = WORD_PAIRS if verdict["measure"] == SPEARMAN else questions
    return verdict | {"kind": kind, "standings": standings}


def _untested_verdicts(results: JsonObject) -> list[JsonObject]:
    """Only word pairs were the same for every model."""
    by_use: dict[str, dict[str, list[JsonObject]]] = defaultdict(lambda: defaultdict(list))
    for row in results["similarity"]:
        if row["spearman_shared"] is not None:
            by_use[purpose_of(row["benchmark"])][row["model"]].append(row)
    found = []
    for use, by_model in by_use.items():
        sizes = {row["benchmark"]: row["shared"] for rows in by_model.values() for row in rows}
        questions = sum(sizes.values())
        standings: list[JsonObject] = [
            {
                "model": model,
                "members": [model],
                "score": sum(row["spearman_shared"] * row["shared"] for row in rows) / questions,
                "is_baseline": not results["models"][model],
                **dict.fromkeys(["interval", "seed_deviation", "p_value"]),
            }
            for model, rows in by_model.items()
            if len(rows) == len(sizes)
        ]
        standings.sort(key=lambda each: (each["is_baseline"], -each["score"]))
        if standings:
            about = {"use": use, "benchmarks": list(sizes), "measure": SPEARMAN, "method": None}
            found.append(about | {"questions": questions, "standings": standings, "is_stored": True})
    return found
