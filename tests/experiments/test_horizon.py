"""Studies lengthen a warm-up or a lifetime that would decide their answer, and say so."""

import math

import networkx as nx
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from simsocial import Scenario, load_scenario
from simsocial.cli import invoke
from simsocial.scenario.experiment import load_experiment
from simsocial.scenario.horizon import HORIZON, LIFETIME, WARMUP
from simsocial.studies import run_experiment, study_variance
from simsocial.studies.diagnosis import Diagnosis
from simsocial.studies.horizon import decide

# Stories stay at the top of a slow front list for days, and are closed after twelve hours.
SLOW = {
    "users": {"count": 20_000, "visit_rate": 30},
    "time": {"warmup": 12, "duration": 48},
    "network": {"density": 0},
    "stories": {"rate": 4, "lifetime": 12, "interest": {"mu": -3, "sigma": 1}},
    "interface": {"promotion": {"votes": 1}},
}


@pytest.fixture
def slow(write):
    arms = {"stricter": {"interface.promotion.votes": 4}}
    plan = {"base": str(write(SLOW, "site.yaml")), "arms": arms, "metrics": ["mean_votes"]}
    return plan | {"replications": 4}


def run(plan, *overrides, **options):
    return run_experiment(plan, *overrides, workers=1, **options)


def test_the_answer_is_that_of_a_far_longer_lifetime_and_not_of_the_bases(slow):
    result = run(slow)
    short, long = run(slow, {LIFETIME: 12}), run(slow, {LIFETIME: 400})
    found, cut, whole = (
        r.effect("stricter", "mean_votes")["difference"] for r in (result, short, long)
    )
    assert abs(found - whole) < abs(cut - whole) / 10
    lifetimes = {site.stories.lifetime for site in result.experiment.scenarios().values()}
    assert lifetimes == {result.horizon.values[LIFETIME]}
    assert "`stories.lifetime` was lengthened to" in result.cautions[0]
    assert not short.horizon.values and "The lifetime cuts stories short" in short.cautions[0]


def test_resuming_extending_repeating_and_replaying_keep_the_horizon(slow, write, tmp_path):
    out, file = tmp_path / "out", write(slow)
    first, longer = run(file, out=out), run(file, out=out, replications=6)
    assert (first.computed, longer.computed, longer.reused) == (8, 4, 8)
    again = run(out)
    assert_frame_equal(again.runs, longer.runs)
    assert again.cautions == longer.cautions and again.horizon == first.horizon
    assert invoke(["experiment", file, "--replay", "stricter:1", "--out", tmp_path / "one"]) == 0
    stories = pd.read_parquet(tmp_path / "one" / "stories.parquet").query("in_cohort")
    assert stories["votes"].mean() == pytest.approx(first.runs["mean_votes"].iloc[5])


def test_a_variance_study_lengthens_what_its_own_file_leaves_open(slow, write, tmp_path):
    keys = {"interface.promotion.votes": 4}
    options = {"worlds": 2, "blocks": 0, "workers": 1}
    assert not study_variance(slow["base"], keys, **options).horizon.values
    file = write({"extends": slow["base"], **keys}, "mine.yaml")
    result = study_variance(file, out=tmp_path / "out", **options)
    assert result.design.scenario.stories.lifetime == result.horizon.values[LIFETIME] > 12
    assert_frame_equal(study_variance(tmp_path / "out", workers=1).runs, result.runs)
    assert invoke(["variance", file, "--replay", "world:1", "--out", tmp_path / "one"]) == 0
    stories = pd.read_parquet(tmp_path / "one" / "stories.parquet").query("in_cohort")
    assert stories["votes"].tolist() == result.votes[1].tolist()


@pytest.mark.parametrize(
    ("keys", "free"),
    [
        ({}, HORIZON),
        ({"set": {"time": {"duration": 5}}}, HORIZON),
        ({"set": {"time": {"warmup": 5}}}, (LIFETIME,)),
        ({"arms": {"a": {LIFETIME: 50}}}, (WARMUP,)),
        ({"sweep": {"stories": {"lifetime": [50, 60]}}}, (WARMUP,)),
        ({"base": {"extends": "digg-2006", LIFETIME: 96}}, (WARMUP,)),
        ({"base": load_scenario("digg-2006", {WARMUP: 5})}, (LIFETIME,)),
        ({"lengthen": []}, ()),
        ({"base": Scenario().to_data(), "lengthen": HORIZON, "set": {WARMUP: 5}}, (LIFETIME,)),
    ],
)
def test_a_key_that_the_experiment_sets_is_kept(keys, free):
    assert load_experiment({"base": "digg-2006", "arms": {"a": {}}, **keys}).free_keys == free


