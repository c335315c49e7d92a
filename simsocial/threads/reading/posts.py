"""Rows whose meaning their format settles, as in a site's JSON or in mail, joined into threads.

A table leaves open which rows are stories and how the story is named, and `links` works that out.
Here each row comes with its role, and with what its site says of the replies that it has.
"""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.threads.reading import assembly
from simsocial.threads.reading.assembly import IGNORED, MISSING, Rows
from simsocial.threads.reading.identifiers import BLANK, Identifiers, Keys, Mask, is_text, look_up
from simsocial.threads.reading.links import Links
from simsocial.words import count

# A row's role is a sum of these, or 0 for a plain comment. Of rows with one id, the lowest is kept.
STORY = 1
LEFT_OUT = 2
"""No part of a thread, such as a retweet."""
CONTEXT = 4
"""Sent along with other posts, and wanted only if one of those answers it."""
STAND_IN = 8
"""A post that is known only by its place in the thread."""
STUB = 16
"""Stands for replies that were not sent, unless the post with its id is there."""

UNKNOWN = "?"
"""The parent of a reply that does not say what it answers."""

COLUMNS = {
    "comment_id": tables.Column("id", required=False),
    "parent_id": tables.Column("id", required=False),
    "thread_id": tables.Column("id", required=False),
    "time": tables.Column("time", required=False),
    "author": tables.Column("id", required=False),
    "group": tables.Column("id", required=False),
}
IDS = ("comment_id", "parent_id", "thread_id")
MOST = 2**31 - 1


@dataclasses.dataclass(frozen=True)
class Posts:
    """A table of `COLUMNS`, with more about each row. A top-level comment has no parent."""

    table: tables.Table
    roles: NDArray[np.int8]
    replies: Rows
    """The direct replies that each row has on its site, or 0 if that is not said."""
    totals: Rows
    """Likewise the comments in the row's whole thread, or behind a stub."""
    numbered: bool = False
    """Whether comments are numbered apart from stories, so that no parent names a story."""
    left_out: tuple[str, ...] = ()
    """What one row that is left out is called, and what several are."""


def as_array(values: list[Any]) -> pa.Array:
    """Values as Arrow holds them: as text, unless all are numbers of one kind that it can keep."""
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {str} or kinds == {int} or kinds == {float}:
            return pa.array(values, None if kinds else pa.int64())
    except (OverflowError, UnicodeError):  # over 64 bits, or half of a surrogate pair
        pass
    texts = (v if v is None else str(v).encode(errors="backslashreplace") for v in values)
    return pa.array(texts, pa.string())


def alike(columns: Iterable[Any]) -> list[Any]:
    """Columns of ids as one type, so that they can be mixed."""
    columns = list(columns)
    return [each.cast(pa.string()) for each in columns] if any(map(is_text, columns)) else columns


def resolve(posts: Posts) -> Links:
    """Find each row's parent, and how many of its replies are not there."""
    table, roles = posts.table, posts.roles
    is_story, is_stub = roles & STORY > 0, roles & STUB > 0
    ids, threads = _keys(table, is_story)
    first_rows, parent_rows = _look_up(ids, roles)
    rows = np.arange(len(roles), dtype=np.int32)
    repeated = first_rows != rows
    repeats = repeated & (roles == 0)

    # Story 7 may have a comment 7. Its replies are told from the story's unless it is one of those.
    named = (ids.parent == threads) & ~ids.answers_comment & (not posts.numbered)
    named &= (parent_rows < 0) | (ids.parent[parent_rows.clip(0)] == ids.parent)
    to_story = named | ids.answers_story | (ids.parent == BLANK)
    to_story |= (parent_rows >= 0) & is_story[parent_rows.clip(0)]
    parent_rows[to_story] = assembly.STORY
    parent_rows[(ids.parent == BLANK) & (threads == BLANK)] = MISSING
    _refuse_clashes(table, repeats, first_rows, parent_rows)

    stories = threads if ids.thread is not None else _stories(table, ids, threads, is_story)
    above = _with_stories(parent_rows, stories, is_story & ~repeated)
    left_out = (roles & LEFT_OUT > 0) & ~repeated
    ignored = repeated | left_out | is_stub
    ignored |= _unanswered(roles & CONTEXT > 0, ignored, above)
    is_reply = ~ignored & ~is_story
    absent = _absent(posts, first_rows, above, is_reply, is_stub & ~repeated)
    parent_rows[(parent_rows >= 0) & ignored[parent_rows.clip(0)]] = MISSING
    absent[~is_reply & ~is_story & (parent_rows != assembly.STORY)] = 0
    parent_rows[~is_reply] = IGNORED

    totals = np.where(is_stub, 0, posts.totals)
    if ids.thread is not None and left_out.any():  # a site counts its notices among its posts
        totals -= pd.Series(left_out).groupby(threads).transform("sum").to_numpy(np.int32)
    remarks: tuple[str, ...] = ()
    if left_out.any():
        remarks += (f"Left out {count(int(left_out.sum()), *posts.left_out)}.",)
    if stand_ins := int((is_reply & (roles & STAND_IN > 0)).sum()):
        remarks += (f"Kept the place of {count(stand_ins, 'comment')} known only from others.",)
    is_story &= ~ignored
    return Links(parent_rows, stories, is_story, int(repeats.sum()), remarks, absent, totals)


