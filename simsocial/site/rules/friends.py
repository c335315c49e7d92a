"""The friends page: telling fans, and what they find when they look."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.scenario import Scenario
from simsocial.scenario.network import WellMixed
from simsocial.site.engine.calendar import add_appointment
from simsocial.site.engine.distributions import Intensity, next_arrival, pick
from simsocial.site.engine.marks import FAN, SEEN, TOLD, mark, peek
from simsocial.site.engine.pages import FRIENDS, PERSONAL
from simsocial.site.engine.pools import SMALLEST, doubled, give_back, take
from simsocial.site.engine.prefetch import prefetch_fans, prefetch_marks, prefetch_notices
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import BURIED, Record, State
from simsocial.site.rules.rule import HOLDS, Breaks, Page, Rule, RuleState, Setup
from simsocial.site.rules.visits import intensity
from simsocial.streams import below, draw, poisson, uniform
from simsocial.structs import Setting
from simsocial.voting.visibility import fans_at

_CHECKS = Purpose("audience", "checks")
_DEPTH = Purpose("audience", "friends depth")
_LOOKING = Purpose("network", "who looks")
_MIXING = Purpose("network", "well mixed")


class Friends(RuleState):
    checks: Intensity
    looking_share: Setting[float]
    window: Setting[float]
    has_depth: Setting[bool]
    steady_until: Setting[float]  # when the window or the depth next changes
    shows_comments: Setting[bool]
    well_mixed: Setting[bool]
    fan_scale: Setting[float]  # the papers' a, b and S, if well mixed
    fan_decay: Setting[float]
    submitter_fans: Setting[int]
    mean_fans: Annotated[NDArray, np.float64]  # by the number of the vote
    checks_key: Setting[int]
    depth_key: Setting[int]
    looking_key: Setting[int]
    mixing_key: Setting[int]
    told: Annotated[NDArray, np.int32]  # scratch
    pages_made: int

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.update(
            checks=intensity(setup.phases, lambda settings: settings.check_rate),
            looking_share=setup.scenario.users.friends_share,
            checks_key=_CHECKS.key(setup.seeds),
            depth_key=_DEPTH.key(setup.seeds),
            looking_key=_LOOKING.key(setup.seeds),
            mixing_key=_MIXING.key(setup.seeds),
            told=np.empty(setup.network.users + 1, np.int32),
        )
        if isinstance(mixed := setup.scenario.network, WellMixed):
            self.update(
                well_mixed=True,
                fan_scale=mixed.a,
                fan_decay=mixed.b,
                submitter_fans=mixed.submitter_fans,
                mean_fans=np.zeros(2**14),
                told=np.empty(mixed.submitter_fans + int(2 * mixed.a) + 200, np.int32),
            )

    def enter_phase(self, setup: Setup) -> None:
        self.window, self.has_depth = reading = _reading(setup.scenario)
        changes = (at for at, later in setup.phases[setup.phase :] if _reading(later) != reading)
        self.steady_until = next(changes, math.inf)
        self.shows_comments = setup.scenario.interface.friends_page == "votes_and_comments"


def _reading(scenario: Scenario) -> tuple[float, bool]:
    return scenario.interface.friends_window, scenario.users.friends_depth is not None


@inline
def fan_count(site: State, user: int) -> int:
    """How many users follow `user`."""
    return site.first_fan[user + 1] - site.first_fan[user] if user < len(site.users) else 0


@inline
def tell_of_vote(site: State, user: int, story: int) -> int:
    """Tell a voter's fans. Gives how many of them followed no earlier voter."""
    fans, start, stop = site.fans, site.first_fan[user], site.first_fan[user + 1]
    if site.friends.well_mixed:
        fans, start, stop = site.friends.told, 0, _draw_mixed_fans(site, site.stories[story])
    return _tell(site, fans, start, stop, story, FAN) if start < stop else 0


