"""The columns of logs and snapshots: their usual names, their units and their checks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial import tables, words
from simsocial.errors import InputError
from simsocial.tables import Column
from simsocial.voting.visibility import Floats

HOURS_IN = {"ms": 1 / 3.6e6, "seconds": 1 / 3600, "minutes": 1 / 60, "hours": 1.0, "days": 24.0}
"""The units that times may be in."""

_STORY = ("story_id", "post", "post_id", "item", "item_id", "link_id", "submission_id", "id")
_TIME = ("timestamp", "snapshot_time", "vote_time", "voted_at", "datetime", "date", "created_utc")
_SUBMITTED = ("submitted", "submission_time", "posted_at")
_CREATED = ("created", "created_utc", "created_at")  # of the story, or else of the row itself
SNAPSHOTS = {
    "time": Column("time", (*_TIME, "created_at", "hours", "creation_date")),
    "story": Column("id", _STORY, blanks=True),
    "score": Column(
        "number", ("upvotes", "points", "votes", "diggs", "ups"), required=False, whole=True
    ),
    "rank": Column("number", ("position",), required=False),
    "page": Column("text", required=False),
    "submitted_at": Column("time", (*_SUBMITTED, *_CREATED), required=False),
}
LOG = {
    "user": Column("id", ("user_id", "voter", "voter_id", "username"), required=False),
    "new_fans": Column("number", required=False),
    "by_fan": Column("text", required=False),
    "dist": Column("number", required=False),
}
STORIES = {
    "story": Column("id", _STORY),
    "submitted_at": Column("time", _SUBMITTED, required=False),
    "promoted_at": Column("time", ("promoted", "promotion_time"), required=False),
    "submitter_fans": Column("number", ("fans", "followers"), required=False),
}
SLACK = 1e-6
"""The hours within which two times are the same."""

_LONGEST_IN_HOURS = 20_000
_UNIX_MS = 1e11  # the least, in 1973


def hours_in_unit(table: tables.Table, given: str | None, notes: list[str]) -> float:
    """The hours in one unit of the times."""
    if given is not None and given not in HOURS_IN:
        raise InputError(f"{given!r} is no unit of time. Give {words.listing([*HOURS_IN], 'or')}.")
    if "time" in table.dated:
        return HOURS_IN["seconds"]
    if given is not None:
        return HOURS_IN[given]
    low, high = table["time"].min(), table["time"].max()
    for unit, least, most in (("seconds", 1e8, 1e10), ("ms", _UNIX_MS, 1e13)):
        if least <= low and high < most:
            return HOURS_IN[unit]
    if high > _LONGEST_IN_HOURS:
        raise InputError(
            f"{table.where(int(table['time'].argmax()))}: the times run from {low:,.0f} to "
            f"{high:,.0f}, so they are neither all Unix times nor likely to be hours. "
            "Mend the odd ones, or give their unit with --time-unit."
        )
    notes.append("The times were read as hours. If they are not, give --time-unit.")
    return 1.0


def has_values(table: tables.Table, name: str) -> bool:
    return name in table and not np.isnan(table[name]).all()


def refuse(table: tables.Table, bad: Any, cause: str) -> None:
    if np.any(bad):
        raise InputError(f"{table.where(int(np.argmax(bad)))}: {cause}. Mend or remove the row.")


def numbers(table: tables.Table, name: str, unit: float = 1.0) -> Floats:
    """A column of numbers or times, in hours if `unit` is given, and all NaN if it is absent."""
    if name not in table:
        return np.full(len(table), np.nan)
    if name != "score":  # downvotes can take a score below 0
        refuse(table, table[name] < 0, f"{table.headers[name]!r} is negative")
    if name not in ("time", "submitted_at", "promoted_at"):
        refuse(table, table[name] % 1 > 0, f"{table.headers[name]!r} is not a whole number")
        refuse(table, abs(table[name]) > 1e12, f"{table.headers[name]!r} is beyond belief")
    if unit == HOURS_IN["seconds"] and np.fmin.reduce(table[name], initial=np.inf) >= _UNIX_MS:
        unit = HOURS_IN["ms"]  # one column may be in Unix milliseconds, beside dates
    return table[name] * (HOURS_IN["seconds"] if name in table.dated else unit)


def note(notes: list[str], sentence: str, amount: int, noun: str) -> None:
    if amount:
        notes.append(sentence.format(words.count(int(amount), noun)))


def submission_times(
    table: tables.Table, story: NDArray[np.int32], unit: float, named: Mapping[str, Any]
) -> pd.Series:
    """The time of submission of each story's code, where the table gives it."""
    by_story = pd.Series(numbers(table, "submitted_at", unit)).groupby(story)
    header = table.headers.get("submitted_at", "").casefold()
    guessed = header.startswith("created") and "submitted_at" not in named
    varies = (by_story.max() > by_story.min()).drop(-1, errors="ignore").any()
    return by_story.min().mask(lambda times: times.notna() & (guessed and varies))


def not_before_submission(
    table: tables.Table, times: Floats, submitted_at: Floats, notes: list[str]
) -> Floats:
    """The rows' times. One that was cut to the day, hour or minute is moved as little as it must
    be to follow the submission of every story that it shows. Any other that is early is refused.
    """
    early = submitted_at > times + SLACK
    if not early.any():
        return times
    for name, step in (("day", 24), ("hour", 1), ("minute", 1 / 60), ("second", 1 / 3600)):
        on_grid = np.abs(times - step * np.rint(times / step)).max() < SLACK
        if on_grid and not (submitted_at >= times + step - SLACK).any():
            moved = len(np.unique(times[early]))
            sentence = f"Times are cut to the {name}. Moved {{}} up to a story's submission."
            note(notes, sentence, moved, "time")
            earliest = pd.Series(np.fmax(times, submitted_at))
            return earliest.groupby(times).transform("max").to_numpy()
    refuse(table, early, "this is dated before the story's submission")
    return times
