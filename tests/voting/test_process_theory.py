"""The random process, the master equation and the rate equation against one another."""

import numpy as np
import pytest
from scipy import stats

from simsocial import InputError, voting
from simsocial.voting import Parameters, Schedule

UNEVEN = Parameters(
    visit_rate=Schedule([0, 3, 3.3, 9], [600, 100, 1500, 300]),
    friends_rate=Schedule([0, 8, 14], [0.12, 0.02, 0.3]),
    upcoming_speed=Schedule([0, 3.2], [1, 5]),
)
NEAR_THE_BOUNDARY = [
    (0.09, 40, Parameters(), {}),
    (0.045, 400, Parameters(), {}),
    (0.09, 40, Parameters(late_promotion=True, upcoming_window=0.2), {}),
    (0.02, 60, Parameters(threshold=12, fan_decay=1), {"fan_interest": 0.08}),
    (0.08, 40, UNEVEN, {"submitted_at": 2.9}),
]


def standard_errors_apart(sample, odds):
    """The widest gap between the two chances of promotion, at five ages."""
    checks = odds.curve.iloc[[300, 360, 400, 440, -1]]
    shares = (sample.promoted_at[:, None] <= checks.hours.to_numpy()).mean(axis=0)
    errors = np.sqrt(checks.promoted * (1 - checks.promoted) / len(sample.promoted_at))
    return np.max(abs(shares - checks.promoted) / errors)


@pytest.mark.parametrize(("interest", "fans"), [(0.51, 5), (0.32, 40), (0.28, 400)])
def test_far_above_the_boundary_the_mean_is_the_rate_equations(interest, fans):
    sample = voting.sample(interest, fans, replications=2000)
    assert sample.votes.mean() == pytest.approx(voting.solve(interest, fans).votes, rel=0.01)


@pytest.mark.parametrize(("interest", "fans", "site", "options"), NEAR_THE_BOUNDARY)
def test_near_the_boundary_it_agrees_with_the_master_equation(interest, fans, site, options):
    sample = voting.sample(interest, fans, 30, site, replications=60_000, **options)
    odds = voting.promotion_odds(interest, fans, 30, site, **options)
    assert 0.05 < odds.chance < 0.95
    assert standard_errors_apart(sample, odds) < 4
    wrong = voting.promotion_odds(interest, fans + 20, 30, site, **options)
    assert standard_errors_apart(sample, wrong) > 4


def test_the_votes_of_unpromoted_stories_follow_the_master_equation():
    sample = voting.sample(0.06, 40, 24, replications=50_000)
    odds = voting.promotion_odds(0.06, 40)
    seen = np.bincount(np.minimum(sample.votes, 40))[1:]
    assert stats.chisquare(seen, 50_000 * np.r_[odds.unpromoted, odds.chance]).pvalue > 1e-3


def test_the_rate_equation_says_never_where_a_third_are_promoted():
    assert np.isnan(voting.solve(0.09, 40).promoted_at)
    assert 0.3 < voting.promotion_odds(0.09, 40).chance < 0.35


def test_without_fans_votes_are_poisson():
    site = Parameters(fan_scale=0, threshold=15)
    views = 0.3 * 600 * voting.pages_read(3.6 * 24, 0.6, 0.6) / 3.6
    odds = voting.promotion_odds(0.4, 0, parameters=site)
    assert odds.chance == pytest.approx(stats.poisson.sf(13, 0.4 * views), abs=1e-6)


def test_a_seed_repeats_and_the_ages_asked_for_change_nothing():
    curves = voting.sample([0.1, 0.2], 40, [0, 1, 24, 96], replications=200, seed=3)
    final = voting.sample([0.1, 0.2], 40, replications=200, seed=3)
    assert np.array_equal(curves.votes, final.votes)
    assert not np.array_equal(final.votes, voting.sample([0.1, 0.2], 40, replications=200).votes)
    bands = curves.bands()
    assert bands.q50.tolist()[::4] == [1, 1]
    assert bands.q95.iloc[-1] == np.sort(final.votes[1])[189]


def test_degenerate_stories():
    assert (voting.sample(0, 50).votes == 1).all()
    assert (voting.sample(0.1, 5, 0).votes == 1).all()
    assert voting.sample(0.1, 5, parameters=Parameters(threshold=1)).promoted_share == 1
    assert voting.promotion_odds(0, 50).chance == pytest.approx(0, abs=1e-12)
    assert voting.promotion_odds(1, 9, parameters=Parameters(threshold=np.inf)).chance == 0
    second_vote = voting.promotion_odds(0.01, 0, parameters=Parameters(threshold=2))
    assert second_vote.chance == pytest.approx(1 - np.exp(-0.01 * 30))


def test_extreme_rates_end_quickly():
    hasty = Parameters(friends_rate=1e9, visit_rate=1e9)
    assert voting.promotion_odds(0.1, 5, parameters=hasty).chance == 1
    assert voting.solve(0.1, 5, parameters=hasty).front == pytest.approx(0.1e9 * 0.6 / 0.18)


def test_work_without_end_is_refused():
    with pytest.raises(InputError, match="ran away"):
        voting.sample(1, 50, parameters=Parameters(fan_scale=1e6, fan_decay=0))
    with pytest.raises(InputError, match="states"):
        voting.promotion_odds(0.5, 50, parameters=Parameters(threshold=5000))
    with pytest.raises(InputError, match="memory"):
        voting.sample(0.5, 50, replications=10**13)
