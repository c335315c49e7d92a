"""A wide audience, played in bulk: only its reactions are events.

On each list a story is shown at the rate of visits times the attention at its rank. A reaction
comes at that rate, times the share of readers who have not seen the story, times its chance. Each
story, list and reaction has a unit Poisson process of its own, laid out along the story's
meetings, so that its k-th vote keeps its draws in every design. The process gives candidates at
a bound on the rate, and since fatigue and novelty only lower the rate, thinning them is exact.
"""

import math

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.scenario import Scenario, own_rules
from simsocial.scenario.facts import Scope
from simsocial.scenario.formulas import parse
from simsocial.site.engine.distributions import Intensity, rate_at, without_repeats
from simsocial.site.engine.heap import earliest, pop, push
from simsocial.site.engine.marks import DID
from simsocial.site.engine.pages import FRIENDS
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import Record, State
from simsocial.site.engine.tasks import Task
from simsocial.site.rules.exposure import Exposure, Group, meetings_on, unseen_share
from simsocial.site.rules.reactions import act, chance_of
from simsocial.site.rules.rule import HOLDS, Breaks, Rule, RuleState, Setup
from simsocial.site.rules.split import TEST
from simsocial.site.rules.visits import intensity
from simsocial.streams import below, draw, exponential, uniform
from simsocial.structs import Setting

_CANDIDATES = Purpose("audience", "bulk candidates")
_GAP, _KEPT, _LATER_REACTIONS = map(_CANDIDATES.draw, range(3))
_READERS = Purpose("audience", "bulk readers")

_ALL = -1
_HEADROOM = 1.25  # for a chance that rises before it is next worked out
_REPLANNING = 0.25  # of `refresh`: a change of the list any sooner leaves the chances as they are
_INTERVALS_AHEAD = 4


class Audience(RuleState):
    size: Setting[int]
    intensity: Intensity
    refresh: Setting[float]
    chances_vary: Setting[bool]  # whether they can rise between a story's own candidates
    chances_follow_rank: Setting[bool]
    readers_key: Setting[int]
    attendance: float  # what its rate of visits is multiplied by
    groups: list[Group]  # none if there is no audience, and two if it is split
    exposures: list[Exposure]  # of each group in turn

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        site, self.groups, self.exposures = setup.state, [], []
        self._tasks: list[Task] = []
        self.size, self.attendance = setup.scenario.audience.size, 1
        if not setup.ever(lambda scenario: scenario.audience.visit_rate):
            return
        self.intensity = intensity(setup.phases, lambda settings: settings.audience.visit_rate)
        self.readers_key = _READERS.key(setup.seeds)
        self._add_group(setup, 0, site.split.control_readers)
        if site.split.control_readers < self.size:
            self._add_group(setup, site.split.control_readers, self.size)

    def _add_group(self, setup: Setup, start: int, stop: int) -> None:
        site, number, first = setup.state, len(self.groups), len(self.exposures)
        for page, record in zip(site.pages, setup.pages, strict=False):
            if record.ranking_key:
                order = site.split.lists[page.number] if number == TEST else page
                task = setup.new_task(len(self.exposures))
                setup.assign(task, _play)
                order.watch(task)
                for earlier in self.exposures[first:] if page.number > FRIENDS else ():
                    earlier.order.watch(task)
                self._tasks.append(task)
                key = _CANDIDATES.key(setup.seeds, record.name, *["test group"] * number)
                exposure = Exposure(page, order, key, site.reactions.count)
                exposure.update(group=number, first=first)
                self.exposures = [*self.exposures, exposure]
        group = Group(size=stop - start, first_reader=start, share=(stop - start) / self.size)
        group.update(exposures=self.exposures[first:], reacted=np.zeros(len(site.stories), "i8"))
        self.groups = [*self.groups, group]

    def enter_phase(self, setup: Setup) -> None:
        site = setup.state
        self.refresh = setup.scenario.audience.refresh
        self.chances_vary = site.reactions.may_rise or site.voting.social_influence != 0
        self.chances_follow_rank = self.chances_vary and _may_read_rank(setup.scenario)
        for exposure, task in zip(self.exposures, self._tasks, strict=True):
            page, in_test = exposure.page, exposure.group == TEST
            exposure.chance = site.split.chances[page.number] if in_test else page.chance
            exposure.until = task.due = setup.hour
            exposure.stories["rank"][site.first_open : site.submitted] = 0


