"""Brings the results that an earlier version stored up to what the page needs."""

from collections import defaultdict
from dataclasses import asdict

from wordkiln.models.evaluation.look_up import packed
from wordkiln.models.evaluation.verdicts import SPEARMAN, Standing, Verdict
from wordkiln.reporting.findings import JsonObject, grouped
from wordkiln.resources.benchmarks import purpose_of

_UNTESTED = (
    "An earlier version stored these results, without the answers that a verdict's test needs. For tested "
    "verdicts and a full look-up, give `wordkiln evaluate models/* --report PATH` in the run's folder."
)


def upgraded(results: JsonObject) -> JsonObject:
    results = {"seeds": [], "set_apart": {}} | results
    if "verdicts" not in results:
        results |= {"verdicts": _untested_verdicts(results), "gaps": [*results["gaps"], _UNTESTED]}
    if not results.get("look_up"):
        by_model: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for word, lists in results["neighbors"].items():
            for model, nearest in lists.items():
                by_model[model][word] = [other for other, _ in nearest or ()]
        results["look_up"] = packed(list(results["neighbors"]), by_model, {})
    return results


def _untested_verdicts(results: JsonObject) -> list[JsonObject]:
    """Only word pairs were the same for every model."""
    rows = [
        row | {"use": purpose_of(row["benchmark"])}
        for row in results["similarity"]
        if row["spearman_shared"] is not None
    ]
    found = []
    for use, own in grouped(rows, "use").items():
        sizes = {row["benchmark"]: row["shared"] for row in own}
        questions = sum(sizes.values())
        standings = [
            Standing(
                model=model,
                members=[model],
                score=sum(row["spearman_shared"] * row["shared"] for row in scores) / questions,
                is_baseline=not results["models"][model],
            )
            for model, scores in grouped(own, "model").items()
            if len(scores) == len(sizes)
        ]
        standings.sort(key=lambda each: (each.is_baseline, -each.score))
        if standings:
            verdict = Verdict(use, list(sizes), SPEARMAN, None, questions, standings)
            found.append(asdict(verdict) | {"is_stored": True})
    return found
