"""Feeds, downvotes, scores, regulars and cheats: each moves its metric, and agrees with a sum."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from simsocial import InputError, Site, User, open_run, save_run, simulate
from simsocial.metrics import measure
from simsocial.site.engine.scores import wilson_bound
from tests.site.sites import assert_same_tables, small

TRACE = 1e-12
REGULAR = {"users.count": 400, "network.density": 2}  # so that users have histories
TASTES = {**REGULAR, "tastes": {"topics": 4, "strength": 0.8}}
DOWN = {"users.downvote_chance": "0.03", "stories.controversy_sigma": 1}
RANKED = {"interface.ranking": "hacker_news", "interface.promotion.votes": 5}
LOYAL = {**REGULAR, "users.loyalty": {"strength": 1, "expectation": 1}}
FAKES = {"attacks.fake_votes": {"share": 0.1, "votes": 20, "accounts": 25}}
RING = {"attacks.ring": {"members": 25, "first_rank": 20}}
BRIGADE = {**RANKED, "attacks.brigade": {"share": 0.2, "votes": 8, "accounts": 10}}
OWN_FEED = {
    "kind": "formula",
    "score": "similar_votes + match - age / 9",
    "instead_of_front": False,
}


@pytest.mark.parametrize(
    "lever",
    [
        {"tastes": {"strength": 0, "homophily": 0.5}},
        {"interface.recommended": {"kind": "similar_voters", "chance": 0}},
        {"interface.recommended": {"kind": "all_knowing", "chance": 0}},
        {"users.downvote_chance": 0.01},  # with no ranking or burying to act through
        {"users.downvote_chance": "0.0", "interface.bury": {"downvotes": 1, "share": 0}},
        {"users.herding": TRACE},
        {"users.herding": 0.5, "interface.scores": "hidden"},
        {"users.herding": 0.5, "interface.scores_hidden_for": 1000},
        {"users.loyalty": {"strength": 0, "expectation": 1}},
        {"users.loyalty": {"strength": TRACE, "expectation": 1}},
        {"stories.submitters.encouragement": TRACE},
        {"attacks": {"fake_votes.votes": 0, "brigade.votes": 0, "ring.loyalty": 0}},
        {"defences": {"covoting": TRACE, "newcomer_weight": 1 - TRACE}},
    ],
    ids=str,
)
def test_a_design_at_zero_strength_is_absent(lever):
    run, plain = simulate(small(lever)), simulate(small())
    pd.testing.assert_frame_equal(run.stories[plain.stories.columns], plain.stories)
    pd.testing.assert_frame_equal(*(each.votes.astype({"via": str}) for each in (run, plain)))


EVERYTHING = {
    **TASTES,
    **DOWN,
    **LOYAL,
    **FAKES,
    **RING,
    **BRIGADE,
    "tastes.homophily": 0.5,
    "interface.ranking": {"kind": "wilson", "gravity": 1},
    "interface.bury": {"downvotes": 12},
    "users.herding": 0.3,
    "interface.scores_hidden_for": 1,
    "stories.submitters": {"skill": 0.3, "encouragement": 0.3},
    "defences": {"covoting": 1, "newcomer_weight": 0.5},
    "audience": {"visit_rate": 20, "size": 500},
    "time.duration": 10,
}


@pytest.mark.parametrize("feed", [{"kind": "similar_voters"}, {"kind": "all_knowing"}, OWN_FEED])
def test_both_engines_give_identical_tables(feed, tmp_path):
    scenario = small({**EVERYTHING, "interface.recommended": {**feed, "chance": 0.5}})
    run, agents = simulate(scenario), simulate(scenario, engine="agents")
    assert_same_tables(run, agents)
    assert run.stories["votes_recommended"].sum() > 50 and run.stories["buried_at"].count() > 5
    assert not run.votes.duplicated(["story", "user"]).any()
    if feed is OWN_FEED:
        agents = open_run(save_run(agents, tmp_path / "run"))
    for name in ("downvotes", "readers", "traffic"):
        pd.testing.assert_frame_equal(getattr(run, name), getattr(agents, name))


def feed(kind, **more):
    return {"interface.recommended": {"kind": kind, **more}}


UP, FALLS = 1, -1


@pytest.mark.parametrize(
    ("given", "lever", "metric", "direction"),
    [
        (TASTES, feed("similar_voters"), "taste_match", UP),
        ({"tastes.topics": 4}, feed("formula", score="match"), "topic_variety", FALLS),
        (TASTES | feed("similar_voters"), feed("all_knowing"), "votes_per_impression", UP),
        (TASTES, feed("formula", score="match"), "taste_match", UP),
        ({}, feed("formula", score="random"), "common_reading", FALLS),
        ({"users.upcoming_share": 0.01}, feed("formula", score="-views"), "shown_share", UP),
        ({"tastes.strength": 0.8}, {"tastes.homophily": 1}, "taste_match", UP),
        (DOWN, {"users.downvote_chance": 0.06}, "downvote_share", UP),
        (DOWN, {"interface.bury.downvotes": 2}, "buried_share", UP),
        *(
            (
                DOWN | {"interface.promotion.votes": 5, "interface.ranking": "most_voted"},
                {"interface.ranking": {"kind": kind, "gravity": 0.5}},
                "first_page_age",
                FALLS,
            )
            for kind in ("net_score", "ratio", "wilson")
        ),
        (RANKED, {"users.herding": 0.5}, "vote_gini", UP),
        (RANKED | {"users.herding": 0.5}, {"interface.scores": "hidden"}, "vote_gini", FALLS),
        (RANKED | {"users.herding": 0.5}, {"interface.scores_hidden_for": 9}, "vote_gini", FALLS),
        (LOYAL, {"interface.ranking": "random"}, "daily_visits", FALLS),
        (LOYAL, {"users.loyalty.expectation": 0.3}, "daily_active_users", UP),
        (
            LOYAL | {"users.visit_rate": 0, "audience": {"visit_rate": 100, "size": 300}},
            {"users.loyalty.expectation": 0.3},
            "daily_visits",
            UP,
        ),
        ({}, {"stories.submitters.encouragement": 0.5}, "newcomer_share", FALLS),
        (
            FAKES | {"attacks.fake_votes.votes": 0},
            {"attacks.fake_votes.votes": 20},
            "target_votes",
            UP,
        ),
        (
            RING | {"attacks.ring.loyalty": 0},
            {"attacks.ring.loyalty": 1},
            "target_first_page_hours",
            UP,
        ),
        (
            BRIGADE | {"attacks.brigade.votes": 0},
            {"attacks.brigade.votes": 8},
            "target_votes",
            FALLS,
        ),
        (FAKES, {"defences.covoting": 1}, "target_first_page_hours", FALLS),
        (RING, {"defences.covoting": 2}, "target_first_page_hours", FALLS),
        (BRIGADE, {"defences.covoting": 1}, "target_votes", UP),
        ({}, {"defences.covoting": 1}, "honest_vote_weight", FALLS),
        ({}, {"defences.newcomer_weight": 0.2}, "honest_first_page_share", FALLS),
        (
            {"attacks.fake_votes": {"share": 0.1, "votes": 20, "accounts": 10**5}},
            {"defences.newcomer_weight": 0.2},
            "target_first_page_hours",
            FALLS,
        ),
    ],
)
def test_a_design_moves_its_metric(given, lever, metric, direction):
    base = small({"time.duration": 80})
    for key, value in given.items():  # in turn, so that a later key can override an earlier one
        base = base.with_values({key: value})
    before, after = (
        pd.Series([measure(simulate(site, seed, logs=False), metric)[metric] for seed in range(30)])
        for site in (base, base.with_values(lever))
    )
    assert direction * (after - before).mean() > 3.25 * (after - before).sem()


def shop(interests, values):
    """A catalogue, of which each of many users sees all, once."""
    base = {
        "time": {"warmup": 0, "duration": 10},
        "stories": {
            "rate": 0,
            "catalogue": [
                each if isinstance(each, dict) else {"interest": each} for each in interests
            ],
        },
        "users": {"count": 20_000, "visit_rate": 200, "upcoming_share": 0},
        "users.attention": {"kind": "table", "shares": [1] * len(interests)},
        "network": {"kind": "well_mixed", "a": 0, "submitter_fans": 0},
    }
    return small(base).with_values(values)


def within_chance(count, trials, chance):
    return abs(count - trials * chance) < 4 * np.sqrt(trials * chance * (1 - chance))


@pytest.mark.parametrize(("interest", "favourite"), [(0.1, 0.1 * (1 + 3 * 0.8)), (0.6, 1)])
def test_tastes_move_a_chance_to_the_favourite_topic_and_keep_its_mean(interest, favourite):
    run = simulate(shop([interest] * 8, {"tastes": {"topics": 4, "strength": 0.8}}))
    assert within_chance(len(run.votes), run.stories["views"].sum(), interest)
    votes = run.votes.merge(run.readers).merge(run.stories[["story", "topic"]])
    assert abs(len(votes) / run.stories["views_matched"].sum() - favourite) <= 4 * np.sqrt(
        favourite * (1 - favourite) / run.stories["views_matched"].sum()
    )
    alike = (run.stories["topic"].value_counts() * (run.stories["topic"].value_counts() - 1)).sum()
    assert measure(run, "topic_variety")["topic_variety"] == pytest.approx(1 - alike / 56)


def test_a_fan_shares_her_friends_taste_with_the_chance_of_homophily():
    scenario = shop([0], {"tastes": {"topics": 4, "homophily": 0.6}, "users.count": 2})
    network = nx.DiGraph((2 * pair + 1, 2 * pair) for pair in range(1000))
    readers = simulate(scenario.with_values({"users.visit_rate": 4000}), network=network).readers
    topics = readers.sort_values("user")["topic"].to_numpy().reshape(-1, 2)
    assert within_chance((topics[:, 0] == topics[:, 1]).sum(), 1000, 0.6 + 0.4 / 4)


def test_the_feed_shows_what_a_similar_voter_liked_and_nothing_else():
    pages = []

    class Reader(User):
        def read(self, stories, via):
            pages.append((via, stories))

    values = feed("similar_voters", instead_of_front=False) | {
        "users.visit_rate": 0,
        "users.count": 4,
    }
    site = Site(shop([0] * 6, values), agents={Reader: [0]})
    site.run_until(1)
    for user, stories in {0: [0], 1: [0, 1, 2], 2: [0, 2], 3: [4, 5]}.items():
        for story in stories:
            site.user(user).vote(story)
    site.user(0).browse("recommended")
    assert pages == [("recommended", [2, 1])]


def test_the_all_knowing_feed_is_the_best_unseen_stories_for_its_reader():
    class Reader(User):
        def read(self, stories, via):
            if via == "recommended":
                site = self.model
                unseen = [
                    s
                    for s in map(site.story, range(site.story_count))
                    if s.is_open and not self.has_seen(s)
                ]
                mine = site._state.tastes.favourites[self._row]

                def chance(s):
                    mean = s.interest * 0.5 ** (s.age / 9)
                    moved = min(0.8 * mean, (1 - mean) / 3)
                    return mean + 3 * moved if s.topic == mine else mean - moved

                agreed.append(stories == sorted(unseen, key=chance, reverse=True)[: len(stories)])
            super().read(stories, via)

    agreed, values = [], feed("all_knowing", instead_of_front=False)
    simulate(small({**TASTES, **values, "users.novelty_half_life": 9}), agents={Reader: [3, 300]})
    assert len(agreed) > 20 and all(agreed)


@pytest.mark.parametrize("readers", [{}, {"users.visit_rate": 0, "audience.visit_rate": 200}])
def test_downvotes_come_from_those_who_do_not_vote(readers):
    run = simulate(shop([0.4] * 5, {"users.downvote_chance": 0.1, **readers}))
    mean = run.stories["views"].sum() * 0.6 * 0.1
    assert abs(len(run.downvotes) - mean) < 4 * np.sqrt(mean)
    assert run.stories["downvotes"].sum() == len(run.downvotes)
    assert run.stories["votes"].sum() == len(run.votes)
    assert run.votes.merge(run.downvotes, on=["story", "user"]).empty


def test_a_story_is_buried_at_the_very_downvote_and_is_seen_no_more():
    run = simulate(small({**DOWN, "interface.bury": {"downvotes": 3, "share": 0.4}}))
    verdicts = pd.concat([run.votes.assign(against=0), run.downvotes.assign(against=1)])
    for story, rows in verdicts.sort_values("time").groupby("story"):
        against, count = rows["against"].cumsum(), 1 + np.arange(len(rows))
        due = rows["time"][(against >= 3) & (against >= 0.4 * count)]
        np.testing.assert_equal(run.stories["buried_at"][story], due.min())
        assert not rows["time"].max() > due.min()
    assert run.stories["buried_at"].count() > 20


@pytest.mark.parametrize(
    ("kind", "score"),
    [
        ("net_score", lambda s: s.votes - s.downvotes),
        ("ratio", lambda s: s.votes / (s.votes + s.downvotes)),
        ("wilson", lambda s: np.vectorize(wilson_bound)(1.0 * s.votes, 1.0 * s.downvotes)),
    ],
)
def test_lists_are_in_the_order_of_their_verdicts(kind, score):
    site = Site(small({**DOWN, "interface.upcoming_ranking": kind}))
    site.run_until(40)
    assert (np.diff(score(site.upcoming)) <= 1e-12).all() and site.upcoming.downvotes.sum() > 20


def test_wilsons_bound_is_scipys():
    assert wilson_bound(7.0, 3.0) == pytest.approx(
        binomtest(7, 10).proportion_ci(0.8, "wilson").low
    )


def test_a_class_can_decide_on_downvotes():
    class Sour(User):
        def wants_to_downvote(self, story):
            return True

    run = simulate(small({"users.downvote_chance": "0.0"}), agents={Sour: [5]})
    assert set(run.downvotes["user"]) == {5}
    with pytest.raises(InputError, match="would never be asked"):
        simulate(small(), agents={Sour: [5]})


@pytest.mark.parametrize("readers", [{}, {"users.visit_rate": 0, "audience.visit_rate": 200}])
def test_herding_moves_votes_in_proportion_and_adds_none(readers):
    entries = [{"interest": 0.1, "votes": votes} for votes in [10**6, 4 * 10**6] * 10]
    stories = simulate(shop(entries, {"users.herding": 0.5, **readers})).stories
    total, expected = stories["votes"].sum(), 0.1 * stories["views"].sum()
    assert abs(total - expected) < 4 * np.sqrt(expected)
    assert within_chance(stories["votes"][1::2].sum(), total, 2 / 3)


def test_hiding_scores_from_an_influence_that_adds_votes_is_refused():
    with pytest.raises(InputError, match=r"use users\.herding"):
        small({"users.social_influence": 0.2, "interface.scores": "hidden"})


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize(("expectation", "factor"), [(4, 0.5), (0.25, 2), (0.01, 3)])
def test_visits_settle_where_what_is_found_puts_them(expectation, factor, bulk):
    """Every visit finds one new story, and votes for it."""
    values = {
        "time": {"warmup": 24, "duration": 48},
        "stories": {"rate": 600, "lifetime": 1, "interest": {"kind": "fixed", "value": 1}},
        "users": {
            "count": 10**4 if bulk else 200,
            "visit_rate": 0 if bulk else 100,
            "upcoming_share": 0,
        },
        "audience": {"visit_rate": 100 * bulk, "size": 200},
        "users.attention": {"kind": "table", "shares": [1]},
        "users.loyalty": {"strength": 0.5, "expectation": expectation, "memory": 1},
        "network": {"kind": "well_mixed", "a": 0, "submitter_fans": 0},
        "users.activity": "uniform",
        "interface.promotion.votes": 1,
    }
    run = simulate(small(values).with_values({"users.loyalty.memory": 1 if bulk else 1.2}))
    visits = 2 * measure(run, "daily_visits")["daily_visits"]
    # One visit in 200 finds its own reader's story, which the margin allows for.
    assert abs(visits - 4800 * factor) < 4 * np.sqrt(4800 * factor) + 0.005 * 4800 * factor


def test_encouraged_stories_come_from_earlier_successes_with_their_skill():
    base = small({"stories.submitters": {"skill": 1, "activity": "uniform"}, "time.duration": 200})
    plain, stories = (
        simulate(base).stories,
        simulate(base.with_values({"stories.submitters.encouragement": 0.3})).stories,
    )
    moved = stories[stories["submitter"] != plain["submitter"]]
    assert within_chance(
        len(moved), (stories["submitted_at"] > stories["first_page_at"].min()).sum(), 0.3
    )
    first = stories.groupby("submitter")[["first_page_at"]].min()["first_page_at"]
    assert (first[moved["submitter"]].to_numpy() < moved["submitted_at"]).all()
    own = plain.groupby("submitter")["interest"].first()[moved["submitter"]]
    np.testing.assert_allclose(moved["interest"], own, rtol=1e-3)


UNREAD = {"users": {"visit_rate": 0, "friends_rate": 0}}


def test_an_attack_casts_just_its_votes_on_just_its_targets():
    run = simulate(small({**UNREAD, **FAKES, "attacks.brigade": {"share": 0.1, "votes": 3}}))
    cohort = run.cohort
    assert (cohort["votes_attack"] == 20 * cohort["targeted"]).all()
    assert (cohort["downvotes"] == 3 * cohort["targeted"]).all()
    assert (cohort["promoted_at"].notna() == cohort["targeted"]).all()
    assert within_chance(run.stories["targeted"].sum(), len(run.stories), 0.1)
    assert run.votes.query("via == 'attack'")["user"].nunique() == 25
    assert measure(run, ["target_votes", "target_score"]) == {"target_votes": 1, "target_score": 1}
    ring = simulate(small({**UNREAD, **RING})).cohort
    assert (ring["votes"] == 1 + 24 * ring["submitter"].between(20, 44)).all()


def test_defences_weigh_votes_as_a_sum_by_hand_says():
    pair = {"share": 1, "votes": 2, "accounts": 2, "delay": 0}
    stories = simulate(
        small({**UNREAD, "attacks.fake_votes": pair, "defences.covoting": 0.5})
    ).stories
    # The second account shares none with the first on story 0, and from then on all but the one
    # that the first has just forgotten.
    shared = np.minimum(np.arange(len(stories)), 7)
    strangers = ~stories["submitter"].duplicated()  # who share no ballot with the accounts
    np.testing.assert_allclose(3 * stories["vote_weight"][strangers], 3 - shared[strangers] / 16)
    run = simulate(small({**UNREAD, **FAKES, "defences.newcomer_weight": 0.25}))
    assert run.cohort.query("targeted")["vote_weight"].tolist() == pytest.approx(
        [6 / 21] * run.cohort["targeted"].sum()
    )
    assert run.stories["promoted_at"].count() == 0
