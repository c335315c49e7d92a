"""Visits: when they come, who makes each, and which pages she opens."""

import functools
import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, invoke, jit
from simsocial.scenario import Scenario
from simsocial.scenario.users import PowerLawActivity, UniformActivity
from simsocial.site.engine.calendar import VISIT
from simsocial.site.engine.distributions import Discrete, Intensity, pick, time_of
from simsocial.site.engine.pages import FRIENDS, FRONT, UPCOMING, PageState
from simsocial.site.engine.prefetch import prefetch_page, prefetch_user
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import Record, State
from simsocial.site.rules.rule import HOLDS, Breaks, Phases, Rule, RuleState, Setup, spans
from simsocial.site.rules.split import group_of, opening_chance
from simsocial.streams import draw, exponential, uniform
from simsocial.structs import Setting, prefetch

VISITS = Purpose("audience", "visits")
_GAP, _VISITOR = VISITS.draw(4), VISITS.draw(6)

# Visits are drawn in batches, where their draws overlap, and into a ring. One more record follows
# it, for a visit of another stream.
_BATCH, _ROUND = 64, 8
_AHEAD = 2 * _BATCH
_RECORDS = _AHEAD + 1
_VISIT = np.dtype(
    [
        ("key", "i8"),
        ("count", "f8"),  # its place in the process of rate 1
        ("time", "f8"),
        ("quantile", "f8"),  # of its visitor
        ("user", "i8"),
        ("opened", "i8"),  # a bit for each page
    ]
)


class Visits(RuleState):
    intensity: Intensity
    activity: Discrete
    key: Setting[int]
    chooser: Setting[int]  # the address of a rule that begins visits in place of this one
    ahead: Annotated[NDArray, _VISIT]
    depths: Annotated[NDArray, np.int32]  # by page, and then as `ahead`
    drawn: int
    count: float  # of the last visit drawn
    begun: int
    present: int  # the present visit's place in `ahead`, its key and its pages
    visit_key: int
    opened: int

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.intensity = intensity(setup.phases, lambda settings: settings.users.visit_rate)
        self.activity = activity(setup.scenario.users.activity, setup.network.users)
        self.key, self.opened = VISITS.key(setup.seeds), 1 << FRONT
        self.ahead, self.present = np.zeros(_RECORDS, _VISIT), _AHEAD
        self.depths = np.zeros(len(setup.pages) * _RECORDS, np.int32)


def intensity(phases: Phases, rate_of: Callable[[Scenario], float]) -> Intensity:
    """One of the scenario's rates over the whole run, with its timed changes and its cycle."""
    starts, rates = [], []
    for start, stop, settings in spans(phases):
        cycle, edges, level = settings.users.cycle, np.array([start]), np.ones(1)
        if cycle.daily or cycle.weekend:
            edges = np.append(start, np.arange(math.floor(start) + 1, stop))
            level = np.take(cycle.hourly(), edges.astype(int), mode="wrap")
        starts.append(edges)
        rates.append(rate_of(settings) * level)
    return Intensity(np.concatenate(starts), np.concatenate(rates))


@functools.lru_cache(maxsize=4)
def activity(spec: PowerLawActivity | UniformActivity, users: int) -> Discrete:
    """The row of a user who is drawn by activity."""
    weights = np.ones(users)
    if isinstance(spec, PowerLawActivity):
        weights = (1 + np.arange(users) / spec.offset) ** -spec.exponent
    cumulative = np.cumsum(weights)
    return Discrete(cumulative / cumulative[-1])


@inline
def begin_visit(site: State) -> bool:
    """Make the next visit the present one. Gives whether its visitor does come."""
    comes = True
    if site.visits.chooser:
        comes = invoke(site.visits.chooser, (site,)) != 0
    else:
        take_visit(site)
    if site.split.on:
        site.split.counts[group_of(site, site.user)].visits += comes
    return comes


@inline
def take_visit(site: State) -> None:
    """Begin the next of the visits that were drawn ahead."""
    visits = site.visits
    if visits.begun % _ROUND == 0:
        _prefetch_visitors(site, visits.begun % _AHEAD)
    _make_present(site, visits.begun % _AHEAD)
    visits.begun += 1
    plan_visit(site)


