"""The one calendar of the crowd's events, in order of (time, kind, id)."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.site.kernel.pools import Pool, doubled, enlarged, give_back
from simsocial.structs import Struct, make_room

# The kinds of event, in the order in which they go when times are tied.
CLOSING, EXPIRY, NEW_SLOT, SUBMISSION, VISIT, CHECK, RETURN = range(7)
KINDS = 7

ENTRY = np.dtype([("time", "f8"), ("id", "i8"), ("user", "i8")], align=True)
CHECK_DUE = np.dtype([("time", "f8"), ("user", "i4")])
SLOT = np.dtype([("block", "i4"), ("order", "i4"), ("checks", "i4")])

SLOTS_AN_HOUR = 64
SLOTS = 4096


class Heap(Struct):
    """Entries, the earliest first."""

    size: int
    entries: Annotated[NDArray, ENTRY]

    def __init__(self) -> None:
        super().__init__(entries=np.empty(256, ENTRY))

    def grow(self, needed: int) -> None:
        self.entries = enlarged(self.entries, 2 * needed, self.size, "Lower users.count.")


class Waiting(Pool):
    items: Annotated[NDArray, CHECK_DUE]


class Calendar(Struct):
    """When the next event of each kind is due, and the checks and returns that follow.

    Millions of checks can be waiting, and a heap of them all would be slow. So each waits in a
    block for its slot of time, on a wheel, and only the present slot's checks are in the heap.
    """

    due: Annotated[NDArray, np.float64]  # by kind
    returns: Heap
    checks: Heap
    slot: int
    wheel: Annotated[NDArray, SLOT]
    waiting: Waiting

    def __init__(self, users: int) -> None:
        super().__init__(
            due=np.full(KINDS, math.inf),
            returns=Heap(),
            checks=Heap(),
            wheel=np.zeros(SLOTS, SLOT),
            waiting=Waiting(CHECK_DUE, 2 * users),
        )
        self.due[NEW_SLOT] = 1 / SLOTS_AN_HOUR


@inline
def next_kind(calendar: Calendar) -> int:
    """The kind of the next event."""
    first, time = 0, calendar.due[0]
    for kind in range(1, KINDS):
        first = kind if calendar.due[kind] < time else first
        time = min(time, calendar.due[kind])
    return first


@inline
def add_check(calendar: Calendar, time: float, user: int) -> None:
    """Enter a user's next check of her friends page. She has at most one."""
    number = int(time * SLOTS_AN_HOUR)
    if number <= calendar.slot:
        calendar.due[CHECK] = push(calendar.checks, time, user, user)
    else:
        slot = calendar.wheel[number & (SLOTS - 1)]
        if slot.checks + 1 >= 1 << slot.order:
            slot.block, slot.order = doubled(calendar.waiting, slot.block, slot.order, slot.checks)
        check = calendar.waiting.items[slot.block + slot.checks]
        check.time, check.user = time, user
        slot.checks += 1


@jit
def start_slot(calendar: Calendar) -> None:
    """Move the next slot's checks to the heap. Those for a later turn of the wheel wait on."""
    calendar.slot += 1
    calendar.due[NEW_SLOT] = (calendar.slot + 1) / SLOTS_AN_HOUR
    slot = calendar.wheel[calendar.slot & (SLOTS - 1)]
    block, order, checks = slot.block, slot.order, slot.checks
    slot.order = slot.checks = 0
    for i in range(block, block + checks):
        add_check(calendar, calendar.waiting.items[i].time, calendar.waiting.items[i].user)
    give_back(calendar.waiting, block, order)


@inline
def _precedes(time: float, id_: int, entry: Any) -> bool:
    return (time < entry.time) | ((time == entry.time) & (id_ < entry.id))


@inline
def push(heap: Heap, time: float, id_: int, user: int) -> float:
    """Add an entry, and give the earliest time in the heap."""
    if heap.size == len(heap.entries):
        make_room(heap, heap.size + 1)
    entries, place = heap.entries, heap.size
    heap.size += 1
    while place and _precedes(time, id_, entries[(place - 1) >> 1]):
        entries[place] = entries[(place - 1) >> 1]
        place = (place - 1) >> 1
    entries[place].time, entries[place].id, entries[place].user = time, id_, user
    return entries[0].time


@inline
def pop(heap: Heap) -> tuple[int, int, float]:
    """Take the earliest entry. Gives its id, its user, and the earliest time that is left."""
    heap.size -= 1
    entries, size = heap.entries, heap.size
    id_, user, last = entries[0].id, entries[0].user, entries[size]
    place, child = 0, 1
    while child < size:
        child += _precedes(entries[child + 1].time, entries[child + 1].id, entries[child])
        if child == size or _precedes(last.time, last.id, entries[child]):
            break
        entries[place] = entries[child]
        place, child = child, 2 * child + 1
    entries[place] = last
    return id_, user, entries[0].time if size else math.inf
