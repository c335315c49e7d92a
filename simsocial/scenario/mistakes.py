"""Validation, with pydantic's errors turned into the place, the cause and the fix."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from simsocial.errors import InputError
from simsocial.scenario.keys import Key, all_keys, kind_of, sections_at, split

Model = TypeVar("Model", bound=BaseModel)

_MOST_SHOWN = 8
_BOUNDS = {
    "greater_than": ("gt", "small", "more than"),
    "greater_than_equal": ("ge", "small", "at least"),
    "less_than": ("lt", "large", "less than"),
    "less_than_equal": ("le", "large", "at most"),
}
_WANTED = {
    "bool": "true or false",
    "dict": "keys with their values, as in {key: value}",
    "float": "a number",
    "int": "a whole number",
    "list": "a list, as in [first, second]",
    "model": "keys with their values, as in {key: value}",
    "path": "the path of a file",
    "string": "text, in quotes",
    "tuple": "a list, as in [first, second]",
}


class Mistake(NamedTuple):
    """What is wrong, and the keys that have a part in it. The message names the first."""

    keys: Sequence[Key]
    cause: str


def validate(model: type[Model], data: Any, place: Callable[[Sequence[Key]], str]) -> Model:
    """`data` as a `model`, or an InputError in which `place` says where each mistake stands."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        found = mistakes_in(error, model, data)
    lines = [
        ": ".join(filter(None, [place(keys), ".".join(keys[0]), cause]))
        for keys, cause in found[:_MOST_SHOWN]
    ]
    raise InputError("\n".join(lines + ["... and more."] * (len(found) > _MOST_SHOWN)))


def refusal(*parts: object) -> InputError:
    """An error that gives the place, the key and the cause, less any that is empty."""
    return InputError(": ".join(filter(None, map(str, parts))))


def mistakes_in(error: ValidationError, model: type[BaseModel], data: Any) -> list[Mistake]:
    """One mistake for each key at fault, though pydantic gives one for each type that it tried."""
    found: dict[Key, Mistake] = {}
    for detail in error.errors(include_url=False)[:100]:
        mistake = _explain(detail, model, data)
        found.setdefault(mistake.keys[0], mistake)
    return list(found.values())


def suggest(word: Any, known: Iterable[str], what: str = "choices") -> str:
    """A sentence that offers the known word nearest to `word`, or else all of them."""
    known = list(dict.fromkeys(known))
    nearest = _nearest(word, known)
    return f"Did you mean {nearest}?" if nearest else f"The {what} are {', '.join(known)}."


def _nearest(word: Any, known: Iterable[str]) -> str | None:
    close = difflib.get_close_matches(str(word)[:100].lower(), list(known), n=1, cutoff=0.7)
    return close[0] if close else None


def _explain(detail: Mapping[str, Any], model: type[BaseModel], data: Any) -> Mistake:
    problem, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    key = _key_of(detail["loc"], data, missing=problem == "missing")
    if problem == "value_error":
        keys = [key + split(inner) for inner in getattr(context["error"], "keys", ())]
        return Mistake(keys or [key], str(context["error"]))
    if problem == "missing":  # it was written nowhere, so point at the kind that asks for it
        return Mistake([key, (*key[:-1], "kind")], "this key is needed. Add it.")
    if problem in ("extra_forbidden", "invalid_key"):
        return Mistake([key], _unknown(key, model, detail["loc"]))
    if problem.startswith("union_tag"):
        kinds = [kind for section in sections_at(model, key) if (kind := kind_of(section))]
        tag = context.get("tag", "")
        cause = f"there is no kind {tag!r:.60}." if tag else "no kind is given."
        return Mistake([(*key, "kind")], f"{cause} {suggest(tag, kinds, 'kinds')}")
    if problem.startswith("model") and value is not None:
        return Mistake([key], _not_a_section(value, key, model))
    return Mistake([key], _bad_value(problem, value, context) or f"{detail['msg']}.")


def _key_of(location: Sequence[Any], data: Any, missing: bool) -> Key:
    """pydantic's location, less the names of the kinds and types that it tried on the way."""
    key = []
    for place, part in enumerate(location, 1):
        in_list = isinstance(data, list | tuple) and isinstance(part, int) and part < len(data)
        if in_list or (isinstance(data, Mapping) and part in data):
            key.append(str(part))
            data = data[part]
        elif missing and place == len(location):
            key.append(str(part))
    return tuple(key)


def _unknown(key: Key, model: type[BaseModel], location: Sequence[Any]) -> str:
    word, sections = key[-1], sections_at(model, key[:-1])
    if kinds := [
        kind for each in sections if word in each.model_fields and (kind := kind_of(each))
    ]:
        return f"this key belongs to the kind {' or '.join(kinds)}. Set that kind, or remove it."
    sections = [each for each in sections if kind_of(each) in location[-2:-1]] or sections
    known = [name for section in sections for name in section.model_fields]
    if len(key) == 1 and "changes" in known:  # loading has taken this key out of a scenario
        known.append("extends")
    elsewhere = list(dict.fromkeys(".".join(each) for each in all_keys(model) if each[-1] == word))
    if elsewhere and not _nearest(word, known):
        return f"there is no such key here. Did you mean {' or '.join(elsewhere[:3])}?"
    return f"there is no such key. {suggest(word, known, 'keys here')}"


def _not_a_section(value: Any, key: Key, model: type[BaseModel]) -> str:
    fix = _WANTED["model"]
    if isinstance(value, str) and re.match(r"[\w.]+\s*[:=]", value):
        fix = "a colon and a space after each key"
    elif sections := sections_at(model, key):
        keys = [name for name in sections[0].model_fields if name != "kind"] or ["kind"]
        fix = f"keys with their values, as in {{{keys[0]}: ...}}"
    return f"{value!r:.60} will not do here. Write {fix}."


def _bad_value(problem: str, value: Any, context: Mapping[str, Any]) -> str | None:
    shown = f"{value:.12g}" if isinstance(value, float) else f"{value!r:.60}"
    if problem == "finite_number" or (isinstance(value, float) and value != value):
        return f"the value is {'NaN' if value != value else 'infinite'}. Write a finite number."
    if problem in _BOUNDS:
        name, size, bound = _BOUNDS[problem]
        fault = "negative" if shown.startswith("-") and context[name] >= 0 else f"too {size}"
        return f"{shown} is {fault}. It must be {bound} {str(context[name]).removesuffix('.0')}."
    if problem == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{shown} is not a choice here. {suggest(value, choices)}"
    wanted = _WANTED.get(problem.split("_")[0])
    if wanted and value is None:
        return f"the value is missing. Write {wanted}, or remove the key."
    return wanted and f"{shown} will not do here. Write {wanted}."
