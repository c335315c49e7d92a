"""The site's speed on one core: beside its peers, on other shapes, and as it grows."""

import itertools
import os
from pathlib import Path
from typing import Any

import simsocial
from analysis.benchmarks import rival
from analysis.benchmarks.harness import Turns, median_ratio, runs, show
from tests.site.plain_site import PlainSite, Settings

MONTH = {"time.duration": "30d"}
HOURS = 36 * 24.0  # with its warm-up, and the lifetime of its last story
EVERY_FIVE_MINUTES = {"kind": "hacker_news", "refresh": "5min"}
SHAPES = {
    "page size 100": {"interface.page_size": 100},
    "threshold 5": {"interface.promotion.votes": 5},
    "the front list ranked every five minutes": {"interface.ranking": EVERY_FIVE_MINUTES},
    "the upcoming list ranked every five minutes": {
        "interface.upcoming_ranking": EVERY_FIVE_MINUTES
    },
    "well-mixed fans among 700,000 users": {
        "network": {"kind": "well_mixed"},
        "users.count": 700_000,
    },
}
# Two ways to threads of 30,000 comments: many readers, or readers who nearly all comment.
FEW_STORIES = {
    "stories.rate": 0.3,
    "stories.interest": {"kind": "fixed", "value": 0.2},
    "time.duration": "10d",
}
LONG_THREADS = [
    {
        "users": {"count": 700_000, "visit_rate": 12_000},
        "comments": {"voter_chance": 0.2, "reader_chance": 0.04},
    },
    {"users.visit_rate": 2000, "comments": {"voter_chance": 0.7, "reader_chance": 0.55}},
]
LEVERS = {
    "whole pages": {"users.depth.whole_pages": True},
    "a depth for the friends page": {"users.friends_depth": {"mean": 0.6, "shape": 0.6}},
    "a friends window of 4 hours": {"interface.friends_window": 4},
    "late promotion": {"interface.late_promotion": True},
    **{
        f"{name} on {key}": {f"interface.{key}": spec}
        for key in ("ranking", "upcoming_ranking")
        for name, spec in {
            **{kind: kind for kind in ("most_voted", "hacker_news", "reddit_hot", "random")},
            "exploration": {"exploration": 0.1},
        }.items()
    },
    "votes in a window": {"interface.promotion.within": 4},
    "votes from non-fans": {"interface.promotion": {"fan_weight": 0, "votes": 10}},
    **{f"promotion: {k}": {"interface.promotion": k} for k in ("best", "editors", "none")},
    **{f"friends page: {k}": {"interface.friends_page": k} for k in ("off", "votes_and_comments")},
    "social influence": {"users.social_influence": 0.1},
    "fans' interest": {"stories.fan_interest": {"factor": 1, "sigma": 0.5}},
    "novelty": {"users.novelty_half_life": 24},
    "cycle": {"users.cycle": {"daily": 0.5, "weekend": 0.3}},
    "the novelty tree": {"comments.tree": {"kind": "novelty", "alpha": 0.1, "beta": 5, "tau": 0.8}},
    "nesting and notifications": {"comments": {"max_depth": 2, "notifications": 1}},
    "a timed change": {"changes": [{"at": "5d", "set": {"interface.promotion.votes": 60}}]},
}


class Unchanged(simsocial.User):
    def wants_to_vote(self, story: int) -> bool:
        return super().wants_to_vote(story)


def peers() -> None:
    ours, population, seeds = (
        runs("digg-2006", MONTH, "view"),
        rival.population(),
        itertools.count(),
    )

    def by_hand() -> float:
        return rival.simulate(*population, HOURS, next(seeds))[0]

    def plain() -> float:
        return sum(story.views for story in PlainSite(Settings(), seed=1).run(HOURS))

    turns = Turns(ours, by_hand, 15)
    show("digg-2006 with a 30-day cohort", turns.rate / 1e6, "M views/s")
    show("the same site, written by hand in numba", turns.other_rate / 1e6, "M views/s")
    show("  ours against it", 1 / turns.ratio, "times")
    turns = Turns(ours, plain, 3)
    show("the same site, in plain Mesa, SimPy and networkx", turns.other_rate / 1e6, "M views/s")
    show("  ours against it", 1 / turns.ratio, "times")
    turns = Turns(runs("digg-2006", MONTH, "view", engine="agents"), plain, 3)
    show('engine="agents"', turns.rate / 1e6, "M views/s")
    show("  against plain Mesa", 1 / turns.ratio, "times")


def against_default(what: str, values: dict, unit: str = "view", **arguments: Any) -> None:
    work = runs("digg-2006", MONTH, unit, values, **arguments)
    show(what, median_ratio(work, runs("digg-2006", MONTH, unit), 5), "times")


def shapes() -> None:
    against_default("a run with 1% of users on a subclass", {}, "run", agents={Unchanged: 0.01})
    for name, values in SHAPES.items():
        against_default(f"a view with {name}", values)
    for values in LONG_THREADS:
        run = simsocial.simulate(simsocial.load_scenario("digg-2006", FEW_STORIES | values))
        size, share = (
            run.cohort["comments"].median(),
            len(run.comments) / run.stories["views"].sum(),
        )
        name = f"a view with threads of {size:,.0f}, at {share:.2f} comments a view"
        against_default(name, FEW_STORIES | values)
    if data := os.environ.get("SIMSOCIAL_DATA"):
        path = Path(data) / "soc-Slashdot0902.txt.gz"
        values = {"network": {"kind": "file", "path": path}, "time.duration": "1d"}
        against_default("a view on the Slashdot network, with runaway cascades", values)


def levers() -> None:
    """Time a visit or a view, whichever ratio is lower, against the default's."""
    usual = runs("digg-2006", {}, "view")
    for name, values in LEVERS.items():
        work = runs("digg-2006", {}, "view", values)
        show(f"lever: {name}", median_ratio(work, usual, 3) * min(1, work() / usual()), "times")


def growth() -> None:
    base = {"time": {"warmup": 0, "duration": "26d"}}
    for name, values in {
        "days": {"time.duration": "296d"},
        "users": {"users.count": 700_000},
    }.items():
        ratio = median_ratio(runs("digg-2006", base, "run", values), runs("digg-2006", base), 3)
        show(f"ten times the {name}", ratio, "times")


def main() -> None:
    for part in (peers, shapes, levers, growth):
        part()
