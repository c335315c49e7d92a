"""A compiled formula, as the rules hold it and call it."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.jit import inline, invoke
from simsocial.structs import Setting, Struct, call_python


class Formula(Struct):
    """A function's address, with its options as data, so that a sweep compiles once."""

    address: Setting[int]  # 0 if there is none
    options: Annotated[NDArray, np.float64]
    key: Setting[int]  # for the fact `random`
    errors: Annotated[NDArray, np.float64]  # by story, if it names the fact `error`
    follows_votes: bool  # whether its value changes only at a story's votes and comments
    follows_reader: bool  # whether it can change with what the reader does on other stories

    def __init__(self, name: str = "", wanted: str = "a number", **values: Any) -> None:
        super().__init__(**values)
        self._name, self._wanted = name, wanted

    def call_back(self, story: int) -> None:
        raise InputError(
            f"{self._name}: the rule must give {self._wanted}, and did not for story {story}. "
            "It gives NaN for 0 / 0, for the log or a power of a negative number, and for "
            "promoted_at before promotion."
        )


@inline
def evaluate(site: Any, formula: Formula, story: int, user: int, marks: int) -> float:
    """A formula's value for a story at `site.page` and `site.rank`, and for a reader or -1."""
    value = invoke(formula.address, (site, formula, story, user, marks))
    if math.isnan(value):
        call_python(formula, story)
    return value
