"""The metrics that a real site can observe, and their values in a run, a day at a time.

What readers do is counted on the day on which they do it, and for each group of a split. Any other
metric is taken over each day's stories, once they have closed.
"""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simsocial.errors import InputError
from simsocial.metrics import METRICS, Metric, vote_abuse
from simsocial.metrics.built_in import BEST
from simsocial.metrics.cohort import Cohort
from simsocial.scenario.experiment_schema import unknown_metric
from simsocial.studies.planning.designs import DAY, Floats

if TYPE_CHECKING:
    from simsocial.site import Run


class Counted(NamedTuple):
    """A column of `run.groups`, or its ratio to another."""

    name: str
    label: str
    column: str
    per: str = ""


COUNTED = {
    each.name: each
    for each in (
        Counted("votes", "votes a day", "votes"),
        Counted("comments", "comments a day", "comments"),
        Counted("daily_visits", "visits a day", "visits"),
        Counted("votes_per_visit", "votes a visit", "votes", "visits"),
        Counted(
            "votes_per_impression", "votes per place shown", "votes_front", "impressions_front"
        ),
    )
}
COUNTED |= {"mean_votes": COUNTED["votes"], "thread_size": COUNTED["comments"]}

NOT_SPLIT = (
    "this metric is of the stories, which both groups share. A split can compare "
    "`votes`, `comments`, `daily_visits`, `votes_per_visit` or `votes_per_impression`"
)

_OF_INTEREST = (
    *("interest_vote_correlation", "seen_interest", "fan_advantage_beyond_interest"),
    *("promoted_log_interest_mean", "promoted_log_interest_deviation"),
)
_OF_QUALITY = ("quality_read", "score_quality_correlation")
_NOT_DAILY = (
    *("topic_variety", "daily_active_users", "distinct_submitters", "promoted_submitters"),
    *("newcomer_share", "newcomer_first_page_share", "newcomer_votes"),
)
_HIDDEN_COLUMNS = ("interest", "fan_interest", "targeted", "views_matched", *_OF_QUALITY)
_INSTEAD = "Choose one that it can, such as `votes` or `votes_per_impression`."

_COLUMNS = ("visits", "votes", "comments", "votes_front", "impressions_front")


def is_counted(metric: Any) -> bool:
    """Whether a metric, as it was asked for, counts what readers do."""
    return isinstance(metric, str) and metric in COUNTED


def check_observable(metric: Any) -> None:
    """Refuse a built-in metric that no real test could give. Your own show it when they run."""
    if is_counted(metric) or not isinstance(metric, str) or ":" in metric:
        return
    if metric not in METRICS:
        raise InputError(unknown_metric(metric, [*COUNTED, *METRICS]))
    population = METRICS[metric].population
    for applies, unknown in (
        (metric in _OF_INTEREST or population == BEST, "the stories' true interest"),
        (metric in _OF_QUALITY, "the comments' true quality"),
        (metric == "taste_match", "the readers' true tastes"),
        (population in (vote_abuse.TARGETS, vote_abuse.OTHERS), "to know which stories cheat"),
    ):
        if applies:
            raise InputError(
                f"{metric} needs {unknown}, which no real site can observe. {_INSTEAD}"
            )
    if metric in _NOT_DAILY:
        raise InputError(f"a test cannot take {metric} a day at a time. {_INSTEAD}")


def count_activity(run: Run, days: int) -> dict[str, Floats]:
    """Each count by day of the test, and then by group."""
    first = round(run.scenario.time.warmup / DAY)
    return {
        name: run.groups[name].to_numpy(float).reshape(-1, 2)[first : first + days]
        for name in _COLUMNS
    }


def whole_site(metric: Counted, counts: Any) -> Floats:
    """A metric by run and day, over all readers."""
    total = counts[metric.column].sum(axis=-1)
    return _ratio(total, counts[metric.per].sum(axis=-1)) if metric.per else total


def by_group(metric: Counted, counts: Any, share: float) -> Floats:
    """The same by run, day and group, as if each group were the whole site. The test's is last."""
    per = counts[metric.per] if metric.per else np.array([1 - share, share])
    return _ratio(counts[metric.column], per)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.nan)


def measure_stories(run: Run, days: int, metric: Metric) -> dict[str, Floats]:
    """A metric over each day's stories, from a run with only what a real site would know."""
    stories = run.stories.drop(columns=list(_HIDDEN_COLUMNS), errors="ignore")
    day = (stories["submitted_at"].to_numpy() - run.scenario.time.warmup) // DAY
    values = np.empty(days)
    for number in range(days):
        of_day = dataclasses.replace(run, stories=stories.assign(in_cohort=day == number))
        try:
            values[number] = metric.of(Cohort(of_day))
        except (KeyError, AttributeError) as error:
            if not (needed := [name for name in _HIDDEN_COLUMNS if repr(name) in str(error)]):
                raise
            raise InputError(
                f"{metric.name} needs the column `{needed[0]}`, which no real site can observe. "
                + _INSTEAD
            ) from None
    return {"values": values}
