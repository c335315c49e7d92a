"""The likelihood of a thread under the models whose weights `weights.Additive` gives."""

import math

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline
from simsocial.threads.accumulators import Floats, add_scores, decay_by_age, multiply, powers
from simsocial.threads.weights import Additive


def tables(weights: Additive, longest: int, degree: int, depth: int) -> tuple[Floats, ...]:
    """Powers and logs by degree and by depth, and the decay of novelty by age."""
    popularity, logs = powers(depth, weights.epsilon)
    return (
        np.column_stack(powers(degree + 1, weights.gamma)),
        np.column_stack((popularity, powers(depth, weights.delta)[0], logs)),
        decay_by_age(weights.tau, longest),
    )


@inline
def score_thread(
    start: int,
    stop: int,
    parent_degrees: NDArray[np.int32],
    parents: NDArray[np.int32],
    depths: NDArray[np.int32],
    answers: NDArray[np.int32],
    weights: Floats,
    by_degree: Floats,
    by_depth: Floats,
    decay: Floats,
    sums: Floats,
    held: int,
) -> tuple[float, int]:
    """The log-likelihood of the thread in some rows. `sums` and `held` are as in `add_scores`.

    `popularity` and `novelty` are the sums of the two kinds of weight, and `novelty_tau` and the
    like are their derivatives. The story counts as a node of depth 1 and, for novelty, degree 1.
    """
    alpha, beta, tau, kappa = weights[0], weights[1], weights[2], weights[6]
    per_tau = 1 / tau
    root_degree, log_sum, product = 1, 0.0, 1.0
    popularity, popularity_epsilon = 2.0, 0.0
    novelty, novelty_tau, novelty_delta, novelty_gamma = tau + tau * tau, 1 + 2 * tau, 0.0, 0.0
    for row in range(start + 1, stop):
        degree, depth = np.uint32(parent_degrees[row]), np.uint32(depths[row])
        direct, age = degree == 0, np.uint32(row - start + 1 - parents[row])
        parent_depth = np.uint32(depth - 1 + direct)
        waiting = answers[row] if len(answers) else 0
        depth_log, degree_log = by_depth[parent_depth, 2], by_degree[degree, 1]
        popular = (degree + direct * root_degree) * by_depth[parent_depth, 0]
        fresh = decay[age] * by_depth[parent_depth, 1]
        new = fresh * (by_degree[degree, 0] + direct)
        weight = alpha * popular + beta * direct + new + kappa * (waiting < 0)
        own, all_ = 1 / weight, 1 / (alpha * popularity + beta + novelty + kappa * abs(waiting))
        log_sum, product = multiply(log_sum, product, weight * all_)
        scores = (
            popular * own - popularity * all_,
            direct * own - all_,
            new * age * per_tau * own - novelty_tau * all_,
            new * depth_log * own - novelty_delta * all_,
            alpha * (popular * depth_log * own - popularity_epsilon * all_),
            new * degree_log * own - novelty_gamma * all_,
            (waiting < 0) * own - abs(waiting) * all_,
        )
        held = add_scores(sums, held, scores)

        # The parent gains a reply, the new comment joins, and everything ages.
        root_degree += direct
        popularity += by_depth[parent_depth, 0] + by_depth[depth, 0]
        popularity_epsilon += by_depth[parent_depth, 0] * depth_log
        popularity_epsilon += by_depth[depth, 0] * by_depth[depth, 2]
        after = fresh * by_degree[degree + 1, 0]
        gain, newest = after - new, by_depth[depth, 1]
        novelty_tau = tau * novelty_tau + gain * age + (novelty + gain + newest)
        novelty = tau * (novelty + gain + newest)
        novelty_delta = tau * (novelty_delta + gain * depth_log + newest * by_depth[depth, 2])
        novelty_gamma = tau * (novelty_gamma + after * by_degree[degree + 1, 1] - new * degree_log)
        # Left alone, these two would decay into subnormal numbers, which are slow.
        novelty_delta, novelty_gamma = novelty_delta + 1e-200, novelty_gamma + 1e-200
    return log_sum + math.log(product), held
