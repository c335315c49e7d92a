"""Variance studies: exact properties on a small site."""

import math

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import simsocial
from simsocial import InputError
from simsocial.studies import measure, study_variance


def study(scenario, overrides=None, **options):
    return study_variance(
        scenario, overrides, **{"worlds": 5, "blocks": 4, "workers": 1, **options}
    )


@pytest.fixture(scope="module")
def result(small):
    return study(small, blocks=8, metrics=["stories", "mean_votes"])


def test_worlds_have_the_same_stories_and_other_fates(result, small):
    worlds = [result.replay("world", number).cohort for number in range(5)]
    assert_frame_equal(worlds[0], simsocial.simulate(small).cohort)
    traits = ["story", "submitted_at", "interest", "submitter_fans"]
    for number, world in enumerate(worlds):
        assert_frame_equal(world[traits].reset_index(drop=True), result.stories[traits])
        assert world["votes"].tolist() == result.votes[number].tolist()
    promoted = np.mean([world["promoted_at"].notna() for world in worlds], axis=0)
    assert result.stories["promotion_chance"].tolist() == promoted.tolist()
    assert np.any((promoted > 0) & (promoted < 1))
    assert result.luck.loc["inequality", "site"] == pytest.approx(
        result.runs["vote_gini"][:5].mean()
    )


def test_a_block_crosses_two_fresh_values_of_each_seed(result):
    seeds = result.runs.query("part == 'crossed'").filter(like="_seed")
    assert seeds.nunique().tolist() == [16, 16, 16]
    assert (seeds[:8].nunique().tolist(), seeds.duplicated().any()) == ([2, 2, 2], False)
    assert measure(result.replay("crossed", 63))["mean_votes"] == result.runs["mean_votes"].iloc[-1]


def test_the_number_of_stories_owes_all_its_variance_to_their_seed(result):
    shares = result.shares.query("metric == 'stories'")
    for column in ("share", "low", "high"):
        assert shares[column].tolist() == pytest.approx(1.0 * (shares["source"] == "stories"))


@pytest.mark.parametrize("source", ["network", "audience"])
def test_each_seed_is_credited_under_its_own_name(small, source):
    def digits(run):
        return getattr(run.seeds, source) % 1000

    shares = study(small, worlds=0, metrics=[digits]).shares
    assert set(shares.query("share > 1e-9")["source"]) == {source}


def test_a_network_from_a_file_adds_no_variance(small, edges):
    shares = study(small, {"network": {"kind": "file", "path": edges}}, worlds=0).shares
    assert shares.query("source == 'network'")["share"].tolist() == [0] * 8


def test_convergence_and_the_replications_needed(result):
    path, spread = result.convergence("mean_votes"), result.spread.iloc[1]
    independent = result.runs.query("part == 'crossed' and run % 8 in (0, 7)")["mean_votes"]
    assert path["mean"].tolist() == pytest.approx(independent.expanding().mean().tolist())
    assert result.replications_for("mean_votes", 0.01 * spread["mean"]) == spread["replications"]
    by_normal = (1.96 * spread["deviation"] / 0.05) ** 2
    assert result.replications_for("mean_votes", 0.05) == pytest.approx(by_normal, abs=4)


def test_more_worlds_and_blocks_compute_only_the_new_runs(small, tmp_path):
    study(small, out=tmp_path / "out")
    grown = study(small, worlds=7, blocks=5, out=tmp_path / "out", workers=2)
    assert grown.computed == 2 + 8
    for table in ("runs", "stories", "luck", "shares"):
        fresh = getattr(study(small, worlds=7, blocks=5), table)
        assert_frame_equal(getattr(grown, table), fresh, check_exact=True)


def test_a_failed_run_is_named_and_its_block_left_out(small, result):
    bad = set(result.runs["audience_seed"].iloc[[1, 5]])

    def fragile(run):
        return 1 / (run.seeds.audience not in bad)

    broken = study(small, metrics=["mean_votes", fragile])
    assert (list(broken.votes.columns), broken.spread["blocks"].tolist()) == ([0, 2, 3, 4], [3, 3])
    assert "world:1 (seeds" in broken.cautions[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"worlds": 1}, "worlds is 1"),
        ({"blocks": -2}, "blocks is -2"),
        ({"worlds": 0, "blocks": 0}, "0 runs"),
        ({"blocks": 10**9}, "8,000,000,005 runs"),
        ({"precision": math.nan}, "precision is nan"),
        ({"metrics": ["gini"]}, "no metric 'gini'"),
    ],
)
def test_bad_sizes_are_refused(small, options, message):
    with pytest.raises(InputError, match=message):
        study(small, **options)
