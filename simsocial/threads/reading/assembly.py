"""From rows that point at their parents, in any order and with faults, to whole threads."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial.jit import jit
from simsocial.words import count, percent

Rows = NDArray[np.int32]
Times = NDArray[np.float64]

STORY, MISSING, IGNORED = -1, -2, -3
"""What stands for a parent's row: the story; a comment that is not there; a row to pass over."""
_ORPHAN, _UNDER_ORPHAN, _IN_CYCLE, _VISITING = -1, -2, -3, -4  # in place of a depth


@dataclasses.dataclass(frozen=True)
class Reading:
    """What was read, and how each fault in it was treated."""

    threads: int = 0
    comments: int = 0
    empty_threads: int = 0
    """Stories without a comment, left out."""
    repeats: int = 0
    """Rows with an id already seen in the thread, dropped."""
    orphans: int = 0
    """Comments whose parent is missing, dropped."""
    under_orphans: int = 0
    """Their descendants, dropped with them."""
    in_cycles: int = 0
    """Comments that are their own ancestors, and their descendants, dropped."""
    early_replies: int = 0
    """Replies dated before their parents, moved to just after them."""
    undated: int = 0
    """Comments with a blank time, placed just after their parents."""
    anonymous: int = 0
    """Comments without a named author. No two count as by one person."""
    remarks: tuple[str, ...] = ()
    """What had to be assumed."""
    incomplete_threads: int = 0
    """Threads of which the files themselves show that they lack comments."""
    absent: int = 0
    """The fewest comments that those lack."""

    @property
    def dropped_share(self) -> float:
        """The share of distinct comments that could not be traced to a story."""
        lost = self.orphans + self.under_orphans + self.in_cycles
        return lost / max(lost + self.comments, 1)

    @property
    def absent_share(self) -> float:
        """The least share of the threads' comments that is missing, by the files' own word."""
        return self.absent / max(self.absent + self.comments, 1)

    def cautions(self) -> list[str]:
        """The warning, if enough is known to be missing to matter to a fit."""
        if self.absent_share <= 0.01:
            return []
        return [
            f"The threads are incomplete: at least {percent(self.absent_share)} of their comments "
            "are missing. Missing comments are seldom a random sample, so expect the fit to be "
            "biased. Its intervals do not allow for that."
        ]

    def sentences(self) -> list[str]:
        """All of it in words, leaving out the faults that did not occur."""
        treatments = [
            (self.empty_threads, "story", "stories", "Left out {} without a comment."),
            (self.repeats, "row", None, "Dropped {} repeating an earlier row's id."),
            (self.orphans, "comment", None, "Dropped {} whose parent is missing."),
            (self.under_orphans, "comment", None, "Dropped {} descended from those."),
            (self.in_cycles, "comment", None, "Dropped {} in or under a circle of replies."),
            (
                self.early_replies,
                "reply",
                "replies",
                "Moved {} dated too early to follow the parent.",
            ),
            (self.undated, "comment", None, "Placed {} without a time just after the parent."),
            (self.anonymous, "comment", None, "Took {} as anonymous, each by a different person."),
        ]
        return [
            f"Read {count(self.comments, 'comment')} in {count(self.threads, 'thread')}.",
            *(text.format(count(n, one, many)) for n, one, many, text in treatments if n),
            *self.remarks,
        ]

    def __str__(self) -> str:
        return " ".join(self.sentences())


class Assembled(NamedTuple):
    """The rows that were kept, thread by thread in order of writing, and what they answer."""

    rows: Rows
    sizes: NDArray[np.int64]
    parents: Rows
    reading: Reading


def chunk_ranges(rows: int) -> list[tuple[int, int]]:
    """Runs of rows short enough for a compiled call to hear Ctrl-C."""
    return [(start, min(start + 500_000, rows)) for start in range(0, rows, 500_000)]


def trace(parent_rows: Rows) -> tuple[Rows, Rows]:
    """Each row's depth, which is below 1 if it leads to no story, and its ancestor of depth 1."""
    depths, tops, path = (np.zeros(len(parent_rows), np.int32) for _ in range(3))
    for first, last in chunk_ranges(len(parent_rows)):
        _trace(parent_rows, depths, tops, path, first, last)
    return depths, tops


