"""The Galton-Watson processes and the T-model with its stopping rule."""

import math

import numpy as np
import pytest
from scipy import stats

from simsocial import InputError, threads
from simsocial.threads import Baseline, Forest
from simsocial.threads.growth import draw_sizes
from tests.threads import plain
from tests.threads.test_reference import LEVEL, p_value

EXAMPLES = [
    Baseline("galton_watson", dict(mean=0.8, dispersion=0.7)),
    Baseline(
        "rooted_galton_watson", dict(mean=0.5, dispersion=1.5, story_mean=4, story_dispersion=0.3)
    ),
    Baseline("stopping_t_model", dict(alpha=0.05, tau=0.7, stop=0.5)),
]
each_example = pytest.mark.parametrize("baseline", EXAMPLES, ids=lambda each: each.model)


def chances_of_sizes(baseline, largest):
    stars = Forest.from_parents([0] * size for size in range(1, largest + 1))
    return np.exp(baseline.log_likelihoods(stars)["size"].to_numpy())


def test_poisson_replies_give_borels_sizes():
    nodes = np.arange(2, 32)
    borel = [math.exp(-0.6 * n) * (0.6 * n) ** (n - 1) / math.factorial(n) for n in nodes]
    found = chances_of_sizes(Baseline("galton_watson", dict(mean=0.6, dispersion=0)), 30)
    assert found == pytest.approx(np.array(borel) / (1 - math.exp(-0.6)), rel=1e-6)


def test_geometric_replies_make_all_ordered_trees_of_a_size_equally_likely():
    """Three comments make 5 ordered trees. Only 0 0 1 and 0 1 0 are two orders of one tree."""
    forest = Forest.from_parents([[0, 0, 0], [0, 0, 1], [0, 0, 2], [0, 1, 0], [0, 1, 1], [0, 1, 2]])
    found = Baseline("galton_watson", dict(mean=0.3, dispersion=1)).log_likelihoods(forest)
    assert list(np.exp(found["shape"])) == pytest.approx([0.2, 0.1, 0.2, 0.1, 0.2, 0.2])


def test_the_t_model_with_equal_weights_has_sizes_that_telescope():
    """At n comments it goes on with chance (n + 1)/(n + 2), so it gets to n with 2/(n + 1)."""
    baseline, n = Baseline("stopping_t_model", dict(alpha=0, tau=1, stop=1)), np.arange(1, 31)
    assert chances_of_sizes(baseline, 30) == pytest.approx(2 / ((n + 1) * (n + 2)), rel=1e-6)


def test_the_t_model_is_its_definition_step_by_step():
    parents, (alpha, tau, stop) = [0, 0, 1, 0, 4, 1, 0, 5], EXAMPLES[2].params.values()
    chance = 1
    for count in range(1, 9):
        degrees = [parents[:count].count(node) + (node > 0) for node in range(count + 1)]
        weights = [alpha * degrees[node] + tau ** (count + 1 - node) for node in range(count + 1)]
        chance *= (weights[parents[count]] if count < 8 else stop) / (sum(weights) + stop)
    found = EXAMPLES[2].log_likelihoods(Forest.from_parents([parents]))
    assert found.to_numpy().sum() == pytest.approx(math.log(chance))


@each_example
def test_the_chances_of_all_shapes_of_one_size_sum_to_one(baseline):
    found = baseline.log_likelihoods(Forest.from_parents(plain.all_threads(6)))
    assert np.exp(found["shape"]).sum() == pytest.approx(1)


@each_example
def test_grown_sizes_have_the_chances_of_the_likelihood(baseline):
    forest = baseline.grow(50_000, largest=20)
    Forest.checked(forest.sizes, forest.parents)
    seen, chances = np.bincount(forest.sizes)[1:], chances_of_sizes(baseline, 19)
    assert p_value(seen, [*chances, 1 - chances.sum()]) > LEVEL


@each_example
def test_a_fit_finds_the_maximum_and_the_truth_is_near_it(baseline):
    forest = baseline.grow(5000)

    def score(params):
        return Baseline(baseline.model, params).log_likelihoods(forest).to_numpy().sum()

    fitted = threads.fit_baseline(forest, baseline.model).params
    limit = stats.chi2.isf(LEVEL, len(fitted)) / 2
    assert 0 < score(fitted) - score(baseline.params) < limit
    for name, value in baseline.params.items():
        assert score(fitted) - score(baseline.params | {name: 1.4 * value}) > limit


@pytest.mark.parametrize("model", threads.BASELINES)
def test_threads_that_are_all_alike_are_fitted_to_the_maximum(model):
    forest = Forest.from_parents([[0, 0, 1, 3, 0, 2, 6, 6, 1, 9] * 2] * 50)
    fitted = threads.fit_baseline(forest, model).params

    def score(params):
        return Baseline(model, params).log_likelihoods(forest).to_numpy().sum()

    for name, value in fitted.items():
        for moved in 0.98 * value, min(1.02 * value, 1 if name == "tau" else math.inf):
            assert score(fitted | {name: moved}) < score(fitted) + 1e-3


@pytest.mark.parametrize("baseline", EXAMPLES[1:], ids=lambda each: each.model)
def test_the_true_baseline_predicts_held_out_sizes_best(baseline):
    table = threads.compare_baselines(baseline.grow(8000)).table
    assert table["held_out_size"].idxmax() == baseline.model


def test_baselines_are_scored_on_the_threads_that_the_models_are():
    forest = EXAMPLES[2].grow(4000)
    stopping = threads.compare_baselines(forest, ["stopping_t_model"]).table["held_out"].iloc[1]
    attaching = [
        threads.compare(forest, ["t_model"], seed=seed).table["held_out"].iloc[0] for seed in (1, 2)
    ]
    assert abs(stopping - attaching[0]) < abs(stopping - attaching[1]) / 10


def test_a_process_that_never_ends_is_cut():
    endless = Baseline("galton_watson", dict(mean=1e6, dispersion=0))
    assert list(endless.grow(3, largest=50).sizes) == [50] * 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Baseline("galton", {}), "galton_watson"),
        (lambda: Baseline("galton_watson", {"mean": 1}), "mean, dispersion"),
        (lambda: Baseline("galton_watson", dict(mean=math.nan, dispersion=1)), "not nan"),
        (lambda: Baseline("stopping_t_model", dict(alpha=1, tau=2, stop=1)), "from 0 to 1,"),
        (lambda: EXAMPLES[0].grow(0), "from 1 to"),
        (lambda: threads.fit_baseline(Forest.from_parents([[]])), "no comments"),
        (lambda: threads.fit(Forest.from_parents([[0]]), "galton_watson"), "fit_baseline"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_stopping_rule_is_fitted_even_where_novelty_has_no_effect():
    forest = threads.grow(draw_sizes(5000, 40), "slashdot")
    fit = threads.fit_baseline(forest, "stopping_t_model")
    best = fit.log_likelihoods(forest).sum().sum()
    for factor in (0.99, 1.01):
        other = threads.Baseline(fit.model, {**fit.params, "stop": fit.params["stop"] * factor})
        assert other.log_likelihoods(forest).sum().sum() < best
