"""A metric's daily values on the real site: as they are given, or from its votes or snapshots."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simsocial import tables, voting, words
from simsocial.errors import InputError
from simsocial.studies.planning.designs import DAY, WEEK
from simsocial.voting.reading.columns import hours_in_unit, refuse

LEAST_DAYS, MOST_RECORDED = 3 * WEEK, 500
_LEAST_COVERED = 0.75  # of a day's usual activity
_LONGEST_GAP = 4  # times the usual one between snapshots
_EARLIEST_DATE = 1000  # a day below this is no date
_SERIALS, _SERIAL_OF_1970 = (36526, 73051), 25569  # how spreadsheets number the years 2000 to 2100

_DAILY = {
    "time": tables.Column("time", ("day", "date", "timestamp")),
    "value": tables.Column("number", ("votes", "comments", "count"), blanks=True),
}


class Record(NamedTuple):
    """The metric by the number of the day, which counts from 1970 in UTC if times were dates."""

    values: pd.Series
    notes: list[str]
    is_whole: bool = True
    """False if it is of snapshots, which miss whatever happens off the page."""

    @property
    def is_dated(self) -> bool:
        return bool(self.values.index[0] > _EARLIEST_DATE)

    @property
    def rhythm(self) -> pd.Series:
        """Each day of the week's mean, over the mean of all. With dates, 0 is Monday."""
        weekday = (self.values.index + 3 * self.is_dated) % WEEK
        return self.values.groupby(weekday).mean() / self.values.mean()


def read_daily(
    source: Any,
    columns: Mapping[str, str | int],
    time_unit: str | None,
    encoding: str | None = None,
) -> Record:
    """Read a file or a table of days and values, or a Series or a mapping by day."""
    if isinstance(source, Mapping) and source.keys() == _DAILY.keys():
        source = pd.Series(source["value"], source["time"])
    if isinstance(source, Mapping | pd.Series):
        given = pd.Series(source)
        source = pd.DataFrame({"time": given.index, "value": given.to_numpy()})
        columns, time_unit = {}, None
    table = tables.read(
        source, _DAILY, columns, ("time", "value"), any_header=True, encoding=encoding
    )
    if not len(table):
        raise InputError(f"{table.name}: has no rows. Check the file.")
    counts_days = table["time"].max() < 1e8
    unit = hours_in_unit(table, time_unit or ("days" if counts_days else None), [])
    hours = table["time"] * unit
    day = np.rint((hours - hours.min()) / DAY).astype(int) + round(hours.min() / DAY - 1e-6)
    refuse(table, day > _SERIALS[1], "this is no day: write it like 2021-03-01")
    day -= _SERIAL_OF_1970 * (day.min() >= _SERIALS[0])
    refuse(table, pd.Index(day).duplicated(), "this day is given twice")
    return _checked(pd.Series(table["value"], day).sort_index(), [])


def read_activity(
    source: Any,
    count: str,
    columns: Mapping[str, str | int],
    time_unit: str | None,
    encoding: str | None = None,
) -> Record:
    """The "votes" or the "comments" of each day, from a log of votes or from snapshots."""
    named = {name: header for name, header in columns.items() if name != "comments"}
    history = voting.read_votes(source, columns=named, time_unit=time_unit, encoding=encoding)
    if history.is_log:
        table, notes = None, history.notes
    else:
        snapshots = voting.read_snapshots(
            source, columns=columns, time_unit=time_unit, encoding=encoding
        )
        table, notes = snapshots.table, snapshots.notes
    if count != "votes" and (table is None or count not in table):
        raise InputError(f"the data has no counts of {count}. Give their daily values, as `daily`.")
    if table is None:
        return _checked(_from_log(history), [*notes])
    return _checked(_from_snapshots(table, count), [*notes])._replace(is_whole=False)


def _from_log(history: voting.History) -> pd.Series:
    """Whole days only, and none so early that it lacks the votes on stories from before the log."""
    votes = history.counts[history.counts["votes"] > 1]
    submitted = history.stories["submitted_at"].to_numpy()
    times = submitted[votes["row"]] + votes["age"].to_numpy()
    start = submitted.min() + (votes["age"].quantile(0.98) if len(votes) else 0)
    # A log that follows its last stories to their end has fewer and fewer open ones.
    days = np.arange(np.ceil(start / DAY), np.floor(submitted.max() / DAY + 0.05)).astype(int)
    counts = pd.Series(times // DAY).value_counts().reindex(days, fill_value=0).astype(float)
    # A day with none, on a site that has many, was not recorded.
    return counts.where((counts > 0) | (counts.median() < 20))


def _from_snapshots(table: pd.DataFrame, count: str) -> pd.Series:
    """What stories gained between snapshots in a row, scaled up for the hours that were missed."""
    table = table[table["page"] == "front"] if "page" in table else table
    times, turn = np.unique(table["time"], return_inverse=True)
    steps = table.assign(turn=turn).groupby("story")[["turn", count]].diff()
    follows = (steps["turn"] == 1).to_numpy()
    middles, hours = (times[1:] + times[:-1]) / 2, np.diff(times)
    gained = np.bincount(turn[follows] - 1, steps[count].to_numpy()[follows], len(hours))
    spans = pd.DataFrame(
        {"day": middles // DAY, "hour": middles % DAY // 1, "hours": hours, "gained": gained}
    )
    spans = spans[hours <= _LONGEST_GAP * spans["hours"].median()]
    by_hour = spans.groupby("hour")[["gained", "hours"]].transform("sum")
    spans["usual"] = spans["hours"] * by_hour["gained"] / by_hour["hours"]
    days = spans.groupby(spans["day"].astype(int))[["gained", "usual"]].sum()
    whole_day = DAY * spans["gained"].sum() / max(spans["hours"].sum(), 1e-9)
    covered = days["usual"] / whole_day
    return (days["gained"] / covered).where(covered >= _LEAST_COVERED)


def _checked(values: pd.Series, notes: list[str]) -> Record:
    values = values[np.isfinite(values)]
    if len(values) and (old := values.index <= values.index[-1] - MOST_RECORDED).any():
        values = values[~old]
        notes.append(f"Only the record's last {MOST_RECORDED} days were used.")
    if len(values) < LEAST_DAYS:
        raise InputError(
            f"the data covers {words.count(len(values), 'whole day')}, and its noise cannot be "
            f"told from its weekly rhythm in fewer than {LEAST_DAYS}. Give a longer record."
        )
    if not values.mean() > 0 or values.nunique() == 1:
        raise InputError("the data's daily values do not vary about a mean above 0. Check them.")
    if missing := int(values.index[-1] - values.index[0]) + 1 - len(values):
        notes.append(f"Left out {words.count(missing, 'day')} that the record does not cover.")
    return Record(values, notes)
