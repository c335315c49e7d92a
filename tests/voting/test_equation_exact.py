"""The rate equation and its visibility against values from an independent implementation."""

import numpy as np
import pytest
from scipy import integrate, stats

from simsocial import InputError, voting
from simsocial.voting import Parameters, Schedule, visibility

STORIES = [
    (5, 0.51, 1.32, 2257.72),
    (5, 0.44, 1.71, 1871.59),
    (40, 0.32, 2.58, 1269.49),
    (40, 0.28, 3.19, 1076.42),
    (160, 0.19, 3.99, 698.74),
    (100, 0.13, 8.87, 436.14),
]
FANS = [0, 5, 40, 100, 400, 1000]


def test_visibility_has_its_check_values():
    shares = voting.share_reading([0, 0.5, 1, 4, np.inf], 0.6, 0.6)
    assert shares == pytest.approx([1, 0.4076220752, 0.1591927029, 0.0030650510, 0], abs=5e-11)


@pytest.mark.parametrize(("mean", "shape"), [(0.6, 0.6), (2, 5000), (3, 0.01)])
def test_visibility_is_the_inverse_gaussian_tail_where_the_papers_form_overflows(mean, shape):
    pages = mean * np.array([0.01, 0.5, 0.98, 1, 1.03, 2, 20])
    depth = stats.invgauss(mean / shape, scale=shape)
    assert voting.share_reading(pages, mean, shape) == pytest.approx(depth.sf(pages), abs=1e-12)
    read = [integrate.quad(depth.sf, 0, x, points=[min(x, 1.2 * mean)])[0] for x in pages]
    assert voting.pages_read(pages, mean, shape) == pytest.approx(read, rel=1e-7)
    table = visibility.depth_table(mean, shape)
    assert [visibility.read_at(table, x) for x in pages] == pytest.approx(read, rel=1e-7)
    shares = [visibility.share_at(table, x) for x in pages]
    assert shares == pytest.approx(depth.sf(pages), abs=1e-4)


@pytest.mark.parametrize("decay", [0, 0.62, 1, 1.7])
def test_fans_reached_integrates_the_fans_of_each_vote(decay):
    fans = integrate.quad(lambda n: 51 * n**-decay, 1, 30)[0]
    assert voting.fans_reached(30, 51, decay) == pytest.approx(fans)
    assert visibility.fans_at(30.0, 51.0, float(decay)) == pytest.approx(fans)
    assert visibility.votes_to_reach(fans, 51.0, float(decay)) == pytest.approx(30)


def test_the_papers_six_stories():
    fans, interest, promoted_at, votes = np.transpose(STORIES)
    solution = voting.solve(interest, fans)
    assert solution.promoted_at == pytest.approx(promoted_at, abs=0.005)
    assert solution.votes == pytest.approx(votes, abs=0.005)


@pytest.mark.parametrize(
    ("late", "least"),
    [
        (False, [0.1069, 0.1054, 0.0960, 0.0836, 0.0514, 0.0293]),
        (True, [0.0884, 0.0874, 0.0811, 0.0721, 0.0464, 0.0271]),
    ],
)
def test_the_promotion_boundary(late, least):
    # One in the last place: at 100 fans the boundary, 0.083545, all but touches the rounding edge.
    boundary = voting.promotion_boundary(FANS, Parameters(late_promotion=late))
    assert boundary == pytest.approx(least, abs=1e-4)


def test_one_story_gives_numbers_and_arrays_broadcast():
    one = voting.solve(0.01, 0)
    assert isinstance(one.votes, float)
    assert np.isnan(one.promoted_at)
    grid = voting.solve([[0.01], [0.3]], [0, 10, 100])
    assert grid.votes.shape == (2, 3)
    assert grid.votes[0, 0] == one.votes
    assert len(grid.to_frame()) == 6
    assert voting.solve([], []).votes.shape == (0,)


def test_curves_split_by_page():
    curves = voting.solve_curves(0.32, 40, [0, 2, 3, 96])
    assert curves.votes[[0, -1]] == pytest.approx([1, 1269.49], abs=0.005)
    assert curves.front[1] == 0 < curves.front[2]
    assert curves.upcoming[2] == curves.upcoming[3]
    assert curves.front[3] == pytest.approx(0.32 * 600 * 0.6 / 0.18)  # r ν µ / k_f


def test_an_observed_promotion_replaces_the_threshold():
    told = voting.solve([0.01, 0.5], 5, promoted_at=[30, np.nan])
    assert told.promoted_at[0] == 30
    assert told.front == pytest.approx([0.01 * 2000, 0], rel=1e-4)


def test_degenerate_sites():
    assert voting.solve(0, 100).votes == 1
    assert voting.solve(0.5, 0, parameters=Parameters(visit_rate=0)).votes == 1
    assert voting.solve(0.5, 0, parameters=Parameters(threshold=1)).promoted_at == 0
    still = Parameters(upcoming_speed=0, friends_rate=0, threshold=np.inf)
    assert voting.solve(0.1, 9, parameters=still).votes == pytest.approx(1 + 0.1 * 180 * 24)
    assert voting.solve(1, 9, parameters=Parameters(fan_scale=1e4, fan_decay=0)).votes == np.inf
    assert np.isnan(voting.promotion_boundary(0, Parameters(visit_rate=0)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: voting.solve(np.nan, 1), "interest is NaN"),
        (lambda: voting.solve(1.5, 1), "interest is 1.5"),
        (lambda: voting.solve(0.1, -1), "fans is negative"),
        (lambda: voting.solve(0.1, 1, np.inf), "hours is infinite"),
        (lambda: voting.solve([0.1, 0.2], [1, 2, 3]), "differ in shape"),
        (lambda: voting.solve_curves(0.1, 1, [2, 1]), "rising order"),
        (lambda: Parameters(depth_mean=0), "depth_mean is 0"),
        (lambda: Schedule([1, 0], [1, 1]), "must rise"),
    ],
)
def test_bad_values_are_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_measures_recover_what_was_put_in():
    assert voting.vote_numbers([7, 3, 7, 7, 3]).tolist() == [1, 1, 2, 3, 2]
    number = np.arange(1, 60)
    fans = np.r_[999, np.diff(voting.fans_reached(number, 30, 0.8))]
    growth = voting.fan_growth(number, fans)
    assert (growth.scale, growth.decay) == pytest.approx((30, 0.8), rel=1e-4)
    times = {"submitted_at": np.arange(0, 20, 1 / 30), "promoted_at": [np.nan, 2, 4, 15]}
    site = voting.measure(Parameters(), **times, span=(0, 10), page_size=10, growth=growth)
    assert (site.upcoming_speed, site.front_speed) == pytest.approx((3, 0.02))
    assert site.fan_scale == growth.scale


def test_what_cannot_be_measured_keeps_its_value():
    nothing = {"submitted_at": [], "promoted_at": [], "growth": voting.fan_growth([], [])}
    assert voting.measure(Parameters(), **nothing, span=(0, 10), page_size=15) == Parameters()
