"""Newton's method within bounds, for likelihoods that supply their own information."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Secant = tuple[Floats, Floats]
"""A move, and the fall in the slope along it."""

_MOST_STEPS = 200


class Peak(NamedTuple):
    """A point, with the log-likelihood, its slope and the information there."""

    point: Floats
    height: float
    gradient: Floats
    information: Floats
    converged: bool = False
    secants: tuple[Secant, ...] = ()

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.height + self.information).all())


def climb(
    evaluate: Callable[[Floats], Peak], here: Peak, bounds: Floats, exact: bool, tolerance: float
) -> Peak:
    """Climb until a further step would move less than √`tolerance` standard errors.

    That test means the same for a hundred comments as for ten million. If the information is not
    the `exact` curvature, the last few steps correct it.
    """
    for _ in range(_MOST_STEPS):
        step = _step(here, _corrected(here.information, here.secants), bounds)
        gain = step @ here.gradient
        if gain < tolerance:
            return here._replace(converged=True)
        there = _search_line(evaluate, here, step, bounds)
        if there is None:
            if not here.secants:
                return here._replace(converged=bool(gain < 1e-3))
            here = here._replace(secants=())
            continue
        secant = there.point - here.point, here.gradient - there.gradient
        here = there if exact else there._replace(secants=(*here.secants[-7:], secant))
    return here


def invert(information: Floats) -> Floats:
    """The covariance. Directions without information get a huge variance, not an error."""
    scale = 1 / np.sqrt(np.maximum(np.diag(information), 1e-100))
    scales = np.outer(scale, scale)
    values, vectors = np.linalg.eigh(information * scales)
    return (vectors / np.maximum(values, 1e-13)) @ vectors.T * scales


def _corrected(information: Floats, secants: tuple[Secant, ...]) -> Floats:
    """The BFGS updates that make the information agree with how the slope has changed."""
    for move, change in secants:
        expected = information @ move
        if move @ expected > 0 and 0.1 < (move @ change) / (move @ expected) < 10:
            information = information + np.outer(change, change) / (move @ change)
            information = information - np.outer(expected, expected) / (move @ expected)
    return information


def _step(here: Peak, curvature: Floats, bounds: Floats) -> Floats:
    """Newton's step in the numbers that are not pressed against a bound."""
    low, high = here.point <= bounds[:, 0], here.point >= bounds[:, 1]
    # A little damping keeps rounding errors from sending the point along a flat ridge.
    curvature = curvature + np.diag(1e-9 / np.maximum(np.abs(here.point), 1) ** 2)
    pull, free = here.gradient, np.ones(len(here.point), bool)
    free &= ~(low & (pull < 0) | high & (pull > 0))
    while True:
        step = np.zeros(len(free))
        step[free] = invert(curvature[np.ix_(free, free)]) @ pull[free]
        blocked = low & (step < 0) | high & (step > 0)
        if not blocked.any():
            return step
        free &= ~blocked


def _search_line(
    evaluate: Callable[[Floats], Peak], here: Peak, step: Floats, bounds: Floats
) -> Peak | None:
    """The first higher point, from the whole step or the nearest bound back towards `here`."""
    walls = np.where(step < 0, bounds[:, 0], bounds[:, 1])
    room = np.divide(walls - here.point, step, out=np.full(len(step), np.inf), where=step != 0)
    reach = np.max(np.abs(step) / (2 + 10 * np.abs(here.point)))
    length = min(1, room.min(), 1 / reach)
    rounding = 1e-14 * abs(here.height)
    for _ in range(25):
        there = evaluate(np.where(room <= length, walls, here.point + length * step))
        enough = here.height + 0.1 * length * (step @ here.gradient) - rounding
        if there.height >= enough and there.is_finite:
            return there
        length /= 2.5
    return None
