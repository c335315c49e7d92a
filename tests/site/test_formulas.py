"""Rules of a user's own, as formulas and as plain functions."""

import functools
import math
import random

import numpy as np
import pandas as pd
import pytest

from simsocial import InputError, Site, User, load_scenario, simulate
from simsocial.site.own_rules import compiling
from tests.site.sites import assert_same_tables, small

HABITS = {
    "users.social_influence": 0.2,
    "users.novelty_half_life": 10,
    "stories.fan_interest": {"factor": 1.5, "sigma": 0.5},
    "comments.discussion_sigma": 0.5,
}


def ranked(score, key="ranking", **options):
    return {f"interface.{key}": {"kind": "formula", "score": score, "options": options}}


def promoted(when, **options):
    return {"interface.promotion": {"kind": "formula", "when": when, "options": options}}


def gravity(votes, age, g=1.8):
    return max(votes - 1, 0) ** 0.8 / (age + 2) ** g


@pytest.mark.parametrize("engine", ["compiled", "agents"])
@pytest.mark.parametrize(
    ("stock", "restated"),
    [
        (HABITS, {"users.vote_chance": "1 * interest"}),
        (HABITS, {"users.vote_chance": lambda interest: interest}),
        (HABITS, {"users.comment_chance": "0.1 * voted + 0.01 * (not voted)"}),
        ({}, promoted("votes >= h", h=20)),
        ({"interface.promotion.within": 3}, promoted("recent_votes(3) >= 20")),
        (
            {"interface.promotion": {"votes": 5, "fan_weight": 0}},
            promoted("votes - votes_by_fans > 4"),
        ),
        ({}, ranked("promoted_at") | ranked("submitted_at", "upcoming_ranking")),
        (
            {"interface.ranking": "hacker_news"},
            ranked("(votes - 1) ** 0.8 / (age + 2) ** g", g=1.8),
        ),
        ({"interface.ranking": "hacker_news"}, ranked(gravity)),
        ({"interface.ranking": "random"}, {"interface.ranking": lambda stories: stories.random()}),
        (
            {"interface.upcoming_ranking": "reddit_hot"},
            {"interface.upcoming_ranking": lambda s: np.log10(s.votes) + s.submitted_at / 12.5},
        ),
    ],
)
def test_a_formula_that_restates_a_stock_rule_gives_identical_tables(stock, restated, engine):
    stock = small({"time.duration": 12, **stock})
    assert_same_tables(simulate(stock.with_values(restated), 2, engine), simulate(stock, 2))


def test_a_formula_does_what_the_same_rule_does_in_a_class():
    class Picky(User):
        def wants_to_vote(self, story):
            return story.votes < 30 and self.votes < 8 and super().wants_to_vote(story)

    run = simulate(small({"users.vote_chance": "interest * (votes < 30 and reader_votes < 8)"}))
    assert_same_tables(run, simulate(small(), agents={Picky: 1}))
    assert run.stories["votes"].max() == 30


RICH = {
    "users.vote_chance": "interest * (1 + is_fan) * (0.5 if page == friends else 2 / sqrt(rank))"
    " * 0.99 ** reader_tiredness * (1 + impressions / views > random)",
    "users.attention": {"kind": "table", "shares": [0.9, 0.5, 0.7, 0.2, 0.4]},
    "interface.pages.hot": {
        "chance": 0.4,
        "stories": "open",
        "ranking": {"kind": "formula", "score": "heat - rank / 9 + first_page_hours + error"},
    },
    "variables": {
        "heat": {
            "on_vote": "heat + 1 / rank + log1p(submitter_karma)",
            "on_comment": "heat + voted",
        },
        "karma": {"of": "submitter", "on_vote": "karma + (page != submit)"},
        "tiredness": {"of": "reader", "on_view": "tiredness + 1 / rank"},
    },
}


def test_both_engines_give_a_rule_the_same_facts():
    run = simulate(small(RICH))
    assert run.stories["votes_hot"].sum() > 20
    assert_same_tables(run, simulate(small(RICH), engine="agents"))
    assert_same_tables(run, simulate(small(RICH)))  # its variables start afresh


@pytest.mark.parametrize(
    "chance",
    ["2 * interest / rank + 0.01 * is_fan + votes / views / 99", "0.4 * (reader_votes < 9)"],
)
def test_a_chance_of_voting_alone_is_read_alike_by_both_engines(chance):
    """The first lets the kernel decide on a whole page before it acts, and the second does not."""
    site = small({"users.vote_chance": chance})
    assert_same_tables(simulate(site), simulate(site, engine="agents"))


def test_variables_equal_counts_from_the_log():
    variables = {
        "fame": {"start": 1, "on_vote": "fame + reader_fans"},
        "karma": {"of": "submitter", "on_vote": "karma + 1"},
    }
    site = Site(small({"variables": variables}))
    run = site.run()
    fans = pd.Series(run.network.fan_counts[run.votes["user"]]).groupby(run.votes["story"]).sum()
    assert run.stories["own_fame"].tolist() == (1 + fans).tolist()
    karma = run.stories.groupby("submitter")["votes"].sum()
    assert site.front.variable("karma", users=karma.index).tolist() == karma.tolist()
    assert site.story(0).variable("karma") == karma[site.story(0).submitter]


