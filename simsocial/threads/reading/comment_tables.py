"""Tables with a row for each comment: Pushshift, PRAW, Hacker News, ConvoKit, a run, and others."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables import Column
from simsocial.tables.columns import normalized
from simsocial.threads.forest import Forest
from simsocial.threads.reading import links
from simsocial.threads.reading.assembly import Reading, Rows, assemble, order_of_ids, trace
from simsocial.threads.reading.identifiers import Identifiers, is_text, unprefixed


def _optional(kind: Any, usual: str) -> Column:
    return Column(kind, tuple(usual.split()), required=False)


COLUMNS = {
    "comment_id": Column(
        "id", ("id", "utterance_id", "object_id", "item_id", "comment", "post_number", "name")
    ),
    "parent_id": Column(
        "id",
        (
            "parent_comment_id",
            "parent",
            "comment_parent",
            "reply_to",
            "reply_to_id",
            "in_reply_to",
            "reply_to_post_number",
        ),
        blanks=True,
    ),
    "thread_id": _optional(
        "id",
        "link_id story_id submission_id conversation_id post_id article_id discussion_id "
        "topic_id video_id comment_post_id thread story submission root_id root",
    ),
    "time": _optional(
        "time",
        "created_utc timestamp created_at_i created_at created time_ts datetime date posted_at "
        "published_at comment_date_gmt comment_date creation_date creation_time created_date "
        "created_time created_on create_time date_created date_posted post_date post_time posted "
        "published",
    ),
    # WordPress has comment_author beside a user_id that is 0 for every guest.
    "author": _optional(
        "id",
        "author_id comment_author user user_id username by speaker author_name "
        "owner_user_id poster_id poster commenter",
    ),
    "group": _optional("id", "subreddit meta.subreddit topic category forum section"),
    "type": _optional("text", ""),
    "post_type": _optional("text", ""),
}
_ADVICE = "Name the columns by header or position, as in --column {key}=HEADER."


def read_table(
    source: Any,
    names: Mapping[str, str | int] | None,
    parentless: links.Parentless | None,
    progress: Progress,
) -> Forest:
    """The threads in some files or a DataFrame."""
    table = tables.read(source, COLUMNS, names, advice=_ADVICE, progress=progress)
    if better := _discourse_columns(table, names or {}):
        names = {**(names or {}), **better}
        table = tables.read(source, COLUMNS, names, advice=_ADVICE, progress=progress)
    if links.is_discourse(table) and is_text(numbers := table["comment_id"]):
        row = pc.index(pc.match_substring_regex(numbers, r"^[1-9]\d*$"), False).as_py()
        raise InputError(
            f"{table.where(max(row, 0))}: {numbers[row].as_py()!r:.40} is not a post's number. "
            "Correct it, or remove the row."
        )
    if not len(table):
        return dataclasses.replace(Forest.from_parents([]), reading=Reading())
    authors, author_ids = _numbered(table, "author")
    groups, group_ids = _numbered(table, "group")
    found = links.resolve(table, _keys(table), parentless)
    depths, tops = trace(found.parent_rows)
    thread_ids, threads = _rank_threads(table, found, depths, tops)
    ids = _own_ids(table)
    times, remarks = _times(table, is_text(ids))
    dated = not remarks
    _discard(table, "time")
    rows, sizes, parents, reading = assemble(found.parent_rows, depths, threads, times, ids)
    if not reading.comments and reading.dropped_share:
        raise InputError(
            f"{table.name}: no comment leads back to a story. Include the stories' own rows, or "
            "name the column that says which thread a comment is in: --column thread_id=HEADER."
        )
    remarks += found.remarks
    empty = int((threads[found.is_story] < 0).sum())
    if groups is not None:
        # A story's own row has the last word, and then its earliest comment.
        best_last: Any = np.concatenate((rows[::-1], np.flatnonzero(found.is_story)))
        chosen = _last_given(groups[best_last], threads[best_last], len(sizes))
        group_ids = np.array([*map(str, group_ids), "(none)"], object)[chosen]
    return Forest(
        sizes,
        parents,
        authors=None if authors is None else authors[rows],
        times=times[rows] if dated else None,
        ids=thread_ids,
        groups=group_ids,
        author_ids=author_ids,
        comment_ids=pa.chunked_array([ids.take(part) for part in np.array_split(rows, 32)]),
        reading=dataclasses.replace(
            reading, repeats=found.repeats, empty_threads=empty, remarks=remarks
        ),
    )


def _discourse_columns(table: tables.Table, named: Mapping[str, str | int]) -> dict[str, str]:
    """Discourse's replies point at post numbers within a topic, not at the ids beside them."""
    better, headers = {}, {key: normalized(header) for key, header in table.headers.items()}
    if links.is_discourse(table):
        guessed = "comment_id" not in named and headers["comment_id"] != "postnumber"
        if guessed or headers["comment_id"] in ("id", "postid"):
            better["comment_id"] = "post_number"
        if headers.get("thread_id") == "postid":
            better["thread_id"] = "topic_id"
    return better


