"""The bulk audience, against the same readers played one by one and against hand calculations."""

import functools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simsocial import Site, simulate
from tests.site.sites import assert_same_tables, small

READERS, RATE, LEVEL = 4000, 200, 0.001
STRANGERS = {
    "users": {"count": READERS, "activity": "uniform", "visit_rate": RATE},
    "network": {"kind": "well_mixed", "a": 0, "submitter_fans": 0},
    "stories.interest": {"mu": -3.5, "sigma": 0.7},
    "interface.promotion.votes": 5,
}
IN_BULK = {"users.visit_rate": 0, "audience": {"visit_rate": RATE, "size": READERS}}
DESIGNS = {
    "newest": {},
    "ranked": {
        "interface.ranking": "hacker_news",
        "users.novelty_half_life": 8,
        "users.cycle.daily": 0.5,
        "users.social_influence": 0.1,
        "moderation": {"penalty.share": 0.3, "second_chance": {"rate": 0.3, "boost": 3}},
    },
    "herding": {"users.herding": 0.7, "interface.scores_hidden_for": 1, "stories.rate": 20},
    "formula": {
        "users.vote_chance": "interest * (1 + age / 9) / sqrt(rank) * (votes < 40)",
        "users.attention": "power_law",
        "interface.pages.all": {"chance": 0.3, "stories": "open", "ranking": "most_voted"},
    },
}


def summary(scenario, seed):
    cohort = simulate(scenario, seed, logs=False).cohort
    counts = ["votes_front", "votes_upcoming", "views", "impressions", "comments", "commenters"]
    return {
        **cohort[counts].mean(),
        "log_votes": np.log(cohort["votes"]).mean(),
        "spread": cohort["votes"].std(),
        "promoted": cohort["promoted_at"].notna().mean(),
        "wait": (cohort["promoted_at"] - cohort["submitted_at"]).mean(),
    }


@functools.cache
def one_by_one(design, runs):
    scenario = small(STRANGERS).with_values(DESIGNS[design])
    return pd.DataFrame(summary(scenario, seed) for seed in range(runs))


def disagreements(design, runs, wrong=None):
    scenario = small(STRANGERS).with_values(DESIGNS[design]).with_values(IN_BULK)
    bulk = pd.DataFrame(summary(scenario.with_values(wrong or {}), seed) for seed in range(runs))
    chances = stats.ttest_rel(bulk, one_by_one(design, runs)).pvalue  # both meet the same stories
    return bulk.columns[~(chances > LEVEL / len(chances))].tolist()


@pytest.mark.parametrize("runs", [40, pytest.param(500, marks=pytest.mark.slow)])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_audience_agrees_with_readers_played_one_by_one(design, runs):
    assert disagreements(design, runs) == []


@pytest.mark.parametrize("wrong", [{"audience.size": 2 * READERS}, {"audience.visit_rate": 210}])
def test_the_comparison_notices_a_wrong_parameter(wrong):
    assert disagreements("newest", 40, wrong)


def catalogue(interest, size, stories=200):
    """Every reader sees every story, and the audience is shown each 2,000 times."""
    return small(
        {
            "time": {"warmup": 0, "duration": 10},
            "stories": {"rate": 0, "catalogue": [{"interest": interest}] * stories},
            "users": {"visit_rate": 0, "attention": {"kind": "table", "shares": [1] * stories}},
            "audience": {"visit_rate": 200, "size": size},
        }
    )


def test_votes_are_poisson_in_the_readers_who_have_not_seen_the_story():
    stories = simulate(catalogue(0.05, 1000)).stories
    views = 1000 * (1 - np.exp(-2))
    assert set(stories["views"]) == {round(views)} and set(stories["impressions"]) == {2000}
    assert abs(stories["votes"].mean() - 0.05 * views) < 4 * np.sqrt(0.05 * views / 200)
    assert abs(stories["votes"].var() / (0.05 * views) - 1) < 4 * np.sqrt(2 / 200)


def test_no_reader_votes_twice_even_when_all_vote():
    run = simulate(catalogue(1, 50))
    assert not run.votes.duplicated(["story", "user"]).any()
    assert run.votes["user"].between(3000, 3049).all()
    assert (run.stories["votes"] <= run.stories["views"]).all()
    distinct = run.comments.groupby("story")["user"].nunique()
    assert run.stories["commenters"][distinct.index].tolist() == distinct.tolist()


def test_arms_stay_paired():
    base = small(STRANGERS).with_values(IN_BULK)
    changed = base.with_values({"audience.visit_rate": 1.02 * RATE, "comments.voter_chance": 0.3})
    seeds = Site(base).seeds
    votes, paired = (simulate(scenario).cohort["votes_upcoming"] for scenario in (base, changed))
    apart = simulate(changed, seeds._replace(audience=7)).cohort["votes_upcoming"]
    assert (votes - paired).var() < (votes - apart).var() / 5


def test_thirty_times_the_traffic_at_a_thirtieth_of_the_chance_gives_the_same_votes():
    one, other = catalogue(0.03, 5000), catalogue(0.001, 150_000)
    votes = simulate(other.with_values({"audience.visit_rate": 6000})).stories["votes"]
    assert votes.tolist() == simulate(one).stories["votes"].tolist()


@pytest.mark.parametrize("design", DESIGNS)
def test_engines_and_steps_change_nothing(design):
    scenario = small({**DESIGNS[design], "audience": {"visit_rate": 50, "size": 900}})
    scenario = scenario.with_values({"changes": [{"at": 30, "set": {"audience.visit_rate": 90}}]})
    site = Site(scenario, engine="agents", step_size=0.7)
    site.run_model()
    assert_same_tables(site.result(), simulate(scenario))


def test_its_readers_have_ids_of_their_own():
    scenario = small({"audience.visit_rate": 50, "users.count": 2})
    named, numbered = (simulate(scenario, network=nx.DiGraph([e])) for e in (("a", "b"), (5, 9)))
    assert set(named.votes["user"].str.split("-").str[0]) == {"a", "b", "audience"}
    assert sorted(set(numbered.votes["user"]))[:2] == [5, 9]
    assert numbered.votes["user"].nunique() == named.votes["user"].nunique() > 50
