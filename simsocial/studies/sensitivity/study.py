"""A sensitivity analysis: run the site all over the ranges, and split what varies among keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simsocial import site
from simsocial.errors import InputError
from simsocial.metrics import Metric, choose, for_sites, with_standard
from simsocial.results.repeating import repeatable
from simsocial.running.designs import Design, Seed
from simsocial.running.fingerprints import fingerprint
from simsocial.running.inputs import Named
from simsocial.running.runs import replication_seeds
from simsocial.running.study import Options, Study
from simsocial.scenario import Scenario
from simsocial.scenario.mistakes import refusal
from simsocial.scenario.sensitivity import Sensitivity, load_sensitivity
from simsocial.scenario.variation import Source
from simsocial.streams import key_for
from simsocial.studies.effects import Values
from simsocial.studies.horizon import settle
from simsocial.studies.sensitivity import indices, tables
from simsocial.studies.sensitivity.result import SensitivityResult
from simsocial.studies.variation import cells


@dataclass(frozen=True, eq=False)
class _Shifted(Design):
    """A design on later seeds than it is given, so that one round has other seeds at each point."""

    shift: int

    def simulate(self, seed: Seed, **options: Any) -> "site.Run":
        assert isinstance(seed, int)
        return super().simulate(seed + self.shift, **options)


@repeatable("sensitivity")
def study_sensitivity(
    analysis: Source,
    overrides: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Any] | None = None,
    effect: Mapping[str, Any] | None = None,
    metrics: Iterable[Named] | None = None,
    method: str | None = None,
    samples: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> SensitivityResult:
    """Find which keys decide some metrics. Give a file, a mapping or a stored result.

    A scenario will do too, with `vary`. With `effect`, which is some scenario keys and values, the
    keys explain the effect of that change. `overrides` are scenario keys for every run, and the
    other arguments replace the file's own. The `options` are those of every study: see
    `simsocial.running.Options`. The report is `simsocial.report.sensitivity_page`.
    """
    study = Study("sensitivity", **options)
    keys = dict(vary=vary, effect=effect, method=method, samples=samples, seed=seed)
    loaded = load_sensitivity(analysis, overrides, **keys)
    loaded.check_levers(network_given=options.get("network") is not None)
    plan, reported = loaded.plan, _metrics(study, loaded, metrics)
    stored = {key: value for key, value in loaded.keys().items() if key != "samples"}
    counts = {"samples": plan.chosen_samples}
    arguments = {"analysis": stored, "metrics": reported, **counts}
    arms = {name: study.inputs.design(each) for name, each in loaded.corners().items()}
    with study.asked(arguments, counts=counts, free=["metrics"], arms=arms, seed=loaded.seed):
        horizon = settle(study, loaded.corners(), loaded.seed, loaded.free_keys)
        loaded = loaded.with_values(horizon.values)
        seed = key_for(loaded.seed, "sensitivity") % 2**32
        shares = indices.points(len(plan.vary), plan.chosen_samples, seed, plan.sobol)
        runs = _run(study, loaded, shares, reported)
        outputs = {each.name: _outputs(runs, each, shares, plan.effect) for each in reported}
        result = SensitivityResult(
            analysis=loaded,
            metrics=reported,
            indices=tables.indices_table(loaded, shares, outputs, seed),
            curves=tables.curves_table(loaded, shares, outputs),
            overall=tables.overall_table(loaded, outputs),
            runs=runs,
            site_cautions=horizon.cautions,
        )
        return study.finish(result)


def _metrics(
    study: Study, analysis: Sensitivity, given: Iterable[Named] | None
) -> tuple[Metric, ...]:
    """Those that were named, or else the site's leading metric and mean votes."""
    if (named := analysis.plan.metrics if given is None else given) is not None:
        return study.inputs.metrics(named)
    return choose([for_sites(None, analysis.sides({}).values())[0], "mean_votes"])


def _run(
    study: Study, analysis: Sensitivity, shares: Values, metrics: tuple[Metric, ...]
) -> pd.DataFrame:
    """A row for each run, in the order of samples, points, sides and seeds."""
    samples, points, inputs = shares.shape
    shifts = indices.first_seeds(samples, inputs, analysis.plan.sobol)
    seeds = replication_seeds(analysis.seed, 2, "sensitivity")
    designs, labels = {}, []
    for sample, point in np.ndindex(samples, points):
        study.progress("laying out the points", sample, samples)
        values, shift = analysis.values(shares[sample, point]), int(shifts[sample, point])
        for side, scenario in _sides(analysis, values).items():
            design = study.inputs.design(scenario)
            key = fingerprint([design.fingerprint, shift])
            name = f"sample {sample}, point {point}, {side}"
            designs[name] = _Shifted(design.scenario, design.links, key, shift)
            where = {"sample": sample, "point": point, "arm": side}
            labels += [
                {**where, "seed": seed + shift, **cells(analysis.ranges, values)} for seed in seeds
            ]
    runs = study.run(designs, seeds, with_standard(metrics)).values()
    failures = [each.failures.get(row) for each in runs for row in range(len(seeds))]
    return pd.DataFrame(labels).assign(
        **{it.name: np.concatenate([each[it.name] for each in runs]) for it in metrics},
        error=pd.array([each.error if each else None for each in failures], "string"),
    )


def _sides(analysis: Sensitivity, values: Mapping[str, Any]) -> dict[str, Scenario]:
    try:
        return analysis.sides(values)
    except InputError as error:
        cause = f"the ranges allow values that cannot stand together. Narrow them. {error}"
        raise refusal(analysis.where(("vary",)), cause) from None


def _outputs(runs: pd.DataFrame, metric: Metric, shares: Values, effect: Any) -> Values:
    """The metric, or the effect on it, by sample, point and seed."""
    sides = runs[metric.name].to_numpy().reshape(*shares.shape[:2], -1, 2)
    return sides[:, :, 1] - sides[:, :, 0] if effect else sides[:, :, 0]
