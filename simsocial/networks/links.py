"""From pairs of users, in any order and with any repeats, to a network ranked by fans."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simsocial import memory
from simsocial.networks.network import Network
from simsocial.words import count


def from_links(
    fans: NDArray[Any], followed: NDArray[Any], ids: NDArray[Any], mutual: bool, story: str
) -> Network:
    """The network in which user `fans[k]` follows user `followed[k]`, both as places in `ids`.

    Users with as many fans are ranked by id, so the order of the links changes nothing. `story`
    starts the summary, and has `{size}` where the numbers of users and links belong.
    """
    memory.require(
        30 * len(fans) * (1 + mutual), f"A network of {len(fans):,} links", "Use a part of it."
    )
    others = fans != followed
    fans, followed = fans[others], followed[others]
    self_loops, given = len(others) - len(fans), len(fans)
    if mutual:
        fans, followed = np.concatenate([fans, followed]), np.concatenate([followed, fans])
    fans, followed = _distinct(fans, followed)
    repeats = given - len(fans) // (1 + mutual)

    fan_counts = np.bincount(followed, minlength=len(ids))
    by_id = _order(ids)
    ranked = by_id[np.argsort(-fan_counts[by_id], kind="stable")]
    row = np.empty(len(ids), np.int32)
    row[ranked] = np.arange(len(ids))
    fans, _ = _distinct(row[fans], row[followed])
    first_fan = np.concatenate([[0], np.cumsum(fan_counts[ranked])]).astype(np.int64)

    size = f"{count(len(ids), 'user')} and {count(len(fans), 'link')}"
    dropped = f"Dropped {count(self_loops, 'self-loop')} and {count(repeats, 'repeat')}."
    return Network(first_fan, fans, ids[ranked], f"{story.replace('{size}', size, 1)} {dropped}")


def _distinct(
    fans: NDArray[Any], followed: NDArray[Any]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each link once, ordered by the user followed and then by the fan."""
    links = followed.astype(np.int64)
    links <<= 32
    links |= fans
    links.sort()
    first = np.ones(len(links), bool)
    first[1:] = links[1:] != links[:-1]
    links = links[first]
    return links.astype(np.int32), (links >> 32).astype(np.int32)


def _order(ids: NDArray[Any]) -> NDArray[Any]:
    if ids.dtype != object:
        return np.argsort(ids, kind="stable")
    import pyarrow as pa  # several times as fast as NumPy at sorting text
    import pyarrow.compute as pc

    return pc.sort_indices(pa.array(ids, pa.large_string())).to_numpy().astype(np.int64)