@inline
def tell_fans(site: State, user: int, story: int) -> None:
    """Put a story on the pages of a user's fans, who do not thereby follow a voter."""
    if user < len(site.users) and not site.friends.well_mixed:
        _tell(site, site.fans, site.first_fan[user], site.first_fan[user + 1], story, 0)


@jit
def _draw_mixed_fans(site: State, story: Record) -> int:
    """Put the well-mixed fans whom the latest vote reaches in `told`. Gives how many.

    The vote that takes a story to N reaches Poisson(∫ a n^-b dn, from N - 1 to N) users.
    """
    key = draw(draw(site.friends.mixing_key, story.occasion), story.votes)
    count = site.friends.submitter_fans
    if story.votes > 1:
        count = min(poisson(key, _mean_fans(site.friends, story.votes)), len(site.friends.told) - 1)
    for i in range(count):
        site.friends.told[i] = below(key, i, len(site.users))
    return count


@inline
def _mean_fans(rule: Friends, votes: int) -> float:
    """The integral, which is kept for the counts that most votes have, since it is dear."""
    place = min(votes, len(rule.mean_fans) - 1)
    if place == len(rule.mean_fans) - 1 or not rule.mean_fans[place]:
        a, b = rule.fan_scale, rule.fan_decay
        rule.mean_fans[place] = fans_at(float(votes), a, b) - fans_at(votes - 1.0, a, b)
    return rule.mean_fans[place]


@inline
def _tell(
    site: State, fans: NDArray[np.int32], start: int, stop: int, story_id: int, also: int
) -> int:
    """Put a story on the friends pages of `fans[start:stop]`, and give them the marks `also`.

    Gives how many of them followed none of its voters.
    """
    story, told, now, old, untold = site.stories[story_id], site.friends.told, site.now, 0, 0
    prefetch_fans(site, story, fans, start, stop)
    for i in range(start, stop):  # no branch here, since none could be predicted
        fan = fans[i]
        marks = mark(site, story, fan, TOLD | also, 0)
        old += marks & FAN
        told[untold] = fan
        untold += not marks & (SEEN | TOLD)
    prefetch_notices(site, told, untold)
    in_time = min(_closing(site, story), _surely_read_before(site))
    for i in range(untold):
        user = site.users[told[i]]
        if (now < user.next_check) & (user.next_check < in_time) & _has_room(user):
            _add_notice(site, user, story_id, now)
        else:
            _notify(site, told[i], story_id)
    site.work += stop - start
    return stop - start - old // FAN


@jit
def _notify(site: State, fan: int, story_id: int) -> None:
    """Put a notice in a fan's inbox. She stays TOLD unless a later notice could still matter."""
    user, story = site.users[fan], site.stories[story_id]
    if user.next_check <= site.now:
        _plan_check(site, fan)
    if user.next_check < _closing(site, story):
        if not _has_room(user):
            _make_room_in_inbox(site, user)
        _add_notice(site, user, story_id, site.now)
        if user.next_check >= _surely_read_before(site):
            mark(site, story, fan, 0, TOLD)


@inline
def _closing(site: State, story: Record) -> float:
    return min(story.submitted_at + site.lifetime, site.end)


@inline
def _surely_read_before(site: State) -> float:
    """A check before this hour will show a notice that is given now."""
    friends = site.friends
    return -1.0 if friends.has_depth else min(site.now + friends.window, friends.steady_until)


@inline
def _has_room(user: Record) -> bool:
    return user.notices < 1 << (user.inbox_order & 63) & -2  # order 0 stands for no block


@inline
def _add_notice(site: State, user: Record, story: int, now: float) -> None:
    notices = user.notices
    notice = site.inboxes.items[user.inbox + notices]
    notice.time, notice.story, user.notices = now, story, notices + 1


