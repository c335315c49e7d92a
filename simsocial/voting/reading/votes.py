"""Reading vote logs and snapshots of scores into a `History`."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.voting.history import History
from simsocial.voting.measures import vote_numbers
from simsocial.voting.parameters import checked
from simsocial.voting.reading import directions
from simsocial.voting.reading.columns import (
    LOG,
    SLACK,
    SNAPSHOTS,
    STORIES,
    has_values,
    hours_in_unit,
    not_before_submission,
    note,
    numbers,
    refuse,
    submission_times,
)
from simsocial.voting.reading.directions import NO, YES, are_upvotes, plain
from simsocial.voting.reading.fans import FanNetwork, mark_fans
from simsocial.voting.reading.snapshots import snapshot_rows

_SETTLING = 24  # hours, by which nearly every story that is still gaining votes has had one


def read_votes(
    source: Any,
    *,
    stories: Any = None,
    network: FanNetwork | None = None,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str | None = None,
    end: float | None = None,
    lifetime: float = math.inf,
    upvotes: Iterable[str | int] | None = None,
    encoding: str | None = None,
) -> History:
    """Read a log of votes (time, user, story) or snapshots (time, story, score, perhaps rank).

    `source` is a file, a list of files or a DataFrame, in any order of rows. `stories` is another,
    with a row a story and any of `submitted_at`, `promoted_at` and `submitter_fans`. A `network`
    marks the fans' votes. `columns` names columns that are not recognised, as {"user": "who"}.
    `time_unit` is "ms", "seconds", "minutes", "hours" or "days". Without it, Unix times are
    recognised by their size, and smaller numbers are hours. `end`, in that unit, is when the
    record stops, if that is after its last row.

    `lifetime` is the age in hours at which a story can no longer gain votes. `upvotes`
    lists the values of a log's column of directions that mean an upvote, if they are not usual.
    `encoding` is that of the text files, by default UTF-8.
    """
    wanted = SNAPSHOTS | LOG | directions.COLUMNS
    table = tables.read(source, wanted, columns, ("time", "user", "story"), encoding=encoding)
    known = None if stories is None else tables.read(stories, STORIES, encoding=encoding)
    notes: list[str] = []
    if not len(table):
        raise InputError(f"{table.name}: has no rows, so there are no votes. Check the file.")
    unit = hours_in_unit(table, time_unit, notes)
    is_log = _is_log(table, columns or {})
    rows, about = _rows(table, known, is_log, unit, columns or {}, upvotes, notes)
    last = rows.time.max()
    if end is not None and checked("end", end) * unit < last:
        raise InputError(f"end is {end:g}, before the last row, at {last / unit:g}. Raise it.")
    numbers_rows = is_log and len(rows) > 1 and rows["row"].is_unique
    if numbers_rows and table.headers["story"].lower() == "id" and "story" not in (columns or {}):
        raise InputError(
            f"{table.name}: 'id' differs on every row, so it seems to number the votes. "
            "Name the column of stories, with --column story=NAME."
        )
    if is_log and about.submitted_at.isna().all():
        older = _older_than_record(rows, notes)
        rows, about = rows[~rows["row"].isin(older)], about.drop(older)
    rows = (_distinct_votes if is_log else _rising_scores)(rows, notes)
    history = _assemble(rows, about, is_log, last if end is None else end * unit, lifetime, notes)
    return history if network is None else mark_fans(history, network)


def _is_log(table: tables.Table, named: Mapping[str, Any]) -> bool:
    if "user" in table and "score" in table and ("user" in named) == ("score" in named):
        raise InputError(
            f"{table.where(0)}: with {table.headers['user']!r} and {table.headers['score']!r}, "
            "the rows could be votes or snapshots. Name the one to use, with "
            f"--column user={table.headers['user']} or --column score={table.headers['score']}."
        )
    if "user" not in table and "score" not in table:
        raise InputError(
            f"{table.where(0)}: there is no column of users, as a log of votes has, nor of scores, "
            "as snapshots have. Name one, with --column user=NAME or --column score=NAME."
        )
    return "user" in table and "score" not in named


def _rows(
    table: tables.Table,
    known: tables.Table | None,
    is_log: bool,
    unit: float,
    named: Mapping[str, Any],
    upvotes: Iterable[Any] | None,
    notes: list[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that name a story, by story and time, and what else is known of each story."""
    codes, ids = tables.number_ids(table["story"], *([] if known is None else [known["story"]]))
    about = pd.DataFrame({"story": ids})
    about["submitted_at"] = submission_times(table, codes[0], unit, named)
    if known is not None:
        refuse(known, pd.Index(codes[1]).duplicated(), "this story is listed twice")
        for name in STORIES.keys() - {"story"}:
            if name in known:
                values = numbers(known, name, 1 if name == "submitter_fans" else unit)
                about[name] = pd.Series(values, codes[1])
        if not np.bincount(codes[0] + 1, minlength=len(ids) + 1)[codes[1] + 1].any():
            raise InputError(
                "No story of the table of stories has votes. Check that the ids match."
            )
    born = about.submitted_at.reindex(codes[0]).to_numpy()
    if is_log:
        kept = are_upvotes(table, named, upvotes, notes)
        rows = _log_rows(table, codes[0], kept, unit, notes)
        times = not_before_submission(
            table, rows.time.to_numpy(), np.where(kept, born, np.nan), notes
        )
        rows = rows.assign(time=np.minimum(times, np.fmax(rows.time, born)))[kept]
    else:
        rows = snapshot_rows(table, codes[0], born, unit, notes)
        if "page" in rows:
            on_front = rows.pop("page") == "front"
            if "rank" in rows:
                rows["rank"] = rows["rank"].where(on_front)
                rows = rows.iloc[np.argsort(on_front, kind="stable")]  # of two, the last is kept
        note(notes, "Raised {} below 1 to 1.", (rows.votes < 0).sum(), "score")
        rows["votes"] = np.maximum(rows.votes, 1)
    return _in_order(rows), about


