"""How a new comment picks its parent: the one sampler behind the site and `grow`.

A thread is a zeroed slice of NODE records with room for its comments and two more. Node 0 is the
story. The slice holds no addresses, so it can be copied to a longer one at any time. An author
below 0 is nobody in particular.

A comment costs O(1) under the paper's model with alpha_comment from -3 to 1, by rejection, and
O(log n) otherwise, by Fenwick trees that lie in the nodes themselves.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline
from simsocial.scenario.trees import TreeModel
from simsocial.streams import below, draw, uniform
from simsocial.structs import prefetch
from simsocial.threads.weights import (
    REFERENCE_SIZE,
    Additive,
    Maturing,
    Power,
    Weights,
    weights_of,
)

Records = NDArray[Any]

_TABLE_SIZE = 256  # powers of smaller degrees are looked up: pow() costs more than a whole choice

RULE = np.dtype(
    [
        ("by_rejection", np.bool_),
        ("has_novelty", np.bool_),
        ("matures", np.bool_),
        ("slope", np.float64),
        ("log_tau", np.float64),
        ("root_scale", np.float64),
        ("alpha_root", np.float64),
        ("alpha_comment", np.float64),
        *((name, np.float64) for name in Maturing._fields),
        ("root_powers", np.float64, _TABLE_SIZE),
        ("comment_powers", np.float64, _TABLE_SIZE),
    ],
    align=True,
)
NODE = np.dtype(
    [
        ("parent", np.int32),
        ("depth", np.int32),
        ("author", np.int32),
        ("replies", np.int32),
        # Node k holds the parent of the thread's k-th reply to a comment.
        ("answered", np.int32),
        # A digital search tree of replies, keyed on (author answered, rank among her answers).
        ("left", np.int32),
        ("right", np.int32),
        ("rank", np.int32),
        ("answers", np.int32),  # kept in the reply of rank 0
        # The maturing models keep only rank 0, whose `answers` is the author's waiting reply or 0.
        ("is_waiting", np.bool_),
        # Fenwick sums of the comments' weights. Node 0 holds the totals, or under rejection
        # the story's weight.
        ("popularity", np.float64),
        ("novelty", np.float64),
    ],
    align=True,
)
REPLY_COUNTS = np.dtype([("replies", np.int32), ("answered", np.int32)], align=True)
"""All that rejection needs of a NODE. A huge thread of these stays in the processor's cache."""


def rule_for(tree: TreeModel | Weights) -> Records:
    """One RULE record for a scenario's `comments.tree`, or for weights that were fitted."""
    weights = tree if isinstance(tree, Weights) else weights_of(tree)
    if isinstance(weights, Power):
        alpha_root, alpha_comment, root_scale = *weights[:2], math.exp(weights.root_bonus)
        additive = Maturing(alpha=1)
    else:
        additive = Maturing(*weights)
        alpha_root = alpha_comment = 1.0
        root_scale = weights.alpha if isinstance(weights, Additive) else weights.rho
    has_novelty = not isinstance(weights, Power)
    degrees = np.maximum(np.arange(float(_TABLE_SIZE)), 1)
    record = (
        not has_novelty and -3 <= alpha_comment <= 1,
        has_novelty,
        isinstance(weights, Maturing),
        max(2**alpha_comment - 1, 0),
        math.log(additive.tau),
        root_scale,
        alpha_root,
        alpha_comment,
        *additive,
        degrees**alpha_root,
        degrees**alpha_comment,
    )
    return np.array([record], RULE)


@inline
def open_thread(rule: Records, nodes: Records, author: int) -> None:
    """Make node 0 the story."""
    nodes[0].parent = -1
    nodes[0].author = author


@inline
def choose_parent(rule: Records, nodes: Records, count: int, author: int, key: int) -> int:
    """The node that `author` answers in a thread of `count` comments. Nothing is changed."""
    model, story = rule[0], nodes[0]
    if model.by_rejection:
        return choose_by_rejection(model, nodes, count, key, story.popularity)
    if count == 0:
        return 0
    if model.matures:
        return _choose_maturing(model, nodes, count, author, key)

    root, answers = root_weight(model, story.replies), 0
    if model.has_novelty:
        root += math.exp(model.log_tau * (count + 1))
        if model.kappa > 0 and author >= 0:
            answers = nodes[_find_answer(nodes, author, 0, 0)].answers
    popularity, novelty = story.popularity, model.tau * story.novelty
    target = uniform(key, 0) * (root + popularity + novelty + model.kappa * answers)
    if target < popularity + novelty:
        return _search(model, nodes, count, target >= popularity, uniform(key, 1))
    if answers == 0 or target < popularity + novelty + root:
        return 0
    return _find_answer(nodes, author, below(key, 1, answers), 0)


