"""The report that explains the gap between the rate equation and the site."""

import dataclasses
import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simsocial.report import style
from simsocial.report.page import Page
from simsocial.report.style import canvas, styled
from simsocial.scenario import dump_yaml
from simsocial.studies.gap.result import Gap, step_label
from simsocial.studies.gap.steps import STEPS

_FEWEST_STORIES = 20  # a share of fewer is mostly noise


def gap_page(gap: Gap, name: str = "") -> Page:
    """What each step from the equation to the site does, in all and by interest."""
    title = dataclasses.replace(gap, name=name).title if name else gap.title
    page = Page(title, gap.subtitle, gap.findings, gap.cautions)
    page.section(
        "Step by step",
        "Each step keeps what the earlier ones added, so its size depends on this order. "
        "Whiskers are 95% intervals of a step's change.",
    )
    page.figure(steps_plot(gap, "promoted_share"), "How each step moves promotion.")
    page.figure(steps_plot(gap, "mean_votes"), "How each step moves final votes, over all stories.")
    page.table(
        gap.summary,
        "After each step. Promoted stories differ from one step to the next.",
    )
    adds = [(step_label(step), STEPS[step][1]) for step in gap.steps.index]
    page.table(pd.DataFrame(adds, columns=["step", "what it is"]))
    curves = [
        (
            promotion_by_interest(gap),
            "The chance of promotion. Luck blurs the equation's boundary.",
        ),
        (
            votes_by_interest(gap),
            "Mean final votes after each step, as a multiple of the equation's.",
        ),
    ]
    if any(figure for figure, _ in curves):
        page.section("Which stories are moved")
    for figure, caption in curves:
        page.figure(figure, caption)
    page.section("The scenario", gap.scenario.description)
    page.details("Every key, as resolved", dump_yaml(gap.scenario))
    return page


@styled
def steps_plot(gap: Gap, metric: str = "mean_votes") -> Figure | None:
    """A waterfall of `promoted_share` or `mean_votes`, from the equation to the site."""
    scale, xlabel = (
        (100, "Stories promoted, %") if metric == "promoted_share" else (1, "Mean votes")
    )
    levels = scale * gap.steps[metric].to_numpy()
    if not (np.isfinite(levels).all() and levels.any()):
        return None
    changes = gap.changes[gap.changes["metric"] == metric]
    moves, margins = np.diff(levels), scale * (changes["high"] - changes["change"]).to_numpy()
    rows = np.arange(len(levels) + 1)
    figure, axes = canvas(xlabel, height=3.3)
    axes.barh(rows[[0, -1]], levels[[0, -1]], 0.6, color=style.GREY)
    colours = np.where(moves > 0, style.BLUE, style.ORANGE).tolist()
    axes.barh(rows[1:-1], moves, 0.6, levels[:-1], color=colours)
    axes.errorbar(levels[1:], rows[1:-1], xerr=margins, fmt="none", color=style.INK, linewidth=1)
    decimals = max(0, 2 - int(np.floor(np.log10(levels.max()))))
    first, last = (f"{level:,.{decimals}f}" for level in levels[[0, -1]])
    texts = [first, *(f"{move:+z,.{decimals}f}" for move in moves), last]
    ends = [levels[0], *np.fmax(levels[:-1], levels[1:] + margins), levels[-1]]
    for row, end, text in zip(rows, ends, texts, strict=True):
        axes.annotate(text, (end, row), (4, 0), textcoords="offset points", va="center", fontsize=9)
    axes.set_yticks(rows, [*map(step_label, gap.steps.index), "the site"])
    axes.set(xlim=(0, 1.22 * max(ends)), ylim=(rows[-1] + 0.6, -0.6))
    axes.grid(False, axis="y")
    return figure


@styled
def promotion_by_interest(gap: Gap) -> Figure | None:
    """The chance of promotion against interest, where it is neither nil nor sure."""
    bands = gap.by_interest[gap.by_interest["stories"] >= _FEWEST_STORIES]
    doubtful = bands.loc[bands["promoted_share"].between(0.005, 0.995), "interest"]
    bands = bands[bands["interest"].between(doubtful.min() / 1.5, doubtful.max() * 1.5)]
    if len(bands) < 2 * len(gap.steps):
        return None
    figure, axes = canvas("Interest, r", "Share promoted", xscale="log", height=4)
    _lines(figure, axes, gap, bands, "promoted_share")
    return figure


@styled
def votes_by_interest(gap: Gap) -> Figure | None:
    """Mean votes against interest, over the equation's."""
    bands = gap.by_interest.query(f"stories >= {_FEWEST_STORIES} and interest > 1e-3")
    equation = bands[bands["step"] == "equation"].sort_values("interest")
    if len(equation) < 2:
        return None
    expected = np.interp(bands["interest"], equation["interest"], equation["mean_votes"])
    figure, axes = canvas("Interest, r", "Votes, over the equation's", xscale="log", height=4)
    _lines(figure, axes, gap, bands.assign(ratio=bands["mean_votes"] / expected), "ratio")
    return figure


def _lines(figure: Figure, axes: Axes, gap: Gap, bands: pd.DataFrame, column: str) -> None:
    colours = (
        style.GREY,
        style.SKY,
        style.ORANGE,
        style.GOLD,
        style.GREEN,
        style.BLUE,
        style.INK,
        style.PINK,
    )
    looks = dict(zip(STEPS, zip(colours, itertools.cycle(["-", "--", ":", "-."])), strict=True))
    for step in gap.steps.index:
        band, (colour, dashes) = bands[bands["step"] == step], looks[step]
        axes.plot(band["interest"], band[column], dashes, color=colour, label=step_label(step))
    style.legend(figure)
