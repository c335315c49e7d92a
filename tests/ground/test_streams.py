"""Keyed randomness."""

import numpy as np
import pytest
from scipy import stats

from simsocial import streams

LEVEL = 0.001


def test_draws_are_splitmix64():
    state, expected = 1234567, []
    for _ in range(5):
        bits = state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        expected.append(bits ^ bits >> 31)
    assert [streams.draw(1234567, n) % 2**64 for n in range(5)] == expected


@pytest.mark.parametrize(
    ("sample", "law"),
    [(streams.uniform, "uniform"), (streams.exponential, "expon"), (streams.normal, "norm")],
)
def test_draws_follow_their_laws(sample, law):
    numbers = np.array([sample(7, n) for n in range(50_000)])
    assert stats.kstest(numbers, law).pvalue > LEVEL > stats.kstest(1.06 * numbers, law).pvalue


def test_neighbouring_seeds_purposes_and_occasions_are_unrelated():
    keys = [streams.key_for(1, "a"), streams.key_for(2, "a"), streams.key_for(1, "b")]
    keys += [streams.draw(keys[0], 0), streams.draw(keys[0], 1)]
    rows = [streams.uniforms(key, np.arange(100_000)) for key in keys]
    correlations = np.corrcoef([*rows, np.roll(rows[0], 1)])[np.triu_indices(6, 1)]
    assert abs(correlations).max() < 4 / np.sqrt(100_000)
