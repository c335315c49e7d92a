"""The keys that a fit searches for, and the scenario at each point of their space."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from simsocial.errors import InputError
from simsocial.scenario import Scenario
from simsocial.site.rules.attention import shares_by_rank
from simsocial.studies.calibration.terms import TunedKey
from simsocial.studies.twin.samples import Floats, Profile

MEASURED, FITTED, ASSUMED, OPEN = "measured", "fitted", "assumed", "not fixed by the data"
NOVELTY, LEVEL = "users.novelty_half_life", "stories.interest.mu"


class Parameter(NamedTuple):
    """A number that the search moves, its normal prior and its bounds, and its key's value."""

    key: str
    centre: float
    deviation: float
    low: float
    high: float
    value: Callable[[float], Any] = float

    def at(self, offset: float) -> Any:
        """The key's value, some deviations from the centre."""
        number = min(max(self.centre + self.deviation * offset, self.low), self.high)
        return rounded(self.value(number))


def rounded(value: Any, digits: int = 4) -> Any:
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


@dataclass
class Space:
    """The scenarios among which a fit chooses: `base`, with any values of the `parameters`."""

    base: Scenario
    profile: Profile
    parameters: list[Parameter]
    settled: dict[str, tuple[str, str]]
    """The status of each key that is not searched for, and the reason for its value."""
    warnings: list[str]
    weekly: bool
    """Whether the record is long enough to show a weekly cycle."""

    def add(self, tuned_keys: Iterable[TunedKey]) -> None:
        """Fit further keys too, or some of the usual ones within a range."""
        for tuned in tuned_keys:
            if tuned.key == LEVEL:
                raise InputError(f"{LEVEL} is always fitted, and takes no range. Leave it out.")
            low, high = tuned.bounds()
            self.parameters = [each for each in self.parameters if each.key != tuned.key]
            deviation = 0.4 if tuned.start else 0.15
            bounds = max(low, -3), min(high, 3)
            self.parameters.append(Parameter(tuned.key, 0, deviation, *bounds, tuned.value))
            self.settled.pop(tuned.key, None)

    @property
    def keys(self) -> list[str]:
        return [parameter.key for parameter in self.parameters]

    @property
    def rivals(self) -> list[int]:
        """The places of decay with age and of fatigue, either of which may do the other's work."""
        rivals = (NOVELTY, "audience.size", "users.visit_rate")
        return [place for place, key in enumerate(self.keys) if key in rivals]

    @property
    def bounds(self) -> Floats:
        """The least and the greatest point."""
        ends = [np.subtract((p.low, p.high), p.centre) / p.deviation for p in self.parameters]
        return np.array(ends).T

    def values(self, point: Floats) -> dict[str, Any]:
        """The keys' values at a point, which counts deviations from each prior's centre."""
        pairs = zip(self.parameters, point.tolist(), strict=True)
        values = {p.key: p.at(offset) for p, offset in pairs}
        if LEVEL in values:
            values[LEVEL] = rounded(values[LEVEL] - self._advantage(values), 5)
        return values

    def scenario(self, point: Floats) -> Scenario:
        return self.base.with_values(self.values(point))

    def _advantage(self, values: dict[str, Any]) -> float:
        """How far the log of a noticed story's votes lies above the median log interest.

        The search moves their sum, which the data fix, and so need not follow a curved ridge.
        """
        site = self.base.with_values(values)
        noticed = min(self.profile.noticed / site.stories.rate, 0.999)
        selection = 0.8 * stats.norm.pdf(stats.norm.isf(noticed)) / noticed
        visits = site.users.visit_rate + site.audience.visit_rate
        sigma = getattr(site.stories.interest, "sigma", 0)
        return float(
            selection * sigma + math.log(visits * recorded_attention(site, self.profile).sum())
        )


def recorded_attention(site: Scenario, profile: Profile) -> Floats:
    """The attention at each rank that the record shows."""
    users = site.users
    law = users.depth if users.attention.kind == "depth" else users.attention
    return shares_by_rank(law, site.interface.page_size)[: profile.top]
