"""Figures of the vote theory, of fits to votes, and of forecasts."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from simsocial import voting, words
from simsocial.report import style
from simsocial.report.style import canvas, styled

if TYPE_CHECKING:
    from simsocial.voting import FanGrowth, Portrait, Prediction, VoteFit
    from simsocial.voting.fitting.lognormal import Lognormal

AGE = "Hours since submission"


@styled
def pages_figure(story: "Portrait") -> Figure | None:
    """The rate equation's votes, by the page from which they were cast."""
    curve = story.curve
    if not np.isfinite(curve.votes).all():
        return None
    figure, axes = canvas(AGE, "Votes")
    names = ["upcoming list", "front list", "friends page"]
    colours = [style.ORANGE, style.BLUE, style.SKY]
    parts = curve.upcoming + 1, curve.front, curve.friends
    axes.stackplot(curve.hours, *parts, labels=names, colors=colours)
    if not np.isnan(story.promoted_at):
        axes.axvline(story.promoted_at, color=style.INK, linestyle=":", label="promoted")
    axes.set(xmargin=0, ylim=(0, 1.05 * curve.votes.max()))
    style.legend(figure)
    return figure


@styled
def bands_figure(story: "Portrait") -> Figure | None:
    """The random process's quantile bands and mean, with the rate equation."""
    if not story.replications:
        return None
    figure, axes = canvas(AGE, "Votes", xmargin=0)
    curve = story.curve
    axes.fill_between(
        curve.hours, curve.q05, curve.q95, alpha=0.15, label="90% of runs", facecolor=style.BLUE
    )
    axes.fill_between(
        curve.hours, curve.q25, curve.q75, alpha=0.35, label="50% of runs", facecolor=style.BLUE
    )
    axes.plot(curve.hours, curve["mean"], color=style.BLUE, label="their mean")
    axes.plot(curve.hours, curve.votes, "--", color=style.ORANGE, label="rate equation")
    axes.set_ylim(bottom=0)
    style.legend(figure)
    return figure


@styled
def odds_figure(story: "Portrait") -> Figure | None:
    """The chance of promotion by each age, with the rate equation's yes or no."""
    if story.odds is None:
        return None
    figure, axes = canvas(AGE, "Chance of promotion by then", ylim=(-0.03, 1.03), xmargin=0)
    curve = story.odds.curve
    axes.plot(curve.hours, curve.promoted, label="master equation")
    axes.step(curve.hours, curve.hours >= story.promoted_at, "--", label="rate equation")
    axes.set_yticks(np.linspace(0, 1, 5))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(figure)
    return figure


def _boundary_canvas(boundary: pd.DataFrame) -> tuple[Figure, Axes]:
    figure, axes = canvas("The submitter's fans, S", "Interest, r", yscale="log")
    label = "boundary"
    axes.plot(boundary.fans, boundary.least_interest, color=style.INK, label=label, zorder=3)
    return figure, axes


@styled
def boundary_figure(story: "Portrait") -> Figure | None:
    """The promotion boundary, and where the story lies."""
    if not (story.boundary.least_interest > 1e-9).any():
        return None
    figure, axes = _boundary_canvas(story.boundary)
    if story.interest > 0:
        axes.plot(story.fans, story.interest, "o", color=style.ORANGE, ms=7, label="this story")
    style.legend(figure)
    return figure


@styled
def promotion_figure(fit: "VoteFit") -> Figure | None:
    """Stories by their fans and fitted interest, promoted or not, over the promotion boundary."""
    stories = fit.stories[(fit.stories.least_squares > 0) & fit.stories.fans.notna()]
    if len(stories) < 2:
        return None
    fans = np.linspace(0, max(stories.fans.quantile(0.995), 10), 50)
    least = voting.promotion_boundary(fans, fit.parameters.steady(*fit.history.span))
    figure, axes = _boundary_canvas(pd.DataFrame({"fans": fans, "least_interest": least}))
    stories = style.thinned(stories)
    for promoted, group in stories.groupby(stories.promoted_at.notna()):
        label, colour = ("promoted", style.BLUE) if promoted else ("not promoted", style.GREY)
        style.points(axes, group.fans, group.least_squares, colour, label)
    axes.set_xlim(-0.02 * fans[-1], fans[-1])
    style.legend(figure)
    return figure


