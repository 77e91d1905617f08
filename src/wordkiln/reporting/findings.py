"""What a verdict comes to, in the few words of a table's cell."""

from collections import defaultdict
from typing import Any

from wordkiln.models.evaluation.measures import p_phrase
from wordkiln.models.evaluation.recommendation import contenders, level_with_leader

JsonObject = dict[str, Any]
_NAMED_RIVALS = 3


def title_of(verdict: JsonObject) -> str:
    """A benchmark's own name stays as it is written."""
    use: str = verdict["use"]
    return use if use in verdict["benchmarks"] else use[0].upper() + use[1:]


def outcome(verdict: JsonObject) -> str:
    """Whether the lead is real, in a few words."""
    rivals = contenders(verdict)[1:]
    if not rivals:
        return "Nothing to compare with"
    if rivals[0]["p_value"] is None:
        return "Not tested" if verdict.get("is_stored") else "Too few questions to test"
    evidence = p_phrase(max(each["p_value"] for each in rivals))
    ties = [each["model"] for each in level_with_leader(verdict)[1:]]
    if not ties:
        return f"Clearly best ({evidence})"
    more = f" and {len(ties) - _NAMED_RIVALS} more" if len(ties) > _NAMED_RIVALS else ""
    return f"Tied with {', '.join(ties[:_NAMED_RIVALS])}{more} ({evidence})"


def grouped(rows: list[JsonObject], key: str) -> dict[Any, list[JsonObject]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return dict(groups)
