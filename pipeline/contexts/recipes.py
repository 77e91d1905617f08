"""The table of recipes, which say what contexts a dependency tree gives.

Settings and `--help` read it, so it imports nothing heavy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordkiln.lazy import Lazy
from wordkiln.normalization import WordSettings

if TYPE_CHECKING:
    from wordkiln.formats.shards import Trees

    from .arcs import Triples


@dataclass(frozen=True, kw_only=True)
class Recipe:
    description: str
    # Takes the trees and their language's code.
    extract: "Lazy[Callable[[Trees, str], Triples]]"
    # Takes its place for trees with TIGER's labels.
    extract_tiger: "Lazy[Callable[[Trees, str], Triples]] | None" = None
    # The columns of the parses that it reads beside the tree, where they are there.
    annotations: tuple[str, ...] = ("upos",)
    # What it must be seen to do with a parser's labels, or the run stops.
    collapses_prepositions: bool = False
    selects_relations: bool = False


RECIPES = {
    "levy-goldberg": Recipe(
        description="Every arc in both directions, with prepositions collapsed (Levy and Goldberg 2014).",
        extract=Lazy("wordkiln.pipeline.contexts.triples:levy_goldberg"),
        extract_tiger=Lazy("wordkiln.pipeline.contexts.tiger:levy_goldberg"),
        collapses_prepositions=True,
    ),
    "vulic": Recipe(
        description="As levy-goldberg, but only the relations between content words (Vulić et al. 2017).",
        extract=Lazy("wordkiln.pipeline.contexts.triples:vulic"),
        extract_tiger=Lazy("wordkiln.pipeline.contexts.tiger:vulic"),
        collapses_prepositions=True,
        selects_relations=True,
    ),
    "berlitz": Recipe(
        description="Every arc from dependent to head, with nothing collapsed (Berlitz et al. 2019).",
        extract=Lazy("wordkiln.pipeline.contexts.triples:berlitz"),
    ),
}


@dataclass(frozen=True, kw_only=True)
class PairSettings(WordSettings):
    """All that decides which (word, context) pairs some trees give."""

    # A key of `RECIPES`.
    recipe: str