def test_a_function_sees_voters_and_keeps_numbers_as_a_numpy_rule_does():
    def compiled(story, voters, vote_times, time, all_peak):
        lately = ((voters < 100) & (vote_times >= time - 3)).sum()
        all_peak[story] = max(all_peak[story], lately)
        return all_peak[story]

    def with_numpy(stories):
        pairs = zip(stories.voters, stories.recent_votes(3), strict=True)
        lately = [(voters[len(voters) - recent :] < 100).sum() for voters, recent in pairs]
        peaks = np.maximum(stories.variable("peak"), lately)
        stories.set_variable("peak", peaks)
        return peaks

    base = small({"variables.peak": {}, "interface.promotion": {"kind": "best", "per_hour": 0.5}})
    run = simulate(base.with_values(ranked(compiled)))
    assert run.stories["own_peak"].max() > 5
    assert_same_tables(run, simulate(base.with_values({"interface.ranking": with_numpy})))


def test_a_condition_on_age_is_tested_at_each_refresh():
    run = simulate(small(promoted("age > 2 and votes == 1")))
    waits = (run.stories["promoted_at"] - run.stories["submitted_at"]).dropna()
    assert len(waits) > 50
    assert waits.between(2, 2 + 1 / 6).all()


def test_a_sweep_of_options_compiles_once():
    base = small({"users.vote_chance": {"formula": "interest * k + 0", "options": {"k": 1}}})
    before = len(compiling._compiled)
    totals = [
        len(simulate(base.with_values({"users.vote_chance.options.k": k})).votes)
        for k in (0.5, "100%", 2)
    ]
    assert totals[0] < totals[1] == len(simulate(small()).votes) < totals[2]
    assert len(compiling._compiled) == before + 1


FACTOR = 1.0


def scaled(value):
    return FACTOR * value


def test_a_function_follows_the_values_that_it_reaches(monkeypatch):
    def chance(interest, page, *, on="friends"):
        return 0.0 if page == on else scaled(interest) * math.exp(0)

    for factor in (1.0, 2.0):
        monkeypatch.setitem(scaled.__globals__, "FACTOR", factor)
        rule = functools.partial(chance, on="upcoming")
        formula = {"formula": "interest * k * (page != upcoming)", "options": {"k": factor}}
        assert_same_tables(*(simulate(small({"users.vote_chance": it})) for it in (rule, formula)))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("interest * (vots < 9)", r"no fact vots\. Did you mean votes\?.*\n.*\n {16}\^"),
        ("votes ^ 2", r"Write a power as \*\*"),
        ("votes > 2 && age < 3", "as words"),
        ("max(votes", "Close each bracket"),
        ("lg(votes)", "Did you mean log"),
        ("log(votes, 2)", "log takes 1, not 2"),
        ("interest * (age < 2h)", "number of hours"),
        ("page == frnt", "Did you mean front"),
        ("page + 1", "page is no number"),
        ("voted", "not known when this rule is asked"),
        ("voters", "is an array"),
        ("__import__('os').getpid()", "cannot do this"),
        ("[x for x in (1,)][0]", "cannot do this"),
        ("(lambda: 1)()", "cannot do this"),
        ("'text'", "cannot do this"),
        ("9 ** 9 ** 9 * " + "9" * 400, "cannot do this"),
        ("-" * 100 + "1", "nested over"),
        ("1+" * 2000 + "1", "over 2,000 characters"),
        ({"formula": "interest", "options": {"k": 1}}, "does not name this option"),
        ({"formula": "votes", "options": {"votes": 1}}, "would hide a fact"),
    ],
)
def test_a_mistake_in_a_formula_is_found_on_loading(formula, message):
    with pytest.raises(InputError, match=rf"(?s)users\.vote_chance.*{message}"):
        small({"users.vote_chance": formula})


def test_a_mistake_in_a_file_gets_its_line(tmp_path):
    text = "extends: digg-2006\ninterface:\n  ranking:\n    kind: formula\n    score: vote / age\n"
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(InputError, match=r"site.yaml, line 5: interface.ranking.score: .*votes\?"):
        load_scenario(tmp_path / "site.yaml")


def test_a_new_formula_keeps_the_options_that_it_names():
    base = small(ranked("votes / (age + c) ** g", c=2, g=1.5))
    assert base.with_values(
        {"interface.ranking.score": "votes - g * age"}
    ).interface.ranking.options == {"g": 1.5}
    assert load_scenario(base.to_data()) == base


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (ranked("0 / (votes - votes)"), r"interface.ranking.score: .*NaN"),
        (promoted("votes + 1"), "must give true or false"),
        ({"users.vote_chance": lambda intrest: 1}, "Did you mean interest"),
        ({"users.vote_chance": lambda votes: pd.isna(votes)}, "cannot be compiled"),
        ({"users.vote_chance": lambda votes: 1 if votes else None}, "a number on every path"),
        ({"users.vote_chance": lambda votes: random.random()}, "seed does not govern"),
        ({"users.vote_chance": lambda votes: np.random.rand()}, "seed does not govern"),  # noqa: NPY002
        (ranked(gravity, h=2), "does not take the option h"),
        (ranked(lambda voters: voters.__setitem__(0, -1)), "cannot be compiled"),
        ({"users.vote_chance": "rules.py:chance"}, "allow-code"),
        ({"users.vote_chance": lambda reader: 0, "audience.visit_rate": 9}, "one by one"),
    ],
)
def test_a_rule_that_cannot_work_is_named(values, message):
    with pytest.raises(InputError, match=message):
        simulate(small(values))


def test_a_compiled_function_cannot_index_past_an_array():
    with pytest.raises(IndexError):
        simulate(small(ranked(lambda voters: voters[10**8])))


@pytest.mark.parametrize("name", ["votes", "log", "impressions_front", "Heat", "if", "a b"])
def test_a_variable_needs_a_free_name(name):
    with pytest.raises(InputError, match="name"):
        small({"variables": {name: {}}})
