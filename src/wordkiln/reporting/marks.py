"""Marks the refined models in a report's page and tables."""

from typing import Any

from wordkiln.models.marks import mark_of, marked
from wordkiln.reporting.findings import JsonObject

_LISTS_OF_ROWS = ("similarity", "tasks", "curves", "analogies", "seeds", "relations")


def marks_in(results: JsonObject) -> dict[str, str]:
    """By refined model, what it was refined with."""
    return {name: mark for name, about in results.get("models", {}).items() if (mark := mark_of(about))}


def with_marked_names(results: JsonObject) -> JsonObject:
    """Whatever shows a model's name then shows its mark: tables, charts and sentences."""
    if not (marks := marks_in(results)):
        return results

    def renamed(by_model: dict[str, Any]) -> dict[str, Any]:
        return {marked(name, marks.get(name)): value for name, value in by_model.items()}

    def marked_row(row: JsonObject) -> JsonObject:
        return row | {"model": marked(row["model"], row.get("refined") or marks.get(row["model"]))}

    def marked_standing(standing: JsonObject) -> JsonObject:
        mark = marks.get(standing["members"][0])
        members = [marked(name, mark) for name in standing["members"]]
        return standing | {"model": marked(standing["model"], mark), "members": members}

    def marked_choice(choice: JsonObject) -> JsonObject:
        return marked_row(choice) | {"ties": [marked(name, marks.get(name)) for name in choice["ties"]]}

    recommendation = results["recommendation"]
    return results | {
        "recommendation": marked_row(recommendation)
        | {"uses": list(map(marked_choice, recommendation["uses"]))},
        **{key: list(map(marked_row, results[key])) for key in _LISTS_OF_ROWS},
        "models": renamed(results["models"]),
        "neighbors": {word: renamed(by_model) for word, by_model in results["neighbors"].items()},
        "set_apart": {word: renamed(by_model) for word, by_model in results["set_apart"].items()},
        "verdicts": [
            each | {"standings": list(map(marked_standing, each["standings"]))}
            for each in results["verdicts"]
        ],
        "look_up": results["look_up"] | {"models": renamed(results["look_up"]["models"])},
        "paths": renamed(results["paths"]),
        "figures": marked_row(results["figures"]),
    }
