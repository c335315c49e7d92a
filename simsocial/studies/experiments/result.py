"""The result of an experiment, and its answer in sentences."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simsocial import site, words
from simsocial.errors import InputError
from simsocial.scenario.experiment import Experiment
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.mistakes import suggest
from simsocial.studies.metrics import Metric
from simsocial.studies.running.designs import Design
from simsocial.studies.running.replication import replication_seeds
from simsocial.studies.wording import (
    amount,
    as_html,
    as_text,
    capital,
    failure_cautions,
    level,
    some,
    step,
    step_unit,
)

FEW_ARMS = 4  # with more, the answer goes metric by metric and not arm by arm
LEADING_METRICS = 4
FEW_PAIRS = 10


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResult:
    """What an experiment found."""

    experiment: Experiment
    metrics: tuple[Metric, ...]
    """Those that were compared."""
    runs: pd.DataFrame
    """A row for each run: arm, replication, seed, a column for each metric, and error."""
    effects: pd.DataFrame
    """A row for each arm and metric: baseline, difference, low, high, significant and more."""
    wanted: float | None
    """Under a target precision, the replications that the pilot asked for."""
    computed: int
    reused: int
    """How many runs were found saved, and so were not computed."""
    trace: str
    """The traceback of a failed run, if there is one."""
    designs: dict[str, Design]
    path: Path | None = None
    """The folder that holds the result, if it was saved."""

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

    def replay(self, arm: str, replication: int, **options: Any) -> "site.Run":
        """One run again, in full. `options` are `simulate`'s, such as `engine`."""
        seed = replay_seed(self.experiment, arm, replication)
        return self.designs[arm].simulate(seed, **options)

    @property
    def findings(self) -> list[str]:
        """The answer. An effect is stated only if it stands after Holm's correction."""
        if len(self.designs) - 1 <= FEW_ARMS and not self.experiment.plan.sweep:
            arms = list(self.designs)[1:]
            answers = [_on_arm(self, arm) for arm in arms]
            answers += filter(None, (_on_other_metrics(self, arm) for arm in arms))
        else:
            answers = [_on_metric(self, metric) for metric in self.metrics[:LEADING_METRICS]]
        return [*answers, *_on_precision(self), *_on_pairing(self)]

    @property
    def cautions(self) -> list[str]:
        """What limits the trust that the findings deserve."""
        failed = (
            (f"{run.arm}:{run.replication} (seed {run.seed})", run.error)
            for run in self.failures.itertuples()
        )
        return [
            *failure_cautions(failed, len(self.runs), "their pairs are left out"),
            *_on_cap(self),
            *_on_undefined(self),
            *_on_selection(self),
            *_on_few_pairs(self),
        ]

    def to_data(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = (
            "replications",
            "computed",
            "reused",
            "findings",
            "cautions",
            "effects",
            "failures",
        )
        return {
            "experiment": self.experiment.name,
            "seed": self.experiment.seed,
            **{name: getattr(self, name) for name in names},
            "out": self.path,
        }

    def __repr__(self) -> str:
        return as_text([*self.findings, *self.cautions])

    def _repr_html_(self) -> str:
        shown = ["arm", "metric", "baseline", "difference", "low", "high", "significant"]
        return as_html([*self.findings, *self.cautions], self.effects[[*shown, "pairing_gain"]])


def replay_seed(experiment: Experiment, arm: str, replication: int) -> int:
    """The seed of one run of an experiment."""
    if arm not in experiment.arms:
        raise InputError(f"There is no arm {arm!r}. {suggest(arm, experiment.arms, 'arms')}")
    if replication < 0:
        raise InputError(f"Replications count from 0, so there is no {replication}.")
    return replication_seeds(experiment.seed, replication + 1)[-1]


def _rows(result: ExperimentResult, effects: pd.DataFrame) -> list[tuple[Metric, Any]]:
    by_name = {metric.name: metric for metric in result.metrics}
    return [(by_name[row.metric], row) for row in effects.itertuples()]


def _named(metric: Metric) -> str:
    return metric.label + ("†" if metric.selected else "")


def _interval(metric: Metric, row: Any) -> str:
    """The effect with its sign and its interval, as in: +1.8 points, 95% interval 1.7 to 1.9."""
    sign = "+" if row.difference > 0 else ""
    return (
        f"{sign}{step(metric, row.difference)}{step_unit(metric)}, "
        f"95% interval {step(metric, row.low)} to {step(metric, row.high)}"
    )


def _from_to(metric: Metric, row: Any) -> str:
    """A metric's two levels, with digits enough to tell them apart."""
    before, after = row.baseline, row.baseline + row.difference
    digits = next(
        (n for n in range(3, 7) if level(metric, before, n) != level(metric, after, n)), 3
    )
    ends = level(metric, before, digits), amount(metric, after, digits)
    return f"{_named(metric)} from {ends[0]} to {ends[1]}"


def _effects_of(result: ExperimentResult, arm: str) -> tuple[list[tuple[Metric, Any]], bool]:
    """An arm's effect on each metric, and whether any pair of its runs differs at all."""
    effects = result.effects[result.effects["arm"] == arm]
    return _rows(result, effects), bool(effects["changed_pairs"].any())


def _on_arm(result: ExperimentResult, arm: str) -> str:
    ((metric, row), *_), changed = _effects_of(result, arm)
    if row.pairs < 2:
        return f"“{arm}” has too few pairs of runs that define {_named(metric)} to judge it."
    if not changed:
        return f"“{arm}” changes none of the metrics, in any pair of runs."
    if not row.significant:
        why = "" if row.low <= 0 <= row.high else ", once Holm's correction is made"
        return f"“{arm}” has no clear effect on {_named(metric)} ({_interval(metric, row)}){why}."
    verb = "raises" if row.difference > 0 else "lowers"
    return f"“{arm}” {verb} {_from_to(metric, row)} ({_interval(metric, row)})."


def _on_other_metrics(result: ExperimentResult, arm: str) -> str:
    (_, *others), changed = _effects_of(result, arm)
    clear = [(metric, row) for metric, row in others if row.significant]
    unclear = [_named(metric) for metric, row in others if not row.significant and row.pairs > 1]
    clauses = {
        "raises": some([_from_to(metric, row) for metric, row in clear if row.difference > 0]),
        "lowers": some([_from_to(metric, row) for metric, row in clear if row.difference < 0]),
        "has no clear effect on": some(unclear, "or"),
    }
    said = ". It ".join(f"{verb} {what}" for verb, what in clauses.items() if what)
    return f"As for the rest, “{arm}” {said}." if said and changed else ""


def _on_metric(result: ExperimentResult, metric: Metric) -> str:
    effects = result.effects[result.effects["metric"] == metric.name].dropna(subset="low")
    if effects.empty:
        return f"Too few pairs of runs define {_named(metric)} to judge it."
    clear = effects[effects["significant"]].sort_values("difference")
    baseline = amount(metric, result.runs.loc[result.runs["arm"] == BASELINE, metric.name].mean())
    opening = f"{capital(_named(metric))} is {baseline} in the baseline."
    if clear.empty:
        return f"{opening} No arm clearly changes it."
    ends = [("raises", clear[clear["difference"] > 0].tail(1))]
    ends += [("lowers", clear[clear["difference"] < 0].head(1))]
    return " ".join(
        [
            opening,
            *(
                f"“{row.arm}” {verb} it most, to {amount(metric, row.baseline + row.difference)} "
                f"({_interval(metric, row)})."
                for verb, end in ends
                for row in end.itertuples()
            ),
        ]
    )


def _target(result: ExperimentResult) -> str:
    precision = result.experiment.plan.precision
    assert precision
    metric = next(each for each in result.metrics if each.name == precision.metric)
    return f"±{step(metric, precision.within)}{step_unit(metric)} in {metric.label}"


def _on_precision(result: ExperimentResult) -> Iterator[str]:
    if result.wanted is not None and result.wanted <= result.replications:
        yield f"By the pilot, {_target(result)} takes {result.replications:,} replications."


def _on_cap(result: ExperimentResult) -> Iterator[str]:
    if result.wanted is not None and result.wanted > result.replications:
        asked = (
            f"the pilot asked for {words.number(result.wanted)} replications"
            if math.isfinite(result.wanted)
            else "the pilot could not say how many replications it takes"
        )
        yield (
            f"The target of {_target(result)} may be missed: {asked}, and the cap is "
            f"{result.replications:,}. Raising `precision.cap` computes only the new runs."
        )


def _on_pairing(result: ExperimentResult) -> Iterator[str]:
    metric = result.metrics[0]
    gains = result.effects.loc[result.effects["metric"] == metric.name, "pairing_gain"]
    gain = gains[np.isfinite(gains)].median()
    if gain >= 1.5:
        yield (
            f"Pairing saved {words.percent(1 - 1 / gain)} of the variance of the "
            f"{'typical ' if len(gains) > 1 else ''}effect on {metric.label}: independent runs "
            f"would need {words.number(gain, 2)} times the replications."
        )


def _on_undefined(result: ExperimentResult) -> Iterator[str]:
    completed = result.runs[result.runs["error"].isna()]
    counts = {metric.label: completed[metric.name].isna().sum() for metric in result.metrics}
    if undefined := [f"{label} in {count:,}" for label, count in counts.items() if count]:
        yield (
            f"Of {len(completed):,} runs, some leave a metric undefined: {some(undefined)}. "
            "An effect is taken over the pairs in which both runs define it."
        )


def _on_selection(result: ExperimentResult) -> Iterator[str]:
    if populations := sorted({metric.population for metric in result.metrics if metric.selected}):
        yield (
            f"A metric marked † compares different stories. The design decides what counts among "
            f"{words.listing(populations)}, so such an effect mixes a change in the stories "
            "with a change in which ones are counted."
        )


def _on_few_pairs(result: ExperimentResult) -> Iterator[str]:
    effects = result.effects
    rare = effects[effects["changed_pairs"].between(1, FEW_PAIRS // 2 - 1) & (effects["pairs"] > 1)]
    if result.replications < FEW_PAIRS:
        yield (
            f"With only {result.replications} replications, the intervals hold only if the "
            "differences are close to normal."
        )
    elif len(rare):
        labels = list(dict.fromkeys(metric.label for metric, _ in _rows(result, rare)))
        yield (
            f"In some arms only a handful of pairs differ at all in {some(labels)}. "
            "Those intervals are rough: raise the replications."
        )
