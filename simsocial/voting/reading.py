"""Reading vote logs and snapshots of scores into a `History`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables, words
from simsocial.errors import InputError
from simsocial.tables import Column
from simsocial.voting.fans import FanNetwork, mark_fans
from simsocial.voting.history import History
from simsocial.voting.measures import vote_numbers
from simsocial.voting.parameters import checked
from simsocial.voting.visibility import Floats

HOURS_IN = {"ms": 1 / 3.6e6, "seconds": 1 / 3600, "minutes": 1 / 60, "hours": 1.0, "days": 24.0}
"""The units that times may be in."""

_STORY = ("story_id", "post", "post_id", "item", "item_id", "link_id", "submission_id", "id")
_TIME = ("timestamp", "snapshot_time", "vote_time", "voted_at", "datetime", "date", "created_utc")
_SUBMITTED = Column("time", ("submitted", "submission_time", "posted_at"), required=False)
_COUNTS = {
    "time": Column("time", (*_TIME, "created_at", "hours")),
    "story": Column("id", _STORY, blanks=True),
    "user": Column("id", ("user_id", "voter", "voter_id", "username"), required=False),
    "score": Column("number", ("upvotes", "points", "votes", "diggs", "ups"), required=False),
    "rank": Column("number", ("position",), required=False),
    "new_fans": Column("number", required=False),
    "by_fan": Column("text", required=False),
    "direction": Column("text", ("vote", "dir", "vote_type", "value"), required=False),
    "dist": Column("number", required=False),
    "submitted_at": _SUBMITTED,
}
_STORIES = {
    "story": Column("id", _STORY),
    "submitted_at": _SUBMITTED,
    "promoted_at": Column("time", ("promoted", "promotion_time"), required=False),
    "submitter_fans": Column("number", ("fans", "followers"), required=False),
}
_YES, _NO = ["true", "1", "1.0", "yes"], ["false", "0", "0.0", "no"]
_AGAINST = ["-1", "-1.0", "down", "downvote", "dislike"]
_SETTLING = 24  # hours, by which nearly every story that is still gaining votes has had one
_LONGEST_IN_HOURS = 20_000


def read_votes(
    source: Any,
    *,
    stories: Any = None,
    network: FanNetwork | None = None,
    columns: Mapping[str, str | int] | None = None,
    time_unit: str | None = None,
    end: float | None = None,
    lifetime: float = math.inf,
) -> History:
    """Read a log of votes (time, user, story) or snapshots (time, story, score, perhaps rank).

    `source` is a file, a list of files or a DataFrame, in any order of rows. `stories` is another,
    with a row a story and any of `submitted_at`, `promoted_at` and `submitter_fans`. A `network`
    marks the fans' votes. `columns` names columns that are not recognised, as {"user": "who"}.
    `time_unit` is a key of `HOURS_IN`. Without it, Unix times are recognised by their size, and
    smaller numbers are hours. `end`, in that unit, is when the record stops, if that is after its
    last row. `lifetime` is the age in hours at which a story can no longer gain votes.
    """
    table = tables.read(source, _COUNTS, columns, headerless=("time", "user", "story"))
    known = None if stories is None else tables.read(stories, _STORIES)
    notes: list[str] = []
    if not len(table):
        raise InputError(f"{table.name}: has no rows, so there are no votes. Check the file.")
    unit = _unit(table, time_unit, notes)
    is_log = _is_log(table, columns or {})
    rows, about = _rows(table, known, is_log, unit, notes)
    last = rows.time.max()
    if end is not None and checked("end", end) * unit < last:
        raise InputError(f"end is {end:g}, before the last row, at {last / unit:g}. Raise it.")
    numbers_rows = is_log and len(rows) > 1 and rows["row"].is_unique
    if numbers_rows and table.headers["story"].lower() == "id" and "story" not in (columns or {}):
        raise InputError(
            f"{table.name}: 'id' differs on every row, so it seems to number the votes. "
            "Name the column of stories, with --column story=NAME."
        )
    if not is_log:
        _refuse_one_time_a_story(table, rows)
    elif about.submitted_at.isna().all():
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


def _unit(table: tables.Table, given: str | None, notes: list[str]) -> float:
    """The hours in one unit of the times."""
    if given is not None and given not in HOURS_IN:
        raise InputError(f"{given!r} is no unit of time. Give {words.listing([*HOURS_IN], 'or')}.")
    if "time" in table.dated:
        return HOURS_IN["seconds"]
    if given is not None:
        return HOURS_IN[given]
    low, high = table["time"].min(), table["time"].max()
    for unit, least, most in (("seconds", 1e8, 1e10), ("ms", 1e11, 1e13)):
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


def _has_values(table: tables.Table, name: str) -> bool:
    return name in table and not np.isnan(table[name]).all()


def _refuse(table: tables.Table, bad: Any, cause: str) -> None:
    if np.any(bad):
        raise InputError(f"{table.where(int(np.argmax(bad)))}: {cause}. Mend or remove the row.")


def _numbers(table: tables.Table, name: str, unit: float = 1.0) -> Floats:
    """A column of numbers or times, in hours if `unit` is given, and all NaN if it is absent."""
    if name not in table:
        return np.full(len(table), np.nan)
    _refuse(table, table[name] < 0, f"{table.headers[name]!r} is negative")
    if name not in ("time", "submitted_at", "promoted_at"):
        _refuse(table, table[name] % 1 > 0, f"{table.headers[name]!r} is not a whole number")
        _refuse(table, table[name] > 1e12, f"{table.headers[name]!r} is beyond belief")
    return table[name] * (HOURS_IN["seconds"] if name in table.dated else unit)


def _rows(
    table: tables.Table, known: tables.Table | None, is_log: bool, unit: float, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that name a story, by story and time, and what else is known of each story."""
    codes, ids = tables.number_ids(table["story"], *([] if known is None else [known["story"]]))
    rows = pd.DataFrame({"row": codes[0], "time": _numbers(table, "time", unit)})
    if is_log:
        (users,), user_ids = tables.number_ids(table["user"])
        _refuse(table, (users < 0) | (codes[0] < 0), "a vote needs a user and a story")
        rows["user"] = pd.Categorical.from_codes(users, pd.Index(user_ids))
        if "new_fans" in table:
            _refuse(table, np.isnan(table["new_fans"]), "'new_fans' is blank")
            rows["new_fans"] = _numbers(table, "new_fans")
        if "by_fan" in table:
            marks = pc.utf8_lower(table["by_fan"])
            yes, no = (pc.is_in(marks, pa.array(m)).to_numpy() for m in (_YES, _NO))
            _refuse(table, ~(yes | no), "'by_fan' is neither true nor false")
            rows["by_fan"] = yes
        elif _has_values(table, "dist"):
            rows["by_fan"] = table["dist"] == 1
            notes.append("Only the submitter's fans are marked, from the column 'dist'.")
    else:
        rows["votes"] = np.maximum(_numbers(table, "score"), 1)
        if _has_values(table, "rank"):
            ranks = _numbers(table, "rank")
            rows["rank"] = ranks + (ranks == 0).any()  # some count from 0
    about = pd.DataFrame({"story": ids})
    about["submitted_at"] = np.nan
    if "submitted_at" in table:
        about["submitted_at"] = (
            pd.Series(_numbers(table, "submitted_at", unit)).groupby(codes[0]).min()
        )
    if known is not None:
        _refuse(known, pd.Index(codes[1]).duplicated(), "this story is listed twice")
        for name in _STORIES.keys() - {"story"}:
            if name in known:
                values = _numbers(known, name, 1 if name == "submitter_fans" else unit)
                about[name] = pd.Series(values, codes[1])
        if not np.bincount(codes[0] + 1, minlength=len(ids) + 1)[codes[1] + 1].any():
            raise InputError(
                "No story of the table of stories has votes. Check that the ids match."
            )
    usable = (rows["row"] >= 0) & (is_log or rows.votes.notna())
    if not usable.any():
        raise InputError(f"{table.where(0)}: no row has both a story and a score. Check the file.")
    _note(notes, "Dropped {} with no story or no score.", (~usable).sum(), "row")
    if is_log and "direction" in table:
        against = pc.is_in(pc.utf8_lower(table["direction"]), pa.array(_AGAINST)).to_numpy()
        _refuse(table, against & against.all(), "every vote is against its story")
        _note(notes, "Dropped {} against a story.", against.sum(), "vote")
        usable &= ~against
    born = about.submitted_at.to_numpy()[codes[0]]
    _refuse(
        table, usable & (rows.time < born - 1e-6), "this is dated before the story's submission"
    )
    return _in_order(rows[usable]), about


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    order = np.argsort(rows.time.to_numpy(), kind="stable")
    order = order[np.argsort(rows["row"].to_numpy()[order], kind="stable")]
    return rows.take(order).reset_index(drop=True)


def _note(notes: list[str], sentence: str, amount: int, noun: str) -> None:
    if amount:
        notes.append(sentence.format(words.count(int(amount), noun)))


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
    _note(notes, "Dropped {} by a user who had voted for that story.", again.sum(), "vote")
    return rows[~again]


def _rising_scores(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    highest = rows.groupby("row").votes.cummax()
    again = rows.duplicated(["row", "time"], keep="last")
    _note(notes, "Merged {} with another of that story and time.", again.sum(), "snapshot")
    fell = (highest > rows.votes) & ~again
    _note(notes, "Raised {} that fell, to the story's highest so far.", fell.sum(), "score")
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
    late, unseen = submitted_at < first_seen - 1e-6, first_seen.isna()
    # Only a log that leaves out submitters' votes can have stories with no rows, in its own time.
    could = is_log and late.sum() > first_seen.count() / 2
    unvoted = unseen & could & submitted_at.between(submitted_at[~unseen].min(), end)
    _note(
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
    if (early := promoted_at < -1e-6).any():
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
