"""A page as the kernel holds it: its settings, its counts and, if it is a list, its stories."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial import buffers
from simsocial.jit import inline, jit
from simsocial.site.engine.distributions import Discrete
from simsocial.site.engine.tasks import Task, wake
from simsocial.structs import Setting, Struct

SUBMIT, FRONT, UPCOMING, FRIENDS = range(4)  # the pages of every site come first

# Where a page's stories come from: a list of those promoted, waiting or open, or elsewhere.
PERSONAL, PROMOTED, WAITING, OPEN = range(4)


class PageState(Struct):
    """On a list, `slots[bottom:top]` are the stories, from the last place to the first.

    A story enters a list once, so one slot for each story of the run is room enough.
    """

    number: Setting[int]
    source: Setting[int]
    fill: Setting[int]  # the address of what fills a personal page
    key: Setting[int]  # for its draws
    chance: Setting[float]  # that a visitor opens it
    opening_draw: Setting[int]  # these two number its draws among those of a visit
    depth_draw: Setting[int]
    depth: Discrete  # how many places a reader sees
    shares: Annotated[NDArray, np.float64]  # of its readers who see each rank
    skips: Setting[bool]  # if so, she sees a rank only if her depth is at least what it `needs`
    needs: Annotated[NDArray, np.int32]
    hides_seen: Setting[bool]
    replaces_front: Setting[bool]

    votes: Annotated[NDArray, np.int32]  # these four are by story
    impressions: Annotated[NDArray, np.int64]
    turns: Annotated[NDArray, np.int32]  # in entering, and -1 once it has left
    scores: Annotated[NDArray, np.float64]  # NaN until it has been given its place

    bottom: int
    top: int
    slots: Annotated[NDArray, np.int32]
    entries: int
    changes: int
    watchers: list[Task]  # woken by each change

    def __init__(self, number: int, source: int, stories: int) -> None:
        listed = stories if source != PERSONAL else 0
        super().__init__(
            number=number,
            source=source,
            votes=buffers.zeros(stories, np.int32),
            impressions=buffers.zeros(stories, np.int64),
            turns=buffers.empty(listed, np.int32),
            scores=buffers.empty(listed, float),
            slots=buffers.empty(listed, np.int32),
            watchers=[],
        )

    @property
    def stories(self) -> NDArray[np.int32]:
        """The stories from the last place to the first. Writing to it reorders the list."""
        return self.slots[self.bottom : self.top]

    def watch(self, task: Task, wanted: bool = True) -> None:
        """Have each change of the list wake a task, or no longer."""
        self.watchers = [each for each in self.watchers if each is not task] + [task] * wanted


@jit
def note_change(site: Any, page: PageState) -> None:
    """Tell a list's watchers that it has changed."""
    page.changes += 1
    for number in range(len(page.watchers)):
        wake(site.calendar, page.watchers[number], site.now)


@jit
def enter_lists(site: Any, source: int, story: int) -> None:
    """Put a story in the first place of each list of some source."""
    for number in range(len(site.pages)):
        page = site.pages[number]
        if page.source == source:
            page.top += 1
            _arrive(site, page, story)


@jit
def enter_again(site: Any, page: PageState, story: int) -> None:
    """Move a story of a list to its first place, as if it had just entered."""
    found = False
    for place in range(page.bottom, page.top - 1):
        found |= page.slots[place] == story
        page.slots[place] = page.slots[place + found]
    _arrive(site, page, story)


@inline
def _arrive(site: Any, page: PageState, story: int) -> None:
    page.slots[page.top - 1], page.turns[story], page.scores[story] = story, page.entries, math.nan
    page.entries += 1
    note_change(site, page)


@jit
def leave_lists(site: Any, source: int, story: int) -> None:
    """Take a story off each such list. The search starts at the bottom, where the oldest are."""
    for number in range(len(site.pages)):
        page = site.pages[number]
        if page.source == source and page.turns[story] >= 0:  # a buried story has left already
            page.turns[story] = -1
            slots, place, carried = page.slots, page.bottom, page.slots[page.bottom]
            while carried != story:
                place += 1
                carried, slots[place] = slots[place], carried
            page.bottom += 1
            note_change(site, page)


@inline
def first_place(page: PageState, count: int) -> int:
    """The slot from which the first `count` places run up to `top`."""
    return max(page.top - count, page.bottom)
