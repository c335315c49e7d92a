"""Projected Newton's method, for likelihoods that supply their own information.

SciPy's L-BFGS-B, given the same gradient and bounds, is slower on the paper's model and stops far
short of the maximum of `deepening`. docs/background/threads.md has the figures.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Secant = tuple[Floats, Floats]
"""A step, and the fall in the gradient along it."""

_MOST_STEPS = 200


class Evaluation(NamedTuple):
    """A point, with the log-likelihood, its gradient and the information trial."""

    point: Floats
    log_likelihood: float
    gradient: Floats
    information: Floats
    converged: bool = False
    secants: tuple[Secant, ...] = ()

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.log_likelihood + self.information).all())


def maximise(
    evaluate: Callable[[Floats], Evaluation],
    current: Evaluation,
    bounds: Floats,
    exact: bool,
    tolerance: float,
    least_gain: float = -np.inf,
) -> Evaluation:
    """Iterate until a further step would move less than √`tolerance` standard errors.

    That test means the same for a hundred comments as for ten million. If the information is not
    the `exact` curvature, the last few steps correct it. On a flat ridge the test may never be met,
    so the search also ends if five steps together raise the log-likelihood by under `least_gain`.
    """
    heights: list[float] = []
    for _ in range(_MOST_STEPS):
        heights.append(current.log_likelihood)
        if len(heights) > 5 and heights[-1] - heights[-6] < least_gain:
            break
        step = _newton_step(current, _bfgs_updated(current.information, current.secants), bounds)
        gain = step @ current.gradient
        if gain < tolerance:
            return current._replace(converged=True)
        trial = _line_search(evaluate, current, step, bounds)
        if trial is None:
            if not current.secants:
                return current._replace(converged=bool(gain < 1e-3))
            current = current._replace(secants=())
            continue
        secant = trial.point - current.point, current.gradient - trial.gradient
        current = trial if exact else trial._replace(secants=(*current.secants[-7:], secant))
    return current


def invert(information: Floats) -> Floats:
    """The covariance. Directions without information get a huge variance, not an error."""
    scale = 1 / np.sqrt(np.maximum(np.diag(information), 1e-100))
    scales = np.outer(scale, scale)
    values, vectors = np.linalg.eigh(information * scales)
    return (vectors / np.maximum(values, 1e-13)) @ vectors.T * scales


def _bfgs_updated(information: Floats, secants: tuple[Secant, ...]) -> Floats:
    """The BFGS updates that make the information agree with how the gradient has changed."""
    for move, change in secants:
        expected = information @ move
        if move @ expected > 0 and 0.1 < (move @ change) / (move @ expected) < 10:
            information = information + np.outer(change, change) / (move @ change)
            information = information - np.outer(expected, expected) / (move @ expected)
    return information


def _newton_step(current: Evaluation, curvature: Floats, bounds: Floats) -> Floats:
    """Newton's step in the parameters whose bounds are not active."""
    low, high = current.point <= bounds[:, 0], current.point >= bounds[:, 1]
    # A little damping keeps rounding errors from sending the point along a flat ridge.
    curvature = curvature + np.diag(1e-9 / np.maximum(np.abs(current.point), 1) ** 2)
    gradient, free = current.gradient, np.ones(len(current.point), bool)
    free &= ~(low & (gradient < 0) | high & (gradient > 0))
    while True:
        step = np.zeros(len(free))
        step[free] = invert(curvature[np.ix_(free, free)]) @ gradient[free]
        blocked = low & (step < 0) | high & (step > 0)
        if not blocked.any():
            return step
        free &= ~blocked


def _line_search(
    evaluate: Callable[[Floats], Evaluation], current: Evaluation, step: Floats, bounds: Floats
) -> Evaluation | None:
    """Backtrack from the whole step, or the nearest bound, until Armijo's condition holds."""
    limits = np.where(step < 0, bounds[:, 0], bounds[:, 1])
    to_limit = np.divide(
        limits - current.point, step, out=np.full(len(step), np.inf), where=step != 0
    )
    relative_step = np.max(np.abs(step) / (2 + 10 * np.abs(current.point)))
    length = min(1, to_limit.min(), 1 / relative_step)
    rounding = 1e-14 * abs(current.log_likelihood)
    for _ in range(25):
        trial = evaluate(np.where(to_limit <= length, limits, current.point + length * step))
        sufficient = current.log_likelihood + 0.1 * length * (step @ current.gradient) - rounding
        if trial.log_likelihood >= sufficient and trial.is_finite:
            return trial
        length /= 2.5
    return None
