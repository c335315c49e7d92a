"""The T-model of Kumar, Mahdian and McGlohon (2010), with its rule for ending a thread.

Every node weighs alpha d + tau^age, and ending the thread weighs `stop`. The nodes' weights sum to
the same in every thread of n comments, so the chance of ending does not depend on the shape.
"""

from collections.abc import Callable

import numpy as np

from simsocial.streams import generator
from simsocial.threads.baselines.process import LOG_RANGE, evaluate_counts
from simsocial.threads.fitting import fit_threads
from simsocial.threads.forest import Forest
from simsocial.threads.growth import grow
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.models import MODELS
from simsocial.threads.newton import Evaluation, maximise
from simsocial.threads.weights import Additive

_ATTACHMENT = MODELS["t_model"]


class StoppingTModel:
    names: tuple[str, ...] = ("alpha", "tau", "stop")
    bounds = np.array([(LOG_RANGE[0], 13), (-13, 0), LOG_RANGE])  # within those of `t_model`
    least_gain = 0.01

    def objective(
        self, likelihood: Likelihood, threads: Indices
    ) -> tuple[Callable[[Floats], Evaluation], Floats]:
        ended = np.bincount(likelihood.forest.sizes[threads])[1:]
        reached = np.cumsum(ended[::-1])[::-1]
        counts, trials = np.append(ended, reached - ended), np.tile(reached, 2)

        def evaluate_ends(point: Floats) -> Evaluation:
            return evaluate_counts(
                lambda at: _end_or_go_on(at, len(ended)).ravel(), counts, trials, point
            )

        def evaluate(point: Floats) -> Evaluation:
            ends = evaluate_ends(point)
            parents = likelihood.score(_weights(np.exp(point)), threads)
            basis = np.pad(_ATTACHMENT.basis, [(0, 0), (0, 1)]) * np.exp(point)
            return Evaluation(
                point,
                ends.log_likelihood + parents.total,
                ends.gradient + parents.gradient @ basis,
                ends.information + basis.T @ parents.information @ basis,
            )

        shapes_alone = fit_threads(likelihood, _ATTACHMENT, threads, clustered=False)
        alpha, tau = _ATTACHMENT.point(shapes_alone.weights).clip(1e-3, 1e3)
        exposure = (reached / _total_weights(alpha, tau, len(ended))).sum()
        # Settling `stop` first takes no pass over the comments. Where tau has no effect, its wild
        # steps would otherwise hold back those of `stop` for hundreds of passes.
        start = np.log([alpha, tau, len(threads) / exposure])
        only_stop = np.vstack((np.column_stack((start, start))[:2], self.bounds[2]))
        return evaluate, maximise(evaluate_ends, evaluate_ends(start), only_stop, False, 1e-6).point

    def log_sizes(self, values: Floats, sizes: Indices) -> Floats:
        ends, goes_on = _end_or_go_on(values, sizes.max())
        return (ends + np.cumsum(goes_on) - goes_on)[sizes - 1]

    def log_shapes(self, values: Floats, likelihood: Likelihood, threads: Indices) -> Floats:
        return likelihood.score(_weights(values), threads).by_thread

    def grow(self, values: Floats, count: int, largest: int, seed: int) -> Forest:
        at_most = np.cumsum(np.exp(self.log_sizes(values, np.arange(1, largest + 1))))
        sizes = 1 + np.searchsorted(at_most[:-1], generator(seed, "stopping").random(count))
        return grow(sizes, {"kind": "t_model", "alpha": values[0], "tau": values[1]}, seed)


def _weights(values: Floats) -> Additive:
    return Additive(alpha=values[0], tau=values[1])


def _end_or_go_on(values: Floats, largest: int) -> Floats:
    """The logs of those two chances (rows), in a thread of 1, 2, ..., `largest` comments."""
    alpha, tau, stop = values
    odds = stop / _total_weights(alpha, tau, largest)
    return -np.log1p([1 / odds, odds])


def _total_weights(alpha: float, tau: float, largest: int) -> Floats:
    """The sum of the nodes' weights in a thread of 1, 2, ..., `largest` comments."""
    comments = np.arange(1, largest + 1)
    return 2 * alpha * comments + tau + np.cumsum(tau ** (comments + 1.0))
