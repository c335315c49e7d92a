"""The values that a scenario key may take in a study: a range, a distribution or a list."""

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from statistics import NormalDist
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from simsocial.errors import InputError
from simsocial.scenario import mistakes
from simsocial.scenario.keys import Key, Where, split, value_at
from simsocial.scenario.schema import Scenario
from simsocial.scenario.units import DECIMAL, Conflict, Section, decimal

MOST_RANGES = 200

_SPAN = re.compile(r"(\S.{0,60}?)(?: to |\.\.)(.{1,60}?)(,? +log)?")
_FORMS = "Write `1 to 2`, `6h to 2d log`, a list of values, or {mean: 1.5, sd: 0.2}."
_TAIL = 1e-9  # a normal distribution has no value at the shares 0 and 1


class Range(Section):
    """The values that a key may take. Numbers are written as the key takes them, with units."""

    low: Any = None
    """The least value. With `high` alone, all values between the two are as likely."""
    high: Any = None
    """The greatest value."""
    log: bool = False
    """Whether each doubling is as likely as the next. With `mean`, it makes a log-normal."""
    mode: Any = None
    """The likeliest value, which makes the distribution triangular."""
    mean: Any = None
    """The mean of a normal or log-normal distribution, before `low` and `high` cut it off."""
    sd: Any = None
    """Its standard deviation."""
    choices: tuple[Any, ...] | None = Field(None, min_length=2)
    """Values of any kind, each as likely as the next."""

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True))
        flat = {"low", "high"} <= given <= {"low", "high", "mode", "log"}
        normal = {"mean", "sd"} <= given <= {"mean", "sd", "low", "high", "log"}
        if not (flat or normal or given == {"choices"}):
            raise Conflict(f"these keys make no range. {_FORMS}")
        return self

    def on(self, scenario: Scenario, key: str, where: Where = lambda key: "") -> "Distribution":
        """This range for one key of a scenario, which must allow its ends and its choices."""
        place = where(split(key))

        def read(value: Any) -> Any:
            return value_at(scenario.with_values({key: value}, lambda _: place), key)

        if self.choices:
            for choice in self.choices:
                read(choice)
            return Distribution(choices=self.choices)
        written = self.model_dump(exclude={"log", "sd"}, exclude_none=True)
        numbers = {name: read(value) for name, value in written.items()}
        if not all(map(is_number, numbers.values())):
            cause = "a range needs numbers. List the values instead, as in [first, second]."
            raise mistakes.refusal(place, key, cause)
        whole = isinstance(read(float(next(iter(numbers.values())))), int)
        if self.sd is not None:
            try:  # a key's limits do not bind its deviation, which needs only its unit
                numbers["sd"] = float(self.sd)
            except (TypeError, ValueError):
                numbers["sd"] = read(self.sd)
        found = Distribution(**numbers, log=self.log, whole=whole)
        if cause := _fault(found):
            raise mistakes.refusal(place, key, cause)
        return found


class Distribution(NamedTuple):
    """A `Range` in the key's own numbers, such as hours. `choices` is empty for a number."""

    low: float = -math.inf
    high: float = math.inf
    log: bool = False
    whole: bool = False
    """Whether the key takes only whole numbers."""
    mode: float | None = None
    mean: float | None = None
    sd: float | None = None
    choices: tuple[Any, ...] = ()

    def at(self, share: float) -> Any:
        """The value below which `share` of the distribution lies, for a share from 0 to 1."""
        if self.choices:
            return self.choices[min(int(share * len(self.choices)), len(self.choices) - 1)]
        margin = 0.5 * self.whole  # so that the ends are as likely as their neighbours
        low, high = self._scaled(self.low - margin), self._scaled(self.high + margin)
        if self.mean is not None:
            normal = self._normal()
            below, above = normal.cdf(low), normal.cdf(high)
            value = normal.inv_cdf(min(max(below + share * (above - below), _TAIL), 1 - _TAIL))
        elif self.mode is None:
            value = low + share * (high - low)
        elif share * (high - low) < (peak := self._scaled(self.mode)) - low:
            value = low + math.sqrt(share * (high - low) * (peak - low))
        else:
            value = high - math.sqrt((1 - share) * (high - low) * (high - peak))
        value = math.exp(value) if self.log else value
        value = min(max(round(value) if self.whole else value, self.low), self.high)
        return int(value) if self.whole else float(value)

    def _scaled(self, value: float) -> float:
        return (math.log(value) if value > 0 else -math.inf) if self.log else value

    def _normal(self) -> NormalDist:
        assert self.mean is not None
        assert self.sd
        if not self.log:
            return NormalDist(self.mean, self.sd)
        variance = math.log1p((self.sd / self.mean) ** 2)
        return NormalDist(math.log(self.mean) - variance / 2, math.sqrt(variance))


