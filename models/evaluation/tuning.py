"""Which benchmarks a model's default settings were chosen with. Its scores on those flatter it."""

from collections.abc import Iterable, Mapping
from typing import Any

from wordkiln.resources.benchmarks import origin_of

from ..training.kinds import MODEL_KINDS

MARK = "†"
FOOTNOTE = (
    f"{MARK} No independent test: the model, or one that it is made from, was tuned with these questions in "
    "view, perhaps in another language."
)


def tuned_among(benchmarks: Iterable[str], provenance: Mapping[str, Any]) -> list[str]:
    """Those that its kind, or a kind that it is made from, was tuned on. Parts and translations count."""
    kind = MODEL_KINDS.get(provenance.get("training", {}).get("model"))
    kinds = [kind, *(MODEL_KINDS[source] for source in kind.sources)] if kind else []
    origins = {origin_of(name) for each in kinds for name in each.tuned_on}
    return [name for name in benchmarks if origin_of(name) in origins]
