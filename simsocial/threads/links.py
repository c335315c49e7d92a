"""Which row each comment answers, under each site's way of marking a reply to the story."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simsocial import tables
from simsocial.errors import InputError
from simsocial.threads.assembly import IGNORED, STORY, Rows
from simsocial.threads.identifiers import BLANK, Identifiers, Keys, Mask, look_up

Parentless = Literal["stories", "comments"]

_STORY_TYPES = ("story", "job", "poll", "post", "submission")


class Links(NamedTuple):
    """A table's rows, resolved."""

    parent_rows: Rows
    """The row that each answers, or STORY, MISSING or IGNORED."""
    stories: Keys
    """Each row's story. Without a column of threads, it holds only for those at the top."""
    is_story: Mask
    repeats: int
    stories_assumed: bool
    """Whether rows were taken for stories only because they have no parent."""


def resolve(table: tables.Table, ids: Identifiers, parentless: Parentless | None) -> Links:
    """Find each row's parent. A parent is sought in the row's own thread, if threads are given."""
    typed = _has_type(table, _STORY_TYPES)
    is_story = ids.is_story | typed & ((ids.parent == BLANK) | ids.says_none(ids.parent))
    if ids.thread is not None:
        _fill_threads(table, ids.thread, ids.own, is_story | (ids.parent == BLANK))
    first_rows, parent_rows = look_up(ids, is_story)
    repeated = first_rows != np.arange(len(first_rows), dtype=np.int32)
    _refuse_clashes(table, repeated, first_rows, ids.parent)

    no_parent = (ids.parent == BLANK) | (ids.says_none(ids.parent) & (parent_rows < 0))
    tops, to_story = no_parent & ~is_story & ~repeated, ids.answers_story
    if ids.thread is not None:
        is_story, to_story = _in_threads(table, ids, parent_rows, is_story, tops, parentless)
    elif parentless == "comments":  # without threads, they can only be those of one story
        to_story = to_story | tops
    else:
        is_story |= tops & ~_has_type(table, ("comment",))

    parent_rows[to_story | _under(is_story, parent_rows)] = STORY
    parent_rows[is_story | repeated | _has_type(table, ("pollopt",))] = IGNORED
    stories = np.where(is_story, ids.own, ids.parent) if ids.thread is None else ids.thread
    is_story = is_story & ~repeated
    assumed = ids.thread is None and "type" not in table and (is_story & ~ids.is_story).any()
    return Links(parent_rows, stories, is_story, int(repeated.sum()), bool(assumed))


def _under(parents: Mask, parent_rows: Rows) -> Mask:
    return parents[parent_rows.clip(0)] & (parent_rows >= 0)


def _in_threads(
    table: tables.Table,
    ids: Identifiers,
    parent_rows: Rows,
    is_story: Mask,
    tops: Mask,
    parentless: Parentless | None,
) -> tuple[Mask, Mask]:
    """Which rows are stories, and which answer one, in a table that gives each row's thread."""
    has_threads_id, names_thread = ids.own == ids.thread, ids.parent == ids.thread
    is_story = is_story | has_threads_id & names_thread & (not _numbered_like_a_run(table))
    names_story = names_thread & (parent_rows < 0) & ~ids.answers_comment & ~tops
    by_name = int((ids.answers_story | names_story | _under(is_story, parent_rows)).sum())
    meaning = parentless or _meaning(table, ids, tops, by_name)
    if meaning == "comments":
        return is_story, ids.answers_story | tops
    is_story |= tops & (has_threads_id | (meaning == "stories"))
    return is_story, ids.answers_story | names_story


def _meaning(
    table: tables.Table, ids: Identifiers, tops: Mask, by_name: int
) -> Parentless | Literal["named"]:
    """What the rows without a parent are.

    They are top-level "comments", as in a database, or each is its thread's story. Or else the
    story is "named" by the thread's id, as on Reddit and in ConvoKit, and the rest are orphans.
    """
    assert ids.thread is not None
    own, thread, count = ids.own, ids.thread, int(tops.sum())
    node_zero = ids.says_none(own[tops])
    if _numbered_like_a_run(table) and not node_zero.any():
        return "comments"
    others = int((tops & (own != thread)).sum())
    if others < by_name or others <= count / 10:
        return "named"
    if node_zero.all():
        return "stories"
    threads = len(pd.unique(thread))
    if count == threads == len(pd.unique(thread[tops])) and len(own) >= threads + 20:
        raise InputError(
            f"{table.name}: every thread has just one row without a parent, which may be its story "
            "or its only top-level comment. Say which, with --parentless stories or "
            "--parentless comments."
        )
    return "comments"


def _numbered_like_a_run(table: tables.Table) -> bool:
    headers = [table.headers.get(name, "") for name in ("thread_id", "comment_id", "parent_id")]
    return [header.strip().lower() for header in headers] == ["story", "comment", "parent"]


def _fill_threads(table: tables.Table, thread: Keys, own: Keys, may_be_story: Mask) -> None:
    """A story's row may leave its own thread blank."""
    blank = thread == BLANK
    if (faults := blank & ~may_be_story).any():
        raise InputError(
            f"{table.where(int(faults.argmax()))}: the comment has no thread. "
            "Fill it in, or remove the row."
        )
    thread[blank] = own[blank]


def _refuse_clashes(table: tables.Table, repeated: Mask, first_rows: Rows, parent: Keys) -> None:
    """A few repeats are a scraper's. Many that disagree mean that the ids are not ids."""
    rows = np.flatnonzero(repeated)
    clashes = rows[parent[rows] != parent[first_rows[rows]]]
    if len(clashes) > max(5, len(parent) / 20):
        raise InputError(
            f"{table.where(int(clashes[0]))}: this and {len(clashes) - 1:,} more rows repeat an "
            "id with another parent. Name the columns that tell comments apart, as in --column "
            "comment_id=... and --column thread_id=..., or read separate forums separately."
        )


def _has_type(table: tables.Table, types: tuple[str, ...]) -> Mask:
    if "type" not in table:
        return np.zeros(len(table), bool)
    return np.asarray(pc.is_in(pc.ascii_lower(table["type"]), pa.array(types)))
