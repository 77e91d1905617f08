"""Which model the report opens with."""

import json
from dataclasses import asdict

import pytest
from clusters import RELEASED

from wordkiln.models.evaluation.verdicts import SPEARMAN, Standing, Verdict
from wordkiln.reporting.findings import outcome, recommendations
from wordkiln.reporting.stored import upgraded

MODELS = {"deps": {"dim": 1}, "blend": {"dim": 1}, "wordnet:path": {}}


@pytest.mark.parametrize(
    ("p_value", "default", "model", "ties", "reason"),
    [
        (0.3, "blend", "blend", ["deps"], "deps scores 0.400, but chance could explain that lead"),
        (0.01, "blend", "deps", [], "The scores favour it over the run's default choice, blend"),
        (0.3, None, "deps", ["blend"], "the highest, but chance could explain its lead"),
        (None, None, "deps", ["blend"], "not tested"),
    ],
)
def test_the_blend_gives_way_only_to_a_clearly_better_model(p_value, default, model, ties, reason):
    standings = [
        Standing("deps", ["deps"], 0.4),
        Standing("blend", ["blend"], 0.3, p_value=p_value),
        Standing("wordnet:path", ["wordnet:path"], 0.5, is_baseline=True),
    ]
    verdict = asdict(Verdict("similarity", ["simlex999"], SPEARMAN, None, 999, standings))
    similarity, relatedness = recommendations({"models": MODELS, "verdicts": [verdict]}, default)
    assert (similarity.model, similarity.ties) == (model, ties)
    assert reason in similarity.reason
    assert "The baseline wordnet:path scores 0.500" in similarity.reason
    assert relatedness.reason.startswith("No benchmark of relatedness was scored.")


def test_without_a_benchmark_nothing_is_claimed():
    results = {"models": MODELS, "verdicts": []}
    assert {each.model for each in recommendations(results, "blend")} == {"blend"}
    assert [(each.model, each.ties) for each in recommendations(results, None)] == [
        (None, ["deps", "blend"])
    ] * 2


def test_the_releases_results_are_ranked_but_not_called_tested():
    stored = json.loads((RELEASED / "complete/results.json").read_text())
    [verdict] = upgraded(stored)["verdicts"]
    assert verdict["standings"][0]["model"] == next(
        row["model"] for row in stored["similarity"] if row["is_best"]
    )
    assert outcome(verdict) == "Not tested"
