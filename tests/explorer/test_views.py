"""What the page says of a story and of an effect."""

from types import SimpleNamespace

import numpy as np
import pytest

import simsocial
from simsocial.explorer.views import answer, pages, story
from simsocial.metrics import METRICS
from simsocial.running import Runner
from simsocial.running.inputs import Inputs
from simsocial.studies import run_experiment
from simsocial.studies.experiments.recording import Life, Recording, in_other_worlds
from simsocial.studies.variance.result import seeds_of
from simsocial.studies.wording import change
from tests.explorer.sites import VOTES, typed


def recording(site, values=None):
    return Recording.of(Inputs().design(site.with_values(values or {})), 3)


def life_of(run, number):
    return Life.of(Inputs().design(run.scenario), run.seed, number)


@pytest.fixture(scope="module")
def run(opening):
    return recording(opening.scenario)


def test_a_page_is_the_list_that_the_site_had_at_that_hour(run):
    site = simsocial.Site(run.scenario, 3)
    site.run_until(30)
    page = run.page("front", 30.2)
    assert len(page) > 5
    assert page["story"].tolist() == site.front.ids[: len(page)].tolist()
    assert page["votes"].tolist() == site.front.votes[: len(page)].tolist()


def test_a_life_ends_at_the_storys_counts_and_passes_through_its_ranks(run):
    row = next(run.page("front", 30).iloc[3:].itertuples())
    life, final = (
        life_of(run, row.story),
        simsocial.simulate(run.scenario, 3).stories.loc[row.story],
    )
    assert life.votes["simulated"].iloc[[0, -1]].tolist() == [1, final["votes"]]
    assert life.thread.comments == final["comments"]
    assert life.ranks.loc[np.isclose(life.ranks["age"], row.age), "rank"].tolist() == [4]


def test_the_rate_equation_is_drawn_only_where_it_applies(run):
    runs = {"baseline": run, "ranked": recording(run.scenario, {"interface.ranking": "reddit_hot"})}
    lives = {name: life_of(each, 60) for name, each in runs.items()}
    assert ["equation" in life.votes for life in lives.values()] == [True, False]
    assert "It applies only to “Baseline”" in story.lives(60, lives, runs)


def test_other_worlds_keep_the_story_and_change_its_readers(run):
    best = run.stories["interest"].idxmax()
    with Runner(workers=1) as runner:
        fates = in_other_worlds(runner, {"": run.scenario}, 3, best)[""]
    first = simsocial.simulate(run.scenario, seeds_of(3, "world", 1)).stories.loc[best]
    assert (first["interest"], first["votes"]) == (
        run.stories.at[best, "interest"],
        fates["votes"][0],
    )
    assert fates["votes"].nunique() > 1


@pytest.mark.parametrize(
    ("values", "alike"),
    [({VOTES: 9}, True), ({"stories.rate": 5}, False), ({"users.visit_rate": 50}, False)],
)
def test_the_same_stories_and_readers_are_claimed_only_if_true(run, values, alike):
    runs = {"baseline": run, "new": recording(run.scenario, values)}
    html = pages.side_by_side(runs, ["new"], "front", 30, np.nan)
    assert ("on the same stories and readers" in html) == alike


def test_a_catalogue_has_pages_and_stories_too():
    runs = {"baseline": recording(simsocial.load_scenario("musiclab"))}
    assert "Story" in pages.side_by_side(runs, [], "nowhere", np.inf, np.nan)
    assert "Story 3" in story.lives(3, {"baseline": life_of(runs["baseline"], 3)}, runs)


@pytest.mark.parametrize(
    ("metric", "values", "word", "remark"),
    [
        ("mean_votes", {}, "Better", ""),
        ("first_page_age", {}, "Worse", ""),
        ("vote_gini", {}, "Higher", ""),
        ("mean_votes", {"baseline": 1000}, "Better", "by under 1%"),
        ("mean_votes", {"baseline": 1000, "range_low": 1, "range_high": 50}, "Better", ""),
        ("mean_votes", {"significant": False}, "Not clear", ""),
        ("mean_votes", {"significant": False, "changed_pairs": 0}, "No change", ""),
        ("mean_votes", {"doubt_low": -1, "doubt_high": 5}, "In doubt", ""),
        ("mean_votes", {"flips": True, "chance_better": 0.6}, "Depends", "chance of better: 60%"),
        ("mean_votes", {"pairs": 0}, "Not defined", ""),
    ],
)
def test_a_verdict_follows_its_row(metric, values, word, remark):
    row = dict(baseline=10, difference=2, low=1, high=3, significant=True, pairs=9, changed_pairs=9)
    row = answer.Row(SimpleNamespace(**row | values), METRICS[metric], early=False)
    assert (row.verdict[0], row.remark) == (word, remark)


@pytest.mark.parametrize("shares", [[-0.57, 0.68], [0.001, 0.0012], [-3.0], [0.0], [np.nan]])
def test_the_axis_of_effects_holds_them_all_and_has_a_scale(shares):
    scale = answer.Scale.over(np.array(shares))
    assert all(scale.low < share < scale.high for share in np.nan_to_num(shares))
    assert 0 in scale.ticks
    assert len(scale.ticks) > 1


@pytest.mark.parametrize("text", ["abc", "2.5"])
def test_the_invitation_goes_by_the_value_in_force(state, text):
    assert "Ask for 9 votes in place of 6" in answer.begun(typed(state, VOTES, text))["answer"]


def test_equal_interests_are_not_ranked(run):
    runs = {
        "baseline": recording(run.scenario, {"stories.interest": {"kind": "fixed", "value": 0.1}})
    }
    assert "is 10%." in story.lives(60, {"baseline": life_of(runs["baseline"], 60)}, runs)


def test_the_band_is_the_range_of_the_settings_own_percentages(state):
    entries = {"pairs": "3", "lengthen": "no", "doubt.users.visit_rate": "[5, 200]"}
    asked = typed(state, VOTES, "9").edited(entries).plan.experiment
    result = run_experiment(asked, workers=1)
    shares = result.setting_effects.query("setting > 0 and metric == 'mean_votes'")["relative"]
    ends = [change(METRICS["mean_votes"], share, 1) for share in (shares.min(), shares.max())]
    assert (
        f"plausible settings: </span>{' to '.join(ends)}<"
        in answer.regions(asked, result)["answer"]
    )


def test_no_number_comes_before_the_word_that_other_settings_are_unchecked(state):
    changed = typed(state, VOTES, "9").edited({"pairs": "3"})
    doubted = changed.edited({"doubt.users.visit_rate": "[30, 50]"}).plan.experiment
    base = run_experiment(changed.plan.experiment, workers=1)
    assert any("--set" in caution for caution in base.cautions)
    regions = answer.regions(doubted, base)
    assert regions["answer"].lstrip().startswith('<p id="unchecked"')
    assert "Done" not in regions["status"]
    assert "--set" not in regions["answer"]
