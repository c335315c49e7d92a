"""How often the bulk audience has been shown each story, and so how many have seen it.

A story's *meetings* are the visits that show it, each counted on the first page that does.
N readers who have had x meetings with it in all leave a share exp(-x / N) who have yet to see it.
The groups of a split each tire of a story by themselves.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline
from simsocial.site.engine.heap import Heap
from simsocial.site.engine.pages import PageState
from simsocial.site.engine.state import State
from simsocial.structs import Setting, Struct

SHOWING = np.dtype(
    [
        ("impressions", "f8"),  # these two are up to the page's `since`
        ("meetings", "f8"),
        ("share", "f8"),  # of all visits, that are shown it here
        ("rate", "f8"),  # of meetings, an hour
        ("next_candidate", "f8"),  # the meetings at which it comes
        ("reaction", "i2"),  # whose candidate that is
        ("stamp", "i2"),  # the exposure's, while it is within sight, and otherwise 0
        ("rank", "i4"),  # 0 if its candidates are to be planned afresh
    ]
)
STREAM = np.dtype(
    [
        ("left", "f8"),  # of the unit process, to the next candidate, as of `meetings`
        ("meetings", "f8"),
        ("bound", "f8"),  # candidates a meeting
        ("drawn", "i8"),
    ]
)


class Exposure(Struct):
    """A group on one list. Its rates hold from `since` to `until`, or to the next change."""

    page: PageState
    order: PageState  # the list as this group sees it
    group: Setting[int]
    first: Setting[int]  # the number of the group's first exposure
    chance: Setting[float]  # that a visit opens the list
    key: int
    since: float
    until: float
    visits: float  # an hour
    places: float  # that a visit is shown
    past_visits: float  # these two are up to `since`
    past_impressions: float
    changes: int  # of the lists that it follows, at `since`
    stamp: int  # 1 and 2 in turn, at each update of its rates
    interval: float  # the usual hours between those
    planned_at: float  # when the chances of all its stories were last worked out
    listed: Annotated[NDArray, np.int32]  # the stories within sight, from the last
    count: int
    stories: Annotated[NDArray, SHOWING]
    streams: Annotated[NDArray, STREAM]  # by story, and then by reaction
    soon: Heap  # the candidates that come before `until`

    def __init__(self, page: PageState, order: PageState, key: int, reactions: int) -> None:
        stories = len(page.slots)
        super().__init__(
            page=page,
            order=order,
            key=key,
            listed=np.empty(stories, np.int32),
            stories=np.zeros(stories, SHOWING),
            streams=np.zeros(stories * reactions, STREAM),
            soon=Heap(),
        )


class Group(Struct):
    """The readers who see one version of the lists: without a split, the whole audience."""

    size: Setting[int]
    first_reader: Setting[int]
    share: Setting[float]  # of the audience
    exposures: list[Exposure]  # one for each list
    reacted: Annotated[NDArray, np.int64]  # readers, by story


@inline
def meetings_on(exposure: Exposure, story: int, now: float) -> float:
    """The audience's expected meetings with a story on one list."""
    showing = exposure.stories[story]
    return showing.meetings + showing.rate * (now - exposure.since)


@inline
def unseen_share(site: State, group: Group, story: int) -> float:
    """The share of a group that has not seen a story."""
    meetings = 0.0
    for number in range(len(group.exposures)):
        meetings += meetings_on(group.exposures[number], story, site.now)
    return math.exp(-meetings / group.size)


@inline
def views_of(site: State, story: int) -> float:
    """All who have seen a story. The audience's part is its expectation, rounded."""
    views = float(site.stories[story].views)
    for number in range(len(site.audience.groups)):
        group = site.audience.groups[number]
        seen = group.size * (1 - unseen_share(site, group, story))
        views += max(np.rint(seen), group.reacted[story])
    return views


@inline
def impressions_of(site: State, story: int, page: int) -> float:
    """How often anyone has been shown a story on a page, or on all if `page` is -1."""
    total = 0.0
    for number in range(len(site.pages)):
        if page < 0 or number == page:
            total += site.pages[number].impressions[story]
    for number in range(len(site.audience.exposures)):
        exposure = site.audience.exposures[number]
        if page < 0 or exposure.page.number == page:
            showing, visits = exposure.stories[story], exposure.visits * (site.now - exposure.since)
            total += np.rint(showing.impressions + showing.share * visits)
    return total


@inline
def plan_afresh(site: State, story: int) -> None:
    """Say that a story's chances may have risen, so that its bounds no longer hold."""
    for number in range(len(site.audience.exposures)):
        site.audience.exposures[number].stories[story].rank = 0
