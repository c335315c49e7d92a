"""Many small arrays that come and go, kept as blocks of one large array.

A block of order k holds 2^k items. Blocks that are given back are used again, so memory follows
the stories that are open, and not the length of the run.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial import buffers, memory
from simsocial.errors import InputError
from simsocial.jit import inline
from simsocial.structs import Setting, Struct, make_room

SMALLEST = 2  # the order of the smallest block
_MOST_ITEMS = 2**31 - 1  # blocks are found by 32-bit offsets
_ADVICE = "Lower users.count, stories.rate, stories.lifetime or stories.interest."


class Pool(Struct):
    """Subclasses declare `items`, with their dtype."""

    used: int
    largest: Setting[int]  # no block is longer than this, whatever its order
    free: Annotated[NDArray, np.int32]  # by order: the first free block, or -1
    words: Annotated[NDArray, np.int32]  # the items; a free block's first word names the next
    item_words: Setting[int]

    def __init__(self, dtype: Any, expected: int, largest: int = _MOST_ITEMS) -> None:
        super().__init__(
            largest=largest,
            free=np.full(32, -1, np.int32),
            item_words=np.dtype(dtype).itemsize // 4,
            items=np.empty(0, dtype),
        )
        self.grow(max(expected, 64))

    def grow(self, needed: int) -> None:
        if needed > _MOST_ITEMS:
            raise InputError(
                f"The open stories have reached more users than can be held. {_ADVICE}"
            )
        size = min(max(needed, 2 * self.used), _MOST_ITEMS)
        self.items: NDArray = enlarged(self.items, size, self.used, _ADVICE)
        self.words = self.items.view(np.int32)


def enlarged(array: NDArray, size: int, used: int, advice: str) -> NDArray:
    """A longer array with the same first `used` items. The rest takes no memory until written."""
    memory.require(used * array.itemsize, "To go on, the run", advice)
    longer = buffers.empty(size, array.dtype)
    longer[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # records copy slowly
    return longer


@inline
def take(pool: Pool, order: int) -> int:
    """The offset of a block, whose contents are left over from its last use."""
    offset = pool.free[order]
    if offset >= 0:
        pool.free[order] = pool.words[offset * pool.item_words]
        return offset
    end = pool.used + min(1 << order, pool.largest)
    if end > len(pool.items):
        make_room(pool, end)
    offset, pool.used = pool.used, end
    return offset


@inline
def give_back(pool: Pool, offset: int, order: int) -> None:
    """Free a block, which spoils its contents. Order 0 stands for no block."""
    if order:
        pool.words[offset * pool.item_words] = pool.free[order]
        pool.free[order] = offset


@inline
def doubled(pool: Pool, offset: int, order: int, used: int) -> tuple[int, int]:
    """Move a block's first `used` items to a block of the next order. Gives (offset, order)."""
    new_order = max(order + 1, SMALLEST)
    new = take(pool, new_order)
    for i in range(used):
        pool.items[new + i] = pool.items[offset + i]
    give_back(pool, offset, order)
    return new, new_order
