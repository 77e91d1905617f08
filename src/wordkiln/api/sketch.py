"""`sketch`: what goes with a word in a run's corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from wordkiln.analysis.sketch import sketches
from wordkiln.analysis.sketch.collocates import Collocates
from wordkiln.analysis.sketch.nodes import find_node
from wordkiln.analysis.sketch.sketches import Side, Sketch
from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError
from wordkiln.formats.results import check_table_output
from wordkiln.pipeline.corpus.groups import group_documents
from wordkiln.pipeline.corpus.reader import Corpus


def sketch(
    run: str | Path | Corpus,
    word: str,
    *,
    pos: str | None = None,
    versus: str | None = None,
    by: str | None = None,
    group: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    where: str | Sequence[str] = (),
    limit: int = 10,
    min_count: int | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Sketch:
    """List the collocates of a word or term by grammatical relation. The first call builds the run's index.

    Args:
        run: The run folder, or its `Corpus`. Without parses, the collocates are the words nearby.
        word: A word in any form or case, or a term such as "language model".
        pos: Its part of speech, such as "NOUN". By default, its commonest.
        versus: Another word, to contrast it with.
        by: A field whose values, or `group`s of them, are the parts of the corpus to contrast.
        group: The parts to contrast, as for `compare`.
        where: Conditions on the documents' fields, such as "year>=1945".
        limit: The most collocates in each relation.
        min_count: The fewest uses of one. By default 2, or 1 for a word with under 200 uses.
        out: A file for the table: .csv, .tsv, .json, .md or .tex.
        force: Replace `out` if it exists.

    Returns:
        A row for each collocate, with its `relation`, `count`, logDice `score`, number of `documents`, an
        `example`, and the `query` with which `search` finds just those uses.

    Example:
        >>> [row.collocate for row in wordkiln.sketch("runs/speeches", "tax") if row.relation == "object of"]
    """
    if limit < 1 or (min_count is not None and min_count < 1):
        raise SettingsError("Give --limit and --min-count 1 or more.")
    if versus is not None and (by or group):
        raise SettingsError(
            "Contrast either two words, with --versus, or parts of the corpus. Not both at once."
        )
    if out is not None:
        check_table_output(out, force=force)
    corpus, index = open_indexed(run, where)
    node = find_node(corpus, index, word, pos)
    if versus is not None:
        nodes = [node, find_node(corpus, index, versus, pos)]
        if nodes[0].name == nodes[1].name:
            raise SettingsError(f"--versus {versus}: is the same word as {word!r}. Give another.")
        results = sketches.contrast(
            index, [Side(each.name, Collocates(index, each)) for each in nodes], limit, min_count
        )
    elif by or group:
        groups, collocates = group_documents(corpus, by, group), Collocates(index, node)
        sides = [Side(name, collocates, groups.of_document == at) for at, name in enumerate(groups.names)]
        results = sketches.contrast(index, sides, limit, min_count)
    else:
        results = sketches.sketch(index, node, limit, min_count)
    if out is not None:
        results.save(out, force=force, inputs=corpus.input_files)
    return results
