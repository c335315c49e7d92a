"""CSV that is safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_csv(frame: "pd.DataFrame", path: str | Path) -> None:
    """Write a table without its index. Text that a spreadsheet would run gets a ' in front."""
    safe = frame.rename(columns=_as_text)
    for place, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(place, safe.iloc[:, place].astype(object).map(_as_text))
    # Only with this ending does the csv module quote a bare CR, which would start a new row.
    safe.to_csv(path, index=False, encoding="utf-8", lineterminator="\r\n")


def _as_text(value: Any) -> Any:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
