"""The order of events, and what a stock user does at each."""

from simsocial.jit import inline, jit
from simsocial.site.engine.calendar import (
    CHECK,
    NEW_SLOT,
    RETURN,
    SUBMISSION,
    TASK,
    VISIT,
    next_kind,
    start_slot,
    take_appointment,
)
from simsocial.site.engine.pages import FRIENDS, FRONT, SUBMIT
from simsocial.site.engine.prefetch import prefetch_checks
from simsocial.site.engine.state import State
from simsocial.site.engine.tasks import run_task
from simsocial.site.rules.comments import reply, target_on_return
from simsocial.site.rules.friends import open_friends_page
from simsocial.site.rules.lifecycle import advance_story
from simsocial.site.rules.reading import browse, read
from simsocial.site.rules.visits import begin_visit
from simsocial.site.rules.voting import see, vote

ARRIVED, PAUSED, NOBODY = -1, -2, -3
_WORK_BETWEEN_PAUSES = 2_000_000  # some tens of milliseconds, since Ctrl-C waits for a pause


@jit
def run_crowd(site: State, until: float) -> int:
    """Play the calendar's events that come before `until`, and the site's own tasks at it.

    Gives ARRIVED, or PAUSED to be called again, or the kind of an event that has begun and that
    `site.user` must now play in Python.
    """
    site.work = 0
    while site.work < _WORK_BETWEEN_PAUSES:
        site.work += 10
        kind = next_kind(site.calendar)
        due = site.calendar.due[kind]
        if due >= until and (due > until or kind != TASK or until == site.phase_end):
            site.now = until
            return ARRIVED
        site.now = due
        kind = _begin(site, kind)
        if kind != NOBODY:
            if site.user < len(site.users) and site.users[site.user].in_python:
                return kind
            _play(site, kind, site.user)
    return PAUSED


@inline
def _begin(site: State, kind: int) -> int:
    """Do the site's part of the next event. Gives the kind of `site.user`'s part, or NOBODY."""
    if kind == VISIT:
        return VISIT if begin_visit(site) else NOBODY
    if kind == CHECK:
        if site.calendar.queue.first == site.calendar.queue.fetched:
            prefetch_checks(site)
        site.user, site.story, site.comment = take_appointment(site.calendar)
        return CHECK if site.story < 0 else RETURN
    if kind == NEW_SLOT:
        start_slot(site.calendar)
    elif kind == TASK:
        run_task(site)
    elif advance_story(site, kind):
        return SUBMISSION
    return NOBODY


@inline
def _play(site: State, kind: int, user: int) -> None:
    """What a stock user does. `User` has the same lines in Python; the tests keep them equal."""
    if kind == VISIT:
        number = FRONT
        while site.visits.opened >> number:
            if site.visits.opened >> number & 1:
                browse(site, user, site.pages[number])
            number += 1
    elif kind == CHECK:
        read(site, user, site.pages[FRIENDS], open_friends_page(site, user), 0)
    elif kind == SUBMISSION:
        site.page, site.rank = SUBMIT, 1
        see(site, user, site.story)
        vote(site, user, site.story)
    else:
        site.page, site.rank = FRIENDS, 1
        reply(site, user, site.story, target_on_return(site, site.story, site.comment))
