"""Keeping each list in the order of its ranking.

A refresh scores every story and sorts them. Between refreshes an arrival is scored once, and goes
below as many stories as last scored higher. A list that is newest first needs neither.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.scenario import Scenario
from simsocial.scenario.facts import Scope
from simsocial.scenario.formulas import Use
from simsocial.scenario.interface import CustomRanking, FormulaRanking, Newest
from simsocial.scenario.keys import value_at
from simsocial.site.engine.formula import Formula, evaluate
from simsocial.site.engine.pages import PageState, note_change
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import State
from simsocial.site.engine.tasks import Task, next_turn, takes_turn
from simsocial.site.ranking import FORMULAS
from simsocial.site.rules.rule import Breaks, Rule, RuleState, Setup
from simsocial.site.rules.split import ranking_key
from simsocial.streams import key_for, uniforms
from simsocial.structs import Struct, call_python

_EXPLORING = Purpose("audience", "exploring")

# What an `Order` is asked to do in Python.
_SCORE_ALL, _SCORE_ARRIVALS, _SORT, _EXPLORE = range(4)


class Order(Struct):
    """One list's ranking."""

    formula: Formula  # with no address, the ranking is a NumPy rule
    exploration: float
    is_new: bool  # whether it has come into force and is yet to be applied

    def __init__(self, setup: Setup, number: int) -> None:
        super().__init__()
        self._page, self._task = setup.state.pages[number], setup.new_task(number)
        self._occasions = setup.state.stories["occasion"]
        self._record, self._is_copy = setup.pages[self._page.number], number != self._page.number
        self._key = _EXPLORING.key(setup.seeds, self._record.name)
        self.rule: Callable[[NDArray], NDArray] | None = None

    def _key_in(self, scenario: Scenario) -> str:
        usual = self._record.ranking_key or ""
        return ranking_key(scenario, self._record.name, usual) if self._is_copy else usual

    def adopt(self, setup: Setup) -> None:
        """Put the scenario's ranking in force, if this is a list and its ranking is new."""
        key = self._key_in(setup.scenario)
        if not key or not setup.changed(lambda it: value_at(it, self._key_in(it))):
            return
        spec = value_at(setup.scenario, key)
        needs_scores = not isinstance(spec, Newest) or spec.exploration > 0
        self._page.watch(self._task, needs_scores)
        if needs_scores or setup.phase:
            self.update(formula=_formula(setup, key, spec), exploration=spec.exploration)
            self.rule = setup.list_rule(key, spec) if isinstance(spec, CustomRanking) else None
            setup.assign(self._task, _order_list, spec.refresh if needs_scores else math.inf)
            self.is_new, self._task.due = True, setup.hour

    def call_back(self, step: int) -> None:
        page, stories = self._page, self._page.stories
        if step == _SORT:
            order = (scores := page.scores[stories]).argsort()
            if (scores[order[1:]] == scores[order[:-1]]).any():
                order = np.lexsort((page.turns[stories], scores))
            stories[:] = stories[order]
        elif step == _EXPLORE:
            stories[:] = self._explored(stories)
        elif self.rule:
            stories = stories[page.turns[stories].argsort()]
            scored = np.isnan(page.scores[stories]) if step == _SCORE_ARRIVALS else slice(None)
            page.scores[stories[scored]] = self.rule(stories)[scored]

    def _explored(self, stories: NDArray) -> NDArray:
        """Give a share of the places to stories drawn uniformly. The rest keep their order."""
        key = key_for(self._key, self._task.start.hex(), self._task.turns)
        lots = uniforms(key, self._occasions[stories])
        is_drawn = lots < self.exploration
        drawn = stories[is_drawn][lots[is_drawn].argsort()]
        # Choose the explored positions by a second keyed draw.
        positions = uniforms(key_for(key, "positions"), np.arange(len(stories)))
        explored = np.zeros(len(stories), bool)
        explored[np.argpartition(positions, len(drawn) - 1)[: len(drawn)]] = True
        mixed = np.empty_like(stories)
        mixed[explored], mixed[~explored] = drawn, stories[~is_drawn]
        return mixed


