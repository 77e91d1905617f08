"""`sketch`: what goes with a word in a run's corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from wordkiln.analysis.sketch import sketches
from wordkiln.analysis.sketch.collocates import Collocates
from wordkiln.analysis.sketch.nodes import find_node
from wordkiln.analysis.sketch.sketches import Sketch
from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError
from wordkiln.formats.results import check_table_output
from wordkiln.pipeline.corpus.groups import Groups, group_documents
from wordkiln.pipeline.corpus.reader import Corpus


def sketch(
    run: str | Path | Corpus,
    word: str,
    *,
    pos: str | None = None,
    versus: str | None = None,
    by: str | None = None,
    group: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    unit: str | None = None,
    control: str | Sequence[str] = (),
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
        unit: In a contrast, the field whose values are independent of each other. By default it is found.
        control: In a contrast, fields in which to compare like with like.
        where: Conditions on the documents' fields, such as "year>=1945".
        limit: The most collocates in each relation.
        min_count: The fewest uses of one. By default 2, in a contrast 5, and 1 for a word of under 200.
        out: A file for the table: .csv, .tsv, .json, .md or .tex.
        force: Replace `out` if it exists.

    Returns:
        A row for each collocate, with its `relation`, `count`, logDice `score`, number of `documents`, an
        `example`, and the `query` with which `search` finds just those uses. A contrast's also have the
        side that it `favours`, a `log_ratio` from `low` to `high`, a `p_value`, and `significant`.

    Example:
        >>> [row.collocate for row in wordkiln.sketch("runs/speeches", "tax") if row.relation == "object of"]
    """
    if limit < 1 or (min_count is not None and min_count < 1):
        raise SettingsError("Give --limit and --min-count 1 or more.")
    if versus is not None and (by or group):
        raise SettingsError(
            "Contrast either two words, with --versus, or parts of the corpus. Not both at once."
        )
    is_contrast = versus is not None or bool(by or group)
    if (unit or control) and not is_contrast:
        raise SettingsError("--unit and --control are for a contrast. Give --versus, --by or --group too.")
    if out is not None:
        check_table_output(out, force=force)
    corpus, index = open_indexed(run, where)
    node = find_node(corpus, index, word, pos)
    if is_contrast:
        # A plain sketch need not wait for SciPy.
        from wordkiln.analysis.design.design import design_of
        from wordkiln.analysis.sketch.contrasts import contrast

        if versus is None:
            nodes, groups = [node], group_documents(corpus, by, group)
        else:
            nodes = [node, find_node(corpus, index, versus, pos)]
            groups = Groups(["all"], np.zeros(len(corpus.documents), np.int64), is_ordered=False)
            if nodes[0].name == nodes[1].name:
                raise SettingsError(f"--versus {versus}: is the same word as {word!r}. Give another.")
        design = design_of(corpus, index, groups, by=by, unit=unit, control=control)
        results = contrast([Collocates(index, each) for each in nodes], design, limit, min_count)
    else:
        results = sketches.sketch(index, node, limit, min_count)
    if out is not None:
        results.save(out, force=force, inputs=corpus.input_files)
    return results
