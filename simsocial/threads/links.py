"""Which row each comment answers, under each site's way of marking a reply to the story."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.threads.assembly import IGNORED, MISSING, STORY, Rows

Mask = NDArray[np.bool_]
Parentless = Literal["stories", "comments"]

_NO_PARENT = ("0", "-1", "none", "null", "nan", "na", "\\n")
_STORY_TYPES = ("story", "job", "poll", "post", "submission")


class Links(NamedTuple):
    """A table's rows, resolved."""

    parent_rows: Rows
    """The row that each answers, or STORY, MISSING or IGNORED."""
    stories: Rows
    """A number for each row's story. Without a column of threads, it holds only at the top."""
    is_story: Mask
    repeats: int
    ids: dict[str, Any]
    """The id columns, without Reddit's prefixes."""


def resolve(table: tables.Table, parentless: Parentless | None) -> Links:
    """Find each row's parent. A parent is sought in the row's own thread, if threads are given."""
    names = [name for name in ("comment_id", "parent_id", "thread_id") if name in table]
    is_story = _starts(table["comment_id"], "t3_") | _has_type(table, _STORY_TYPES)
    to_story, to_comment = _starts(table["parent_id"], "t3_"), _starts(table["parent_id"], "t1_")
    ids = {name: _unprefixed(table.columns.pop(name)) for name in names}
    own, parent, *given = tables.number_ids(*_packed(list(ids.values())))[0]
    thread = given[0] if given else None
    if thread is not None:
        thread = _filled(table, thread, own, is_story | (parent < 0))

    first_rows, parent_rows = _look_up(own, parent, thread, is_story, to_story)
    repeated = first_rows != np.arange(len(own), dtype=np.int32)
    _refuse_clashes(table, repeated, first_rows, parent)
    no_parent = (parent < 0) | (_says_none(ids["parent_id"]) & (parent_rows < 0))
    if thread is None:
        is_story |= (
            no_parent & ~_has_type(table, ("comment", "pollopt")) & (parentless != "comments")
        )
        # Without threads to go by, top-level comments can only be those of one story.
        to_story |= no_parent & (parentless == "comments")
    else:
        names_story = (parent == thread) & (parent_rows < 0) & ~to_comment & ~no_parent
        is_story |= (own == thread) & (parent == own) & (not _numbered_like_a_run(table))
        tops = no_parent & ~is_story & ~repeated
        by_name = int((to_story | names_story | is_story[parent_rows] & (parent_rows >= 0)).sum())
        meaning = parentless or _meaning(table, tops, own, thread, ids["comment_id"], by_name)
        if meaning == "comments":
            to_story |= tops
        else:
            is_story |= tops & ((own == thread) | (meaning == "stories"))
            to_story |= names_story

    to_story |= is_story[parent_rows] & (parent_rows >= 0)
    parent_rows[to_story] = STORY
    parent_rows[is_story | repeated | _has_type(table, ("pollopt",))] = IGNORED
    stories = np.where(is_story, own, parent) if thread is None else thread
    return Links(parent_rows, stories, is_story & ~repeated, int(repeated.sum()), ids)


def _meaning(
    table: tables.Table, tops: Mask, own: Rows, thread: Rows, ids: Any, by_name: int
) -> Parentless | Literal["named"]:
    """What the rows without a parent are, in a table that gives each row's thread.

    They are top-level "comments", as in a database, or each is its thread's story. Or else the
    story is "named" by the thread's id, as on Reddit and in ConvoKit, and the rest are orphans.
    """
    count = int(tops.sum())
    if _numbered_like_a_run(table) and not (tops & _says_none(ids)).any():
        return "comments"
    others = int((tops & (own != thread)).sum())
    if others < by_name or others <= count / 10:
        return "named"
    if (tops & _says_none(ids)).sum() == count:  # node 0 of each thread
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


