"""The one calendar of the crowd's events, in order of (time, kind, id)."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline
from simsocial.site.kernel.pools import enlarged
from simsocial.structs import Struct, make_room

# The kinds of event, in the order in which they go when times are tied.
CLOSING, EXPIRY, NEW_SLOT, SUBMISSION, VISIT, CHECK, RETURN = range(7)
KINDS = 7

ENTRY = np.dtype([("time", "f8"), ("id", "i8"), ("user", "i8")], align=True)
WAITING = np.dtype([("time", "f8"), ("next", "i8")], align=True)

SLOTS_AN_HOUR = 128
SLOTS = 8192


class Heap(Struct):
    """Entries, the earliest first."""

    size: int
    entries: Annotated[NDArray, ENTRY]

    def __init__(self) -> None:
        super().__init__(entries=np.empty(256, ENTRY))

    def grow(self, needed: int) -> None:
        self.entries = enlarged(self.entries, 2 * needed, self.size, "Lower users.count.")


class Calendar(Struct):
    """When the next event of each kind is due, and the checks and returns that follow.

    Millions of checks can be waiting, and a heap of them all would be slow. So each waits in a
    chain for its slot of time, on a wheel, and only the present slot's checks are in the heap.
    """

    due: Annotated[NDArray, np.float64]  # by kind
    returns: Heap
    checks: Heap
    slot: int
    wheel: Annotated[NDArray, np.int32]  # by slot: the first user of its chain, or -1
    waiting: Annotated[NDArray, WAITING]  # by user

    def __init__(self, users: int) -> None:
        super().__init__(
            due=np.full(KINDS, math.inf),
            returns=Heap(),
            checks=Heap(),
            wheel=np.full(SLOTS, -1, np.int32),
            waiting=np.empty(users, WAITING),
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
    slot = int(time * SLOTS_AN_HOUR)
    if slot <= calendar.slot:
        calendar.due[CHECK] = push(calendar.checks, time, user, user)
    else:
        place = slot & (SLOTS - 1)
        calendar.waiting[user].time, calendar.waiting[user].next = time, calendar.wheel[place]
        calendar.wheel[place] = user


@inline
def start_slot(calendar: Calendar) -> None:
    """Move the next slot's checks to the heap. Those for a later turn of the wheel wait on."""
    calendar.slot += 1
    calendar.due[NEW_SLOT] = (calendar.slot + 1) / SLOTS_AN_HOUR
    place = calendar.slot & (SLOTS - 1)
    user = int(calendar.wheel[place])
    calendar.wheel[place] = -1
    while user >= 0:
        following = calendar.waiting[user].next
        add_check(calendar, calendar.waiting[user].time, user)
        user = following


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