def _may_read_rank(scenario: Scenario) -> bool:
    uses = (use for use in own_rules.formulas(scenario).values() if use.scope >= Scope.SIGHT)
    return any(use.is_python or "rank" in parse(str(use.source)).names for use in uses)


@jit
def _play(site: State, task: Task) -> float:
    """Follow a change of the lists, or else play one list's next candidate."""
    exposure = site.audience.exposures[task.page]
    site.page, changes = exposure.page.number, exposure.order.changes
    earlier = task.page if site.page > FRIENDS else 0  # the lists that can hold the same stories
    for number in range(exposure.first, earlier):
        changes += site.audience.exposures[number].order.changes
    if exposure.changes != changes or site.now >= exposure.until:
        exposure.changes = changes
        if earlier or site.now >= exposure.until or not _drop_the_last(site, exposure):
            _update_rates(site, exposure, earlier)
    elif earliest(exposure.soon) <= site.now:
        _, story, reaction = pop(exposure.soon)
        if exposure.stories[story].stamp:  # or else it has dropped off the end
            _play_candidate(site, exposure, story, reaction)
            _plan(site, exposure, story, _ALL if site.audience.chances_vary else reaction)
            _enter_if_soon(site, exposure, story)
    return min(earliest(exposure.soon), exposure.until)


@inline
def _update_rates(site: State, exposure: Exposure, earlier: int) -> None:
    """Close the accounts of the list as it stood, and open those of the list as it stands."""
    audience, elapsed = site.audience, site.now - exposure.since
    visited = exposure.visits * elapsed
    exposure.past_visits += visited
    exposure.past_impressions += exposure.places * visited
    visits, steady_until = rate_at(audience.intensity, site.now)
    visits *= audience.attendance * audience.groups[exposure.group].share
    plans_all = audience.chances_vary and (
        site.now >= exposure.planned_at + _REPLANNING * audience.refresh
    )
    if plans_all or not audience.chances_vary:
        exposure.planned_at = site.now
    # The next change empties the heap, so it holds only the candidates of a few usual intervals.
    exposure.interval += (elapsed - exposure.interval) / 16
    ahead = max(_INTERVALS_AHEAD * exposure.interval, audience.refresh / 64)
    exposure.until = min(steady_until, exposure.planned_at + audience.refresh, site.now + ahead)
    exposure.since, exposure.visits, exposure.soon.size = site.now, visits, 0
    stamp = exposure.stamp = 1 + exposure.stamp % 2

    # This loop is most of a run's time. Locals spare it from reading the structs again each turn.
    order, shares, stories = exposure.order, exposure.page.shares, exposure.stories
    slots, chance = order.slots[order.bottom : order.top], exposure.chance
    count = min(len(slots), len(shares)) if visits * chance else 0
    ahead, first, by_rank = exposure.until - site.now, exposure.first, audience.chances_follow_rank
    gone, places = exposure.count, 0.0
    for place in range(count):
        story = slots[np.uint64(len(slots) - 1 - place)]
        showing, share = stories[np.uint32(story)], chance * shares[np.uint64(place)]
        gone -= showing.stamp != 0
        needs_plan = plans_all | (showing.rank == 0) | (by_rank & (showing.rank != place + 1))
        rate = visits * share
        for number in range(first, earlier):
            rate *= 1 - audience.exposures[number].stories[story].share
        _close_account(showing, visited, elapsed)
        showing.share, showing.rate, showing.rank, showing.stamp = share, rate, place + 1, stamp
        places += share
        if needs_plan:
            _plan(site, exposure, story, _ALL)
        if showing.next_candidate - showing.meetings < rate * ahead:
            _enter_if_soon(site, exposure, story)

    for old in exposure.listed[: exposure.count]:  # those that left are mostly the last
        if not gone:
            break
        if stories[old].stamp != stamp:
            _lose_sight(site, exposure, old, visited, elapsed)
            gone -= 1
    _remember(exposure, slots[len(slots) - count :])
    exposure.places = places
    site.work += count


@inline
def _drop_the_last(site: State, exposure: Exposure) -> bool:
    """Follow a change that only took stories off the end, which moves no other. Or say it isn't."""
    order = exposure.order
    slots, gone = order.slots[order.bottom : order.top], exposure.count - (order.top - order.bottom)
    if gone <= 0:
        return False
    kept, moved = exposure.listed[gone : exposure.count], False
    for place in range(len(slots)):
        moved |= kept[place] != slots[place]
    if moved:
        return False
    elapsed = site.now - exposure.since
    for story in exposure.listed[:gone]:
        exposure.past_impressions += exposure.stories[story].share * exposure.visits * elapsed
        exposure.places -= exposure.stories[story].share
        _lose_sight(site, exposure, story, exposure.visits * elapsed, elapsed)
    _remember(exposure, slots)
    return True


