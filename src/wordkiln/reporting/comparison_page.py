"""Renders comparison.html: one file that needs no network and runs no script."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from wordkiln.models.comparing.results import TABLE, Comparison, word_pattern
from wordkiln.reporting.comparison_plots import overview, path_of

# The table and the JSON have all the words.
_MOST_WORDS, _WORDS_IF_NONE_DIFFERS = 300, 10


def render_comparison(comparison: Comparison) -> str:
    environment = Environment(loader=PackageLoader("wordkiln.reporting", "templates"), autoescape=True)
    environment.undefined, environment.trim_blocks = StrictUndefined, True
    environment.filters["thousands"] = "{:,}".format
    # Every second piece is the word.
    environment.filters["cut_at"] = lambda sentence, word: word_pattern(word).split(sentence)
    shown = comparison.significant[:_MOST_WORDS]
    closest = sorted(comparison.words, key=lambda row: row.p_value)[:_WORDS_IF_NONE_DIFFERS]
    return environment.get_template("comparison.html").render(
        comparison=comparison,
        significant=len(comparison.significant),
        shown=shown or closest,
        overview=overview(comparison, linked=len(shown)),
        path_of=path_of,
        table=TABLE,
    )
