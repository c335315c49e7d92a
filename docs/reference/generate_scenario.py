"""Write scenario.md and the JSON Schema for editors, both from the schema's own classes.

Run this file after changing a key. A test fails until you do.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simsocial.scenario import (
    catalog,
    documents,
    facts,
    formulas,
    generators,
    keys,
    loading,
    schema,
    trees,
    workload,
)
from simsocial.scenario.json_schema import STRICT, Node, figure, kinds, prose, resolved, values

PAGE = Path(__file__).with_name("scenario.md")
SPELLINGS = {
    "time": r"^\s*([\d.][\d._eE+-]*\s*[A-Za-z]*\s*)+$",
    "rate": r"^\s*[\d.][\d._eE+-]*\s*((/|per\s|an?\s)\s*[A-Za-z]+)?\s*$",
    "chance": r"^\s*[\d.][\d._eE+-]*\s*%?\s*$",
    None: r"^\s*[-+]?[\d.][\d._eE+-]*\s*$",  # editors take 70_000 for text
}
EXTENDS = "A bundled scenario's name or a file's path, whose values this one starts from."


def lenient(node: Node, name: str = "") -> Node:
    """A key's schema as a file may write it: in part, with units, or by a bare name."""
    node = resolved(node)
    notes = {key: node[key] for key in ("description", "default") if key in node}
    if choices := kinds(node):
        forms = [{"enum": [*trees.PRESETS] if name == "tree" else [*choices]}]
        forms += [{"type": "string", "pattern": ":"}] if "custom" in choices else []
        forms += [{"$ref": f"#/$defs/{section['title']}"} for section in choices.values()]
    elif isinstance(named := node.get("additionalProperties"), dict):
        forms = [{"type": "object", "additionalProperties": lenient(named)}]
    elif "properties" in node:
        forms, notes = [{"$ref": f"#/$defs/{node['title']}"}], {"description": node["description"]}
        forms += [{"type": ["string", "number"]}] if "formula" in node["properties"] else []
        forms += [{"type": "null"}] if name in STRICT["properties"] else []
    elif "items" in node:
        forms = [{"type": "array", "items": lenient(node["items"])}]
    elif name == "generator":
        forms = [{"enum": [*generators.SIZES]}]
    else:
        extras = {"title", "unit", "optional", "format", *notes}
        forms = [{key: value for key, value in node.items() if key not in extras}]
        if node.get("type") in ("number", "integer"):
            forms.append({"type": "string", "pattern": SPELLINGS[node.get("unit")]})
    forms += [{"type": "null"}] if node.get("optional") else []
    return notes | (forms[0] if len(forms) == 1 else {"anyOf": forms})


def lenient_section(section: Node) -> Node:
    return {
        "type": "object",
        "description": section["description"],
        "properties": {name: lenient(node, name) for name, node in section["properties"].items()},
        "patternProperties": {r"\.": {}},  # dotted keys
        "additionalProperties": False,
    }


def json_schema() -> str:
    root = lenient_section(STRICT)
    root["properties"] = {"extends": {"type": "string", "description": EXTENDS}} | root[
        "properties"
    ]
    sections = {name: lenient_section(section) for name, section in STRICT["$defs"].items()}
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "simsocial scenario",
    }
    return json.dumps(head | root | {"$defs": sections}, indent=1, ensure_ascii=False) + "\n"


def default(node: Node) -> str:
    if "default" not in node:
        return "empty" if node.get("type") == "object" else "**needed**"
    value = node["default"]
    if isinstance(value, dict) and "formula" in value:
        return f"`{value['formula']}`"
    if isinstance(value, dict):
        return f"`{value['kind']}`" if "kind" in value else "see below"
    if value in (None, "", []):
        return "none"
    if node.get("unit") == "time":
        return f"`{value:g}h`" if value >= 1 else f"`{60 * value:g} min`"
    return f"`{str(value).lower()}`"


def named_item(node: Node) -> Node:
    """What a mapping holds under each name, if it has names of the user's choosing."""
    return resolved(item) if isinstance(item := node.get("additionalProperties"), dict) else {}


def table(section: Node, prefix: str = "") -> list[str]:
    """The rows of a section's keys, and of the plain sections and lists within it."""
    rows = []
    for name, node in section["properties"].items():
        node, key = resolved(node), prefix + name
        if name != "kind":
            rows.append(f"| `{key}` | {values(node)} | {default(node)} | {prose(node)} |")
        if "properties" in node:
            rows += table(node, f"{key}.")
        elif "properties" in (item := resolved(node.get("items", {}))):
            rows += table(item, f"{key}.N.")
        elif "properties" in (item := named_item(node)):
            rows += table(item, f"{key}.NAME.")
    return rows


def with_heading(rows: list[str]) -> list[str]:
    return ["| Key | Value | Default | Meaning |", "|---|---|---|---|", *rows, ""] if rows else []


def kind_pages(key: str, node: Node, level: str) -> list[str]:
    """A heading and a table for each kind. Keys that all kinds share stand once."""
    tables = {kind: table(section) for kind, section in kinds(node).items()}
    shared = [row for row in next(iter(tables.values())) if all(row in t for t in tables.values())]
    lines = ["Every kind has these keys.", "", *with_heading(shared)] if shared else []
    for kind, section in kinds(node).items():
        lines += [f"{level} `{key}: {kind}`", "", prose(section), ""]
        lines += with_heading([row for row in tables[kind] if row not in shared])
    return lines


