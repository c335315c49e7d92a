"""Exact values, invariants, and what happens at the edges."""

import json
import math

import numpy as np
import pandas as pd
import pytest

from simsocial import InputError, load_scenario, threads
from simsocial.threads import Forest, growth
from tests.threads.plain import TREES

FIGURE_2 = Forest.from_parents([[0, 0, 1, 0, 4, 1, 0, 5]])


def with_authors(vectors):
    forest = Forest.from_parents(vectors)
    return Forest(forest.sizes, forest.parents, np.arange(forest.comments, dtype=np.int32) % 3)


def test_the_likelihood_of_the_papers_second_figure():
    linear = dict(kind="unbiased", alpha=1)
    assert threads.log_likelihood(FIGURE_2, "slashdot") == pytest.approx(-10.746834, abs=5e-7)
    assert threads.log_likelihood(FIGURE_2, linear) == pytest.approx(-10.892285, abs=5e-7)


@pytest.mark.parametrize("model", threads.MODELS)
@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        ([], "no thread has a second"),
        ([[0]] * 9, "no thread has a second"),
        ([[0] * 20] * 30, "stars"),
    ],
)
def test_threads_with_no_choice_or_all_stars_identify_nothing(model, vectors, cause):
    fit = threads.fit(with_authors(vectors), model)
    assert set(fit.unidentified) == set(fit.params)
    assert cause in fit.notes[0]
    assert set(json.loads(json.dumps(fit.to_data(), allow_nan=False))["params"].values()) == {None}
    with pytest.raises(InputError, match="cannot identify"):
        _ = fit.tree


@pytest.mark.parametrize("model", threads.MODELS)
def test_chains_are_said_to_be_chains(model):
    fit = threads.fit(with_authors([range(20)] * 30), model)
    assert fit.unidentified
    assert "chains" in fit.notes[0]


def test_threads_of_two_identify_only_one_number():
    fit = threads.fit(Forest.from_parents([[0, 0]] * 70 + [[0, 1]] * 30))
    assert fit.unidentified == ("alpha_root", "alpha_comment", "beta")
    assert fit.log_likelihood == pytest.approx(70 * math.log(0.7) + 30 * math.log(0.3))


def test_the_parameters_that_can_be_identified_are_kept():
    """No comment is answered twice, so only the comments' exponent runs off."""
    tree = dict(kind="biased", alpha_root=0.8, alpha_comment=-10, beta=3)
    grown = threads.grow([20] * 300, tree)
    most = np.maximum.reduceat(grown.parent_degrees, grown.first[:-1])
    assert threads.fit(grown.select(most < 2)).unidentified == ("alpha_comment",)


def test_a_weight_of_zero_is_an_estimate():
    """Nobody answers back here, though many could."""
    grown = threads.grow(with_authors([[0] * 8] * 1000), TREES["novelty"])
    back = [threads.measure(grown.select([i])).answer_back_share > 0 for i in range(300)]
    fit = threads.fit(grown.select(np.flatnonzero(~np.array(back))), "reciprocity")
    assert fit.params["kappa"] == 0
    assert "kappa lies at the end of its range" in " ".join(fit.notes)


def test_a_chain_a_million_deep():
    chain = Forest.from_parents([np.arange(1_000_000)])
    # Under linear attachment the newest node holds one of the 2n link ends.
    expected = -np.log(2.0 * np.arange(1, 1_000_000)).sum()
    assert threads.log_likelihood(chain, dict(kind="unbiased", alpha=1)) == pytest.approx(expected)
    assert threads.measure(chain).summary["mean_greatest_depth"] == 1_000_000
    assert "chains" in threads.fit(chain).notes[0]
    hasty = dict(kind="t_model", alpha=0, tau=1e-12)
    assert np.array_equal(threads.grow([1_000_000], hasty).parents, chain.parents)


@pytest.mark.parametrize("name", TREES)
def test_growth_depends_on_the_seed_alone(name, monkeypatch):
    like = with_authors([[0] * size for size in (0, 50, 1, 0, 300, 7, 0)])
    whole = threads.grow(like, TREES[name], seed=3)
    assert list(whole.sizes) == [0, 50, 1, 0, 300, 7, 0]
    assert ((whole.parents >= 0) & (whole.parents < whole.numbers)).all()
    assert not np.array_equal(whole.parents, threads.grow(like, TREES[name], seed=4).parents)
    monkeypatch.setattr(growth, "_CHUNK", 17)
    assert np.array_equal(whole.parents, threads.grow(like, TREES[name], seed=3).parents)


@pytest.mark.parametrize("name", TREES)
def test_a_fit_is_a_scenarios_tree(name):
    fit = threads.fit(threads.grow(with_authors([[0] * 30] * 300), TREES[name]), name)
    scenario = load_scenario("digg-2006", {"comments.tree": fit.tree.model_dump()})
    assert scenario.comments.tree.model_dump() == {"kind": name, **fit.params}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: threads.grow([3, -1], "slashdot"), "cannot have -1 comments"),
        (lambda: threads.grow([math.nan], "slashdot"), "cannot have nan comments"),
        (lambda: threads.grow([2.5], "slashdot"), "cannot have 2.5 comments"),
        (lambda: threads.grow([2e9] * 10_000, "slashdot"), "GB of memory"),
        (lambda: threads.grow([3], "slashdt"), "Did you mean"),
        (lambda: threads.grow([3], {"kind": "unbiased"}), "alpha"),
        (lambda: threads.grow([3], TREES["reciprocity"]), "who writes"),
        (lambda: threads.fit(FIGURE_2, "reciprocity"), "no authors"),
        (lambda: threads.fit(FIGURE_2, "novel"), "Did you mean"),
        (lambda: threads.fit_groups(FIGURE_2), "no groups"),
        (lambda: threads.bootstrap(FIGURE_2), "at least 10"),
        (lambda: Forest.from_parents([[0], [0, 2]]), "thread 2 .* comment 2 answers 2"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_runs_comments_become_a_forest():
    rows = dict(story=[7, 2, 7, 7], comment=[1, 1, 2, 3], parent=[0, 0, 1, 2], user=list("abba"))
    forest = Forest.from_comments(pd.DataFrame(rows))
    assert [list(thread) for thread in forest] == [[0], [0, 1, 2]]
    assert list(forest.to_frame()["user"]) == list("baba")
    assert set(forest.to_networkx().edges) == {
        ((2, 1), (2, 0)),
        ((7, 1), (7, 0)),
        ((7, 2), (7, 1)),
        ((7, 3), (7, 2)),
    }
    assert threads.measure(forest).answer_back_share == 1 / 4


def test_a_model_contains_only_those_of_its_family_that_free_less():
    contained = {
        name: [other for other in threads.MODELS if model.contains(threads.MODELS[other])]
        for name, model in threads.MODELS.items()
    }
    assert contained["biased"] == ["two_exponents"]
    assert contained["deepening"] == contained["reciprocity"] == ["t_model", "novelty"]
    assert contained["maturing_reciprocity"] == ["maturing"]


def test_a_comparison_leaves_no_model_below_one_that_it_contains():
    """From its own starts, the larger model stops 6 units lower on these threads."""
    grown = threads.grow([30] * 600, "wikipedia")
    authors = np.arange(grown.comments, dtype=np.int32) % 7
    forest = threads.Forest(grown.sizes, grown.parents, authors)
    small, large = threads.compare(forest, ["maturing", "maturing_reciprocity"], 0).fits.values()
    assert large.log_likelihood > small.log_likelihood - 0.1
