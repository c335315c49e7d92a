"""The likelihood of a thread under the models whose weights `weights.Maturing` gives."""

import math

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline
from simsocial.threads.accumulators import Floats, add_scores, decay_by_age, multiply
from simsocial.threads.weights import REFERENCE_SIZE, Maturing

_S, _POPULAR, _UNANSWERED, _ANSWERED = range(4)


def tables(weights: Maturing, longest: int, depth: int) -> tuple[Floats, ...]:
    """By depth, s and its factors; by number, the growth of novelty and its log; decay by age."""
    saturated = 1 - np.arange(1.0, depth + 1) ** -0.5
    exponents = weights.epsilon, weights.delta, weights.delta + weights.gamma
    by_depth = np.zeros((depth + 1, 4))  # the story's row is 0, so it adds to no comment's sums
    by_depth[1:] = np.column_stack((saturated, np.exp(np.outer(saturated, exponents))))
    logs = np.log(np.arange(longest + 1).clip(1) / REFERENCE_SIZE)
    by_number = np.column_stack((np.exp(weights.eta * logs), logs))
    return by_depth, by_number, decay_by_age(weights.tau, longest)


@inline
def score_thread(
    start: int,
    stop: int,
    parent_degrees: NDArray[np.int32],
    parents: NDArray[np.int32],
    depths: NDArray[np.int32],
    waiting: NDArray[np.int32],
    weights: Floats,
    by_depth: Floats,
    by_number: Floats,
    decay: Floats,
    sums: Floats,
    held: int,
) -> tuple[float, int]:
    """The log-likelihood of the thread in some rows. `sums` and `held` are as in `add_scores`.

    `popularity` and `novelty` are the sums of the comments' two kinds of weight, before alpha and
    the growth of novelty. `novelty_tau` and the like are their derivatives.
    """
    alpha, beta, tau, kappa, rho = weights[0], weights[1], weights[2], weights[6], weights[7]
    per_tau = 1 / tau
    root_degree, log_sum, product = 1, 0.0, 1.0
    popularity, popularity_epsilon = 1.0, 0.0
    novelty, novelty_tau, novelty_delta, novelty_gamma = tau, 1.0, 0.0, 0.0
    for row in range(start + 1, stop):
        degree, depth = np.uint32(parent_degrees[row]), np.uint32(depths[row])
        number, above = np.uint32(row - start + 1), np.uint32(depth - 1)
        direct, answered, age = degree == 0, degree > 1, np.uint32(number - parents[row])
        growth, s = by_number[number, 0], by_depth[above, _S]
        owed = paid = 0.0
        if len(waiting) and waiting[row]:
            owed = growth * by_depth[depths[start + waiting[row] - 1], _S]
            paid = owed * (waiting[row] == parents[row])
        popular = degree * by_depth[above, _POPULAR]
        before = decay[age] * by_depth[above, np.uint32(_UNANSWERED + answered)]
        root, fresh, all_fresh = beta + rho * root_degree, growth * before, growth * novelty
        own_growing, all_growing = fresh + kappa * paid, all_fresh + kappa * owed
        weight = direct * root + alpha * popular + own_growing
        own, all_ = 1 / weight, 1 / (root + alpha * popularity + all_growing)
        log_sum, product = multiply(log_sum, product, weight * all_)
        by_novelty, each_novelty = fresh * own, growth * all_
        scores = (
            popular * own - popularity * all_,
            direct * own - all_,
            by_novelty * age * per_tau - novelty_tau * each_novelty,
            by_novelty * s - novelty_delta * each_novelty,
            alpha * (popular * s * own - popularity_epsilon * all_),
            by_novelty * s * answered - novelty_gamma * each_novelty,
            paid * own - owed * all_,
            root_degree * (direct * own - all_),
            by_number[number, 1] * (own_growing * own - all_growing * all_),
        )
        held = add_scores(sums, held, scores)

        # The parent gains a reply, the new comment joins, and everything ages.
        root_degree += direct
        popularity += by_depth[above, _POPULAR] + by_depth[depth, _POPULAR]
        popularity_epsilon += by_depth[above, _POPULAR] * s
        popularity_epsilon += by_depth[depth, _POPULAR] * by_depth[depth, _S]
        after, newest = decay[age] * by_depth[above, _ANSWERED], by_depth[depth, _UNANSWERED]
        gain = after - before
        novelty_tau = tau * novelty_tau + gain * age + (novelty + gain + newest)
        novelty = tau * (novelty + gain + newest)
        # Without the last terms, these two would decay into subnormal numbers, which are slow.
        novelty_delta = tau * (novelty_delta + gain * s + newest * by_depth[depth, _S]) + 1e-200
        novelty_gamma = tau * (novelty_gamma + (degree == 1) * after * s) + 1e-200
    return log_sum + math.log(product), held
