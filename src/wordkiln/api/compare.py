"""`compare`: which words are used differently in the parts of a run's corpus."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from wordkiln.analysis.compare.groups import Grouping
from wordkiln.analysis.compare.results import FORMAT_VERSION, Comparison
from wordkiln.analysis.compare.steps import Request, Steps
from wordkiln.errors import RunFolderError, SettingsError
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.layout import field_columns
from wordkiln.formats.outputs import check_output_folder
from wordkiln.progress import log
from wordkiln.reporting.comparison_files import COMPARISON_FOLDER, read_comparison, write_comparison
from wordkiln.workers.analysis import working_in
from wordkiln.workers.cluster.connection import DEFAULT_DASHBOARD, ClusterOptions
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.state.reading import open_catalog

_MOST_NAME_CHARACTERS = 40


def compare(
    run: str | Path,
    *,
    group: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    by: str | None = None,
    out: str | Path | None = None,
    min_count: int = 20,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    dashboard: str = DEFAULT_DASHBOARD,
    worker_memory: str | None = None,
) -> Comparison:
    """Find the words that are used differently in two or more parts of a run's corpus.

    Each word is tested against reshuffles of the documents, and false discoveries are kept under 5%. The run
    need only have been split. After an interruption, the same call goes on from where it stopped.

    Args:
        run: The run folder.
        group: By name, a glob or several over the run's files. With `by`, a value, a range such as
            "1990..1999", or several. It may also be a list of "NAME=GLOB".
        by: A field that the run keeps. Without `group`, each of its values is a group.
        out: A folder for the table, the JSON and the page. By default, one under the run's `comparisons/`.
        min_count: The uses that a word needs in a group, to be compared there.
        force: Replace a comparison that is in `out`.
        workers: Local workers. By default, as many as the machine has room for.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
        dashboard: The address of the local dashboard.
        worker_memory: Each local worker's limit, such as "4GB".

    Returns:
        A row for each word that was tested, the significant ones first.

    Example:
        >>> decades = {"1990s": "1990..1999", "2010s": "2010..2019"}
        >>> found = wordkiln.compare("runs/news", by="year", group=decades)
        >>> found["cloud"].groups["2010s"].neighbors
    """
    options = ClusterOptions(workers, scheduler, dashboard, worker_memory)
    grouping = Grouping.of(group, by)
    if min_count < 1:
        raise SettingsError(f"min_count = {min_count}: give 1 or more.")
    catalog = open_catalog(run)
    request = Request(grouping, _field_column(catalog, by), min_count)
    key = _key(catalog, request, verify=True)
    folder = Path(out).expanduser().absolute() if out else _default_folder(catalog, grouping, key)
    if not (out or force) and (earlier := read_comparison(folder)):
        log.info("compare: already done")
        return earlier
    inputs = [file.path for file in catalog.manifest.files]
    check_output_folder(folder, COMPARISON_FOLDER, force=force, inputs=inputs)
    with working_in(folder, catalog, key, options) as workspace:
        steps = Steps(catalog, request, workspace)
        groups, _, is_ordered = steps.assign_documents()
        words = steps.compare_words(groups)
        if _key(open_catalog(run), request, verify=False) != key:
            raise RunFolderError(f"{run}: has changed during the comparison. Give the same command again.")
        comparison = Comparison(groups, is_ordered, min_count, words, folder)
        write_comparison(comparison, force=force, inputs=inputs)
    return comparison


def _field_column(catalog: Catalog, field: str | None) -> str | None:
    if field is None:
        return None
    kept = catalog.manifest.settings.keep_field
    columns = dict(zip(kept, field_columns(kept), strict=True))
    if field not in columns:
        known = f" It keeps {', '.join(kept)}." if kept else ""
        raise SettingsError(
            f"{catalog.folder.root}: does not keep the field {field!r}.{known} "
            f"Give its `wordkiln run` again with --keep-field {field}."
        )
    return columns[field]


def _key(catalog: Catalog, request: Request, verify: bool) -> str:
    """A fingerprint of all that decides the comparison."""
    digests = [catalog.require(name, verify).digest for name in (catalog.manifest.text_stage, "vocabulary")]
    patterns = list(request.grouping.patterns.items())
    return fingerprint(FORMAT_VERSION, digests, patterns, request.field_column, request.min_count)


def _default_folder(catalog: Catalog, grouping: Grouping, key: str) -> Path:
    """Each comparison has its own, so that none replaces another."""
    name = re.sub(r"\W+", "-", " ".join(grouping.patterns) or grouping.field or "")[:_MOST_NAME_CHARACTERS]
    return catalog.folder.root / "comparisons" / f"{name}-{key[:8]}".lstrip("-")