def _fault(found: Distribution) -> str:
    middle = [each for each in (found.mode, found.mean) if each is not None]
    if found.low >= found.high:
        return "the low end must lie under the high end. For one value, set the key."
    if not all(found.low <= each <= found.high for each in middle):
        return "the mode or the mean lies outside the range. Move it between the ends."
    if found.sd is not None and not 0 < found.sd < math.inf:
        return "`sd` must be a number above 0."
    if found.log and (found.low if found.mean is None else found.mean) <= 0:
        return "a logarithmic range needs values above 0. Raise them, or remove `log`."
    return ""


def is_number(value: Any) -> bool:
    """Whether a key's value has a place on an axis."""
    return isinstance(value, Real) and not isinstance(value, bool)


def _spelled_out(value: Any) -> Any:
    if isinstance(value, list | tuple | range):
        if len(value) < 2:
            raise ValueError("list two values or more. For one value, set the key.")
        return {"choices": tuple(value)}
    if isinstance(value, str) and (match := _SPAN.fullmatch(value.strip())):
        low, high = map(_number_or_text, match.group(1, 2))
        return {"low": low, "high": high, "log": bool(match[3])}
    if not isinstance(value, Mapping | Range):
        raise ValueError(f"{value!r:.60} is not a range. {_FORMS}")
    return value


def _number_or_text(text: str) -> Any:
    """A formula's options have no type of their own that would read a number from text."""
    return decimal(text) if re.fullmatch(DECIMAL, text := text.strip()) else text


def _is_range(values: Mapping[str, Any]) -> bool:
    """Whether a mapping is a range, and not a section with a key such as `mean`."""
    names = values.keys() & Range.model_fields.keys()
    return len(names) > 1 or bool(names & {"choices", "low", "high", "sd"})


def _by_dotted_key(values: Any) -> Any:
    def leaves(mapping: Mapping[str, Any], outer: Key) -> Iterable[tuple[str, Any]]:
        for name, value in mapping.items():
            key = outer + split(name)
            if isinstance(value, Mapping) and value and not _is_range(value):
                yield from leaves(value, key)
            else:
                yield ".".join(key), value

    if not isinstance(values, Mapping):
        return {} if values is None else values
    found = list(leaves(values, ()))
    if len(found) > MOST_RANGES:
        raise ValueError(f"the limit is {MOST_RANGES} keys. Name fewer.")
    if len(dict(found)) < len(found):
        raise ValueError("a key is given twice. Keep one.")
    return dict(found)


Ranges = Annotated[
    dict[str, Annotated[Range, BeforeValidator(_spelled_out)]], BeforeValidator(_by_dotted_key)
]
"""The type of a key that gives a range for each of some scenario keys, dotted or nested."""


class _Given(Section):
    ranges: Ranges


def read_ranges(values: Mapping[str, Any] | None) -> dict[str, Range]:
    """Ranges by dotted key, from a mapping such as `{"users.novelty_half_life": "6h to 2d"}`."""
    try:
        return mistakes.validate(_Given, {"ranges": values}, lambda keys: "").ranges
    except InputError as error:
        raise InputError(re.sub(r"(?m)^ranges\.", "", str(error))) from None


def ranges_to_data(ranges: Mapping[str, Range]) -> dict[str, Any]:
    """Ranges as JSON can hold them. `read_ranges` takes them back."""
    return {
        key: each.model_dump(mode="json", exclude_defaults=True) for key, each in ranges.items()
    }
