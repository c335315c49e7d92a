"""Networks from files with a link on each row."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.networks.links import from_links
from simsocial.networks.network import Network
from simsocial.progress import Progress, silent
from simsocial.tables.columns import bare
from simsocial.words import count, listing, printable

if TYPE_CHECKING:
    import pandas as pd

Direction = Literal["fan_first", "fan_second", "both"]

_FANS = ("fan", "fan_id", "follower", "follower_id")
_FOLLOWED = ("followed", "followed_id", "followee", "followee_id", "following", "following_id")
_SOURCES = ("source", "source_id", "src", "from", "from_id", "from_node_id", "from_user")
_TARGETS = ("target", "target_id", "dst", "to", "to_id", "to_node_id", "to_user", "destination")
_USERS = ("user", "user_id")
# Beside other columns these are more likely counts, so they name only the second of two.
_THEIR_FANS = ("fans", "followers", "followed_by", "subscriber", "subscriber_id", "subscribers")
_COLUMNS = {
    "fan": tables.Column("id", (*_FANS, *_SOURCES, *_USERS)),
    "followed": tables.Column("id", (*_FOLLOWED, *_TARGETS, "friend", "friend_id", *_USERS)),
}
_MEND = "Set network.columns to two names, or to two positions counted from 1, as in [3, 4]."


def read(
    path: "str | Path | pd.DataFrame",
    direction: Direction = "fan_first",
    users: int = 0,
    columns: Sequence[int | str] | None = None,
    progress: Progress = silent,
) -> Network:
    """Read an edge list, as a network of at least `users` users.

    `direction` says which of a row's two users is the fan, unless the header says so itself.
    `columns` gives their two columns, by name or by position from 1, where the file has more.
    Self-loops and repeats are dropped, and counted in the network's `summary`.
    """
    if direction not in ("fan_first", "fan_second", "both"):
        raise InputError(f"direction: {direction!r} is not fan_first, fan_second or both.")
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise InputError(f"columns: {columns!r} is not a pair. {_MEND}")
    names = dict(zip(_COLUMNS, columns or (), strict=False))
    table = tables.read(
        path, _COLUMNS, names, tuple(_COLUMNS), any_header=True, mend=_MEND, progress=progress
    )
    fan, followed = _COLUMNS
    if not columns:
        _refuse_rival_columns(table, path)
        _refuse_counts(table)
    if (not columns and _among(table.headers[followed], _THEIR_FANS)) or (
        direction == "fan_second" and (columns or _may_be_turned(table))
    ):
        fan, followed = followed, fan
    one, other = (printable(table.headers[name]) for name in (fan, followed))
    way = (
        f"{one} and {other} follow each other" if direction == "both" else f"{one} follows {other}"
    )
    story = f"Read {{size}} from {printable(Path(table.name).name)}, where {way}."
    (fans, stars), ids = tables.number_ids(table[fan], table[followed])
    del table
    pa.default_memory_pool().release_unused()  # fresh memory costs more than the work done in it
    story += _odd_ids(ids)
    return from_links(fans, stars, ids, direction == "both", story).with_users(users)


def _among(header: str, names: Sequence[str]) -> bool:
    return bare(header) in map(bare, names)


def _refuse_rival_columns(table: tables.Table, path: "str | Path | pd.DataFrame") -> None:
    """In `user,friend,source` or `source,target,following`, the likeliest names are no pair."""
    fan, followed = (table.headers[name] for name in _COLUMNS)
    if _among(fan, _SOURCES) == _among(followed, _TARGETS):
        return
    usual = [name for column in _COLUMNS.values() for name in column.usual]
    if len(rivals := [repr(name) for name in tables.headers(path) if _among(name, usual)]) > 2:
        raise InputError(f"{table.name}: each of {listing(rivals)} could hold users. {_MEND}")


def _refuse_counts(table: tables.Table) -> None:
    """Many collections of graphs start a file with its numbers of users and of links."""
    pair = [table[name] for name in _COLUMNS]
    if len(table) < 5 or table.headers["fan"] != "column 1":
        return
    users, links = (column[0].as_py() for column in pair)
    could_be = links == len(table) - 1 and isinstance(users, int)
    if could_be and all(pc.max(column[1:]).as_py() <= users for column in pair):
        raise InputError(
            f"{table.where(0)}: {users} and {links} look like the numbers of users and links. "
            "Remove the line, or if it is a link, set network.columns to [1, 2]."
        )


def _may_be_turned(table: tables.Table) -> bool:
    """Whether `fan_second` turns the columns round, or the header has done so already."""
    fan, followed = (table.headers[name] for name in _COLUMNS)
    says_who = _among(fan, _FANS) or _among(followed, _FOLLOWED)
    in_order = table.places["fan"] < table.places["followed"]
    if says_who == in_order:
        raise InputError(
            f"{table.name}: the header suggests that {fan!r} follows {followed!r}, which leaves "
            f"in doubt what the direction fan_second means. {_MEND}"
        )
    return in_order


def _odd_ids(ids: NDArray[Any]) -> str:
    """A sentence on words among numbers. Each is a user, though it may have stood for a gap."""
    sample = ids[:: len(ids) // 1000 + 1]
    if ids.dtype != object or sum(user.isdecimal() for user in sample) <= len(sample) / 2:
        return ""
    if not (odd := [user for user in ids if not user.isdecimal()]):
        return ""
    words = count(len(odd), "word")
    return f" Among ids that are numbers, took {words} like {odd[0]!r:.40} for users too."
