"""The thread models written straight from their definitions, sharing no code with the package."""

import itertools
import math

TREES = {
    "biased": dict(kind="biased", alpha_root=0.7, alpha_comment=0.45, beta=2.5),
    "unbiased": dict(kind="unbiased", alpha=0.8),
    "two_exponents": dict(kind="two_exponents", alpha_root=1.1, alpha_comment=-0.6),
    "one_exponent": dict(kind="one_exponent", alpha=0.6, beta=4),
    "t_model": dict(kind="t_model", alpha=0.2, tau=0.75),
    "novelty": dict(kind="novelty", alpha=0.1, beta=1.5, tau=0.8),
    "reciprocity": dict(kind="reciprocity", alpha=0.1, beta=1.5, tau=0.8, kappa=1.2),
    "deepening": dict(
        kind="deepening", alpha=0.15, beta=1.5, tau=0.75, delta=0.6, epsilon=-0.5, gamma=0.7
    ),
}


def depths(parents):
    found = [0]
    for parent in parents:
        found.append(found[parent] + 1)
    return found


def chances(tree, parents, authors=None, author=-1):
    """The chance of each node as the next comment's parent."""
    weights, depth = [], depths(parents)
    for node in range(len(parents) + 1):
        degree = list(parents).count(node) + (node > 0)
        if "tau" not in tree:
            exponent = tree.get("alpha", tree.get("alpha_comment" if node else "alpha_root"))
            weights.append((degree * (1 if node else tree.get("beta", 1))) ** exponent)
            continue
        popularity, novelty = tree["alpha"] * degree, tree["tau"] ** (len(parents) + 1 - node)
        if node == 0:
            weights.append(popularity + tree.get("beta", 0) + novelty)
            continue
        popularity *= depth[node] ** tree.get("epsilon", 0)
        novelty *= depth[node] ** tree.get("delta", 0) * degree ** tree.get("gamma", 0)
        answered = parents[node - 1]
        answers_her = author >= 0 and answered > 0 and authors[answered - 1] == author
        weights.append(popularity + novelty + tree.get("kappa", 0) * answers_her)
    return [weight / sum(weights) for weight in weights]


def log_likelihood(tree, parents, authors=None):
    authors = [-1] * len(parents) if authors is None else authors
    return sum(
        math.log(chances(tree, parents[:count], authors, authors[count])[parents[count]])
        for count in range(1, len(parents))
    )


def all_threads(size):
    return list(itertools.product(*(range(count + 1) for count in range(size))))
