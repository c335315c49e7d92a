"""The kinds of value that scenarios hold, with their units."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, WithJsonSchema

DECIMAL = r"[-+]?(?:\d++(?:_\d++)*+\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?"
HOURS_IN = {
    name: hours
    for hours, names in [
        (1 / 3600, "s sec secs second seconds"),
        (1 / 60, "min mins minute minutes"),
        (1.0, "h hr hrs hour hours"),
        (24.0, "d day days"),
        (168.0, "w wk week weeks"),
        (8760.0, "y yr year years"),
    ]
    for name in names.split()
}
_BARE = re.compile(rf"{DECIMAL}|[-+]?(nan|inf|infinity)|none|off")
_AMOUNT = re.compile(rf"({DECIMAL})\s*([a-z]+)\s*")
_PER = re.compile(rf"({DECIMAL})\s*(?:/|per\s|an?\s)\s*([a-z]+)")
_PERCENT = re.compile(rf"({DECIMAL})\s*%")
_GROUPED = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Section(BaseModel):
    """A mapping in a scenario: frozen, with no unknown keys and no NaN or infinity."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        validate_default=True,  # so that a default of 48 is the same float as a written one
    )


class Conflict(ValueError):
    """Values that cannot stand together. `keys` are dotted, within the section that raises it."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys


class MaybeThousands(float):
    """A number written like 70.000, which much of the world reads as seventy thousand."""


def decimal(text: str) -> float:
    """The number that `text` spells, marked if its point may separate thousands."""
    return MaybeThousands(text) if _GROUPED.fullmatch(text) else float(text)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{str(value).lower()} is not a number. Write a number.")
    if not isinstance(value, str):
        return value
    _refuse_commas(value)
    if value.strip().lower() in ("none", "off"):
        raise ValueError(f"{value!r} is not a number. Write one, or null for an optional key.")
    try:
        return int(value) if value.strip().isdecimal() else decimal(value.strip())
    except ValueError:
        raise ValueError(
            f"{value!r:.60} is not a number. Write one like 40, 0.3 or 1e-3."
        ) from None


def _refuse_commas(text: str) -> None:
    if re.search(r"\d,\d", text):
        raise ValueError(
            f"the comma in {text!r:.60} could mark thousands or decimals. "
            "Write numbers like 70000, 70_000 or 0.3."
        )


def _count(value: Any) -> Any:
    number = _number(value)
    if isinstance(number, MaybeThousands):
        raise _doubtful_point(number, "a whole number like 70000 or 70_000")
    return number


def _amount(value: Any) -> Any:
    """So many hours or events. 1.250 is a decimal, but the zeros of 1.200 suggest thousands."""
    number = _number(value)
    if isinstance(number, MaybeThousands) and f"{number:.3f}".endswith("00"):
        raise _doubtful_point(number, f"{number:g} or {1000 * number:.0f}")
    return number


def _doubtful_point(number: float, fix: str) -> ValueError:
    return ValueError(f"the point in {number:.3f} could mark thousands or decimals. Write {fix}.")


def _percent(value: Any) -> Any:
    if isinstance(value, str) and (match := _PERCENT.fullmatch(value.strip())):
        return float(match[1]) / 100
    return value


def _chance(value: Any) -> Any:
    return _number(_percent(value))


def _unit(name: str) -> float:
    if name not in HOURS_IN:
        raise ValueError(f"{name!r:.60} is not a unit of time. Use s, min, h, d, w or y.")
    return HOURS_IN[name]


def _hours(value: Any) -> Any:
    if hasattr(value, "total_seconds"):
        return value.total_seconds() / 3600
    if not isinstance(value, str) or _BARE.fullmatch(text := value.strip().lower()):
        return _amount(value)
    _refuse_commas(value)
    hours, read = 0.0, 0
    while match := _AMOUNT.match(text, read):
        hours, read = hours + _amount(match[1]) * _unit(match[2]), match.end()
    if not read or read < len(text) or "-" in text[1:].replace("e-", ""):
        raise ValueError(f"{value!r:.60} is not a time. Write one like 90 min, 48h or 2 days.")
    return -abs(hours) if text.startswith("-") else hours


def _rate(value: Any) -> Any:
    if isinstance(value, str) and (match := _PER.fullmatch(value.strip().lower())):
        return _amount(match[1]) / _unit(match[2])
    return _amount(value)


def _user_id(value: Any) -> Any:
    if isinstance(value, bool | float) or not (
        isinstance(value, str) or hasattr(value, "__index__")
    ):
        raise ValueError(f"{value!r:.60} is not an id. Write a whole number, or text in quotes.")
    return value if isinstance(value, str) else int(value)


def absolute(path: str | Path, folder: Path | None = None) -> Path:
    """A path that means the same in any working folder. A relative one is taken from `folder`."""
    # Path.expanduser would raise on a name such as ~draft.csv.
    return ((folder or Path()) / os.path.expanduser(path)).absolute()  # noqa: PTH111


def name_of(code: str | Callable[..., Any]) -> str:
    """A function or class as a scenario file would name it."""
    if isinstance(code, str):
        return code
    named = code if hasattr(code, "__qualname__") else type(code)
    return f"{named.__module__}:{named.__qualname__}"


def is_code(value: Any) -> bool:
    """Whether a value names code, as `module:name` or `file.py:name`."""
    return isinstance(value, str) and bool(re.fullmatch(r".+:[\w.<>]+", value))


def _code(value: Any) -> Any:
    if callable(value) or is_code(value):
        return value
    raise ValueError(f"{value!r:.60} names no code. Write module:name or file.py:name.")


def plain(value: Any) -> Any:
    """A value of any kind, as JSON can hold it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, int | float):
        return value if isinstance(value, int) else float(value)
    return name_of(value) if callable(value) else str(value)


def spelled_out(value: Any) -> Any:
    """The mapping that a bare kind or function stands for, where a key has kinds."""
    if callable(value) or (isinstance(value, str) and ":" in value):
        return {"kind": "custom", "function": value}
    return {"kind": value} if isinstance(value, str) else value


def _unit_of(name: str) -> Any:
    """Tells the reference and the JSON Schema which spellings a value may take."""
    return Field(json_schema_extra={"unit": name})


Number = Annotated[float, BeforeValidator(_number)]
Count = Annotated[int, BeforeValidator(_count)]
Amount = Annotated[float, BeforeValidator(_hours), BeforeValidator(_percent)]
Hours = Annotated[float, Field(ge=0), BeforeValidator(_hours), _unit_of("time")]
Span = Annotated[float, Field(gt=0), BeforeValidator(_hours), _unit_of("time")]
Rate = Annotated[float, Field(ge=0, le=1e9), BeforeValidator(_rate), _unit_of("rate")]
Chance = Annotated[float, Field(ge=0, le=1), BeforeValidator(_chance), _unit_of("chance")]
UserId = Annotated[int | str, BeforeValidator(_user_id)]
Code = Annotated[
    str | Callable[..., Any],
    BeforeValidator(_code),
    PlainSerializer(name_of, when_used="json"),
    WithJsonSchema({"type": "string"}),
]
Options = Annotated[dict[str, Any], PlainSerializer(plain, when_used="json")]
KINDS = Field(discriminator="kind")
SHORTHAND = BeforeValidator(spelled_out)