def _log_rows(
    table: tables.Table,
    story: NDArray[np.int32],
    kept: NDArray[np.bool_],
    unit: float,
    notes: list[str],
) -> pd.DataFrame:
    """A row for each of the table's. Only those that will be `kept` need be complete."""
    (users,), user_ids = tables.number_ids(table["user"])
    refuse(table, kept & ((users < 0) | (story < 0)), "a vote needs a user and a story")
    rows = pd.DataFrame({"row": story, "time": numbers(table, "time", unit)})
    rows["user"] = pd.Categorical.from_codes(users, pd.Index(user_ids))
    if "new_fans" in table:
        refuse(table, kept & np.isnan(table["new_fans"]), "'new_fans' is blank")
        rows["new_fans"] = numbers(table, "new_fans")
    if "by_fan" in table:
        codes, written = pd.factorize(pd.Series(table["by_fan"], dtype="string").fillna(""))
        yes, no = (plain(written).isin(marks).to_numpy(bool)[codes] for marks in (YES, NO))
        refuse(table, kept & ~(yes | no), "'by_fan' is neither true nor false")
        rows["by_fan"] = yes
    elif has_values(table, "dist"):
        rows["by_fan"] = table["dist"] == 1
        notes.append("Only the submitter's fans are marked, from the column 'dist'.")
    return rows


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    order = np.argsort(rows.time.to_numpy(), kind="stable")
    order = order[np.argsort(rows["row"].to_numpy()[order], kind="stable")]
    return rows.take(order).reset_index(drop=True)


def _older_than_record(rows: pd.DataFrame, notes: list[str]) -> pd.Index:
    """A log cut from a running site opens with a rush of stories whose early votes are missing."""
    opened = rows.groupby("row").time.first() - rows.time.min()
    early = opened < _SETTLING
    hourly = (~early).sum() / max(opened.max() - _SETTLING, 1)
    if early.mean() > 0.5 or (opened < 1).sum() < 20 + 3 * hourly:
        return opened.index[:0]
    notes.append(
        "The record opens with a rush of stories, which must be older than it. Left out the "
        f"{early.sum():,} first seen in its first {_SETTLING} hours. To keep them, give "
        "--stories with submitted_at."
    )
    return opened.index[early]


