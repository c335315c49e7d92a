"""What the thread page costs a view, on sites of users and on one with a wide audience."""

import statistics
import time

import simsocial
from analysis.benchmarks.harness import show

SITES = {
    "70,000 users": {"time.duration": "14d"},
    "700,000 users": {"time.duration": "2d", "users": {"count": 700_000, "visit_rate": 6000}},
    "hacker-news": {},
    "in bulk, with threads of 26,000": {
        "time.duration": "7d",
        "users": {"visit_rate": 0, "friends_rate": 0},
        "audience": {"visit_rate": 20_000, "size": 2_000_000},
        "stories.interest": {"mu": -6.5, "sigma": 1},
        "comments": {"voter_chance": 0.2, "reader_chance": 0},
    },
}
PAGES = {
    "the default page": {},
    "a random order": {"order": "random"},
    "every lever": {
        "order": "wilson",
        "bury_below": -4,
        "scores_hidden_for": 1,
        "herding": 0.5,
        "trial": {"upvoted": 0.1, "downvoted": 0.1},
    },
    "every viewer opens the thread": {"open_chance": 1},
}


def cost_of_a_view(scenario: simsocial.Scenario) -> float:
    start = time.process_time()
    views = simsocial.simulate(scenario).stories["views"].sum()
    return (time.process_time() - start) / views


def main() -> None:
    """CPU time with the page against that without it, turn by turn: the median of three."""
    for size, values in SITES.items():
        site = simsocial.load_scenario("digg-2006" if values else size, values)
        for name, page in PAGES.items():
            paged = site.with_values({"comments.page": page})
            ratios = [cost_of_a_view(paged) / cost_of_a_view(site) for _ in range(3)]
            show(f"{size}: {name}", statistics.median(ratios), "times")
