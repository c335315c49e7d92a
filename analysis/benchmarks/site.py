"""The site's speed on one core: beside its peers, on other shapes, and as it grows."""

import importlib.util
import os
import time
from pathlib import Path

import simsocial
from analysis.benchmarks.harness import best_time, show
from tests.site.plain_site import PlainSite, Settings

MONTH = {"time.duration": "30d"}
EVERY_FIVE_MINUTES = {"kind": "hacker_news", "refresh": "5min"}
SHAPES = {
    "page size 100": {"interface.page_size": 100},
    "threshold 5": {"interface.promotion.votes": 5},
    "the front list ranked every five minutes": {"interface.ranking": EVERY_FIVE_MINUTES},
    "the upcoming list ranked every five minutes": {
        "interface.upcoming_ranking": EVERY_FIVE_MINUTES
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
    "a timed change": {"changes": [{"at": "9d", "set": {"interface.promotion.votes": 60}}]},
}


class Unchanged(simsocial.User):
    def wants_to_vote(self, story: int) -> bool:
        return super().wants_to_vote(story)


def timed(values: dict, repeats: int = 3, **arguments) -> tuple[float, simsocial.Run]:
    """The seconds that `simulate` takes as a whole, with comments and tables, and its run."""
    scenario, runs = simsocial.load_scenario("digg-2006", MONTH).with_values(values), [None]

    def work() -> None:
        runs[0] = None
        runs[0] = simsocial.simulate(scenario, **arguments)

    return best_time(work, repeats), runs[0]


def speed(values: dict, repeats: int = 3, **arguments) -> float:
    """First views a second."""
    seconds, run = timed(values, repeats, **arguments)
    return run.stories["views"].sum() / seconds


def peers() -> None:
    ours = speed({}, 7)
    show("digg-2006 with a 30-day cohort", ours / 1e6, "M views/s")
    if path := os.environ.get("SIMSOCIAL_RIVAL"):
        spec = importlib.util.spec_from_file_location("rival", path)
        spec.loader.exec_module(rival := importlib.util.module_from_spec(spec))
        theirs = rival.views_per_second(36)[0]
        show("the same site, written by hand in numba", theirs / 1e6, "M views/s")
        show("  ours against it", ours / theirs, "times", least=3)
    start = time.perf_counter()
    stories = PlainSite(Settings(), seed=1).run(36 * 24)
    plain = sum(story.views for story in stories) / (time.perf_counter() - start)
    show("the same site, in plain Mesa, SimPy and networkx", plain / 1e6, "M views/s")
    show("  ours against it", ours / plain, "times", least=30)


def python_users() -> None:
    show('engine="agents"', speed({}, 1, engine="agents") / 1e6, "M views/s")
    ratio = timed({}, agents={Unchanged: 0.01})[0] / timed({})[0]
    show("1% of users on a Python subclass, against none", ratio, "times", most=3)


def shapes() -> None:
    """Time a view, against the default's."""
    default = speed({}, 5)
    for name, values in SHAPES.items():
        show(f"a view with {name}", default / speed(values), "times", most=3)
    mixed = {"network": {"kind": "well_mixed"}, "users.count": 700_000}
    show("a view with well-mixed fans among 700,000 users", default / speed(mixed), "times")
    for values in LONG_THREADS:
        seconds, run = timed(FEW_STORIES | values)
        views, size = run.stories["views"].sum(), run.cohort["comments"].median()
        share = len(run.comments) / views
        name = f"a view with threads of {size:,.0f}, at {share:.2f} comments a view"
        show(name, default * seconds / views, "times", most=3)
    if data := os.environ.get("SIMSOCIAL_DATA"):
        path = Path(data) / "soc-Slashdot0902.txt.gz"
        values = {"network": {"kind": "file", "path": path}, "time.duration": "1d"}
        ratio = default / speed(values, 1)
        show("a view on the Slashdot network, with runaway cascades", ratio, "times", most=3)


def levers() -> None:
    """Time a visit or a view, whichever ratio is lower, against the default's."""
    usual, run = timed({}, 5)
    views = run.stories["views"].sum()
    for name, values in LEVERS.items():
        seconds, run = timed(values, 2)
        ratio = seconds / usual * min(1, views / run.stories["views"].sum())
        show(f"lever: {name}", ratio, "times", most=3)


def growth() -> None:
    base = {"time": {"warmup": 0, "duration": "26d"}}
    seconds = timed(base)[0]
    longer = timed({"time": {"warmup": 0, "duration": "296d"}}, 2)[0]
    show("ten times the days", longer / seconds, "times", most=12)
    show(
        "ten times the users",
        timed({**base, "users.count": 700_000})[0] / seconds,
        "times",
        most=12,
    )


def main() -> None:
    simsocial.simulate("digg-2006", agents={Unchanged: 0.01})  # compiles
    for part in (peers, python_users, shapes, levers, growth):
        part()
