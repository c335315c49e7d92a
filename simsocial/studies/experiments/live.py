"""An experiment that says where it stands while it runs."""

from collections.abc import Iterator
from dataclasses import replace

from simsocial.metrics import with_standard
from simsocial.running.runner import Runner
from simsocial.scenario.experiment import Experiment
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.scenario.experiment_settings import Doubt
from simsocial.studies.experiments.looks import Look, early_effects, early_looks
from simsocial.studies.experiments.result import ExperimentResult, seeds_at
from simsocial.studies.experiments.study import compare_arms, compared_metrics, settled
from simsocial.studies.horizon import Horizon


def follow(runner: Runner, experiment: Experiment) -> Iterator[Look | Horizon | ExperimentResult]:
    """Run an experiment that has a fixed number of replications, and yield each stage of it.

    The first look does not wait for the arms' trial runs: it takes the horizon that the baseline
    needs, and is too early to call anything clear. Then come the horizon, the other looks, the
    result for the base alone if the experiment has other settings, and what `run_experiment` gives.
    """
    compared = compared_metrics(runner, experiment, None)
    base, most = replace(experiment, doubt=Doubt()), experiment.plan.most_replications

    def look(at: Experiment, pairs: int) -> Look:
        runs = runner.run(at.scenarios(), seeds_at(at, 0, pairs), with_standard(compared))
        return Look(at, compared, pairs, early_effects(runs, compared, most))

    for pairs in early_looks(most)[:1]:
        yield look(base.with_values(settled(runner, baseline_of(base))[1].values), pairs)
    base, horizon = settled(runner, base)
    yield horizon
    for pairs in early_looks(most)[1:]:
        yield look(base, pairs)
    yield compare_arms(runner, base, horizon, compared)
    if experiment.doubt.settings:
        yield compare_arms(runner, *settled(runner, experiment), compared)


def run_ahead(runner: Runner, experiment: Experiment) -> Iterator[Horizon]:
    """Yield the baseline's horizon, and then make its runs, for arms that are yet to be chosen."""
    base, horizon = settled(runner, baseline_of(replace(experiment, doubt=Doubt())))
    yield horizon
    metrics = with_standard(compared_metrics(runner, experiment, None))
    most = experiment.plan.most_replications
    runner.run(base.scenarios(), seeds_at(base, 0, most), metrics)
    everywhere, _ = settled(runner, baseline_of(experiment))
    for setting in range(1, len(experiment.doubt.settings)):
        seeds = seeds_at(base, setting, experiment.replications_elsewhere(most))
        runner.run(everywhere.scenarios(setting), seeds, metrics)


def baseline_of(experiment: Experiment) -> Experiment:
    """An experiment without its other arms."""
    base, *others = experiment.doubt.settings or [None]
    others = [it._replace(scenarios={BASELINE: it.scenarios[BASELINE]}) for it in others if it]
    doubt = experiment.doubt._replace(settings=(base, *others) if base else ())
    return replace(experiment, arms={BASELINE: experiment.arms[BASELINE]}, doubt=doubt)
