"""Measuring what a site's outcomes set: k_u, k_f, a and b. Runs and real data share these."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simsocial.voting.parameters import Parameters, Schedule
from simsocial.voting.visibility import Floats, fans_reached

EARLY_VOTES = 46
"""The paper fits a and b to the first 46 votes of promoted stories."""


@dataclass(frozen=True)
class FanGrowth:
    """Eq. 7 fitted to votes. `scale` and `decay` are NaN if the votes are too few to fix them."""

    scale: float
    """a."""
    decay: float
    """b."""
    number: NDArray[np.int64]
    """The vote numbers that were seen, from 2."""
    mean: Floats
    """The mean new fans of the votes with each number."""
    stderr: Floats
    """Its standard error."""

    def expected(self) -> Floats:
        """What the fitted curve gives for each `number`."""
        return _gains(self.number, self.scale, self.decay)


def vote_numbers(story: ArrayLike) -> NDArray[np.int64]:
    """Each vote's number within its story, from 1, given the stories of a log in time order."""
    order = np.argsort(story, kind="stable")
    grouped, places = np.asarray(story)[order], np.arange(len(order))
    opens = np.ones(len(order), bool)
    opens[1:] = grouped[1:] != grouped[:-1]
    numbers = np.empty(len(order), np.int64)
    numbers[order] = 1 + places - np.maximum.accumulate(np.where(opens, places, 0))
    return numbers


def fan_growth(number: ArrayLike, new_fans: ArrayLike, last: int = EARLY_VOTES) -> FanGrowth:
    """Fit a and b to the new fans of votes, given each one's number. Votes 2 to `last` count.

    Vote N should bring a n^-b integrated from N - 1 to N. The fit maximises the Poisson likelihood
    of that mean, which stays consistent however long the tail of fans is, and keeps their total.
    """
    number, fans = np.asarray(number, dtype=np.int64), np.asarray(new_fans, dtype=float)
    early = (number >= 2) & (number <= last)
    seen, group, counts = np.unique(number[early], return_inverse=True, return_counts=True)
    totals = np.bincount(group, fans[early], len(seen)).astype(float)
    squares = np.bincount(group, (fans[early] - (totals / counts)[group]) ** 2, len(seen))
    stderr = np.sqrt(squares / np.where(counts > 1, counts * (counts - 1.0), np.nan))
    scale = decay = math.nan
    if len(seen) > 1:
        decay = _best_decay(seen, counts, totals) if totals.any() else 0.0
        scale = float(totals.sum() / (counts @ _gains(seen, 1, decay)))
    return FanGrowth(scale, decay, seen, totals / counts, stderr)


def _gains(number: NDArray[np.int64], scale: float, decay: float) -> Floats:
    return fans_reached(number, scale, decay) - fans_reached(number - 1, scale, decay)


def _best_decay(number: NDArray[np.int64], counts: NDArray[np.int64], totals: Floats) -> float:
    def likelihood(decay: float) -> float:
        gains = np.maximum(_gains(number, 1, decay), 1e-300)
        return float(totals @ np.log(gains / (counts @ gains)))

    low, high = 0.0, 5.0
    while high - low > 1e-6:  # a ternary search spares every run the import of scipy.optimize
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if likelihood(left) < likelihood(right) else (low, right)
    return low


def list_speed(arrivals: ArrayLike, start: float, end: float, page_size: int) -> float:
    """The pages an hour by which the arrivals between two times push a list down.

    Times of submission give k_u and times of promotion k_f. NaN, for never, is passed over.
    """
    times = np.asarray(arrivals, dtype=float)
    count = np.count_nonzero((times >= start) & (times < end))
    return float(count / (end - start) / page_size) if end > start else math.nan


def measure(
    base: Parameters,
    *,
    submitted_at: ArrayLike,
    promoted_at: ArrayLike,
    span: tuple[float, float],
    page_size: int,
    growth: FanGrowth | None = None,
) -> Parameters:
    """`base` with the k_u and k_f seen during `span`, and the a and b of `growth`.

    The times are those of all the site's stories, on one clock. What cannot be measured, such as
    k_f when nothing was promoted, keeps its value. A rate that varies keeps its shape.
    """
    changes: dict[str, float | Schedule] = {}
    for name, arrivals in (("upcoming_speed", submitted_at), ("front_speed", promoted_at)):
        if (speed := list_speed(arrivals, *span, page_size)) > 0:
            changes[name] = _with_mean(getattr(base, name), speed, span)
    if growth is not None and not math.isnan(growth.scale):
        changes |= {"fan_scale": growth.scale, "fan_decay": growth.decay}
    return base.replace(**changes)


def _with_mean(rate: float | Schedule, mean: float, span: tuple[float, float]) -> float | Schedule:
    before = rate.mean(*span) if isinstance(rate, Schedule) else 0
    return rate * (mean / before) if before else mean


def list_movement(arrivals: ArrayLike, start: float, end: float, page_size: int) -> Schedule:
    """The speed of a list arrival by arrival, between two times, and its mean speed outside them.

    A story slides down one place over each wait for the next arrival, so that on average it stands
    at the middle of its place, which is where a reader who rounds her depth finds it.
    """
    times = np.asarray(arrivals, dtype=float)
    times, counts = np.unique(times[(times > start) & (times < end)], return_counts=True)
    mean = list_speed(arrivals, start, end, page_size)
    speeds = counts / np.diff(times, prepend=start) / page_size
    edges, speeds = np.r_[start, times], np.r_[speeds, mean]
    return Schedule([0, *edges], [mean, *speeds]) if start > 0 else Schedule([*edges], [*speeds])
