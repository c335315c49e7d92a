"""The statistics of studies, against SciPy, brute force and values worked by hand."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from simsocial.studies.effects import holm, paired_effect, pairs_needed
from simsocial.studies.variance import sources, worlds

pytestmark = pytest.mark.filterwarnings("error")
NAN = math.nan


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_a_paired_effect_is_the_paired_t_test(rng):
    baseline = rng.normal(5, 2, 12)
    arm = baseline + rng.normal(0.3, 0.5, 12)
    effect, test = paired_effect(baseline, arm), stats.ttest_rel(arm, baseline)
    assert (effect.low, effect.high, effect.p) == pytest.approx(
        (*test.confidence_interval(), test.pvalue)
    )
    unpaired = stats.tvar(arm) + stats.tvar(baseline)
    assert effect.pairing_gain == pytest.approx(unpaired / stats.tvar(arm - baseline))


def test_a_pair_with_an_undefined_run_is_left_out_whole():
    effect = paired_effect(np.array([1, NAN, 3, 100]), np.array([2, 50, 6, NAN]))
    assert (effect.baseline, effect.difference, effect.pairs) == (2, 2, 2)


@pytest.mark.parametrize(("arm", "difference"), [([NAN, NAN], NAN), ([3, NAN], 2)])
def test_fewer_than_two_pairs_give_no_interval(arm, difference):
    effect = paired_effect(np.ones(2), np.array(arm))
    assert effect[1:5] == pytest.approx((difference, NAN, NAN, NAN), nan_ok=True)


def test_steins_interval_has_the_width_that_was_asked_for(rng):
    differences = rng.normal(0, 1, 2000)
    count = int(pairs_needed(differences[:20], 0.1))
    assert count == math.ceil((stats.t.ppf(0.975, 19) * differences[:20].std(ddof=1) / 0.1) ** 2)
    effect = paired_effect(np.zeros(count), differences[:count], pilot=20)
    assert 0.099 < effect.high - effect.difference <= 0.1


def test_a_pilot_that_shows_nothing_does_not_claim_certainty():
    assert pairs_needed(np.zeros(20), 0.1) == 20
    assert pairs_needed(np.full(20, NAN), 0.1) == math.inf
    effect = paired_effect(np.zeros(30), np.append(np.zeros(29), 1), pilot=20)
    assert effect.low < 0 < effect.high


def test_holms_correction_by_hand():
    adjusted = holm(np.array([0.04, NAN, 0.01, 0.03, 0.6, 0.005]))
    assert adjusted == pytest.approx([0.09, NAN, 0.04, 0.09, 0.6, 0.025], nan_ok=True)


@pytest.mark.parametrize("within", [3, 1, 0.3, 0.01])
def test_the_replications_needed_are_the_fewest_that_suffice(within):
    counts = np.arange(2, 50_000)
    enough = stats.t.ppf(0.975, counts - 1) / np.sqrt(counts) <= within
    assert sources.replications_needed(1, within) == counts[enough][0]


def test_a_seed_that_does_nothing_has_a_share_of_exactly_zero(rng):
    values = np.broadcast_to(rng.normal(size=(10, 1, 2, 2)), (10, 2, 2, 2))
    share, low, high = sources.shares(*sources.block_variances(values), rng)
    for index in (0, 4):
        assert (share[index], low[index], high[index]) == (0, 0, 0)
    assert share[:4].sum() == pytest.approx(1)


def test_unpredictability_is_the_mean_difference_over_pairs_of_worlds(rng):
    votes = rng.integers(1, 50, (7, 5)).astype(float)
    shares = votes / votes.sum(axis=1, keepdims=True)
    brute = np.mean([abs(one - other) for one, other in itertools.combinations(shares, 2)], axis=0)
    assert worlds.unpredictability(votes) == pytest.approx(brute)


def test_equal_worlds_hold_no_luck_and_swapped_ones_nothing_else():
    interest = np.array([0.1, 0.2])
    same = worlds.summarise(np.array([[1.0, 9], [1, 9]]), interest)
    swapped = worlds.summarise(np.array([[1.0, 9], [9, 1]]), interest)
    assert list(same.values()) == pytest.approx([0.4, 0, 0, 0, 1])
    assert list(swapped.values()) == pytest.approx([0.4, 0.8, 0.8, 1, 0])
