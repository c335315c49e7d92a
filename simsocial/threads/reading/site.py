"""How one form of JSON is described, and ways to look into a post whatever it holds."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from typing import Any

Node = dict[str, Any]
Name = str | Callable[[Node], Any]
"""A key, with dots to reach into objects, or a function of the post. Case and underscores in a key
do not count, so `createdAt` is also the `created_at` that a client library may write."""

ROLE, STORY_ID = "\0role", "\0story"
"""The keys under which `prepare` leaves a post's role, and an id for a story that has none."""
UNSURE = 32
"""The role of a post that may be a story or a top-level comment."""


class BadPost(ValueError):
    """A post that cannot be placed. The reader adds the file and the line."""


@dataclasses.dataclass(frozen=True, eq=False)
class Site:
    """One form of JSON."""

    name: str
    mark: str
    """A pattern that only this site's text has."""
    is_post: Callable[[Node], Any]
    names: Mapping[str, str | tuple[Name, ...]]
    """For each column, the names to try in turn, as a tuple or parted by spaces. Beside the table's
    columns there are `role`, the `count` of direct replies, and the thread's `total`."""
    replies: frozenset[str] = frozenset()
    """The keys of a post under which its replies lie."""
    within: frozenset[str] = frozenset()
    """The keys to follow in an object that is no post. In one that has none, all are followed."""
    beside: frozenset[str] = frozenset()
    """The keys of a post that hold other posts than its replies."""
    prepare: Callable[[Node], Node] | None = None
    """Applied to each object that lies under no post."""
    open_ended: bool = False
    """Whether posts may have any keys, and may be listed under their ids."""
    parentless_are_stories: bool = False
    numbered: bool = False
    left_out: tuple[str, ...] = ()
    fetch: str = ""
    """How to get the comments that a file lacks."""
    caveat: str = ""


def spelled(names: str) -> frozenset[str]:
    """Some keys, each also as JavaScript would spell it."""
    camel = re.sub(r"_(\w)", lambda match: match[1].upper(), names)
    return frozenset(f"{names} {camel}".split())


def at(node: Any, *path: str) -> Any:
    """The value down a path of keys, or None."""
    for key in path:
        node = node.get(key) if type(node) is dict else None
    return node


def objects_in(value: Any) -> list[Node]:
    return [each for each in value if type(each) is dict] if type(value) is list else []


def whole(value: Any) -> int | None:
    """A count, which an export may have written as 2.0 or "2", or else None."""
    if type(value) is int:
        return value
    digits = str(value).removesuffix(".0") if type(value) in (str, float) else ""
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def length_of(value: Any) -> int | None:
    return len(value) if type(value) is list else None


def first_of(node: Node, keys: tuple[str, ...]) -> Any:
    return next((node[key] for key in keys if node.get(key) is not None), None)
