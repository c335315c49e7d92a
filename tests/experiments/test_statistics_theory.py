"""Intervals cover as they claim, and pairing pays. Seeded; tolerances are in standard errors."""

import numpy as np
import pytest

from analysis import studies_validation as validation
from simsocial.studies.effects import holm, paired_effect, pairs_needed
from simsocial.studies.variance import sources, worlds


def nominal(coverage):
    """Over 2,000 studies, 93 to 97% is four standard errors either side of 95%."""
    return 0.93 <= coverage <= 0.97


@pytest.fixture(scope="module")
def differences():
    return validation.paired_differences(600, workers=1)


@pytest.mark.parametrize("metric", validation.SMALL_EXPERIMENT["metrics"])
def test_intervals_cover_the_effect_in_a_pool_of_real_runs(differences, metric):
    pool = differences[metric].to_numpy()
    truth, spread = pool.mean(), pool.std()
    small, capped = (validation.resampled_studies(pool, pairs) for pairs in (10, 500))
    assert nominal(validation.fixed_coverage(small, truth))
    assert nominal(validation.precision_coverage(capped, truth, spread / 3)[0])


def test_the_check_of_coverage_fails_for_a_wrong_effect(differences):
    pool = differences["mean_votes"].to_numpy()
    studies, wrong = validation.resampled_studies(pool, 500), pool.mean() + pool.std() / 4
    assert not nominal(validation.fixed_coverage(studies[:, :10], wrong))
    assert not nominal(validation.precision_coverage(studies, wrong, pool.std() / 3)[0])


@pytest.mark.slow
def test_separate_studies_cover_an_effect_known_in_theory():
    added = validation.paired_differences(10 * validation.STUDIES)["stories"].to_numpy()
    assert nominal(validation.fixed_coverage(added.reshape(-1, 10), validation.ADDED_STORIES))


def test_the_precision_rule_allows_for_undefined_pairs():
    pilot = np.random.default_rng(1).normal(size=20)
    half_undefined = np.concatenate([pilot, np.full(20, np.nan)])
    assert pairs_needed(half_undefined, 0.1) == pytest.approx(2 * pairs_needed(pilot, 0.1), abs=1)


def test_holms_correction_keeps_false_findings_to_one_study_in_twenty():
    noise = np.random.default_rng(1).normal(size=(1000, 10, 8))
    p = np.array([[paired_effect(np.zeros(8), arm).p for arm in study] for study in noise])
    error = np.sqrt(0.05 * 0.95 / 1000)
    assert np.mean([holm(study).min() < 0.05 for study in p]) == pytest.approx(0.05, abs=4 * error)
    assert np.mean(p.min(axis=1) < 0.05) > 0.05 + 4 * error


def test_the_parts_of_the_variance_are_unbiased():
    whole, parts = sources.block_variances(
        validation.known_blocks(20_000, np.random.default_rng(1))
    )
    estimates = np.column_stack([whole, parts])
    errors = estimates.std(axis=0) / np.sqrt(len(estimates))
    assert np.all(abs(estimates.mean(axis=0) - [1, *validation.KNOWN_SHARES]) < 4 * errors)
    assert errors.max() < 0.01  # so shares that differ by 0.05 would be told apart


def test_the_intervals_of_shares_cover():
    error = np.sqrt(0.95 * 0.05 / 300)
    assert validation.share_coverage(300, blocks=30) == pytest.approx([0.95] * 7, abs=4 * error)
    assert validation.share_coverage(50, 30, validation.KNOWN_SHARES[::-1]).min() < 0.5


def test_lucks_share_of_poisson_votes():
    # Means of 0 and 4 give a variance of 4 between stories, and of 2 within.
    rng = np.random.default_rng(1)
    shares = [worlds.luck_share(rng.poisson(np.tile([0.0, 4], 2000), (3, 4000))) for _ in range(30)]
    assert np.mean(shares) == pytest.approx(1 / 3, abs=4 * np.std(shares) / np.sqrt(30))


@pytest.mark.slow
def test_what_pairing_saves_on_digg():
    result = validation.threshold_experiment()
    gains = result.effects.set_index("metric")["pairing_gain"]
    assert gains["mean_votes"] >= 30
    assert gains["vote_gini"] >= 10
    assert gains["promoted_share"] >= 3
    assert validation.share_left_alone(result, 50) >= 0.95

    votes = result.runs["mean_votes"].to_numpy().reshape(2, 50)
    assert paired_effect(votes[0], np.roll(votes[1], 1)).pairing_gain < 3  # pairs of strangers
