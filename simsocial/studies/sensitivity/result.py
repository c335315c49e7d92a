"""The result of a sensitivity analysis."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from simsocial import words
from simsocial.metrics import Metric
from simsocial.results.result import Result
from simsocial.scenario.labels import value_text
from simsocial.scenario.sensitivity import Sensitivity
from simsocial.studies.sensitivity import findings
from simsocial.studies.wording import named, step_unit


@dataclass(frozen=True, eq=False, repr=False)
class SensitivityResult(Result):
    """Which keys decide each metric, or the effect on it."""

    parquet = ("runs",)

    analysis: Sensitivity
    metrics: tuple[Metric, ...]
    indices: pd.DataFrame
    """A row for each metric and source: `total` and `alone`, or `change`, with their intervals."""
    curves: pd.DataFrame
    """The mean in each quarter of each key's range, or at each of its choices."""
    overall: pd.DataFrame
    """The mean over all the ranges, the deviation of single runs, and the samples that count."""
    runs: pd.DataFrame
    """A row for each run: sample, point, arm, seed, each key, each metric, and error."""
    site_cautions: list[str]

    @property
    def findings(self) -> list[str]:
        return findings.findings(self)

    @property
    def cautions(self) -> list[str]:
        return findings.cautions(self)

    @property
    def title(self) -> str:
        plan = self.analysis.plan
        what = f"the effect of {value_text(plan.effect):.120}" if plan.effect else "the metrics"
        return plan.description or f"What decides {what}" + f" in {self.name}" * bool(self.name)

    @property
    def subtitle(self) -> str:
        plan = self.analysis.plan
        return (
            f"{'Sobol indices' if plan.sobol else 'Screening'} of "
            f"{words.count(len(plan.vary), 'key')}, {plan.chosen_samples:,} samples, "
            f"{len(self.runs):,} runs, seed {self.analysis.seed}"
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in ("indices", "curves", "overall", "runs")}

    @property
    def summary(self) -> pd.DataFrame:
        metrics, sobol = {metric.name: metric for metric in self.metrics}, self.analysis.plan.sobol

        def estimate(row: pd.Series, column: str) -> str:
            metric = metrics[row["metric"]]
            value, low, high = (
                findings.size_text(metric, row[column + end], sobol)
                for end in ("", "_low", "_high")
            )
            unit = "" if sobol else step_unit(metric)
            return value if value == words.MISSING else f"{value}{unit} ({low} to {high})"

        columns = {"total": "in all", "alone": "alone"} if sobol else {"change": "typical change"}
        return pd.DataFrame(
            {
                "metric": named(metrics[row["metric"]]),
                "source": row["source"],
                **{heading: estimate(row, column) for column, heading in columns.items()},
                "a higher value": row["direction"],
            }
            for _, row in self.indices.iterrows()
        )

    def details(self) -> dict[str, Any]:
        return {name: table for name, table in self.tables.items() if name != "runs"}