@styled
def niches_figure(fit: "VoteFit") -> Figure | None:
    """The fans' interest in each story against the others'."""
    if "fan_interest" not in fit.stories:
        return None
    stories = style.thinned(fit.stories.query("fan_votes >= 10 and other_votes >= 10"))
    if len(stories) < 2:
        return None
    figure, axes = canvas("The others' interest", "The fans' interest", xscale="log", yscale="log")
    style.points(axes, stories.other_interest, stories.fan_interest, style.BLUE)
    ends = [stories.other_interest.min(), stories.other_interest.max()]
    axes.plot(ends, ends, color=style.INK, linewidth=0.8, label="the same for both")
    style.legend(figure)
    return figure


@styled
def story_figure(fit: "VoteFit", row: int) -> Figure:
    """The votes of the story in a `row` of the fit, with both of its fitted curves."""
    story, history = fit.stories.iloc[row], fit.history
    title = f"Story {style.label(fit.stories.story.iloc[row])}"
    figure, axes = canvas(
        AGE if history.from_submission else "Hours since first seen", "Votes", title=title
    )
    curve = fit.curve(row)
    axes.plot(curve.age, curve.votes, color=style.INK, linewidth=2.4, label="observed")
    label = f"likelihood, r = {words.number(story.interest, 2)}"
    axes.plot(curve.age, curve.likelihood, color=style.SKY, label=label)
    if not np.isnan(story.least_squares):
        label = f"least squares, r = {words.number(story.least_squares, 2)}"
        axes.plot(curve.age, curve.least_squares, "--", color=style.ORANGE, label=label)
    axes.set(xlim=(0, None), ylim=(0, None))
    style.legend(figure)
    return figure


@styled
def interest_figure(curve: "Lognormal | None") -> Figure | None:
    """The distribution of interest, with its lognormal."""
    if curve is None:
        return None
    figure, axes = canvas("Interest of promoted stories, r", "Density")
    values = curve.quantiles.observed
    top = min(values.max(), np.exp(curve.mu + 3.5 * curve.sigma))
    edges = np.linspace(0, top, int(np.clip(2 * np.sqrt(len(values)), 8, 40)))
    weights = np.full(len(values), 1 / len(values) / edges[1])
    axes.hist(values, edges.tolist(), weights=weights, color=style.SKY, label="estimates")
    r = np.linspace(0, top, 300)[1:]
    density = np.exp(-(((np.log(r) - curve.mu) / curve.sigma) ** 2) / 2)
    axes.plot(r, density / (r * curve.sigma * np.sqrt(2 * np.pi)), style.INK, label="lognormal")
    style.legend(figure)
    return figure


@styled
def quantiles_figure(curve: "Lognormal | None") -> Figure | None:
    """The Q-Q plot of interest against its lognormal."""
    if curve is None:
        return None
    figure, axes = canvas("Quantile of the lognormal", "Estimated r", xscale="log", yscale="log")
    ends = curve.quantiles.fitted.iloc[[0, -1]]
    axes.plot(ends, ends, color=style.INK, linewidth=0.8, label="a perfect fit")
    style.points(
        axes, curve.quantiles.fitted, curve.quantiles.observed, style.BLUE, "promoted stories"
    )
    style.legend(figure)
    return figure


@styled
def growth_figure(growth: "FanGrowth | None") -> Figure | None:
    """The new fans of each early vote, with Eq. 7 as fitted."""
    if growth is None:
        return None
    figure, axes = canvas("The vote's number within its story", "New fans a vote")
    axes.errorbar(
        growth.number, growth.mean, growth.stderr, fmt="o", ms=3, label="mean, with its error"
    )
    label = f"a = {words.number(growth.scale)}, b = {words.number(growth.decay, 2)}"
    axes.plot(growth.number, growth.expected(), label=label)
    axes.set_ylim(bottom=0)
    style.legend(figure)
    return figure


