"""The lists of two designs, side by side at one hour."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from simsocial import words
from simsocial.explorer.views.rendering import render
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.studies.experiments.recording import PLACES, Recording

MOST_PLACES = 30
_LISTS = {"front": "Front page", "upcoming": "Upcoming"}


def side_by_side(
    runs: Mapping[str, Recording], designs: list[str], listed: str, hour: float, story: float
) -> str:
    """`designs` are all that could be shown. An `hour` or a `story` may be NaN."""
    baseline = runs[BASELINE]
    first, last = baseline.hours
    hour = min(max(first + (last - first) / 2 if math.isnan(hour) else hour, first), last)
    hour = baseline.step * round(hour / baseline.step)
    further = (name for run in runs.values() for name in run.scenario.interface.pages)
    lists = _LISTS | {name: name.replace("_", " ").capitalize() for name in further}
    listed = listed if listed in lists else "front"
    whole = {name: run.page(listed, hour) for name, run in runs.items()}
    ranks = [dict(zip(page["story"], page["rank"], strict=True)) for page in whole.values()]
    pages = {
        name: page.head(min(runs[name].scenario.interface.page_size, MOST_PLACES))
        for name, page in whole.items()
    }
    elsewhere: Any = dict(zip(pages, reversed(ranks), strict=True)) if len(runs) > 1 else None
    return render(
        "pages",
        pages={name: list(page.itertuples()) for name, page in pages.items()},
        elsewhere=elsewhere,
        places=PLACES,
        alike=is_alike(runs),
        personal=any(
            run.scenario.interface.recommended or run.scenario.split for run in runs.values()
        ),
        designs=designs,
        lists=lists,
        listed=listed,
        clock=dict(first=first, last=last, step=baseline.step, hour=hour, text=moment(hour)),
        story=story,
        title=title,
        span=span,
    )


def is_alike(runs: Mapping[str, Recording]) -> bool:
    """Whether the designs were given the same stories and the same readers."""

    def given(run: Recording) -> Any:
        site = run.scenario
        return (
            site.network,
            site.users.count,
            site.users.visit_rate,
            site.users.cycle,
            site.audience,
        )

    one, other = runs[BASELINE], [*runs.values()][-1]
    stories = (run.stories[["submitted_at", "interest"]] for run in (one, other))
    return given(one) == given(other) and np.array_equal(*stories)


def title(design: str) -> str:
    return "Baseline" if design == BASELINE else design


def moment(hour: float) -> str:
    day, minutes = divmod(round(60 * hour), 24 * 60)
    return f"Day {day + 1}, {minutes // 60:02}:{minutes % 60:02}"


def span(hours: float) -> str:
    """A length of time, roughly."""
    if hours < 1:
        return f"{max(60 * hours, 0):.0f} min"
    return f"{hours:.0f} h" if hours < 48 else f"{words.number(hours / 24, 2)} days"