@inline
def _plan_check(site: State, user: int) -> None:
    """Enter her next check in the calendar. The checks that would show nothing never are."""
    time = next_arrival(site.friends.checks, draw(site.friends.checks_key, user), site.now)
    share = site.friends.looking_share
    if share < 1 and uniform(site.friends.looking_key, user) > share:
        time = math.inf
    site.users[user].next_check = time
    if time < site.end:
        add_appointment(site.calendar, time, user, -1, 0)


@inline
def _make_room_in_inbox(site: State, user: Record) -> None:
    """Drop the notices that are older than any open story, or else move to a larger block."""
    notices, old = site.inboxes.items[user.inbox : user.inbox + user.notices], 0
    while old < len(notices) and notices[old].time < site.now - site.lifetime:
        old += 1
    if not user.inbox_order:
        user.inbox_order = max(user.usual_order, SMALLEST)
        user.inbox = take(site.inboxes, user.inbox_order)
    elif 2 * old > len(notices):
        user.notices -= old
        for i in range(user.notices):
            notices[i] = notices[old + i]
    else:
        user.inbox, user.inbox_order = doubled(
            site.inboxes, user.inbox, user.inbox_order, user.notices
        )


@jit
def open_friends_page(site: State, user_id: int) -> int:
    """Move what a user reads of her friends page to `site.shown`, the newest first.

    Gives how many stories that is.
    """
    user, count, wanted = site.users[user_id], 0, len(site.shown)
    if site.friends.has_depth:
        moment = int(np.float64(site.now).view(np.int64))
        quantile = uniform(draw(site.friends.depth_key, user_id), moment)
        wanted = pick(site.pages[FRIENDS].depth, quantile)
    this_page = site.friends.pages_made = site.friends.pages_made % (2**31 - 1) + 1
    notices, first, place = site.inboxes.items, user.inbox, user.inbox + user.notices
    now, window, first_open = site.now, site.friends.window, site.first_open
    while place > first and count < wanted:
        place -= 1
        number = notices[place].story
        if notices[place].time + window < now:
            place = first  # the rest are older still
        elif number >= first_open:
            story = site.stories[number]
            if story.listed != this_page and story.listed != BURIED:
                prefetch_marks(site, story, user_id)
                story.listed, site.shown[count] = this_page, number
                count += not (site.friends.has_depth and peek(site, story, user_id) & SEEN)
    user.notices = place - first
    if not user.notices:
        give_back(site.inboxes, user.inbox, user.inbox_order)
        user.usual_order = user.inbox_order - (4 * count < 1 << user.inbox_order)
        user.inbox_order = 0
    elif user.next_check <= site.now:
        _plan_check(site, user_id)
    return count


def _page(scenario: Scenario) -> list[Page]:
    depth = scenario.users.friends_depth or scenario.users.depth
    return [Page("friends", PERSONAL, attention=depth, hides_seen=True)]


def _is_on(scenario: Scenario) -> bool:
    return scenario.interface.friends_page != "off"


def _expires_early(scenario: Scenario) -> bool:
    """Fans look at a steady rate, so a window of five mean waits loses under 1% of their views."""
    window = scenario.interface.friends_window
    return scenario.check_rate * window < 5 and window < scenario.stories.lifetime


RULE = Rule(
    "friends",
    {
        "network": HOLDS,
        "users.friends_rate": HOLDS,
        "users.friends_depth": Breaks(
            "a friends page that is read in part",
            None,
            lambda scenario: _is_on(scenario) and scenario.users.friends_depth,
        ),
        "interface.friends_page": Breaks(
            "fans who are told of comments",
            "votes",
            lambda scenario: scenario.interface.friends_page == "votes_and_comments",
        ),
        "interface.friends_window": Breaks(
            "stories that expire before fans look",
            lambda scenario: scenario.stories.lifetime,
            lambda scenario: scenario.check_rate and _expires_early(scenario),
        ),
        "users.friends_share": Breaks(
            "fans who never look",
            1,
            lambda scenario: _is_on(scenario) and scenario.users.friends_share < 1,
        ),
    },
    Friends,
    pages=_page,
)