def section_page(name: str, node: Node, seen: dict[str, str]) -> list[str]:
    lines = [f"## `{name}`", "", prose(node), ""]
    if kinds(node):
        return [*lines, f"The default kind is {default(node)}.", "", *kind_pages(name, node, "###")]
    section = named_item(node) or resolved(node.get("items", node))
    lines += with_heading(table(section, "NAME." if named_item(node) else ""))
    for key, choice in choices_in(section, name):
        lines += [f"### `{key}`", ""]
        if (first := seen.setdefault(str(kinds(choice)), key)) != key:
            lines += [f"Its kinds and keys are those of `{first}`.", ""]
        else:
            lines += kind_pages(key.rpartition(".")[2], choice, "####")
    return lines


def choices_in(section: Node, outer: str) -> Iterator[tuple[str, Node]]:
    """The keys within a section that have kinds."""
    for name, node in section.get("properties", {}).items():
        if kinds(node := resolved(node)):
            yield f"{outer}.{name}", node
        yield from choices_in(node, f"{outer}.{name}")
        yield from choices_in(named_item(node), f"{outer}.{name}.NAME")


def formula_page() -> list[str]:
    scopes = ["every rule", "rankings, and rules about a reader", "rules about a reader"]
    scopes.append("rules that are asked after her vote")
    lines = [
        "## Facts",
        "",
        "What [a formula or a plain function](../guides/own-rules.md) can name.",
    ]
    lines += ["", "| Fact | Meaning | Known to |", "|---|---|---|"]
    for name, fact in facts.FACTS.items():
        known = scopes[fact.scope] + ", as a function only" * fact.array
        lines.append(f"| `{name}` | {fact.meaning} | {known} |")
    lines.append("| `votes_PAGE`, `impressions_PAGE` | The same counts on one page. | every rule |")
    personal = [name for name, fact in facts.FACTS.items() if fact.personal]
    return [
        *lines,
        "",
        f"The functions are {code_list(formulas.FUNCTIONS)}. `recent_votes(hours)` is the story's "
        "votes in that window.",
        "",
        f"With an `audience`, a rule about a reader cannot name {code_list(personal)}.",
        "",
    ]


def code_list(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


INTRODUCTION = """\
# Scenario keys

<!-- Written by generate_scenario.py, from the classes in simsocial/scenario/. Edit those. -->

Every key of a scenario file. [Writing scenarios](../guides/scenarios.md) shows how files, `extends`
and `--set` work together. `simsocial scenarios --schema` prints the same keys as JSON Schema.

| Value | Spellings |
|---|---|
| number, whole number | `70000`, `70_000`, `7e4`, `1e-3`. `70,000` and `0,3` are refused. |
| time | Hours, or `90 min`, `48 h`, `2 days`, `1d 12h`. Units: s, min, h, d, w, y (365 days). |
| rate | So many an hour, or `16000/d`, `3 per day`. |
| chance | `0.3` or `30%`. |
| formula | Arithmetic on [facts](#facts), or a plain function as `file.py:name`. |
| a kind | A mapping with `kind` and that kind's keys, or the kind's name alone. |

`N` in a key is an item's place in its list, from 0, and `NAME` is a name of your choosing.

## The top level
"""


def markdown() -> str:
    nodes = {name: resolved(node) for name, node in STRICT["properties"].items()}
    simple = {
        name: node for name, node in nodes.items() if node.get("type") in ("string", "integer")
    }
    extends = f"| `extends` | text | none | {EXTENDS} |"
    lines = [INTRODUCTION, *with_heading([extends, *table({"properties": simple})])]
    notes = {
        "network": f"The generators are {code_list(generators.SIZES)}.",
        "comments": f"`tree` also takes the name of a site: {code_list(trees.PRESETS)}.",
        "changes": f"A change can set any key but {code_list(schema.FIXED_KEYS)}.",
    }
    seen: dict[str, str] = {}
    for name in (name for name in nodes if name not in simple):
        lines += section_page(name, nodes[name], seen)
        lines += [notes[name], ""] if name in notes else []
    lines += formula_page()
    limits = {
        "Bytes in a YAML file, with those that it extends": documents.MOST_BYTES,
        "Lines in it, and values with aliases written out": documents.MOST_VALUES,
        "Keys in one mapping": documents.MOST_KEYS,
        "Levels of nesting, each dot in a key included": keys.MOST_LEVELS,
        "Characters in a key": keys.LONGEST_KEY,
        "Files that extend one another": loading.MOST_EXTENDS,
        "Hours in a run": schema.MOST_HOURS,
        "Stories in a run": schema.MOST_STORIES,
        "Visits in a run": schema.MOST_VISITS,
        "Refreshes of one rule in a run": schema.MOST_REFRESHES,
        "Checks of the friends page in a run, with `users.friends_depth`": schema.MOST_CHECKS,
        "Characters in a formula": formulas.LONGEST,
        "Timed changes": schema.MOST_CHANGES,
        "Keys set, by timed changes too, over all arms of an experiment": workload.MOST_SETTINGS,
        "Values × (1 + timed changes), over all arms": workload.MOST_EXPANDED_VALUES,
        "Nodes and edges from a networkx generator": generators.MOST_SIZE,
    }
    lines += ["## Limits", "", "| What | At most |", "|---|---|"]
    lines += [f"| {what} | {figure(most)} |" for what, most in limits.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(markdown(), encoding="utf-8")
    catalog.JSON_SCHEMA.write_text(json_schema(), encoding="utf-8")
