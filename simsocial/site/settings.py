"""From a scenario to the kernel's state: at the start, and at each timed change."""

import math

import numpy as np

from simsocial import memory
from simsocial.networks import Network
from simsocial.scenario import Scenario
from simsocial.scenario.interface import Threshold
from simsocial.scenario.network import WellMixed
from simsocial.site import audience
from simsocial.site.audience import Phases
from simsocial.site.kernel.calendar import Calendar
from simsocial.site.kernel.comments import replay_threads
from simsocial.site.kernel.crowd import plan_stories, plan_visit
from simsocial.site.kernel.lists import Listing
from simsocial.site.kernel.logs import MEND, CommentLog, Drain, VoteLog, Window
from simsocial.site.kernel.marks import CORE_ORDER
from simsocial.site.kernel.state import NOTICE, STORY, USER, Inboxes, Marks, State, Threads
from simsocial.site.kernel.votes import sway_all
from simsocial.site.submissions import draw_stories
from simsocial.streams import Seeds, key_for
from simsocial.threads.attachment import NODE, rule_for

_DRAINED_ROWS = 2**20


def check_memory(phases: Phases, keeps_logs: bool) -> None:
    """Refuse a run that is not going to fit, and name the keys that weigh most."""
    needs = _needs(phases, keeps_logs)
    memory.require(sum(needs.values()), "This run", max(needs, key=needs.__getitem__))


def memory_needed(phases: Phases, keeps_logs: bool) -> float:
    """A run's bytes, the network's links aside. The estimate is low if cascades run away."""
    return sum(_needs(phases, keeps_logs).values())


def _needs(phases: Phases, keeps_logs: bool) -> dict[str, float]:
    scenario = phases[0][1]
    stories, open_stories, votes = _expected(phases)
    return {
        "Lower users.count.": scenario.users.count * (USER.itemsize + 120),
        "Lower stories.rate or time.duration.": stories * (STORY.itemsize + 200),
        "Lower stories.rate or stories.lifetime.": open_stories
        * _mark_words(scenario.users.count)
        * 4,
        MEND: votes * 22 * keeps_logs,
    }


def _mark_words(users: int) -> float:
    """The words of marks that an open story takes on average, if few stories reach many users."""
    return 2 * min(users / 8, 1 << CORE_ORDER) + users / 800


def _expected(phases: Phases) -> tuple[float, float, float]:
    """Rough numbers of stories, of stories open at once, and of votes."""
    scenario = phases[0][1]
    stories = visits = 0.0
    for start, stop, settings in audience.spans(phases):
        stories += settings.stories.rate * (stop - start)
        visits += settings.users.visit_rate * (stop - start)
    votes = min(stories + 3 * visits, stories * scenario.users.count)
    return stories, stories * scenario.stories.lifetime / scenario.end, votes


def start(phases: Phases, network: Network, seeds: Seeds, drains: list[Drain]) -> State:
    """The site at hour 0. The logs of votes and comments go to `drains`, if those are not None."""
    scenario, users = phases[0][1], network.users
    stories = draw_stories(phases, network, seeds.stories)
    _, open_stories, votes = _expected(phases)
    # Memory that is never written costs nothing, and growing means copying, so be generous.
    rows = _DRAINED_ROWS if drains[0] else int(1.5 * votes) + 1024
    words = 8 * math.ceil(users / 64)
    state = State(
        end=scenario.end,
        lifetime=scenario.stories.lifetime,
        calendar=Calendar(users),
        stories=stories,
        front=Listing(len(stories)),
        upcoming=Listing(len(stories)),
        marks=Marks(
            np.int32, int(min(2 * open_stories * _mark_words(users), 2**29)), largest=words
        ),
        threads=Threads(NODE, min(rows, 2**22)),
        inboxes=Inboxes(NOTICE, min(8 * users, 2**24)),
        votes=VoteLog(rows, drains[0], memory=scenario.stories.lifetime),
        comments=CommentLog(rows, drains[1], memory=0),
        users=np.zeros(users, USER),
        first_fan=network.first_fan,
        fans=network.fans,
        activity=audience.activity(scenario.users.activity, users),
        visit_pace=audience.pace(phases, lambda settings: settings.users.visit_rate),
        check_pace=audience.pace(phases, lambda settings: settings.check_rate),
        submitters_key=key_for(seeds.stories, "submitters"),
        visits_key=key_for(seeds.audience, "visits"),
        tastes_key=key_for(seeds.audience, "tastes"),
        checks_key=key_for(seeds.audience, "checks"),
        friends_depth_key=key_for(seeds.audience, "friends depth"),
        comments_key=key_for(seeds.audience, "comments"),
        mixing_key=key_for(seeds.network, "well mixed"),
        page=np.empty(len(stories), np.int32),
        acts=np.empty(len(stories) + 1, np.int64),
        told=np.empty(users + 1, np.int32),
        blank_node=np.zeros(1, NODE),
    )
    if isinstance(mixed := scenario.network, WellMixed):
        state.update(
            well_mixed=True,
            fan_scale=mixed.a,
            fan_decay=mixed.b,
            submitter_fans=mixed.submitter_fans,
            told=np.empty(mixed.submitter_fans + int(2 * mixed.a) + 200, np.int32),
        )
    enter_phase(state, phases, 0)
    plan_visit(state)
    return state


def enter_phase(state: State, phases: Phases, number: int) -> None:
    """Put a phase's settings in force. Its rates and its stories were laid out at the start."""
    settings = phases[number][1]
    users, interface, comments = settings.users, settings.interface, settings.comments
    threshold = interface.promotion if isinstance(interface.promotion, Threshold) else None
    within = threshold.within if threshold and threshold.within else math.inf
    state.update(
        upcoming_share=users.upcoming_share,
        depth=audience.stories_read(users.depth, interface.page_size),
        friends_depth=audience.stories_read(
            users.friends_depth or users.depth, interface.page_size
        ),
        limits_friends=users.friends_depth is not None,
        upcoming_window=interface.upcoming_window,
        friends_window=interface.friends_window,
        friends_steady_until=next(
            (at for at, later in phases[number:] if _friends(later) != _friends(settings)), math.inf
        ),
        shows_comments=interface.friends_page == "votes_and_comments",
        threshold=threshold.votes if threshold else math.inf,
        fan_weight=threshold.fan_weight if threshold else 1,
        recent=Window(within, len(state.stories) if within < math.inf else 0),
        late_promotion=interface.late_promotion,
        social_influence=users.social_influence,
        novelty_decay=math.log(2) / (users.novelty_half_life or math.inf),
        tree=rule_for(comments.tree),
        comment_chance=np.array([comments.reader_chance, comments.voter_chance], float),
        return_chance=comments.return_chance,
        return_median=comments.return_delay.median,
        return_sigma=comments.return_delay.sigma,
        notifications=comments.notifications,
        max_depth=comments.max_depth or 2**62,
    )
    plan_stories(state)
    if number:
        sway_all(state)
        if comments.tree != phases[number - 1][1].comments.tree:
            replay_threads(state)


def _friends(settings: Scenario) -> tuple[float, bool]:
    return settings.interface.friends_window, settings.users.friends_depth is None
