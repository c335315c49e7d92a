"""The order of events, and what a stock user does at each."""

import math

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.site.kernel.calendar import (
    CHECK,
    CLOSING,
    EXPIRY,
    NEW_SLOT,
    RETURN,
    SUBMISSION,
    VISIT,
    next_kind,
    start_slot,
    take_appointment,
)
from simsocial.site.kernel.chance import pick, time_of
from simsocial.site.kernel.comments import (
    ANY_PARENT,
    measure_threads,
    reply,
    target_on_return,
    wants_to_comment,
)
from simsocial.site.kernel.foresight import expect_appointments, expect_reader
from simsocial.site.kernel.friends import open_friends_page
from simsocial.site.kernel.lists import enter, first_stories, leave
from simsocial.site.kernel.marks import SEEN, free_marks, open_marks
from simsocial.site.kernel.pools import give_back
from simsocial.site.kernel.state import FRIENDS, FRONT, SUBMIT, UPCOMING, State
from simsocial.site.kernel.votes import see, sway, vote, wants_to_vote
from simsocial.streams import below, draw, exponential, uniform
from simsocial.structs import prefetch

ARRIVED, RESTING = -1, -2
_WORK_BETWEEN_RESTS = 2_000_000  # some tens of milliseconds, since Ctrl-C waits for a rest

# The draws of one visit. Its depths are drawn as occasions FRONT and UPCOMING.
_GAP, _GOES_ON, _VISITOR = 4, 5, 6


@jit
def run_crowd(site: State, until: float) -> int:
    """Play the calendar's events that come before `until`.

    Gives ARRIVED, or RESTING to be called again, or the kind of an event that has begun and that
    `site.user` must now play in Python.
    """
    site.work = 0
    while site.work < _WORK_BETWEEN_RESTS:
        site.work += 10
        kind = next_kind(site.calendar)
        if site.calendar.due[kind] >= until:
            site.now = until
            return ARRIVED
        site.now = site.calendar.due[kind]
        kind = _begin(site, kind)
        if kind >= SUBMISSION:
            if site.users[site.user].in_python:
                return kind
            _play(site, kind, site.user)
    return RESTING


@inline
def _play(site: State, kind: int, user: int) -> None:
    """What a stock user does. `User` has the same lines in Python; the tests keep them equal."""
    if kind == VISIT:
        _read(site, user, list_page(site, FRONT), FRONT)
        if site.opens_upcoming:
            _read(site, user, list_page(site, UPCOMING), UPCOMING)
    elif kind == CHECK:
        _read(site, user, site.page[open_friends_page(site, user) :], FRIENDS)
    elif kind == SUBMISSION:
        see(site, user, site.story)
        vote(site, user, site.story, SUBMIT)
    else:
        reply(site, user, site.story, target_on_return(site, site.story, site.comment))


@jit
def _read(site: State, user: int, page: NDArray[np.int32], via: int) -> None:
    """Read a page from its end. She decides on every story first, and only then acts.

    Her decisions on different stories do not bear on each other, so this is the same as acting
    one by one. It keeps unpredictable branches out of the loop that runs most.
    """
    acts = 0
    for place in range(len(page) - 1, -1, -1):
        story = page[place]
        marks = see(site, user, story)
        votes = wants_to_vote(site, user, story, marks)
        comments = wants_to_comment(site, user, story, votes)
        site.acts[acts] = story << 2 | votes << 1 | comments
        acts += (not marks & SEEN) & (votes | comments)
    for act in site.acts[:acts]:
        if act & 2:
            vote(site, user, act >> 2, via)
        if act & 1:
            reply(site, user, act >> 2, ANY_PARENT)
    site.work += len(page)


@inline
def reading_depth(site: State, via: int) -> int:
    """How many stories the present visitor reads of the front or the upcoming list."""
    return pick(site.depth, uniform(site.visit_key, via))


