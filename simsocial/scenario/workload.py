"""Limits on what loading has to validate, checked before it starts.

Every arm is a whole scenario, and so is every phase between two timed changes. Sizes that are each
within their own limit therefore multiply, and a small file could take hours to check.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from simsocial.errors import InputError
from simsocial.scenario.keys import MOST_LEVELS
from simsocial.scenario.mistakes import refusal

MOST_SETTINGS = 25_000
MOST_EXPANDED_VALUES = 10_000_000


class Workload(NamedTuple):
    """The size of one scenario, or of a layer of one. Where a layer replaces, sums err upwards."""

    settings: int = 0
    """The keys that are laid over a scenario one by one, those of timed changes included."""
    changes: int = 0
    values: int = 0
    """All values but those of timed changes, with each item of a list."""

    @classmethod
    def of(cls, layer: Mapping[str, Any]) -> "Workload":
        """The size of some scenario keys and their values, which may yet prove invalid."""
        rest = dict(layer)
        changes = rest.pop("changes") if isinstance(rest.get("changes"), list | tuple) else ()
        timed = [_fields(change).get("set") for change in changes]
        settings = sum(max(_count(each, lists=False), 1) for each in timed)
        values = _count(rest, lists=True) + _count(timed, lists=True) - len(timed)
        return cls(settings + _count(rest, lists=False), len(changes), values)

    def plus(self, *others: "Workload") -> "Workload":
        """This with other layers laid over it."""
        return Workload(*map(sum, zip(self, *others, strict=True)))

    @property
    def expanded_values(self) -> int:
        """The values of all its phases."""
        return self.values * (1 + self.changes)


def check_workload(scenarios: list[Workload], place: str) -> None:
    """Refuse a scenario, or the arms of an experiment, that would take too long to validate."""
    arms = f" in {len(scenarios):,} arms" if len(scenarios) > 1 else ""
    fewer = "arms, timed changes" if arms else "timed changes"
    if (settings := sum(each.settings for each in scenarios)) > MOST_SETTINGS:
        cause = (
            f"that makes {settings:,} settings and timed changes{arms}, and the limit is "
            f"{MOST_SETTINGS:,}. Use fewer {fewer} or keys."
        )
    elif (values := sum(each.expanded_values for each in scenarios)) > MOST_EXPANDED_VALUES:
        cause = (
            f"with the scenario written out after each timed change, that makes {values:,} "
            f"values{arms}, and the limit is {MOST_EXPANDED_VALUES:,}. Use fewer {fewer}, "
            "planted stories or listed ids."
        )
    else:
        return
    raise refusal(place, cause)


def _fields(value: Any) -> Mapping[str, Any]:
    if isinstance(value, BaseModel):
        return value.__dict__
    return value if isinstance(value, Mapping) else {}


def _count(value: Any, lists: bool, level: int = 0) -> int:
    """The leaves of nested mappings. Without `lists`, a list or a whole section is one leaf."""
    if level > 2 * MOST_LEVELS:  # a file's are refused sooner, but a mapping can hold itself
        raise InputError(f"values are nested over {MOST_LEVELS} deep. Flatten them.")
    if isinstance(value, Mapping) or (lists and isinstance(value, BaseModel)):
        return sum(_count(item, lists, level + 1) for item in _fields(value).values())
    if lists and isinstance(value, list | tuple):
        return sum(_count(item, lists, level + 1) for item in value)
    return 1 + (len(value) // 100 if lists and isinstance(value, str) else 0)
