"""Fetching into the processor's cache what the next events are likely to need.

Most of a large run's time is waiting for memory, and many fetches at once take little longer than
one. Nothing here changes a result.
"""

from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.site.engine.marks import likely_word
from simsocial.site.engine.pages import FRONT, PageState, first_place
from simsocial.site.engine.state import Record, State
from simsocial.structs import prefetch

_ROUND = 32  # appointments whose needs are fetched together
_MOST_PLACES = 32


@inline
def _is_large(site: State) -> bool:
    """If not, the users who follow anyone stay in the cache by themselves."""
    return len(site.users) + len(site.fans) > 2**18


@inline
def prefetch_marks(site: State, story: Record, user: int) -> None:
    """A user is about to see a story, or to be told of it."""
    prefetch(site.marks.items, likely_word(story, user))


@inline
def prefetch_user(site: State, user: int) -> None:
    """A user is about to read, and may vote."""
    prefetch(site.users, user)
    prefetch(site.first_fan, user)


@inline
def prefetch_page(site: State, user: int, listing: PageState, depth: int) -> None:
    """A user is about to read the top of a list."""
    if _is_large(site):
        for place in range(first_place(listing, min(depth, _MOST_PLACES)), listing.top):
            prefetch_marks(site, site.stories[listing.slots[place]], user)
    elif listing.number == FRONT and listing.top > listing.bottom:
        for rank in (1, 9):
            prefetch_marks(site, site.stories[listing.slots[first_place(listing, rank)]], user)


@inline
def prefetch_fans(site: State, story: Record, fans: NDArray, start: int, stop: int) -> None:
    """Some fans are about to be told of a story."""
    if _is_large(site):
        for i in range(start, stop):
            prefetch(site.users, fans[i])
            prefetch_marks(site, story, fans[i])


@inline
def prefetch_notices(site: State, fans: NDArray, count: int) -> None:
    """Some fans are about to get a notice."""
    if _is_large(site):
        for i in range(count):
            prefetch(site.inboxes.items, site.users[fans[i]].inbox + site.users[fans[i]].notices)


@jit
def prefetch_checks(site: State) -> None:
    """Some checks are near. Each pass finds its addresses in what the last one fetched."""
    queue = site.calendar.queue
    queue.fetched = queue.first + _ROUND
    entries = queue.items[queue.first : min(queue.fetched, queue.size)]
    for entry in entries:
        prefetch_user(site, entry.user)
    for entry in entries:
        if entry.story < 0:  # a check: whoever returns to a thread may have no row
            user = site.users[entry.user]
            prefetch(site.inboxes.items, user.inbox)
            prefetch(site.inboxes.items, user.inbox + user.notices - 1)
    if _is_large(site):
        for entry in entries:
            if entry.story < 0:
                user = site.users[entry.user]
                for place in range(user.inbox, user.inbox + min(user.notices, _MOST_PLACES)):
                    prefetch_marks(site, site.stories[site.inboxes.items[place].story], entry.user)
