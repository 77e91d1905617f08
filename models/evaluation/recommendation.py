"""The model to use, overall and for each use. The terminal, `status` and the pages all show this one.

It works on the JSON of results.json, and imports nothing heavy.
"""

from dataclasses import dataclass, field
from typing import Any

from wordkiln.resources.benchmarks import title_of_benchmark
from wordkiln.settings.base import listed

from ..marks import mark_of, marked
from ..training.kinds import MODEL_KINDS
from .measures import (
    OWN_DOCUMENTS,
    OWN_WORD_CLASSES,
    RELATIONS,
    SIGNIFICANCE,
    SPEARMAN,
    difference_text,
    score_text,
)
from .stored import verdicts_in

JsonObject = dict[str, Any]
_OWN_TESTS = {OWN_DOCUMENTS: "this corpus's passages", OWN_WORD_CLASSES: "this corpus's words"}


@dataclass(frozen=True)
class Advice:
    """The model for one use."""

    use: str
    model: str
    # The models that are as good, so far as the benchmarks can tell.
    ties: list[str]
    reason: str


@dataclass(frozen=True)
class Recommendation:
    # The one for all uses together. It is None if nothing tells the models apart.
    model: str | None
    reason: str
    uses: list[Advice] = field(default_factory=list)

    @property
    def by_model(self) -> dict[str, list[Advice]]:
        """What each model is the choice for, with the overall choice first."""
        models = dict.fromkeys(filter(None, [self.model, *(each.model for each in self.uses)]))
        return {model: [each for each in self.uses if each.model == model] for model in models}


def recommendation_in(results: JsonObject) -> Recommendation:
    """The one that the results hold. For those of an earlier release, it is made from their scores."""
    if stored := results.get("recommendation"):
        return Recommendation(stored["model"], stored["reason"], [Advice(**each) for each in stored["uses"]])
    return recommend(results["models"], verdicts_in(results))


def recommend(models: dict[str, JsonObject], verdicts: list[JsonObject]) -> Recommendation:
    """`models` has each one's provenance, which for a baseline is empty."""
    trained, default = [name for name, about in models.items() if about], default_model(models)
    verdicts = [each for each in verdicts if contenders(each)]
    if not trained:
        return Recommendation(None, "Only baselines were scored, so there is no model to recommend.")
    if len(trained) == 1:
        best, reason = trained[0], "It is the only model."
    elif verdicts:
        best, reason = _overall(trained, verdicts, default)
    elif default:
        best, reason = default, "Nothing was scored, so this is only the default choice."
    else:
        return Recommendation(None, "Nothing was scored. Compare the models' nearest words instead.")
    return Recommendation(best, reason, [_advice(each, [best, default], models) for each in verdicts])


def default_model(models: dict[str, JsonObject]) -> str | None:
    """The largest model of a kind that is preferred among equals."""
    kinds = {name: MODEL_KINDS.get(about.get("training", {}).get("model")) for name, about in models.items()}
    preferred = [name for name, kind in kinds.items() if kind and kind.is_recommended]
    return max(preferred, key=lambda name: models[name]["dim"], default=None)


def contenders(verdict: JsonObject) -> list[JsonObject]:
    """The standings of all but the baselines, the leader first."""
    return [each for each in verdict["standings"] if not each["is_baseline"]]


def level_with_leader(verdict: JsonObject) -> list[JsonObject]:
    """The leader, and those that it is not shown to beat."""
    return [
        each for each in contenders(verdict) if each["p_value"] is None or each["p_value"] >= SIGNIFICANCE
    ]


def subject_of(verdict: JsonObject) -> str:
    """What a verdict's questions come from, as a sentence names it."""
    if verdict["use"] == RELATIONS:
        return "the questions on relations"
    return listed([_OWN_TESTS.get(name) or title_of_benchmark(name) for name in verdict["benchmarks"]])


