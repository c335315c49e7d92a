"""What a baseline must supply, and the likelihood of outcomes that were counted."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.newton import Evaluation

LOG_RANGE = (-20.0, 20.0)
"""Of a parameter that may be any positive number."""

_STEP = 1e-5


class Process(Protocol):
    """A random thread, given that it has a comment. A point holds the logs of its parameters."""

    names: tuple[str, ...]
    bounds: Floats
    least_gain: float
    """As in `maximise`. It is worth its risk only where each step is a pass over the comments."""

    def objective(
        self, likelihood: Likelihood, threads: Indices
    ) -> tuple[Callable[[Floats], Evaluation], Floats]:
        """Some threads' log-likelihood by the point, up to a constant, and where to start."""

    def log_sizes(self, values: Floats, sizes: Indices) -> Floats:
        """The log of the chance of each size."""

    def log_shapes(self, values: Floats, likelihood: Likelihood, threads: Indices) -> Floats:
        """The log of the chance of each thread's parent vector, given its size."""

    def grow(self, values: Floats, count: int, largest: int, seed: int) -> Forest:
        """Threads that end by themselves, or else at `largest` comments."""


def evaluate_counts(
    log_chances: Callable[[Floats], Floats], counts: Indices, trials: Indices, point: Floats
) -> Evaluation:
    """Outcomes seen `counts` times in `trials`. They are few, so slopes are central differences.

    The information is the expected one. That of the scores seen would vanish if all were alike.
    """
    here, moves = log_chances(np.exp(point)), _STEP * np.eye(len(point))
    ahead, behind = ([log_chances(np.exp(point + way * by)) for by in moves] for way in (1, -1))
    scores = np.subtract(ahead, behind) / (2 * _STEP)
    information = scores * (trials * np.exp(here)) @ scores.T
    return Evaluation(point, float(counts @ here), scores @ counts, information)
