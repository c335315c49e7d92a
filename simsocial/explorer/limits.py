"""What a browser may not ask for: files, code, and more work than a person would wait for."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtri

from simsocial import words
from simsocial.errors import InputError
from simsocial.scenario import Scenario
from simsocial.scenario.experiment import Experiment
from simsocial.scenario.interface import Periodic
from simsocial.scenario.network import Core, Generated, WellMixed
from simsocial.scenario.own_rules import list_rules
from simsocial.scenario.ranges import is_number
from simsocial.scenario.units import Section
from simsocial.site.rules.attention import shares_by_rank
from simsocial.site.rules.submissions import interest_at

MOST_DESIGNS = 12
MOST_PAIRS = 200
MOST_SETTINGS = 64
NO_CODE = (
    "The page cannot name a file or Python code, nor change the text that such code is given. "
    "Type a formula, or put this in a scenario file and start the explorer on that."
)
_SCORES = ndtri((np.arange(200) + 0.5) / 200)


def scenarios_in(experiment: Experiment) -> Iterator[Scenario]:
    """Every arm, at every plausible setting."""
    for setting in range(1 + len(experiment.doubt.others)):
        yield from experiment.scenarios(setting).values()


def own_code(experiment: Experiment) -> set[str]:
    """Each place where an experiment names code or a file, with the text that the code is given."""
    phases = (phase for each in scenarios_in(experiment) for _, phase in each.phases())
    named = ((phase, [*phase.code(), *phase.files()]) for phase in phases)
    return {use for phase, names in named if names for use in _uses(phase, "", names)}


def _uses(value: Any, key: str, names: list[Any]) -> Iterator[str]:
    if isinstance(value, Section):
        fields = dict(value)
        options = fields.pop("options", {})
        texts = {name: 0 if is_number(each) else each for name, each in options.items()}
        for name, item in fields.items():
            if any(type(item) is type(each) and item == each for each in names):
                yield f"{key}.{name} {item!r} {texts!r}"
            yield from _uses(item, f"{key}.{name}", names)
    elif isinstance(value, dict | tuple):
        for place, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _uses(item, f"{key}.{place}", names)


def check_count(amount: float, most: float, what: str, mend: str) -> None:
    """Refuse an amount of something that is over its limit."""
    if amount > most:
        raise InputError(
            f"Too large to explore: that makes {_large(amount)} {what}, and the limit here is "
            f"{_large(most)}. {mend}"
        )


def _large(amount: float) -> str:
    for size, name in [(1e9, "billion"), (1e6, "million")]:
        if size <= amount < 1e15:
            return f"{words.number(amount / size, 2)} {name}"
    return words.number(round(amount) if amount < 1e15 else amount)


def check_size(scenario: Scenario, mend: str = "") -> None:
    """Refuse a site of which one run would take more than some seconds.

    The amounts are rough, and miss what only a run can show, such as a cascade. `jobs` stops those.
    """
    for _, phase in scenario.phases():
        for amount, most, what, keys in _amounts(phase):
            advice = f"Change {keys}, or use `simsocial experiment`. {mend}".strip()
            check_count(amount, most, f"{what} in each run", advice)


def _amounts(site: Scenario) -> Iterator[tuple[float, float, str, str]]:
    """Each amount, its limit, its name and its keys. Those that are costly to tell come last."""
    users, hours, network = site.users, site.end, site.network
    fixed = len(site.stories.catalogue) + len(site.stories.planted)
    stories = site.stories.rate * hours + fixed
    listed = site.stories.rate * site.stories.lifetime + fixed
    yield hours, 2e4, "hours", "time.duration, time.warmup or stories.lifetime"
    yield users.count, 1e6, "users", "users.count"
    yield stories, 5e5, "stories", "stories.rate or time.duration"
    yield users.visit_rate * hours, 2e7, "visits", "users.visit_rate or time.duration"
    yield site.moderation.second_chance.rate * hours, 1e5, "picks", "moderation.second_chance.rate"
    if users.friends_depth:
        checks = users.count * site.check_rate * hours
        yield checks, 1e8, "checks of the friends page", "users.friends_rate"

    intervals = {
        key: it.refresh for key, it in list_rules(site).items() if isinstance(it, Periodic)
    }
    intervals |= {"audience": site.audience.refresh} if site.audience.visit_rate else {}
    for key, interval in intervals.items():
        yield (
            hours / interval * max(listed, 100),
            1e9,
            "updates of a story",
            f"{key}.refresh or stories.rate",
        )

    if isinstance(network, WellMixed):
        yield (
            stories * min(network.submitter_fans + network.a, users.count),
            1e8,
            "notices to fans",
            "network",
        )
    elif isinstance(network, Generated):
        yield network.size(users.count), 1e6, "users and links", "network or users.count"
    elif isinstance(network, Core):
        yield _most_links(network, users.count), 2e7, "links", "network or users.count"

    attention = users.depth if users.attention.kind == "depth" else users.attention
    places = shares_by_rank(attention, site.interface.page_size)[: int(listed) + 1].sum()
    feed = site.interface.recommended
    scored = getattr(feed, "neighbours", 0) + getattr(feed, "candidates", 0)
    views = users.visit_rate * hours * (places + scored)
    yield views, 2e8, "views", "users.visit_rate, time.duration or how far readers go"
    if site.audience.visit_rate:
        chance = float(np.mean(interest_at(site, _SCORES)))
        with contextlib.suppress(TypeError, ValueError):  # unless the formula is one number
            chance = min(float(users.vote_chance.formula), 1)  # type: ignore[arg-type]
        chance += site.comments.reader_chance
        views = min(site.audience.visit_rate * hours * places, site.audience.size * stories)
        yield views * chance, 1e7, "votes and comments", "audience.visit_rate or stories.interest"


@functools.lru_cache(maxsize=8)
def _most_links(core: Core, users: int) -> float:
    ranks = np.arange(users)
    fame = core.density * (1 + ranks / core.fame_offset) ** -core.fame_exponent
    following = ((1 + ranks / core.follow_offset) ** -core.follow_exponent).sum()
    return np.minimum(fame * following, users).sum()
