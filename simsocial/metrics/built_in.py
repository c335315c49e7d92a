"""Declaring a built-in metric, and the populations that such metrics are taken over."""

from collections.abc import Callable
from functools import partial
from typing import Any

from simsocial.metrics.cohort import (
    Cohort,
)
from simsocial.metrics.metric import BuiltIn, Metric

ALL = "all stories"
PROMOTED = "promoted stories"
BEST = "the 5% of stories of most interest"
FIRST_PAGE = "stories that reach the first page"
DISCUSSED = "stories with a comment"
VIEWS = "first views, the submitter's aside"
VOTES = "votes, the submitter's aside"
PROMOTED_VOTES = "votes on promoted stories, the submitter's aside"

BUILT_IN: dict[str, Metric] = {}


def built_in(label: str, population: str, unit: str = "", **details: Any) -> Callable[..., Any]:
    def register(function: Callable[[Cohort], float]) -> Callable[[Cohort], float]:
        fields: dict[str, Any] = {
            "name": getattr(function, "__name__", None),
            "definition": function.__doc__,
            "selected": population in (PROMOTED, PROMOTED_VOTES, FIRST_PAGE, DISCUSSED),
            **details,
        }
        BUILT_IN[fields["name"]] = BuiltIn(
            function=function, label=label, population=population, unit=unit, **fields
        )
        return function

    return register


of_first_page = partial(built_in, column="first_page_at")
