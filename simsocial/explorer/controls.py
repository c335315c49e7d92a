"""A control for each key of a scenario, read from its schema, so that a new key needs no code."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from simsocial.explorer.plans import UNUSED, group
from simsocial.explorer.state import State
from simsocial.scenario.json_schema import STRICT, Node, kinds, prose, resolved, values
from simsocial.scenario.keys import related, split
from simsocial.scenario.levers import ABSENCES
from simsocial.scenario.ranges import is_number

FIRST = {
    "interface.ranking.kind": "Order of the front page",
    "interface.ranking.score": "Ranking formula",
    "interface.ranking.gravity": "Gravity",
    "interface.ranking.window": "Votes count for",
    "interface.ranking.tenfold": "Age worth ten times the votes",
    "interface.promotion.kind": "Way onto the front page",
    "interface.promotion.when": "Promotion formula",
    "interface.promotion.votes": "Votes needed to get there",
    "interface.promotion.per_hour": "Promotions an hour",
    "interface.promotion.fan_weight": "Weight of a fan's vote",
    "interface.ranking.exploration": "Places given to random stories",
    "interface.page_size": "Stories on a page",
    "interface.friends_page": "Friends page",
}
"""The keys that come first where a site has a use for them, and their labels."""

ALWAYS_BOTH = ("time", "seed")
"""Designs are compared over the same time and on the same seeds."""

NULL, ON = "null", "{}"
_TECHNICAL = ("comments.tree", "users.activity")
_FROM_FILES = ("custom", "file")  # kinds
_CODE = ("function", "path", "classes")
_STARTERS = {"score": "votes / (age + 2) ** 1.5", "when": "votes + comments >= 40"}
_PAGE_SIZE = "interface.page_size"
_READ_FURTHER = (
    "This site assumes that a longer page is read further, and that drives any effect. "
    "See `users.depth.unit`."
)
_SYMBOL = re.compile(r", \w(?=\.( |$))")  # the papers' letter for a key


@dataclass(frozen=True)
class Control:
    key: str
    form: str
    """choice, number, formula or text"""
    help: str
    allows: str
    """Its unit and its limits."""
    value: str
    original: str | None = None
    """The text that takes the change back. None if the site has no such key."""
    choices: Mapping[str, str] = field(default_factory=dict)
    slider: tuple[float, float, float, float] | None = None
    """The least value, the greatest, the step and the present one."""
    unit: str = ""
    optional: bool = False
    side: str = ""
    """`new` or `both`, if it has been changed."""
    error: str = ""
    idle: str = ""
    """Why it has nothing to act on, if so."""
    caution: str = ""

    @property
    def label(self) -> str:
        words = self.key.removesuffix(".kind").removesuffix(".formula").replace("_", " ")
        return FIRST.get(self.key) or " › ".join(words.capitalize().split("."))

    @property
    def is_fixed_to_both(self) -> bool:
        return split(self.key)[0] in ALWAYS_BOTH

    @property
    def entry(self) -> str:
        return f"{self.side or ('both' if self.is_fixed_to_both else 'new')}.{self.key}"


def controls_of(state: State) -> dict[str, Control]:
    """By key, a control for all that the new design has, with what was typed into it."""
    sides = {key: side for side in ("both", "new") for key in group(state.written, side)}
    typed = {key: state.written[f"{side}.{key}"] for key, side in sides.items()}
    site = state.plan.edited
    unchanged = {  # what a control goes back to without its entry
        side: {it.key: it for it in _walk(STRICT, each.to_data(), "", {})}
        for side, each in [("both", state.opening.scenario), ("new", state.plan.baseline)]
    }
    absent = [each for each in ABSENCES if not site.users.classes and each.holds(site)]
    found = {each.key: each for each in _walk(STRICT, site.to_data(), "", typed)}
    for key in [key for key in typed if key not in found]:  # from an address or a kept design
        found[key] = Control(key, "text", "", "", "")
    for key, control in found.items():
        lacks = (
            it for it in absent for idle in it.idle if split(key)[: len(split(idle))] == split(idle)
        )
        before = unchanged[sides.get(key, "new")].get(key)
        if before and any(
            related(split(it)[:-1], split(key))
            for it in typed
            if it.endswith(".kind") and it != key
        ):
            before = None  # it belongs to another kind
        found[key] = replace(
            control,
            value=typed.get(key, control.value),
            original=before.value if before else None,
            slider=_steady(control, before),
            side=sides.get(key, ""),
            error=state.errors.get(f"{sides.get(key)}.{key}", ""),
            help="" if control.help == f"{control.label}." else control.help,
            idle=next((each.reason for each in lacks), ""),
        )
    if site.users.attention.kind == "depth" and site.users.depth.unit == "pages":
        found[_PAGE_SIZE] = replace(found[_PAGE_SIZE], caution=_READ_FURTHER)
    return found


def with_text(state: State, key: str, text: str) -> State:
    """The state after some text was entered in a key's control."""
    control = controls_of(state).get(key) or Control(key, "text", "", "", "")
    text, entry = text.strip(), control.entry
    text = NULL if not text and control.optional else text
    if not text or text == control.original or (text == NULL and control.original == ""):
        return state.edited(without=state.within(entry))
    if not key.endswith(".kind"):
        inner = [it for it in state.within(entry) if it != entry] if control.choices else []
        return state.edited({entry: text}, inner)
    section, typed = entry.removesuffix(".kind"), {entry: text}
    if text == NULL:
        typed = {section: NULL}
    elif text == "formula":
        name = "when" if section.endswith("promotion") else "score"
        typed[f"{section}.{name}"] = _STARTERS[name]
    return state.edited(typed, state.within(entry))


