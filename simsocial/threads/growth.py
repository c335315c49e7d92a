"""Growing threads of given sizes."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simsocial import memory
from simsocial.errors import InputError
from simsocial.jit import inline, jit
from simsocial.progress import Progress, silent
from simsocial.streams import draw, generator, key_for
from simsocial.threads.attachment import (
    NODE,
    REPLY_COUNTS,
    Records,
    attach,
    choose_by_rejection,
    choose_parent,
    count_reply,
    root_weight,
    rule_for,
)
from simsocial.threads.fitting import Fit, as_weights
from simsocial.threads.forest import Forest
from simsocial.threads.models import TreeLike
from simsocial.threads.reciprocity import waiting_replies

MAX_SIZE = 2**31 - 3
_CHUNK = 100_000  # comments for one compiled call, so that Ctrl-C is heard
_NEARBY = 1000  # comments on each side among which a waiting reply is sought


def grow(
    sizes: ArrayLike | Forest, tree: TreeLike | Fit, seed: int = 1, progress: Progress = silent
) -> Forest:
    """Grow a thread of each size under a site's name, a model's mapping, or a fit.

    Given a forest for `sizes`, the new threads keep its sizes, groups, times and authors, and only
    the parents are drawn afresh. The models with reciprocity need that, to know who writes.

    Under `maturing_reciprocity`, a comment whose author came back to a waiting reply is written by
    someone who has one in the new thread. People return because they were answered, and with their
    names kept they would return to nothing.
    """
    rule, like = rule_for(as_weights(tree)), sizes if isinstance(sizes, Forest) else None
    counts = _checked(sizes) if like is None else like.sizes
    authors = returns = np.zeros(0, np.int32)
    if rule["kappa"][0] > 0:
        if like is None or like.authors is None:
            raise InputError(
                "A model with reciprocity needs to know who writes each comment. "
                "In place of the sizes, give threads that have authors."
            )
        authors = like.authors
        if rule["matures"][0]:
            returns, authors = waiting_replies(like), authors.copy()
            like = dataclasses.replace(like, authors=authors)
    total, longest = int(counts.sum()), int(counts.max(initial=0))
    count_records, node_records = (longest, 0) if rule["by_rejection"][0] else (0, longest)
    _require_memory(
        total, 4 * total + REPLY_COUNTS.itemsize * count_records + NODE.itemsize * node_records
    )

    kept = ("authors", "author_ids", "times", "ids", "groups")
    details = {name: getattr(like, name, None) for name in kept}
    forest = Forest(counts, np.empty(total, np.int32), **details)
    buffers = np.zeros(count_records + 2, REPLY_COUNTS), np.zeros(node_records + 2, NODE)
    thread, key = 0, key_for(seed, "grow")
    for start in range(0, total, _CHUNK):
        stop = min(start + _CHUNK, total)
        thread = _grow(
            rule, *buffers, key, forest.first, authors, returns, forest.parents, thread, start, stop
        )
        progress("Growing threads", stop, total)
    return forest


def draw_sizes(count: int, mean: float, seed: int = 1, equal: bool = False) -> NDArray[np.int64]:
    """Sizes for `count` threads: geometric from 1 with this mean, or all `equal` to it."""
    # Such threads are made to be measured and tabled, which takes more room than growing them.
    _require_memory(round(count * mean), 60 * count * mean + 100 * count)
    if equal:
        return _checked(np.full(count, mean))
    return generator(seed, "sizes").geometric(1 / mean, count)


def _require_memory(comments: int, needed: float) -> None:
    memory.require(needed, f"Growing {comments:,} comments", "Ask for fewer or smaller threads.")


def _checked(sizes: Any) -> NDArray[np.int64]:
    given = np.atleast_1d(sizes)
    if given.ndim > 1 or given.dtype.kind not in "iuf":
        raise InputError("The sizes must be a list of numbers: the comments in each thread.")
    valid = (given >= 0) & (given <= MAX_SIZE) & (given == np.floor(given))
    if not valid.all():
        raise InputError(
            f"A thread cannot have {given[valid.argmin()]} comments. "
            f"Sizes are whole numbers from 0 to {MAX_SIZE:,}."
        )
    return given.astype(np.int64)


@jit
def _grow(
    rule: Records,
    reply_counts: Records,
    nodes: Records,
    key: int,
    first: NDArray[np.int64],
    authors: NDArray[np.int32],
    returns: NDArray[np.int32],
    parents: NDArray[np.int32],
    thread: int,
    start: int,
    stop: int,
) -> int:
    """Draw the parents of rows `start` to `stop`, and return the thread to go on with."""
    model = rule[0]
    while True:
        thread_key, top = draw(key, thread), first[thread]
        for row in range(max(start, top), min(stop, first[thread + 1])):
            count, author = row - top, authors[row] if len(authors) else -1
            if model.by_rejection:
                root = root_weight(model, reply_counts[0].replies)
                parents[row] = choose_by_rejection(
                    model, reply_counts, count, draw(thread_key, count), root
                )
                count_reply(reply_counts, count, parents[row])
            else:
                if len(returns) and returns[row]:
                    author = authors[row] = _answered_near(nodes, count, returns[row], author)
                parents[row] = choose_parent(rule, nodes, count, author, draw(thread_key, count))
                attach(rule, nodes, count, parents[row], author)
        if stop <= first[thread + 1]:
            return thread
        used = first[thread + 1] - top + 1
        for node in range(min(used, len(reply_counts))):
            reply_counts[node].replies = 0
        for node in range(min(used, len(nodes) - 1)):
            nodes[node] = nodes[len(nodes) - 1]  # the last record is never written, so it is blank
        thread += 1


@inline
def _answered_near(nodes: Records, count: int, reply: int, otherwise: int) -> int:
    """Whom the first waiting reply from number `reply` on answers, or else the last before it."""
    for node in range(reply, min(reply + _NEARBY, count) + 1):
        if nodes[node].is_waiting:
            return nodes[nodes[node].parent].author
    for node in range(reply - 1, max(reply - _NEARBY, 0), -1):
        if nodes[node].is_waiting:
            return nodes[nodes[node].parent].author
    return otherwise
