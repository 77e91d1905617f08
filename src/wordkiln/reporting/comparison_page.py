"""Renders comparison.html: one file that needs no network and runs no script."""

from wordkiln.analysis.compare.results import TABLE, Comparison
from wordkiln.pipeline.corpus.examples import word_pattern
from wordkiln.reporting import templating
from wordkiln.reporting.comparison_plots import overview, path_of

# The table and the JSON have all the words.
_MOST_WORDS, _WORDS_IF_NONE_DIFFERS = 300, 10


def render_comparison(comparison: Comparison) -> str:
    shown = comparison.significant[:_MOST_WORDS]
    closest = sorted(comparison.words, key=lambda row: row.p_value)[:_WORDS_IF_NONE_DIFFERS]
    context = {
        "comparison": comparison,
        "significant": len(comparison.significant),
        "shown": shown or closest,
        "overview": overview(comparison, linked=len(shown)),
        "path_of": path_of,
        "table": TABLE,
    }
    return templating.render("comparison.html", context, {"cut_at": _cut_at})


def _cut_at(sentence: str, word: str) -> list[str]:
    """Every second piece is the word."""
    return word_pattern(word).split(sentence)
