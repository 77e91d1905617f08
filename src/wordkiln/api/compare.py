"""`compare`: which words are used differently in the parts of a run's corpus."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from wordkiln.analysis.compare.results import FORMAT_VERSION, Comparison
from wordkiln.analysis.compare.steps import Request, Steps
from wordkiln.api.open import open as open_corpus
from wordkiln.errors import SettingsError
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.outputs import check_output_folder
from wordkiln.pipeline.corpus.groups import Grouping
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log
from wordkiln.reporting.comparison_files import COMPARISON_FOLDER, read_comparison, write_comparison
from wordkiln.workers.analysis import running
from wordkiln.workers.cluster.connection import DEFAULT_DASHBOARD, ClusterOptions

_MOST_NAME_CHARACTERS = 40
_WORKSPACE = "unfinished-comparison"


def compare(
    run: str | Path | Corpus,
    *,
    group: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    by: str | None = None,
    where: str | Sequence[str] | None = None,
    out: str | Path | None = None,
    min_count: int = 20,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    dashboard: str = DEFAULT_DASHBOARD,
    worker_memory: str | None = None,
) -> Comparison:
    """Find the words that are used differently in two or more parts of a run's corpus.

    Each word is tested by permuting the documents, and false discoveries are kept under 5%. The run
    need only have been split. After an interruption, the same call goes on from where it stopped.

    Args:
        run: The run folder.
        group: By name, a glob or several over the run's files. With `by`, a value, a range such as
            "1990..1999", or several. It may also be a list of "NAME=GLOB".
        by: A field of the run, such as "party" or "date:decade". Without `group`, each value is a group.
        where: Conditions that the documents must meet, such as "year>=1945".
        out: A folder for the table, the JSON and the page. By default, one under the run's `comparisons/`.
        min_count: The uses that a word needs in a group, to be compared there.
        force: Replace a comparison that is in `out`.
        workers: Local workers. By default, as many as there is room for, or none for a small corpus.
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
    corpus = open_corpus(run, where=where)
    request = Request(grouping.groups(corpus), by, min_count)
    inputs = corpus.digest(), corpus.require("vocabulary").digest, corpus.documents.digest
    key = fingerprint(FORMAT_VERSION, inputs, list(grouping.patterns.items()), by, min_count)
    folder = Path(out).expanduser().absolute() if out else _default_folder(corpus, grouping, key)
    if not (out or force) and (earlier := read_comparison(folder)):
        log.info("compare: already done")
        return earlier
    check_output_folder(folder, COMPARISON_FOLDER, force=force, inputs=corpus.input_files)
    with running(corpus, key, options, folder / _WORKSPACE) as runner:
        steps = Steps(corpus, request, runner)
        groups, is_ordered = steps.assign_documents(), request.groups.is_ordered
        comparison = Comparison(groups, is_ordered, min_count, steps.compare_words(groups), folder)
        write_comparison(comparison, force=force, inputs=corpus.input_files)
    return comparison


def _default_folder(corpus: Corpus, grouping: Grouping, key: str) -> Path:
    """Each comparison has its own, so that none replaces another."""
    name = re.sub(r"\W+", "-", " ".join(grouping.patterns) or grouping.field or "")[:_MOST_NAME_CHARACTERS]
    return corpus.folder.root / "comparisons" / f"{name}-{key[:8]}".lstrip("-")
