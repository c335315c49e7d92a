"""Reading a site's record, and parting it into what is fitted and what is held back."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simsocial import threads, voting
from simsocial.errors import InputError
from simsocial.networks import Network
from simsocial.studies.twin.logs import LogObserver
from simsocial.studies.twin.pages import PageObserver
from simsocial.studies.twin.samples import DAY, FINAL, SCORE, Observer, Period
from simsocial.voting.reading.fans import mark_fans
from simsocial.words import count, number

LEAST_FITTED, LEAST_HELD_BACK = 100, 30  # stories

_FIRST_MONDAY = 4 * DAY  # of 1970
_EARLIEST_DATE = 20_000  # a time in hours below this is no date


@dataclass(frozen=True)
class Record:
    """A record, ready to be compared with runs."""

    observer: Observer
    fitted: Period
    held_back: Period | None
    dated: bool
    notes: list[str]
    """What reading assumed, dropped or mended."""

    def stories_in(self, period: Period) -> int:
        """How many stories a period shows whole."""
        if self.observer.coverage(period) < 3:
            return 0
        sample = self.observer.real(period)
        return len(sample.get(SCORE, sample.get(FINAL, ())))

    def describe(self, period: Period) -> str:
        """A period's dates, or its hours."""
        if not self.dated:
            return f"hours {number(period.start)} to {number(period.end)}"
        hours = np.add(period, _FIRST_MONDAY) - [0, 1e-3]
        return " to ".join(pd.to_datetime(hours * 3600, unit="s").strftime("%Y-%m-%d"))


def read_record(
    data: Any,
    hold_back: float | str,
    forest: threads.Forest | None,
    network: Network | None,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
    **of_logs: Any,
) -> Record:
    """Read snapshots or a log of votes. `of_logs` are further arguments of `voting.read_votes`."""
    named = {name: header for name, header in (columns or {}).items() if name != "comments"}
    history = voting.read_votes(
        data, columns=named, time_unit=time_unit, encoding=encoding, **of_logs
    )
    if history.is_log:
        history = mark_fans(history, network) if network else history
        notes, ids = list(history.notes), history.stories["story"]
        start, end = history.stories["submitted_at"].min(), history.end
    else:
        snapshots = voting.read_snapshots(
            data, columns=columns, time_unit=time_unit, encoding=encoding
        )
        notes, table = list(snapshots.notes), snapshots.table
        table = table[table["page"] == "front"] if "page" in table else table
        ids, start, end = table["story"], table["time"].min(), table["time"].max()
    dated = start > _EARLIEST_DATE
    origin = _FIRST_MONDAY * dated
    whole = Period(float(start - origin), float(end - origin) + 1e-6)
    fitted, held_back = _parted(whole, hold_back, dated)
    totals = None if forest is None else _comments_by_story(forest, ids, notes)

    observer: Observer
    if history.is_log:
        observer = LogObserver(history, origin, fitted, totals)
    else:
        lag = _lag(table)
        times = table.columns.intersection(["time", "submitted_at"])
        table = table.assign(**{name: table[name] - origin for name in times})
        observer = PageObserver(table, fitted, totals, lag)
        if observer.skipped:
            notes.append(f"Left out {count(observer.skipped, 'snapshot')}, as close to another.")
        if not observer.profile.ranked:
            notes.append("The snapshots have no ranks, so each is taken to be the top of the page.")
    record = Record(observer, fitted, held_back, dated, notes)
    for period, least, part, mend in (
        (fitted, LEAST_FITTED, "to fit", "less"),
        (held_back, LEAST_HELD_BACK, "that is held back", "more, or nothing (--hold-back 0)"),
    ):
        if period and (stories := record.stories_in(period)) < least:
            raise InputError(
                f"The part {part} follows {count(stories, 'story', 'stories')} from their "
                f"arrival, and at least {least} are needed. Give a longer record, or hold back "
                f"{mend}."
            )
    return record


def _parted(whole: Period, hold_back: float | str, dated: bool) -> tuple[Period, Period | None]:
    if isinstance(hold_back, numbers.Real):
        if not 0 <= hold_back < 1:
            raise InputError(
                f"hold-back is {hold_back}. Give a share from 0 to below 1, or a date."
            )
        if not hold_back:
            return whole, None
        moment = whole.end - float(hold_back) * whole.hours
    else:
        date = pd.to_datetime(str(hold_back), format="ISO8601", utc=True, errors="coerce")
        if pd.isna(date) or not dated:
            raise InputError(
                f"hold-back is {hold_back!r:.60}. Give a share, such as 0.25, or for a record "
                "with dates the first to hold back, such as 2021-04-01."
            )
        moment = date.timestamp() / 3600 - _FIRST_MONDAY
        if not whole.start < moment < whole.end:
            raise InputError(f"hold-back is {hold_back}, which is outside the record. Change it.")
    return Period(whole.start, moment), Period(moment, whole.end)


def _lag(table: pd.DataFrame) -> float:
    """Half an hour, if times were cut to the hour.

    That shows where reading had to move a time up to the submission of a story that it shows.
    """
    if "submitted_at" not in table:
        return 0
    latest = table.groupby("time")["submitted_at"].max()
    moved = latest[abs(latest.index - np.round(latest.index)) > 1e-6]
    return 0.5 if len(moved) and np.allclose(moved, moved.index, rtol=0, atol=1e-6) else 0


def _comments_by_story(forest: threads.Forest, ids: pd.Series, notes: list[str]) -> Any:
    """Each story's comments, by its id, if the threads are those of the record's stories."""
    notes += forest.reading.cautions() if forest.reading else []
    stories = pd.Index(ids.unique())
    names = pd.Index([] if forest.ids is None else forest.ids).astype(str).str.removeprefix("t3_")
    sizes = pd.Series(forest.sizes[: len(names)], names).groupby(level=0).sum()
    found = sizes.reindex(stories.astype(str).str.removeprefix("t3_"))
    if found.count() < max(LEAST_HELD_BACK, 0.02 * len(stories)):
        notes.append(
            "Few threads have the id of a story in the record, so only their shape is used."
        )
        return None
    return found.set_axis(stories).fillna(0)
