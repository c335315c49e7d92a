"""Threads drawn as trees, with the story at the centre."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from simsocial import words
from simsocial.report import style
from simsocial.threads.forest import Forest
from simsocial.threads.judging import Judgement

_MOST_DRAWN = 500


def drawn_threads(judgement: Judgement, data_label: str = "data") -> Figure:
    """A few of the data's threads, beside the same ones as each model grew them."""
    examples = judgement.examples.items()
    return draw_forests({data_label if name == "data" else name: each for name, each in examples})


@style.styled
def draw_forests(forests: Mapping[str, Forest]) -> Figure:
    """A column for each forest, and a row for each of its first three threads."""
    rows = min(max(map(len, forests.values())), 3)
    width = style.WIDTH if len(forests) <= 3 else 2 * style.WIDTH
    figure = style.Chart(width, rows * min(width / len(forests), 1.9) + 0.3)
    # One pair of axes for all: each more would cost as much time as a whole figure.
    axes = figure.add_axes((0, 0, 1, 1), aspect="equal")
    figure.set_layout_engine("none")
    axes.set(xlim=(-1.3, 2.6 * len(forests) - 1.3), ylim=(1.1 - 2.6 * rows, 1.5))
    axes.set_axis_off()
    colours = (style.INK, *style.COLOURS)
    for column, (name, forest) in enumerate(forests.items()):
        axes.text(2.6 * column, 1.15, style.label(name), ha="center", weight="bold")
        for row in range(min(len(forest), rows)):
            _draw(axes, forest[row], complex(2.6 * column, -2.6 * row), colours[column % 9])
    return figure


def _draw(axes: Axes, thread: NDArray[np.int32], centre: complex, colour: str) -> None:
    parents = thread[:_MOST_DRAWN]
    places = centre + radial_layout(parents)
    gaps = np.full(len(parents), complex(np.nan, np.nan))
    edges = np.column_stack((places[1:], places[parents], gaps)).ravel()
    axes.plot(edges.real, edges.imag, color=style.GREY, linewidth=0.5)
    dot = 3 if len(parents) < 100 else 1.8
    axes.plot(places.real, places.imag, "o", color=colour, markersize=dot, markeredgewidth=0)
    axes.plot(centre.real, centre.imag, "s", color=colour, markersize=5)
    size = words.count(len(thread), "comment")
    size = size if len(parents) == len(thread) else f"first {len(parents)} of {size}"
    axes.text(centre.real, centre.imag - 1.25, size, ha="center", size=8)


def radial_layout(parents: NDArray[np.int32]) -> NDArray[np.complex128]:
    """Each node's place in the unit disc: a ring for each depth, an equal angle for each leaf."""
    nodes = len(parents) + 1
    leaves, depth, start = np.zeros(nodes), np.zeros(nodes), np.zeros(nodes)
    for node in range(nodes - 1, 0, -1):
        leaves[node] = max(leaves[node], 1)
        leaves[parents[node - 1]] += leaves[node]
    taken = np.zeros(nodes)
    for node, parent in enumerate(parents, 1):
        depth[node] = depth[parent] + 1
        start[node] = start[parent] + taken[parent]
        taken[parent] += leaves[node]
    # The square root leaves room for the first ring, which is the fullest.
    radius = np.sqrt(depth / max(depth.max(), 1))
    return radius * np.exp(2j * np.pi * (start + leaves / 2) / max(leaves[0], 1))
