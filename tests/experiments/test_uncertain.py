"""Experiments over ranges, lists of sites and a fitted site's other settings."""

import json
import re

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from simsocial import InputError, open_result, report
from simsocial.cli import invoke
from simsocial.scenario import load_alternatives, load_scenario
from simsocial.scenario.experiment import load_experiment
from simsocial.studies import run_experiment

RATE, SHARE, VOTES = "users.visit_rate", "users.upcoming_share", "interface.promotion.votes"
OTHERS = [{RATE: 10, SHARE: 0.2}, {RATE: 30, SHARE: 0.4}]


@pytest.fixture
def fitted(plan, write):
    """An experiment on a site with other settings, as `fit site` leaves them."""
    write({"alternatives": OTHERS}, "alternatives.yaml")
    return plan | {"base": str(write(plan["base"], "scenario.yaml")), "metrics": ["mean_votes"]}


def held(experiment, arm="baseline"):
    sites = [each.scenarios[arm] for each in experiment.doubt.others]
    return [(site.users.visit_rate, site.users.upcoming_share) for site in sites]


def test_a_fitted_site_brings_its_settings_unless_they_are_turned_off(fitted, small):
    assert held(load_experiment(fitted)) == [(10, 0.2), (30, 0.4)]
    assert held(load_experiment(fitted | {"alternatives": "off"})) == []
    assert held(load_experiment(fitted, alternatives=False)) == []
    assert held(load_experiment(fitted | {"sites": [small]})) == []
    others = load_experiment("musiclab-inversion").doubt.others
    assert len(others) == len(load_alternatives("musiclab")) > 5
    assert load_experiment("musiclab-inversion", draws=5).doubt.others == others[:5]


def test_all_that_an_experiment_says_wins_over_a_setting(fitted):
    pinned = [(7, 0.2), (7, 0.4)]
    assert held(load_experiment(fitted | {"set": {"users": {"visit_rate": 7}}})) == pinned
    assert held(load_experiment(fitted, {RATE: 7})) == pinned
    assert held(load_experiment(fitted | {"base": {"extends": fitted["base"], RATE: 7}})) == pinned
    assert held(load_experiment(fitted | {"arms": {"a": {RATE: 7}}}), "a") == pinned
    assert held(load_experiment(fitted | {"uncertain": {RATE: "1 to 2"}}, {RATE: 7})) == pinned
    crossed = held(load_experiment(fitted | {"uncertain": {RATE: [1, 2]}}))
    assert sorted(crossed) == [(rate, share) for rate in (1, 2) for share in (0.2, 0.3, 0.4)]


def test_ranges_are_drawn_evenly_and_take_the_place_of_the_bases_values(plan):
    ranges = {RATE: "10/h to 26/h", SHARE: "0 to 80%"}
    experiment = load_experiment(plan | {"uncertain": ranges, "draws": 8})
    rates, shares = np.transpose(held(experiment))
    assert sorted(rates) == pytest.approx(np.arange(11, 26, 2))
    assert sorted(shares) == pytest.approx(np.arange(0.05, 0.8, 0.1))
    assert abs(np.corrcoef(rates, shares)[0, 1]) < 0.3
    assert experiment.doubt.plausible == 8
    assert load_experiment(plan | {"uncertain": {RATE: [20, 30]}}).doubt.plausible == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"uncertain": {RATE: "30 to 10"}}, "line .*visit_rate: the low end"),
        ({"uncertain": {"users.visits": "1 to 2"}}, "line .*no such key"),
        ({"uncertain": {SHARE: {"mean": 0.1, "sd": 0.5}}}, "negative.*narrow the range"),
        ({"sites": ["hackernews"]}, "line .*sites: .*Did you mean hacker-news"),
        ({"sites": "reddit"}, "write a list"),
        ({"sites": ["reddit"], "alternatives": OTHERS}, "Keep one"),
        ({"alternatives": [{RATE: -1}]}, "line .*negative"),
        ({"alternatives": "some"}, "write off"),
        ({"sites": {"edited": {"interface.promotion": "editors"}}}, "does not fit edited"),
        ({"uncertain": {RATE: "1 to 2"}, "replications": 2_000_000}, "limit is 5,000,000"),
    ],
)
def test_bad_doubts_are_refused(plan, write, keys, cause):
    with pytest.raises(InputError, match=cause):
        load_experiment(write(plan | keys))


