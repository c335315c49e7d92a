"""The statistics of paired runs: intervals, Holm's correction and Stein's rule."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from simsocial.studies.regression import Regression

LEVEL = 0.95
_ROUNDING = 1e-9  # the least standard error of an adjusted mean, as a share of the values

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


def critical_t(freedom: ArrayLike, level: float = LEVEL) -> Values:
    """The half-width of an interval, by default of 95%, in standard errors."""
    return special.stdtrit(freedom, (1 + level) / 2)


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
    p = _p_value(difference, error, len(sample) - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        unpaired = _variance(baseline[defined]) + _variance(arm[defined])
        gain = np.divide(unpaired, _variance(differences[defined]))
    level = baseline[defined].mean()
    return Effect(
        level, difference, difference - margin, difference + margin, p, gain, pairs, changed
    )


def controlled_effect(
    baseline: Values, arm: Values, controls: Values | None, pilot: int | None = None
) -> Effect:
    """`paired_effect`, less the part of its chance that `controls`, a row a pair, account for."""
    plain, differences = paired_effect(baseline, arm, pilot), arm - baseline
    fit = _fit(differences, controls)
    first = _fit(differences[:pilot], controls[:pilot]) if controls is not None and pilot else fit
    if fit is None or first is None:
        return plain
    # Only Stein's interval needs the pilot's residuals, and it can allow for nothing later.
    error = first.deviation(differences[:pilot]) * fit.spread if pilot else fit.error(differences)
    error = max(error, _ROUNDING * abs(differences).max())
    difference, margin = fit.mean(differences), error * float(critical_t(first.freedom))
    return plain._replace(
        baseline=min(max(fit.mean(baseline), baseline.min()), baseline.max()),
        difference=difference,
        low=difference - margin,
        high=difference + margin,
        p=_p_value(difference, error, first.freedom),
    )


def _fit(differences: Values, controls: Values | None) -> Regression | None:
    """None if a pair is undefined, as the rest may be no fair sample, or if most do not differ."""
    if np.isnan(differences).any() or 2 * np.count_nonzero(differences) < len(differences):
        return None
    return Regression.on(controls) if _variance(differences) > 0 else None


def _p_value(difference: float, error: float, freedom: int) -> float:
    if error:
        return 2 * special.stdtr(freedom, -abs(difference) / error)
    return 0.0 if difference else 1.0


def controlled_pairs_needed(
    pilot: Values, within: float, controls: Callable[[int], Values], cap: int
) -> float:
    """`pairs_needed` for `controlled_effect`. `controls(n)` gives those of the first n pairs.

    They are known before any run is made, so up to the cap the count allows for the very seeds.
    """
    if (first := _fit(pilot, controls(len(pilot)))) is None:
        return pairs_needed(pilot, within)
    margin = float(critical_t(first.freedom)) * first.deviation(pilot)
    with np.errstate(over="ignore"):
        count = max(len(pilot), float(np.ceil(np.float64(margin / within) ** 2)))
    while count <= cap:
        fit = Regression.on(controls(int(count)))
        if fit is None or margin * fit.spread <= within:
            break
        count += 1
    return count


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
