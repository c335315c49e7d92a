"""Small sites that run in milliseconds, and ways to compare runs."""

import pandas as pd

from simsocial import load_scenario

SMALL = {
    "time": {"warmup": 12, "duration": 36},
    "users.count": 3000,
    "users.visit_rate": 60,
    "stories.rate": 6,
    "stories.lifetime": 30,
    "stories.interest": {"kind": "lognormal", "mu": -3.6, "sigma": 1.2},
    "interface.promotion": {"kind": "threshold", "votes": 20},
    "comments.voter_chance": 0.1,
    "comments.reader_chance": 0.01,
}


def small(values=None):
    return load_scenario("digg-2006", SMALL).with_values(values or {})


def assert_same_tables(one, other):
    for name in ("stories", "votes", "comments"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)