def test_a_sign_that_flips_is_found_and_said_first(plan):
    # The arm's 20 visits an hour are more than some settings have, and fewer than others.
    plan |= {"arms": {"twenty": {RATE: 20}}, "set": {RATE: 10}, "lengthen": []}
    ranges = {RATE: "5 to 80 log"}
    result = run_experiment(
        plan | {"draws": 8}, metrics=["mean_votes"], uncertain=ranges, workers=1
    )
    effect = result.effect("twenty", "mean_votes")
    assert effect["doubt_low"] < 0 < effect["low"]
    assert effect["chance_better"] == pytest.approx(0.5, abs=1 / 8)
    assert result.findings[0].startswith(f"This depends on `{RATE}`")
    low, high = re.search(r"flips between (\S+) and (\S+)\.$", result.findings[0]).groups()
    assert float(low) < 20 < float(high)
    assert "What the answer depends on" in report.experiment_page(result).html()

    row = result.setting_runs.query("setting == 5 and arm == 'baseline'").iloc[1]
    assert result.replay("baseline", 1, setting=5).cohort["votes"].mean() == row["mean_votes"]


def test_the_bases_own_effects_are_the_same_with_other_settings_or_without(fitted):
    alone = run_experiment(fitted, alternatives=False, workers=1).effects
    assert_frame_equal(run_experiment(fitted, workers=1).effects[alone.columns], alone)


def test_each_site_is_compared_with_its_own_baseline(plan, small, write):
    busy = write(small.with_values({RATE: 200}), "busy.yaml")
    plan |= {"sites": [busy.name], "set": {"time.duration": 12}, "lengthen": []}
    result = run_experiment(write(plan), metrics=["mean_votes"], workers=1)
    assert result.settings["site"].tolist() == ["the base", "busy"]
    assert result.experiment.scenarios(1)["stricter"] == load_scenario(
        busy, {"time.duration": 12, VOTES: 12}
    )
    means = result.setting_runs.groupby("arm")["mean_votes"].mean()
    row = result.setting_effects.iloc[1]
    assert row["baseline"] == pytest.approx(means["baseline"])
    assert row["measured"] == pytest.approx(means["stricter"] - means["baseline"])


def test_a_study_with_doubt_grows_repeats_and_replays(fitted, write, tmp_path, capsys):
    def printed(*arguments):
        assert invoke(["experiment", *arguments, "--workers", 1, "--json"]) == 0
        out, err = capsys.readouterr()
        assert "differ" not in err
        return json.loads(out)

    a, asked = tmp_path / "a", [write(fitted), "--uncertain", "stories.rate=[1, 3]"]
    first = printed(*asked, "--out", a)
    assert (
        first["computed"] == load_experiment(asked[0], uncertain={"stories.rate": [1, 3]}).most_runs
    )
    more = printed(*asked, "--replications", 7, "--out", a)
    assert (more["reused"], more["computed"]) == (first["computed"], 2)
    assert invoke(["experiment", *asked, "--no-alternatives", "--out", a]) == 2
    assert "a different result" in capsys.readouterr().err

    for file in tmp_path.glob("*.yaml"):
        file.unlink()
    assert printed(a, "--out", tmp_path / "b")["setting_effects"] == more["setting_effects"]
    printed(a, "--replay", "stricter:1@4", "--out", tmp_path / "run")
    runs = open_result(a).tables["setting_metrics"].set_index(["arm", "replication", "setting"])
    stories = open_result(tmp_path / "run").tables["stories"].query("in_cohort")
    assert stories["votes"].mean() == runs.at[("stricter", 1, 4), "mean_votes"]
    assert invoke(["experiment", a, "--replay", "stricter:1@7"]) == 2


def test_a_forest_plot_gives_each_setting_as_a_percentage_of_its_own_baseline(plan):
    levels = {"metrics": ["stories"], "arms": {"twice": {"time.duration": 96}}}
    doubt = {"set": {"time.duration": 48}, "alternatives": [{"stories.rate": 60}], "lengthen": []}
    result = run_experiment(plan | levels | doubt, workers=1)
    effect = result.effect("twice", "stories")
    assert effect["doubt_high"] > 5 * effect["baseline"]
    band = report.forest_plot(result).axes[0].collections[0].get_segments()[0][:, 0]
    shares = 100 * result.setting_effects["relative"]
    assert band == pytest.approx([shares.min(), shares.max()]) and band.max() < 200
