"""What the JSON Schema of a scenario says of each key, for the reference and the explorer."""

from typing import Any

from simsocial.scenario.schema import Scenario

STRICT = Scenario.model_json_schema()
BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}

Node = dict[str, Any]


def resolved(node: Node) -> Node:
    """A key's schema, with references followed, null set aside and its bounds in JSON's words."""
    inner = [part for part in node.get("anyOf", ()) if part != {"type": "null"}]
    if "$ref" in node:
        inner = [STRICT["$defs"][node["$ref"].rpartition("/")[2]]]
    elif any("oneOf" in part for part in inner):  # a thread model, or a site's name
        inner = [part for part in inner if "oneOf" in part]
    if len(inner) == 1:
        own = {key: value for key, value in node.items() if key not in ("anyOf", "$ref")}
        optional = {"optional": True} if {"type": "null"} in node.get("anyOf", ()) else {}
        return resolved(inner[0]) | resolved(own) | optional
    return {BOUNDS.get(key, key): value for key, value in node.items()}


def kinds(node: Node) -> dict[str, Node]:
    """The sections that a key with kinds can hold, by kind."""
    sections = map(resolved, node.get("oneOf", ()))
    return {section["properties"]["kind"]["const"]: section for section in sections}


def figure(value: float) -> str:
    """A limit, as briefly as it can be written."""
    return (
        f"{value:,.0f}"
        if 1 <= value < 1e9 and value == int(value)
        else f"{value:.3g}".replace("e+0", "e").replace("e+", "e")
    )


def values(node: Node) -> str:
    """What a key can hold, in a few words."""
    if choices := kinds(node):
        return "a kind: " + ", ".join(f"`{kind}`" for kind in choices)
    if "enum" in node:
        return ", ".join(f"`{choice}`" for choice in node["enum"])
    words = {"integer": "whole number", "boolean": "true or false", "string": "text"}
    words |= {"array": "list", "object": "mapping"}
    kind: Any = node.get("unit") or words.get(node.get("type", ""), node.get("type", "id"))
    limits = [
        f"{sign} {figure(node[bound])}"
        for bound, sign in zip(BOUNDS.values(), "≥>≤<", strict=True)
        if bound in node
    ]
    if "minimum" in node and "maximum" in node:
        limits = [f"{figure(node['minimum'])} to {figure(node['maximum'])}"]
    return ", ".join([kind, *limits])


def prose(node: Node) -> str:
    """A key's description, on one line."""
    return " ".join(node.get("description", "").split())
