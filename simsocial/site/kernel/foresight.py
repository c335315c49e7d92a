"""Fetching into the processor's cache what the next events are likely to need.

Most of a large run's time is waiting for memory, and many fetches at once take little longer than
one. Nothing here changes a result.
"""

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.site.kernel.lists import Listing
from simsocial.site.kernel.marks import likely_word
from simsocial.site.kernel.state import Record, State
from simsocial.structs import prefetch

_USUAL_DEPTH = 10
_MANY_USERS = 2**18  # with fewer, the users who follow anyone stay in the cache by themselves


@inline
def expect_reader(site: State, user: int, listing: Listing) -> None:
    """A user is about to read the top of a list."""
    prefetch(site.users, user)
    prefetch(site.first_fan, user)
    for place in range(max(listing.top - _USUAL_DEPTH, listing.bottom), listing.top):
        prefetch(site.marks.items, likely_word(site.stories[listing.slots[place]], user))


@inline
def expect_fans(site: State, story: Record, fans: NDArray[np.int32]) -> None:
    """Some fans are about to be told of a story."""
    if len(site.users) > _MANY_USERS:
        for fan in fans:
            prefetch(site.users, fan)
            prefetch(site.marks.items, likely_word(story, fan))


@jit
def expect_checks(site: State) -> None:
    """A new slot's users are about to check their friends pages.

    Each pass finds its addresses in what the last one fetched.
    """
    heap = site.calendar.checks
    checks = heap.entries[: heap.size]
    for check in checks:
        prefetch(site.users, check.user)
    for check in checks:
        prefetch(site.inboxes.items, site.users[check.user].inbox)
    if len(site.users) > _MANY_USERS:
        for check in checks:
            user = site.users[check.user]
            for notice in site.inboxes.items[user.inbox : user.inbox + min(user.notices, 4)]:
                prefetch(site.marks.items, likely_word(site.stories[notice.story], check.user))
