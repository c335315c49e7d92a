"""Figures 2, 3 and 5 to 9 of the vote paper, redrawn from simulation.

Lerman, Galstyan, Ver Steeg and Hogg, Stochastic Models of Social Media Dynamics (2011). Its data of
2006 are not to be had, so a run of `digg-2006` stands in, sampled and estimated as they were.
"""

import dataclasses
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import simsocial
from simsocial import studies, voting
from simsocial.report import Page, style, vote_figures
from simsocial.report.style import canvas, styled
from simsocial.report.vote_figures import AGE
from simsocial.voting import History, VoteFit
from simsocial.words import number, percent

SEED = 1
MAY_PROMOTED, MAY_OTHERS, JUNE_PROMOTED = 510, 2152 - 510, 201  # the sizes of the paper's samples
PAGE = 15


def main(out: Path) -> None:
    """Write each figure, and a report that holds them all, under `out`."""
    run = simsocial.simulate(simsocial.load_scenario("digg-2006", {"time.duration": "10d"}), SEED)
    fit = voting.fit(studies.votes_of(run))
    cohort = fit.stories[fit.stories.story.isin(run.cohort.story)]
    promoted = cohort[cohort.promoted_at.notna()]
    may = pd.concat([promoted[:MAY_PROMOTED], cohort[cohort.promoted_at.isna()][:MAY_OTHERS]])
    june = promoted[:JUNE_PROMOTED]
    lognormal = voting.fit_lognormal(promoted.least_squares[:MAY_PROMOTED])
    rhythm = {"time.duration": "4d", "users.cycle": {"daily": 0.5, "peak_hour": 21}}
    by_day = studies.votes_of(
        simsocial.simulate(simsocial.load_scenario("digg-2006", rhythm), SEED)
    )
    figures = {
        "2a": (two_stories(fit, june), "The votes of two promoted stories."),
        "2b": (popularity(june), f"The final votes of {len(june)} promoted stories."),
        "3": (voting_rate(by_day), "Votes on the front list, under a daily cycle that we assume."),
        "5a": (list_positions(fit, june), "The page on which three stories stand."),
        "5b": (fans_in_fives(fit.history, june), "New fans over each five votes, and Eq. 7."),
        "6": (six_stories(fit, june), "Six stories, and the rate equation's nearest curves."),
        "7": (vote_figures.promotion_figure(dataclasses.replace(fit, stories=may)), "Promotion."),
        "8": (vote_figures.interest_figure(lognormal), "The interest of promoted stories."),
        "9": (vote_figures.quantiles_figure(lognormal), "The same, against a lognormal."),
    }
    out.mkdir(parents=True, exist_ok=True)
    page = Page("The vote paper, redrawn", f"From simulations of digg-2006, with seed {SEED}")
    table = beside_the_paper(fit, may, june, lognormal)
    page.table(table, "Our figures beside the printed ones. Interest is by least squares.")
    for name, (figure, caption) in figures.items():
        figure.savefig(out / f"figure-{name}.png")
        page.figure(figure, f"Figure {name}, simulated. {caption}")
    table.to_csv(out / "comparison.csv", index=False)
    print(table.to_string(index=False))
    print(f"\nReport: {page.save(out / 'report.html')}")


def beside_the_paper(
    fit: VoteFit, may: pd.DataFrame, june: pd.DataFrame, lognormal
) -> pd.DataFrame:
    site, history = fit.parameters, fit.history
    said = ~np.isnan(voting.solve(may.least_squares, may.fans, 24, site).promoted_at)
    promoted = may[may.promoted_at.notna()]
    votes = history.counts[history.counts["row"].isin(june.index)]
    on_front = votes.age > history.stories.promoted_at.to_numpy()[votes["row"]]
    times, front_votes = history.front_votes()
    rows = [
        ("k_u, pages an hour", "3.60", number(site.upcoming_speed)),
        ("k_f, pages an hour", "0.18", number(site.front_speed, 2)),
        ("a", "51", number(site.fan_scale, 2)),
        ("b", "0.62", number(site.fan_decay, 2)),
        ("Promotion predicted rightly", "95%", percent(np.mean(said == may.promoted_at.notna()))),
        (
            "Correlation of S and r, promoted",
            "-0.13",
            number(promoted.fans.corr(promoted.least_squares), 2),
        ),
        ("Mean of log r, promoted", "-1.67", f"{lognormal.mu:.2f}"),
        ("Deviation of log r, promoted", "0.47", f"{lognormal.sigma:.2f}"),
        ("Kolmogorov-Smirnov p", "0.35", number(lognormal.p_value, 1)),
        ("Fans' share of votes on promoted stories", "6%", percent(votes.by_fan.mean())),
        ("Fans' share of votes after promotion", "3%", percent(votes.by_fan[on_front].mean())),
        ("Votes an hour on promoted stories", "2,500", number(front_votes[-1] / np.ptp(times))),
    ]
    return pd.DataFrame(rows, columns=["quantity", "printed", "simulated"])


