"""The result of an experiment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from simsocial import site, words
from simsocial.errors import InputError
from simsocial.metrics import Metric
from simsocial.results.result import Result
from simsocial.running.designs import Design
from simsocial.running.runs import replication_seeds
from simsocial.scenario.experiment import Experiment
from simsocial.scenario.mistakes import suggest
from simsocial.studies.effects import Values
from simsocial.studies.experiments import cautions, findings
from simsocial.studies.experiments.doubts import chance_text
from simsocial.studies.experiments.factors import settings_table
from simsocial.studies.horizon import Horizon
from simsocial.studies.wording import level, signed, step, step_unit


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResult(Result):
    """What an experiment found."""

    parquet = ("metrics", "setting_metrics")

    experiment: Experiment
    metrics: tuple[Metric, ...]
    """Those that were compared."""
    runs: pd.DataFrame
    """A row for each run: arm, replication, seed, a column for each metric, and error."""
    effects: pd.DataFrame
    """A row for each arm and metric: baseline, difference, low, high, significant and more."""
    wanted: float | None
    """Under a target precision, the replications that the pilot asked for."""
    designs: dict[str, Design]
    horizon: Horizon
    """What was lengthened, and the cautions on each arm's site."""
    controls: Values | None = None
    """The control variates: a row for each replication, and no columns if none were used."""
    setting_effects: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each plausible setting, arm and metric. Empty if the base is the only setting."""
    setting_runs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """As `runs`, for the settings other than the base."""
    setting_designs: tuple[dict[str, Design], ...] = ()

    @property
    def settings(self) -> pd.DataFrame:
        """A row for each plausible setting, with what differs between them. 0 is the base."""
        settings = self.experiment.doubt.settings
        return settings_table(settings) if settings else pd.DataFrame()

    @property
    def replications(self) -> int:
        return len(self.runs) // len(self.designs)

    @property
    def failures(self) -> pd.DataFrame:
        """The arm, replication, seed and error of each run that failed."""
        return self.runs.loc[self.runs["error"].notna(), ["arm", "replication", "seed", "error"]]

    def effect(self, arm: str, metric: str) -> pd.Series:
        """One row of `effects`."""
        return self.effects.set_index(["arm", "metric"]).loc[arm, metric]

    def replay(self, arm: str, replication: int, setting: int = 0, **options: Any) -> "site.Run":
        """One run again, in full. `options` are `simulate`'s, such as `engine`."""
        seed = replay_seed(self.experiment, arm, replication, setting)
        return [self.designs, *self.setting_designs][setting][arm].simulate(seed, **options)

    @property
    def findings(self) -> list[str]:
        """The leading arm, its effect and its costs, in at most five sentences."""
        return findings.findings(self)

    @property
    def cautions(self) -> list[str]:
        """What limits the trust that the findings deserve."""
        return cautions.cautions(self)

    @property
    def title(self) -> str:
        return self.experiment.description or f"The experiment {self.experiment.name}"

    @property
    def subtitle(self) -> str:
        others = len(self.experiment.doubt.others)
        each = self.experiment.replications_elsewhere(self.replications)
        more = f" and {each:,} at each of {words.count(others, 'other setting')}" if others else ""
        return (
            f"{words.count(len(self.designs) - 1, 'arm')} against the baseline, "
            f"{self.replications:,} paired replications{more}, seed {self.experiment.seed}"
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"effects": self.effects, "metrics": self.runs}
        if self.experiment.doubt.settings:
            tables["settings"], tables["setting_effects"] = self.settings, self.setting_effects
            tables["setting_metrics"] = self.setting_runs
        return tables

    @property
    def summary(self) -> pd.DataFrame:
        return effects_in_words(self)

    def details(self) -> dict[str, Any]:
        names = ("replications", "effects", "failures")
        details = {name: getattr(self, name) for name in names}
        if self.experiment.doubt.settings:
            details |= {"settings": self.settings, "setting_effects": self.setting_effects}
        details["lengthened"] = self.horizon.values
        return {"experiment": self.experiment.name, "seed": self.experiment.seed, **details}


def effects_in_words(result: ExperimentResult) -> pd.DataFrame:
    """The table of effects as a reader wants it, with each metric in its own unit."""
    metrics = {metric.name: metric for metric in result.metrics}
    rows, adjusted = [], "control_gain" in result.effects
    for row in result.effects.itertuples():
        metric, gain = metrics[row.metric], row.pairing_gain
        change = signed(step(metric, row.difference), row.difference)
        ends = f"{step(metric, row.low)} to {step(metric, row.high)}"
        rows.append(
            {
                "arm": row.arm,
                "metric": row.metric + ("†" if metric.selected else ""),
                "baseline": level(metric, row.baseline),
                "effect": change + step_unit(metric) if row.pairs else words.MISSING,
                "in percent": signed(words.percent(row.relative), row.relative),
                "95% interval": ends if row.pairs > 1 else words.MISSING,
                "clear": row.significant,
                **(_doubt_in_words(metric, row) if "depends" in result.effects else {}),
                "gain": "exact" if math.isinf(gain) else words.number(gain, 2),
                **({"controls": words.number(row.control_gain, 2)} if adjusted else {}),
                "pairs": row.pairs,
            }
        )
    table = pd.DataFrame(rows)
    return table.drop(columns="pairs") if (table["pairs"] == result.replications).all() else table


def _doubt_in_words(metric: Metric, row: Any) -> dict[str, str]:
    ends = f"{step(metric, row.doubt_low)} to {step(metric, row.doubt_high)}"
    return {
        "with doubt": ends if row.settings else words.MISSING,
        "better": chance_text(row.chance_better if row.doubt_low or row.doubt_high else math.nan),
        "depends": "sign" if row.flips else "size" if row.depends else "",
    }


def seeds_at(experiment: Experiment, setting: int, count: int) -> Sequence[int]:
    """The seeds of a setting's first replications. No two settings share any."""
    if setting:
        return replication_seeds(experiment.seed, count, f"setting {setting}")
    return replication_seeds(experiment.seed, count)


def replay_seed(experiment: Experiment, arm: str, replication: int, setting: int = 0) -> int:
    """The seed of one run of an experiment."""
    if arm not in experiment.scenarios(setting):
        raise InputError(f"There is no arm {arm!r}. {suggest(arm, experiment.arms, 'arms')}")
    if replication < 0:
        raise InputError(f"Replications count from 0, so there is no {replication}.")
    return seeds_at(experiment, setting, replication + 1)[-1]
