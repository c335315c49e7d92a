"""Which row each comment answers, under each site's way of marking a reply to the story."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simsocial import tables
from simsocial.errors import InputError
from simsocial.tables.columns import normalized
from simsocial.threads.reading.assembly import IGNORED, MISSING, STORY, Rows, order_of_ids
from simsocial.threads.reading.identifiers import BLANK, Identifiers, Keys, Mask, is_text, look_up
from simsocial.words import count

Parentless = Literal["stories", "comments"]

_STORY_TYPES = ("story", "job", "poll", "post", "submission")
_STORIES_ASSUMED = (
    "No column of threads was found, so each row without a parent was taken to be a story. "
    "If those are comments, name it: --column thread_id=HEADER."
)


class Links(NamedTuple):
    """A table's rows, resolved."""

    parent_rows: Rows
    """The row that each answers, or STORY, MISSING or IGNORED."""
    stories: Keys
    """Each row's story. Without a column of threads, it holds only for those at the top."""
    is_story: Mask
    repeats: int
    remarks: tuple[str, ...]
    """What had to be assumed."""
    absent: Rows | None = None
    """For each row, the comments at or under it that are known to be missing."""
    totals: Rows | None = None
    """For each row, the comments that its site counts in its thread, or 0."""


def is_discourse(table: tables.Table) -> bool:
    """Whether it is Discourse's: posts count from 1 in each topic, and post 1 is the story."""
    return normalized(table.headers["parent_id"]) == normalized("reply_to_post_number")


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
    remarks: tuple[str, ...] = ()
    ignored = repeated | _has_type(table, ("pollopt",))
    if is_discourse(table) and parentless != "comments":
        is_story, to_story = _opening_posts(table, ids, no_parent)
        if notices := int((_has_type(table, ("3",), "post_type") & ~ignored).sum()):
            ignored |= _has_type(table, ("3",), "post_type")
            remarks += (
                f"Left out {count(notices, 'notice')} of a topic being closed or the like.",
            )
    elif ids.thread is not None:
        is_story, to_story = _in_threads(table, ids, parent_rows, is_story, tops, parentless)
        if (later := _later_stories(table, ids, is_story & ~repeated)).any():
            is_story, to_story = is_story & ~later, to_story | later
            remarks += (
                "Took each thread's first row without a parent for its story, and "
                f"{count(int(later.sum()), 'later one')} for replies to the story.",
            )
    elif parentless == "comments":  # without threads, they can only be those of one story
        to_story = to_story | tops
    else:
        is_story |= tops & ~_has_type(table, ("comment",))

    parent_rows[_under(ignored & ~is_story, parent_rows)] = MISSING
    parent_rows[to_story | _under(is_story, parent_rows)] = STORY
    parent_rows[is_story | ignored] = IGNORED
    stories = np.where(is_story, ids.own, ids.parent) if ids.thread is None else ids.thread
    is_story = is_story & ~repeated
    is_typed = "type" in table or "post_type_id" in table
    if ids.thread is None and not is_typed and (is_story & ~ids.is_story).any():
        remarks += (_STORIES_ASSUMED,)
    totals = None
    if "descendants" in table:
        totals = np.nan_to_num(table["descendants"]).clip(0, 2**31 - 1).astype(np.int32)
    return Links(parent_rows, stories, is_story, int(repeated.sum()), remarks, totals=totals)


def _opening_posts(table: tables.Table, ids: Identifiers, no_parent: Mask) -> tuple[Mask, Mask]:
    """Which of Discourse's posts are stories, and which answer one, even one that is missing."""
    if ids.thread is None:
        raise InputError(
            f"{table.name}: posts are numbered within topics, but no column gives the topic. "
            "Name it: --column thread_id=HEADER."
        )
    return ids.own == ids.one, no_parent | (ids.parent == ids.one)


def _later_stories(table: tables.Table, ids: Identifiers, is_story: Mask) -> Mask:
    """Rows taken for stories in a thread that has one already, by its id or else its time."""
    assert ids.thread is not None
    later, rows = np.zeros(len(is_story), bool), np.flatnonzero(is_story)
    if pd.Index(ids.thread[rows]).is_unique:
        return later
    if not is_text(own := table["comment_id"]) or "time" in table:  # as comments are ordered
        rows = rows[order_of_ids(own.take(rows).combine_chunks())]
    times = table["time"][rows] if "time" in table else np.zeros(len(rows))
    rows = rows[np.lexsort((np.fmax(times, -np.inf), ids.own[rows] != ids.thread[rows]))]
    later[rows] = pd.Index(ids.thread[rows]).duplicated()
    return later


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
    own, thread, parentless = ids.own, ids.thread, int(tops.sum())
    node_zero = ids.says_none(own[tops])
    if _numbered_like_a_run(table) and not node_zero.any():
        return "comments"
    others = int((tops & (own != thread)).sum())
    if others < by_name or others <= parentless / 10:
        return "named"
    if node_zero.all():
        return "stories"
    threads = len(pd.unique(thread))
    if parentless == threads == len(pd.unique(thread[tops])) and len(own) >= threads + 20:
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


def _has_type(table: tables.Table, types: tuple[str, ...], column: str = "type") -> Mask:
    if column not in table:
        return np.zeros(len(table), bool)
    return np.asarray(pc.is_in(pc.ascii_lower(table[column]), pa.array(types)))
