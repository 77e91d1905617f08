"""Renders comparison.html: one file that needs no network and runs no script."""

from collections import defaultdict
from typing import Any

from wordkiln.analysis.compare.results import TABLE, Comparison
from wordkiln.pipeline.corpus.examples import word_pattern
from wordkiln.reporting import templating
from wordkiln.reporting.comparison_plots import overview, path_of

# The table and the JSON have all the words.
_MOST_WORDS, _WORDS_IF_NONE_DIFFERS, _MOST_UNTESTED = 300, 10, 30


def render_comparison(comparison: Comparison) -> str:
    shown = comparison.significant[:_MOST_WORDS]
    closest = sorted(comparison.words, key=lambda row: row.p_value)[:_WORDS_IF_NONE_DIFFERS]
    echoes = defaultdict(list)
    for row in comparison.words:
        echoes[row.echo_of].append(row.word)
    context = {
        "echoes": echoes,
        "untested": comparison.untested[:_MOST_UNTESTED],
        "comparison": comparison,
        "significant": len(comparison.significant),
        "shown": shown or closest,
        "overview": overview(comparison, linked=len(shown)) if comparison.words else None,
        "path_of": path_of,
        "table": TABLE,
    }
    return templating.render("comparison.html", context, {"cut_at": _cut_at, "cited": cited_fields})


def cited_fields(fields: dict[str, Any]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in fields.items() if value is not None)


def _cut_at(sentence: str, word: str) -> list[str]:
    """Every second piece is the word."""
    return word_pattern(word).split(sentence)
