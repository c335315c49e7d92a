"""Calibration meets targets that can be met, and says which it missed."""

import math
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from simsocial import InputError, load_scenario, simulate
from simsocial.report import calibration_page
from simsocial.studies import calibrate, measure
from simsocial.studies.calibration.search import Search
from simsocial.studies.calibration.terms import DIGG_2006, parse_range

MU = "stories.interest.mu"
WRONG_STARTS = [
    {MU: -3.5, "stories.interest.sigma": 0.8, "network.density": 4, "users.activity.offset": 600},
    {MU: -7, "stories.interest.sigma": 0.5, "network.density": 30, "users.activity.offset": 30},
]


def search(gaps, size=2):
    endless = np.array([[-np.inf], [np.inf]])
    rounds = Search(gaps, endless * np.ones(size), endless).rounds(np.zeros(size))
    return [np.zeros(size), *rounds][-1]


def test_the_search_follows_a_bent_valley():
    def gaps(points):
        x, y = points.T
        return np.column_stack([10 * (y - x**2), 5 * (x - 1.5)])

    assert np.abs(gaps(search(gaps)[None])).max() < 1


def test_the_search_leaves_a_plain_on_which_nothing_responds():
    def gaps(points):
        return np.where(points < 3, np.nan, 10 * (points - 5))

    assert search(gaps, 1) == pytest.approx(5, abs=0.1)


def test_the_search_splits_the_difference_between_targets_in_conflict():
    assert search(lambda x: np.hstack([5 * (x - 1), 5 * (x - 3)]), 1) == pytest.approx(2, abs=0.1)


def test_a_known_answer_is_found_and_written(command):
    """The cohort's size is Poisson, with mean rate × duration."""
    result = command(
        *("calibrate", "digg-2006", "--tune", "stories.rate", "--target", "stories=2400"),
        *("--set", "time={warmup: 0, duration: 24}", "--set", "stories.lifetime=1", "--workers", 1),
    )
    tuned = load_scenario(result["scenario"])
    assert result["met"]
    assert tuned.stories.rate == result["values"]["stories.rate"] == pytest.approx(100, rel=0.05)
    assert tuned.time.duration == 24


def test_interest_is_set_for_a_graph_of_ones_own(short):
    graph, site = nx.barabasi_albert_graph(2000, 2, seed=1), short({"users.count": 2000})
    result = calibrate(site, [MU], {"promoted_share": (0.04, 0.06)}, network=graph, workers=1)
    assert not 0.04 < result.table.at["promoted_share", "start"] < 0.06
    runs = [simulate(result.scenario, seed, network=graph) for seed in range(6)]
    assert 0.04 < np.mean([measure(run)["promoted_share"] for run in runs]) < 0.06


def test_a_miss_is_named_with_the_range_that_stopped_it(short):
    key, targets = "interface.promotion.votes", {"promoted_share": 0.2, "stories": (1000, None)}
    result = calibrate(short(), {key: (30, 60)}, targets, workers=1)
    assert result.values == {key: 30} and not result.met
    assert result.findings[0].startswith("1 of 2 targets")
    assert result.findings[-1].startswith("`promoted_share` was missed")
    assert f"end of the range of `{key}`" in result.cautions[-1]
    assert "Missed." in calibration_page(result).html()


def test_a_metric_that_is_never_defined_is_a_miss(short):
    site = short({"interface.promotion": {"kind": "none"}, "users.count": 50, "stories.rate": 1})
    result = calibrate(site, ["comments.voter_chance"], {"time_to_promotion": 5}, workers=1)
    assert not result.met and "undefined in every run" in result.findings[-1]
    assert "undefined in every run" in calibration_page(result).html()


@pytest.mark.parametrize(
    ("tune", "target", "message"),
    [
        ("stories.interest.mew", "mean_votes=3", "Did you mean stories.interest.mu?"),
        ("network.a", "mean_votes=3", "another `kind`"),
        ("interface.late_promotion", "mean_votes=3", "not a quantity"),
        ("users.upcoming_share=2..3", "mean_votes=3", "allows no values"),
        (f"{MU}=-4", "mean_votes=3", "give a range"),
        (MU, "promoted_shar=0.05", "promoted_share"),
        (MU, "promoted_share=5", "Write 5% as 0.05"),
        (MU, "promoted_share=0,05", "cannot be read"),
        (MU, "mean_votes=nan", "is nan"),
        (MU, "mean_votes=5..3", "not a range"),
        (MU, "mean_votes", "not a target"),
    ],
)
def test_bad_terms_are_refused(refusal, tune, target, message):
    assert message in refusal("calibrate", "digg-2006", "--tune", tune, "--target", target)
    assert not Path("results").exists()


def test_ranges_as_they_are_typed():
    assert parse_range("a = -1.77..-1.57") == ("a", (-1.77, -1.57))
    assert parse_range("a=..0.65") == ("a", (None, 0.65))
    assert parse_range("a=.5") == ("a", 0.5)
    assert parse_range("a=4%..") == ("a", (0.04, None))
    with pytest.raises(InputError, match="cannot be read"):
        parse_range("a=1...5")


@pytest.mark.slow
@pytest.mark.parametrize("start", WRONG_STARTS)
def test_digg_2006s_targets_are_reached_from_a_wrong_start(start):
    result = calibrate(load_scenario("digg-2006", start), list(start), "digg-2006", workers=1)
    table = result.table
    assert (~table["start"].between(table["low"], table["high"])).sum() >= 5
    assert result.met, table
    again = measure(simulate(load_scenario(result.scenario, {"time.duration": "30d"})), DIGG_2006)
    for name, (low, high) in DIGG_2006.items():
        assert (low or -math.inf) <= again[name] <= (high or math.inf), name
