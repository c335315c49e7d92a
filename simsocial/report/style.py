"""The one look of every figure.

    @styled
    def vote_curve(solution):
        figure, axes = canvas("Hours since submission", "Votes", yscale="log")
        axes.plot(...)
        return figure

A figure has one panel, of a size that a phone can show; the page sets figures side by side.
Labels are plain text, never TeX, so names from users' files are safe in them. Write α as it is.
"""

import functools
import io
import math
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from simsocial import words

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Look = dict[str, Any]
"""Keyword arguments that say how to draw a line."""

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, GOLD, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
COLOURS = (BLUE, ORANGE, GREEN, PINK, GOLD, SKY, INK, GREY)

WIDTH, HEIGHT = 4.8, 3.3  # inches
_MOST_POINTS = 10_000  # more would only darken a cloud
_LEGEND_LETTERS = 58  # that fit across a figure
_HANDLE_LETTERS = 5

_STYLE: Any = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # finding the height automatically measures every tick again
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "legend.fontsize": 9,
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
    "image.cmap": "cividis",
    "savefig.dpi": 170,
    "svg.fonttype": "none",
    "svg.hashsalt": "simsocial",
}


def styled(draw: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a function that draws under our style, leaving the user's own settings as they were."""

    @functools.wraps(draw)
    def drawing(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with matplotlib.rc_context(_STYLE):
            return draw(*args, **kwargs)

    return drawing


class Chart(Figure):
    """A matplotlib figure that keeps our style when it is saved, and shows itself in a notebook."""

    def __init__(self, width: float = WIDTH, height: float = HEIGHT) -> None:
        super().__init__(figsize=(width, height), layout="constrained")

    @styled
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        for axes in self.axes:
            _plain_ticks(axes.xaxis)
            _plain_ticks(axes.yaxis)
        with warnings.catch_warnings():
            # In SVG the reader's own fonts supply the letters that ours lacks.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            super().savefig(*args, **kwargs)

    def _repr_svg_(self) -> str:
        return svg(self)


@styled
def canvas(
    xlabel: str = "", ylabel: str = "", *, height: float = HEIGHT, wide: bool = False, **more: Any
) -> tuple[Chart, Axes]:
    """A figure of one panel. `more` goes to `Axes.set`: xscale, ylim, title and so on.

    A `wide` figure takes a whole row of the page, and scrolls sideways on a phone.
    """
    figure = Chart(2 * WIDTH if wide else WIDTH, height)
    return figure, figure.add_subplot(xlabel=xlabel, ylabel=ylabel, **more)


def legend(figure: Figure) -> None:
    """A legend outside the axes, where it can hide nothing: above them, or below if titled."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))

    def fits(columns: int) -> bool:
        parts = np.array_split([len(text) + _HANDLE_LETTERS for text in entries], columns)
        return sum(map(max, parts)) <= _LEGEND_LETTERS

    if entries:
        columns = max(filter(fits, range(1, len(entries) + 1)), default=1)
        figure.set_figheight(figure.get_figheight() + 0.2 * ((len(entries) - 1) // columns))
        room: Look = {"columnspacing": 1, "handlelength": 1.6, "handletextpad": 0.5}
        place: Any = f"outside {'lower' if figure.axes[0].get_title('left') else 'upper'} center"
        figure.legend(entries.values(), entries, loc=place, ncols=columns, **room)


def points(axes: Axes, x: Any, y: Any, colour: str, label: str = "", marker: str = ".") -> None:
    """A cloud of points, if there are any."""
    if len(x):
        look: Look = {"color": colour, "markeredgewidth": 0, "markersize": 6, "alpha": 0.65}
        axes.plot(x, y, marker, label=label, rasterized=True, **look)


def thinned(table: pd.DataFrame) -> pd.DataFrame:
    """Evenly spaced rows of a table, few enough to draw."""
    return table.iloc[:: len(table) // _MOST_POINTS + 1]


def svg(figure: Figure) -> str:
    """A figure as SVG. Draw thousands of points with `rasterized=True`, or it will be slow."""
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _plain_ticks(axis: Axis) -> None:
    """Label an axis 0.01, 1 and 1,000, unless it was given a format. The stock labels need TeX."""
    largest = max(map(abs, axis.get_view_interval()))
    if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
        axis.set_major_formatter(ticker.FuncFormatter(_tick))
        if type(axis.get_major_locator()) is ticker.LogLocator:
            low, high = sorted(axis.get_view_interval())
            steps = (1,) if high > 300 * low else (1, 3) if high > 30 * low else (1, 2, 5)
            narrow = ticker.MaxNLocator(6, steps=(1, 2, 5, 10))
            axis.set_major_locator(ticker.LogLocator(subs=steps) if high > 10 * low else narrow)
    elif type(axis.get_major_formatter()) is ticker.ScalarFormatter and largest >= 1000:
        axis.set_major_formatter(ticker.FuncFormatter(_tick))
    if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
        axis.set_minor_locator(ticker.NullLocator())  # they take most of the time to draw
        axis.set_minor_formatter(ticker.NullFormatter())


def _tick(value: float, position: int | None = None) -> str:
    if value > 0 and not 1e-3 <= value < 1e6 and (power := math.log10(value)).is_integer():
        return "10" + f"{power:.0f}".translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    if abs(value) >= 1e6:
        return f"{value / 1e6:,.6g}M"
    return f"{value:,.6g}"


def label(name: object, most: int = 32) -> str:
    """A name from a user's file, cut short enough for an axis or a legend."""
    text = " ".join(words.printable(name).split())
    # matplotlib leaves out of a legend any label that starts with an underscore.
    text = f" {text}" if text.startswith("_") else text
    return text if len(text) <= most else text[: most - 1] + "…"
