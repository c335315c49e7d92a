"""The networkx generators that a scenario can name, and how large their graphs come out.

A scenario may come from anyone, so it can name only these: nothing that reads a file or runs
other code. Each entry takes the generator's own arguments, and estimates its nodes plus edges.
"""

import math
from collections.abc import Callable
from typing import Any


def _random(n: int, p: float, **_: Any) -> float:
    return n + n * n * min(p, 1)


def _counted(n: int, m: int, **_: Any) -> float:
    return n + m


def _grown(n: int, m: int, **_: Any) -> float:
    return n + n * min(m, n)


def _ring(n: int, k: int, p: float, **_: Any) -> float:
    return n + n * min(k, n)


def _sparse(n: int, **_: Any) -> float:
    return 2 * n


def _dense(n: int, **_: Any) -> float:
    return n * n


def _blocks(sizes: list[int], p: list[list[float]], **_: Any) -> float:
    # networkx tries every pair within a block.
    between = (
        a * b * q for a, row in zip(sizes, p, strict=True) for b, q in zip(sizes, row, strict=True)
    )
    return sum(between) + sum(size + size * size / 50 for size in sizes)


def _partition(sizes: list[int], p_in: float, p_out: float, **_: Any) -> float:
    return sum(size + size * size * max(p_in, 0.02) for size in sizes) + sum(sizes) ** 2 * p_out


def _planted(l: int, k: int, p_in: float, p_out: float, **_: Any) -> float:  # noqa: E741
    return l * (k + k * k * max(p_in, 0.02)) + (l * k) ** 2 * p_out + l * l


def _caves(l: int, k: int, **_: Any) -> float:  # noqa: E741
    return l * k * k


SIZES: dict[str, Callable[..., float]] = {
    "balanced_tree": lambda r, h, **_: 2 * (h + 1) * math.pow(r, h),
    "barabasi_albert_graph": _grown,
    "binomial_graph": _random,
    "caveman_graph": _caves,
    "complete_graph": _dense,
    "configuration_model": lambda deg_sequence, **_: len(deg_sequence) + sum(deg_sequence),
    "connected_caveman_graph": _caves,
    "connected_watts_strogatz_graph": _ring,
    "cycle_graph": _sparse,
    "directed_configuration_model": lambda in_degree_sequence, out_degree_sequence, **_: (
        len(in_degree_sequence) + sum(in_degree_sequence)
    ),
    "dual_barabasi_albert_graph": lambda n, m1, m2, p, **_: _grown(n, max(m1, m2)),
    "empty_graph": _sparse,
    "erdos_renyi_graph": _random,
    "expected_degree_graph": lambda w, **_: len(w) + sum(w),
    "fast_gnp_random_graph": _random,
    "florentine_families_graph": lambda **_: 35,
    "gn_graph": _sparse,
    "gnc_graph": lambda n, **_: n * math.log(n + 2),
    "gnm_random_graph": _counted,
    "gnp_random_graph": _random,
    "gnr_graph": lambda n, p, **_: 2 * n,
    "grid_2d_graph": lambda m, n, **_: 3 * m * n,
    "karate_club_graph": lambda **_: 112,
    "les_miserables_graph": lambda **_: 331,
    "newman_watts_strogatz_graph": _ring,
    "path_graph": _sparse,
    "planted_partition_graph": _planted,
    "powerlaw_cluster_graph": lambda n, m, p, **_: _grown(n, m),
    "random_geometric_graph": lambda n, radius, dim=2, **_: (
        n * dim + _random(n, 2 * math.pow(radius, dim))
    ),
    "random_labeled_tree": _sparse,
    "random_partition_graph": _partition,
    "random_regular_graph": lambda d, n, **_: _grown(n, d),
    "relaxed_caveman_graph": lambda l, k, p, **_: _caves(l, k),  # noqa: E741
    "ring_of_cliques": lambda num_cliques, clique_size, **_: _caves(num_cliques, clique_size),
    "scale_free_graph": lambda n, beta=0.54, **_: n + n / (1 - beta),
    "star_graph": _sparse,
    "stochastic_block_model": _blocks,
    "watts_strogatz_graph": _ring,
    "wheel_graph": _sparse,
}
MOST_SIZE = 1e8