def _numbered(table: tables.Table, name: str) -> tuple[Rows | None, Any]:
    if name not in table:
        return None, None
    (codes,), ids = tables.number_ids(table[name])
    _discard(table, name)
    return codes.copy(), ids


def _discard(table: tables.Table, *names: str) -> None:
    """Columns of long ids are most of the memory, so each goes as soon as it can."""
    for name in names:
        table.columns.pop(name, None)
    pa.default_memory_pool().release_unused()


def _keys(table: tables.Table) -> Identifiers:
    keys = Identifiers.of(table)
    if "thread_id" in table:  # otherwise it is the parents that name the threads
        _discard(table, "parent_id")
    return keys


def _own_ids(table: tables.Table) -> pa.Array:
    """The comments' ids in one piece."""
    chunks, pieces = table["comment_id"].chunks, []
    kind = pa.large_string() if is_text(chunks[0]) else pa.int64()
    while chunks:  # a few at a time, since they share their pages of memory with the other ids
        _discard(table, "comment_id", "parent_id", "thread_id")
        pieces.append(pa.concat_arrays([unprefixed(chunk).cast(kind) for chunk in chunks[:16]]))
        del chunks[:16]
    return pa.concat_arrays(pieces)


def _times(table: tables.Table, text_ids: bool) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """What to order comments by, and what was assumed if it is not their times."""
    if "time" in table and not np.isnan(table["time"]).all():
        return table["time"], ()
    remark = (
        "No times were found, so comments were taken to be in the order of their {}. "
        "If there are times, name their column: --column time=HEADER."
    )
    if text_ids:
        return np.arange(float(len(table))), (remark.format("rows"),)
    return np.zeros(len(table)), (remark.format("ids"),)


def _rank_threads(
    table: tables.Table, found: links.Links, depths: Rows, tops: Rows
) -> tuple[NDArray[Any], Rows]:
    """The ids of the threads that have comments, in order, and each row's place in that or -1."""
    at_top = np.flatnonzero(depths == 1)
    codes, keys = pd.factorize(found.stories[at_top])
    # Threads are coded as they first appear, so those rows name them in the order of their codes.
    opens = np.zeros(len(depths), bool)
    opens[at_top] = np.diff(np.maximum.accumulate(codes), prepend=-1)
    named = table["thread_id" if "thread_id" in table else "parent_id"].filter(opens)
    if named.null_count:  # the thread of a row that names none is that row's own
        named = pc.coalesce(
            named.cast(pa.string()), table["comment_id"].filter(opens).cast("string")
        )
    ids = unprefixed(named.combine_chunks())
    order = order_of_ids(ids)
    ranks = np.full(len(depths), -1, np.int32)
    ranks[at_top] = np.argsort(order)[codes]
    ranks = np.where(depths > 0, ranks[tops], np.int32(-1))
    ranks[found.is_story] = pd.Index(keys[order]).get_indexer(found.stories[found.is_story])
    return np.asarray(ids.take(order)), ranks


def _last_given(groups: Rows, threads: Rows, count: int) -> Rows:
    """For each thread, the last of its rows' groups that is not blank, or -1."""
    given = np.flatnonzero((groups >= 0) & (threads >= 0))
    last = np.full(count, -1)
    np.maximum.at(last, threads[given], given)
    return np.append(groups, -1)[last]
