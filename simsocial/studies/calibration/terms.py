"""The terms of a calibration: the keys that it may tune, and the targets that it must meet."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from simsocial.errors import InputError
from simsocial.metrics import Metric, choose
from simsocial.scenario import Scenario
from simsocial.scenario.keys import all_keys, split
from simsocial.scenario.mistakes import suggest

Range = tuple[float | None, float | None]
"""The least and the most, of which one may be None."""

TOLERANCE = 0.05
"""A target given as one number is met within this share of it."""


def _around(value: float, share: float) -> Range:
    return value - share * abs(value), value + share * abs(value)


_NEW_FANS = zip(range(2, 42, 5), (23, 13, 10, 8.2, 7.1, 6.3, 5.7, 5.3), strict=True)
DIGG_2006: dict[str, Range] = {
    "promoted_share": (0.04, 0.06),
    "promoted_log_interest_mean": (-1.77, -1.57),
    "promoted_log_interest_deviation": (None, 0.65),
    "one_vote_share": (0.5, None),
    "distinct_submitters": _around(1212, 0.1),
    **{f"new_fans_{first}_{first + 4}": _around(fans, 0.4) for first, fans in _NEW_FANS},
}
"""What the vote paper reports of Digg, with the room that the bundled `digg-2006` is allowed."""


@dataclass(frozen=True)
class Target:
    """The range in which a metric's mean must lie. One end may be infinite."""

    metric: Metric
    low: float
    high: float

    def gap(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where values stand: -1 at the low end of the range, 0 in its middle, 1 at the high end.

        Far from the range the scale is logarithmic, as most metrics' response to a key is.
        An open range is taken to be a fifth as wide as its one end is large.
        """
        end = min(self.low, self.high, key=abs)
        room = 0.2 * abs(end) or 0.2
        low = self.low if math.isfinite(self.low) else end - room
        high = self.high if math.isfinite(self.high) else end + room
        unit = 0.1 * max(abs(low), abs(high))
        first, last = math.asinh(low / unit), math.asinh(high / unit)
        return (2 * np.arcsinh(values / unit) - first - last) / (last - first)

    def __str__(self) -> str:
        low, high = (f"{float(f'{end:.4g}'):,.10g}" for end in (self.low, self.high))
        if math.isinf(self.low) or math.isinf(self.high):
            return f"at most {high}" if math.isinf(self.low) else f"at least {low}"
        return f"{low} to {high}"


def named_targets(name: str) -> dict[Any, Range]:
    """The set of targets that a name stands for."""
    if name != "digg-2006":
        raise InputError(
            f"{name!r:.60} is not a target. Write METRIC=VALUE, METRIC=LOW..HIGH or digg-2006."
        )
    return dict(DIGG_2006)


def targets_of(wanted: Mapping[Any, float | Range]) -> list[Target]:
    """Targets from {metric: a value, or (low, high)}."""
    if not wanted:
        raise InputError("There is no target. Give one, such as promoted_share=0.05.")
    targets = []
    for metric, value in zip(choose(wanted), wanted.values(), strict=True):
        if not isinstance(value, tuple | list):
            if not math.isfinite(value) or value == 0:
                raise InputError(f"{metric.name}: the target is {value}. Give a range instead.")
            value = _around(value, TOLERANCE)
        low, high = _ends(metric.name, value)
        if math.isinf(low) and math.isinf(high):
            raise InputError(f"{metric.name}: the target has no finite end. Give at least one.")
        if metric.unit == "share" and (low > 1 or high < 0):
            raise InputError(f"{metric.name} is a share, from 0 to 1. Write 5% as 0.05.")
        targets.append(Target(metric, low, high))
    return targets


def _ends(name: str, ends: Range) -> tuple[float, float]:
    low = -math.inf if ends[0] is None else float(ends[0])
    high = math.inf if ends[1] is None else float(ends[1])
    if not low < high:
        raise InputError(
            f"{name}: {low:g} to {high:g} is not a range. Give the lesser number first."
        )
    return low, high


@dataclass(frozen=True)
class TunedKey:
    """A key that the search moves. An offset of 1 multiplies a positive value by e, or adds 1."""

    key: str
    start: float
    low: float
    high: float
    whole: bool

    @property
    def _multiplies(self) -> bool:
        return self.low >= 0 and self.start > 0

    def value(self, offset: float) -> float:
        """The key's value at an offset from its start, short enough to be written and read."""
        value = self.start * math.exp(offset) if self._multiplies else self.start + offset
        value = float(f"{value:.4g}") if offset else self.start
        value = min(max(value, self.low), self.high)
        return round(value) if self.whole else value

    def bounds(self) -> tuple[float, float]:
        """The offsets that take it to either end of its range."""
        if not self._multiplies:
            return self.low - self.start, self.high - self.start
        return math.log(max(self.low / self.start, 1e-12)), math.log(self.high / self.start)


def tuned_keys_of(
    scenario: Scenario, tune: Iterable[str] | Mapping[str, Range | None]
) -> list[TunedKey]:
    """Knobs from dotted keys, or from {key: (low, high) or None}, or from its pairs."""
    keys = [tune] if isinstance(tune, str) else tune
    pairs: Any = keys.items() if isinstance(keys, Mapping) else keys
    ranges = dict((pair, None) if isinstance(pair, str) else pair for pair in pairs)
    if not ranges:
        raise InputError("There is no key to tune. Name one, such as stories.interest.mu.")
    return [_tuned_key(scenario, key, ends) for key, ends in ranges.items()]


def _tuned_key(scenario: Scenario, key: str, ends: Range | None) -> TunedKey:
    value, limits = _look_up(scenario, key)
    if key == "seed" or isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(
            f"{key} cannot be tuned: it is not a quantity in this scenario. "
            "Name a key that holds a number, or give it one to start from with --set."
        )
    low, high = _ends(key, ends or (None, None))
    for limit in limits:
        low = max(low, getattr(limit, "ge", getattr(limit, "gt", low)))
        high = min(high, getattr(limit, "le", getattr(limit, "lt", high)))
    if not low < high:
        raise InputError(f"{key}: the scenario allows no values in that range. Widen it.")
    return TunedKey(key, min(max(value, low), high), low, high, isinstance(value, int))


def _look_up(scenario: Scenario, key: str) -> tuple[Any, list[Any]]:
    """A key's value, and the constraints that the schema sets on it."""
    value: Any = scenario
    limits: list[Any] = []
    for word in split(key):
        if isinstance(value, BaseModel) and word in type(value).model_fields:
            value, limits = getattr(value, word), type(value).model_fields[word].metadata
        elif isinstance(value, dict) and word in value:
            value, limits = value[word], []
        elif isinstance(value, tuple) and word.isdecimal() and int(word) < len(value):
            value, limits = value[int(word)], []
        else:
            known = [".".join(each) for each in all_keys(Scenario)]
            mend = "It belongs to another `kind`." if key in known else suggest(key, known, "keys")
            raise InputError(f"{key} is not a key of this scenario. {mend}")
    return value, limits


def parse_range(text: str) -> tuple[str, float | Range | None]:
    """The name and the rest of `NAME`, `NAME=VALUE` or `NAME=LOW..HIGH`. An end may be left out."""
    name, equals, rest = (part.strip() for part in text.partition("="))
    try:
        numbers = [_number(part.strip()) for part in rest.split("..")]
    except ValueError:
        numbers = []
    if "..." in rest:  # 1...5 could be either of two ranges
        numbers = []
    if not equals:
        return name, None
    if len(numbers) == 2:
        return name, (numbers[0], numbers[1])
    if len(numbers) == 1 and numbers[0] is not None:
        return name, numbers[0]
    raise InputError(f"{text!r:.80} cannot be read. Write {name}=0.05, or {name}=0.04..0.06.")


def _number(text: str) -> float | None:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text) if text else None
