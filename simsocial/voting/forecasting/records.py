"""Cutting records down to what was known at the time of a forecast, and how stories ended."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.voting.history import History
from simsocial.voting.visibility import Floats

_MOST_SNAPSHOTS = 50  # of a story, when a log is made to look like snapshots


def _watched(history: History) -> Floats:
    """How long after its submission each story could have been seen to gain votes."""
    stories = history.stories
    return (stories.followed if history.is_log else history.end - stories.submitted_at).to_numpy()


def is_finished(history: History, horizon: float) -> NDArray[np.bool_]:
    """Whether each story was followed to the horizon."""
    return _watched(history) >= horizon - 1e-6


def cut(
    history: History, hours: float | None, votes: int | None, horizon: float
) -> tuple[History, Floats, NDArray[np.bool_]]:
    """The stories to forecast, the age at which each is, and whether its record set that age."""
    ages = np.full(len(history), horizon if hours is None else hours, dtype=float)
    if votes is not None:
        reached = history.age_at_vote(votes)
        wanted = (reached < horizon) | (hours is not None)
        history, ages = history.select(wanted), np.fmin(ages, reached)[wanted]
    return history, np.minimum(ages, _watched(history)), _watched(history) < ages


def comparable(early: History, past: History) -> tuple[History, History]:
    """Both records, cut down to the kinds of fact that each of them has."""
    if early.from_submission != past.from_submission:
        raise InputError(
            "Only one of the two records has times of submission, so ages cannot be compared. "
            "Learn from the same site's snapshots, with --history or --backtest."
        )
    pair = [early, past]
    if early.is_log != past.is_log:
        gaps = np.diff((past if early.is_log else early).counts.age)
        every = float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 1.0
        every = max(every, early.stories.followed.max() / _MOST_SNAPSHOTS)
        pair = [record.snapshots(every) if record.is_log else record for record in pair]
    if any(record.stories.fans.isna().all() for record in pair):
        pair = [record.replace(stories=record.stories.assign(fans=np.nan)) for record in pair]
    shared = pair[0].counts.columns.intersection(pair[1].counts.columns)
    if "new_fans" not in shared:  # without a network, a mark may mean the submitter's fans only
        shared = shared.drop("by_fan", errors="ignore")
    early, past = (record.replace(counts=record.counts[shared]) for record in pair)
    return early, past


def outcomes_of(history: History, horizon: float, known: Any = True) -> pd.DataFrame:
    """Each story's `final` votes and whether it was `promoted`, or NaN unless it is `known`."""
    promoted = history.stories.promoted_at <= horizon
    ends = pd.DataFrame({"final": history.votes_at(horizon), "promoted": promoted}, dtype=float)
    return ends.where(pd.Series(known, ends.index), axis=0)
