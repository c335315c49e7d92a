"""Promotion: by a threshold or a formula at the very vote, or by a rule at intervals."""

import math

import numpy as np

from simsocial.jit import inline, jit
from simsocial.scenario import Scenario
from simsocial.scenario.interface import FormulaPromotion, Periodic, Threshold
from simsocial.site.engine.formula import Formula, evaluate
from simsocial.site.engine.history import recent_votes
from simsocial.site.engine.marks import cover_everyone
from simsocial.site.engine.pages import FRONT, PROMOTED, WAITING, enter_lists, leave_lists
from simsocial.site.engine.state import BURIED, State
from simsocial.site.engine.tasks import Task, in_python, next_turn, takes_turn
from simsocial.site.rules.rule import HOLDS_IF_STEADY, Breaks, Rule, RuleState, Setup
from simsocial.structs import Setting, call_python

_KEY = "interface.promotion"
_USERS_A_VISIT = 512


class Promoting(RuleState):
    threshold: Setting[float]  # infinite if promotion is not by threshold
    fan_weight: Setting[float]
    within: Setting[float]  # infinite if all votes count
    when: Formula
    late: Setting[bool]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._task = setup.new_task()

    def enter_phase(self, setup: Setup) -> None:
        self.late = setup.scenario.interface.late_promotion
        if not setup.changed(lambda scenario: scenario.interface.promotion):
            return
        spec = setup.scenario.interface.promotion
        self.update(threshold=math.inf, when=setup.compile(f"{_KEY}.when"))
        setup.assign(self._task, None)
        if isinstance(spec, Threshold):
            within = spec.within or math.inf
            self.update(threshold=spec.votes, fan_weight=spec.fan_weight, within=within)
        elif isinstance(spec, FormulaPromotion):
            if not self.when.follows_votes:
                setup.assign(self._task, _test_candidates, spec.refresh)
        elif isinstance(spec, Periodic):
            rule, site = setup.list_rule(_KEY, spec), setup.state

            def promote_chosen(_: int) -> None:
                first = first_candidate(site)
                waiting = np.isnan(site.stories["promoted_at"][first : site.submitted])
                waiting &= site.stories["listed"][first : site.submitted] != BURIED
                candidates = first + np.flatnonzero(waiting)
                for story in candidates[rule(candidates)].tolist():  # the latest ends on top
                    promote(site, story)

            self._task.action = promote_chosen
            setup.assign(self._task, in_python, spec.refresh)


@inline
def first_candidate(site: State) -> int:
    """The oldest story whose time for promotion has not passed."""
    return site.first_open if site.promoting.late else site.first_upcoming


@inline
def promote_if_due(site: State, story: int) -> None:
    """Test a story that has just had a vote."""
    if math.isnan(site.stories[story].promoted_at) and _reaches_threshold(site, story):
        promote(site, story)
    promote_by_formula(site, story)


@inline
def _reaches_threshold(site: State, story: int) -> bool:
    rule = site.promoting
    votes, by_fans = site.stories[story].votes, site.stories[story].votes_by_fans
    if votes < rule.threshold:
        return False
    if rule.within < math.inf:
        votes, by_fans = recent_votes(site, story, rule.within)
    # The margin keeps ten votes of weight 0.1 from falling short of one.
    weighted = (votes - by_fans + rule.fan_weight * by_fans) * site.stories[story].trust
    return weighted >= rule.threshold - 1e-9


@inline
def promote_by_formula(site: State, story: int) -> None:
    """Promote a candidate if there is a formula, and it says so."""
    when = site.promoting.when
    waiting = when.address and math.isnan(site.stories[story].promoted_at)
    if waiting and story >= first_candidate(site):
        verdict = evaluate(site, when, story, -1, 0)
        if verdict == 1:
            promote(site, story)
        elif verdict:
            call_python(when, story)


@jit
def _test_candidates(site: State, task: Task) -> float:
    if takes_turn(task, site.now):
        for story in range(first_candidate(site), site.submitted):
            promote_by_formula(site, story)
        site.work += site.submitted - first_candidate(site)
    return next_turn(task)


@jit
def promote(site: State, story: int) -> None:
    """Move a story to the front list, unless its time has passed."""
    if story >= first_candidate(site):
        move_to_front(site, story)


@inline
def move_to_front(site: State, story: int) -> None:
    """Move an open story to the front list, unless it is there, or buried."""
    if math.isnan(site.stories[story].promoted_at) and site.stories[story].listed != BURIED:
        if story >= site.first_upcoming:
            leave_lists(site, WAITING, story)
        site.stories[story].promoted_at = site.now
        enter_lists(site, PROMOTED, story)
        # With so many visits for each promotion, its table of marks would soon be outgrown.
        if site.visits.begun * _USERS_A_VISIT > len(site.users) * site.pages[FRONT].entries:
            cover_everyone(site, site.stories[story])


def _is_more_than_a_count(scenario: Scenario) -> bool:
    rule = scenario.interface.promotion
    by_count = rule.kind == "threshold" and rule.within is None and rule.fan_weight == 1
    return not by_count and rule.kind != "none"


def _plain_threshold(scenario: Scenario) -> Threshold:
    return Threshold(votes=getattr(scenario.interface.promotion, "votes", Threshold().votes))


RULE = Rule(
    "promoting",
    {
        _KEY: Breaks(
            "promotion by more than a count of votes",
            _plain_threshold,
            _is_more_than_a_count,
            steady=True,
        ),
        "interface.late_promotion": HOLDS_IF_STEADY,
    },
    Promoting,
)
