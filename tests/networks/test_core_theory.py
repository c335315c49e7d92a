"""The core network against its formula."""

import numpy as np
import pytest
from scipy import stats

from simsocial import networks
from simsocial.scenario.network import Core


def chances(spec, users):
    """The chance that the user of each column is a fan of the user of each row."""
    rank = np.arange(users)
    fame = (1 + rank / spec.fame_offset) ** -spec.fame_exponent
    wish = (1 + rank / spec.follow_offset) ** -spec.follow_exponent
    return (1 - np.exp(-spec.density * np.outer(fame, wish))) * (1 - np.eye(users))


def p_value(drawn, claimed, users=40, draws=2000):
    """Of the number of times that each pair is linked, by a chi-squared test."""
    times = np.zeros((users, users))
    for seed in range(draws):
        network = networks.core(users, seed, drawn)
        times[np.repeat(np.arange(users), network.fan_counts), network.fans] += 1
    chance = chances(claimed, users)
    variance = draws * chance * (1 - chance)
    testable = variance > 5
    squares = (times - draws * chance)[testable] ** 2 / variance[testable]
    return stats.chi2.sf(squares.sum(), testable.sum())


@pytest.mark.parametrize(
    "spec",
    [
        Core(),
        Core(density=1, follow_offset=3),
        Core(density=0.1, fame_exponent=0, follow_exponent=0),
    ],
)
def test_every_pair_is_linked_as_often_as_it_should_be(spec):
    assert p_value(spec, spec) > 0.001
    assert p_value(spec, spec.model_copy(update={"density": 1.15 * spec.density})) < 0.001


def test_links_are_independent_and_the_fringe_has_its_share():
    chance, draws = chances(Core(), 2000), 400
    drawn = [networks.core(2000, seed) for seed in range(draws)]
    for counts, part in [
        ([network.links for network in drawn], chance),
        ([(network.fans >= 1000).sum() for network in drawn], chance[:, 1000:]),
    ]:
        variance = (part * (1 - part)).sum()
        assert abs(np.mean(counts) - part.sum()) < 3.5 * np.sqrt(variance / draws)
        assert abs(np.var(counts, ddof=1) / variance - 1) < 3.5 * np.sqrt(2 / draws)
