"""Splitting a metric's variance among a run's three seeds: network, stories and audience.

A block takes two fresh values of each seed and runs all eight combinations. Half the mean squared
difference between runs that differ in just some seeds is the variance that those seeds take part
in (Jansen's estimator, which is unbiased). Many small blocks tell far more than one large grid:
512 runs give 64 independent contrasts between networks, where an 8 × 8 × 8 grid gives 7.
"""

import itertools
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simsocial.studies.effects import LEVEL, critical_t

SOURCES = ("network", "stories", "audience")
CORNERS = tuple(itertools.product((0, 1), repeat=len(SOURCES)))
SHARES = (
    *((source, "first_order") for source in SOURCES),
    ("interaction", "first_order"),
    *((source, "total") for source in SOURCES),
)
RESAMPLES = 2000
_ROUNDING = 1e-6  # the error that a share of exactly 1 seems to have

Values = NDArray[np.float64]


def whole_blocks(values: Values) -> Values:
    """Runs in the order of `CORNERS`, as an array of blocks, less any block with a NaN."""
    blocks = values.reshape(-1, 2, 2, 2)
    return blocks[~np.isnan(blocks).any(axis=(1, 2, 3))]


def block_variances(values: Values) -> tuple[Values, Values]:
    """Each block's estimate of the whole variance, and of each part of it in `SHARES`.

    `values` has the shape (blocks, 2, 2, 2), with an axis for each of `SOURCES`.
    """

    def between(*changed: int) -> Values:
        return ((values - np.flip(values, changed)) ** 2).mean(axis=(1, 2, 3)) / 2

    first_order = [_first_order(values, axis) for axis in (1, 2, 3)]
    whole = between(1, 2, 3)
    parts = [*first_order, whole - sum(first_order), between(1), between(2), between(3)]
    return whole, np.stack(parts, axis=1)


def _first_order(values: Values, axis: int) -> Values:
    """What is left of one seed's effect when both other seeds change: its variance alone."""
    step = np.diff(values, axis=axis)
    return (step * np.flip(step, (1, 2, 3))).mean(axis=(1, 2, 3)) / 2


def shares(whole: Values, parts: Values, rng: np.random.Generator) -> tuple[Values, Values, Values]:
    """Each part's share of the variance, and the ends of its interval. NaN if nothing varies.

    The bootstrap resamples whole blocks, so a seed is in or out with all its runs. It is
    studentised, because plain percentiles of a ratio of squares cover too seldom. Estimates can
    stray a little outside 0 to 1, and are left there so that they add up; intervals are cut to it.
    """
    blocks = len(whole)
    if blocks < 2 or not whole.any():
        undefined = np.full(len(SHARES), np.nan)
        return undefined, undefined, undefined
    share, error = _ratio(np.ones((1, blocks)), whole, parts)
    with np.errstate(divide="ignore", invalid="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a share of exactly 0 has no error
        strays = []
        for count in map(len, np.array_split(range(RESAMPLES), 1 + RESAMPLES * blocks // 2**20)):
            drawn = rng.multinomial(blocks, np.full(blocks, 1 / blocks), count)
            resampled, its_error = _ratio(drawn, whole, parts)
            strays.append(np.abs(resampled - share) / its_error)
        reach = np.nanquantile(np.concatenate(strays), LEVEL, axis=0, method="higher")
        margin = np.where(error > _ROUNDING, reach * error, 0)
    return share[0], np.clip(share - margin, 0, 1)[0], np.clip(share + margin, 0, 1)[0]


def _ratio(drawn: NDArray[Any], whole: Values, parts: Values) -> tuple[Values, Values]:
    """The ratios of sums and their standard errors, for each row of how often blocks were drawn."""

    def total(terms: Values) -> Values:
        return np.einsum("rb,bp->rp", drawn.astype(float), terms)

    whole = whole[:, None]
    share = total(parts) / total(whole)
    # By the delta method: the sum of (part - share × whole)², multiplied out.
    squares = total(parts**2) - 2 * share * total(parts * whole) + share**2 * total(whole**2)
    return share, np.sqrt(np.maximum(squares, 0)) / total(whole)


def replications_needed(deviation: float, within: float) -> float:
    """The fewest independent runs whose mean has a 95% interval of ± `within`."""
    if not deviation > 0:
        return 2.0 if deviation == 0 else np.nan
    with np.errstate(divide="ignore", over="ignore"):
        ratio = np.divide(deviation, within)
        # The normal quantile asks for too few, and Student's adds at most a handful.
        counts = max(2.0, np.floor((critical_t(np.inf) * ratio) ** 2)) + np.arange(8)
    return float(counts[np.argmax(critical_t(counts - 1) * ratio <= np.sqrt(counts))])
