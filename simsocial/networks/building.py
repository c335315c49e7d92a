"""The network that a scenario describes."""

import numpy as np

from simsocial import memory, networks
from simsocial.networks.network import Network
from simsocial.progress import Progress, silent
from simsocial.scenario.network import Core, EdgeList, Generated, WellMixed
from simsocial.words import count


def build(
    spec: Core | WellMixed | EdgeList | Generated,
    users: int,
    seed: int,
    progress: Progress = silent,
) -> Network:
    """The network of a scenario's `network` section, with at least `users` users."""
    if isinstance(spec, Core):
        return networks.core(users, seed, spec)
    if isinstance(spec, EdgeList):
        return networks.read(
            spec.path, spec.direction, users, spec.columns, progress, encoding=spec.encoding
        )
    if isinstance(spec, Generated):
        from simsocial.networks.graphs import generate  # only this kind waits for networkx

        return generate(spec, users, seed)
    memory.require(8 * users, f"A site of {users:,} users", "Lower users.count.")
    summary = f"No network: each vote's fans are drawn from all {count(users, 'user')}."
    return Network(np.zeros(users + 1, np.int64), np.empty(0, np.int32), None, summary)