@styled
def ranks_figure(fit: "VoteFit") -> Figure | None:
    """Visibility by rank, beside the raw rate of votes."""
    if fit.ranks is None:
        return None
    figure, axes = canvas("Rank", "Votes an hour, against the top rank")
    ranks = fit.ranks.visibility
    axes.fill_between(ranks["rank"], ranks.low, ranks.high, alpha=0.25, linewidth=0)
    axes.plot(ranks["rank"], ranks.visibility, "o-", label="same story, age and hour")
    axes.plot(ranks["rank"], ranks.raw, "--", color=style.ORANGE, label="all stories, raw")
    axes.set_ylim(0, 1.1 * ranks[["visibility", "raw"]].max().max())
    style.legend(figure)
    return figure


@styled
def activity_figure(history: "voting.History") -> Figure | None:
    """The votes an hour on the front list, by which Digg time runs."""
    times, votes = history.front_votes()
    if history.stories.promoted_at.count() < 20 or len(times) < 2 or np.ptp(times) < 6:
        return None
    hours = np.arange(times[0], min(times[-1], times[0] + 14 * 24), 1.0)
    figure, axes = canvas("Days into the record", "Votes an hour on the front list", xmargin=0)
    axes.plot((hours[1:] - hours[0]) / 24, np.diff(np.interp(hours, times, votes)), linewidth=1)
    axes.set_ylim(bottom=0)
    return figure


@styled
def forecasts_figure(prediction: "Prediction") -> Figure:
    """The highest forecasts, with their intervals and the baseline's."""
    stories = prediction.stories.nlargest(10, "forecast")
    xlabel = f"Votes at {prediction.horizon:g} hours"
    figure, axes = canvas(xlabel, "Story", xscale="log", ylim=(len(stories) - 0.4, -0.6))
    places = np.arange(len(stories))
    for shift, colour, marker, label, columns in [
        (-0.17, style.BLUE, "o", "model", ["forecast", "low", "high"]),
        (0.17, style.ORANGE, "s", "baseline", ["baseline", "baseline_low", "baseline_high"]),
    ]:
        middle, low, high = stories[columns].to_numpy().T
        axes.hlines(places + shift, low, high, colour)
        axes.plot(middle, places + shift, marker, color=colour, label=label)
    if "final" in stories:
        axes.plot(stories.final, places, "x", color=style.INK, ms=6, label="outcome")
    axes.set_yticks(places, [style.label(story, 14) for story in stories.story])
    style.legend(figure)
    return figure


@styled
def outcomes_figure(prediction: "Prediction") -> Figure | None:
    """Final votes against their forecasts."""
    if prediction.scores.empty:
        return None
    stories = style.thinned(prediction.stories.dropna(subset="final"))
    figure, axes = canvas("Forecast votes", "Final votes", xscale="log", yscale="log")
    style.points(axes, stories.forecast, stories.final, style.BLUE)
    ends = [stories.final.min(), stories.final.max()]
    axes.plot(ends, ends, color=style.INK, linewidth=0.8)
    return figure


@styled
def calibration_figure(prediction: "Prediction") -> Figure | None:
    """Where outcomes fell within their forecasts: evenly, if those are calibrated."""
    if prediction.scores.empty:
        return None
    figure, axes = canvas("The outcome's quantile in its forecast", "Share of stories", xmargin=0)
    quantiles = prediction.stories["quantile"].dropna()
    weights = np.full(len(quantiles), 1 / len(quantiles))
    axes.hist(quantiles, 20, range=(0, 1), weights=weights, color=style.SKY, edgecolor="white")
    axes.axhline(0.05, color=style.INK, linestyle="--", linewidth=1, label="calibrated")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(figure)
    return figure