@inline
def _remember(exposure: Exposure, in_sight: NDArray[np.int32]) -> None:
    listed, exposure.count = exposure.listed, len(in_sight)
    for place in range(len(in_sight)):
        listed[place] = in_sight[place]


@inline
def _lose_sight(site: State, exposure: Exposure, story: int, visits: float, hours: float) -> None:
    showing = exposure.stories[story]
    _close_account(showing, visits, hours)
    showing.share = showing.rate = showing.stamp = 0
    if site.audience.chances_vary:
        showing.rank = 0


@inline
def _close_account(showing: Record, visits: float, hours: float) -> None:
    showing.impressions += showing.share * visits
    showing.meetings += showing.rate * hours


@inline
def _enter_if_soon(site: State, exposure: Exposure, story: int) -> None:
    showing = exposure.stories[story]
    wanting = showing.next_candidate - showing.meetings
    if wanting < showing.rate * (exposure.until - exposure.since) and showing.rate:
        time = max(exposure.since + wanting / showing.rate, site.now)
        push(exposure.soon, time, 0, story, showing.reaction)


@inline
def _candidate_key(site: State, exposure: Exposure, story: int, reaction: int, number: int) -> int:
    return draw(draw(draw(exposure.key, site.stories[story].occasion), reaction), number)


@jit
def _chance(site: State, reaction: int, story: int, marks: int) -> float:
    return min(max(chance_of(site, reaction, len(site.users), story, marks, False), 0.0), 1.0)


@jit
def _plan(site: State, exposure: Exposure, story: int, which: int) -> None:
    """Bound one of a story's streams, or _ALL, by its present rate, and find the next candidate.

    The others keep their bounds, so that a change in the chance of a comment moves no vote.
    """
    showing, meetings = exposure.stories[story], meetings_on(exposure, story, site.now)
    site.rank, showing.next_candidate = showing.rank, math.inf
    for reaction in range(site.reactions.count):
        stream = exposure.streams[story * site.reactions.count + reaction]
        if which in (_ALL, reaction):
            stream.left -= stream.bound * (meetings - stream.meetings)
            if not stream.drawn:
                stream.left = exponential(_candidate_key(site, exposure, story, reaction, 0), _GAP)
                stream.drawn = 1
            stream.meetings, stream.bound = meetings, _chance(site, reaction, story, 0)
            stream.bound *= unseen_share(site, site.audience.groups[exposure.group], story) * (
                _HEADROOM if site.audience.chances_vary else 1
            )
        if stream.bound and stream.meetings + stream.left / stream.bound < showing.next_candidate:
            showing.next_candidate = stream.meetings + stream.left / stream.bound
            showing.reaction = reaction


@inline
def _play_candidate(site: State, exposure: Exposure, story: int, first: int) -> None:
    """Perhaps a reader meets the story now, and her first reaction is `first`."""
    audience, stream = site.audience, exposure.streams[story * site.reactions.count + first]
    key = _candidate_key(site, exposure, story, first, stream.drawn)
    stream.drawn += 1
    stream.left = exponential(key, _GAP)
    stream.meetings = meetings_on(exposure, story, site.now)
    site.rank = exposure.stories[story].rank
    group = audience.groups[exposure.group]
    rate = unseen_share(site, group, story) * _chance(site, first, story, 0)
    for earlier in range(first):
        rate *= 1 - _chance(site, earlier, story, 0)
    if uniform(key, _KEPT) * stream.bound < rate and group.reacted[story] < group.size:
        start = below(audience.readers_key, site.stories[story].occasion, group.size)
        user = len(site.users) + group.first_reader
        user += without_repeats(start, group.reacted[story], group.size)
        group.reacted[story] += 1
        marks, tastes = 0, draw(key, _LATER_REACTIONS)
        for reaction in range(first, site.reactions.count):
            if reaction == first or uniform(tastes, reaction) < _chance(
                site, reaction, story, marks
            ):
                act(site, reaction, user, story, marks)
                marks |= DID << reaction


RULE = Rule(
    "audience",
    {
        "audience.visit_rate": Breaks("an audience that is played in bulk", 0),
        "audience.size": HOLDS,
        "audience.refresh": HOLDS,
    },
    Audience,
)
