"""Readers who come more or less often, as they find more or less to vote for.

The usual visits are thinned for a user who would come less often. For one who would come more
often, a second stream offers further visits. So a visit that two designs share keeps its draws.
The bulk audience is treated as one average reader.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import address_of, inline, jit
from simsocial.site.engine.calendar import VISIT
from simsocial.site.engine.distributions import count_at, time_of
from simsocial.site.engine.hooks import ON_VOTE
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import State
from simsocial.site.engine.tasks import Task, next_turn, takes_turn
from simsocial.site.rules.rule import Breaks, Columns, Rule, RuleState, Setup
from simsocial.site.rules.split import opening_chance
from simsocial.site.rules.visits import VISITS, add_visit, next_visit, take_visit
from simsocial.streams import draw, exponential, uniform
from simsocial.structs import Setting

MOST = 3.0  # times as often as usual
_STEP = 0.25  # hours between updates of the bulk audience

_FURTHER_VISITS = Purpose("audience", "further visits")
_COMES, _FURTHER_GAP = VISITS.draw(9), VISITS.draw(10)

REGULAR = np.dtype([("remembered", "f4"), ("found", "i4"), ("day", "i4")])  # `day` 0 is never
DAY = np.dtype([(name, "f8") for name in ("visits", "active", "votes", "bulk_visits")])


class Regulars(RuleState):
    strength: Setting[float]
    expectation: Setting[float]
    memory: Setting[float]
    first_hour: Setting[float]  # of day 0, which is such that a day starts with the cohort
    key: Setting[int]
    users: Annotated[NDArray, REGULAR]  # `found` is of her last visit, and not yet remembered
    days: Annotated[NDArray, DAY]
    further_begun: int
    further_count: float
    bulk_remembered: float
    bulk_found: int

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._scenario, site = setup.scenario, setup.state
        if (spec := setup.scenario.users.loyalty) is None:
            return
        self.update(**dict(spec), key=_FURTHER_VISITS.key(setup.seeds))
        self.first_hour = -(-setup.scenario.time.warmup % 24)
        self.users = np.zeros(setup.network.users, REGULAR)
        self.users["remembered"] = self.bulk_remembered = 1  # as a share of her expectation
        self.days = np.zeros(int((site.end - self.first_hour) / 24) + 1, DAY)
        self.further_count = math.inf
        site.visits.chooser = address_of(_begin_visit, site)
        setup.hook(ON_VOTE, _count_find)
        if site.audience.exposures:
            setup.assign(setup.new_task(), _follow_audience, _STEP)

    def tables(self, site: State) -> dict[str, Columns]:
        if self._scenario.users.loyalty is None:
            return {}
        edges = np.clip(self.first_hour + 24 * np.arange(len(self.days) + 1), 0, site.now)
        begun = edges[1:] > edges[:-1]
        days, size, time = self.days[begun], site.audience.size, self._scenario.time
        start = edges[:-1][begun]
        columns = {
            "start": start,
            "hours": np.diff(edges)[begun],
            "in_cohort": (start >= time.warmup - 1e-9)
            & (start < time.warmup + time.duration - 1e-9),
            "visits": np.rint(days["visits"] + days["bulk_visits"]).astype(np.int64),
            "active_users": np.rint(days["active"] - size * np.expm1(-days["bulk_visits"] / size)),
            "votes": days["votes"].astype(np.int64),
        }
        return {"traffic": columns | {"active_users": columns["active_users"].astype(np.int64)}}


@inline
def _day(site: State, hour: float) -> int:
    return int((hour - site.regulars.first_hour) / 24)


@inline
def _attendance(rule: Regulars, remembered: float) -> float:
    return min(remembered**rule.strength, MOST)


@jit
def _begin_visit(site: State) -> float:
    """Begin the next visit of either stream. Gives whether its visitor does come."""
    rule, visits = site.regulars, site.visits
    is_further = rule.further_count < next_visit(site).count
    if is_further:
        add_visit(site, draw(rule.key, rule.further_begun))
        rule.further_begun += 1
        rule.further_count += exponential(visits.visit_key, _FURTHER_GAP) / (MOST - 1)
    else:
        if rule.strength and not visits.begun:  # until then, nobody would come more often
            first = next_visit(site)
            rule.further_count = first.count + exponential(first.key, _FURTHER_GAP) / (MOST - 1)
        take_visit(site)
    count = min(rule.further_count, next_visit(site).count)
    site.calendar.due[VISIT], key = time_of(visits.intensity, count), visits.visit_key

    user = rule.users[site.user]
    remembered = float(user.remembered)
    if user.day:
        remembered += (user.found / rule.expectation - remembered) / rule.memory
    attendance = _attendance(rule, remembered)
    if uniform(key, _COMES) >= ((attendance - 1) / (MOST - 1) if is_further else attendance):
        return 0.0
    day = _day(site, site.now)
    rule.days[day].visits += 1
    rule.days[day].active += user.day != day + 1
    user.remembered, user.found, user.day = remembered, 0, day + 1
    return 1.0


@jit
def _count_find(site: State, user: int, story: int, marks: int) -> float:
    rule = site.regulars
    if opening_chance(site, site.page, user):  # a page that a visit opens
        rule.days[_day(site, site.now)].votes += 1
        if user < len(site.users):
            rule.users[user].found += 1
        else:
            rule.bulk_found += 1
    return 0.0


@jit
def _follow_audience(site: State, task: Task) -> float:
    rule, audience = site.regulars, site.audience
    if takes_turn(task, site.now):
        usual = count_at(audience.intensity, site.now) - count_at(
            audience.intensity, site.now - _STEP
        )
        visits = usual * audience.attendance
        rule.days[_day(site, site.now - _STEP / 2)].bulk_visits += visits
        if visits:
            renewed = -math.expm1(-visits / audience.size / rule.memory)
            found = rule.bulk_found / visits / rule.expectation
            rule.bulk_remembered += renewed * (found - rule.bulk_remembered)
            audience.attendance, rule.bulk_found = _attendance(rule, rule.bulk_remembered), 0
    return next_turn(task)


RULE = Rule(
    "regulars",
    {
        "users.loyalty": Breaks(
            "readers whose visits follow what they find",
            None,
            lambda scenario: scenario.users.loyalty and scenario.users.loyalty.strength,
        )
    },
    Regulars,
)
