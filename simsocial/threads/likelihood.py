"""The likelihood of a forest under each family of weights, with its gradient and information.

The first comment of a thread is no choice. Every later one adds the log of its parent's weight over
the sum of all weights, and that sum changes in O(1) a comment.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import jit
from simsocial.threads import additive, maturing
from simsocial.threads.accumulators import add_sums, multiply, new_sums, powers
from simsocial.threads.forest import Forest
from simsocial.threads.reciprocity import answers_waiting, waiting_replies
from simsocial.threads.weights import Maturing, Power, Weights

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Score(NamedTuple):
    """The log-likelihood of each thread, and the gradient and information of their sum."""

    by_thread: Floats
    gradient: Floats
    information: Floats
    thread_gradients: Floats
    """A row for each thread, if they were asked for."""

    @property
    def total(self) -> float:
        return float(self.by_thread.sum())


class Likelihood:
    """A forest, made ready to be scored many times."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest

    def score(
        self, weights: Weights, threads: Indices, with_authors: bool = False, each: bool = False
    ) -> Score:
        """Score some threads, which may repeat. The gradient in kappa needs `with_authors`.

        With `each`, the gradient of every thread is kept too.
        """
        forest, count = self.forest, len(weights)
        longest = int(forest.sizes[threads].max(initial=1))
        inputs: tuple[Any, ...]
        if isinstance(weights, Power):
            kernel: Any = _score_power
            inputs = _power_tables(weights, longest, self._greatest_degree)
        else:
            kernel, by_author = _score_mixture, np.zeros(0, np.int32)
            if isinstance(weights, Maturing):
                tables = maturing.tables(weights, longest, self._greatest_depth)
            else:
                greatest = self._greatest_degree, self._greatest_depth
                tables = additive.tables(weights, longest, *greatest)
            is_maturing = isinstance(weights, Maturing)
            if with_authors or weights.kappa:
                by_author = self._waiting if is_maturing else self._answers
            shape = forest.parents, forest.depths, by_author
            inputs = (is_maturing, *shape, np.array(weights, float), *tables)
        gradient, information = np.zeros(count), np.zeros((count, count))
        by_thread, gradients = [], []
        for batch in forest.batches(threads):
            running = np.zeros((len(batch) * each, count))  # the batch's gradient after each thread
            outputs = gradient, information, running
            by_thread.append(kernel(forest.first, batch, forest.parent_degrees, *outputs, *inputs))
            gradients.append(np.diff(running, axis=0, prepend=0))
        information += np.tril(information, -1).T
        return Score(np.concatenate(by_thread), gradient, information, np.concatenate(gradients))

    @functools.cached_property
    def _greatest_degree(self) -> int:
        return int(self.forest.parent_degrees.max(initial=0)) + 1

    @functools.cached_property
    def _greatest_depth(self) -> int:
        return int(self.forest.depths.max(initial=1))

    @functools.cached_property
    def _answers(self) -> NDArray[np.int32]:
        return answers_waiting(self.forest)

    @functools.cached_property
    def _waiting(self) -> NDArray[np.int32]:
        return waiting_replies(self.forest)


def _power_tables(weights: Power, longest: int, degree: int) -> tuple[Floats, Floats]:
    """By degree: the story's weight and log degree; a comment's, and what a reply adds to sums."""
    root, root_logs = powers(longest, weights.alpha_root)
    weight, logs = powers(degree + 1, weights.alpha_comment)
    gains = np.diff([weight, weight * logs, weight * logs**2])
    gains[:, 0] = 0  # degree 0 marks the story, whose replies leave the comments' sums alone
    return (
        np.column_stack((root * math.exp(weights.root_bonus), root_logs)),
        np.column_stack((weight[:-1], logs[:-1], *gains)),
    )


@jit
def _score_power(
    first: Indices,
    threads: Indices,
    parent_degrees: NDArray[np.int32],
    gradient: Floats,
    information: Floats,
    running: Floats,
    root_table: Floats,
    comment_table: Floats,
) -> Floats:
    """An exponential family: the information is the covariance of what the exponents multiply."""
    by_thread = np.zeros(len(threads))
    gradient_root = gradient_comment = gradient_bonus = 0.0
    root_root = comment_root = comment_comment = bonus_root = bonus_comment = bonus_bonus = 0.0
    for place in range(len(threads)):
        thread = threads[place]
        root_degree, log_sum, product = 1, 0.0, 1.0
        comments, by_log, by_log_squared = 1.0, 0.0, 0.0
        for row in range(first[thread] + 1, first[thread + 1]):
            degree = np.uint32(parent_degrees[row])
            direct = degree == 0
            root, root_log = root_table[root_degree, 0], root_table[root_degree, 1]
            scale = 1 / (root + comments)
            chosen = direct * root + comment_table[degree, 0]
            log_sum, product = multiply(log_sum, product, chosen * scale)

            to_root, mean_log = root * scale, by_log * scale
            spread = to_root * comments * scale
            gradient_root += (direct - to_root) * root_log
            gradient_comment += comment_table[degree, 1] - mean_log
            gradient_bonus += direct - to_root
            root_root += spread * root_log * root_log
            comment_root -= to_root * mean_log * root_log
            comment_comment += by_log_squared * scale - mean_log * mean_log
            bonus_root += spread * root_log
            bonus_comment -= to_root * mean_log
            bonus_bonus += spread

            root_degree += direct
            comments += 1 + comment_table[degree, 2]
            by_log += comment_table[degree, 3]
            by_log_squared += comment_table[degree, 4]
        by_thread[place] = log_sum + math.log(product)
        if len(running):
            running[place, 0], running[place, 1] = gradient_root, gradient_comment
            running[place, 2] = gradient_bonus
    gradient[0] += gradient_root
    gradient[1] += gradient_comment
    gradient[2] += gradient_bonus
    information[0, 0] += root_root
    information[1, 0] += comment_root
    information[1, 1] += comment_comment
    information[2, 0] += bonus_root
    information[2, 1] += bonus_comment
    information[2, 2] += bonus_bonus
    return by_thread


@jit
def _score_mixture(
    first: Indices,
    threads: Indices,
    parent_degrees: NDArray[np.int32],
    gradient: Floats,
    information: Floats,
    running: Floats,
    is_maturing: bool,
    parents: NDArray[np.int32],
    depths: NDArray[np.int32],
    by_author: NDArray[np.int32],
    weights: Floats,
    table: Floats,
    other_table: Floats,
    decay: Floats,
) -> Floats:
    """For weights that are sums, the information sums the outer products of the choices' scores."""
    by_thread, sums, held = np.zeros(len(threads)), new_sums(), 0
    inputs = parent_degrees, parents, depths, by_author, weights, table, other_table, decay, sums
    for place in range(len(threads)):
        start, stop = first[threads[place]], first[threads[place] + 1]
        if is_maturing:
            by_thread[place], held = maturing.score_thread(start, stop, *inputs, held)
        else:
            by_thread[place], held = additive.score_thread(start, stop, *inputs, held)
        if len(running):
            for i in range(len(gradient)):
                running[place, i] = sums[i]
    add_sums(sums, held, gradient, information)
    return by_thread
