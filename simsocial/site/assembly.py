"""From a scenario to the kernel's state: at the start, and at each timed change."""

import functools
import math

import numpy as np

from simsocial import buffers
from simsocial.jit import address_of
from simsocial.networks import Network
from simsocial.scenario import Scenario
from simsocial.scenario.attention import ByDepth
from simsocial.site.clock import Clock
from simsocial.site.engine.calendar import TASK, Calendar
from simsocial.site.engine.history import History
from simsocial.site.engine.hooks import EVENTS, Hooks
from simsocial.site.engine.logs import CommentLog, Drain, VoteLog
from simsocial.site.engine.pages import PERSONAL, PageState
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import NOTICE, USER, Inboxes, Marks, State
from simsocial.site.log_storage import LogStorage
from simsocial.site.own_rules.compiling import Compiler
from simsocial.site.own_rules.list_rules import ListRule
from simsocial.site.rulebook import RULES, SiteState
from simsocial.site.rules.attention import attention
from simsocial.site.rules.rule import Page, Phases, Reaction, Setup
from simsocial.site.rules.submissions import draw_stories
from simsocial.site.rules.visits import draw_visitors, plan_visit
from simsocial.site.sizing import Sizes
from simsocial.site.stories import StoryBook
from simsocial.streams import Seeds, key_for

_PAGES = Purpose("audience", "pages")
_DRAINED_ROWS = 2**20


def start(
    phases: Phases,
    network: Network,
    seeds: Seeds,
    logs: LogStorage,
    env: Clock,
    allow_code: bool,
) -> tuple[Setup, StoryBook]:
    """The site at hour 0."""
    scenario = phases[0][1]
    state, pages = _shared_state(phases, network, seeds, logs.drains()), _pages(scenario)
    state.pages = [_page_state(state, number, page, seeds) for number, page in enumerate(pages)]
    book = StoryBook(state, network, seeds, [page.name for page in pages])
    compiler = Compiler(book, phases, allow_code)
    list_rule = functools.partial(ListRule, book, env, allow_code)
    ever = (each for rule in RULES for _, phase in phases for each in rule.reactions(phase))
    by_name: dict[str, Reaction] = {}
    for reaction in ever:
        if reaction.name not in by_name or reaction.may_rise:
            by_name[reaction.name] = reaction
    reactions = list(by_name.values())
    setup = Setup(
        phases, network, seeds, state, compiler.formula, list_rule, logs.keeps_any, pages, reactions
    )
    for rule in RULES:
        if rule.state:
            setattr(state, rule.name, rule.state(setup))
    state.tasks = setup.tasks
    enter_phase(setup, 0)
    plan_visit(state)
    return setup, book


def enter_phase(setup: Setup, phase: int) -> None:
    """Put a phase's settings in force. Its rates and its stories were laid out at the start."""
    setup.phase, state = phase, setup.state
    setup.pages, users = _pages(setup.scenario), setup.scenario.users
    state.phase_end = setup.phases[phase + 1][0] if phase + 1 < len(setup.phases) else math.inf
    for held, page in zip(state.pages, setup.pages, strict=False):  # a split adds copies
        spec = page.attention or users.attention
        spec = users.depth if isinstance(spec, ByDepth) else spec
        if callable(page.source):
            held.fill = address_of(page.source, state, PageState, int, int)
        draws = page.draws or [key_for(0, page.name, draw) for draw in ("opening", "depth")]
        held.opening_draw, held.depth_draw = draws
        held.update(chance=page.chance, replaces_front=page.replaces_front)
        held.update(**attention(spec, setup.scenario.interface.page_size))
    for rule in RULES:
        if rule.state:
            getattr(state, rule.name).enter_phase(setup)
    draw_visitors(state, 0, len(state.visits.ahead))
    state.calendar.due[TASK] = min(task.due for task in setup.tasks)


def release(setup: Setup) -> None:
    """Drop a finished site's Python rules, through which its state refers to itself."""
    for task in setup.tasks:
        task.action = None
    for order in setup.state.ordering.orders:
        order.rule = None


def _pages(scenario: Scenario) -> list[Page]:
    """The site's pages. Those that every site has come first, under their fixed numbers."""
    order = scenario.interface.page_names()
    pages = [page for rule in RULES for page in rule.pages(scenario)]
    return sorted(pages, key=lambda page: [*order, page.name].index(page.name))


def _page_state(state: State, number: int, page: Page, seeds: Seeds) -> PageState:
    held = PageState(number, PERSONAL if callable(page.source) else page.source, len(state.stories))
    held.key, held.hides_seen = _PAGES.key(seeds, page.name), page.hides_seen
    return held


def _shared_state(phases: Phases, network: Network, seeds: Seeds, drains: list[Drain]) -> State:
    scenario, users, sizes = phases[0][1], network.users, Sizes.of(phases)
    stories = draw_stories(phases, network, seeds)
    lifetime = 2 * scenario.end if scenario.stories.catalogue else scenario.stories.lifetime
    # Memory that is never written costs nothing, and growing means copying, so be generous.
    rows = _DRAINED_ROWS if drains[0] else int(1.5 * sizes.votes) + 1024
    return SiteState(
        end=scenario.end,
        lifetime=lifetime,
        calendar=Calendar(users),
        hooks=[Hooks() for _ in EVENTS],
        stories=stories,
        marks=Marks(users, int(min(2 * sizes.mark_words, 2**29))),
        inboxes=Inboxes(NOTICE, min(8 * users, 2**24)),
        votes=VoteLog(rows, drains[0], memory=lifetime),
        comments=CommentLog(rows, drains[1], memory=0),
        history=History(len(stories)),
        users=buffers.zeros(users, USER),
        # Copies, since the network's own arrays are public and the kernel checks no index.
        first_fan=network.first_fan.copy(),
        fans=network.fans.copy(),
        shown=np.empty(len(stories), np.int32),
        acts=np.empty(len(stories) + 1, np.int64),
    )
