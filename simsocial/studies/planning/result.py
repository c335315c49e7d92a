"""The plan of a test."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simsocial import words
from simsocial.errors import InputError
from simsocial.metrics import Metric
from simsocial.results.result import Result
from simsocial.scenario import Scenario
from simsocial.scenario.horizon import WARMUP
from simsocial.scenario.labels import value_text
from simsocial.scenario.settings import Layer
from simsocial.studies.horizon import Horizon
from simsocial.studies.planning import findings
from simsocial.studies.planning.designs import SPLIT, in_force, weights
from simsocial.studies.planning.measures import Counted
from simsocial.studies.planning.record import Record
from simsocial.studies.planning.request import Request


class Verdict(NamedTuple):
    """The outcome of a real test, as shares of the mean without the change."""

    estimate: float
    threshold: float
    is_real: bool


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """How long each test must run. Effects are shares of the mean without the change."""

    request: Request
    metric: Counted | Metric
    record: Record | None
    horizon: Horizon
    scenarios: dict[str, Scenario]
    """What was run: `as_it_is`, `whole_site`, and each design."""
    effect: pd.DataFrame
    """One row: the metric's usual level, and the effect of changing the whole site."""
    designs: pd.DataFrame
    """A row for each design, at the days that it needs, or at the longest if `days` is NaN."""
    curves: pd.DataFrame
    """A row for each design and length."""
    by_day: pd.DataFrame
    """What each design adds to the value of each simulated day."""
    noise: pd.DataFrame
    """A day's deviation and its correlations, as simulated and as recorded."""

    @property
    def title(self) -> str:
        return self.request.keys.description or f"A test on {self.name or 'a site'}"

    @property
    def subtitle(self) -> str:
        settings = Layer(self.request.keys.change).settings()
        change = ", ".join(f"{'.'.join(key)} = {value_text(value)}" for key, value in settings)
        runs = words.count(int(self.effect["replications"].iloc[0]), "run")
        return f"{change}. {runs} of {self.request.days} days for each design."

    @property
    def findings(self) -> list[str]:
        return findings.findings(self)

    @property
    def cautions(self) -> list[str]:
        # A plan's warm-up lasts a whole lifetime, whatever the trial runs had.
        of_runs = [text for text in self.horizon.cautions if f"`{WARMUP}`" not in text]
        return [*findings.cautions(self), *of_runs, *super().cautions]

    @property
    def advised(self) -> str | None:
        """The design that the findings advise, if any."""
        return findings.advised(self)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            it: getattr(self, it) for it in ("designs", "effect", "curves", "by_day", "noise")
        }
        if self.record:
            tables["record"] = self.record.values.rename_axis("day").reset_index(name="value")
        return tables

    @property
    def summary(self) -> pd.DataFrame:
        rows = [
            {
                "design": row["design"],
                "needs": findings.days_text(row),
                "would measure": findings.change(row["measured"]),
                "whole site": findings.change(self.effect["effect"].iloc[0]),
                "real beyond": f"±{words.percent(row['threshold'])}",
                "noise": row["noise"],
            }
            for _, row in self.designs.iterrows()
        ]
        return pd.DataFrame(rows)

    def details(self) -> dict[str, Any]:
        return {"advised": self.advised, **self.tables}

    @cached_property
    def _thresholds(self) -> dict[Any, float]:
        return self.curves.set_index(["design", "days"])["threshold"].to_dict()

    def judge(self, design: str, values: ArrayLike, control: ArrayLike | None = None) -> Verdict:
        """Analyse a real test: its `estimate`, the `threshold`, and whether it `is_real`.

        `values` are the metric on each of the test's days. Under a split they are the test group's
        and `control` the others', with counts divided by the group's share of the readers.
        """
        values, period = np.asarray(values, float), self.request.keys.period
        if (threshold := self._thresholds.get((design, len(values)))) is None:
            raise InputError(f"This plan has no test by {design!r:.60} of {len(values)} days.")
        if (design == SPLIT) != (control is not None and np.shape(control) == values.shape):
            raise InputError("Give `control` for a split and only then, with a value for each day.")
        if design == SPLIT:
            usual = np.asarray(control, float)
            values = values - usual
        else:
            usual = values[~in_force(design, len(values), period)]
        if not (np.isfinite(values).all() and usual.mean() > 0):
            raise InputError("Give a number for every day, with a mean above 0 without the change.")
        estimate = float(weights(design, len(values), period) @ values / usual.mean())
        return Verdict(estimate, threshold, abs(estimate) > threshold)
