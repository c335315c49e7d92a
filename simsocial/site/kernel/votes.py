"""A story's life: submission, first sight, votes, promotion and closing."""

import math

from simsocial.jit import inline, jit
from simsocial.site.kernel.friends import draw_mixed_fans, fans_of, tell_fans
from simsocial.site.kernel.lists import enter, leave
from simsocial.site.kernel.logs import add_row, slide
from simsocial.site.kernel.marks import FAN, SEEN, VOTED, mark
from simsocial.site.kernel.state import Record, State
from simsocial.streams import draw


@inline
def see(site: State, user: int, story: int) -> int:
    """Show a story to a user. Gives her marks from before: without SEEN, this is first sight."""
    marks = mark(site, site.stories[story], user, SEEN, 0)
    first_sight = not marks & SEEN
    site.stories[story].views += first_sight
    site.users[user].views += first_sight
    return marks


@inline
def tastes(site: State, user: int, story: int) -> tuple[float, float]:
    """Two independent quantiles that belong to this user and story: to vote, and to comment."""
    bits = draw(site.stories[story].taste_key, user)
    return (bits & 0xFFFFFFFF) * 2.0**-32, ((bits >> 32) & 0xFFFFFFFF) * 2.0**-32


@inline
def wants_to_vote(site: State, user: int, story_id: int, marks: int) -> bool:
    """Whether a user with these marks would vote for a story now."""
    story = site.stories[story_id]
    chance = story.appeal[1 if marks & FAN else 0]
    if site.novelty_decay:
        chance *= math.exp(site.novelty_decay * (story.submitted_at - site.now))
    return tastes(site, user, story_id)[0] < chance


@jit
def vote(site: State, user: int, story_id: int, via: int) -> None:
    """Cast a vote on a story that she has seen: count it, tell her fans, and promote if due."""
    story = site.stories[story_id]
    by_fan = mark(site, story, user, VOTED, 0) & FAN != 0
    story.votes += 1
    story.votes_via[via] += 1
    story.votes_by_fans += by_fan
    site.users[user].votes += 1
    if site.social_influence:
        sway(site, story)

    fans = site.told[: draw_mixed_fans(site, story)] if site.well_mixed else fans_of(site, user)
    new_fans = tell_fans(site, fans, story_id, FAN)
    log = site.votes
    row = add_row(log, site.now, story_id, user)
    log.via[row], log.by_fan[row], log.new_fans[row] = via, by_fan, new_fans

    if math.isnan(story.promoted_at) and _reaches_threshold(site, story_id):
        promote(site, story_id)


@jit
def sway(site: State, story: Record) -> None:
    """Work out a story's appeal from its interest and the votes that it shows."""
    factor = max(story.votes, 1) ** site.social_influence
    story.appeal[0], story.appeal[1] = story.interest * factor, story.fan_interest * factor


@jit
def sway_all(site: State) -> None:
    """`sway` every open story, after the strength of social influence has changed."""
    for story in site.stories[site.first_open : site.submitted]:
        sway(site, story)


@inline
def _reaches_threshold(site: State, story: int) -> bool:
    votes, by_fans = site.stories[story].votes, site.stories[story].votes_by_fans
    if votes < site.threshold:
        return False
    if site.recent.hours < math.inf:
        slide(site.recent, site.votes, site.now)
        votes, by_fans = site.recent.votes[story], site.recent.by_fans[story]
    # The margin keeps ten votes of weight 0.1 from falling short of one.
    return votes - by_fans + site.fan_weight * by_fans >= site.threshold - 1e-9


@jit
def promote(site: State, story: int) -> None:
    """Move a story to the top of the front list, unless it is there or its time has passed."""
    in_time = story >= (site.first_open if site.late_promotion else site.first_upcoming)
    if in_time and math.isnan(site.stories[story].promoted_at):
        if story >= site.first_upcoming:
            leave(site.upcoming, story)
        site.stories[story].promoted_at = site.now
        site.stories[story].entered = enter(site.front, story)
