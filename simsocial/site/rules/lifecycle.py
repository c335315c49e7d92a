"""A story's life: its submission, the end of its time on the upcoming list, and its closing."""

import math

import numpy as np

from simsocial.jit import inline, jit
from simsocial.site.engine.calendar import CLOSING, EXPIRY, SUBMISSION
from simsocial.site.engine.hooks import ON_SUBMISSION, announce
from simsocial.site.engine.marks import free_marks, open_marks
from simsocial.site.engine.pages import (
    OPEN,
    PROMOTED,
    UPCOMING,
    WAITING,
    enter_lists,
    leave_lists,
)
from simsocial.site.engine.state import State
from simsocial.site.rules.comments import close_thread
from simsocial.site.rules.friends import fan_count
from simsocial.site.rules.promoting import promote
from simsocial.site.rules.rule import HOLDS, HOLDS_IF_STEADY, Columns, Rule, RuleState, Setup
from simsocial.site.rules.voting import open_voting
from simsocial.structs import prefetch


class Lifecycle(RuleState):
    upcoming_window: float
    is_catalogue: bool

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.is_catalogue = bool(setup.scenario.stories.catalogue)
        self._starting = [entry.votes for entry in setup.scenario.stories.catalogue]

    def enter_phase(self, setup: Setup) -> None:
        self.upcoming_window = setup.scenario.interface.upcoming_window
        plan_stories(setup.state)

    def columns(self, site: State) -> Columns:
        if not self.is_catalogue:
            return {}
        starting = np.array(self._starting[: site.submitted], np.int64)
        votes = site.stories["votes"][: site.submitted]
        return {"votes": votes - starting, "starting_votes": starting}


@jit
def advance_story(site: State, kind: int) -> bool:
    """Open the next story, or end the oldest one's time on the upcoming list, or close it.

    Gives whether `site.user` is now to submit `site.story`.
    """
    if kind == SUBMISSION:
        _open(site, site.submitted)
        site.submitted += 1
        if site.lifecycle.is_catalogue:
            promote(site, site.story)
    elif kind == EXPIRY or site.first_upcoming == site.first_open:  # it expires before it closes
        if math.isnan(site.stories[site.first_upcoming].promoted_at):
            leave_lists(site, WAITING, site.first_upcoming)
        site.first_upcoming += 1
    else:
        _close(site, site.first_open)
        site.first_open += 1
    site.work += (site.pages[UPCOMING].top - site.pages[UPCOMING].bottom) >> 3
    plan_stories(site)
    return kind == SUBMISSION and not site.lifecycle.is_catalogue


@jit
def plan_stories(site: State) -> None:
    """Enter the next submission, expiry and closing in the calendar."""
    for kind, story, stop, age in (
        (SUBMISSION, site.submitted, len(site.stories), 0.0),
        (EXPIRY, site.first_upcoming, site.submitted, site.lifecycle.upcoming_window),
        (CLOSING, site.first_open, site.submitted, site.lifetime),
    ):
        time = site.stories[story].submitted_at + age if story < stop else math.inf
        site.calendar.due[kind] = max(time, site.now)
        prefetch(site.stories, story + 1)


@inline
def _open(site: State, story_id: int) -> None:
    story = site.stories[story_id]
    announce(site, ON_SUBMISSION, story.submitter, story_id, 0)
    site.user, site.story = story.submitter, story_id
    mixed = site.friends.well_mixed
    story.submitter_fans = site.friends.submitter_fans if mixed else fan_count(site, site.user)
    open_voting(site, story)
    open_marks(site, story)
    enter_lists(site, WAITING, story_id)
    enter_lists(site, OPEN, story_id)


@inline
def _close(site: State, story_id: int) -> None:
    story = site.stories[story_id]
    if not math.isnan(story.promoted_at):
        leave_lists(site, PROMOTED, story_id)
    leave_lists(site, OPEN, story_id)
    close_thread(site, story_id)
    free_marks(site, story)


RULE = Rule(
    "lifecycle",
    {"time": HOLDS, "stories.lifetime": HOLDS, "interface.upcoming_window": HOLDS_IF_STEADY},
    Lifecycle,
)
