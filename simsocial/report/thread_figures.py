"""Figures of threads beside their regrown like. Each gives None if it has nothing to show."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from simsocial import words
from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.report.thread_drawing import drawn_threads
from simsocial.threads.judging import Judgement
from simsocial.threads.structure import Structure

Curve = tuple[NDArray[Any], NDArray[Any]]

_DASHES = ("-", "--", "-.", ":")
_FEWEST_THREADS = 5  # a mean over fewer is mostly noise


def sizes(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The share of threads with at least each number of comments."""
    curve = tail(np.bincount(judgement.data.threads["size"]))
    labels = "Comments in the thread", "Share of threads with at least as many"
    return _compare([(_points(data_label), curve)], *labels, xscale="log", yscale="log")


def root_degrees(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The distribution of the number of direct replies to the story."""
    curves = _curves(judgement, data_label, lambda s: binned(np.bincount(s.threads["root_degree"])))
    labels = "Direct replies to the story", "Share of threads"
    return _compare(curves, *labels, xscale="log", yscale="log")


def degrees(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The distribution of the degrees of all nodes."""
    curves = _curves(judgement, data_label, lambda shape: binned(shape.degrees))
    return _compare(curves, "Degree", "Share of nodes", xscale="log", yscale="log")


def subtree_sizes(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The distribution of the number of a comment's descendants."""
    curves = _curves(judgement, data_label, lambda shape: binned(shape.subtree_sizes))
    labels = "Descendants of a comment", "Share of comments"
    return _compare(curves, *labels, xscale="log", yscale="log")


def mean_depths(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The share of threads whose mean depth is at least each value."""

    def curve(shape: Structure) -> Curve:
        depths = np.sort(shape.threads["mean_depth"])
        marks = np.geomspace(1, depths[-1], 30).clip(max=depths[-1])
        return marks, 1 - np.searchsorted(depths, marks) / len(depths)

    labels = "Mean depth of the thread's comments", "Share of threads at least as deep"
    return _compare(_curves(judgement, data_label, curve), *labels, xscale="log", yscale="log")


def direct_replies(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The share of direct replies against size: the data's threads, and the mean for each size."""

    def curve(shape: Structure) -> Curve:
        size = shape.threads["size"].to_numpy()
        bins = np.digitize(size, _edges(size.max()))
        count = np.bincount(bins)
        sums = np.bincount(bins, size), np.bincount(bins, shape.direct_share)
        return sums[0][count > 0] / count[count > 0], sums[1][count > 0] / count[count > 0]

    curves = _curves(judgement, data_label, curve)
    for (look, _), shape in zip(curves, [judgement.data, *judgement.grown.values()], strict=True):
        look["label"] += f" ({words.number(shape.correlation, 2)})"
    labels = "Comments in the thread", "Share that answer the story"
    figure = _compare(curves, *labels, xscale="log", ylim=(0, 1.03))
    if figure is not None:
        some = slice(None, None, len(judgement.data.threads) // 1500 + 1)
        cloud = judgement.data.threads["size"].iloc[some], judgement.data.direct_share.iloc[some]
        figure.axes[0].plot(*cloud, ".", color=style.GREY, alpha=0.2, zorder=1, rasterized=True)
    return figure


def width_over_time(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The mean size of the largest level, as comments arrive."""
    curves = _curves(judgement, data_label, lambda shape: evolution(shape, "width"))
    labels = "Comments so far", "Width: comments on the fullest level"
    return _compare(curves, *labels, xscale="log", yscale="log")


def depth_over_time(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """The mean depth, as comments arrive."""
    curves = _curves(judgement, data_label, lambda shape: evolution(shape, "mean_depth"))
    return _compare(curves, "Comments so far", "Mean depth", xscale="log")


def participation(judgement: Judgement, data_label: str = "data") -> Figure | None:
    """How often authors who write again in a thread answer those who answered them."""

    def curve(shape: Structure) -> Curve:
        assert shape.participation is not None
        turns = shape.participation.query("comments >= 10").head(12)
        return turns.index.to_numpy(), (turns["answer_back"] / turns["comments"]).to_numpy()

    if judgement.data.participation is None:
        return None
    labels = "The author's 1st, 2nd, … comment in the thread", "Share that answer a reply to her"
    figure = _compare(_curves(judgement, data_label, curve), *labels)
    if figure is not None:
        figure.axes[0].locator_params(axis="x", integer=True)
    return figure


FIGURES: dict[str, tuple[Callable[[Judgement, str], Figure | None], str]] = {
    "sizes": (sizes, "Sizes. Regrown threads keep them, so no model is judged on this."),
    "root_degree": (root_degrees, "How many comments answer the story itself."),
    "degrees": (degrees, "A comment's degree is 1 + its replies, and the story's is its replies."),
    "subtree_sizes": (subtree_sizes, "How much discussion a comment sets off."),
    "mean_depth": (mean_depths, "How deep threads go. A direct reply has depth 1."),
    "direct_share": (
        direct_replies,
        "Direct replies against size. Grey dots are single threads, and the rest are means. "
        "In brackets is the correlation with log size.",
    ),
    "width_over_time": (width_over_time, "Width as threads grow, over those that get that far."),
    "depth_over_time": (depth_over_time, "Depth as threads grow, over those that get that far."),
    "participation": (
        participation,
        "Repeated participation. Regrown threads take their authors from the real ones, "
        "so a model decides only whom they answer.",
    ),
    "drawn": (
        drawn_threads,
        "Threads chosen by size alone, and the same ones regrown. The story is at the centre.",
    ),
}
"""Every figure with its caption, under the name of the statistic that it shows."""


def add_figures(
    page: Page, judgement: Judgement, data_label: str = "data", only: list[str] | None = None
) -> None:
    """Put all the figures on a page, or `only` those named."""
    for name in only or FIGURES:
        draw, caption = FIGURES[name]
        page.figure(draw(judgement, data_label), caption)


def binned(counts: NDArray[np.int64]) -> Curve:
    """The chance of each whole number from 1, averaged over bins that widen geometrically."""
    edges = _edges(len(counts) - 1)
    totals = np.diff(np.concatenate(([0], np.cumsum(counts)))[edges.clip(max=len(counts))])
    middles, chances = np.sqrt(edges[:-1] * (edges[1:] - 1)), totals / np.diff(edges)
    return middles[totals > 0], chances[totals > 0] / counts.sum()


def tail(counts: NDArray[np.int64]) -> Curve:
    """The chance of each whole number from 1, or more."""
    marks = _edges(len(counts) - 1)[:-1]
    return marks, np.cumsum(counts[::-1])[::-1][marks] / counts.sum()


def evolution(shape: Structure, column: str) -> Curve:
    """A column of `Structure.evolution` at widening steps, while enough threads get there."""
    reached = shape.evolution["threads"]
    steps = _edges(int((reached >= min(_FEWEST_THREADS, reached.iloc[0])).sum()))[:-1]
    return steps, shape.evolution[column].to_numpy()[steps - 1]


def _edges(largest: int) -> NDArray[np.int64]:
    """Whole numbers from 1, in geometric steps, to the first beyond `largest`."""
    ratio = max(1.3, largest ** (1 / 30))
    marks = np.round(ratio ** np.arange(34)).astype(np.int64)
    return np.unique(marks[: np.searchsorted(marks, largest, side="right") + 1])


def _points(label: str) -> dict[str, Any]:
    return dict(label=label, color=style.INK, marker="o", linestyle="", fillstyle="none", zorder=3)


def _curves(
    judgement: Judgement, data_label: str, curve: Callable[[Structure], Curve]
) -> list[tuple[dict[str, Any], Curve]]:
    def lines() -> Iterator[tuple[dict[str, Any], Curve]]:
        for place, (name, shape) in enumerate(judgement.grown.items()):
            colour, dashes = style.COLOURS[place % 8], _DASHES[place % 4]
            yield dict(label=name, color=colour, linestyle=dashes), curve(shape)

    return [(_points(data_label), curve(judgement.data)), *lines()]


@styled
def _compare(
    curves: list[tuple[dict[str, Any], Curve]], xlabel: str, ylabel: str, **scales: Any
) -> Figure | None:
    if len(np.unique(curves[0][1][0])) < 2:
        return None
    figure, axes = canvas(xlabel, ylabel, **scales)
    for look, curve in curves:
        axes.plot(*curve, **look)
    style.legend(figure)
    return figure
