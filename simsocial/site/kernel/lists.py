"""A list of stories: the front list, or the upcoming one."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.structs import Struct


class Listing(Struct):
    """`slots[bottom:top]` are the stories, from the last place to the first.

    A story enters a list once, so one slot for each story of the run is room enough.
    """

    bottom: int
    top: int
    slots: Annotated[NDArray, np.int32]
    entries: Annotated[NDArray, np.int32]  # every story that has entered, in turn

    def __init__(self, stories: int) -> None:
        super().__init__(slots=np.empty(stories, np.int32), entries=np.empty(stories, np.int32))

    @property
    def stories(self) -> NDArray[np.int32]:
        """The stories from the last place to the first. Writing to it reorders the list."""
        return self.slots[self.bottom : self.top]


@inline
def enter(listing: Listing, story: int) -> int:
    """Put a story in the first place. Gives its turn among the `entries`."""
    listing.slots[listing.top] = listing.entries[listing.top] = story
    listing.top += 1
    return listing.top - 1


@inline
def leave(listing: Listing, story: int) -> None:
    """Take a story off the list. The search starts from the bottom, where the oldest mostly are."""
    slots, place, carried = listing.slots, listing.bottom, listing.slots[listing.bottom]
    while carried != story:
        place += 1
        carried, slots[place] = slots[place], carried
    listing.bottom += 1


@jit
def first_stories(listing: Listing, count: int) -> NDArray[np.int32]:
    """The stories in the first `count` places, with the first of them last."""
    return listing.slots[max(listing.top - count, listing.bottom) : listing.top]
