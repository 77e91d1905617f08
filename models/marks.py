"""What a refined model records of its sources, and how tables mark it.

`provenance["refined"]` lists the sources in the order in which they were applied. Each has `lexicon` or
`teacher`, its name. A lexicon has `held_out`, the names of the benchmarks that were kept out of it, and
may have their `controls`.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

REFINED = "refined"
WORDNET = "wordnet"


class Control(BaseModel):
    """Two Spearman correlations that say how much of a held-out score is the lexicon's."""

    benchmark: str
    random_numbers: float
    words_removed: float


class Source(BaseModel):
    """The types of what is read of a source."""

    lexicon: str | None = None
    teacher: str | None = None
    held_out: list[str] = []
    held_out_words: list[str] = []
    controls: list[Control] = []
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


def control_notes(provenances: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """What a reader needs beside the similarity scores of these models, if any was refined with a lexicon."""
    notes = []
    for name, provenance in provenances.items():
        controls = [
            Control(**each) for source in sources_of(provenance) for each in source.get("controls", ())
        ]
        notes += [
            f"On {each.benchmark}, random numbers refined alike score {each.random_numbers:.2f}, and {name} "
            f"scores {each.words_removed:.2f} with the benchmark's words out of the lexicon. Only that score "
            "can be set beside one of a model with no lexicon."
            for each in controls
        ]
        if has_seen_wordnet(provenance) and not controls:
            notes.append(
                f"Even random numbers score well on similarity once refined with WordNet, so {name} is no "
                "fair match for a model with no lexicon. `refine --hold-out BENCHMARK` measures that control."
            )
    return notes
