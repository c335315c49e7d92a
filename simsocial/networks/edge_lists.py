"""Networks from files with a link on each row."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial import tables
from simsocial.errors import InputError
from simsocial.networks.links import Links, from_links
from simsocial.networks.network import Network
from simsocial.progress import Progress, silent
from simsocial.tables import cells
from simsocial.tables.columns import Wanted, normalized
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
_DETAILS = {
    "mutual": tables.Column("text", ("is_mutual", "reciprocal", "reciprocated"), required=False),
    "type": tables.Column("text", required=False),  # Gephi's: Directed, Undirected or Mutual
    "sign": tables.Column("text", required=False),
}
_YES, _NO = ("1", "1.0", "true", "t", "yes", "y"), ("0", "0.0", "false", "f", "no", "n")
# KONECT's first line gives the kind of graph and of weight. SNAP's says it in words.
_KONECT = re.compile(r'^"?%[\s,;]*(sym|asym|bip)\b[\s,;]*(\w*)', re.MULTILINE)
_UNDIRECTED = re.compile(r'^"?[#%]\s*undirected\b', re.MULTILINE | re.IGNORECASE)
# Digg 2009's rows have no header: whether the link is mutual, its Unix time or 0, fan, followed.
_DIGG_ROW = re.compile(r"\W*[01]\W+(0|\d{9,10})\W+\d+\W+\d+\W*")
_FLAG_FIRST = re.compile(r'[\s"]*[01](\.0)?[",;|\s]')
_ADVICE = (
    "Give the two users' columns, by name or by position from 1: network.columns in a scenario, "
    "as in [3, 4], or --network-columns 3 4."
)
_OF_OTHER_TABLES = (
    "story",
    "story_id",
    "post_id",
    "parent_id",
    "link_id",
    "comment_id",
    "topic_id",
)
_GRAPH_FORMATS = {  # and what they call a link's two ends
    **{name: ["the source", "the target"] for name in ("graphml", "gexf", "gml")},
    "pajek": ["the first vertex", "the second"],
    "mtx": ["the row", "the column"],
}


def read(
    path: "str | Path | pd.DataFrame",
    direction: Direction = "fan_first",
    users: int = 0,
    columns: Sequence[int | str] | None = None,
    progress: Progress = silent,
    *,
    encoding: str | None = None,
) -> Network:
    """Read a network of at least `users` users.

    `path` is an edge list, or a file in GraphML, GEXF, GML, Pajek's format or Matrix Market's.
    `direction` says which of a row's two users is the fan, unless the header says so itself.
    Links that the file calls undirected or mutual go both ways.
    `columns` gives their two columns, by name or by position from 1, where the file has more.
    Self-loops and repeats are dropped, and counted in the network's `summary`.
    `encoding` is that of the file's text, by default UTF-8. XML names its own.
    """
    if direction not in ("fan_first", "fan_second", "both"):
        raise InputError(f"direction: {direction!r} is not fan_first, fan_second or both.")
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise InputError(f"columns: {columns!r} is not a pair. {_ADVICE}")
    source: Any = path if hasattr(path, "iloc") else tables.File(path, encoding)
    name = source.path.name if isinstance(source, tables.File) else "the DataFrame"
    if isinstance(source, tables.File) and source.format in _GRAPH_FORMATS:
        from simsocial.networks import graph_files  # only these wait for networkx

        (links, notes), ends = graph_files.read(source), _GRAPH_FORMATS[source.format]
        turned = direction == "fan_second"
    else:
        links, ends, turned = _edge_list(source, direction, columns, progress)
        pa.default_memory_pool().release_unused()  # fresh memory costs more than the work in it
        notes = _odd_ids(links.ids)
    if turned:
        links, ends = links._replace(fans=links.followed, followed=links.fans), ends[::-1]
    if direction == "both":
        links = links._replace(mutual=True)
    way = "{} follows {}".format(*map(printable, ends))
    if np.any(links.mutual) and np.all(links.mutual):
        way = "{} and {} follow each other".format(*map(printable, ends))
    elif np.any(links.mutual):
        way += f", and the reverse too in {count(int(np.sum(links.mutual)), 'mutual link')}"
    summary = f"Read {{size}} from {printable(name)}, where {way}.{notes}"
    return from_links(links, summary).with_users(users)


def _head(source: "tables.File | pd.DataFrame") -> list[str]:
    """The first lines, which may say whose layout a file has."""
    if not isinstance(source, tables.File):
        return source.head(1000).to_csv(header=False, index=False).splitlines(keepends=True)
    if source.format == "edges":
        source.format = "text"  # to other readers of tables, it is the wrong kind of file
    return tables.first_lines(source, "a network")[:1000]


def _edge_list(
    path: "tables.File | pd.DataFrame",
    direction: Direction,
    columns: Sequence[int | str] | None,
    progress: Progress,
) -> tuple[Links, list[str], bool]:
    """The links, what the file calls their two ends, and whether the second end is the fan."""
    head = _head(path)
    preamble = "".join(takewhile(lambda line: not re.match(r'\s*"?\d', line), head))
    konect = _KONECT.search(preamble)
    names: dict[str, int | str] = dict(zip(_COLUMNS, columns or (), strict=False))
    if konect:
        names = _konect_columns(path, *konect.groups()) | names
    elif _is_digg(path, head, columns):
        names = {"mutual": 1, "fan": 3, "followed": 4} | names
    wanted = _COLUMNS | _DETAILS
    if not names:
        _refuse_other_tables(path, head)
    table = tables.read(
        path, wanted, names, tuple(_COLUMNS), any_header=True, advice=_ADVICE, progress=progress
    )
    if not names:
        _refuse_rival_columns(table, path)
        _refuse_counts(table)
    turned = (not names and _among(table.headers["followed"], _THEIR_FANS)) or (
        direction == "fan_second" and (bool(names) or _may_be_turned(table))
    )
    undirected = konect[1] == "sym" if konect else bool(_UNDIRECTED.search(preamble))
    negative: Any = "sign" in table and cells.flags(cells.matches(table["sign"], r"-[\d.]*[1-9].*"))
    (fans, followed), ids = tables.number_ids(table["fan"], table["followed"])
    links = Links(fans, followed, ids, undirected or _mutual(table), negative)
    return links, [table.headers[name] for name in _COLUMNS], turned


def _konect_columns(path: Any, graph: str, weights: str) -> dict[str, int | str]:
    """KONECT's columns are the two ends, and then perhaps a weight and a time."""
    if graph == "bip":
        raise InputError(
            f"{path.name}: `% bip` marks links between two kinds of thing, such as users and "
            "stories. Give a file of links between users."
        )
    if weights == "dynamic":
        raise InputError(
            f"{path.name}: `dynamic` marks a log of links made and removed. "
            "Give the links as they stood at one time."
        )
    return dict(zip([*_COLUMNS, "sign"], range(1, len(tables.headers(path)) + 1), strict=False))