@inline
def attach(rule: Records, nodes: Records, count: int, parent: int, author: int) -> None:
    """Add comment number `count` + 1 under `parent`, whichever rule chose it."""
    model, comment = rule[0], nodes[count + 1]
    comment.parent = parent
    comment.depth = nodes[parent].depth + 1
    comment.author = author
    count_reply(nodes, count, parent)
    if model.by_rejection:
        if parent == 0:
            nodes[0].popularity = root_weight(model, nodes[0].replies)
        return
    if parent > 0:
        _update_weights(model, nodes, count, parent)
    if model.kappa > 0:
        answered = nodes[parent].author if parent > 0 else -1
        if model.matures:
            _set_waiting(nodes, author, 0)
            if answered != author:
                _set_waiting(nodes, answered, count + 1)
        elif answered >= 0:
            _note_answer(nodes, count + 1, answered)
    _append_weights(model, nodes, count + 1)


@inline
def count_reply(nodes: Records, count: int, parent: int) -> None:
    """Count comment number `count` + 1 as a reply to `parent`."""
    nodes[parent].replies += 1
    # A reply to the story writes to the list's next free place, which saves a branch.
    nested = count + 1 - nodes[0].replies
    nodes[nested + (parent == 0)].answered = parent


@inline
def root_weight(model: Any, degree: int) -> float:
    """The story's weight, novelty aside."""
    power = model.root_powers[degree] if degree < _TABLE_SIZE else degree**model.alpha_root
    return model.root_scale * power + model.beta


@inline
def _comment_power(model: Any, degree: int) -> float:
    return model.comment_powers[degree] if degree < _TABLE_SIZE else degree**model.alpha_comment


@inline
def choose_by_rejection(model: Any, nodes: Records, count: int, key: int, root: float) -> int:
    """Propose a comment in proportion to 1 + slope × replies, which is never below its weight.

    That is a uniform comment, or the parent of a uniform reply to a comment. `root` is the
    story's weight.
    """
    if count == 0:
        return 0
    occasion = 0
    while True:
        node, by_reply = _propose(model, nodes, count, key, root, occasion)
        if node == 0:
            return 0
        node = nodes[node].answered if by_reply else node
        replies = nodes[node].replies
        bound = 1 + model.slope * replies
        if uniform(key, occasion + 2) * bound < _comment_power(model, replies + 1):
            return node
        occasion += 3


@inline
def _propose(
    model: Any, nodes: Records, count: int, key: int, root: float, occasion: int
) -> tuple[int, bool]:
    """A node, and whether it is only the one that holds the number of the node proposed."""
    nested = count - nodes[0].replies
    target = uniform(key, occasion) * (root + count + model.slope * nested) - root
    if target >= count and nested:
        return 1 + below(key, occasion + 1, nested), True
    return min(int(max(target + 1, 0.0)), count), False


@inline
def prefetch_parent(rule: Records, nodes: Records, count: int, key: int) -> None:
    """Fetch the node that the choice with this key will try first, if the thread is long."""
    if count > _TABLE_SIZE and rule[0].by_rejection:
        prefetch(nodes, _propose(rule[0], nodes, count, key, nodes[0].popularity, 0)[0])


@inline
def _choose_maturing(model: Any, nodes: Records, count: int, author: int, key: int) -> int:
    story, waiting = nodes[0], 0
    if model.kappa > 0 and author >= 0:
        waiting = nodes[_find_answer(nodes, author, 0, 0)].answers
    growth = ((count + 1) / REFERENCE_SIZE) ** model.eta
    comments = story.popularity + growth * model.tau * story.novelty
    reciprocity = growth * model.kappa * _saturated(nodes[waiting].depth) if waiting else 0.0
    target = uniform(key, 0) * (comments + reciprocity + root_weight(model, story.replies))
    if target < comments:
        return _search(model, nodes, count, target >= story.popularity, uniform(key, 1))
    return waiting if target < comments + reciprocity else 0


