"""From pairs of users, in any order and with any repeats, to a network ranked by fans."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simsocial import memory
from simsocial.networks.network import Network
from simsocial.words import count

# Seen as one 64-bit number, links sort by the user followed and then by the fan.
_LINK = np.dtype([("fan", "<i4"), ("followed", "<i4")])
_PART = 2**17


def from_links(
    fans: NDArray[Any], followed: NDArray[Any], ids: NDArray[Any], mutual: bool, story: str
) -> Network:
    """The network in which user `fans[k]` follows user `followed[k]`, both as places in `ids`.

    Users with as many fans are ranked by id, so the order of the links changes nothing. `story`
    starts the summary, and has `{size}` where the numbers of users and links belong.
    """
    given = len(fans)
    memory.require(16 * given * (1 + mutual), f"A network of {given:,} links", "Use a part of it.")
    self_loops = int(np.count_nonzero(fans == followed))
    links = np.empty((1 + mutual, given), _LINK)
    links[0]["fan"], links[0]["followed"] = fans, followed
    if mutual:
        links[1]["fan"], links[1]["followed"] = followed, fans
    links = _distinct(links.ravel())
    repeats = given - self_loops - len(links) // (1 + mutual)

    fan_counts = np.zeros(len(ids), np.int32)
    for part in _parts(links):
        first = part["followed"][0]
        counts = np.bincount(part["followed"] - first)
        fan_counts[first : first + len(counts)] += counts
    ranked = _ranked(fan_counts, ids)
    row = np.empty(len(ids), np.int32)
    row[ranked] = np.arange(len(ids), dtype=np.int32)
    for part in _parts(links.view("<i4")):
        part[:] = row[part]
    links.view("<i8").sort()
    fans = links["fan"].astype(np.int32)
    first_fan = np.zeros(len(ids) + 1, np.int64)
    first_fan[1:] = fan_counts[ranked]
    first_fan.cumsum(out=first_fan)

    size = f"{count(len(ids), 'user')} and {count(len(fans), 'link')}"
    dropped = f"Dropped {count(self_loops, 'self-loop')} and {count(repeats, 'repeat')}."
    return Network(first_fan, fans, ids[ranked], f"{story.replace('{size}', size, 1)} {dropped}")


def _distinct(links: NDArray[Any]) -> NDArray[Any]:
    """Each link between two users once, in order. They overwrite the start of `links`."""
    packed = links.view("<i8")
    packed.sort()
    wanted = links["fan"] != links["followed"]
    wanted[1:] &= packed[1:] != packed[:-1]
    kept = 0
    for part, mask in zip(_parts(packed), _parts(wanted), strict=True):
        part = part[mask]
        packed[kept : kept + len(part)] = part
        kept += len(part)
    return links[:kept]


def _parts(array: NDArray[Any]) -> list[NDArray[Any]]:
    """Views small enough that work on one needs no fresh memory, which costs more than the work."""
    return [array[start : start + _PART] for start in range(0, len(array), _PART)]


def _ranked(fan_counts: NDArray[np.int32], ids: NDArray[Any]) -> NDArray[Any]:
    """The users by fans, most first, and then by id."""
    by_id = _order(ids)
    keys = np.empty(len(ids), [("place", "<i4"), ("lack", "<i4")])
    keys["place"], keys["lack"] = np.arange(len(ids), dtype=np.int32), -fan_counts[by_id]
    keys.view("<i8").sort()  # several times as fast as a stable argsort
    return by_id[keys["place"]]


def _order(ids: NDArray[Any]) -> NDArray[np.int32]:
    if ids.dtype != object:
        return np.argsort(ids, kind="stable").astype(np.int32)
    import pyarrow as pa  # several times as fast as NumPy at sorting text
    import pyarrow.compute as pc

    return pc.sort_indices(pa.array(ids, pa.large_string())).to_numpy().astype(np.int32)
