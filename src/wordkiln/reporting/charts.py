"""The report's charts, as inline SVG. Each is narrow enough for a phone, and the page sets them in a grid."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wordkiln.errors import printable
from wordkiln.formats.figure_style import COLOURS, svg_of, svg_style
from wordkiln.models.evaluation.measures import SPEARMAN
from wordkiln.reporting.findings import JsonObject, title_of
from wordkiln.reporting.page_tables import unit_of


class Chart(NamedTuple):
    title: str
    svg: str


class Charts:
    """A family is the models that differ only in their dimensions. Each has one colour throughout."""

    def __init__(self, results: JsonObject) -> None:
        self._results, self._models = results, results["models"]
        # Models that differ only in their seed are drawn as one.
        drawn_as = {
            member: each["model"]
            for verdict in results["verdicts"]
            for each in verdict["standings"]
            for member in each["members"]
        }
        self.family = {
            name: drawn_as.get(name, name).removesuffix(f"-{about.get('dim')}")
            for name, about in self._models.items()
        }
        self.colours = dict(zip(dict.fromkeys(self.family.values()), cycle(COLOURS.split())))
        self.dims = sorted({about["dim"] for about in self._models.values() if about})
        # Whether some family has several sizes, and so a line to draw.
        self.is_sweep = len(self.colours) < len({drawn_as.get(name, name) for name in self._models})

    def scores(self) -> list[Chart]:
        """One for each verdict, of the very scores that it rests on."""
        charts: list[Chart] = []
        for verdict in self._results["verdicts"]:
            lines = sum(_lines_for(each["model"]) for each in verdict["standings"])
            height = 3.0 if self.is_sweep else 0.65 + 0.15 * lines
            with _chart(charts, title_of(verdict), height) as axes:
                draw = self._by_dimension if self.is_sweep else self._by_model
                draw(axes, verdict)
        return charts

    def curves(self) -> list[Chart]:
        """In a sweep, each family's best."""
        curves = sorted(self._results["curves"], key=lambda curve: curve["average_precision"])
        charts: list[Chart] = []
        if curves:
            with _chart(charts, "", 2.9) as axes:
                # The curves are in rising order, so each family's best is the one that stays.
                best = {self.family[curve["model"]]: curve for curve in curves}
                for family, curve in best.items():
                    axes.step(curve["recall"], curve["precision"], color=self.colours[family], linewidth=1.3)
                chance = curves[0]["similar"] / (curves[0]["similar"] + curves[0]["related"])
                axes.axhline(chance, color="#999", linestyle=":", linewidth=1)
                axes.annotate("chance", (0.85, chance), (0, -11), textcoords="offset points", color="#888")
                axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1))
        return charts

    def losses(self) -> list[Chart]:
        """Apart, because each kind of model has a loss of its own."""
        charts: list[Chart] = []
        for family, colour in self.colours.items():
            members = [self._models[name] for name in self._models if self.family[name] == family]
            # Of several seeds, one stands for all.
            by_dim = {about["dim"]: about for about in reversed(members) if about.get("losses")}
            if trained := [by_dim[dim] for dim in sorted(by_dim)]:
                with _chart(charts, family, 1.9) as axes:
                    _draw_losses(axes, trained, colour)
        return charts

    def _by_model(self, axes: Axes, verdict: JsonObject) -> None:
        scale = _scale(verdict)
        names = [_wrapped(each["model"]) for each in verdict["standings"]]
        heights = np.array([_lines_for(each["model"]) for each in verdict["standings"]])
        places = heights.cumsum() - heights / 2
        for place, each in zip(places, verdict["standings"], strict=True):
            colour = self.colours[self.family[each["members"][0]]]
            if each["interval"]:
                ends = [scale * end for end in each["interval"]]
                axes.plot(ends, [place] * 2, color=colour, linewidth=1.5)
            axes.plot(scale * each["score"], place, "o", color=colour, markersize=5)
        axes.set_yticks(places, names)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
        axes.set(xlabel=unit_of(verdict), ylim=(heights.sum(), 0))

    def _by_dimension(self, axes: Axes, verdict: JsonObject) -> None:
        scale = _scale(verdict)
        for number, (family, colour) in enumerate(self.colours.items()):
            own = {
                self._models[each["members"][0]].get("dim"): each
                for each in verdict["standings"]
                if self.family[each["members"][0]] == family
            }
            # A baseline has no dimensions.
            if None in own:
                axes.axhline(scale * own[None]["score"], color=colour, linestyle="--", linewidth=1)
                continue
            # Each family stands a little to one side, so that its intervals show.
            shift = 0.5 * ((number + 0.5) / len(self.colours) - 0.5)
            places = {self.dims.index(dim) + shift: own[dim] for dim in sorted(own)}
            for place, each in places.items():
                if each["interval"]:
                    ends = [scale * end for end in each["interval"]]
                    axes.plot([place] * 2, ends, color=colour, linewidth=1, alpha=0.45)
            scores = [scale * each["score"] for each in places.values()]
            axes.plot(list(places), scores, "o-", color=colour, markersize=3)
        axes.set_xticks(range(len(self.dims)), map(str, self.dims))
        axes.set(xlabel="Dimensions", ylabel=unit_of(verdict))


def _draw_losses(axes: Axes, models: list[JsonObject], colour: str) -> None:
    """One family's, stronger with more dimensions."""
    for number, about in enumerate(models, 1):
        epochs = range(1, len(about["losses"]) + 1)
        line = "o-" if len(epochs) < 40 else "-"
        alpha = 1 - 0.7 * (len(models) - number) / len(models)
        axes.plot(
            epochs, about["losses"], line, label=about["dim"], color=colour, alpha=alpha, markersize=2.5
        )
    if len(models) > 1:
        axes.legend(frameon=False, labelspacing=0.1, fontsize=7)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set(xlabel="Epoch", ylabel="Mean loss")


@contextmanager
def _chart(charts: list[Chart], title: str, height: float) -> Iterator[Any]:
    with svg_style(f"{title} {height}"):
        figure = Figure(figsize=(3.7, height), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#eee", linewidth=0.6)
        yield axes
        charts.append(Chart(title, svg_of(figure)))


def _scale(verdict: JsonObject) -> int:
    """A share is drawn in percent."""
    return 1 if verdict["measure"] == SPEARMAN else 100


def _lines_for(name: str) -> int:
    """With one of space."""
    return len(_wrapped(name).split("\n")) + 1


def _wrapped(name: str) -> str:
    return textwrap.fill(printable(name), 22)
