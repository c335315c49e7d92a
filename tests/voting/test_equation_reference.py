"""The compiled solver against SciPy's, on the paper's equations as written."""

import numpy as np
import pytest

from simsocial import voting
from simsocial.voting import Parameters, Schedule
from tests.voting.reference import rate_equation


def test_relative_error_is_under_a_millionth():
    random = np.random.default_rng(1)
    interest, fans = np.minimum(random.lognormal(-3, 1.5, 60), 1), random.integers(0, 500, 60)
    votes, promoted_at = np.transpose(list(map(rate_equation, interest, fans)))
    solution = voting.solve(interest, fans)
    assert 10 < np.isnan(promoted_at).sum() < 50
    np.testing.assert_allclose(solution.votes, votes, rtol=1e-6)
    np.testing.assert_allclose(solution.promoted_at, promoted_at, rtol=1e-6)


def test_fans_with_an_interest_of_their_own():
    niche = voting.solve(0.02, 100, fan_interest=0.3)
    expected = rate_equation(0.02, 100, r_fans=0.3)
    assert (niche.votes, niche.promoted_at) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("submitted_at", [0, 7.3])
def test_rates_that_vary(submitted_at):
    times, paces = [0, 0.4, 7.5, 11, 30], np.array([1, 0.2, 2, 0, 0.7])
    site = Parameters(
        visit_rate=Schedule(times, 600 * paces),
        upcoming_speed=Schedule(times, 3.6 * paces),
        front_speed=Schedule(times, 0.18 * paces),
    )
    story = voting.solve(0.25, 20, parameters=site, submitted_at=submitted_at)
    expected = rate_equation(0.25, 20, pace=lambda t: Schedule(times, paces).at(t + submitted_at))
    assert (story.votes, story.promoted_at) == pytest.approx(expected, rel=1e-6)
