"""Brings the results that an earlier version stored up to what the page needs."""

from collections import defaultdict
from dataclasses import asdict

from wordkiln.models.evaluation.look_up import packed
from wordkiln.models.evaluation.recommendation import recommendation_in
from wordkiln.models.evaluation.stored import verdicts_in
from wordkiln.models.evaluation.tuning import tuned_among
from wordkiln.reporting.findings import JsonObject

_UNTESTED = (
    "An earlier version stored these results, without the answers that a verdict's test needs. For tested "
    "verdicts and a full look-up, give `wordkiln evaluate models/* --report PATH` in the run's folder."
)


def upgraded(results: JsonObject) -> JsonObject:
    results = {"seeds": [], "set_apart": {}, "tasks": []} | results
    if "verdicts" not in results:
        results["gaps"] = [*results["gaps"], _UNTESTED]
    results |= {"verdicts": verdicts_in(results), "recommendation": asdict(recommendation_in(results))}
    for kind in ("similarity", "analogies"):
        results[kind] = [
            {"tuned": bool(tuned_among([row["benchmark"]], results["models"][row["model"]]))} | row
            for row in results[kind]
        ]
    if not results.get("look_up"):
        by_model: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for word, lists in results["neighbors"].items():
            for model, nearest in lists.items():
                by_model[model][word] = [other for other, _ in nearest or ()]
        results["look_up"] = packed(list(results["neighbors"]), by_model, {})
    return results