@jit
def _prefetch_visitors(site: State, start: int) -> None:
    for place in range(start, start + _ROUND):
        visit = site.visits.ahead[place]
        prefetch_user(site, visit.user)
        for number in (FRONT, UPCOMING):
            depth = site.visits.depths[number * _RECORDS + place] * (visit.opened >> number & 1)
            prefetch_page(site, visit.user, site.pages[number], depth)


@inline
def add_visit(site: State, key: int) -> None:
    """Begin a visit that another stream brings."""
    site.visits.ahead[_AHEAD].key = key
    draw_visitors(site, _AHEAD, _RECORDS)
    _make_present(site, _AHEAD)


@inline
def _make_present(site: State, place: int) -> None:
    visits, visit = site.visits, site.visits.ahead[place]
    visits.present, visits.visit_key, visits.opened = place, visit.key, visit.opened
    site.user = visit.user


@inline
def next_visit(site: State) -> Record:
    """The next of the visits that were drawn ahead."""
    return site.visits.ahead[site.visits.begun % _AHEAD]


@inline
def reading_depth(site: State, page: PageState) -> int:
    """How many places of a page the present visitor sees."""
    return site.visits.depths[page.number * _RECORDS + site.visits.present]


@inline
def plan_visit(site: State) -> None:
    """Enter the next visit in the calendar."""
    if site.visits.drawn <= site.visits.begun:
        _draw_batch(site)
    site.calendar.due[VISIT] = next_visit(site).time


@jit
def _draw_batch(site: State) -> None:
    """Draw some more visits, in the places of some that are over."""
    visits, start = site.visits, site.visits.drawn % _AHEAD
    for visit in visits.ahead[start : start + _BATCH]:
        visit.key = draw(visits.key, visits.drawn)
        visits.drawn += 1
        visit.count = visits.count = visits.count + exponential(visit.key, _GAP)
        visit.time = time_of(visits.intensity, visit.count)
    draw_visitors(site, start, start + _BATCH)


@jit
def draw_visitors(site: State, start: int, stop: int) -> None:
    """Draw who makes some of the visits ahead, what she opens and how deep she reads."""
    visits, pages = site.visits, len(site.visits.depths) // _RECORDS
    batch, activity = visits.ahead[start:stop], visits.activity
    for visit in batch:  # this loop and the third also fetch what picking a visitor needs
        upcoming = site.pages[UPCOMING]
        is_active = uniform(visit.key, upcoming.opening_draw) < upcoming.chance
        visit.opened = 1 << FRONT | is_active << UPCOMING
        visit.quantile = uniform(visit.key, _VISITOR)
        prefetch(activity.guide, is_active * int(visit.quantile * len(activity.guide)))
    for number in range(FRONT, pages):
        if number != FRIENDS:
            page, depths = site.pages[number], visits.depths[number * _RECORDS + start :]
            for i in range(len(batch)):
                depths[i] = pick(page.depth, uniform(batch[i].key, page.depth_draw))
    for visit in batch:
        part = (visit.opened >> UPCOMING) * int(visit.quantile * len(activity.guide))
        prefetch(activity.cumulative, activity.guide[part])
    for visit in batch:
        if visit.opened >> UPCOMING:
            visit.user = pick(activity, visit.quantile)
        else:
            visit.user = int(visit.quantile * len(site.users))
    for number in range(FRIENDS + 1, pages):
        page = site.pages[number]
        for visit in batch:
            if uniform(visit.key, page.opening_draw) < opening_chance(site, number, visit.user):
                visit.opened |= 1 << number
                visit.opened &= ~(page.replaces_front << FRONT)


RULE = Rule(
    "visits",
    {
        "users.count": HOLDS,
        "users.visit_rate": HOLDS,
        "users.activity": HOLDS,
        "users.cycle": HOLDS,
        "users.classes": Breaks("users with rules of their own", ()),
    },
    Visits,
)
