"""The kernel's random processes against their laws, and the bundled site against its targets."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simsocial import load_scenario, simulate
from simsocial.scenario.users import Depth
from simsocial.site.engine.distributions import Intensity, arrivals, next_arrival, pick
from simsocial.site.rules.attention import attention
from simsocial.streams import draw, poisson, uniforms
from simsocial.studies import measure
from tests.site.sites import small

LEVEL = 0.001


@pytest.mark.parametrize(
    ("whole_pages", "stories_of"),
    [(False, lambda pages: np.round(15 * pages)), (True, lambda pages: 15 * np.ceil(pages))],
)
def test_readers_go_to_an_inverse_gaussian_depth(whole_pages, stories_of):
    lookup = attention(Depth(mean=0.6, shape=0.9, whole_pages=whole_pages), 15)["depth"]
    quantiles = uniforms(1, np.arange(2000))
    expected = stories_of(stats.invgauss(0.6 / 0.9, scale=0.9).ppf(quantiles))
    assert [pick(lookup, quantile) for quantile in quantiles] == expected.tolist()


def test_a_users_checks_are_one_poisson_process_whenever_they_are_asked_for():
    pace, times = Intensity(np.zeros(1), np.array([0.12])), [0.0]
    for _ in range(20_000):
        times.append(next_arrival(pace, 5, times[-1]))
    assert stats.kstest(np.diff(times), stats.expon(scale=1 / 0.12).cdf).pvalue > LEVEL
    assert stats.kstest(np.diff(times), stats.expon(scale=1 / 0.13).cdf).pvalue < LEVEL
    asked = uniforms(2, np.arange(500)) * times[-1]
    expected = np.take(times, np.searchsorted(times, asked))
    assert [next_arrival(pace, 5, hour) for hour in asked] == expected.tolist()


@pytest.mark.parametrize("now", [0.0, 1.3, 152.9, 1e6])
def test_the_wait_for_a_check_is_exponential_from_any_hour(now):
    pace = Intensity(np.zeros(1), np.array([0.12]))
    waits = [next_arrival(pace, draw(1, user), now) - now for user in range(20_000)]
    assert stats.kstest(waits, stats.expon(scale=1 / 0.12).cdf).pvalue > LEVEL
    assert stats.kstest(waits, stats.expon(scale=1 / 0.13).cdf).pvalue < LEVEL


@pytest.mark.parametrize("mean", [0.4, 30.0, 1234.5])
def test_poisson_numbers_have_their_mean_and_variance(mean):
    counts = np.array([poisson(draw(1, key), mean) for key in range(20_000)])
    squares = (counts - mean) ** 2
    assert abs(counts.mean() - mean) < 4 * stats.sem(counts)
    assert abs(squares.mean() - mean) < 4 * stats.sem(squares)
    assert poisson(1, 0.0) == 0


def test_arrivals_follow_a_rate_that_changes():
    pace = Intensity(np.array([0.0, 10, 20, 30]), np.array([100.0, 0, 400, 0]))
    counts = np.histogram(arrivals(pace, 1, 50.0), [0, 10, 20, 30, 50])[0]
    expected = np.array([1000, 0, 4000, 0])
    assert (abs(counts - expected) <= 4 * np.sqrt(expected)).all()
    assert next_arrival(pace, 1, 31.0) == np.inf


def test_well_mixed_votes_tell_as_many_fans_as_the_equation_says():
    values = {"network": {"kind": "well_mixed"}, "users.count": 5_000_000, "users.visit_rate": 300}
    votes = simulate(small({**values, "stories.interest": {"kind": "fixed", "value": 0.1}})).votes
    number = votes.groupby("story").cumcount() + 1
    assert (votes["new_fans"][number == 1] == 40).mean() > 0.99
    for n in (2, 5, 30):
        told, mean = votes["new_fans"][number == n], 51 / 0.38 * (n**0.38 - (n - 1) ** 0.38)
        assert abs(told.mean() - mean) < 4 * np.sqrt(mean / len(told))
        assert abs(told.var() / mean - 1) < 4 * np.sqrt((2 + 1 / mean) / len(told))


def test_digg_2006_meets_the_papers_figures():
    new_fans = {
        f"new_fans_{first}_{first + 4}": fans
        for first, fans in zip(range(2, 42, 5), [23, 13, 10, 8.2, 7.1, 6.3, 5.7, 5.3], strict=True)
    }
    ranges = {
        "promoted_share": (0.04, 0.06),
        "promoted_log_interest_mean": (-1.77, -1.57),
        "promoted_log_interest_deviation": (0, 0.65),
        "distinct_submitters": (0.9 * 1212, 1.1 * 1212),
        "one_vote_share": (0.5, 1),
        "promoted_comments": (0.9 * 37.9, 1.1 * 37.9),
        **{name: (0.6 * fans, 1.4 * fans) for name, fans in new_fans.items()},
    }
    scenario = load_scenario("digg-2006")
    runs = pd.DataFrame(measure(simulate(scenario, seed), ranges) for seed in range(8))
    for name, (low, high) in ranges.items():
        assert low < runs[name].mean() < high, name


def test_the_seeded_baseline_has_not_changed():
    """A change detector, and no evidence that the numbers are right."""
    totals = simulate(small(), 1).stories[["views", "votes", "comments"]].sum()
    assert totals.tolist() == [83687, 14865, 2499]
