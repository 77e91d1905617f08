"""Notices a recipe that does not know a parser's labels, and so would silently give little of worth."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from wordkiln.formats.shards import Trees

from .arcs import content_arcs
from .recipes import RECIPES, PairSettings
from .triples import extract_triples

# Fewer arcs than the first prove nothing, and more than the second add nothing.
_LEAST_ARCS, _ENOUGH_ARCS = 500, 20_000
_ALMOST_NOTHING = 0.1
# Prepositions are about a tenth of the words in most languages. This few are as good as none.
_FEW_PREPOSITIONS = 0.02
# With fewer labels, as from a parser that only gives heads, there is nothing to tell a preposition by.
_LEAST_LABELS = 5
_NAMED_LABELS = 6


def misfit(shards: Iterable[Trees], settings: PairSettings) -> str | None:
    """What the recipe fails to do with the first of these trees, if anything."""
    labels: Counter[str] = Counter()
    kept = known = collapsed = prepositions = 0
    for trees in shards:
        labels.update(content_arcs(trees).one_way().relations.to_list())
        relations = _relations(trees, settings)
        kept += relations.total()
        collapsed += sum(times for name, times in relations.items() if name.startswith("prep:")) // 2
        known += _relations(trees, replace(settings, recipe="vulic")).total() // 2
        if tags := trees.annotations.get("upos"):
            prepositions += int(tags.is_one_of("ADP").sum())
        if labels.total() >= _ENOUGH_ARCS:
            break
    arcs, recipe = labels.total(), RECIPES[settings.recipe]
    if arcs < _LEAST_ARCS:
        return None
    named = ", ".join(label for label, _ in labels.most_common(_NAMED_LABELS))
    with_labels = f"with this parser's labels ({named})"
    if recipe.selects_relations and kept // 2 < _ALMOST_NOTHING * arcs:
        return f"--recipe {settings.recipe} keeps {kept // 2:,} of {arcs:,} arcs {with_labels}"
    if prepositions:
        misses = prepositions > _FEW_PREPOSITIONS * arcs and collapsed < _ALMOST_NOTHING * prepositions
    else:
        misses = known < _ALMOST_NOTHING * arcs and collapsed < _FEW_PREPOSITIONS * arcs
    if recipe.collapses_prepositions and misses and len(labels) >= _LEAST_LABELS:
        return f"--recipe {settings.recipe} collapses almost no prepositions {with_labels}"
    return None


def _relations(trees: Trees, settings: PairSettings) -> Counter[str]:
    return Counter(extract_triples(trees, settings).relations.to_list())
