"""A trust-region search for a point at which several noisy measures all lie in their ranges.

Each round probes every coordinate, fits a linear model to the probes, and tries the model's best
steps. The probes are far enough apart to see past the noise, and are candidates too, so the search
still moves where the model is poor or a measure is undefined. They go the way that the search last
went, and both ways after a round that failed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Values = NDArray[np.float64]

AIM = 0.5
"""The search aims at the middle half of each range, so that fresh seeds still fall inside it."""
_ENOUGH = 0.85  # what it settles for once gains come slowly

_FIRST_RADIUS, _LEAST_RADIUS, _MOST_RADIUS = 0.25, 0.01, 8.0
_MOST_IDLE = 4  # rounds in a row that gain next to nothing
_STRIDES = (1, 2, 4)  # in radii
_DAMPING = 0.3  # of two steps that do equally well, the shorter wins


@dataclass(frozen=True)
class Search:
    """`gaps` takes a row for each point, and gives a row of gaps: -1 to 1 is in range, or NaN."""

    gaps: Callable[[Values], Values]
    bounds: Values
    """The least and the most of each coordinate, in two rows."""
    open_ends: Values
    """The least and the most gap that counts, in two rows: 0 on the side where a range is open."""

    def rounds(self, point: Values) -> Iterator[Values]:
        """The best point after each round, until it is good enough or cannot be bettered."""
        radius, idle, gaps = _FIRST_RADIUS, 0, self.gaps(point[None])[0]
        ways = -np.ones((1, len(point)))  # down first: less of most things is a quicker run
        reach = AIM
        while not self._within(gaps, reach) and idle < _MOST_IDLE:
            points, found = self._candidates(point, gaps, radius, ways)
            best = min(range(len(points)), key=lambda row: self._loss(found[row]))
            (unknown, loss), (was_unknown, was) = self._loss(found[best]), self._loss(gaps)
            reach = AIM if loss < was / 2 else _ENOUGH
            if (unknown, loss) < (was_unknown, was):
                step = points[best] - point
                radius = min(max(np.abs(step).max() / 2, radius / 2, _LEAST_RADIUS), 0.5)
                point, gaps, ways = points[best], found[best], np.where(step > 0, 1.0, -1.0)[None]
                idle = 0 if unknown < was_unknown or loss < 0.98 * was else idle + 1
            elif len(ways) == 1:
                ways = np.vstack([ways, -ways])
            elif self._is_flat(found, gaps) and radius < _MOST_RADIUS:
                radius *= 2
            else:
                radius, idle = max(radius / 2.5, _LEAST_RADIUS), idle + 1
            yield point

    def _counted(self, gaps: Values) -> Values:
        return np.clip(gaps, *self.open_ends)

    def _within(self, gaps: Values, reach: float) -> bool:
        return bool((np.abs(self._counted(gaps)) <= reach).all())

    def _excess(self, gaps: Values) -> Values:
        gaps = self._counted(gaps)
        return gaps - np.clip(gaps, -0.8 * AIM, 0.8 * AIM)

    def _loss(self, gaps: Values) -> tuple[int, float]:
        """A point at which every measure is defined beats any at which one is not."""
        return int(np.isnan(gaps).sum()), float(np.nansum(self._excess(gaps) ** 2))

    def _is_flat(self, found: Values, gaps: Values) -> bool:
        """Whether nothing that is amiss responded, as when no probe has yet promoted a story."""
        amiss = self._excess(gaps) != 0
        tried = found[~np.isnan(found).all(axis=1) | np.isnan(gaps).all()]
        return bool(np.isclose(tried[:, amiss], gaps[amiss], equal_nan=True).all())

    def _candidates(
        self, point: Values, gaps: Values, radius: float, ways: Values
    ) -> tuple[Values, Values]:
        """The probes and the model's steps, and the gaps at each."""
        probes = np.clip(point + radius * np.vstack([np.diag(way) for way in ways]), *self.bounds)
        probed = self.gaps(probes)
        slopes = _slopes(probes - point, probed - gaps)
        steps = np.array([self._step(point, gaps, slopes, radius * n) for n in _STRIDES])
        return np.vstack([probes, steps]), np.vstack([probed, self.gaps(steps)])

    def _step(self, point: Values, gaps: Values, slopes: Values, reach: float) -> Values:
        def residuals(step: Values) -> Values:
            return np.append(np.nan_to_num(self._excess(gaps + step @ slopes)), _DAMPING * step)

        # The solver crawls from a start on a bound, so the bounds are widened by a little.
        low, high = np.clip(self.bounds - point, -reach, reach)
        step = least_squares(
            residuals, 0 * point, bounds=(low - 1e-3, high + 1e-3), method="dogbox"
        )
        return np.clip(point + step.x, *self.bounds)


def _slopes(offsets: Values, changes: Values) -> Values:
    """Each gap's slope along each coordinate, by least squares over the probes that define it."""
    squares = (offsets**2).T @ ~np.isnan(changes)
    return offsets.T @ np.nan_to_num(changes) / np.maximum(squares, 1e-300)
