"""Looking at an experiment before it has ended."""

import numpy as np
import pandas as pd
import pytest

from simsocial.metrics import STANDARD
from simsocial.running import Runner
from simsocial.running.jobs import Outcome
from simsocial.running.runs import Runs
from simsocial.scenario.experiment import load_experiment
from simsocial.studies import run_experiment
from simsocial.studies.experiments.live import follow, run_ahead
from simsocial.studies.experiments.looks import EARLY_ALARMS, Look, early_effects, early_looks
from simsocial.studies.experiments.study import effects_table
from simsocial.studies.horizon import Horizon
from tests.explorer.sites import VOTES

METRICS, PAIRS = STANDARD[:3], 20
NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "few values": lambda rng, shape: rng.integers(0, 2, shape) * rng.normal(1, 0.001, shape),
}


def runs_of(numbers, pairs):
    """From numbers by arm, replication and metric."""
    runs = {arm: Runs(range(pairs), [it.name for it in METRICS]) for arm in ("baseline", "new")}
    for each, rows in zip(runs.values(), numbers, strict=True):
        for row in range(pairs):
            each.enter(row, Outcome(rows[row], {}))
    return runs


def looks_at(numbers):
    return [early_effects(runs_of(numbers, pairs), METRICS, PAIRS) for pairs in early_looks(PAIRS)]


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISE)
def test_looking_early_raises_hardly_any_false_alarms(noise):
    rng, studies, counts = np.random.default_rng(1), 400, []
    for _ in range(studies):
        numbers = NOISE[noise](rng, (2, PAIRS, len(METRICS)))
        looks = looks_at(numbers)
        last = effects_table(runs_of(numbers, PAIRS), METRICS, None)["significant"].any()
        early = any(look["significant"].any() for look in looks)
        plain = any((look["p_holm"] < 0.05).any() for look in looks)
        missed = any(look.at[0, "low"] > 0 or look.at[0, "high"] < 0 for look in looks)
        counts.append([early, early or last, plain or last, missed])
    early, ever, plain, missed = np.mean(counts, axis=0)

    def most(rate):
        return rate + 3 * np.sqrt(rate * (1 - rate) / studies)

    assert early <= most(EARLY_ALARMS)
    assert ever <= most(0.05)
    if noise == "normal":
        assert missed <= most(0.05)
        assert plain > most(0.05)  # so the test can fail


def test_a_real_effect_is_clear_before_the_end_and_its_interval_narrows():
    numbers = np.random.default_rng(1).normal(size=(2, PAIRS, len(METRICS)))
    numbers[1, :, 0] += 10
    rows = pd.DataFrame([look.iloc[0] for look in looks_at(numbers)])
    assert rows["significant"].tolist() == [False, False, True, True, True]
    widths = (rows["high"] - rows["low"]).to_numpy()
    assert widths[-1] < widths[1] < widths[0]


def test_a_few_equal_differences_are_no_certainty():
    numbers = np.zeros((2, PAIRS, len(METRICS)))
    numbers[1] += 1
    assert effects_table(runs_of(numbers, 2), METRICS, None)["significant"].all()
    for look in looks_at(numbers):
        assert not look["significant"].any()
        assert look["low"].isna().all()


@pytest.mark.parametrize(
    ("shift", "opening"), [(0, "Too early to be sure"), (-10, "Already clear: “new” lowers")]
)
def test_a_look_states_a_direction_only_if_it_is_clear(shift, opening):
    numbers = np.random.default_rng(1).normal(50, size=(2, PAIRS, len(METRICS)))
    numbers[1, :, 0] += shift
    experiment = load_experiment({"base": "digg-2006", "arms": {"new": {VOTES: 60}}})
    assert Look(experiment, METRICS, 16, looks_at(numbers)[-1]).findings[0].startswith(opening)


@pytest.mark.slow
def test_the_last_stage_is_the_ordinary_result_and_running_ahead_saves_the_baseline(site_file):
    keys = {"base": str(site_file), "arms": {"new": {VOTES: 9}}, "replications": PAIRS}
    experiment = load_experiment(keys | {"uncertain": {"users.visit_rate": [30, 50]}})
    with Runner(workers=1) as runner:
        stages = list(follow(runner, experiment))
    assert [it.replications for it in stages if isinstance(it, Look)] == early_looks(PAIRS)
    assert isinstance(stages[1], Horizon)
    assert "depends" not in stages[-2].effects
    whole = run_experiment(experiment, workers=1)
    pd.testing.assert_frame_equal(stages[-1].effects, whole.effects, check_exact=True)
    assert (stages[-1].findings, stages[-1].cautions) == (whole.findings, whole.cautions)

    steady = load_experiment(keys | {"uncertain": {"users.visit_rate": [30, 50]}, "lengthen": []})
    with Runner(workers=1) as runner:
        list(run_ahead(runner, steady))
        ahead = runner.computed
        list(follow(runner, steady))
        assert runner.computed == 2 * ahead > 2 * PAIRS