def _distinct_votes(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    pairs = rows["row"].to_numpy(np.int64) << 32 | rows.user.cat.codes.to_numpy(np.int64)
    again = pd.Index(pairs).duplicated()
    note(notes, "Dropped {} by a user who had voted for that story.", again.sum(), "vote")
    return rows[~again]


def _rising_scores(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    highest = rows.groupby("row").votes.cummax()
    again = rows.duplicated(["row", "time"], keep="last")
    note(notes, "Merged {} with another of that story and time.", again.sum(), "snapshot")
    fell = (highest > rows.votes) & ~again
    note(notes, "Raised {} that fell, to the story's highest so far.", fell.sum(), "score")
    return rows.assign(votes=highest)[~again]


def _assemble(
    rows: pd.DataFrame,
    about: pd.DataFrame,
    is_log: bool,
    end: float,
    lifetime: float,
    notes: list[str],
) -> History:
    opening = rows.drop_duplicates("row").set_index("row")
    from_submission = bool(
        is_log or about.submitted_at[opening.index].notna().all() or opening.votes.median() <= 1
    )
    if not from_submission:
        notes.append("There are no times of submission, so ages count from first sight.")
    first_seen = opening.time.reindex(about.index)
    unrecorded = _unrecorded(about.submitted_at, first_seen, is_log, end, notes)
    about = about.assign(submitted_at=unrecorded.reindex(about.index).fillna(first_seen))
    about = about.dropna(subset="submitted_at").sort_values(["submitted_at", "story"])
    if len(unrecorded):
        added = pd.DataFrame({"row": unrecorded.index, "time": unrecorded.to_numpy()})
        blank = {"votes": 1, "new_fans": 0, "by_fan": False}
        added = added.assign(**{name: blank[name] for name in rows.columns if name in blank})
        if is_log:
            added["user"] = pd.Categorical([None] * len(added), dtype=rows.user.dtype)
        else:
            rows, added = rows.assign(supplied=False), added.assign(supplied=True)
        rows = pd.concat([added, rows], ignore_index=True)[rows.columns]
    rows = _in_order(rows.assign(row=about.index.get_indexer(rows["row"])))
    born = about.submitted_at.to_numpy()
    counts = rows.assign(time=rows.time - born[rows["row"]]).rename(columns={"time": "age"})
    counts["votes"] = vote_numbers(rows["row"]) if is_log else rows.votes.astype(np.int64)
    stories = _stories(
        about.reset_index(drop=True), counts, np.minimum(end - born, lifetime), is_log
    )
    knows = "promoted_at" in about
    return History(stories, counts, end, is_log, from_submission, knows, tuple(notes))


def _unrecorded(
    submitted_at: pd.Series, first_seen: pd.Series, is_log: bool, end: float, notes: list[str]
) -> pd.Series:
    """The times of the stories whose record starts after their submitter's vote, to be supplied."""
    late, unseen = submitted_at < first_seen - SLACK, first_seen.isna()
    # Only a log that leaves out submitters' votes can have stories with no rows, in its own time.
    could = is_log and late.sum() > first_seen.count() / 2
    unvoted = unseen & could & submitted_at.between(submitted_at[~unseen].min(), end)
    note(
        notes,
        "Left out {} of the table of stories, with no votes.",
        (unseen & ~unvoted).sum(),
        "row",
    )
    return submitted_at[late | unvoted]


def _stories(
    about: pd.DataFrame, counts: pd.DataFrame, open_for: NDArray[np.float64], is_log: bool
) -> pd.DataFrame:
    by_story = counts.groupby("row")
    fans = about.get("submitter_fans", pd.Series(np.nan, about.index))
    if "new_fans" in counts:  # those of a first vote that was supplied are unknown
        opening = counts[counts.votes == 1].set_index("row")
        fans = fans.fillna(opening.new_fans.where(opening.user.notna()))
    promoted_at = about.get("promoted_at", np.nan) - about.submitted_at
    if (early := promoted_at < -SLACK).any():
        raise InputError(
            f"Story {about.story[early].iloc[0]} is promoted before it is submitted. "
            "Give promoted_at as a time, on the same clock as the votes."
        )
    last = by_story.age.last()
    return about[["story", "submitted_at"]].assign(
        fans=fans,
        promoted_at=promoted_at.clip(lower=0),
        followed=np.maximum(open_for, last) if is_log else last,
    )
