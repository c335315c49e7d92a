"""Snapshots of a site's lists, as they were recorded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simsocial import tables, words
from simsocial.errors import InputError
from simsocial.tables import Column
from simsocial.voting.reading.columns import (
    SNAPSHOTS,
    has_values,
    hours_in_unit,
    not_before_submission,
    note,
    numbers,
    submission_times,
)
from simsocial.voting.visibility import Floats

_COMMENTS = Column("number", ("num_comments", "comment_count", "descendants"), required=False)


@dataclass(frozen=True, repr=False)
class Snapshots:
    """What a site's lists showed at some times. Times are hours, since 1970 if they were dates."""

    table: pd.DataFrame
    """A row for each story in each snapshot, by time and rank: `time`, `story` and `votes`, and
    those of `page`, `rank` (from 1), `comments` and `submitted_at` that were recorded. `votes` is
    the score as it stood, which can fall, and a blank count of comments is 0."""
    times: Floats
    """The times of the snapshots, in order."""
    notes: tuple[str, ...]
    """What reading assumed, dropped or mended."""

    def __repr__(self) -> str:
        stories = words.count(self.table.story.nunique(), "story", "stories")
        return f"Snapshots({words.count(len(self.times), 'snapshot')} of {stories})"


def read_snapshots(
    source: Any,
    *,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
) -> Snapshots:
    """Read snapshots into a table like a run's own. The arguments are those of `read_votes`."""
    table = tables.read(source, SNAPSHOTS | {"comments": _COMMENTS}, columns, encoding=encoding)
    if not len(table):
        raise InputError(f"{table.name}: has no rows, so there are no snapshots. Check the file.")
    if "score" not in table:
        raise InputError(
            f"{table.where(0)}: there is no column of scores. Name it, with --column score=NAME."
        )
    notes: list[str] = []
    unit = hours_in_unit(table, time_unit, notes)
    (story,), ids = tables.number_ids(table["story"])
    born = submission_times(table, story, unit, columns or {}).reindex(story).to_numpy()
    rows = snapshot_rows(table, story, born, unit, notes)
    if "rank" in rows:
        unranked = rows["rank"].isna()
        note(notes, "Dropped {} with no rank, as not on the list.", unranked.sum(), "row")
        rows = rows[~unranked].astype({"rank": np.int64})
    again = rows.duplicated(rows.columns.intersection(["row", "time", "page"]), keep="last")
    note(notes, "Merged {} with another of that story and time.", again.sum(), "snapshot")
    rows = rows[~again].assign(story=lambda rows: pd.Index(ids)[rows["row"]])
    rows["votes"] = rows.votes.astype(np.int64)
    if has_values(table, "comments"):
        rows["comments"] = np.nan_to_num(numbers(table, "comments")[rows.index]).astype(np.int64)
    if not np.isnan(born[rows.index]).all():
        rows["submitted_at"] = born[rows.index]
    order = [name for name in ("time", "page", "rank") if name in rows]
    rows = rows.sort_values([*order, "story"], ignore_index=True)
    rows = rows.filter([*order, "story", "votes", "comments", "submitted_at"])
    return Snapshots(rows, np.unique(rows.time), tuple(notes))


def snapshot_rows(
    table: tables.Table, story: np.ndarray, submitted_at: Floats, unit: float, notes: list[str]
) -> pd.DataFrame:
    """The table's rows that have a story and a score. `story` holds their codes, as `row`."""
    rows = pd.DataFrame(
        {"row": story, "time": numbers(table, "time", unit), "votes": numbers(table, "score")}
    )
    usable = (story >= 0) & rows.votes.notna()
    if has_values(table, "rank") and not np.isnan(table["rank"][usable]).all():
        ranks = numbers(table, "rank")
        rows["rank"] = ranks + (ranks == 0).any()  # some count from 0
    if "page" in table:
        pages = pd.Series(table["page"], dtype="string").str.casefold()
        if pages.eq("front").any():  # other files number the pages of one list
            rows["page"] = pages.fillna("").astype("category")
    if not usable.any():
        raise InputError(f"{table.where(0)}: no row has both a story and a score. Check the file.")
    note(notes, "Dropped {} with no story or no score.", (~usable).sum(), "row")
    _refuse_one_time_a_story(table, rows[usable])
    born = np.where(usable, submitted_at, np.nan)
    return rows.assign(time=not_before_submission(table, rows.time.to_numpy(), born, notes))[usable]


def _refuse_one_time_a_story(table: tables.Table, rows: pd.DataFrame) -> None:
    """A site's own field of time says when a story was posted, whenever it was fetched."""
    by_story = rows.groupby("row")[["time", "votes"]]
    changes = (by_story.max() > by_story.min()).any()
    if changes.votes and not changes.time:
        header = table.headers["time"]
        raise InputError(
            f"{table.name}: a story's score changes but its {header!r} never does, so that is not "
            "the time of the snapshot. Name the one that is, as in --column time=NAME "
            f"--column submitted_at={header}."
        )