def assemble(
    parent_rows: Rows, depths: Rows, threads: Rows, times: Times, ids: pa.Array
) -> Assembled:
    """Put the traced rows in order: by thread, time and id, but never before their parents."""
    rows = np.flatnonzero(depths > 0).astype(np.int32)
    undated = int(np.isnan(times)[rows].sum())
    rows = _sorted_by(threads, rows[np.argsort(_comparable(times, rows))])
    _order_ties(rows, threads, _comparable(times, rows), ids)

    sizes = np.bincount(threads[rows])
    ordered, parents = np.empty_like(rows), np.empty_like(rows)
    lists = np.zeros((3, len(parent_rows)), np.int32)
    work = np.zeros(len(sizes), np.int32), np.cumsum(sizes) - sizes, lists
    early = sum(
        _place(rows, threads, parent_rows, times, ordered, parents, *work, first, last)
        for first, last in chunk_ranges(len(rows))
    )
    faults = np.bincount(-depths[depths < 0], minlength=4).tolist()
    reading = Reading(
        threads=len(sizes),
        comments=len(rows),
        orphans=faults[-_ORPHAN],
        under_orphans=faults[-_UNDER_ORPHAN],
        in_cycles=faults[-_IN_CYCLE],
        early_replies=early,
        undated=undated,
    )
    return Assembled(ordered, sizes, parents, reading)


def _comparable(times: Times, rows: Rows) -> Times:
    return np.fmax(times[rows], -np.inf)  # a blank time is the earliest


def _sorted_by(ranks: NDArray[np.integer], rows: NDArray[Any]) -> NDArray[Any]:
    """A stable sort of rows. Sorting packed numbers is many times faster than a stable argsort."""
    packed = ranks[rows].astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(rows), dtype=np.int32)
    packed.sort()
    packed &= 2**32 - 1
    return rows[packed]


def _order_ties(rows: Rows, threads: Rows, times: Times, ids: pa.Array) -> None:
    same = np.zeros(len(rows) + 1, bool)
    same[1:-1] = (times[1:] == times[:-1]) & (np.diff(threads[rows]) == 0)
    in_tie = same[:-1] | same[1:]
    tied, runs = rows[in_tie], np.cumsum(~same[:-1][in_tie], dtype=np.int32)
    rows[in_tie] = tied[order_of_ids(ids.take(tied), within=runs)]


def order_of_ids(ids: pa.Array, within: Rows | None = None) -> NDArray[np.uint64]:
    """The order in which a site gives ids out: numbers by value, text by length and then letter."""
    keys: dict[str, Any] = {} if within is None else {"run": within}
    if not pa.types.is_integer(ids.type):
        keys["length"] = pc.binary_length(ids)
    batch = pa.record_batch(keys | {"id": ids})
    return np.asarray(pc.sort_indices(batch, [(key, "ascending") for key in batch.column_names]))


@jit
def _trace(parent_rows: Rows, depths: Rows, tops: Rows, path: Rows, first: int, last: int) -> None:
    """Climb from each row to one already settled, then settle the path on the way back."""
    for start in range(first, last):
        if parent_rows[start] == IGNORED:
            continue
        row, length = start, 0
        while row >= 0 and depths[row] == 0:
            depths[row], path[length] = _VISITING, row
            row, length = parent_rows[row], length + 1
        for step in range(length - 1, -1, -1):
            row = path[step]
            parent = parent_rows[row]
            if parent < 0:
                depths[row], tops[row] = 1 if parent == STORY else _ORPHAN, row
            elif depths[parent] > 0:
                depths[row], tops[row] = depths[parent] + 1, tops[parent]
            else:
                depths[row] = _UNDER_ORPHAN if depths[parent] >= _UNDER_ORPHAN else _IN_CYCLE


@jit
def _place(
    rows: Rows,
    threads: Rows,
    parent_rows: Rows,
    times: Times,
    ordered: Rows,
    parents: Rows,
    places: Rows,
    starts: NDArray[np.int64],
    lists: Rows,
    first: int,
    last: int,
) -> int:
    """Number the comments of each thread. One that comes before its parent waits for it.

    `places` counts those numbered in each thread. `lists` holds each row's number, the head of the
    linked list of rows that wait for it, and its own next in such a list, all counted from 1.
    Returns how many comments are dated before their parents.
    """
    number, waiting, following = lists[0], lists[1], lists[2]
    early = 0
    for row in rows[first:last]:
        parent, thread = parent_rows[row], threads[row]
        if parent >= 0 and number[parent] == 0:
            early += times[row] < times[parent]
            following[row], waiting[parent] = waiting[parent], row + 1
            continue
        ready = row + 1
        while ready:
            comment, ready = ready - 1, following[ready - 1]
            parent, place = parent_rows[comment], starts[thread] + places[thread]
            ordered[place], parents[place] = comment, number[parent] if parent >= 0 else 0
            places[thread] += 1
            number[comment] = places[thread]
            # Moving a list reverses it, which restores the order in which its rows came.
            child = waiting[comment]
            while child:
                after = following[child - 1]
                following[child - 1], ready, child = ready, child, after
    return early
