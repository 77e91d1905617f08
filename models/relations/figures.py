"""Draws the principal-component figures as SVG, in which words stay text."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from wordkiln.errors import printable
from wordkiln.formats.figure_style import svg_of, svg_style
from wordkiln.formats.outputs import FolderKind

from ..vectors import Vectors
from ..wordnet.lexicon import Lexicon
from .options import RelationOptions
from .pair_files import PairSet
from .projections import Projection, projections
from .questions import prepare_tests

FIGURES_FOLDER = FolderKind("figures", ("analogies.svg", "relation-pairs.svg", "relation-vectors.svg"))
# Where a label may go, in points from its word, best first.
_PLACES = [(side * 4, height) for height in (3, -10, 13, -20, 23, -30) for side in (1, -1)]


def draw_figures(
    vectors: Vectors,
    lexicon: Lexicon,
    lang: str,
    questions: Sequence[PairSet],
    pairs: Sequence[PairSet] = (),
    options: RelationOptions | None = None,
) -> dict[str, str]:
    """`analogies`, `relation-pairs` and `relation-vectors`, each an `<svg>` element for a file or a page."""
    options = options or RelationOptions()
    # Nothing is scored here, so any word of a test may be shown.
    if options.candidates != "all":
        options = replace(options, candidates="paper")
    training_pairs, tests = prepare_tests(vectors, lexicon, questions, pairs, options)
    return {name: _svg(name, figure) for name, figure in projections(training_pairs, tests, lang).items()}


def _svg(name: str, projection: Projection) -> str:
    groups = dict.fromkeys(arrow.group for arrow in projection.arrows)
    colours = {group: f"C{number}" for number, group in enumerate(groups)}
    panels = len(projection.explained) // 2
    with svg_style(name):
        figure = Figure(figsize=(1 + 5 * panels, 5.4), layout="constrained")
        figure.suptitle(projection.title)
        labels = [
            label
            for at, axes in enumerate(figure.subplots(1, panels, squeeze=False)[0])
            for label in _draw_panel(axes, projection, 2 * at, colours)
        ]
        if all(arrow.labels[0] for arrow in projection.arrows):
            lines = [Line2D([], [], color=colour) for colour in colours.values()]
            figure.legend(lines, map(printable, colours), loc="outside lower center", ncols=4, frameon=False)
        figure.draw_without_rendering()
        _spread(labels)
        return svg_of(figure)


def _draw_panel(axes: Axes, projection: Projection, first: int, colours: dict[str, str]) -> list[Annotation]:
    labels = []
    for arrow in projection.arrows:
        points, colour = arrow.points[:, first : first + 2], colours[arrow.group]
        axes.plot(*points.T, "o", color=colour, markersize=3)
        axes.annotate("", points[1], points[0], arrowprops={"arrowstyle": "->", "color": colour})
        for word, point in zip(arrow.labels, points, strict=True):
            if word:
                label = axes.annotate(printable(word), point, (0, 0), textcoords="offset points")
                label.set(color=colour, in_layout=False)
                labels.append(label)
    for name_axis, at in ((axes.set_xlabel, first), (axes.set_ylabel, first + 1)):
        name_axis(f"PC{at + 1} ({projection.explained[at]:.1%} of variance)")
    axes.margins(0.22)
    # Equal scales keep parallel offsets of equal length looking so.
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[["top", "right"]].set_visible(False)
    return labels


def _spread(labels: list[Annotation]) -> None:
    """Move each label to the first place that covers the fewest earlier ones."""
    taken: list[Bbox] = []

    def move(label: Annotation, place: tuple[int, int]) -> Bbox:
        label.set(position=place, horizontalalignment="left" if place[0] > 0 else "right")
        return label.get_window_extent()

    for label in labels:
        costs = []
        for place in _PLACES:
            box = move(label, place)
            # To run off the figure is worse than any overlap.
            costs.append((box.x1 > label.figure.bbox.x1, box.count_overlaps(taken)))
            if not any(costs[-1]):
                break
        taken.append(move(label, _PLACES[costs.index(min(costs))]))
