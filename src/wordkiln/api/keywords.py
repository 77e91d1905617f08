"""`keywords`: the words, lemmas or terms that are more frequent in one part of a corpus."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from wordkiln.analysis.design.design import find_design
from wordkiln.analysis.keywords.counting import KINDS
from wordkiln.analysis.keywords.keywords import Keywords, find_keywords
from wordkiln.api.index import open_indexed
from wordkiln.api.open import open as open_corpus
from wordkiln.errors import SettingsError
from wordkiln.formats.results import check_table_output
from wordkiln.pipeline.corpus.groups import GivenGroups, Grouping
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.settings.base import listed
from wordkiln.workers.analysis import running

# The terms of fewer tokens are found before a cluster would have paid for its start.
_SMALL_CORPUS = 30_000_000


def keywords(
    run: str | Path | Corpus,
    *,
    by: str | None = None,
    group: GivenGroups | None = None,
    against: str | Path | Corpus | None = None,
    unit: str | None = None,
    control: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    items: str = "words",
    min_count: int = 20,
    limit: int | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Keywords:
    """Find what is more frequent in one group of a run's documents than in the others, or in another run.

    Args:
        run: The run folder, or its `Corpus`. It need only have been split, unless `items` is "lemmas".
        by: A field of the run, such as "party" or "date:decade". Without `group`, each value is a group.
        group: By name, a glob or several over the run's files. With `by`, a value, a range such as
            "1990..1999", or several.
        against: A run to compare this one with, in place of groups.
        unit: The field whose values are independent, or "document" or "source". By default, it is found.
        control: Fields to allow for, such as "year".
        where: Conditions that the documents of `run` must meet, such as "year>=1945".
        items: "words", "lemmas" or "terms".
        min_count: The uses that an item needs, in all groups together, to be tested.
        limit: The most rows for each group.
        out: A file for the table: .csv, .tsv, .json, .md or .tex.
        force: Replace `out` if it exists.

    Returns:
        A row for each item that was tested, the significant ones first.

    Example:
        >>> found = wordkiln.keywords("runs/speeches", by="party", control="year")
        >>> [(row.word, row.group, row.log_ratio) for row in found if row.significant]
    """
    if items not in KINDS:
        raise SettingsError(f"--items {items}: give {listed(list(KINDS), 'or')}.")
    for name, value in {"min-count": min_count, "limit": limit}.items():
        if value is not None and value < 1:
            raise SettingsError(f"--{name} {value}: give 1 or more.")
    if against is None:
        # So that a slip is named before the wait for an index.
        Grouping.of(group, by)
    corpora = [open_corpus(each) for each in (run, against) if each is not None]
    inputs = [file for corpus in corpora for file in corpus.input_files]
    if out is not None:
        check_table_output(out, force=force, inputs=inputs)
    if KINDS[items].needs_trees:
        for corpus in corpora:
            corpus.require_trees()
    corpus, index = open_indexed(corpora[0], where)
    reference = None if against is None else open_indexed(corpora[1])
    design = find_design(corpus, index, by=by, group=group, against=reference, unit=unit, control=control)
    results = find_keywords(design, items, min_count, limit, partial(running, small_corpus=_SMALL_CORPUS))
    if out is not None:
        results.save(out, force=force, inputs=inputs)
    return results