def _formula(setup: Setup, key: str, spec: Any) -> Formula:
    if isinstance(spec, FormulaRanking | CustomRanking):
        return setup.compile(f"{key}.score")
    options = spec.model_dump(exclude={"kind", "refresh", "exploration"})
    return setup.compile(Use(f"{key}.score", FORMULAS[spec.kind], options, Scope.RANKING))


class Ordering(RuleState):
    orders: list[Order]  # by page

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.orders = [Order(setup, number) for number in range(len(setup.state.pages))]

    def enter_phase(self, setup: Setup) -> None:
        for order in self.orders:
            order.adopt(setup)


@jit
def _order_list(site: State, task: Task) -> float:
    page, order = site.pages[task.page], site.ordering.orders[task.page]
    site.page = page.number
    is_refresh, order.is_new = takes_turn(task, site.now) | order.is_new, False
    if page.top > page.bottom:
        if is_refresh:
            _refresh(site, page, order)
        else:
            _place_arrivals(site, page, order)
    task.due = math.inf  # it need not hear of its own changes
    site.work += (page.top - page.bottom) * (1 if order.formula.address else 10) + 100
    return next_turn(task)


@inline
def _refresh(site: State, page: PageState, order: Order) -> None:
    stories = page.slots[page.bottom : page.top]
    if order.formula.address:
        for place in range(len(stories)):
            site.rank = len(stories) - place
            page.scores[stories[place]] = evaluate(site, order.formula, stories[place], -1, 0)
    else:
        call_python(order, _SCORE_ALL)
    moves = _sort_by_insertion(page, stories)
    if moves < 0:
        call_python(order, _SORT)
    if order.exploration:
        call_python(order, _EXPLORE)
    if moves or order.exploration:
        note_change(site, page)


@inline
def _sort_by_insertion(page: PageState, stories: NDArray[np.int32]) -> int:
    """Sort a list that is nearly in order. Gives the moves made, or -1 if it is far from that."""
    moves = 0
    for start in range(1, len(stories)):
        story, place = stories[start], start
        score, turn = page.scores[story], page.turns[story]
        while place:
            below = stories[place - 1]
            if page.scores[below] < score:
                break
            if page.scores[below] == score and page.turns[below] < turn:
                break
            stories[place] = below
            place -= 1
        if place < start:
            stories[place] = story
            moves += start - place
            if moves > 2000 + 4 * len(stories):
                return -1
    return moves


@inline
def _place_arrivals(site: State, page: PageState, order: Order) -> None:
    """Arrivals stand on top, with no score, until the event that brought them is over."""
    slots, placed = page.slots, page.top
    while placed > page.bottom and math.isnan(page.scores[slots[placed - 1]]):
        placed -= 1
    if placed == page.top:
        return
    if not order.formula.address:
        call_python(order, _SCORE_ARRIVALS)
    site.rank = page.top - page.bottom
    for start in range(placed, page.top):
        story, higher = slots[start], 0
        if order.formula.address:
            page.scores[story] = evaluate(site, order.formula, story, -1, 0)
        score = page.scores[story]
        for place in range(page.bottom, start):
            higher += page.scores[slots[place]] > score
        for place in range(start, start - higher, -1):
            slots[place] = slots[place - 1]
        slots[start - higher] = story
    note_change(site, page)


def _not_newest(page: str, name: str) -> Breaks:
    def breaks(scenario: Any) -> bool:
        order = getattr(scenario.interface, name)
        return order.kind != "newest" or order.exploration > 0

    return Breaks(f"{page} list that is not newest first", Newest(), breaks)


RULE = Rule(
    "ordering",
    {
        "interface.ranking": _not_newest("a front", "ranking"),
        "interface.upcoming_ranking": _not_newest("an upcoming", "upcoming_ranking"),
    },
    Ordering,
)
