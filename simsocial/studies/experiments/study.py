"""What-if experiments: every arm against the baseline, on the same seeds."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.metrics import Metric, choose, for_sites, with_standard
from simsocial.results.repeating import repeatable
from simsocial.running.designs import Design
from simsocial.running.inputs import Named
from simsocial.running.runner import Runner
from simsocial.running.runs import Runs, runs_table
from simsocial.running.study import Options, Study
from simsocial.scenario.experiment import Experiment, ExperimentSource, load_experiment
from simsocial.scenario.experiment_schema import BASELINE, Precision
from simsocial.scenario.ranges import ranges_to_data
from simsocial.scenario.units import plain
from simsocial.studies.effects import (
    LEVEL,
    Effect,
    Values,
    controlled_effect,
    controlled_pairs_needed,
    holm,
    paired_effect,
)
from simsocial.studies.experiments.dependence import with_doubt
from simsocial.studies.experiments.result import ExperimentResult, seeds_at
from simsocial.studies.horizon import Horizon, settle
from simsocial.studies.regression import LEAST_RUNS
from simsocial.studies.wording import relative


@repeatable("experiment")
def run_experiment(
    experiment: ExperimentSource,
    overrides: Mapping[str, Any] | None = None,
    *,
    metrics: Iterable[Named] | None = None,
    replications: int | None = None,
    seed: int | None = None,
    uncertain: Mapping[str, Any] | None = None,
    alternatives: bool | None = None,
    **options: Unpack[Options],
) -> ExperimentResult:
    """Run an experiment: a bundled name, a YAML file, a mapping of its keys, or a stored result.

    `overrides` are scenario keys for every arm. `metrics`, `replications` and `seed` replace the
    experiment's own. The `options` are those of every study, such as `workers`, `cluster`,
    `network` and `out`: see `simsocial.running.Options`. The folder `out` gets a report too if
    `report` is `simsocial.report.experiment_page`.

    The arms are compared again under the base's other plausible settings, unless `alternatives` is
    False, and over the ranges in `uncertain`, such as `{"users.novelty_half_life": "6h to 2d"}`.

    If the warm-up or the lifetime would decide the answer, and the experiment does not set it, it
    is lengthened in every arm. The result's cautions say so.
    """
    study = Study("experiment", **options)
    keys = dict(
        replications=replications, seed=seed, uncertain=uncertain, alternatives=alternatives
    )
    experiment = _load(experiment, overrides, keys)
    study.name = study.name or experiment.name
    experiment = dataclasses.replace(experiment, name=study.name)
    experiment.check_levers(network_given=options.get("network") is not None)
    plan, compared = experiment.plan, compared_metrics(study, experiment, metrics)
    designs, *others = _designs(study, experiment)
    named = {f"{arm}@{n}": each[arm] for n, each in enumerate(others, 1) for arm in each}
    with study.asked(
        {"experiment": keys_of(experiment) | {"metrics": compared}},
        counts={"replications": plan.most_replications},
        free=["experiment"],
        arms=named | designs,
        seed=experiment.seed,
    ):
        result = compare_arms(study, *settled(study, experiment), compared)
        return study.finish(result, {"replications": result.replications})


def compare_arms(
    runner: Runner, experiment: Experiment, horizon: Horizon, compared: tuple[Metric, ...]
) -> ExperimentResult:
    """The result of an experiment that is `settled`."""
    designs, *others = _designs(runner, experiment)
    controls_of = _controls(runner, experiment, designs[BASELINE])
    runs, wanted = _replicate(runner, experiment, designs, with_standard(compared), controls_of)
    controls = controls_of(len(runs[BASELINE]))
    result = ExperimentResult(
        experiment=experiment,
        metrics=compared,
        runs=runs_table(runs),
        effects=effects_table(runs, compared, experiment.plan.precision, controls),
        wanted=wanted,
        designs=designs,
        horizon=horizon,
        controls=controls,
    )
    return _with_other_settings(runner, result, others) if others else result


def settled(runner: Runner, experiment: Experiment) -> tuple[Experiment, Horizon]:
    """An experiment with the warm-up and the lifetime that its arms need.

    Settings that fit the same record take the base's. Other sites and ranges get their own.
    """
    seed, free, doubt = experiment.seed, experiment.free_keys, experiment.doubt
    horizon = settle(runner, experiment.scenarios(), seed, free)
    values = [horizon.values]
    if doubt.sites or doubt.ranges:
        others = [settle(runner, each.scenarios, seed, free) for each in doubt.others]
        values += [each.values for each in others]
        horizon = horizon._replace(cautions=[*horizon.cautions, *_further(horizon, others)])
    return experiment.with_values(*values) if any(values) else experiment, horizon


def _further(base: Horizon, others: list[Horizon]) -> list[str]:
    """The cautions of the setting that has most which the base lacks."""

    def gist(text: str) -> str:
        return re.sub(r"[\d,.]", "", text)

    said = set(map(gist, base.cautions))
    new = [[text for text in each.cautions if gist(text) not in said] for each in others]
    most = max(new, key=len, default=[])
    return [f"In setting {new.index(most) + 1}: {text}" for text in most]


def _designs(runner: Runner, experiment: Experiment) -> list[dict[str, Design]]:
    """Each arm's design at each setting, the base first."""
    return [
        {name: runner.inputs.design(arm) for name, arm in experiment.scenarios(setting).items()}
        for setting in range(1 + len(experiment.doubt.others))
    ]


