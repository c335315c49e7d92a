"""Threads in JSON as sites give it."""

import bisect
import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables import json_values
from simsocial.tables.sources import Batch, Source
from simsocial.threads.forest import Forest
from simsocial.threads.reading import posts
from simsocial.threads.reading.any_site import ANY, TOP_LEVEL
from simsocial.threads.reading.assembly import Rows, trace
from simsocial.threads.reading.building import forest_of, with_remarks
from simsocial.threads.reading.identifiers import is_text
from simsocial.threads.reading.links import Parentless
from simsocial.threads.reading.posts import COLUMNS, IDS, STORY, Posts, alike, as_array
from simsocial.threads.reading.site import ROLE, STORY_ID, UNSURE, BadPost, Node, Site, whole
from simsocial.threads.reading.walk import Fields, walk
from simsocial.words import count, listing

LONGEST_VALUE = 10_000
"""The characters in an id, a name or a time."""

_BATCH = 5_000  # posts, few enough to stay in the processor's cache while their fields are read
_NUMBERS = ("role", "count", "total")


def read_nested(
    files: Sequence[tables.File],
    site: Site,
    names: Mapping[str, str | int],
    parentless: Parentless | None,
    progress: Progress,
) -> Forest:
    """The threads in some files of one site's JSON."""
    source = _Documents(files, _with_names(site, names, files[0]), parentless)
    try:
        with json_values.parsing():
            table = tables.read(source, COLUMNS, progress=progress)
    except BadPost as bad:
        raise InputError(f"{source.where(posts.MOST)}: {bad}") from None
    except MemoryError:
        raise InputError(
            f"{source.file.name}: is more JSON than fits in memory once parsed. "
            "Save it as JSON Lines, with a thread on each line."
        ) from None
    source.check(names)
    for name in COLUMNS.keys() - source.filled - set(IDS):
        del table.columns[name]
    roles, replies, totals = (np.concatenate(source.numbers[name]) for name in _NUMBERS)
    holders = np.concatenate(source.holders)
    _follow_nesting(table, site, roles, holders)
    totals[(holders >= 0) & (roles & posts.STUB == 0)] = 0
    found = Posts(table, roles.astype(np.int8), replies, totals, site.numbered, site.left_out)
    no_story = f"It is {site.name}, whose replies answer posts that are not in it. " + (
        site.fetch
        or "If ids or parents have unusual keys, name them, as in --column comment_id=KEY."
    )
    forest = forest_of(table, lambda: posts.resolve(found), no_story, site.fetch)
    return with_remarks(forest, site.caveat, source.passed_over())


def _with_names(site: Site, names: Mapping[str, str | int], file: tables.File) -> Site:
    """A site with the user's keys in place of its own."""
    for key, name in names.items():
        if key not in (*COLUMNS, "replies") or not isinstance(name, str):
            raise InputError(
                f"{file.name}: is {site.name}, in which {listing([*COLUMNS, 'replies'])} can be "
                f"named, each by its key. {key}={name} cannot be used."
            )
    own: dict[str, Any] = {
        key: tuple(each.split()) if isinstance(each, str) else each
        for key, each in site.names.items()
    }
    site = dataclasses.replace(site, names=own | {key: (str(name),) for key, name in names.items()})
    if "replies" not in names or not site.prepare:
        return site
    key, prepare = str(names["replies"]), site.prepare

    def with_replies(node: Node) -> Node:
        return prepare(node | {"replies": node[key], key: None} if key in node else node)

    return dataclasses.replace(site, replies=site.replies | {key}, prepare=with_replies)


