"""The other plausible settings of a site, under which an experiment compares its arms again."""

import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from simsocial.errors import InputError
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.keys import Where, under, value_at
from simsocial.scenario.ranges import Distribution, Range
from simsocial.scenario.schema import Scenario
from simsocial.scenario.settings import without

SITE = "site"

Values = dict[str, Any]


class Setting(NamedTuple):
    """One plausible site."""

    name: str
    values: Values
    """What it holds at each key in doubt, and under `site` its name in a list of sites."""
    scenarios: dict[str, Scenario]
    """Each arm's scenario. The base has none here, as those are the experiment's own."""


class Doubt(NamedTuple):
    """What an experiment is unsure of."""

    settings: tuple[Setting, ...] = ()
    """The base and then the others, or none at all."""
    base_is_plausible: bool = True
    """False if ranges take the place of the base's values."""
    ranges: Mapping[str, Range] = {}
    sites: Mapping[str, Scenario] = {}
    alternatives: tuple[Values, ...] = ()

    @property
    def others(self) -> tuple[Setting, ...]:
        return self.settings[1:]

    @property
    def plausible(self) -> int:
        """How many settings count towards a chance or an interval."""
        return len(self.others) + self.base_is_plausible


def with_settings(doubt: Doubt, base: Scenario, draws: int, where: Where) -> Doubt:
    """`doubt` with its settings, which have no arms yet but `baseline`."""
    name = "the base"
    sites = [(name, base), *((key, site) for key, site in doubt.sites.items() if site != base)]
    for number, values in enumerate(doubt.alternatives):
        sites.append((name, base.with_values(values, under(where, "alternatives", str(number)))))
    in_range = under(where, "uncertain")
    laws = {key: each.on(base, key, in_range) for key, each in doubt.ranges.items()}
    keys = list(dict.fromkeys(itertools.chain(laws, *doubt.alternatives)))

    def held(site: str, scenario: Scenario) -> Values:
        values = {key: value_at(scenario, key) for key in keys}
        return {SITE: site, **values} if doubt.sites else values

    settings, plausible = [Setting(name, held(name, base), {})], False
    for (site, scenario), values in _drawn(sites, laws, draws):
        try:
            scenario = scenario.with_values(values, in_range) if values else scenario
        except InputError as error:
            raise InputError(
                f"{error} That value was drawn for {site}: narrow the range with `low` and `high`."
            ) from None
        if scenario == base and not plausible:
            plausible = True
        elif values or scenario != base:
            called = site if doubt.sites and not laws else f"setting {len(settings)}"
            settings.append(Setting(called, held(site, scenario), {BASELINE: scenario}))
    found = tuple(settings) if len(settings) > 1 else ()
    return doubt._replace(settings=found, base_is_plausible=plausible)


def _drawn(sites: list[Any], laws: dict[str, Distribution], draws: int) -> list[tuple[Any, Values]]:
    """Each site with every combination of a few choices, or else a Latin hypercube."""
    sizes = [len(law.choices) for law in laws.values()]
    if all(sizes) and len(sites) * math.prod(sizes) <= max(draws, len(sites), *sizes):
        grid = itertools.product(sites, *(law.choices for law in laws.values()))
        return [(site, dict(zip(laws, values, strict=True))) for site, *values in grid]

    from scipy.stats import qmc  # slow to import, and seldom needed

    count = len(sites) * math.ceil(max(draws, *sizes) / len(sites))
    cube = qmc.LatinHypercube(len(laws) + 1, scramble=False, optimization="random-cd", rng=0)
    return [
        (
            sites[int(last * len(sites))],
            {key: law.at(share) for (key, law), share in zip(laws.items(), shares, strict=True)},
        )
        for *shares, last in sorted(cube.random(count).tolist())
    ]


def unpinned(ranges: Mapping[str, Range], overrides: Mapping[str, Any]) -> dict[str, Range]:
    """The ranges of the keys that `overrides` give no value."""
    free = without(dict.fromkeys(ranges, 0), [overrides])
    return {key: each for key, each in ranges.items() if key in free}
