"""How a search and a sensitivity analysis show the values of their keys."""

import math
from collections.abc import Mapping
from typing import Any

from simsocial.scenario.labels import value_text
from simsocial.scenario.ranges import Distribution


def cells(ranges: Mapping[str, Distribution], values: Mapping[str, Any]) -> dict[str, Any]:
    """A point's values as a table holds them: numbers, or text for choices."""
    return {
        key: (value_text(values[key], brief=False) if key in values else "")
        if each.choices
        else values.get(key, math.nan)
        for key, each in ranges.items()
    }


def text_of(value: Any) -> str:
    """A value as a sentence gives it."""
    return f"{value:g}" if isinstance(value, float) else f"{value_text(value):.80}"
