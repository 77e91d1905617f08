"""`trend`: how often queries occur over time, or how their contexts lie on an axis."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from wordkiln.analysis.trend.axis import Axis, Poles
from wordkiln.analysis.trend.curves import curves_of
from wordkiln.analysis.trend.results import Trend
from wordkiln.analysis.trend.timeline import Timeline, timeline_of
from wordkiln.api.index import open_indexed
from wordkiln.errors import SettingsError
from wordkiln.formats.outputs import check_output, open_output
from wordkiln.formats.results import check_table_output
from wordkiln.pipeline.corpus.index.reader import Index
from wordkiln.pipeline.corpus.query.query import Query
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.workers.state.reading import open_catalog

if TYPE_CHECKING:
    from wordkiln.api.sources import Source

_FIGURE_KINDS, _MOST_PANELS = ("pdf", "svg", "png"), 12
# Finding the units takes longer than a query does, and they are the same for all. An open corpus keeps a few.
_timelines: WeakKeyDictionary[Corpus, dict[str, Timeline]] = WeakKeyDictionary()
_KEPT_TIMELINES = 8


def trend(
    run: str | Path | Corpus,
    query: str | Sequence[str],
    *,
    over: str,
    by: str | None = None,
    group: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    unit: str | None = None,
    where: str | Sequence[str] = (),
    axis: str | None = None,
    model: "Source | None" = None,
    figure: str | Path | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Trend:
    """Follow words or patterns over a field such as the year. The first call builds the run's index.

    Args:
        run: The run folder, or its `Corpus`.
        query: One query or several, as for `search`.
        over: A field of numbers or dates, or a period of one, as in "date:month" or "year:decade".
        by: A field whose values, or `group`s of them, each get a series of their own.
        group: The groups, as for `compare`.
        unit: The field whose values are independent of each other. By default it is found.
        where: Conditions on the documents' fields, such as "year>=1945".
        axis: Two poles, as in "good,happy:bad,sad". The value is then how far the contexts lean to the first.
        model: For `axis`, the name of one of the run's models, or any vectors. The default is the run's best.
        figure: A file to draw it in: .pdf, .svg or .png.
        out: A file for the table: .csv, .tsv, .json, .md or .tex.
        force: Replace `out` and `figure` if they exist.

    Returns:
        A row for each `query` and `period`, with the `value` per million tokens and its interval from `low`
        to `high`. Each row also has its series' `slope` and the time of its largest `change`.

    Example:
        >>> wordkiln.trend("runs/speeches", ["tax", "war"], over="year").to_pandas()
    """
    texts = list(dict.fromkeys([query] if isinstance(query, str) else query))
    if not texts:
        raise SettingsError("Give at least one query.")
    if model is not None and axis is None:
        raise SettingsError("--model gives the vectors of an --axis. Give one, or leave it out.")
    poles = None if axis is None else Poles.of(axis)
    if out is not None:
        check_table_output(out, force=force)
    kind = "" if figure is None else _check_figure(figure, len(texts), force)
    corpus, index = open_indexed(run, where)
    queries = {text: Query(text, index) for text in texts}
    kept = _timelines.setdefault(run, {}) if isinstance(run, Corpus) else {}
    key = repr((corpus.conditions, over, by, group, unit))
    timeline = kept.pop(key) if key in kept else timeline_of(corpus, index, over, by, group, unit)
    kept[key] = timeline
    if len(kept) > _KEPT_TIMELINES:
        del kept[next(iter(kept))]
    scored, notes = _axis(corpus, index, poles, model) if poles else (None, [])
    curves = [curve for text, each in queries.items() for curve in curves_of(text, each, timeline, scored)]
    results = Trend(timeline.over, curves, poles, [*notes, *timeline.notes])
    if out is not None:
        results.save(out, force=force, inputs=corpus.input_files)
    if figure is not None:
        from wordkiln.reporting.trend_figure import trend_figure

        with open_output(figure, force=force, inputs=corpus.input_files) as file:
            file.write(trend_figure(results, kind))
    return results


def _check_figure(path: str | Path, panels: int, force: bool) -> str:
    """Returns the kind of file."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _FIGURE_KINDS:
        raise SettingsError(f"{path}: its name must say the figure's format: .pdf, .svg or .png.")
    if panels > _MOST_PANELS:
        raise SettingsError(f"A figure has a panel for each query, and at most {_MOST_PANELS}. Give fewer.")
    check_output(path, force=force)
    return kind


def _axis(corpus: Corpus, index: Index, poles: Poles, model: "Source | None") -> tuple[Axis, list[str]]:
    from wordkiln.api.run_model import chosen_model
    from wordkiln.api.sources import opened

    source = chosen_model(open_catalog(corpus.folder.root), model)
    notes = [f"The axis is from the model {Path(str(source)).name}."] * (model is None)
    return Axis(index, opened(source), poles), notes
