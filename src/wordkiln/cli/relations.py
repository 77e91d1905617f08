"""The `relations` command and its table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import wordkiln
from wordkiln.cli import display, options

if TYPE_CHECKING:
    from wordkiln.models.relations.offsets import RelationScore


def relations(
    vectors: Annotated[str, Argument(help="A model folder, a word2vec or GloVe file, or spacy:NAME.")],
    method: Annotated[
        list[str] | None, Option(help="only-b or 3cosavg (default both).", metavar="NAME")
    ] = None,
    lang: options.ModelLang = None,
    as_json: options.AsJson = False,
) -> None:
    """Fit WordNet's relations to vectors, and score them on held-out words."""
    scores = wordkiln.relations(vectors, method or (), lang=lang)
    (display.show_json if as_json else _show_scores)(scores)


def _show_scores(scores: "Sequence[RelationScore]") -> None:
    rows: dict[str, list[str]] = {}
    for score in scores:
        row = rows.setdefault(score.test, [score.test, f"{score.pairs:,}", f"{score.questions:,}"])
        row.append("-" if score.precision is None else f"{score.precision:.1%}")
    display.show_table(
        ["relation", "pairs", "questions", *dict.fromkeys(score.method for score in scores)], rows.values()
    )