def made_up(late, fill=0):
    """Trials whose lateness in each arm is a function of the lifetime in days. They are noted."""

    def trial(sites):
        days = {name: site.stories.lifetime / 24 for name, site in sites.items()}
        trial.made += days.items()
        return {name: Diagnosis(late[name](days[name]), math.nan, fill, 0, 0) for name in sites}

    trial.made = []
    return trial


def test_only_arms_that_are_cut_short_are_tried_again_and_one_that_never_settles_asks_nothing():
    trial = made_up(
        {"fine": lambda _: 0.015, "rare": lambda d: 1 / d**2, "shuffled": lambda _: 0.2}
    )
    horizon = decide(dict.fromkeys(["fine", "rare", "shuffled"], Scenario()), HORIZON, trial)
    assert horizon.values == {LIFETIME: 16 * 24}
    assert [days for name, days in trial.made if name != "shuffled"] == [4, 4, 8, 16]
    assert "because 4 days cut stories short in “rare”." in horizon.cautions[0]
    assert horizon.cautions[1].startswith("The lifetime cuts stories short in “shuffled”: 20%")


def test_a_warm_up_is_not_lengthened_past_a_timed_change():
    trial = made_up({"a": lambda _: 0}, fill=60)
    assert decide({"a": Scenario()}, HORIZON, trial).values == {WARMUP: 72}
    timed = load_scenario({"changes": [{"at": 50, "set": {"users.visit_rate": 1}}]})
    horizon = decide({"a": timed}, HORIZON, trial)
    assert not horizon.values and "need a `time.warmup` of 3 days" in horizon.cautions[0]


@pytest.mark.parametrize(("days", "values"), [(14, {WARMUP: 72}), (5, {})])
def test_a_weekly_cycle_keeps_its_warm_up_unless_the_cohort_is_whole_weeks(days, values):
    site = load_scenario({"users.cycle.weekend": 0.2, "time.duration": 24 * days})
    assert decide({"a": site}, HORIZON, made_up({"a": lambda _: 0}, fill=60)).values == values


def test_a_ranked_list_needs_a_warm_up_and_one_that_is_newest_first_does_not(slow):
    plan = slow | {"base": load_scenario(SLOW, {WARMUP: 0, "time.duration": 24, LIFETIME: 48})}
    plan |= {"lengthen": [WARMUP], "arms": {"longer": {"interface.page_size": 20}}}
    assert not run(plan).horizon.values
    plan["arms"] = {"voted": {"interface.ranking": "most_voted"}}
    plan["replications"] = 20
    found, none, ample = run(plan), run(plan, {WARMUP: 0}), run(plan, {WARMUP: 200})
    assert found.horizon.values == {WARMUP: 48}
    votes = [r.runs.query("arm == 'voted'")["mean_votes"] for r in (found, none, ample)]
    error = math.hypot(votes[0].sem(), votes[2].sem())
    assert abs(votes[0].mean() - votes[2].mean()) < 4 * error < votes[1].mean() - votes[2].mean()


def test_runaway_cascades_are_named_for_the_arm_that_has_them(plan):
    ten_fans = nx.fast_gnp_random_graph(2000, 0.005, seed=1, directed=True)
    plan["set"] = {"users.friends_rate": 1, "stories.interest": {"kind": "fixed", "value": 0.02}}
    plan["arms"] = {"keen fans": {"stories.fan_interest.factor": 10}}
    cautions = run(plan, network=ten_fans, replications=2).cautions
    assert any(
        text.startswith("Cascades run away through the network in “keen fans”:")
        for text in cautions
    )


def test_promotions_too_rare_for_one_trial_are_named_but_a_catalogue_is_not(plan):
    plan["arms"] = {"seldom": {"interface.promotion": {"kind": "best", "per_hour": 0.05}}}
    assert "Promotions are so rare in “seldom” that" in " ".join(run(plan).cautions)
    plan["set"] = {"stories": {"rate": 0, "catalogue": [{"interest": 0.1}, {"interest": 0.2}]}}
    plan["arms"] = {"voted": {"interface.ranking": "most_voted"}}
    assert "lifetime" not in " ".join(run(plan | {"lengthen": HORIZON}).cautions)


@pytest.mark.slow
def test_rare_promotion_on_digg_gets_the_effect_of_twenty_days():
    rare = {"rare": {"interface.promotion": {"fan_weight": 0, "votes": 20}}}
    plan = {"base": "digg-2006", "arms": rare, "metrics": ["mean_votes"], "replications": 8}
    found, cut, long = (
        run(plan, keys).effect("rare", "mean_votes")
        for keys in ({}, {LIFETIME: "4d"}, {LIFETIME: "20d", WARMUP: "20d"})
    )
    margin = math.hypot(*(each["high"] - each["difference"] for each in (found, long)))
    assert abs(found["difference"] - long["difference"]) < margin
    assert cut["high"] < found["low"]
