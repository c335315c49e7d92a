"""Laying new values over a scenario: the one rule behind `extends`, `--set` and timed changes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from simsocial.scenario import mistakes
from simsocial.scenario.keys import Key, Where, related, split
from simsocial.scenario.mistakes import Model
from simsocial.scenario.trees import expand_preset
from simsocial.scenario.units import Conflict, is_code, spelled_out

_SELECTORS = ("kind", "function", "generator", "type")
_FORMULAS = ("formula", "score", "when")
_FREE = ("options", "set")  # mappings whose keys are not the schema's


class Layer:
    """Some values, under dotted or nested keys, and where they were written."""

    def __init__(self, values: Mapping[str, Any], where: Where = lambda key: "") -> None:
        self.values, self.where = values, where

    def settings(self) -> list[tuple[Key, Any]]:
        """Each value under its whole key. A section, and then its kind, precede its other keys."""
        found: dict[Key, Any] = {}
        for key, value in _leaves(self.values, ()):
            if key in found:
                raise Conflict("this key is given twice. Keep one.", ".".join(key))
            found[key] = value
        return sorted(found.items(), key=lambda item: (len(item[0]), item[0][-1] != "kind"))


def overlay(base: Model, layers: Sequence[Layer]) -> Model:
    """`base` with each layer laid over it in turn, validated."""
    data: Any = base
    for layer in layers:
        try:
            data = merge(data, layer)
        except Conflict as conflict:
            key = conflict.keys[0]
            raise mistakes.refusal(layer.where(split(key)), key, conflict) from None
    return mistakes.validate(type(base), data, lambda keys: _place(keys, layers))


def merge(data: Any, layer: Layer) -> Any:
    """A copy of `data` with the layer's values. What they leave alone needs no new validation."""
    for key, value in layer.settings():
        data = _put(data, key, 0, value)
    return data


def _leaves(values: Mapping[str, Any], outer: Key) -> Iterator[tuple[Key, Any]]:
    free = any(word in _FREE for word in outer)
    for name, value in values.items():
        key = outer + ((name,) if free else split(name))
        if isinstance(value, Mapping) and value and not free:
            yield from _leaves(value, key)
        else:
            yield key, value


def _put(old: Any, key: Key, depth: int, value: Any) -> Any:
    """`old`, which stands at the first `depth` words of `key`, with `value` at the whole key."""
    if depth == len(key):
        return _replaced(old, key, value)
    word, new = key[depth], _opened(old, key[:depth])
    if isinstance(new, list):
        if not word.isdecimal() or int(word) >= len(new):
            raise Conflict(
                f"this is a list of {len(new)}, counted from 0, with no item {word!r:.60}. "
                "Give the whole list, with a dash before each item.",
                ".".join(key[:depth]),
            )
        new[int(word)] = _put(new[int(word)], key, depth + 1, value)
        return new
    selects = word in _SELECTORS and depth == len(key) - 1 and "options" not in key
    if selects and new.get(word, value) != value:
        if word == "kind":
            return {"kind": value}
        new.pop("options", None)  # they were the old one's arguments
    if word in _FORMULAS and depth == len(key) - 1 and "options" not in key:
        _keep_options_of(value, new)
    new[word] = _put(new.get(word), key, depth + 1, value)
    return new


def _keep_options_of(formula: Any, section: dict[str, Any]) -> None:
    """Drop the options that an earlier formula had, and that the new one does not name."""
    if isinstance(options := section.get("options"), Mapping) and not is_code(formula):
        code = getattr(formula, "__code__", None)
        names = code.co_varnames if code else re.findall(r"\w+", str(formula))
        section["options"] = {name: value for name, value in options.items() if name in names}


def _replaced(old: Any, key: Key, value: Any) -> Any:
    has_kind = "kind" in old if isinstance(old, dict) else hasattr(old, "kind")
    if key[-1] == "tree" and isinstance(value, str):
        return value
    has_formula = "formula" in old if isinstance(old, dict) else hasattr(old, "formula")
    if has_formula and not isinstance(value, Mapping | BaseModel):
        return _put(old, (*key, "formula"), len(key), value)
    if has_kind and (spelled := spelled_out(value)) is not value:
        for word, item in spelled.items():
            old = _put(old, (*key, word), len(key), item)
        return old
    if key == ("description",):
        return "" if value is None else str(value)
    # A heading with all its lines commented out changes nothing.
    bare_heading = value is None and len(key) == 1 and isinstance(old, BaseModel | dict)
    empty = isinstance(value, Mapping) and not value and key[-1] not in _FREE and old is not None
    return old if bare_heading or empty else value


def _opened(old: Any, key: Key) -> dict[str, Any] | list[Any]:
    """A copy of a section or list that can be changed."""
    if isinstance(old, str) and key[-1] == "tree":
        try:
            return expand_preset(old)
        except ValueError as error:
            raise Conflict(str(error), ".".join(key)) from None
    if isinstance(old, BaseModel):
        return dict(old.__dict__)
    if isinstance(old, Mapping | None):
        return dict(old or {})
    if isinstance(old, list | tuple):
        return list(old)
    raise Conflict("this holds one value, not keys. Give it the value itself.", ".".join(key))


def _place(keys: Iterable[Key], layers: Sequence[Layer]) -> str:
    """Where the last value that bears on any of `keys` was written."""
    for layer in reversed(layers):
        written = [key for key, _ in layer.settings()]
        for key in keys:
            if any(related(key, other) for other in written):
                return layer.where(key)
    return ""


def without(values: Mapping[str, Any], layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Some values under dotted keys, less those that any of `layers` has a say in."""
    written = [key for layer in layers for key, _ in Layer(layer).settings()]
    taken = [key[:-1] if key[-1] == "kind" else key for key in written]
    return {
        ".".join(key): value
        for key, value in Layer(values).settings()
        if not any(related(key, other) for other in taken)
    }
