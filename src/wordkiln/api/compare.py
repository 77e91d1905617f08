"""`compare`: which words are used differently in the parts of a run's corpus."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from wordkiln.analysis.compare.chosen_words import compare_chosen
from wordkiln.analysis.compare.material import Material
from wordkiln.analysis.compare.notes import notes_on_all_words, notes_on_chosen_words
from wordkiln.analysis.compare.results import FORMAT_VERSION, Comparison
from wordkiln.analysis.design.design import Design, find_design
from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.pipeline.corpus.groups import GivenGroups, Grouping
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.progress import log

_MIN_COUNT = 20
_MOST_NAME_CHARACTERS = 40
_WORKSPACE = "unfinished-comparison"


def compare(
    run: str | Path | Corpus,
    *,
    group: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    by: str | None = None,
    against: str | Path | Corpus | None = None,
    unit: str | None = None,
    control: str | Sequence[str] | None = None,
    word: str | Sequence[str] | None = None,
    where: str | Sequence[str] | None = None,
    out: str | Path | None = None,
    min_count: int = _MIN_COUNT,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    dashboard: str | None = None,
    worker_memory: str | None = None,
) -> Comparison:
    """Find the words that are used differently in two or more parts of a run's corpus.

    Each word is tested by permuting the independent units, such as the authors. The run need only have
    been split. After an interruption, the same call goes on from where it stopped.

    Args:
        run: The run folder.
        group: By name, a glob or several over the run's files. With `by`, a value, a range such as
            "1990..1999", or several. It may also be a list of "NAME=GLOB".
        by: A field of the run, such as "party" or "date:decade". Without `group`, each value is a group.
        against: Another run, with which the whole of this one is compared.
        unit: The field whose values are independent, or "document". By default, it is found.
        control: A field such as "year", or several, in which like is compared with like.
        word: A word or several, to be tested alone. That is quick, and writes files only to an `out`.
        where: Conditions that the run's documents must meet, such as "year>=1945".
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
    if min_count < 1:
        raise SettingsError(f"min_count = {min_count}: give 1 or more.")
    controls, chosen = _listed(control), _listed(word)
    if not all(map(str.strip, chosen)):
        raise SettingsError("--word: is empty. Give a word, or leave it out to test all words.")
    corpus, index = open_indexed(run, where or ())
    reference = open_indexed(against) if against else None
    design = find_design(corpus, index, by=by, group=group, against=reference, unit=unit, control=controls)
    folder = Path(out).expanduser().absolute() if out else None
    inputs = [file for part in design.parts for file in part.corpus.input_files]
    found = partial(
        Comparison, is_ordered=design.is_ordered, min_count=min_count, unit=design.unit, controls=controls
    )
    runs = [part.corpus.folder.root for part in design.parts]
    arguments = _arguments(by, group, unit, controls, where, min_count)
    if chosen:
        material = Material.of(design, min_count)
        rows, untested = compare_chosen(material, chosen)
        notes = notes_on_chosen_words(design, rows)
        comparison = found(material.groups(), notes=notes, words=rows, untested=untested, folder=folder)
        if folder:
            from wordkiln.reporting.comparison_files import write_comparison
            from wordkiln.reporting.comparison_page import Origin

            origin = Origin(runs, arguments, corpus.settings, vocabulary=None)
            write_comparison(comparison, origin, folder, force=force, inputs=inputs)
        return comparison

    # These take longer to import than chosen words take to test.
    from wordkiln.analysis.compare.steps import Steps
    from wordkiln.formats.outputs import check_output_folder
    from wordkiln.reporting.comparison_files import COMPARISON_FOLDER, read_comparison, write_comparison
    from wordkiln.reporting.comparison_page import Origin
    from wordkiln.workers.analysis import running
    from wordkiln.workers.cluster.connection import DEFAULT_DASHBOARD, ClusterOptions

    options = ClusterOptions(workers, scheduler, dashboard or DEFAULT_DASHBOARD, worker_memory)
    key = _key(design, controls, min_count)
    # Each comparison has its own folder, so that none replaces another.
    name = re.sub(r"\W+", "-", by if by and not group else " ".join(design.names))[:_MOST_NAME_CHARACTERS]
    folder = folder or corpus.folder.root / "comparisons" / f"{name}-{key[:8]}".lstrip("-")
    if not (out or force) and (earlier := read_comparison(folder)):
        log.info("compare: already done")
        return earlier
    check_output_folder(folder, COMPARISON_FOLDER, force=force, inputs=inputs)
    with running(corpus, key, options, folder / _WORKSPACE) as runner:
        steps = Steps(Material.of(design, min_count), runner)
        groups, rows, untested = steps.groups(), steps.rows(), steps.words_of_one_group()
        notes = notes_on_all_words(design, rows, untested)
        comparison = found(groups, notes=notes, words=rows, untested=untested, folder=folder)
        origin = Origin(runs, arguments, corpus.settings, steps.vocabulary())
        write_comparison(comparison, origin, folder, force=force, inputs=inputs)
    return comparison


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return list(dict.fromkeys([given] if isinstance(given, str) else given or []))


def _arguments(
    by: str | None,
    group: GivenGroups | None,
    unit: str | None,
    controls: list[str],
    where: str | Sequence[str] | None,
    min_count: int,
) -> list[str]:
    """The options as the command takes them."""
    patterns = Grouping.of(group, by).patterns if group else {}
    options = {
        "--by": _listed(by),
        "--group": [f"{name}={pattern}" for name, own in patterns.items() for pattern in own],
        "--unit": _listed(unit),
        "--control": controls,
        "--where": _listed(where),
        "--min-count": [] if min_count == _MIN_COUNT else [str(min_count)],
    }
    return [part for option, values in options.items() for value in values for part in (option, value)]


def _key(design: Design, controls: list[str], min_count: int) -> str:
    """A fingerprint of all that decides the results."""
    corpora = [part.corpus for part in design.parts]
    runs = [(each.digest(), each.require("vocabulary").digest, each.documents.digest) for each in corpora]
    arrays = [design.groups, *(array for part in design.parts for array in part.spans)]
    units = [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays]
    return fingerprint(
        FORMAT_VERSION, runs, units, design.description, design.is_ordered, controls, min_count
    )
