"""Dotted keys, and what a schema allows at each."""

from collections.abc import Callable, Iterator
from typing import Any, get_args

from pydantic import BaseModel

from simsocial.errors import InputError

MOST_LEVELS = 32
LONGEST_KEY = 1_000

Key = tuple[str, ...]
"""The way to a value: `users.depth.mean` is ("users", "depth", "mean"). Items count from "0"."""

Where = Callable[[Key], str]
"""Says where a key was written, as "file, line N"."""


def split(*dotted: Any) -> Key:
    """The key that some dotted parts spell together."""
    parts = list(map(str, dotted))
    for part in parts:
        if part.count(".") >= MOST_LEVELS:
            raise InputError(
                f"the key {part:.40}... is nested over {MOST_LEVELS} deep. Shorten it."
            )
        if len(part) > LONGEST_KEY:
            raise InputError(
                f"the key {part:.40}... has over {LONGEST_KEY:,} characters. Shorten it."
            )
    return tuple(word for part in parts for word in part.split("."))


def related(one: Key, other: Key) -> bool:
    """Whether two keys are the same, or one lies within the other."""
    return one[: len(other)] == other[: len(one)]


def value_at(whole: Any, key: str, absent: Any = None) -> Any:
    """What a scenario holds at a dotted key, or `absent` if that belongs to another `kind`."""
    for word in split(key):
        if isinstance(whole, list | tuple):
            whole = whole[int(word)] if word.isdecimal() and int(word) < len(whole) else absent
        elif isinstance(whole, dict):
            whole = whole.get(word, absent)
        else:
            whole = getattr(whole, word, absent)
    return whole


def sections_in(annotation: Any) -> list[type[BaseModel]]:
    """The sections that a key of this type can hold, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for part in get_args(annotation) for section in sections_in(part)]


def kind_of(section: type[BaseModel]) -> str | None:
    """The `kind` that selects this section, if any does."""
    return section.model_fields["kind"].default if "kind" in section.model_fields else None


def sections_at(root: type[BaseModel], key: Key) -> list[type[BaseModel]]:
    """The sections, of every kind, that `key` can hold."""
    sections = [root]
    for word in key:
        fields = [each.model_fields[word] for each in sections if word in each.model_fields]
        if fields:  # any other word is a place in a list, or a name in a mapping
            sections = [inner for field in fields for inner in sections_in(field.annotation)]
    return sections


def all_keys(section: type[BaseModel]) -> Iterator[Key]:
    """Every key within a section, of every kind."""
    for name, field in section.model_fields.items():
        yield (name,)
        for inner in sections_in(field.annotation):
            yield from ((name, *key) for key in all_keys(inner))


def under(where: Where, *outer: str) -> Where:
    """`where`, for keys that are written under `outer`."""
    return lambda key: where((*outer, *key))
