"""The one calendar of the crowd's events, in order of (time, kind, id)."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.site.engine.heap import (
    APPOINTMENT,
    Appointments,
    Heap,
    earliest,
    pop,
    precedes,
    push,
)
from simsocial.site.engine.pools import Pool, doubled, give_back
from simsocial.structs import Setting, Struct, make_room

# The kinds of event, in the order in which they go when times are tied.
TASK, CLOSING, EXPIRY, NEW_SLOT, SUBMISSION, VISIT, CHECK, RETURN = range(8)

SLOT = np.dtype([("block", "i4"), ("order", "i4"), ("count", "i4")])

_WHEEL_HOURS = 64
_PARTS = 2  # a slot is sorted into this many parts for each appointment
_MOST_MOVES = 32


class Waiting(Pool):
    items: Annotated[NDArray, APPOINTMENT]


class Queue(Appointments):
    """A slot's appointments in order. An entry that is never due follows the last."""

    first: int  # the next to be taken
    fetched: int  # how many have been prefetched
    starts: Annotated[NDArray, np.int32]  # scratch, for sorting

    def __init__(self) -> None:
        super().__init__()
        self.starts = np.empty(_PARTS * len(self.items), np.int32)
        self.items[0] = math.inf, 0, 0, 0

    def grow(self, needed: int) -> None:
        super().grow(needed)
        self.starts = np.empty(_PARTS * len(self.items), np.int32)


class Calendar(Struct):
    """When the next event of each kind is due, and all the appointments that follow.

    Millions can be waiting, and a heap of them all would be slow. So each waits in the block of
    its slot of time, on a wheel, and a slot is sorted when its time comes.
    """

    due: Annotated[NDArray, np.float64]  # by kind; due[CHECK] serves for returns too
    queue: Queue
    late: Heap  # those of the present slot that are not in the queue
    slot: int
    slots_an_hour: Setting[int]
    wheel: Annotated[NDArray, SLOT]
    waiting: Waiting

    def __init__(self, users: int) -> None:
        slots_an_hour = 8 if users < 2**18 else 16
        super().__init__(
            due=np.full(CHECK + 1, math.inf),
            queue=Queue(),
            late=Heap(),
            slots_an_hour=slots_an_hour,
            wheel=np.zeros(_WHEEL_HOURS * slots_an_hour, SLOT),
            waiting=Waiting(APPOINTMENT, 2 * users),
        )
        self.due[NEW_SLOT] = 1 / slots_an_hour


@inline
def next_kind(calendar: Calendar) -> int:
    """The kind of the next event. CHECK stands for any appointment."""
    due, first = calendar.due, TASK
    rare = min(min(due[TASK], due[CLOSING]), min(due[EXPIRY], due[NEW_SLOT]), due[SUBMISSION])
    if min(due[VISIT], due[CHECK]) < rare:
        return VISIT if due[VISIT] <= due[CHECK] else CHECK
    while due[first] != rare:
        first += 1
    return first


@inline
def add_appointment(calendar: Calendar, time: float, user: int, story: int, comment: int) -> None:
    """Enter a return, or a check (story -1)."""
    number = int(time * calendar.slots_an_hour)
    if number <= calendar.slot:
        push(calendar.late, time, user, story, comment)
        calendar.due[CHECK] = min(calendar.due[CHECK], time)
    else:
        slot = calendar.wheel[number & (len(calendar.wheel) - 1)]
        if slot.count + 1 >= 1 << slot.order:
            slot.block, slot.order = doubled(calendar.waiting, slot.block, slot.order, slot.count)
        entry = calendar.waiting.items[slot.block + slot.count]
        slot.count += 1
        entry.time, entry.user, entry.story, entry.comment = time, user, story, comment


@jit
def start_slot(calendar: Calendar) -> None:
    """Move the next slot's appointments to the queue. Those for a later turn of the wheel wait."""
    calendar.slot += 1
    calendar.due[NEW_SLOT] = (calendar.slot + 1) / calendar.slots_an_hour
    slot, queue = calendar.wheel[calendar.slot & (len(calendar.wheel) - 1)], calendar.queue
    if slot.count >= len(queue.items):
        make_room(queue, slot.count + 1)
    _sort_roughly(calendar, slot)
    _finish_sorting(calendar)
    queue.items[queue.size].time = math.inf
    if not slot.count:
        give_back(calendar.waiting, slot.block, slot.order)
        slot.order = 0
    queue.first = queue.fetched = 0
    calendar.due[CHECK] = min(queue.items[0].time, earliest(calendar.late))


@inline
def _sort_roughly(calendar: Calendar, slot: Any) -> None:
    """Move a slot's appointments to the queue, by a counting sort on small parts of its time."""
    queue, waiting = calendar.queue, calendar.waiting.items[slot.block : slot.block + slot.count]
    starts, parts = queue.starts, _PARTS * slot.count
    for part in range(parts + 1):
        starts[part] = 0
    for entry in waiting:
        starts[_part(calendar, entry.time, parts)] += 1
    total = 0
    for part in range(parts):
        starts[part], total = total, total + starts[part]
    queue.size, slot.count = total, 0
    for entry in waiting:
        part = _part(calendar, entry.time, parts)
        if part < parts:
            queue.items[starts[part]] = entry
            starts[part] += 1
        else:
            waiting[slot.count] = entry
            slot.count += 1


@inline
def _part(calendar: Calendar, time: float, parts: int) -> int:
    """Which part of the present slot a time lies in, or `parts` if it lies beyond."""
    return int(min(time * calendar.slots_an_hour - calendar.slot, 1.0) * parts)


@inline
def _finish_sorting(calendar: Calendar) -> None:
    """Sort the queue by insertion. What would have far to move goes to the heap."""
    items, size = calendar.queue.items, 0
    for i in range(calendar.queue.size):
        time, story, comment, user = items[i].time, items[i].story, items[i].comment, items[i].user
        if size > _MOST_MOVES and precedes(time, story, user, items[size - _MOST_MOVES]):
            push(calendar.late, time, user, story, comment)
            continue
        place, size = size, size + 1
        while place and precedes(time, story, user, items[place - 1]):
            items[place] = items[place - 1]
            place -= 1
        entry = items[place]
        entry.time, entry.user, entry.story, entry.comment = time, user, story, comment
    calendar.queue.size = size


@inline
def take_appointment(calendar: Calendar) -> tuple[int, int, int]:
    """Take the earliest appointment. Gives its user, story and comment."""
    queue, late = calendar.queue, calendar.late
    entry = queue.items[queue.first]
    if late.size and not precedes(entry.time, entry.story, entry.user, late.items[0]):
        taken = pop(late)
    else:
        taken = entry.user, entry.story, entry.comment
        queue.first += 1
    calendar.due[CHECK] = min(queue.items[queue.first].time, earliest(late))
    return taken