def shown(controls: Mapping[str, Control], search: str) -> list[Control]:
    """Those that have every word searched for, or else the first few and all that were changed."""
    if terms := search.casefold().split():

        def has(text: str) -> bool:
            return all(term in text.casefold() for term in terms)

        named = [it for it in controls.values() if has(f"{it.key} {it.label}")]
        described = [it for it in controls.values() if has(f"{it.key} {it.label} {it.help}")]
        named.sort(key=lambda it: it.key.startswith(_TECHNICAL))
        return named + [it for it in described if it not in named]
    first = [controls[key] for key in FIRST if key in controls and not controls[key].idle]
    chosen = [
        split(it.key)[:-1] for it in controls.values() if it.side and it.key.endswith(".kind")
    ]
    needed = [
        it
        for it in controls.values()
        if it.side
        or (split(it.key)[:-1] in chosen and not it.value and it.form != "text" and not it.optional)
    ]
    return first + [it for it in needed if it not in first]


def _walk(section: Node, data: Any, outer: str, typed: Mapping[str, str]) -> Iterator[Control]:
    """The controls of a section whose values are `data`. A `typed` kind brings its own."""
    for name, node in section["properties"].items():
        node, key = resolved(node), outer + name
        if name == "kind" or name in _CODE or key in UNUSED:
            continue
        value = data.get(name) if data else node.get("default")
        if choices := kinds(node):
            yield from _of_kinds(node, choices, value, key, typed)
        elif "properties" in node:
            if node.get("optional"):
                switch = {NULL: "off", ON: "on"}
                yield Control(key, "choice", _help(node), "", ON if value else NULL, choices=switch)
            for inner in _walk(node, value, f"{key}.", typed):
                is_formula = inner.key == f"{key}.formula"
                yield replace(inner, help=_help(node)) if is_formula else inner
        else:
            yield _of_value(node, value, key)
            if name == "options":
                numbers = {it: number for it, number in (value or {}).items() if is_number(number)}
                option = {"type": "number", "description": "A number that the formula names."}
                yield from (_of_value(option, numbers[it], f"{key}.{it}") for it in numbers)


def _of_kinds(
    node: Node, sections: dict[str, Node], value: Any, key: str, typed: Mapping[str, str]
) -> Iterator[Control]:
    value = value if isinstance(value, dict) else {}
    held = value.get("kind", NULL)
    kind = typed.get(f"{key}.kind", held)
    choices = {NULL: "none"} if node.get("optional") else {}
    choices |= {it: it.replace("_", " ") for it in sections if it == held or it not in _FROM_FILES}
    about = _help(sections.get(kind, {})) or _help(node)
    yield Control(f"{key}.kind", "choice", about, "", held, choices=choices)
    if kind in sections:
        yield from _walk(sections[kind], value if kind == held else None, f"{key}.", typed)


def _of_value(node: Node, value: Any, key: str) -> Control:
    about, optional = _help(node), bool(node.get("optional"))
    if "enum" in node:
        choices = {each: each.replace("_", " ") for each in node["enum"]}
        return Control(key, "choice", about, "", value or "", choices=choices)
    if node.get("type") == "boolean":
        return Control(
            key, "choice", about, "", json.dumps(value), choices={"true": "yes", "false": "no"}
        )
    if node.get("type") in ("number", "integer"):
        unit = {"time": "h", "rate": "/h"}.get(node.get("unit", ""), "")
        text = "" if value is None else _number(value, unit)
        slider = _slider(node, value)
        return Control(
            key, "number", about, _allows(node), text, slider=slider, unit=unit, optional=optional
        )
    if node.get("unit") == "formula":
        return Control(
            key, "formula", about, "formula", "" if value is None else str(value), optional=optional
        )
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return Control(key, "text", about, f"{values(node)}, as in a file", text, optional=optional)


def _help(node: Node) -> str:
    return _SYMBOL.sub("", prose(node))


def _allows(node: Node) -> str:
    """A number's unit and limits. A limit that nobody would reach is left to its message."""
    text = values({name: it for name, it in node.items() if name != "maximum" or it < 1e5})
    return text.replace("time,", "time, such as 30min or 2d,").replace("rate,", "so many an hour,")


def _number(value: float, unit: str) -> str:
    if unit == "h" and 0 < value < 1:
        return f"{60 * value:.6g}min"
    return f"{value if isinstance(value, int) else format(value, '.6g')}{unit}"


def _slider(node: Node, value: float | None) -> tuple[float, float, float, float] | None:
    """A key's whole range if that is narrow, and otherwise up to three times its value."""
    low: Any = node.get("minimum", node.get("exclusiveMinimum", -math.inf))
    high = node.get("maximum", math.inf)
    if value is None or abs(value) > 1e12:
        return None
    if value > 0 and low == -math.inf:
        low = 0
    if value > 0 and low >= 0 and (high > 1 or value < 0.1):
        high = min(high, max(3 * value, 10 if node["type"] == "integer" else 0))
    if not 0 < high - low <= max(10, 3 * abs(value)):
        return None
    step = 10.0 ** math.floor(math.log10((high - low) / 20))
    step = max(step, 1) if node["type"] == "integer" else step
    low = step * (
        math.floor(low / step) + 1 if "exclusiveMinimum" in node else math.ceil(low / step)
    )
    return round(low, 12), high, step, value


def _steady(control: Control, before: Control | None) -> tuple[float, float, float, float] | None:
    """Its slider over the range that it first had, which must not move under a finger."""
    if control.slider and before and before.slider:
        return (*before.slider[:3], control.slider[3])
    return control.slider
