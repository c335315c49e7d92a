"""Short names for keys and values, as arms, tables and axes show them."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from simsocial.scenario.keys import split
from simsocial.scenario.units import plain


def value_text(value: Any, brief: bool = True) -> str:
    """A value of a sweep, as briefly as it can be written."""
    value = plain(value)
    if isinstance(value, dict):
        parts = [
            value_text(item, brief) if key == "kind" else f"{key}={value_text(item, brief)}"
            for key, item in value.items()
        ]
        return " ".join(parts)
    if isinstance(value, list):
        return f"[{', '.join(value_text(item, brief) for item in value)}]"
    if isinstance(value, str):
        # A file's folder would crowd out its name. Loading makes paths absolute, unlike 600/h.
        return Path(value).name if brief and Path(value).is_absolute() else value
    return "none" if value is None else str(value).lower()


def short_keys(keys: Collection[str]) -> dict[str, str]:
    """For each dotted key, its last word or two, if no other key ends in them."""
    siblings = len(keys) > 1 and len({split(key)[:-1] for key in keys}) == 1
    ends = {key: ".".join(split(key)[1:][-1 if siblings else -2 :]) or key for key in keys}
    uses = Counter(ends.values())
    return {key: end if uses[end] == 1 else key for key, end in ends.items()}
