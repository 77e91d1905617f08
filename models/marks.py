"""What a refined model records of its sources, and how tables mark it.

`provenance["refined"]` lists the sources in the order in which they were applied. Each has `lexicon` or
`teacher`, its name. A lexicon has `held_out`, the names of the benchmarks that were kept out of it.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

REFINED = "refined"
WORDNET = "wordnet"


class Source(BaseModel):
    """The types of what is read of a source."""

    lexicon: str | None = None
    teacher: str | None = None
    held_out: list[str] = []
    held_out_words: list[str] = []
    # A teacher's own sources, if it was refined.
    refined: "list[Source]" = []


def sources_of(provenance: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """All that has gone into a model, with what had gone into its teachers."""
    for source in provenance.get(REFINED, ()):
        yield from sources_of(source)
        yield source


def has_seen_wordnet(provenance: Mapping[str, Any]) -> bool:
    return any(source.get("lexicon") == WORDNET for source in sources_of(provenance))


def mark_of(provenance: Mapping[str, Any]) -> str | None:
    """Such as `teacher big.vec + wordnet without simlex999`, or None for a model that is not refined."""
    names = []
    for source in sources_of(provenance):
        name = source.get("lexicon") or f"teacher {source.get('teacher')}"
        held_out = " and ".join(source.get("held_out", ()))
        names.append(f"{name} without {held_out}" if held_out else name)
    return " + ".join(dict.fromkeys(names)) or None


def marked(name: str, mark: str | None) -> str:
    return f"{name} (refined)" if mark else name


def footnote(name: str, mark: str) -> str:
    """What stands under a table that has a `marked` name."""
    return f"{name} is refined with {mark}."
