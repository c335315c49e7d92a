"""What rules cost: users' own, the bulk audience, and the designs of today's sites."""

import time
from collections.abc import Callable

from analysis.benchmarks.harness import median_ratio, runs, show


def always(interest: float, votes: float) -> float:
    return interest * (votes < 1e9)


def every_minute(score: object, **options: float) -> dict:
    ranking = {"kind": "formula", "score": score, "options": options, "refresh": "1min"}
    return {"interface.ranking": ranking}


OWN = {
    "a formula for the chance of a vote": {"users.vote_chance": "interest * (votes < 1e9)"},
    "the same as a plain function": {"users.vote_chance": always},
    "a ranking with one power, every minute": every_minute(
        "(votes + comments) / (age + 3) ** g", g=1.5
    ),
    "a ranking with two powers, every minute": every_minute(
        "(votes - 1) ** 0.8 / (age + 2) ** g", g=1.8
    ),
}
TASTES = {"tastes": {"strength": 0.8, "homophily": 0.5}}
DOWNVOTES = {"users.downvote_chance": 0.02}
DESIGNS = {
    "tastes": TASTES,
    "downvotes, Wilson's order and burying": DOWNVOTES
    | {"interface": {"ranking": {"kind": "wilson", "gravity": 1}, "bury": {"downvotes": 10}}},
    "herding, hidden for two hours": {"users.herding": 0.3, "interface.scores_hidden_for": 2},
    "regulars": {"users.loyalty": {"expectation": 2}},
    "encouraged submitters": {"stories.submitters": {"skill": 0.3, "encouragement": 0.3}},
    "three attacks": {"attacks": {"fake_votes.votes": 30, "ring.members": 20, "brigade.votes": 9}},
    "both defences": {"defences": {"covoting": 1, "newcomer_weight": 0.8}},
}
FEEDS = {
    f"tastes and the feed {spec['kind']}": TASTES | {"interface.recommended": spec}
    for spec in (
        {"kind": "similar_voters"},
        {"kind": "all_knowing"},
        {"kind": "formula", "score": "(1 + similar_votes) * votes / views"},
    )
}


def own_rules() -> None:
    for name, values in OWN.items():
        ratio = median_ratio(runs("digg-2006", values), runs("digg-2006", {}))
        show(f"a run with {name}", ratio, "times")
    short = {"time": {"warmup": 0, "duration": 1}, "stories.lifetime": 1}
    start = time.process_time()
    runs("digg-2006", short | every_minute("log(1 + votes) * exp(-age / k) + views / 999", k=5))()
    show("compiling a new formula", time.process_time() - start, "s")


def audience() -> None:
    def crowd(times: int) -> Callable[[], float]:
        chances = {"formula": "interest / times", "options": {"times": times}}
        values = {
            "users": {"visit_rate": 0, "vote_chance": chances},
            "audience": {"visit_rate": 3000 * times, "size": 70_000 * times},
            "comments.reader_chance": 0.003 / times,
        }
        return runs("digg-2006", values)

    ratio = median_ratio(crowd(30), crowd(1))
    show("30 times the traffic at a thirtieth of the chance", ratio, "times")
    ratio = median_ratio(runs("hacker-news", {}, "day"), runs("digg-2006", {}, "day"))
    show("a day of hacker-news against one of digg-2006", ratio, "times")


def designs() -> None:
    for users in (70_000, 700_000):
        plain = {"users.count": users}
        for name, values in (DESIGNS | FEEDS).items():
            views = (runs("digg-2006", each, "view") for each in (plain | values, plain))
            show(f"a view with {name}, {users:,} users", median_ratio(*views, 3), "times")


def main() -> None:
    for part in (own_rules, audience, designs):
        part()