def _keys(table: tables.Table, is_story: Mask) -> tuple[Identifiers, Keys]:
    """The keys to look parents up by, and each row's thread, which may be blank.

    Ids need differ only within a thread, if every row names its thread.
    """
    own, parent, thread = alike(table[name] for name in IDS)
    thread = pc.if_else(is_story, own, thread)
    table.columns.update(comment_id=own, parent_id=parent, thread_id=thread)
    ids = Identifiers.of(table)
    assert ids.thread is not None
    if thread.null_count:
        return dataclasses.replace(ids, thread=None), ids.thread
    ids.own[is_story] = BLANK + 1
    return ids, ids.thread


def _stories(table: tables.Table, ids: Identifiers, threads: Keys, is_story: Mask) -> Keys:
    """Where some rows name no thread, it is the parents of the top-level comments that do."""
    named = table.columns.pop("thread_id")
    table.columns["parent_id"] = pc.coalesce(table["parent_id"], named)
    return np.where(is_story | (ids.parent == BLANK), threads, ids.parent)


def _look_up(ids: Identifiers, roles: NDArray[np.int8]) -> tuple[Rows, Rows]:
    """As `look_up`, but a post itself comes before a mere mention of it."""
    if not (roles >= CONTEXT).any():
        return look_up(ids, roles & STORY > 0)
    order = np.argsort(roles // CONTEXT, kind="stable").astype(np.int32)
    ordered = dataclasses.replace(
        ids,
        own=ids.own[order],
        parent=ids.parent[order],
        thread=None if ids.thread is None else ids.thread[order],
        answers_story=ids.answers_story[order],
    )
    found = np.empty((2, len(order)), np.int32)
    found[:, order] = look_up(ordered, roles[order] & STORY > 0)
    first_rows, parent_rows = np.where(found < 0, found, order[found.clip(0)])
    return first_rows, parent_rows


def _refuse_clashes(table: tables.Table, repeats: Mask, first_rows: Rows, parents: Rows) -> None:
    """Pages overlap, and a comment can be moved. Many moves mean that the ids are not ids."""
    clashes = np.flatnonzero(repeats & (parents != parents[first_rows]))
    if len(clashes) > max(1, len(repeats) / 20):
        raise InputError(
            f"{table.where(int(clashes[0]))}: this and {count(len(clashes) - 1, 'other comment')} "
            "repeat an id with another parent. Give each story an id of its own, or read "
            "separate forums separately."
        )


def _with_stories(parent_rows: Rows, stories: Keys, is_story: Mask) -> Rows:
    """The row that each answers, which for a top-level comment is its story's if that is there."""
    rows, tops = np.flatnonzero(is_story), (parent_rows == assembly.STORY) & ~is_story
    above = np.where(is_story, np.int32(-1), parent_rows)
    above[tops] = np.append(rows, -1)[pd.Index(stories[rows]).get_indexer(stories[tops])]
    return above


def _unanswered(is_context: Mask, ignored: Mask, parent_rows: Rows) -> Mask:
    """The rows of context from which no other row descends."""
    unanswered = is_context.copy()
    above = parent_rows[~is_context & ~ignored] if is_context.any() else parent_rows[:0]
    while len(above := above[(above >= 0) & unanswered[above.clip(0)]]):
        unanswered[above] = False
        above = parent_rows[above]
    return unanswered


def _absent(posts: Posts, first_rows: Rows, above: Rows, is_reply: Mask, is_open: Mask) -> Rows:
    """For each row, the comments at or under it that are known to be missing."""
    rows = len(above)
    present = np.bincount(above[is_reply & (above >= 0)], minlength=rows)
    stated, stubs = np.zeros(rows, np.int32), np.flatnonzero(is_open)
    np.maximum.at(stated, first_rows, posts.replies)
    holders = np.where(above[stubs] >= 0, above[stubs], stubs)
    # A stub without a count says only that its parent has some reply.
    unsaid = (present[holders] == 0) | (posts.roles[holders] & STORY > 0)
    behind = np.zeros(rows, np.int64)
    np.add.at(behind, holders, np.where(posts.totals[stubs] > 0, posts.totals[stubs], unsaid))
    absent = np.maximum(stated - present, behind) + is_reply * (posts.roles & STAND_IN > 0)
    return absent.clip(max=MOST).astype(np.int32)
