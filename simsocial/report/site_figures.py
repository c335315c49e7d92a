"""Figures of what happened on the site in a run. Each gives None if it has nothing to show."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from simsocial.report import style
from simsocial.report.style import canvas, styled

if TYPE_CHECKING:
    from simsocial.site import Run

_GROUP = 40  # stories, at the least, behind each share
_MOST_GROUPS = 60
_AGES = 48


def _success(stories: pd.DataFrame, first_page: bool) -> tuple[pd.Series, str]:
    """Which stories succeeded, and the words for it."""
    if first_page:
        return stories["first_page_at"].notna(), "reached the first page"
    return stories["promoted_at"].notna(), "promoted"


@styled
def votes_by_interest(run: Run, first_page: bool = False) -> Figure | None:
    """Each story's final votes against its interest."""
    stories = run.cohort[run.cohort["interest"] > 0]
    if not (stories["votes"] > 1).any():
        return None
    stories = style.thinned(stories)
    reached, label = _success(stories, first_page)
    figure, axes = canvas("Interest, r", "Final votes", xscale="log", yscale="log")
    for rows, colour, name in [
        (stories[~reached], style.GREY, "the rest"),
        (stories[reached], style.BLUE, label),
    ]:
        style.points(axes, rows["interest"], rows["votes"], colour, name)
    style.legend(figure)
    return figure


@styled
def success_by_interest(run: Run, first_page: bool = False) -> Figure | None:
    """The share of stories that were promoted, or reached the first page, against interest."""
    stories = run.cohort[run.cohort["interest"] > 0]
    reached, label = _success(stories, first_page)
    if reached.nunique() < 2:
        return None
    bands = pd.cut(np.log(stories["interest"]), min(_MOST_GROUPS, 1 + len(stories) // 300))
    groups = stories.assign(reached=reached).groupby(bands, observed=True)
    shares = groups[["interest", "reached"]].mean()[groups.size() >= _GROUP]
    if len(shares) < 3:
        return None
    figure, axes = canvas("Interest, r", label.capitalize(), xscale="log", ylim=(-0.02, 1.02))
    axes.plot(shares["interest"], shares["reached"], marker="o")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@styled
def votes_by_age(run: Run) -> Figure | None:
    """The votes that a story gets an hour as it ages, stacked by the page that they came from."""
    if not (run.has_logs and (run.cohort["votes"] > 1).any()):
        return None
    scenario = run.scenario
    oldest = scenario.time.duration if scenario.stories.catalogue else scenario.stories.lifetime
    ages = np.linspace(0, oldest, _AGES + 1)
    born, measured = (run.stories[name].to_numpy() for name in ("submitted_at", "in_cohort"))
    counts: dict[str, Any] = {}
    for part in run.parts("votes", ["story", "time", "via"]):
        votes = part[measured[part["story"].to_numpy()]]
        for page, rows in votes.groupby("via", observed=True):
            age = rows["time"].to_numpy() - born[rows["story"].to_numpy()]
            counts[str(page)] = counts.get(str(page), 0) + np.histogram(age, ages)[0]
    figure, axes = canvas("Hours since submission", "Votes an hour, per story")
    below = np.zeros(_AGES)
    for page in (page for page in counts if f"votes_{page}" in run.stories):
        top = below + counts[page] / np.diff(ages) / len(run.cohort)
        axes.stairs(top, ages, baseline=below, fill=True, label=page)
        below = top
    axes.set(xlim=(0, ages[-1]), ylim=(0, 1.05 * below.max()))
    style.legend(figure)
    return figure


@styled
def first_page_stays(run: Run) -> Figure | None:
    """The distribution of hours on the first page."""
    if "first_page_hours" not in run.stories:
        return None
    hours = run.cohort.loc[run.cohort["first_page_at"].notna(), "first_page_hours"]
    if hours.round(6).nunique() < 2:
        return None
    figure, axes = canvas("Hours on the first page", "Stories")
    axes.hist(hours, 30, range=(0, hours.max()))
    return figure
