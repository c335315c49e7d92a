"""The statistics of paired runs: intervals, Holm's correction and Stein's rule."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

LEVEL = 0.95

Values = NDArray[np.float64]


class Effect(NamedTuple):
    """How one metric differs between an arm and the baseline, over the pairs that define it."""

    baseline: float
    difference: float
    low: float
    high: float
    p: float
    pairing_gain: float
    """The variance of the difference between independent runs, over that between paired ones."""
    pairs: int
    changed_pairs: int


def critical_t(freedom: ArrayLike) -> Values:
    """The half-width of a 95% interval, in standard errors."""
    return special.stdtrit(freedom, (1 + LEVEL) / 2)


def paired_effect(baseline: Values, arm: Values, pilot: int | None = None) -> Effect:
    """The mean of `arm - baseline` and its t interval. Pairs with a NaN are left out.

    Give `pilot` if that many first pairs fixed the number of the rest. The interval is then
    Stein's, with the pilot's deviation and freedom: studies that stop early are those whose pilot
    understated the deviation, so the usual interval would be too narrow.
    """
    differences = arm - baseline
    defined = ~np.isnan(differences)
    pairs = int(defined.sum())
    changed = int(np.count_nonzero(differences[defined]))
    if pairs < 2:
        level, difference = (
            (baseline[defined][0], differences[defined][0]) if pairs else (math.nan, math.nan)
        )
        return Effect(level, difference, math.nan, math.nan, math.nan, math.nan, pairs, changed)

    sample = _defined(differences[:pilot])
    if not _variance(sample) > 0:  # a pilot with no spread says nothing of the pairs after it
        sample = differences[defined]
    difference, error = differences[defined].mean(), math.sqrt(_variance(sample) / pairs)
    margin = error * float(critical_t(len(sample) - 1))
    if error:
        p = 2 * special.stdtr(len(sample) - 1, -abs(difference) / error)
    else:
        p = 0.0 if difference else 1.0
    with np.errstate(divide="ignore", invalid="ignore"):
        unpaired = _variance(baseline[defined]) + _variance(arm[defined])
        gain = np.divide(unpaired, _variance(differences[defined]))
    level = baseline[defined].mean()
    return Effect(
        level, difference, difference - margin, difference + margin, p, gain, pairs, changed
    )


def pairs_needed(pilot: Values, within: float) -> float:
    """Stein's rule: how many pairs, the pilot's among them, give an interval of ± `within`.

    `pilot` holds the pilot's differences. Later pairs are taken to be undefined as often as these.
    """
    defined = _defined(pilot)
    if len(defined) < 2:
        return math.inf
    with np.errstate(over="ignore"):
        needed = (critical_t(len(defined) - 1) * math.sqrt(_variance(defined)) / within) ** 2
    return max(len(pilot), float(np.ceil(needed * len(pilot) / len(defined))))


def holm(p: Values) -> Values:
    """p-values adjusted so that the chance of any false finding among them is the level's.

    NaN stands for a test that could not be made. It stays NaN, and does not count.
    """
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted


def _defined(values: Values) -> Values:
    return values[~np.isnan(values)]


def _variance(values: Values) -> float:
    """The sample variance. Equal values give exactly 0, whatever the rounding of their mean."""
    return float((values - values[0]).var(ddof=1)) if len(values) > 1 else math.nan