def _overall(trained: list[str], verdicts: list[JsonObject], default: str | None) -> tuple[str, str]:
    """The model that is beaten in the fewest uses. The user's own files say most about the user's work."""
    own_files = [each for each in verdicts if each["use"] in each["benchmarks"]]

    def unbeaten(model: str, among: list[JsonObject]) -> int:
        return sum(_standing_of(model, level_with_leader(each)) is not None for each in among)

    def merit(model: str) -> tuple[int, int, bool, int]:
        leads = sum(model in contenders(each)[0]["members"] for each in verdicts)
        return unbeaten(model, own_files), unbeaten(model, verdicts), model == default, leads

    best = max(trained, key=merit)
    if len(verdicts) == 1:
        reason = "No model clearly beats it in the one use that was tested."
    else:
        reason = f"It is best or tied for best in {unbeaten(best, verdicts)} of {len(verdicts)} uses"
        on_own = (
            f", and on {unbeaten(best, own_files)} of {len(own_files)} of your own files, which count first"
        )
        reason += f"{on_own}." if own_files else "."
    if best == default and any(merit(model)[:2] == merit(best)[:2] for model in trained if model != best):
        reason += " Among equals, a blend is the default choice."
    return best, reason


def _advice(verdict: JsonObject, preferred: list[str | None], models: dict[str, JsonObject]) -> Advice:
    """A `preferred` model gives way only to one that clearly beats it."""
    level = level_with_leader(verdict)
    model = next(name for name in [*preferred, level[0]["members"][0]] if name and _standing_of(name, level))
    chosen = _standing_of(model, level)
    assert chosen
    sentences = [_score_sentence(verdict, chosen), _rival_sentence(verdict, chosen, models)]
    if tuned := chosen["tuned_on"]:
        sets = listed(list(map(title_of_benchmark, tuned)))
        sentences.append(
            f"Its score on {sets} is no independent test: it was tuned with those questions in view."
        )
    for each in verdict["standings"]:
        if each["is_baseline"] and each["score"] > chosen["score"]:
            score = score_text(each["score"], verdict["measure"])
            sentences.append(f"The baseline {each['model']} scores {score}, but is only a yardstick.")
    ties = [each["members"][0] for each in level if each is not chosen]
    return Advice(verdict["use"], model, ties, " ".join(filter(None, sentences)))


def _standing_of(model: str, standings: list[JsonObject]) -> JsonObject | None:
    return next((each for each in standings if model in each["members"]), None)


def _score_sentence(verdict: JsonObject, standing: JsonObject) -> str:
    score, subject = score_text(standing["score"], verdict["measure"]), subject_of(verdict)
    seeds = f", as the mean of {len(standing['members'])} seeds" if len(standing["members"]) > 1 else ""
    if verdict["measure"] == SPEARMAN:
        return f"Its correlation with the ratings in {subject} is {score}{seeds}."
    return f"It is right for {score} of {subject}{seeds}."


def _rival_sentence(verdict: JsonObject, chosen: JsonObject, models: dict[str, JsonObject]) -> str:
    leader, *rivals = contenders(verdict)
    if not rivals:
        return ""
    if rivals[0]["p_value"] is None:
        return "The differences between the models are not tested."
    behind, other = (rivals[0], rivals[0]) if chosen is leader else (chosen, leader)
    name = marked(other["model"], mark_of(models[other["members"][0]]))
    gap = lead_over(behind, verdict["measure"]).replace("(", "(95% interval ")
    if chosen is not leader:
        return f"It trails {name} by {gap}, which chance could explain."
    if behind["p_value"] < SIGNIFICANCE:
        return f"It clearly leads the next, {name}, by {gap}."
    return f"It leads the next, {name}, by {gap}, which chance could explain."


def lead_over(standing: JsonObject, measure: str) -> str:
    """How far the leader is ahead of this standing, with the interval if there is one."""
    interval = standing["difference_interval"]
    return difference_text(-standing["difference"], interval and [-interval[1], -interval[0]], measure)