def _is_digg(path: Any, head: list[str], columns: Sequence[int | str] | None) -> bool:
    rows = [line for line in head if re.match(r'[\s"]*\d', line)]
    # The first of them may be the header that pandas writes, 0,1,2,3.
    rows = rows[1:] or rows
    if not rows or (columns and set(columns) != {3, 4}):
        return False
    timed = all(map(_DIGG_ROW.fullmatch, rows))
    if not (timed or (columns and all(map(_FLAG_FIRST.match, rows)))):
        return False
    header = tables.headers(path)
    unnamed = len(header) == 4 and header[0] in ("column 1", "0")
    return unnamed or (timed and bool(columns))


def _mutual(table: tables.Table) -> bool | NDArray[np.bool_]:
    if "mutual" in table:
        words = pc.ascii_lower(table["mutual"]).fill_null("0")
        if not (known := cells.flags(pc.is_in(words, pa.array(_YES + _NO)))).all():
            row = int(known.argmin())
            raise InputError(
                f"{table.where(row)}: {table['mutual'][row].as_py()!r:.40} does not say whether "
                "the link is mutual. Write 1 or 0, or rename the column."
            )
        return cells.flags(pc.is_in(words, pa.array(_YES)))
    return "type" in table and cells.flags(cells.matches(table["type"], "(?i)undirected|mutual"))


def _among(header: str, names: Sequence[str]) -> bool:
    return normalized(header) in map(normalized, names)


def _refuse_other_tables(path: "tables.File | pd.DataFrame", head: list[str]) -> None:
    """Any two columns of a table of votes or comments would make a network, and a wrong one."""
    if isinstance(path, tables.File) and head:
        header = re.split(r"[,;|\t]", head[0])
        usual = Wanted(_COLUMNS)
        telling = any(_among(name, _OF_OTHER_TABLES) for name in header)
        if telling and len(header) > 2 and usual.missing(usual.match(header)):
            raise InputError(
                f"{path.name}: its header {head[0].strip()!r:.80} is that of votes or comments. "
                "Give a file of who follows whom. If two of these columns say that, head them "
                "fan and followed."
            )


def _refuse_rival_columns(table: tables.Table, path: "tables.File | pd.DataFrame") -> None:
    """In `user,friend,source` or `source,target,following`, the likeliest names are no pair."""
    fan, followed = (table.headers[name] for name in _COLUMNS)
    if _among(fan, _SOURCES) == _among(followed, _TARGETS):
        return
    usual = [name for column in _COLUMNS.values() for name in column.usual]
    if len(rivals := [repr(name) for name in tables.headers(path) if _among(name, usual)]) > 2:
        raise InputError(f"{table.name}: each of {listing(rivals)} could hold users. {_ADVICE}")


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
            f"in doubt what the direction fan_second means. {_ADVICE}"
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