def by_votes(stories: pd.DataFrame, quantiles: list[float]) -> pd.Index:
    """The rows of the stories at some quantiles of final votes."""
    ordered = stories.sort_values("votes").index
    return ordered[[round(quantile * (len(ordered) - 1)) for quantile in quantiles]]


@styled
def two_stories(fit: VoteFit, stories: pd.DataFrame) -> Figure:
    figure, axes = canvas(AGE, "Votes", xlim=(0, 72))
    for row, dashes in zip(by_votes(stories, [0.85, 0.4]), ("-", "--"), strict=True):
        curve, promoted_at = fit.curve(row), stories.promoted_at[row]
        axes.plot(curve.age, curve.votes, dashes, label=f"promoted at {promoted_at:.1f} hours")
    axes.legend(loc="lower right")
    return figure


@styled
def popularity(stories: pd.DataFrame) -> Figure:
    figure, axes = canvas("Final votes", "Stories")
    axes.hist(stories.votes, np.arange(0, stories.votes.max() + 200, 200), edgecolor="white")
    return figure


@styled
def voting_rate(history: History) -> Figure:
    figure, axes = canvas("Days", "Votes an hour, over 100 votes", xmargin=0)
    times, votes = history.front_votes()
    times = np.interp(np.arange(0, votes[-1], 100), votes, times)
    times = times[(times >= 48) & (times < 144)]
    axes.plot((times[1:] - 48) / 24, 100 / np.diff(times), ".", markersize=2)
    axes.set_ylim(bottom=0)
    return figure


@styled
def list_positions(fit: VoteFit, stories: pd.DataFrame) -> Figure:
    figure, axes = canvas("Hours on the list", "Page")
    born = fit.stories.submitted_at.to_numpy()
    promoted = born + fit.stories.promoted_at.fillna(np.inf).to_numpy()
    for first, row in zip((True, False, False), by_votes(stories, [0.1, 0.3, 0.5]), strict=True):
        waits = np.arange(0, min(promoted[row] - born[row], 6), 0.25)
        now = born[row] + waits[:, None]
        above = ((born > born[row]) & (born <= now) & (promoted > now)).sum(axis=1)
        axes.plot(waits, 1 + above / PAGE, "o", color=style.ORANGE, ms=3, label="upcoming" * first)
        waits = np.arange(0, 48, 2.0)
        above = ((promoted > promoted[row]) & (promoted <= promoted[row] + waits[:, None])).sum(
            axis=1
        )
        axes.plot(waits, 1 + above / PAGE, "s", color=style.BLUE, ms=3, label="front" * first)
    table_1, thin = voting.Parameters(), {"color": style.INK, "linewidth": 0.8}
    axes.plot([0, 6], [1, 1 + 6 * table_1.upcoming_speed], label="Table 1", **thin)
    axes.plot([0, 48], [1, 1 + 48 * table_1.front_speed], **thin)
    axes.legend()
    return figure


@styled
def fans_in_fives(history: History, stories: pd.DataFrame) -> Figure:
    figure, axes = canvas("Votes", "New fans over five votes")
    votes = history.counts[history.counts["row"].isin(stories.index)].query("2 <= votes <= 46")
    last = (6 + (votes.votes - 2) // 5 * 5).rename("last")
    fives = votes.groupby([last, "row"]).new_fans.sum().groupby("last")
    means, table_1 = fives.mean(), voting.Parameters()
    axes.errorbar(means.index, means, fives.sem(), fmt="o", label="simulated")
    ends = np.linspace(6, 46, 81)
    reached = voting.fans_reached([ends - 5, ends], table_1.fan_scale, table_1.fan_decay)
    axes.plot(ends, reached[1] - reached[0], label="Eq. 7, Table 1")
    axes.set_ylim(bottom=0)
    axes.legend()
    return figure


@styled
def six_stories(fit: VoteFit, stories: pd.DataFrame) -> Figure:
    figure, axes = canvas(AGE, "Votes", xlim=(0, 72))
    rows = by_votes(stories, [0.95, 0.9, 0.8, 0.65, 0.45, 0.1])
    for row, colour in zip(rows, style.COLOURS, strict=False):
        curve, story = fit.curve(row), stories.loc[row]
        label = f"S = {story.fans:.0f}, r = {story.least_squares:.2f}"
        axes.plot(curve.age, curve.votes, color=colour, label=label)
        axes.plot(curve.age, curve.least_squares, "--", color=colour, linewidth=1)
    axes.set_ylim(0, 1.35 * axes.get_ylim()[1])
    axes.legend(ncols=2, loc="upper left")
    return figure


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "results/vote-paper"))
