"""The ids of comments, parents and threads as 64-bit keys, and finding a row by its key.

Keys sort as a site gives ids out: numbers by value, and text by length and then by letter.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.jit import jit
from simsocial.streams import below, draw
from simsocial.threads.assembly import MISSING, Rows, strides

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]
Spelling = Callable[[Keys], pa.Array]

BLANK = np.iinfo(np.int64).min
_NONE = ("0", "-1", "None", "none", "NULL", "null", "NaN", "nan", "NA", "N/A", "\\N")


@dataclasses.dataclass(frozen=True)
class Identifiers:
    """A table's id columns as keys, and what Reddit's prefixes said of each row."""

    own: Keys
    parent: Keys
    thread: Keys | None
    is_story: Mask
    answers_story: Mask
    answers_comment: Mask
    are_text: bool
    """Whether the comments' own ids are text, whose order may mean nothing."""
    none: Keys
    """The keys of the ways to write "no parent"."""
    spell: Spelling
    """The ids that some keys stand for."""

    @classmethod
    def taken_from(cls, table: tables.Table) -> "Identifiers":
        """The keys of a table, which gives up its id columns to save memory."""
        own, parent = table["comment_id"], table["parent_id"]
        marks = _starts(own, "t3_"), _starts(parent, "t3_"), _starts(parent, "t1_"), _is_text(own)
        del own, parent
        names = [name for name in ("comment_id", "parent_id", "thread_id") if name in table]
        columns = [_unprefixed(table.columns.pop(name)) for name in names]
        if not any(map(_is_text, columns)):
            keys = [np.require(column.fill_null(BLANK), requirements="W") for column in columns]
            keys, spell = [*keys, np.array([0, -1])], pa.array
        else:
            columns = [each.cast(pa.string()) for each in (*columns, pa.chunked_array([_NONE]))]
            longest = max(pc.max(pc.binary_length(each)).as_py() or 0 for each in columns)
            keys, spell = _by_bytes(columns) if longest <= 8 else _by_rank(columns)
        pa.default_memory_pool().release_unused()
        return cls(keys[0], keys[1], keys[2] if len(names) > 2 else None, *marks, keys[-1], spell)

    def says_none(self, keys: Keys) -> Mask:
        return np.logical_or.reduce([keys == key for key in self.none])


def _is_text(ids: Any) -> bool:
    return not pa.types.is_integer(ids.type)


def _starts(ids: Any, prefix: str) -> Mask:
    if not _is_text(ids):
        return np.zeros(len(ids), bool)
    return np.array(pc.starts_with(ids, prefix).fill_null(False), bool)


def _unprefixed(ids: Any) -> Any:
    if not _is_text(ids):
        return ids
    chunks = ids.chunks
    for place, chunk in enumerate(chunks):
        marked = pc.or_(pc.starts_with(chunk, "t1_"), pc.starts_with(chunk, "t3_"))
        if marked.true_count:
            chunks[place] = pc.if_else(marked, pc.binary_replace_slice(chunk, 0, 3, ""), chunk)
    return pa.chunked_array(chunks, ids.type)


def _by_bytes(columns: list[Any]) -> tuple[list[Keys], Spelling]:
    """Text of up to 8 bytes, such as Reddit's ids, is its own key. This empties `columns`."""

    def pack(text: pa.Array) -> Keys:
        padded = pc.ascii_lpad(text, 8, "\0").cast(pa.binary(8)).view(pa.int64())
        return np.where(text.is_valid(), np.asarray(padded.fill_null(0)).byteswap(), BLANK)

    def spell(keys: Keys) -> pa.Array:
        padded = pa.array(np.where(keys == BLANK, 0, keys).byteswap()).view(pa.binary(8))
        return pc.ascii_ltrim(padded.cast(pa.binary()).cast(pa.string()), "\0")

    keys = []
    while columns:
        keys.append(np.concatenate([pack(chunk) for chunk in columns.pop(0).chunks]))
        pa.default_memory_pool().release_unused()
    return keys, spell


def _by_rank(columns: list[Any]) -> tuple[list[Keys], Spelling]:
    """Longer text is keyed by its place in the order of all ids."""
    encoded = pa.chunked_array(
        [part for each in columns for part in each.chunks]
    ).dictionary_encode()
    names = encoded.chunks[-1].dictionary
    sizes = pa.table({"length": pc.binary_length(names), "text": names})
    order = pc.sort_indices(sizes, [("length", "ascending"), ("text", "ascending")])
    ranks = np.full(len(names) + 1, BLANK)
    ranks[np.asarray(order)] = np.arange(len(names))
    keys = ranks[np.concatenate([chunk.indices.fill_null(-1) for chunk in encoded.chunks])]
    in_order = names.take(order)

    def spell(keys: Keys) -> pa.Array:
        return in_order.take(pa.array(keys, mask=keys == BLANK))

    return np.split(keys, np.cumsum([len(each) for each in columns])[:-1]), spell


def look_up(ids: Identifiers, is_story: Mask) -> tuple[Rows, Rows]:
    """Within its thread, the first row with each row's id, and with its parent's or MISSING."""
    rows = len(ids.own)
    thread = np.zeros(rows, np.int64) if ids.thread is None else ids.thread
    # Reddit numbers stories and comments apart, so one id can be both.
    kinds = is_story & ids.answers_story.any()
    slots = np.full(2 * rows + 1, MISSING, np.int32)
    first_rows, parent_rows = np.empty(rows, np.int32), np.empty(rows, np.int32)
    index = slots, ids.own, thread, kinds
    for first, last in strides(rows):
        _find(*index, ids.own, kinds, True, first_rows, first, last)
    for first, last in strides(rows):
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
