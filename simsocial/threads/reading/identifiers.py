"""The ids of comments, parents and threads as 64-bit keys, and finding a row by its key.

A number is its own key. Text is hashed into one: texts of up to 8 bytes never share a key, and
two longer ones do so with a chance of 2^-64. Numbering ten million texts exactly, as
`tables.number_ids` would, takes ten times as long and a gigabyte more.
"""

import dataclasses
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.jit import jit
from simsocial.streams import below, draw
from simsocial.threads.reading.assembly import MISSING, Rows, chunk_ranges

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]

BLANK = np.iinfo(np.int64).min
NO_PARENT = ("0", "-1", "None", "none", "NULL", "null", "NaN", "nan", "NA", "N/A", "\\N")
"""The ways to write that a row answers no other."""


@dataclasses.dataclass(frozen=True)
class Identifiers:
    """A table's id columns as keys, and what Reddit's prefixes said of each row."""

    own: Keys
    parent: Keys
    thread: Keys | None
    is_story: Mask
    answers_story: Mask
    answers_comment: Mask
    none: Keys
    """The keys of the ways to write "no parent"."""
    one: int
    """The key of the id 1."""

    @classmethod
    def of(cls, table: tables.Table) -> "Identifiers":
        """The keys of a table. If one column of ids is text, all are taken as text."""
        own, parent = table["comment_id"], table["parent_id"]
        columns = [own, parent, *([table["thread_id"]] if "thread_id" in table else [])]
        if any(map(is_text, columns)):
            *keys, fixed = map(_text_keys, [*columns, pa.chunked_array([("1", *NO_PARENT)])])
        else:
            keys = [np.require(column.fill_null(BLANK), requirements="W") for column in columns]
            fixed = np.array([1, 0, -1])
        marks = _starts(own, "t3_"), _starts(parent, "t3_"), _starts(parent, "t1_")
        return cls(keys[0], keys[1], keys[2] if keys[2:] else None, *marks, fixed[1:], fixed[0])

    def says_none(self, keys: Keys) -> Mask:
        return np.logical_or.reduce([keys == key for key in self.none])


def is_text(ids: Any) -> bool:
    return not pa.types.is_integer(ids.type)


def _starts(ids: Any, prefix: str) -> Mask:
    if not is_text(ids):
        return np.zeros(len(ids), bool)
    return np.array(pc.starts_with(ids, prefix).fill_null(False), bool)


def unprefixed(ids: pa.Array) -> pa.Array:
    """Ids without Reddit's marks of a comment and of a story."""
    if not is_text(ids):
        return ids
    marked = pc.or_(pc.starts_with(ids, "t1_"), pc.starts_with(ids, "t3_"))
    if not marked.true_count:
        return ids
    stripped = pc.binary_replace_slice(ids, 0, 3, "")
    return pc.if_else(marked, stripped, ids) if marked.false_count else stripped


def _text_keys(ids: pa.ChunkedArray) -> Keys:
    keys, start = np.empty(len(ids), np.int64), 0
    for chunk in ids.chunks:
        text = unprefixed(chunk).cast(pa.string()).fill_null("")
        _, ends, utf8 = text.buffers()
        part, start = keys[start : start + len(text)], start + len(text)
        # Copies, since numba would compile afresh for buffers that are read-only.
        ends = np.frombuffer(ends, np.int32, len(text) + 1, 4 * text.offset).copy()
        _hash(np.frombuffer(utf8, np.uint8).copy(), ends, part)
    return keys


@jit
def _hash(utf8: NDArray[np.uint8], ends: Rows, keys: Keys) -> None:
    """Mix each text into its key, 8 bytes at a time. `draw` maps one word to one key."""
    for row in range(len(keys)):
        key, start, end = 0, ends[row], ends[row + 1]
        for first in range(start, end, 8):
            word = 0
            for place in range(first, min(first + 8, end)):
                word = word << 8 | utf8[place]
            key = draw(key, word)
        keys[row] = key if end > start else BLANK


def look_up(ids: Identifiers, is_story: Mask) -> tuple[Rows, Rows]:
    """Within its thread, the first row with each row's id, and with its parent's or MISSING."""
    rows = len(ids.own)
    thread = np.zeros(rows, np.int64) if ids.thread is None else ids.thread
    # Reddit numbers stories and comments apart, so one id can be both.
    kinds = is_story & ids.answers_story.any()
    slots = np.full(2 * rows + 1, MISSING, np.int32)
    first_rows, parent_rows = np.empty(rows, np.int32), np.empty(rows, np.int32)
    index = slots, ids.own, thread, kinds
    for first, last in chunk_ranges(rows):
        _find(*index, ids.own, kinds, True, first_rows, first, last)
    for first, last in chunk_ranges(rows):
        _find(*index, ids.parent, ids.answers_story, False, parent_rows, first, last)
    return first_rows, parent_rows


@jit
def _find(
    slots: Rows,
    own: Keys,
    thread: Keys,
    kinds: Mask,
    wanted: Keys,
    wanted_kinds: Mask,
    enter: bool,
    found: Rows,
    first: int,
    last: int,
) -> None:
    """Open addressing, with rows in the slots: a tenth of the memory of a general hash table."""
    for row in range(first, last):
        slot = below(draw(thread[row], 0), wanted[row], len(slots))
        while slots[slot] != MISSING:
            other = slots[slot]
            same_id = own[other] == wanted[row]
            if same_id and thread[other] == thread[row] and kinds[other] == wanted_kinds[row]:
                break
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if enter and slots[slot] == MISSING:
            slots[slot] = row
        found[row] = slots[slot]
