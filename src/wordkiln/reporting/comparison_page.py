"""Renders comparison.html: one file that needs no network, and whose script shows one word at a time."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wordkiln.analysis.compare.results import TABLE, Comparison, GroupUsage, WordShift
from wordkiln.formats.counts import Vocabulary
from wordkiln.reporting import templating
from wordkiln.reporting.comparison_plots import overview
from wordkiln.reporting.comparison_text import finding
from wordkiln.reporting.embedded import compressed, compressed_vocabulary, page_script
from wordkiln.settings import RunSettings

# Of neighbours, contexts and sentences. Compressed, they take about 3 MB of the page.
_EVIDENCE_BYTES = 6_000_000


class Origin(NamedTuple):
    """What a comparison was made from, by which its page answers for a word that it did not test."""

    # The run, and any that it was compared against.
    runs: list[Path]
    # The command's other arguments that chose the groups and the test.
    options: list[str]
    settings: RunSettings
    # Each word's uses in all the groups together. It is None if only chosen words were tested.
    vocabulary: Vocabulary | None


def render_comparison(comparison: Comparison, origin: Origin, folder: Path) -> str:
    data = {
        "groups": [group.name for group in comparison.groups],
        "isOrdered": comparison.is_ordered,
        "minCount": comparison.min_count,
        "rows": [_figures(comparison, row) for row in comparison.words],
        **_evidence(comparison.words),
        "untested": [[each.word, each.reason, list(each.counts.values())] for each in comparison.untested],
        "isChosen": origin.vocabulary is None,
        "hasLemmas": origin.settings.lemmas,
        # Relative, since a page is shared.
        "runs": [Path(os.path.relpath(run.resolve(), folder.resolve())).as_posix() for run in origin.runs],
        "options": origin.options,
        "table": TABLE,
    }
    words = origin.vocabulary
    context = {
        "comparison": comparison,
        "overview": overview(comparison) if comparison.words else None,
        "settings": origin.settings,
        "table": TABLE,
        "data": compressed(data),
        "vocabulary": compressed_vocabulary(words.names, words.counts)
        if words
        else compressed_vocabulary([]),
        **page_script("comparison.js"),
    }
    return templating.render("comparison.html", context, {})


def cited_fields(fields: dict[str, Any]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in fields.items() if value is not None)


def _figures(comparison: Comparison, row: WordShift) -> dict[str, Any]:
    return {
        "word": row.word,
        "finding": finding(comparison, row),
        "shift": row.shift,
        "interval": row.interval,
        "p": row.shown_p_value,
        "significant": row.significant,
        "echoOf": row.echo_of,
        "ends": row.ends,
        "counts": [usage.count for usage in row.groups.values()],
        "path": [
            None if usage.shift is None else [usage.shift, usage.low, usage.high]
            for usage in row.groups.values()
        ],
    }


def _evidence(rows: Sequence[WordShift]) -> dict[str, Any]:
    """For as many of the first rows as there is room for, what each group shows of the word."""
    # A document is quoted for many words, so its citation is kept once, and numbered.
    citations: dict[tuple[str | None, str], int] = {}
    size = 0

    def shown(usage: GroupUsage) -> list[Any]:
        nonlocal size
        evidence = [usage.neighbors, usage.contexts, usage.sentence]
        citation = usage.document, cited_fields(usage.fields or {})
        size += len(json.dumps([evidence, citation not in citations and citation], ensure_ascii=False))
        return [*evidence, citations.setdefault(citation, len(citations))]

    kept = []
    for row in rows:
        kept.append([shown(usage) if usage.witnesses else None for usage in row.groups.values()])
        if size > _EVIDENCE_BYTES:
            break
    return {"evidence": kept, "citations": list(citations)}
