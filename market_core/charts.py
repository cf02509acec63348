"""Charts as data, so that a market describes a picture once for `render`, reports and the manual."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from market_core.presentation import Link

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_TICKS = 24


@dataclass(frozen=True)
class Mark:
    """An event, from the first to the last value of `x` that it covers. Marks of one name share a colour."""

    name: str
    first: float
    last: float


@dataclass(frozen=True)
class Chart:
    """Each series has a value, or None, for each entry of `x`. A heatmap's series are its rows."""

    title: str
    kind: Literal["line", "bar", "stacked", "heatmap"]
    x: Sequence[str] | Sequence[float]
    series: Mapping[str, Sequence[float | None]]
    x_label: str = ""
    y_label: str = ""
    zero: str = ""
    """In a heatmap, the word for a value of 0 that should stand out, such as "empty"."""
    links: Sequence[Link] = ()
    """In a report, where each entry of `x` leads."""
    series_links: Mapping[str, Link] = field(default_factory=dict)
    """And where each series leads. An entry or a series that is named after a seat needs no link."""
    marks: Sequence[Mark] = ()
    """For a chart whose `x` is numbers."""
    levels: Mapping[str, float] = field(default_factory=dict)
    """In a line chart, flat lines to compare the series with."""


def figure_of(charts: Sequence[Chart]) -> "Figure":
    from matplotlib.figure import Figure  # slow to import, and most runs draw nothing

    columns = min(2, len(charts))
    rows = math.ceil(len(charts) / columns)
    figure = Figure(figsize=(6 * columns, 4 * rows), dpi=100, layout="constrained")
    for place, chart in enumerate(charts, 1):
        _draw(chart, figure.add_subplot(rows, columns, place))
    return figure


def pixels_of(charts: Sequence[Chart]) -> NDArray[np.uint8]:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    pixels, (width, height) = FigureCanvasAgg(figure_of(charts)).print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3].copy()


def _literal(text: object) -> str:
    return str(text).replace("$", r"\$")  # matplotlib reads text between dollar signs as mathematics


def _draw_marks(chart: Chart, axes: "Axes") -> None:
    for order, name in enumerate(dict.fromkeys(mark.name for mark in chart.marks)):
        spans = [mark for mark in chart.marks if mark.name == name]
        covered = [any(mark.first <= float(x) <= mark.last for mark in spans) for x in chart.x]
        places = np.array(chart.x if chart.kind == "line" else range(len(chart.x)))[covered]
        colour, full_height = f"C{9 - order % 10}", axes.get_xaxis_transform()
        axes.bar(places, 1, 1, label=_literal(name), color=colour, alpha=0.2, transform=full_height, zorder=1)


def _draw(chart: Chart, axes: "Axes") -> None:
    names = [_literal(name) for name in chart.series]
    values = np.array(list(chart.series.values()), float).reshape(len(names), len(chart.x))
    places = np.arange(len(chart.x))
    _draw_marks(chart, axes)
    if chart.kind == "heatmap":
        cells = axes.imshow(values, aspect="auto", cmap="Blues", interpolation="nearest")
        if chart.zero:
            zeros = np.ma.masked_not_equal(values, 0)
            axes.imshow(zeros, aspect="auto", cmap="Set1", interpolation="nearest")  # its first is red
        axes.figure.colorbar(cells, label=_literal(chart.y_label + (chart.zero and f"; red is {chart.zero}")))
        axes.set_yticks(range(len(names)), names)
    else:
        heights, width = np.nan_to_num(values), 0.8 / max(1, len(names))
        for index, name in enumerate(names):
            if chart.kind == "line":
                axes.plot(chart.x, values[index], label=name)
            elif chart.kind == "stacked":
                axes.bar(places, heights[index], bottom=heights[:index].sum(axis=0), label=name)
            else:
                axes.bar(places - 0.4 + (index + 0.5) * width, heights[index], width, label=name)
        for index, (name, level) in enumerate(chart.levels.items(), len(names)):
            axes.axhline(level, color=f"C{index}", linestyle="--", label=_literal(name))
        axes.set_ylabel(_literal(chart.y_label or (names[0] if len(names) == 1 else "")))
        axes.spines[["top", "right"]].set_visible(False)
        if len(names) > 1 or chart.levels or chart.marks:
            axes.legend(fontsize="small", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    if chart.kind != "line":
        step = max(1, math.ceil(len(places) / MOST_TICKS))
        axes.set_xticks(places[::step], [_literal(x) for x in chart.x[::step]], rotation=30, ha="right")
    axes.set(title=_literal(chart.title), xlabel=_literal(chart.x_label))
