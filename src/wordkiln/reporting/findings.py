"""What the verdicts come to: the model to use for each purpose, and whether its lead is real."""

from collections import defaultdict
from typing import Any, NamedTuple

from wordkiln.models.evaluation.paired import SIGNIFICANCE
from wordkiln.models.evaluation.verdicts import SPEARMAN
from wordkiln.settings.base import listed

JsonObject = dict[str, Any]
# The uses that a report opens with.
USES = ("similarity", "relatedness")
_NAMED_RIVALS = 3
_LEAST_P = 0.001


class Recommendation(NamedTuple):
    use: str
    # None if nothing tells the models apart.
    model: str | None
    # The models that are as good, so far as the benchmarks can tell.
    ties: list[str]
    reason: str


def title_of(verdict: JsonObject) -> str:
    """A benchmark's own name stays as it is written."""
    use: str = verdict["use"]
    return use if use in verdict["benchmarks"] else use[0].upper() + use[1:]


def contenders(verdict: JsonObject) -> list[JsonObject]:
    """The standings of all but the baselines, the leader first."""
    return [each for each in verdict["standings"] if not each["is_baseline"]]


def level_with_leader(verdict: JsonObject) -> list[JsonObject]:
    """The leader, and those that it is not shown to beat."""
    return [
        each for each in contenders(verdict) if each["p_value"] is None or each["p_value"] >= SIGNIFICANCE
    ]


def outcome(verdict: JsonObject) -> str:
    """Whether the lead is real, in a few words."""
    rivals = contenders(verdict)[1:]
    if not rivals:
        return "Nothing to compare with"
    if rivals[0]["p_value"] is None:
        return "Not tested" if verdict.get("is_stored") else "Too few questions to test"
    closest = p_text(max(each["p_value"] for each in rivals))
    evidence = f"p {closest}" if closest.startswith("<") else f"p = {closest}"
    ties = [each["model"] for each in level_with_leader(verdict)[1:]]
    if not ties:
        return f"Clearly best ({evidence})"
    more = f" and {len(ties) - _NAMED_RIVALS} more" if len(ties) > _NAMED_RIVALS else ""
    return f"Tied with {', '.join(ties[:_NAMED_RIVALS])}{more} ({evidence})"


def recommendations(results: JsonObject, default: str | None) -> list[Recommendation]:
    """`default` is a run's recommended model. It gives way only to one that clearly beats it."""
    trained = [name for name, about in results["models"].items() if about]
    if not trained:
        return []
    on_pairs = {
        each["use"]: each for each in results["verdicts"] if each["measure"] == SPEARMAN and contenders(each)
    }
    # Failing a benchmark for a use, the largest of the others is the best guide there is.
    nearest = max(on_pairs.values(), key=lambda verdict: verdict["questions"], default=None)
    found = []
    for use in USES:
        untested = f"No benchmark of {use} was scored."
        if use in on_pairs:
            found.append(_from_verdict(use, on_pairs[use], default))
        elif nearest:
            stand_in = _from_verdict(use, nearest, default)
            found.append(stand_in._replace(reason=f"{untested} {stand_in.reason}"))
        elif default:
            found.append(Recommendation(use, default, [], f"{untested} This is the run's default choice."))
        elif len(trained) == 1:
            found.append(Recommendation(use, trained[0], [], f"{untested} This is the only model."))
        else:
            found.append(Recommendation(use, None, trained, f"{untested} Compare their neighbours below."))
    return found


def _from_verdict(use: str, verdict: JsonObject, default: str | None) -> Recommendation:
    level, everyone = level_with_leader(verdict), contenders(verdict)
    leader = level[0]
    chosen = next((each for each in level if default in each["members"]), leader)
    model = default if default in chosen["members"] else chosen["members"][0]
    reason = f"It scores {chosen['score']:.3f} on {listed(verdict['benchmarks'])}"
    if len(chosen["members"]) > 1:
        reason += f", as the mean of {len(chosen['members'])} seeds"
    if len(everyone) == 1:
        reason += ", and has no rival there."
    elif everyone[1]["p_value"] is None:
        reason += ". The differences between the models are not tested."
    elif len(level) == 1:
        reason += f", clearly above the next, {everyone[1]['model']} ({everyone[1]['score']:.3f})."
    elif chosen is leader:
        reason += ", the highest, but chance could explain its lead."
    else:
        reason += f". {leader['model']} scores {leader['score']:.3f}, but chance could explain that lead."
    if chosen is not leader:
        reason += " Among equals, the run's blend is the default choice."
    elif default and model != default:
        reason += f" The scores favour it over the run's default choice, {default}."
    for each in verdict["standings"]:
        if each["is_baseline"] and each["score"] > chosen["score"]:
            reason += f" The baseline {each['model']} scores {each['score']:.3f}, but is only a yardstick."
    return Recommendation(use, model, [each["members"][0] for each in level if each is not chosen], reason)


def grouped(rows: list[JsonObject], key: str) -> dict[Any, list[JsonObject]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return dict(groups)


def p_text(p: float) -> str:
    return f"< {_LEAST_P}" if p < _LEAST_P else f"{p:.3f}"
