"""From a table whose rows have found their parents, to a forest."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.threads.forest import Forest
from simsocial.threads.reading import links
from simsocial.threads.reading.assembly import IGNORED, Reading, Rows, assemble, order_of_ids, trace
from simsocial.threads.reading.identifiers import is_text, unprefixed
from simsocial.words import count, listing


def forest_of(
    table: tables.Table, resolve: Callable[[], links.Links], no_story: str, fetch: str = ""
) -> Forest:
    """The threads in a table, which is emptied to save memory.

    `no_story` is the advice if no comment leads to a story, and `fetch` if comments are missing.
    """
    if not len(table):
        return dataclasses.replace(Forest.from_parents([]), reading=Reading())
    authors, author_ids = _numbered(table, "author")
    groups, group_ids = _numbered(table, "group")
    found = resolve()
    depths, tops = trace(found.parent_rows)
    thread_ids, threads = _rank_threads(table, found, depths, tops)
    ids = _own_ids(table)
    times, remarks = _times(table, is_text(ids))
    dated = not remarks
    discard(table, "time")
    rows, sizes, parents, reading = assemble(found.parent_rows, depths, threads, times, ids)
    if not reading.comments and reading.dropped_share:
        raise InputError(f"{table.name}: no comment leads back to a story. {no_story}")
    absent = _absent(found, threads, sizes)
    remarks = _on_absent(table, found, threads, absent, thread_ids, fetch) + remarks + found.remarks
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
            reading,
            repeats=found.repeats,
            empty_threads=empty,
            remarks=remarks,
            incomplete_threads=int((absent > 0).sum()),
            absent=int(absent.sum()),
        ),
    )


def with_remarks(forest: Forest, *remarks: str, **counts: Any) -> Forest:
    """A forest whose reading has some more to say."""
    assert forest.reading is not None
    said = (*forest.reading.remarks, *filter(None, remarks))
    return dataclasses.replace(
        forest, reading=dataclasses.replace(forest.reading, remarks=said, **counts)
    )


def _numbered(table: tables.Table, name: str) -> tuple[Rows | None, Any]:
    if name not in table:
        return None, None
    (codes,), ids = tables.number_ids(table[name])
    discard(table, name)
    return codes.copy(), ids


def discard(table: tables.Table, *names: str) -> None:
    """Columns of long ids are most of the memory, so each goes as soon as it can."""
    for name in names:
        table.columns.pop(name, None)
    pa.default_memory_pool().release_unused()


def _own_ids(table: tables.Table) -> pa.Array:
    """The comments' ids in one piece."""
    chunks, pieces = table["comment_id"].chunks, []
    kind = pa.large_string() if is_text(chunks[0]) else pa.int64()
    while chunks:  # a few at a time, since they share their pages of memory with the other ids
        discard(table, "comment_id", "parent_id", "thread_id")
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
    apart = found.is_story  # and the stubs, which are no comments either
    if found.absent is not None:
        apart = apart | (found.absent > 0) & (found.parent_rows == IGNORED)
    ranks[apart] = pd.Index(keys[order]).get_indexer(found.stories[apart])
    return np.asarray(ids.take(order)), ranks


def _last_given(groups: Rows, threads: Rows, count: int) -> Rows:
    """For each thread, the last of its rows' groups that is not blank, or -1."""
    given = np.flatnonzero((groups >= 0) & (threads >= 0))
    last = np.full(count, -1)
    np.maximum.at(last, threads[given], given)
    return np.append(groups, -1)[last]


def _absent(found: links.Links, threads: Rows, sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The fewest comments that each thread lacks: by its total, or by the gaps in its rows."""
    totals, gaps = np.zeros((2, len(sizes) + 1), np.int64)  # the last place is that of no thread
    if found.totals is not None:
        np.maximum.at(totals, threads, found.totals.astype(np.int64))
    if found.absent is not None:
        np.add.at(gaps, threads, found.absent.astype(np.int64))
    return np.maximum(totals[:-1] - sizes, gaps[:-1])


def _on_absent(
    table: tables.Table,
    found: links.Links,
    threads: Rows,
    absent: NDArray[np.int64],
    ids: NDArray[Any],
    fetch: str,
) -> tuple[str, ...]:
    """What to say of incomplete threads, and of stories whose comments are all missing."""
    said, bare = [], found.is_story & (threads < 0)
    counts = [each[bare] for each in (found.absent, found.totals) if each is not None]
    unfetched = int((np.max(counts, axis=0) > 0).sum()) if counts else 0
    if unfetched and not len(ids):
        raise InputError(
            f"{table.name}: holds {count(int(bare.sum()), 'story', 'stories')} but none of "
            f"{'their' if bare.sum() > 1 else 'its'} comments. {fetch}".strip()
        )
    if incomplete := int((absent > 0).sum()):
        worst = [f"{ids[each]!s:.80}" for each in np.argsort(-absent, kind="stable")[:3]]
        which = f"{incomplete:,} of the {len(ids):,} threads {'are' if incomplete > 1 else 'is'}"
        said.append(
            f"{'The thread is' if len(ids) == 1 else which} incomplete: at least "
            f"{count(int(absent.sum()), 'comment')} that the files count or refer to "
            f"{'are' if absent.sum() > 1 else 'is'} missing, whether deleted, hidden or not fetched"
            + (
                f", {'above all ' * (incomplete > 3)}in {listing(worst[:incomplete])}"
                * (len(ids) > 1)
            )
            + "."
        )
    if unfetched:
        said.append(
            f"Of the stories left out, {unfetched:,} had comments that are not in the files."
        )
    return (*said, fetch) if said and fetch else tuple(said)
