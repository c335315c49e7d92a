"""Tables with a row for each comment: Pushshift, PRAW, Hacker News, ConvoKit, a run, and others."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables import Column
from simsocial.threads import links
from simsocial.threads.assembly import Reading, Rows, assemble, trace
from simsocial.threads.forest import Forest


def _optional(kind: Any, usual: str) -> Column:
    return Column(kind, tuple(usual.split()), required=False)


COLUMNS = {
    "comment_id": Column("id", ("id", "utterance_id", "object_id", "item_id", "comment", "name")),
    "parent_id": Column(
        "id", ("parent_comment_id", "parent", "reply_to", "reply_to_id", "in_reply_to"), blanks=True
    ),
    "thread_id": _optional(
        "id",
        "link_id story_id submission_id conversation_id post_id article_id discussion_id "
        "thread story submission root_id root",
    ),
    "time": _optional(
        "time",
        "created_utc timestamp created_at_i created_at created time_ts datetime date posted_at",
    ),
    "author": _optional("id", "author_id user user_id username by speaker author_name"),
    "group": _optional("id", "subreddit meta.subreddit topic category forum section"),
    "type": _optional("text", ""),
}
_MEND = "Name the columns, as in --column comment_id=key --column parent_id=3."


def read_table(
    source: Any,
    names: Mapping[str, str | int] | None,
    parentless: links.Parentless | None,
    progress: Progress,
) -> Forest:
    """The threads in some files or a DataFrame."""
    table = tables.read(source, COLUMNS, names, mend=_MEND, progress=progress)
    if not len(table):
        return dataclasses.replace(Forest.from_parents([]), reading=Reading())
    authors, author_ids = _numbered(table, "author")
    groups, group_ids = _numbered(table, "group")
    found = links.resolve(table, parentless)
    pa.default_memory_pool().release_unused()

    depths, tops = trace(found.parent_rows)
    stories = found.stories if "thread_id" in found.ids else found.stories[tops]
    ranks, thread_ids = _rank_threads(found, stories, depths)
    comment_ids = found.ids["comment_id"]
    times, remarks = _times(table, comment_ids)
    rows, sizes, parents, reading = assemble(
        found.parent_rows,
        depths,
        ranks[stories],
        times,
        lambda tied: _order(comment_ids.take(tied)),
    )
    if not reading.comments and reading.dropped_share:
        raise InputError(
            f"{table.name}: no comment leads back to a story. Include the stories' own rows, or "
            "name the column that says which thread a comment is in: --column thread_id=HEADER."
        )
    told = found.stories[found.is_story]
    empty = int((ranks[told] < 0).sum())
    reading = dataclasses.replace(
        reading, repeats=found.repeats, empty_threads=empty, remarks=remarks
    )
    forest = Forest(
        sizes,
        parents,
        authors=None if authors is None else authors[rows],
        times=None if remarks else times[rows],
        ids=thread_ids,
        author_ids=author_ids,
        comment_ids=comment_ids.take(rows),
        reading=reading,
    )
    if groups is None:
        return forest
    kept = np.concatenate((rows[::-1], np.flatnonzero(found.is_story)))
    owners = ranks[np.concatenate((stories[rows[::-1]], told))]
    by_thread = _by_thread(groups[kept], owners, len(forest))
    return dataclasses.replace(
        forest, groups=np.array([*map(str, group_ids), "(none)"], object)[by_thread]
    )


def _numbered(table: tables.Table, name: str) -> tuple[Rows | None, Any]:
    if name not in table:
        return None, None
    (codes,), ids = tables.number_ids(table.columns.pop(name))
    return codes, ids


def _times(table: tables.Table, ids: Any) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """What to order comments by, and what was assumed if it is not their times."""
    if "time" in table and not np.isnan(table["time"]).all():
        return table["time"], ()
    remark = "No times were found, so comments were taken to be in the order of their {}."
    if pa.types.is_integer(ids.type):
        return np.zeros(len(table)), (remark.format("ids"),)
    return np.arange(float(len(table))), (remark.format("rows"),)


def _order(ids: Any) -> NDArray[np.int64]:
    """The order in which a site gives out ids: by value, or for text by length and then letter."""
    if pa.types.is_integer(ids.type):
        return np.argsort(np.asarray(ids))
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
    return np.asarray(order).astype(np.int64)


def _rank_threads(found: links.Links, stories: Rows, depths: Rows) -> tuple[Rows, NDArray[Any]]:
    """By a story's number, its thread's place in order of id or else -1; and the ids in order."""
    tops = np.flatnonzero(depths == 1)
    numbers, places = np.unique(stories[tops], return_index=True)
    ids = found.ids.get("thread_id", found.ids["parent_id"]).take(tops[places])
    ids = ids.fill_null(0 if pa.types.is_integer(ids.type) else "")
    order = _order(ids)
    ranks = np.full(found.stories.max() + 2, -1, np.int32)
    ranks[numbers[order]] = np.arange(len(order))
    return ranks, np.asarray(ids.take(order))


def _by_thread(groups: Rows, owners: Rows, threads: int) -> Rows:
    """The last group given for each thread, or -1. Rows come with the story's own last."""
    given = np.flatnonzero((groups >= 0) & (owners >= 0))
    last = np.full(threads, -1)
    np.maximum.at(last, owners[given], given)
    return np.where(last < 0, -1, groups[last])
