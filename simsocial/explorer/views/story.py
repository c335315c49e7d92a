"""One story in each design: its votes, its rank, its thread, and its fate in other worlds."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import ticker

from simsocial import words
from simsocial.explorer.views.pages import is_alike, moment, span, title
from simsocial.explorer.views.rendering import render
from simsocial.report import style
from simsocial.report.thread_drawing import draw_forests
from simsocial.studies.experiments.recording import PLACES, WORLDS, Life, Recording

_LOOKS: tuple[style.Look, ...] = (
    {"color": style.INK, "linewidth": 1.4},
    {"color": style.BLUE, "linewidth": 2.8},
)
_HEIGHT = 2.5
_AGE = "Hours since it was submitted"


def lives(number: int, found: Mapping[str, Life], runs: Mapping[str, Recording]) -> str:
    """The story's life in the designs that have it."""
    named = {title(name): life for name, life in found.items()}
    facts = next(iter(found.values())).facts
    threads = {name: life.thread for name, life in named.items()}
    return render(
        "story",
        number=number,
        submitted=moment(facts["submitted_at"]),
        appeal=words.percent(facts["interest"]),
        top=max(math.ceil(100 * facts["top"]), 1),
        lags=bool(facts["behind"] > 0.5),
        fans=int(facts["submitter_fans"]),
        alike=is_alike(runs),
        lives=named,
        starts_ahead=any(
            it.votes for run in runs.values() for it in run.scenario.stories.catalogue
        ),
        first_page=_on_first_page,
        votes=_votes(named),
        with_equation=[name for name, life in named.items() if "equation" in life.votes],
        ranks=_ranks(named),
        places=PLACES,
        threads=draw_forests(threads) if any(it.comments for it in threads.values()) else None,
    )


def worlds(found: Mapping[str, pd.DataFrame] | None) -> str:
    """Its fates in each design, or None while they are simulated."""
    named = {title(name): fates for name, fates in (found or {}).items() if len(fates)}
    return render("worlds", fates=named, count=WORLDS, chart=_fates(named) if named else None)


def _on_first_page(life: Life) -> str:
    wait = life.facts["first_page_at"] - life.facts["submitted_at"]
    if math.isnan(wait):
        return "never"
    when = f"after {span(wait)}" if wait else "at once"
    return f"{when}, for {span(life.facts['first_page_hours'])}"


@style.styled
def _votes(named: Mapping[str, Life]) -> style.Chart:
    figure, axes = style.canvas(_AGE, "Votes", height=_HEIGHT)
    for (name, life), look in zip(named.items(), _LOOKS, strict=False):
        name = style.label(name, 22)
        axes.plot("age", "simulated", data=life.votes, label=name, **look)
        if "equation" in life.votes:
            dashed = {**look, "linestyle": "--", "linewidth": look["linewidth"] / 1.6}
            axes.plot("age", "equation", data=life.votes, label="_", **dashed)
    if any("equation" in life.votes for life in named.values()):
        axes.plot([], [], "--", color=style.GREY, label="Rate equation")
    axes.set_ylim(bottom=0)
    axes.set_xlim(0, _busy_hours(named))
    style.legend(figure)
    return figure


@style.styled
def _ranks(named: Mapping[str, Life]) -> style.Chart | None:
    if all(life.ranks["rank"].isna().all() for life in named.values()):
        return None
    figure, axes = style.canvas(_AGE, "Rank", height=_HEIGHT)
    for (name, life), look, marker in zip(named.items(), _LOOKS, "s.", strict=False):
        marks: style.Look = {"marker": marker, "markersize": 2}
        axes.plot("age", "rank", data=life.ranks, label=style.label(name, 22), **look, **marks)
    axes.set(
        xlim=(0, _busy_hours(named)), ylim=(PLACES + 1, -1), yticks=[1, *range(15, PLACES + 1, 15)]
    )
    style.legend(figure)
    return figure


def _busy_hours(named: Mapping[str, Life]) -> float:
    """Somewhat past the age by which it had left the list and had nearly all its votes."""
    ends = []
    for life in named.values():
        votes = life.votes
        ends.append(votes["age"][votes["simulated"] >= 0.95 * votes["simulated"].max()].min())
        ends.append(life.ranks.dropna()["age"].max())
    return min(max(1.3 * np.nanmax(ends), 6), max(it.votes["age"].max() for it in named.values()))


@style.styled
def _fates(named: Mapping[str, pd.DataFrame]) -> style.Chart:
    figure, axes = style.canvas("Final votes", height=0.9 + 0.45 * len(named))
    for row, (fates, look) in enumerate(zip(named.values(), _LOOKS, strict=False)):
        heights = row + np.linspace(-0.22, 0.22, len(fates))  # so that equal marks stand apart
        fills = np.where(fates["first_page"], look["color"], "white")
        axes.scatter(fates["votes"], heights, 20, fills, edgecolors=look["color"], linewidths=0.9)
    axes.set_yticks(range(len(named)), [style.label(name, 18) for name in named])
    axes.set_ylim(len(named) - 0.5, -0.5)
    axes.set_xlim(left=-0.02 * axes.get_xlim()[1])
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
    axes.grid(axis="y", visible=False)
    return figure
