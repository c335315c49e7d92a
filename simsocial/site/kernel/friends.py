"""The friends page: telling fans, and what they find when they look."""

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.site.kernel.calendar import add_appointment
from simsocial.site.kernel.chance import next_arrival, pick
from simsocial.site.kernel.foresight import expect_fans, expect_marks, expect_notices
from simsocial.site.kernel.marks import FAN, SEEN, TOLD, mark
from simsocial.site.kernel.pools import doubled, give_back
from simsocial.site.kernel.state import Record, State
from simsocial.streams import below, draw, exponential, uniform
from simsocial.voting.visibility import fans_at


@jit
def fans_of(site: State, user: int) -> NDArray[np.int32]:
    """The users who follow `user`."""
    return site.fans[site.first_fan[user] : site.first_fan[user + 1]]


@jit
def draw_mixed_fans(site: State, story: Record) -> int:
    """Put the well-mixed fans whom the latest vote reaches in `site.told`. Gives how many.

    The vote that takes a story to N reaches Poisson(∫ a n^-b dn, from N - 1 to N) users.
    """
    key, count = draw(draw(site.mixing_key, story.occasion), story.votes), site.submitter_fans
    if story.votes > 1:
        a, b = site.fan_scale, site.fan_decay
        left = fans_at(float(story.votes), a, b) - fans_at(story.votes - 1.0, a, b)
        for count in range(len(site.told)):
            left -= exponential(key, -1 - count)
            if left <= 0:
                break
    for i in range(count):
        site.told[i] = below(key, i, len(site.users))
    return count


@inline
def tell_fans(site: State, fans: NDArray[np.int32], story_id: int, also: int) -> int:
    """Put a story on the friends pages of `fans`, and give them the marks `also`.

    Gives how many of them followed none of its voters.
    """
    story, new, untold = site.stories[story_id], 0, 0
    expect_fans(site, story, fans)
    for fan in fans:  # no branch here, since none could be predicted
        marks = mark(site, story, fan, TOLD | also, 0)
        new += not marks & FAN
        site.told[untold] = fan
        untold += not marks & (SEEN | TOLD)
    expect_notices(site, site.told[:untold])
    for i in range(untold):
        if not _notify(site, site.told[i], story_id):
            mark(site, story, site.told[i], 0, TOLD)
    site.work += len(fans)
    return new


@inline
def _notify(site: State, fan: int, story_id: int) -> bool:
    """Put a notice in a fan's inbox. Gives False if a later notice could still matter."""
    user = site.users[fan]
    if user.next_check <= site.now:
        _plan_check(site, fan)
    if user.next_check >= min(site.stories[story_id].submitted_at + site.lifetime, site.end):
        return True
    if user.notices + 1 >= 1 << user.inbox_order:
        _make_room_in_inbox(site, user)
    notice = site.inboxes.items[user.inbox + user.notices]
    notice.time, notice.story = site.now, story_id
    user.notices += 1
    return (
        user.next_check - site.now <= site.friends_window
        and user.next_check < site.friends_steady_until
        and not site.limits_friends
    )


@jit
def _plan_check(site: State, user: int) -> None:
    """Enter her next check in the calendar. The checks that would show nothing never are."""
    time = next_arrival(site.check_pace, draw(site.checks_key, user), site.now)
    site.users[user].next_check = time
    if time < site.end:
        add_appointment(site.calendar, time, user, -1, 0)


@jit
def _make_room_in_inbox(site: State, user: Record) -> None:
    """Drop the notices that are older than any open story, or else move to a larger block."""
    notices, old = site.inboxes.items[user.inbox : user.inbox + user.notices], 0
    while old < len(notices) and notices[old].time < site.now - site.lifetime:
        old += 1
    if 2 * old > len(notices):
        user.notices -= old
        for i in range(user.notices):
            notices[i] = notices[old + i]
    else:
        user.inbox, user.inbox_order = doubled(
            site.inboxes, user.inbox, user.inbox_order, user.notices
        )


@jit
def open_friends_page(site: State, user_id: int) -> int:
    """Take what a user reads of her friends page from her inbox. Gives where it starts in `page`.

    The stories run from there to the end of `site.page`, with the newest last.
    """
    user, start = site.users[user_id], len(site.page)
    wanted = len(site.page)
    if site.limits_friends:
        moment = int(np.float64(site.now).view(np.int64))
        wanted = pick(site.friends_depth, uniform(draw(site.friends_depth_key, user_id), moment))
    site.pages_made += 1
    while user.notices and len(site.page) - start < wanted:
        user.notices -= 1
        notice = site.inboxes.items[user.inbox + user.notices]
        if site.now - notice.time > site.friends_window:
            user.notices = 0  # the rest are older still
        elif notice.story >= site.first_open:
            story = site.stories[notice.story]
            if story.listed != site.pages_made:
                story.listed = site.pages_made
                expect_marks(site, story, user_id)
                if not (site.limits_friends and mark(site, story, user_id, 0, 0) & SEEN):
                    start -= 1
                    site.page[start] = notice.story
    if not user.notices:
        give_back(site.inboxes, user.inbox, user.inbox_order)
        user.inbox_order = 0
    elif user.next_check <= site.now:
        _plan_check(site, user_id)
    return start
