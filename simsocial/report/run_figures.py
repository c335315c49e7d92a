"""Figures of a run's votes beside the rate equation. Each gives None if it has nothing to show."""

import numpy as np
from matplotlib.figure import Figure

from simsocial import voting, words
from simsocial.report import style
from simsocial.report.style import canvas, styled
from simsocial.report.thread_figures import tail
from simsocial.studies.comparison.result import Comparison
from simsocial.voting.parameters import TABLE_1

_MEASURED: style.Look = {"color": style.BLUE, "label": "equation, measured"}
_TABLE_1: style.Look = {"color": style.ORANGE, "linestyle": "--", "label": "equation, Table 1"}
_SIMULATED: style.Look = {"color": style.INK, "marker": "o", "linestyle": "", "fillstyle": "none"}


@styled
def vote_curves(comparison: Comparison) -> Figure | None:
    """A few stories' votes as they age, over the rate equation's curves."""
    votes = comparison.votes
    if votes.curves.empty:
        return None
    figure, axes = canvas("Hours since submission", "Votes")
    stories = votes.stories.set_index("story")
    curves = reversed(list(votes.curves.groupby("story", sort=False)))
    for (story, curve), colour in zip(curves, style.COLOURS, strict=False):
        interest, fans = stories.at[story, "interest"], stories.at[story, "submitter_fans"]
        label = f"r = {words.number(interest, 2)}, {words.count(fans, 'fan')}"
        axes.plot(curve["age"], curve["simulated"], color=colour, label=label)
        axes.plot(curve["age"], curve["measured"], color=colour, linestyle="--", linewidth=1.1)
    axes.plot([], [], color=style.GREY, linestyle="--", linewidth=1.1, label="equation")
    style.legend(figure)
    axes.set(xlim=(0, None), ylim=(0, None))
    return figure


@styled
def vote_distribution(comparison: Comparison) -> Figure | None:
    """The share of stories with at least each number of votes."""
    stories = comparison.votes.stories
    if not (stories["votes"] > 1).any():
        return None
    figure, axes = canvas("Final votes", "Share with at least as many", xscale="log")
    axes.semilogy(*tail(np.bincount(stories["votes"])), label="simulated", zorder=3, **_SIMULATED)
    for column, look in (("measured_votes", _MEASURED), ("table_1_votes", _TABLE_1)):
        votes = np.sort(np.rint(stories[column].to_numpy()))
        marks = np.geomspace(1, min(votes[-1], 100 * stories["votes"].max()), 200).clip(
            1, votes[-1]
        )
        axes.plot(marks, 1 - np.searchsorted(votes, np.rint(marks)) / len(votes), **look)
    style.legend(figure)
    return figure


@styled
def predicted_votes(comparison: Comparison) -> Figure | None:
    """Each story's final votes against the equation's, at the measured values."""
    stories = comparison.votes.stories
    stories = stories[np.isfinite(stories["measured_votes"])]
    if not (stories["votes"] > 1).any():
        return None
    stories = style.thinned(stories)
    figure, axes = canvas("Votes by the equation", "Simulated votes", xscale="log", yscale="log")
    site, equation = stories["promoted_after"].notna(), stories["measured_promoted_after"].notna()
    for chosen, label, colour, marker in [
        (~site & ~equation, "promoted by neither", style.GREY, "."),
        (site & equation, "promoted by both", style.BLUE, "."),
        (site & ~equation, "by the site only", style.ORANGE, "^"),
        (~site & equation, "by the equation only", style.GREEN, "v"),
    ]:
        rows = stories[chosen]
        style.points(axes, rows["measured_votes"], rows["votes"], colour, label, marker)
    most = stories[["votes", "measured_votes"]].to_numpy().max()
    axes.plot([1, most], [1, most], color=style.INK, linewidth=0.8)
    style.legend(figure)
    return figure


@styled
def new_fans(comparison: Comparison) -> Figure | None:
    """The new fans that each early vote brings, with Eq. 7 as fitted and as printed."""
    growth = comparison.votes.growth
    if growth is None or not growth.scale > 0:
        return None
    figure, axes = canvas("The vote's number within its story", "New fans a vote")
    axes.plot(growth.number, growth.mean, label="simulated", zorder=3, **_SIMULATED)
    axes.plot(growth.number, growth.expected(), **_MEASURED)
    reached = voting.fans_reached(
        [growth.number - 1, growth.number], TABLE_1.fan_scale, TABLE_1.fan_decay
    )
    axes.plot(growth.number, reached[1] - reached[0], **_TABLE_1)
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
    style.legend(figure)
    return figure
