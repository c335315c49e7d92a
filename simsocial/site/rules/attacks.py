"""Attacks: votes that are arranged outside the site, soon after a story is submitted."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.jit import inline, jit
from simsocial.scenario import Scenario
from simsocial.scenario.attacks import Attacks, Campaign
from simsocial.site.engine.distributions import without_repeats
from simsocial.site.engine.heap import Heap, earliest, pop, push
from simsocial.site.engine.hooks import ON_SUBMISSION
from simsocial.site.engine.marks import VOTED
from simsocial.site.engine.pages import PERSONAL
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import BURIED, State
from simsocial.site.engine.tasks import Task, wake
from simsocial.site.rules.downvotes import downvote
from simsocial.site.rules.rule import Breaks, Columns, Page, Rule, RuleState, Setup
from simsocial.site.rules.voting import see, vote
from simsocial.streams import below, draw, exponential, uniform
from simsocial.structs import Struct

_TARGETS = Purpose("stories", "targets")
_CALLS = Purpose("audience", "attacks")
_FIRST_ACCOUNT, _ANSWERS, _DELAYS = map(_CALLS.draw, range(3))


class Group(Struct):
    """Accounts `first` to `first + size - 1`, which act together."""

    first: int
    size: int
    called: int  # on each target
    loyalty: float
    delay: float
    share: float  # of stories that they target, or -1 if they target their own
    against: bool
    targets_key: int
    key: int


class Attacking(RuleState):
    groups: list[Group]
    page: int
    task: Task
    planned: Heap  # each vote, with 1 as its `comment` if it is against
    targeted: Annotated[NDArray, np.bool_]  # these two are by story
    downvotes: Annotated[NDArray, np.int64]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.groups = _groups(setup)
        if self.groups:
            stories = len(setup.state.stories)
            self.page = [page.name for page in setup.pages].index("attack")
            self.task, self.planned = setup.new_task(), Heap()
            self.targeted, self.downvotes = np.zeros(stories, bool), np.zeros(stories, np.int64)
            setup.assign(self.task, _cast_next)
            setup.hook(ON_SUBMISSION, _call_accounts)

    def columns(self, site: State) -> Columns:
        if not self.groups:
            return {}
        return {
            "targeted": self.targeted[: site.submitted].copy(),
            "downvotes_attack": self.downvotes[: site.submitted].copy(),
        }


def _groups(setup: Setup) -> list[Group]:
    groups, users = [], setup.network.users
    unused = users + setup.scenario.audience.size
    for name, spec in setup.scenario.attacks:
        if spec is None:
            continue
        group = Group(delay=spec.delay, key=_CALLS.key(setup.seeds, name))
        if isinstance(spec, Campaign):
            group.update(first=unused, size=spec.accounts, called=spec.votes, loyalty=1)
            # Both campaigns draw the same lots, so that a trial can treat the same stories.
            group.update(share=spec.share, targets_key=_TARGETS.key(setup.seeds))
            group.against, unused = name == "brigade", unused + spec.accounts
        elif spec.first_rank + spec.members > users:
            raise InputError(
                f"attacks.ring: its members run past the last of the {users:,} users. "
                "Lower first_rank or members."
            )
        else:
            group.update(first=spec.first_rank, size=spec.members, called=spec.members)
            group.update(loyalty=spec.loyalty, share=-1)
        groups.append(group)
    return groups


@jit
def _call_accounts(site: State, _: int, story_id: int, marks: int) -> float:
    rule, story = site.attacks, site.stories[story_id]
    for number in range(len(rule.groups)):
        group = rule.groups[number]
        if _is_target(group, story.submitter, story.occasion):
            rule.targeted[story_id], key = True, draw(group.key, story.occasion)
            start = below(key, _FIRST_ACCOUNT, group.size)
            for call in range(group.called):
                account = group.first + without_repeats(start, call, group.size)
                if uniform(draw(key, _ANSWERS), call) < group.loyalty:
                    time = site.now + group.delay * exponential(draw(key, _DELAYS), call)
                    push(rule.planned, time, account, story_id, group.against)
            wake(site.calendar, rule.task, site.now)
    return 0.0


@inline
def _is_target(group: Group, submitter: int, occasion: int) -> bool:
    if group.share < 0:
        return group.first <= submitter < group.first + group.size
    return uniform(group.targets_key, occasion) < group.share


@jit
def _cast_next(site: State, task: Task) -> float:
    rule = site.attacks
    if earliest(rule.planned) <= site.now:
        account, story, against = pop(rule.planned)
        site.page, site.rank = rule.page, 1
        if story >= site.first_open and site.stories[story].listed != BURIED:
            is_user = account < len(site.users)
            site.stories[story].views += not is_user
            if against:
                rule.downvotes[story] += 1
                downvote(site, account, story, 0)
            elif not (is_user and see(site, account, story) & VOTED):
                vote(site, account, story)
    return earliest(rule.planned)


def _page(scenario: Scenario) -> list[Page]:
    return [Page("attack", PERSONAL)] if scenario.attacks != Attacks() else []


RULE = Rule("attacks", {"attacks": Breaks("attacks", Attacks())}, Attacking, pages=_page)
