"""What differs between an experiment's settings, and which of it an effect goes with."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from simsocial import words
from simsocial.metrics.cohort import ranks
from simsocial.scenario.experiment_settings import SITE, Setting
from simsocial.scenario.labels import value_text
from simsocial.scenario.ranges import is_number
from simsocial.studies.effects import Values
from simsocial.studies.wording import quoted, some


class Factor(NamedTuple):
    """A key that differs between settings, or the site."""

    name: str
    values: NDArray[Any]
    """In each setting: a number, which is infinite for null as in "no limit", or else text."""

    @property
    def is_ordered(self) -> bool:
        return self.values.dtype.kind == "f"

    def among(self, settings: NDArray[Any]) -> "Factor":
        return Factor(self.name, self.values[settings])

    def chance_of_fit(self, effects: Values) -> float:
        """The p-value of an F test: on its ranks if it is a number, or else between its values."""
        if self.is_ordered:
            order = ranks(self.values) - (len(effects) + 1) / 2
            if not order.any():
                return 1.0
            fitted, terms = order * (order * effects).sum() / (order**2).sum(), 1
        else:
            _, groups, counts = np.unique(self.values, return_inverse=True, return_counts=True)
            fitted = (np.bincount(groups, effects) / counts)[groups] - effects.mean()
            terms = len(counts) - 1
        freedom, whole = len(effects) - 1 - terms, effects.var() * len(effects)
        if min(freedom, terms) < 1 or not whole:
            return 1.0
        left = max(0.0, 1 - (fitted**2).sum() / whole)
        return float(special.betainc(freedom / 2, terms / 2, left))

    def flip(self, signs: NDArray[np.int64]) -> str:
        """Where an effect changes sign, given each setting's clear sign or 0. It may not say."""
        first = signs[np.flatnonzero(signs)[0]]
        same, other = self.values[signs == first], self.values[signs == -first]
        if not self.is_ordered:
            if not (only := [each for each in dict.fromkeys(other) if each not in same]):
                return ""
            named = some([quoted(f"{each:.40}") for each in only], most=2)
            return f"on {named}" if self.name == SITE else f"at {named}"
        under, over = sorted([same, other], key=np.median)
        if under.min() >= over.min() or under.max() >= over.max():
            return ""  # one sign lies on both sides of the other
        low, high = sorted([under.max(), over.min()])
        return f"at {_text(low)}" if low == high else f"between {_text(low)} and {_text(high)}"


def factors_of(settings: Sequence[Setting]) -> list[Factor]:
    """Whatever is not the same in all of some settings."""
    factors = []
    for name in settings[0].values:
        values = [setting.values[name] for setting in settings]
        if all(value is None or is_number(value) for value in values):
            column = np.array([math.inf if value is None else value for value in values], float)
        else:
            column = np.array([value_text(value, brief=False) for value in values])
        if len(set(column)) > 1:
            factors.append(Factor(name, column))
    return factors


def settings_table(settings: Sequence[Setting]) -> pd.DataFrame:
    """A row for each setting, with what differs between them."""
    columns = {
        each.name: np.where(np.isinf(each.values), np.nan, each.values)
        if each.is_ordered
        else each.values
        for each in factors_of(settings)
    }
    return pd.DataFrame({"setting": range(len(settings)), **columns})


def _text(value: float) -> str:
    return "none" if math.isinf(value) else words.number(float(value))
