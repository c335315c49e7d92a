"""The kinds of value that scenarios hold, with their units."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    """A mapping in a scenario: frozen, with no unknown keys and no NaN or infinity."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


def _hours(value: Any) -> Any:
    if isinstance(value, str) and (match := re.fullmatch(r"([\d.]+) *(min|h|d|w)", value)):
        return float(match[1]) * {"min": 1 / 60, "h": 1, "d": 24, "w": 168}[match[2]]
    return value


Hours = Annotated[float, BeforeValidator(_hours), Field(ge=0)]
Span = Annotated[Hours, Field(gt=0)]
Rate = Annotated[float, Field(ge=0)]
Chance = Annotated[float, Field(ge=0, le=1)]