@inline
def _saturated(depth: float) -> float:
    return 1 - 1 / math.sqrt(depth)


@inline
def _by_depth(model: Any, depth: float, exponent: float) -> float:
    return math.exp(exponent * _saturated(depth)) if model.matures else depth**exponent


@inline
def _novelty_gain(model: Any, depth: float, degree: int) -> float:
    """What the reply that brought a comment to this degree adds to its novelty, before decay."""
    if not model.matures:
        return depth**model.delta * (degree**model.gamma - (degree - 1) ** model.gamma)
    if degree > 2:
        return 0.0
    return _by_depth(model, depth, model.delta + model.gamma) - _by_depth(model, depth, model.delta)


@inline
def _decay(model: Any, steps: int) -> float:
    return math.exp(model.log_tau * steps) if model.has_novelty else 0.0


@inline
def _search(model: Any, nodes: Records, count: int, by_novelty: bool, share: float) -> int:
    """The comment at which the running sum of one kind of weight passes `share` of its total."""
    target = share * (nodes[0].novelty if by_novelty else nodes[0].popularity)
    passed, step = 0, 1
    while 2 * step <= count:
        step *= 2
    while step > 0:
        last = passed + step
        if last < count:
            cell = nodes[last]
            block = cell.novelty * _decay(model, count - last) if by_novelty else cell.popularity
            if block <= target:
                target -= block
                passed = last
        step //= 2
    return passed + 1


@inline
def _update_weights(model: Any, nodes: Records, count: int, comment: int) -> None:
    """Bring the sums up to date for a comment that has just gained a reply.

    A cell's novelty is kept as it stood when the cell's last comment was the newest.
    """
    depth, degree = float(nodes[comment].depth), nodes[comment].replies + 1
    gain = _comment_power(model, degree) - _comment_power(model, degree - 1)
    popularity = model.alpha * gain * _by_depth(model, depth, model.epsilon)
    novelty = _novelty_gain(model, depth, degree)
    nodes[0].popularity += popularity
    nodes[0].novelty += novelty * _decay(model, count - comment)
    cell = comment
    while cell <= count:
        nodes[cell].popularity += popularity
        if novelty != 0:
            nodes[cell].novelty += novelty * _decay(model, cell - comment)
        cell += cell & -cell


@inline
def _append_weights(model: Any, nodes: Records, newest: int) -> None:
    depth = float(nodes[newest].depth)
    popularity = model.alpha * _by_depth(model, depth, model.epsilon)
    novelty = _by_depth(model, depth, model.delta) if model.has_novelty else 0.0
    nodes[0].popularity += popularity
    nodes[0].novelty = model.tau * nodes[0].novelty + novelty
    step, decay = 1, model.tau
    while step < newest & -newest:
        popularity += nodes[newest - step].popularity
        novelty += decay * nodes[newest - step].novelty
        step, decay = 2 * step, decay * decay
    nodes[newest].popularity = popularity
    nodes[newest].novelty = novelty


@inline
def _find_answer(nodes: Records, author: int, rank: int, otherwise: int) -> int:
    """The reply of this rank to `author`'s comments. If there is none, `otherwise` becomes it."""
    path, node = draw(author, rank), 0
    while True:
        goes_left = path & 1
        child = nodes[node].left if goes_left else nodes[node].right
        if child == 0:
            if otherwise > 0 and goes_left:
                nodes[node].left = otherwise
            elif otherwise > 0:
                nodes[node].right = otherwise
            return otherwise
        if nodes[child].rank == rank and nodes[nodes[child].parent].author == author:
            return child
        path, node = path >> 1, child


@inline
def _note_answer(nodes: Records, reply: int, author: int) -> None:
    first = _find_answer(nodes, author, 0, reply)
    if first != reply:
        nodes[reply].rank = nodes[first].answers
        _find_answer(nodes, author, nodes[first].answers, reply)
    nodes[first].answers += 1


@inline
def _set_waiting(nodes: Records, author: int, reply: int) -> None:
    """Make `reply` the one that waits for `author`. With 0, none does."""
    first = _find_answer(nodes, author, 0, reply) if author >= 0 else 0
    if first:
        nodes[nodes[first].answers].is_waiting = False
        nodes[first].answers = reply
        nodes[reply].is_waiting = reply > 0
