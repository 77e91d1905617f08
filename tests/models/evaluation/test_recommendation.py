"""Which model is recommended, overall and for each use."""

import json
from dataclasses import asdict

import pytest
from clusters import RELEASED

from wordkiln.models.evaluation.measures import SPEARMAN, p_phrase
from wordkiln.models.evaluation.recommendation import recommend, recommendation_in
from wordkiln.models.evaluation.stored import verdicts_in
from wordkiln.models.evaluation.tuning import tuned_among
from wordkiln.models.evaluation.verdicts import Standing, Verdict
from wordkiln.reporting.findings import outcome


def models(*kinds):
    return {kind: {"dim": 1, "training": {"model": kind}} for kind in kinds} | {"wordnet:path": {}}


def verdict(use, benchmark, leader, second, p_value):
    standings = [
        Standing(leader, [leader], 0.4),
        Standing(second, [second], 0.3, p_value=p_value, difference=-0.1, difference_interval=(-0.15, -0.05)),
        Standing("wordnet:path", ["wordnet:path"], 0.5, is_baseline=True),
    ]
    return asdict(Verdict(use, [benchmark], SPEARMAN, None, 999, standings))


@pytest.mark.parametrize(
    ("p_value", "second", "model", "ties", "reason"),
    [
        (0.3, "blend", "blend", ["deps"], "It trails deps by 0.100 (95% interval 0.050 to 0.150), which"),
        (0.01, "blend", "deps", [], "ratings in MEN is 0.400. It clearly leads the next, blend, by 0.100"),
        (0.3, "cbow", "deps", ["cbow"], "It leads the next, cbow, by 0.100 (95% interval 0.050 to 0.150)"),
        (None, "cbow", "deps", ["cbow"], "not tested"),
    ],
)
def test_the_blend_gives_way_only_to_a_clearly_better_model(p_value, second, model, ties, reason):
    found = recommend(models("deps", second), [verdict("relatedness", "men", "deps", second, p_value)])
    [advice] = found.uses
    assert (found.model, advice.model, advice.ties) == (model, model, ties)
    assert reason in advice.reason
    assert "The baseline wordnet:path scores 0.500" in advice.reason


def test_each_use_has_its_model_and_the_users_own_file_decides_overall():
    published = [
        verdict("similarity", "simlex999", "blend", "deps", 0.01),
        verdict("relatedness", "men", "blend", "deps", 0.01),
        verdict("word classes", "own-word-classes", "deps", "blend", 0.01),
    ]
    found = recommend(models("deps", "blend"), published)
    assert (found.model, [each.model for each in found.uses]) == ("blend", ["blend", "blend", "deps"])
    own = verdict("mine", "mine", "deps", "blend", 0.01)
    assert recommend(models("deps", "blend"), [*published[:2], own]).model == "deps"


def test_without_a_score_nothing_is_claimed():
    assert recommend(models("deps", "blend"), []).reason.endswith("only the default choice.")
    assert recommend(models("deps", "cbow"), []).model is None


def test_parts_and_translations_of_a_tuning_set_are_marked_and_so_are_a_sources_sets():
    asked = ["simlex999", "LX-Rare", "lx-wordsim-353", "stsb-pt-dev", "stsb-pt", "bats", "mine"]
    about = models("blend", "skipgram")
    assert tuned_among(asked, about["blend"]) == asked[:4]
    assert tuned_among(asked, about["skipgram"]) == tuned_among(asked, {}) == []


def test_a_p_value_is_never_certain():
    assert list(map(p_phrase, (0.0, 0.02, 1.0))) == ["p < 0.001", "p = 0.020", "p > 0.99"]


def test_the_first_releases_results_are_ranked_but_not_called_tested():
    stored = json.loads((RELEASED / "complete/results.json").read_text())
    [found] = verdicts_in(stored)
    best = next(row["model"] for row in stored["similarity"] if row["is_best"])
    assert found["standings"][0]["model"] == recommendation_in(stored).model == best
    assert outcome(found) == "Not tested"
