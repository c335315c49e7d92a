"""Appointments, and a heap that gives the earliest."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline
from simsocial.site.engine.pools import enlarged
from simsocial.structs import Struct, make_room

# A user's check of her friends page, or her return to a thread because of a reply. A check has
# story -1, and so comes first.
APPOINTMENT = np.dtype([("time", "f8"), ("story", "i4"), ("comment", "i4"), ("user", "i4")])


class Appointments(Struct):
    """Some appointments, in an array that grows."""

    size: int
    items: Annotated[NDArray, APPOINTMENT]

    def __init__(self) -> None:
        super().__init__(items=np.empty(256, APPOINTMENT))

    def grow(self, needed: int) -> None:
        self.items = enlarged(self.items, 2 * needed, self.size, "Lower users.count.")


class Heap(Appointments):
    """The earliest first."""


@inline
def earliest(heap: Heap) -> float:
    """The time of a heap's first appointment."""
    return heap.items[0].time if heap.size else math.inf


@inline
def pop(heap: Heap) -> tuple[int, int, int]:
    """Take a heap's first appointment. Gives its user, story and comment."""
    heap.size -= 1
    items, size = heap.items, heap.size
    taken, last = (items[0].user, items[0].story, items[0].comment), items[size]
    place, child = 0, 1
    while child < size:
        right = items[child + 1]
        child += precedes(right.time, right.story, right.user, items[child])
        if child == size or precedes(last.time, last.story, last.user, items[child]):
            break
        items[place] = items[child]
        place, child = child, 2 * child + 1
    items[place] = last
    return taken


@inline
def push(heap: Heap, time: float, user: int, story: int, comment: int) -> None:
    """Add an appointment to a heap."""
    if heap.size == len(heap.items):
        make_room(heap, heap.size + 1)
    place = heap.size
    heap.size += 1
    while place and precedes(time, story, user, heap.items[(place - 1) >> 1]):
        heap.items[place] = heap.items[(place - 1) >> 1]
        place = (place - 1) >> 1
    entry = heap.items[place]
    entry.time, entry.user, entry.story, entry.comment = time, user, story, comment


@inline
def precedes(time: float, story: int, user: int, entry: Any) -> bool:
    """Whether an appointment goes before an entry."""
    if time == entry.time:
        return (story << 32) + user < (entry.story << 32) + entry.user
    return time < entry.time
