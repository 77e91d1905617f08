"""Each score's mean and spread over models that differ only in their seed."""

import json
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..marks import mark_of


class ModelScore(NamedTuple):
    test: str
    measure: str
    model: str
    value: float | None


@dataclass(frozen=True)
class SeedSpread:
    test: str
    # `spearman` or `share_right` on the covered questions, or the method of an analogy or a relation.
    measure: str
    # The models' name without the seed.
    model: str
    seeds: int
    mean: float
    standard_deviation: float
    low: float
    high: float
    # What the models were refined with, if they were.
    refined: str | None = None


def spread_over_seeds(
    provenance: Mapping[str, Mapping[str, Any]], scores: Iterable[ModelScore]
) -> list[SeedSpread]:
    """`provenance` is by model. A score that is undefined for some seed has no row."""
    group_of = {model: group for group in seed_groups(provenance) for model in group}
    values: dict[tuple[str, str, tuple[str, ...]], list[float]] = defaultdict(list)
    for score in scores:
        if score.model in group_of and score.value is not None:
            values[score.test, score.measure, group_of[score.model]].append(score.value)
    return [
        SeedSpread(
            test=test,
            measure=measure,
            model=group_name(group),
            seeds=len(each),
            mean=statistics.fmean(each),
            standard_deviation=statistics.stdev(each),
            low=min(each),
            high=max(each),
            refined=mark_of(provenance[group[0]]),
        )
        for (test, measure, group), each in values.items()
        if len(each) == len(group)
    ]


def seed_groups(provenance: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, ...]]:
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for model, about in provenance.items():
        training = dict(about.get("training", {}))
        if "seed" in training:
            seed = training.pop("seed")
            # The number of words tells apart most corpora that have the same settings.
            all_but_the_seed = [
                training,
                about.get("corpus"),
                about.get("init"),
                about.get("words"),
                mark_of(about),
            ]
            groups[json.dumps(all_but_the_seed, sort_keys=True)][model] = seed
    return [tuple(seeds) for seeds in groups.values() if len(set(seeds.values())) == len(seeds) > 1]


def group_name(group: tuple[str, ...]) -> str:
    """Models that are not named by a sweep are listed."""
    return ", ".join(dict.fromkeys(re.sub(r"-seed\d+", "", model) for model in group))