def _look_up(
    own: Rows, parent: Rows, thread: Rows | None, is_story: Mask, to_story: Mask
) -> tuple[Rows, Rows]:
    """The first row with each row's id, and the first with its parent's, or MISSING."""
    # Reddit numbers stories and comments apart, so one id can be both.
    apart = to_story.any()
    keys, wanted = 2 * own + (is_story & apart), np.where(parent < 0, -1, 2 * parent + to_story)
    row_of = _first_row_of(keys, wanted)
    if thread is not None and (thread[row_of[keys]] != thread).any():
        # The ids start again in each thread.
        span = np.int64(len(row_of))
        pairs = pa.array(thread * span + keys), pa.array(thread * span + wanted, mask=wanted < 0)
        keys, wanted = tables.number_ids(*pairs)[0]
        row_of = _first_row_of(keys, wanted)
    parent_rows = row_of[wanted]
    if thread is not None:
        parent_rows[thread[parent_rows] != thread] = MISSING
    return row_of[keys], parent_rows


def _first_row_of(keys: Rows, wanted: Rows) -> Rows:
    """The first row that has each key. The last place, which -1 reads, is MISSING."""
    row_of = np.full(max(keys.max(), wanted.max()) + 2, len(keys), np.int32)
    np.minimum.at(row_of, keys, np.arange(len(keys), dtype=np.int32))
    row_of[row_of == len(keys)] = MISSING
    return row_of


def _filled(table: tables.Table, thread: Rows, own: Rows, may_be_story: Mask) -> Rows:
    """The threads, where a story's row may leave its own blank."""
    if (blank := (thread < 0) & ~may_be_story).any():
        raise InputError(
            f"{table.where(int(blank.argmax()))}: the comment has no thread. "
            "Fill it in, or remove the row."
        )
    return np.where(thread < 0, own, thread)


def _refuse_clashes(table: tables.Table, repeated: Mask, first_rows: Rows, parent: Rows) -> None:
    """A few repeats are a scraper's. Many that disagree mean that the ids are not ids."""
    rows = np.flatnonzero(repeated)
    clashes = rows[parent[rows] != parent[first_rows[rows]]]
    if len(clashes) > max(5, len(parent) / 20):
        raise InputError(
            f"{table.where(int(clashes[0]))}: this and {len(clashes) - 1:,} more rows repeat an "
            "id with another parent. Name the columns that tell comments apart, as in --column "
            "comment_id=... and --column thread_id=..., or read separate forums separately."
        )


def _is_text(ids: Any) -> bool:
    return not pa.types.is_integer(ids.type)


def _mask(flags: Any) -> Mask:
    return np.array(flags.fill_null(False), bool)


def _starts(ids: Any, prefix: str) -> Mask:
    return _mask(pc.starts_with(ids, prefix)) if _is_text(ids) else np.zeros(len(ids), bool)


def _says_none(ids: Any) -> Mask:
    if _is_text(ids):
        return _mask(pc.is_in(pc.ascii_lower(ids), pa.array(_NO_PARENT)))
    return _mask(pc.is_in(ids, pa.array([0, -1])))


def _has_type(table: tables.Table, types: tuple[str, ...]) -> Mask:
    if "type" not in table:
        return np.zeros(len(table), bool)
    return _mask(pc.is_in(pc.ascii_lower(table["type"]), pa.array(types)))


def _unprefixed(ids: Any) -> Any:
    if not _is_text(ids):
        return ids
    chunks = []
    for chunk in ids.chunks:
        marked = pc.or_(pc.starts_with(chunk, "t1_"), pc.starts_with(chunk, "t3_"))
        chunks.append(pc.if_else(marked, pc.utf8_slice_codeunits(chunk, 3), chunk))
    return pa.chunked_array(chunks, ids.type)


def _packed(columns: list[Any]) -> list[Any]:
    """Text ids of up to 8 bytes, such as Reddit's, as numbers: they take a fifth of the memory."""
    if not any(map(_is_text, columns)):
        return columns
    columns = [column.cast(pa.string()) for column in columns]
    if any((pc.max(pc.binary_length(column)).as_py() or 0) > 8 for column in columns):
        return columns
    return [
        pa.chunked_array(
            [
                pc.ascii_lpad(chunk, 8, " ").cast(pa.binary(8)).view(pa.int64())
                for chunk in each.chunks
            ],
            pa.int64(),
        )
        for each in columns
    ]
