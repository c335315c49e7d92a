"""Galton-Watson processes: each node's number of replies is an independent draw.

The draws are negative binomial, with variance mean + dispersion × mean². A dispersion of 0 gives
Poisson's distribution, and 1 the geometric.

The process says nothing of the order in which comments arrive. To score a parent vector as the
attachment models do, every order that keeps each node's replies in turn is taken as equally likely.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from simsocial import memory
from simsocial.jit import jit
from simsocial.streams import generator
from simsocial.threads.baselines.process import LOG_RANGE, evaluate_counts
from simsocial.threads.forest import Forest
from simsocial.threads.likelihood import Floats, Indices, Likelihood
from simsocial.threads.newton import Evaluation


class GaltonWatson:
    """The first two values are the comments' and the last two the story's, so they may be one."""

    least_gain = -np.inf

    def __init__(self, rooted: bool) -> None:
        story = ("story_mean", "story_dispersion") if rooted else ()
        self.names: tuple[str, ...] = ("mean", "dispersion", *story)
        self.bounds = np.array([LOG_RANGE] * len(self.names))

    def objective(
        self, likelihood: Likelihood, threads: Indices
    ) -> tuple[Callable[[Floats], Evaluation], Floats]:
        direct, replies, _ = _replies(likelihood.forest, threads)
        # The expected information needs the outcomes beyond those that were seen.
        stories, comments = (
            np.bincount(each, minlength=3 * int(each.max()) + 10) for each in (direct - 1, replies)
        )
        trials = np.repeat([len(direct), len(replies)], [len(stories), len(comments)])

        def log_chances(values: Floats) -> Floats:
            return np.append(_story(values, len(stories)), _comment(values, len(comments) - 1))

        counts = np.append(stories, comments)
        start = np.log([max(replies.mean(), 0.01), 1, direct.mean(), 1])[: len(self.names)]
        return lambda point: evaluate_counts(log_chances, counts, trials, point), start

    def log_sizes(self, values: Floats, sizes: Indices) -> Floats:
        """Dwass's formula: k direct replies lead to n comments with k/n times the chance that n
        comments get n - k replies between them.
        """
        distinct, places = np.unique(sizes, return_inverse=True)
        story, chances = _story(values, distinct[-1]), []
        for n in distinct:
            others = _negative_binomial(n * values[0], values[1] / n, n - 1)[::-1]
            terms = story[:n] + np.log(np.arange(1, n + 1) / n) + others
            chances.append(np.logaddexp.reduce(terms))
        return np.array(chances)[places]

    def log_shapes(self, values: Floats, likelihood: Likelihood, threads: Indices) -> Floats:
        sizes = likelihood.forest.sizes[threads]
        direct, replies, log_orders = _replies(likelihood.forest, threads)
        comments = np.add.reduceat(_comment(values, replies.max())[replies], sizes.cumsum() - sizes)
        trees = _story(values, direct.max())[direct - 1] + comments
        return trees - log_orders - self.log_sizes(values, sizes)

    def grow(self, values: Floats, count: int, largest: int, seed: int) -> Forest:
        """Comments are numbered level by level."""
        random, sizes = generator(seed, "galton watson"), np.zeros(count, np.int64)
        thread, node, levels = np.arange(count), np.zeros(count, np.int64), []
        at_most = np.cumsum(np.exp(_story(values, largest)))[:-1]
        replies = 1 + np.searchsorted(at_most, random.random(count))
        at_most = np.cumsum(np.exp(_comment(values, largest)))[:-1]
        while len(thread):
            earlier = replies.cumsum() - replies
            taken = sizes[thread] + earlier - earlier[np.searchsorted(thread, thread)]
            replies = np.minimum(replies, (largest - taken).clip(0))
            total = int(sizes.sum() + replies.sum())
            memory.require(60 * total, f"Growing {total:,} comments", "Ask for fewer threads.")
            thread, parent = np.repeat(thread, replies), np.repeat(node, replies)
            node = sizes[thread] + 1 + np.arange(len(thread)) - np.searchsorted(thread, thread)
            np.add.at(sizes, thread, 1)
            levels.append((thread, parent))
            replies = np.searchsorted(at_most, random.random(len(thread)))
        thread, parent = map(np.concatenate, zip(*levels, strict=True))
        return Forest(sizes, parent[np.argsort(thread, kind="stable")].astype(np.int32))


def _negative_binomial(mean: float, dispersion: float, most: int) -> Floats:
    """The log of the chance of 0 to `most`, in a form that holds as the dispersion nears 0."""
    counts, spread = np.arange(most), math.log1p(mean * dispersion)
    ratios = np.log1p(counts * dispersion) - np.log1p(counts) + math.log(mean) - spread
    return np.append(0, np.cumsum(ratios)) - spread / dispersion


def _comment(values: Floats, most: int) -> Floats:
    return _negative_binomial(values[0], values[1], most)


def _story(values: Floats, most: int) -> Floats:
    """For 1 to `most` replies, given that there is one."""
    chances = _negative_binomial(values[-2], values[-1], most)
    return chances[1:] - math.log(-math.expm1(chances[0]))


def _replies(forest: Forest, threads: Indices) -> tuple[Indices, NDArray[np.int32], Floats]:
    """The replies to each story and to each comment, and the log of each thread's orders."""
    direct, log_orders = np.zeros(len(threads), np.int64), np.zeros(len(threads))
    replies = np.zeros(forest.sizes[threads].sum(), np.int32)
    _count(forest.first, threads, forest.parents, direct, replies, log_orders)
    return direct, replies, log_orders


@jit
def _count(
    first: Indices,
    threads: Indices,
    parents: NDArray[np.int32],
    direct: Indices,
    replies: NDArray[np.int32],
    log_orders: Floats,
) -> None:
    """The orders are counted by the hook length formula: n! over the product of the hooks.

    A comment's hook is itself and all that must follow it: its descendants, and its later siblings
    with theirs.
    """
    done = 0
    for place, thread in enumerate(threads):
        size = first[thread + 1] - first[thread]
        descendants = np.zeros(size + 1, np.int64)
        for node in range(size, 0, -1):
            parent = parents[first[thread] + node - 1]
            descendants[parent] += descendants[node] + 1
            log_orders[place] += math.log(node / descendants[parent])
            if parent:
                replies[done + parent - 1] += 1
            else:
                direct[place] += 1
        done += size