class _Documents(Source):
    """The posts in some files, as a table. What is no column of it is gathered on the side."""

    def __init__(
        self, files: Sequence[tables.File], site: Site, parentless: Parentless | None
    ) -> None:
        self.files, self.file, self.site, self.parentless = files, files[0], site, parentless
        self.name, self.header = files[0].name, [*COLUMNS]
        self.places = {name: place for place, name in enumerate(COLUMNS)}
        self.numbers: dict[str, list[Rows]] = {name: [] for name in _NUMBERS}
        self.holders: list[Rows] = []
        self.filled: set[str] = set()
        """The columns in which some post had a value."""
        self._first_rows: list[int] = []  # of each value, which `_origins` places
        self._origins: list[tuple[tables.File, int]] = []
        self._without_posts: list[tuple[tables.File, int]] = []
        self._sample: Any = None
        self._shows_replies = False
        self._unnamed: Counter[str] = Counter()

    def where(self, row: int) -> str:
        file, line = self._origins[bisect.bisect_right(self._first_rows, row) - 1]
        return f"{file.name}, in the JSON from line {line}"

    def batches(self) -> Iterator[Batch]:
        nodes: list[Node] = []
        holders: list[int] = []
        done = 0
        for number, file in enumerate(self.files):
            self.file = file
            for line, value in json_values.values(self.file):
                first, unsure = done + len(nodes), 0
                self._first_rows.append(first)
                self._origins.append((self.file, line))
                for node, holder in walk(value, self.site, first):
                    if holder < 0 and self.site.open_ended:
                        unsure += node.get(ROLE) == UNSURE
                        self._settle(node, unsure)
                    nodes.append(node)
                    holders.append(holder)
                    if len(nodes) == _BATCH:
                        self.share_read = (number + self.file.share_read) / len(self.files)
                        yield self._batch(nodes, holders, done)
                        nodes, holders, done = [], [], done + _BATCH
                if first == done + len(nodes) and value is not None:
                    self._without_posts.append((self.file, line))
                    self._sample = self._sample or _keys_of(value)
        yield self._batch(nodes, holders, done)

    def _settle(self, node: Node, unsure: int) -> None:
        """Decide whether a post at the top is a story, and name one that has no id by its file."""
        stem = self.file.path.name.split(".")[0]
        if node.get(ROLE) == UNSURE:
            if self.parentless == "comments":
                node |= {ROLE: 0, "link_id": stem}
                node.pop(STORY_ID, None)
            elif self.parentless or unsure == 1:
                node[ROLE] = STORY
            else:
                node[ROLE] = STORY | UNSURE
        if node.get(STORY_ID, "") is None:
            self._unnamed[stem] += 1
            node[STORY_ID] = stem if (number := self._unnamed[stem]) == 1 else f"{stem} {number}"

    def _batch(self, nodes: list[Node], holders: list[int], first: int) -> Batch:
        fields, batch = Fields(nodes), {}
        self.holders.append(np.array(holders, np.int32))
        for name in _NUMBERS:
            values = fields.read(self.site.names.get(name, ()))
            counts = [min(max(whole(v) or 0, 0), posts.MOST) if v else 0 for v in values or ()]
            self.numbers[name].append(np.array(counts or [0] * len(nodes), np.int32))
        for name in COLUMNS:
            values = fields.read(self.site.names.get(name, ()))
            self.filled |= {name} if values else set()
            if name == "comment_id" and (not values or None in values):
                given = enumerate(values or [None] * len(nodes), first)
                values = [f"#{row}" if own is None else own for row, own in given]
            batch[name] = as_array(values or [None] * len(nodes))
            if is_text(text := batch[name]) and pa.types.is_string(text.type):
                self._refuse_long(name, text, first)
        if self.site.name == ANY.name and not self._shows_replies:
            self._look_for_replies(nodes)
        return batch

    def _refuse_long(self, name: str, text: pa.Array, first: int) -> None:
        if (row := pc.index(pc.greater(pc.utf8_length(text), LONGEST_VALUE), True).as_py()) >= 0:
            raise InputError(
                f"{self.where(first + row)}: a post's {name} has over {LONGEST_VALUE:,} "
                f"characters, which is the limit. If it has another key, give --column {name}=KEY."
            )

    def _look_for_replies(self, nodes: list[Node]) -> None:
        """Whether a key says who answers whom. A story's `comments` alone may be a plain list."""
        roles = self.numbers["role"][-1]
        comments = [node for node, role in zip(nodes, roles, strict=True) if not role & STORY]
        everywhere, site = Fields(nodes), self.site
        self._shows_replies = (
            "parent_id" in self.filled
            or Fields(comments).has([*site.names["parent_id"], *site.replies])
            or everywhere.has(site.replies - {"comments"} if comments[1:] else site.replies)
        )
        self._sample = _keys_of(comments) or self._sample or _keys_of(nodes)

    def check(self, names: Mapping[str, str | int]) -> None:
        """Refuse JSON that turned out to hold no threads, or to leave their shape open."""
        roles, site = np.concatenate(self.numbers["role"]), self.site
        keys = f" Its keys are {self._sample}." if self._sample else ""
        if site.name == ANY.name and not self._shows_replies:
            raise InputError(
                f"{self.name}: is JSON, but nothing in it says which comment answers which.{keys} "
                "If a comment names its parent, give --column parent_id=KEY, and if it holds its "
                "replies, --column replies=KEY."
            )
        if not len(roles):
            raise InputError(f"{self.name}: is {site.name}, but has no posts in it.{keys}")
        for key in names.keys() - self.filled - {"replies"}:
            raise InputError(f"{self.name}: is {site.name}, and no post has {names[key]!r:.60}.")
        if (unsure := roles & UNSURE > 0).any():
            raise InputError(
                f"{self.where(int(unsure.argmax()))}: the posts at the top may be stories, or the "
                "comments on one story. Say which, with --parentless stories or "
                "--parentless comments."
            )

    def passed_over(self) -> str:
        """The remark on values without a post, such as a server's errors."""
        if not self._without_posts:
            return ""
        file, line = self._without_posts[0]
        values = count(len(self._without_posts), "JSON value")
        return f"Passed over {values} without a post, the first in {file.name}, line {line}."


def _keys_of(value: Any) -> str:
    while type(value) is list and value:
        value = value[0]
    keys = [key for key in value if key not in (ROLE, STORY_ID)] if type(value) is dict else []
    return listing([f"{key!r:.40}" for key in keys[:20]])


def _follow_nesting(table: tables.Table, site: Site, roles: Rows, holders: Rows) -> None:
    """Give each post the parent and the thread that its place implies, and find the stories."""
    own, parent, thread = alike(table[name] for name in IDS)
    held, above = holders >= 0, holders.clip(0)
    if site.open_ended:
        none = pa.array([str(v) for v in TOP_LEVEL] if is_text(own) else [0, -1], own.type)
        none = none.filter(pc.invert(pc.is_in(none, own.filter(roles & STORY == 0))))
        parent = pc.if_else(pc.is_in(parent, none), None, parent)
    if site.parentless_are_stories:
        opens = pc.and_(pc.is_null(parent), pc.equal(thread, own).fill_null(True))
        roles[np.asarray(opens) & ~held & (roles & posts.LEFT_OUT == 0)] |= STORY
    roles[held] &= ~STORY
    is_story = roles & STORY > 0
    thread = pc.if_else(is_story, own, thread)
    if held.any():
        parent = pc.if_else(held & ~is_story[above], own.take(above), parent)
        thread = pc.coalesce(thread.take(trace(holders)[1]), thread)
    table.columns.update(comment_id=own, parent_id=parent, thread_id=thread)