def _with_other_settings(
    runner: Runner, result: ExperimentResult, designs: list[dict[str, Design]]
) -> ExperimentResult:
    experiment, metrics = result.experiment, with_standard(result.metrics)
    count = experiment.replications_elsewhere(result.replications)
    runs = [
        runner.run(
            arms, seeds_at(experiment, n, count), metrics, stage=f"setting {n} of {len(designs)}"
        )
        for n, arms in enumerate(designs, 1)
    ]
    effects, by_setting = with_doubt(result.effects, runs, result.metrics, experiment.doubt)
    tables = {number: runs_table(each) for number, each in enumerate(runs, 1)}
    return dataclasses.replace(
        result,
        effects=effects,
        setting_effects=by_setting,
        setting_runs=pd.concat(tables, names=["setting"]).reset_index(0).reset_index(drop=True),
        setting_designs=tuple(designs),
    )


def _controls(runner: Runner, experiment: Experiment, baseline: Design) -> Callable[[int], Values]:
    """A function that gives the control variates of so many first replications, if any are used."""
    if not experiment.plan.controls or experiment.plan.most_replications < LEAST_RUNS:
        return lambda count: np.empty((count, 0))
    from simsocial.studies.experiments.controls import Controls  # which loads the simulator

    controls = Controls(baseline)
    return lambda count: controls.of(seeds_at(experiment, 0, count), runner.progress)


def effects_table(
    runs: Mapping[str, Runs],
    compared: tuple[Metric, ...],
    precision: Precision | None,
    controls: Values | None = None,
) -> pd.DataFrame:
    """A row for each arm and metric. Holm's correction takes all the rows as one family."""
    rows, baseline = [], runs[BASELINE]
    for arm, each in list(runs.items())[1:]:
        for metric in compared:
            before, after = baseline[metric.name], each[metric.name]
            pilot = precision.pilot if precision and precision.metric == metric.name else None
            plain = paired_effect(before, after, pilot)
            effect = controlled_effect(before, after, controls, pilot)
            rows.append(
                {
                    "arm": arm,
                    "metric": metric.name,
                    **effect._asdict(),
                    "undefined_in_baseline": np.isnan(before).sum() - len(baseline.failures),
                    "undefined_in_arm": np.isnan(after).sum() - len(each.failures),
                    "population": metric.population,
                    "different_stories": metric.selected,
                    **(_saving(plain, effect) if controls is not None and controls.size else {}),
                }
            )
    table = pd.DataFrame(rows)
    adjusted = holm(table["p"].to_numpy())
    table.insert(7, "p_holm", adjusted)
    table.insert(8, "significant", adjusted < 1 - LEVEL)
    table["relative"] = list(map(relative, table["difference"], table["baseline"]))
    return table


def _saving(plain: Effect, adjusted: Effect) -> dict[str, float]:
    width = adjusted.high - adjusted.low
    gain = ((plain.high - plain.low) / width) ** 2 if width > 0 else math.nan
    return {"plain_difference": plain.difference, "control_gain": gain}


def _load(
    source: ExperimentSource, overrides: Mapping[str, Any] | None, keys: dict[str, Any]
) -> Experiment:
    if not isinstance(source, Experiment):
        return load_experiment(source, overrides, **keys)
    if overrides or any(value is not None for value in keys.values()):
        raise InputError("This experiment is already loaded. Give its changes to load_experiment.")
    return source


def keys_of(experiment: Experiment) -> dict[str, Any]:
    """The keys of a file for this experiment, with its base resolved."""
    named = ("description", "arms", "sweep", "replications", "precision", "controls")
    keys = {name: getattr(experiment.plan, name) for name in named}
    keys["lengthen"] = experiment.free_keys  # which a resolved base can no longer show
    if (doubt := experiment.doubt).settings:
        keys |= {"uncertain": ranges_to_data(doubt.ranges), "draws": experiment.plan.draws}
        keys |= {"sites": doubt.sites, "alternatives": doubt.alternatives}
    return plain(keys | {"base": experiment.arms[BASELINE].scenario, "seed": experiment.seed})


def compared_metrics(
    runner: Runner, experiment: Experiment, metrics: Iterable[Named] | None
) -> tuple[Metric, ...]:
    """The metrics to compare. The one that must be precise is among them, and leads by default."""
    plan = experiment.plan
    metrics = plan.metrics if metrics is None else metrics
    listed = None if metrics is None else runner.inputs.metrics(metrics)
    chosen = for_sites(listed, experiment.scenarios().values())
    if plan.precision is None:
        return chosen
    target = {each.name: each for each in chosen}.get(plan.precision.metric, plan.precision.metric)
    return choose([target, *chosen] if metrics is None else [*chosen, target])


def _replicate(
    runner: Runner,
    experiment: Experiment,
    designs: dict[str, Design],
    metrics: tuple[Metric, ...],
    controls_of: Callable[[int], Values],
) -> tuple[dict[str, Runs], float | None]:
    """Each arm's runs, and under a target precision the number that the pilot asked for."""
    precision, most = experiment.plan.precision, experiment.plan.most_replications
    seeds = seeds_at(experiment, 0, most)
    if precision is None:
        return runner.run(designs, seeds, metrics), None
    pilot = runner.run(designs, seeds[: precision.pilot], metrics, stage="running the pilot")
    baseline, *arms = (each[precision.metric] for each in pilot.values())
    wanted = max(
        controlled_pairs_needed(arm - baseline, precision.within, controls_of, most) for arm in arms
    )
    rest = runner.run(designs, seeds[precision.pilot : math.ceil(min(wanted, most))], metrics)
    return {arm: runs.followed_by(rest[arm]) for arm, runs in pilot.items()}, wanted
