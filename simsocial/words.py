"""Numbers and names as a reader wants to see them, in sentences, tables and on axes."""

import math
import numbers
import re
from collections.abc import Sequence
from typing import Any

MISSING = "–"
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def number(value: float, digits: int = 3) -> str:
    """A number to `digits` significant digits, or to the unit if it is longer: 0.0123, 12,346."""
    if isinstance(value, numbers.Integral):
        return f"{value:,}"
    if math.isnan(value):
        return MISSING
    if value == 0 or not 1e-5 <= abs(value) < 1e15:
        return f"{value + 0:.{digits}g}"
    decimals = 0 if value % 1 == 0 else digits - 1 - math.floor(math.log10(abs(value)))
    return f"{value:,.{max(0, decimals)}f}"


def percent(share: float, digits: int = 2) -> str:
    """A share as a percentage: 5.3%, 41%. Only the whole is ever called 100%."""
    if math.isnan(share):
        return MISSING
    value = round(100.0 * share, 12)  # so that 0.07 is a whole 7%
    while value != 100 and f"{value:.{digits}g}" == f"{100:.{digits}g}":
        digits += 1
    return f"{number(value, digits)}%"


def count(amount: int, one: str, many: str | None = None) -> str:
    """An amount with its noun: 1 story, 2,152 stories."""
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"


def listing(items: Sequence[str], last: str = "and") -> str:
    """Some items as a sentence lists them: a, b and c."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that a name cannot command a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def cell(value: Any) -> str:
    """Any value of a table, as text."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return MISSING
    if type(value).__name__ == "bool":  # NumPy's has the same name
        return "yes" if value else "no"
    return number(value) if isinstance(value, numbers.Real) else printable(value)  # type: ignore[arg-type]


def columns(table: Any, formats: dict[str, Any] | None = None) -> list[tuple[str, list[str], bool]]:
    """Each column of a DataFrame as its name, its cells as text, and whether it holds numbers.

    The index is a column if it has a name. `formats` maps a column to a function like `percent`.
    """
    if any(table.index.names):
        table = table.reset_index()
    return [
        (
            printable(name),
            [printable((formats or {}).get(name, cell)(value)) for value in values],
            values.dtype.kind in "iuf",
        )
        for name, values in table.items()
    ]
