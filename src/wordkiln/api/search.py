"""`search`: a concordance of a query's hits in a run, or their counts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, overload

from wordkiln.analysis.search import counts
from wordkiln.analysis.search.concordance import Concordance, concordance
from wordkiln.analysis.search.suggestions import completions
from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError
from wordkiln.formats.results import Results, check_table_output
from wordkiln.pipeline.corpus.query.query import Query
from wordkiln.pipeline.corpus.reader import Corpus

Run = str | Path | Corpus
Names = str | Sequence[str]


@overload
def search(run: Run, query: str, *, count: Literal[True], where: Names = ()) -> int: ...


@overload
def search(
    run: Run,
    query: str,
    *,
    count_by: Names,
    where: Names = (),
    limit: int | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Results: ...


@overload
def search(
    run: Run,
    query: str,
    *,
    where: Names = (),
    limit: int | None = None,
    sort: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    force: bool = False,
) -> Concordance: ...


def search(
    run: Run,
    query: str,
    *,
    count: bool = False,
    count_by: Names = (),
    where: Names = (),
    limit: int | None = None,
    sort: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    force: bool = False,
) -> Results | int:
    """Find a word, a phrase or a grammatical pattern in a run's corpus. The first call builds its index.

    Args:
        run: The run folder, or its `Corpus`, which spares opening it again.
        query: A word or phrase, which is found in any case, or CQL such as `[lemma="raise"] -dobj-> _`.
        count: Return only the number of hits.
        count_by: What to tabulate the hits by: a labelled token's attribute such as `v.lemma`, an attribute
            of the whole match, a field, or several of these.
        where: Conditions on the documents' fields, such as "year>=1945".
        limit: The most rows. By default, all, up to a million lines.
        sort: "left", "match" or "right", or a field. By default, hits are in the order of the text.
        sample: Take this many hits at random.
        seed: The sample's.
        out: A file for the table: .csv, .tsv, .json, .md or .tex.
        force: Replace `out` if it exists.

    Returns:
        A `Concordance`, or for `count` a number.
        For `count_by`, rows of `count`, `per_million` and `documents`.

    Example:
        >>> wordkiln.search("runs/speeches", 'v:[] -dobj-> [lemma="tax"]', count_by="v.lemma").to_pandas()
    """
    names = [count_by] if isinstance(count_by, str) else list(count_by)
    for name, value in {"limit": limit, "sample": sample}.items():
        if value is not None and value < 1:
            raise SettingsError(f"--{name} {value}: give 1 or more.")
    if seed and (not sample or seed < 0):
        raise SettingsError("--seed is that of a --sample, and is 0 or more.")
    if (count or names) and (sort or sample):
        raise SettingsError("--sort and --sample choose a concordance's lines. Counts are of all the hits.")
    if count and (names or limit or out):
        raise SettingsError("--count gives one number. Leave out --count-by, --limit and --out.")
    if out is not None:
        check_table_output(out, force=force)
    corpus, index = open_indexed(run, where)
    checked = Query(query, index)
    if count:
        return counts.count_hits(checked)
    if names:
        results = counts.count_by(corpus, checked, names, limit)
    else:
        results = concordance(corpus, checked, limit, sort, sample, seed)
    if out is not None:
        results.save(out, force=force, inputs=corpus.input_files)
    return results


def complete(run: Run, text: str, limit: int = 8) -> Results:
    """The commonest ways to finish a query that is being typed, as rows of `query` and `count`."""
    return completions(*open_indexed(run), text, limit)
