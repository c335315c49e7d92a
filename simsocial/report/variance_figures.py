"""The figures of a variance study. Each gives None if the study left out what it shows."""

import numpy as np
import pandas as pd
from matplotlib import ticker

from simsocial.metrics import is_ranked
from simsocial.report import style
from simsocial.report.experiment_figures import axis_name, metric_named, metric_title
from simsocial.report.style import BLUE, GREY, INK, ORANGE, Chart, canvas, label, styled
from simsocial.studies.variance.result import VarianceResult
from simsocial.studies.variance.sources import SOURCES
from simsocial.studies.wording import capital

RANKED_STORIES = 25
MOST_WORLDS = 100


@styled
def fates_plot(result: VarianceResult) -> Chart | None:
    """Each story's final votes against its interest, as the range of nine worlds in ten."""
    if (stories := _drawn(result)) is None:
        return None
    figure, axes = canvas(
        "Interest", "Final votes", xscale="log", yscale="log", title="The fates of the same stories"
    )
    stories = stories[stories["votes_95"] > 1] if (stories["votes_95"] > 1).any() else stories
    ends = stories["interest"], stories["votes_5"], stories["votes_95"]
    axes.vlines(*ends, color=BLUE, alpha=0.25, linewidth=0.7, rasterized=True)
    axes.plot(stories["interest"], stories["median_votes"], ".", color=INK, ms=2, rasterized=True)
    return figure


@styled
def promotion_plot(result: VarianceResult) -> Chart | None:
    """Each story's chance of success against its interest, by whether its submitter has fans."""
    chance, goal = "promotion_chance", "promotion"
    if is_ranked(result.design.scenario):
        chance, goal = "first_page_chance", "reaching the first page"
    if (stories := _drawn(result)) is None or not stories[chance].any():
        return None
    figure, axes = canvas("Interest", "Share of worlds", xscale="log")
    axes.set(title=f"The chance of {goal}", ylim=(-0.03, 1.03))
    least = stories.loc[stories[chance] > 0, "interest"].min()
    stories = stories[stories["interest"] >= least / 2]
    many = int(stories["submitter_fans"].quantile(0.9))
    followed = stories["submitter_fans"] > many
    for rows, colour, marker, name in [
        (stories[~followed], BLUE, ".", f"submitter has up to {many:,} fans"),
        (stories[followed], ORANGE, "+", "submitter has more"),
    ]:
        if len(rows):
            points = rows["interest"], rows[chance], marker
            axes.plot(*points, color=colour, alpha=0.6, label=name, rasterized=True)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


@styled
def worlds_plot(result: VarianceResult) -> Chart | None:
    """The votes in every world of the stories whose fate varies most."""
    if result.stories.empty or not result.stories["votes_deviation"].any():
        return None
    widest = result.stories.nlargest(RANKED_STORIES, "votes_deviation").sort_values("mean_votes")
    votes = result.votes.loc[widest["story"]].to_numpy()[:, :MOST_WORLDS]
    figure, axes = canvas(f"The {len(widest)} stories that vary most", "Final votes", xticks=[])
    places = np.repeat(np.arange(len(widest)), votes.shape[1])
    axes.plot(places, votes.ravel(), "_", color=BLUE, alpha=0.5, ms=7, label="a world")
    axes.plot(widest["mean_votes"].to_numpy(), "D", color=ORANGE, label="mean")
    axes.set_title("One story, many worlds")
    style.legend(figure)
    return figure


@styled
def sources_plot(result: VarianceResult, metric: str | None = None) -> Chart | None:
    """The shares of a metric's variance, with their intervals. By default, of the first metric."""
    chosen = metric_named(result.metrics, metric)
    shares = result.shares[result.shares["metric"] == chosen.name].dropna()
    if shares.empty:
        return None
    names = [*SOURCES, "interaction"]
    figure, axes = canvas("Share of the variance", height=2.7, xlim=(-0.03, 1.03))
    for kind, shift, colour, marker, name in [
        ("first_order", -0.14, BLUE, "o", "alone"),
        ("total", 0.14, ORANGE, "s", "with its interactions"),
    ]:
        rows = shares[shares["kind"] == kind]
        places = rows["source"].map(names.index) + shift * (rows["source"] != "interaction")
        axes.hlines(places, rows["low"], rows["high"], color=colour)
        axes.plot(rows["share"].clip(0, 1), places, marker, color=colour, ms=5, label=name)
    axes.set_yticks(range(len(names)), map(capital, names))
    axes.set(ylim=(len(names) - 0.5, -0.5), title=label(metric_title(chosen), 42))
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.legend(figure)
    return figure


@styled
def convergence_plot(result: VarianceResult, metric: str | None = None) -> Chart | None:
    """A metric's running mean and its interval, beside the precision asked for."""
    chosen = metric_named(result.metrics, metric)
    if result.spread.empty or len(path := result.convergence(chosen.name)[2:]) < 2:
        return None
    figure, axes = canvas("Independent replications", axis_name(chosen), height=2.7)
    axes.fill_between("replications", "low", "high", data=path, color=BLUE, alpha=0.2, linewidth=0)
    axes.plot(path["replications"], path["mean"], color=BLUE, label="mean, with its 95% interval")
    final = path["mean"].iloc[-1]
    for side, name in [(-1, f"±{100 * result.precision:g}%"), (1, "")]:
        axes.axhline(final * (1 + side * result.precision), color=GREY, ls="--", lw=1, label=name)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))
    if chosen.unit == "share":
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.set_title(label(metric_title(chosen), 44))
    style.legend(figure)
    return figure


def _drawn(result: VarianceResult) -> pd.DataFrame | None:
    """The stories that a log axis can show, thinned evenly if there are very many."""
    if result.stories.empty or not result.stories["interest"].any():
        return None
    return style.thinned(result.stories[result.stories["interest"] > 0])
