"""The engine against the plain version, which shares no code with it."""

import dataclasses
import functools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simsocial import simulate
from tests.site.plain_site import PlainSite, Settings
from tests.site.sites import scenario_for

SMALL = Settings(
    users=2000,
    visit_rate=40,
    story_rate=5,
    log_interest=(-3.6, 0.8),
    lifetime=30,
    upcoming_window=10,
    friends_window=8,
    threshold=15,
    voter_chance=0.2,
    reader_chance=0.02,
)
HOURS, LEVEL = 100, 0.001


def summary(stories):
    """Means over the stories that have closed. Logs keep the few huge ones from ruling them."""
    stories = stories[stories["submitted_at"].between(10, HOURS - SMALL.lifetime)]
    promoted = stories.dropna(subset="promoted_at")
    counts = ["views", "votes", "votes_front", "votes_upcoming", "votes_friends", "votes_by_fans"]
    return {
        **np.log1p(stories[[*counts, "comments", "direct", "commenters"]]).mean(),
        "promoted": len(promoted) / len(stories),
        "wait": (promoted["promoted_at"] - promoted["submitted_at"]).mean(),
        "front_share": promoted["votes_front"].sum() / promoted["votes"].sum(),
        "direct_share": stories["direct"].sum() / stories["comments"].sum(),
        "first_comments": stories["commenters"].sum() / stories["comments"].sum(),
        "vote_rate": stories["votes"].sum() / (stories["views"] * stories["interest"]).sum(),
    }


def plain_row(story):
    vias = [via for _, _, via, _ in story.votes]
    return {
        **{
            key: getattr(story, key) for key in ("submitted_at", "promoted_at", "views", "interest")
        },
        **{f"votes_{via}": vias.count(via) for via in ("front", "upcoming", "friends")},
        "votes": len(vias),
        "votes_by_fans": sum(by_fan for *_, by_fan in story.votes),
        "comments": len(story.parents) - 1,
        "direct": story.degrees[0],
        "commenters": len(set(story.authors)) - 1,
    }


@functools.cache
def plain_runs(given, runs):
    sites = (PlainSite(given, seed).run(HOURS) for seed in range(runs))
    return pd.DataFrame(summary(pd.DataFrame(map(plain_row, stories))) for stories in sites)


def our_runs(scenario, runs):
    def row(run):
        direct = np.bincount(run.comments.query("parent == 0")["story"], minlength=len(run.stories))
        return summary(run.stories.assign(direct=direct))

    return pd.DataFrame(row(simulate(scenario, seed)) for seed in range(runs))


def disagreements(given, runs, wrong=None):
    scenario = scenario_for(given, HOURS).with_values(wrong or {})
    plain, ours = plain_runs(given, runs), our_runs(scenario, 2 * runs)
    chances = stats.ttest_ind(plain, ours, equal_var=False).pvalue
    return plain.columns[~(chances > LEVEL / len(chances))].tolist()


@pytest.mark.parametrize("runs", [40, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize("friends_depth", [None, (0.2, 0.4)])
def test_the_site_agrees_with_the_plain_version(friends_depth, runs):
    assert disagreements(dataclasses.replace(SMALL, friends_depth=friends_depth), runs) == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"users.visit_rate": 46},
        {"interface.friends_window": 5},
        {"comments.tree.beta": 4},
        {"comments.return_chance": 0.45},
    ],
    ids=str,
)
def test_the_comparison_notices_a_wrong_parameter(wrong):
    assert disagreements(SMALL, 40, wrong)
