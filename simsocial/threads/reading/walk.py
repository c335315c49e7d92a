"""One walk over the nesting of any site's JSON, and reading a field from all the posts found."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

from simsocial.tables.columns import normalized
from simsocial.threads.reading.site import Name, Node, Site

_CONTAINERS = (dict, list)


def walk(value: Any, site: Site, row: int) -> Iterator[tuple[Node, int]]:
    """Each post in a value, and the row of the post that it lies under or -1. The first is `row`.

    A post comes before those under it. A stack stands in for recursion, so any depth will do.
    """
    is_post, replies, beside, open_ended = site.is_post, site.replies, site.beside, site.open_ended
    stack: list[tuple[Any, int]] = [([value], -1)]
    while stack:
        found, holder = stack.pop()
        listed = type(found) is list
        for node in found if listed else (found,):
            if type(node) is not dict:
                if type(node) is list:
                    stack.append((node, holder))
                continue
            if holder < 0 and site.prepare:
                node = site.prepare(node)
            if _is_any_post(node, site, holder, listed) if open_ended else is_post(node):
                yield node, holder
                keys = node.keys() & replies
                for key in sorted(keys) if len(keys) > 1 else keys:
                    if node[key]:
                        stack.append((node[key], row))
                for key in beside:
                    if node.get(key):
                        stack.append((node[key], -1))
                row += 1
            elif keys := node.keys() & site.within:
                for key in sorted(keys) if len(keys) > 1 else keys:
                    if node[key]:
                        stack.append((node[key], holder))
            elif open_ended:
                stack.append((_under_their_ids(node, site, holder), holder))
            elif holder < 0 or not site.within:
                stack += [(v, holder) for v in reversed(node.values()) if type(v) in _CONTAINERS]


def _is_any_post(node: Node, site: Site, holder: int, listed: bool) -> bool:
    """Whatever is listed among a post's replies is one, unless it only wraps another."""
    if site.is_post(node):
        return listed or holder >= 0 or not node.keys().isdisjoint(site.replies)
    return listed and holder >= 0 and not node.keys() & site.within - site.replies


def _under_their_ids(node: Node, site: Site, holder: int) -> list[Any]:
    """The values of an object that is no post. Those that are posts take its keys for their ids."""
    found = []
    for key, value in node.items():
        if type(value) is dict and (site.is_post(value) or value.keys() & site.replies):
            if holder >= 0 or value.keys() & {*site.replies, "type", "parent", "parent_id"}:
                value.setdefault("id", key)
                found.append(value)
        elif holder < 0 and type(value) in _CONTAINERS:
            found.append(value)
    return found


@functools.lru_cache(10_000)
def _plain(key: str) -> str:
    return key if key.startswith("\0") else normalized(key)


class Fields:
    """Some objects, from all of which a field is read at once."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.spellings: dict[str, list[str]] = {}
        for key in sorted(set().union(*nodes)):
            self.spellings.setdefault(_plain(key), []).append(key)
        self._inner: dict[str, Fields] = {}

    def read(self, names: Iterable[Name]) -> list[Any] | None:
        """Each object's value by the first name that gives one, or None if none has any."""
        found: list[Any] | None = None
        for name in names:
            for values in [list(map(name, self.nodes))] if callable(name) else self._named(name):
                kinds = set(map(type, values))
                if kinds <= {dict, list, bool, type(None)}:
                    continue
                if kinds & {dict, list, bool}:
                    values = [None if type(v) in (dict, list, bool) else v for v in values]
                if found is not None:
                    values = [new if v is None else v for v, new in zip(found, values, strict=True)]
                found = values
                if None not in found:
                    return found
        return found

    def has(self, names: Iterable[Name]) -> bool:
        """Whether some object has one of these keys, even with no value."""
        return any(isinstance(name, str) and _plain(name) in self.spellings for name in names)

    def _named(self, name: str) -> Iterator[list[Any]]:
        first, _, rest = name.partition(".")
        for key in sorted(self.spellings.get(_plain(first), ()), key=lambda key: key != first):
            if not rest:
                yield [node.get(key) for node in self.nodes]
                continue
            if key not in self._inner:
                none: Node = {}
                inner = [v if type(v := node.get(key)) is dict else none for node in self.nodes]
                self._inner[key] = Fields(inner)
            yield from self._inner[key]._named(rest)