@jit
def list_page(site: State, via: int) -> NDArray[np.int32]:
    """The stories that the present visitor reads of a list, with the first of them last."""
    return first_stories(site.front if via == FRONT else site.upcoming, reading_depth(site, via))


@inline
def _begin(site: State, kind: int) -> int:
    """Take an event from the calendar, and do the site's part of it. Gives its exact kind."""
    if kind == VISIT:
        _begin_visit(site)
    elif kind == CHECK:
        site.user, site.story, site.comment = take_appointment(site.calendar)
        return CHECK if site.story < 0 else RETURN
    elif kind == NEW_SLOT:
        start_slot(site.calendar)
        expect_appointments(site)
    else:
        _turn_over(site, kind)
    return kind


@inline
def _begin_visit(site: State) -> None:
    key = site.visit_key = draw(site.visits_key, site.visits)
    site.opens_upcoming = uniform(key, _GOES_ON) < site.upcoming_share
    if site.opens_upcoming:
        site.user = pick(site.activity, uniform(key, _VISITOR))
    else:
        site.user = below(key, _VISITOR, len(site.users))
    site.visits += 1
    plan_visit(site)
    _expect_visitor(site)


@inline
def _expect_visitor(site: State) -> None:
    """Fetch what the next visit is likely to need."""
    key = draw(site.visits_key, site.visits)
    if uniform(key, _GOES_ON) < site.upcoming_share:
        prefetch(site.activity.guide, below(key, _VISITOR, len(site.activity.guide)))
    else:
        expect_reader(site, below(key, _VISITOR, len(site.users)), site.front)


@inline
def plan_visit(site: State) -> None:
    """Enter the next visit in the calendar."""
    site.visit_count += exponential(draw(site.visits_key, site.visits), _GAP)
    site.calendar.due[VISIT] = time_of(site.visit_pace, site.visit_count)


@jit
def _turn_over(site: State, kind: int) -> None:
    """Open the next story, or end the oldest one's time on the upcoming list, or close it."""
    if kind == SUBMISSION:
        _open_story(site, site.submitted)
        site.submitted += 1
    elif kind == EXPIRY or site.first_upcoming == site.first_open:  # it expires before it closes
        if math.isnan(site.stories[site.first_upcoming].promoted_at):
            leave(site.upcoming, site.first_upcoming)
        site.first_upcoming += 1
    else:
        _close_story(site, site.first_open)
        site.first_open += 1
    site.work += (site.upcoming.top - site.upcoming.bottom) >> 3
    plan_stories(site)


@jit
def plan_stories(site: State) -> None:
    """Enter the next submission, expiry and closing in the calendar."""
    for kind, story, stop, age in (
        (SUBMISSION, site.submitted, len(site.stories), 0.0),
        (EXPIRY, site.first_upcoming, site.submitted, site.upcoming_window),
        (CLOSING, site.first_open, site.submitted, site.lifetime),
    ):
        time = site.stories[story].submitted_at + age if story < stop else math.inf
        site.calendar.due[kind] = max(time, site.now)


@inline
def _open_story(site: State, story_id: int) -> None:
    story = site.stories[story_id]
    if story.submitter < 0:
        story.submitter = pick(site.activity, uniform(site.submitters_key, story.occasion))
    site.user, site.story = story.submitter, story_id
    story.submitter_fans = site.first_fan[site.user + 1] - site.first_fan[site.user]
    if site.well_mixed:
        story.submitter_fans = site.submitter_fans
    story.taste_key = draw(site.tastes_key, story.occasion)
    sway(site, story)
    open_marks(site, story)
    story.entered = enter(site.upcoming, story_id)


@inline
def _close_story(site: State, story_id: int) -> None:
    story = site.stories[story_id]
    if not math.isnan(story.promoted_at):
        leave(site.front, story_id)
    measure_threads(site, story_id, story_id + 1)
    free_marks(site, story)
    give_back(site.threads, story.thread, story.thread_order)
