"""The figures on plans in docs/background/validation-studies.md.

The tests check the same functions, at smaller sizes.
"""

import functools
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import linalg, stats

from simsocial.running import Runner, replication_seeds
from simsocial.studies import plan_test
from simsocial.studies.planning import designs, measures, rollout
from simsocial.studies.planning.designs import ALTERNATING, BEFORE_AFTER, DAY, SPLIT
from simsocial.studies.planning.noise import noise_of_record
from simsocial.studies.planning.record import read_activity
from simsocial.studies.planning.rollout import AS_IT_IS
from simsocial.studies.planning.study import sites_of

_TINY = {
    "time.warmup": 24,
    "stories": {"rate": 1, "lifetime": 24, "interest": {"mu": -3, "sigma": 0.7}},
    "interface": {"promotion.votes": 1, "page_size": 3, "friends_page": "off"},
    "users": {"count": 100, "cycle.weekend": 0.3, "upcoming_share": 0},
    "comments": {"voter_chance": 0, "reader_chance": 0},
    "network.density": 1,
}
# Users of unequal activity, who leave the groups unequal for good; and an audience in bulk.
USERS = _TINY | {
    "users.visit_rate": 10,
    "interface": _TINY["interface"] | {"promotion.votes": 2},
    "users": _TINY["users"] | {"upcoming_share": 0.3, "count": 1000},
}
BULK = _TINY | {"users.visit_rate": 0, "audience": {"visit_rate": 10, "size": 250, "refresh": 6}}
CHANGE = {"interface.ranking": {"kind": "most_voted", "window": 6, "refresh": 1}}
Z = stats.norm.isf(0.025)


def real_tests(plan, days, count, workers=1):
    """Fresh runs of each test, with and without the change: each group's votes, by run and day.

    Before and after makes its change half way through.
    """
    sites = sites_of(plan.request, plan.horizon.values, days, is_counted=True)
    change = rollout.differences(plan.request.base, plan.request.changed)
    hour = sites[AS_IT_IS].time.warmup + DAY * (days // 2)
    sites[BEFORE_AFTER] = sites[AS_IT_IS].with_values({"changes": [{"at": hour, "set": change}]})
    del sites[rollout.WHOLE_SITE]
    with Runner(workers=workers) as runner:
        runs = runner.run(
            sites,
            replication_seeds(1, count, "real tests"),
            observe=functools.partial(measures.count_activity, days=days),
            logs=False,
        )
    return {name: each["votes"] for name, each in runs.items()}


def alarms(plan, design, days, votes):
    """Which of some runs the plan's own analysis calls real, in a test of so many days."""
    start = votes.shape[1] // 2 - days // 2 if design == BEFORE_AFTER else 0
    share, votes = plan.request.keys.share, votes[:, start : start + days]
    if design == SPLIT:
        verdicts = [plan.judge(design, it[:, 1] / share, it[:, 0] / (1 - share)) for it in votes]
    else:
        verdicts = [plan.judge(design, it.sum(axis=1)) for it in votes]
    return np.array([verdict.is_real for verdict in verdicts])


def calibration(site, plans=8, tests=600, longest=42, **keys):
    """For each design, the false alarms and the power in fresh tests, beside the stated power.

    Each test lasts the days that its plan asks for, or `longest`. Errors count both the chance in
    the tests and that between plans.
    """
    made = [plan_test(site, CHANGE, seed=seed, workers=1, **keys) for seed in range(plans)]
    votes, rows = real_tests(made[0], longest, tests), []
    for design in designs.DESIGNS:
        needed = [plan.designs.set_index("design").loc[design, "days"] for plan in made]
        days = np.fmin(needed, longest).astype(int)
        pairs = list(zip(made, days, strict=True))
        curves = [plan.curves.set_index(["design", "days"]) for plan in made]
        stated = np.array(
            [it.loc[(design, n), "power"] for it, n in zip(curves, days, strict=True)]
        )
        false, found = (
            np.array([alarms(plan, design, n, votes[name]) for plan, n in pairs])
            for name in (AS_IT_IS, design)
        )
        rows.append(
            {
                "design": design,
                "days": days.mean(),
                "false alarms": false.mean(),
                "false error": _error(false),
                "stated": stated.mean(),
                "found": found.mean(),
                "found error": _error(found - stated[:, None]),
            }
        )
    return pd.DataFrame(rows).set_index("design")


def _error(by_plan_and_test):
    means = (by_plan_and_test.mean(axis=axis) for axis in (0, 1))
    return np.sqrt(sum(each.var(ddof=1) / len(each) for each in means))


def made_up_records(records=100, length=120, days=28, memory=0.7):
    """False alarms where days are correlated: by each record's threshold, and if they were not.

    Half of a day's variance fades by `memory` a day. The truth is known, so each rate is exact.
    """
    shape = 0.5 * memory ** np.arange(length) + 0.5 * (np.arange(length) == 0)
    truth, day = 0.1**2 * linalg.toeplitz(shape), np.arange(length)
    random, rhythm = np.random.default_rng(1), np.array([1, 1, 1, 1, 1, -2.5, -2.5])[day % 7] / 10
    series = 1 + rhythm + random.multivariate_normal(0 * day, truth, records, method="cholesky")
    noises, rows = [noise_of_record(day, values) for values in series], []
    for design in (ALTERNATING, BEFORE_AFTER):
        weights = designs.weights(design, days, 1)
        error = np.sqrt(weights @ truth[:days, :days] @ weights)
        rates = 2 * stats.norm.sf([noise.threshold(weights, 0.05) / error for noise in noises])
        naive = 2 * stats.norm.sf(Z * 0.1 * np.sqrt(weights @ weights) / error)
        rows.append((design, rates.mean(), stats.sem(rates), naive))
    return pd.DataFrame(rows, columns=["design", "false alarms", "error", "if independent"])


def placebos(values, days=14):
    """Tests of no change on every stretch of each half of a record, by the other half's noise."""
    halves, rows = (values.iloc[: len(values) // 2], values.iloc[len(values) // 2 :]), []
    for fitted, tried in (halves, halves[::-1]):
        noise = noise_of_record(fitted.index.to_numpy(), fitted.to_numpy())
        whole = tried.reindex(range(tried.index[0], tried.index[-1] + 1)).to_numpy()
        stretches = np.lib.stride_tricks.sliding_window_view(whole, days)
        stretches = stretches[~np.isnan(stretches).any(axis=1)]
        for design in (ALTERNATING, BEFORE_AFTER):
            weights = designs.weights(design, days, 1)
            usual = stretches[:, ~designs.in_force(design, days, 1)].mean(axis=1)
            stated = noise.threshold(weights, 0.05) / Z
            rows += [(design, z) for z in stretches @ weights / usual / stated]
    scores = pd.DataFrame(rows, columns=["design", "z"]).groupby("design")["z"]
    return scores.agg(
        stretches="size",
        false_alarms=lambda z: (z.abs() > Z).mean(),
        spread_over_stated=lambda z: np.sqrt((z**2).mean()),
    )


def main(tests=600):
    for name, site in {"Users": USERS, "A bulk audience": BULK}.items():
        print(name, calibration(site, tests=tests).round(3).to_string(), sep="\n", flush=True)
    for memory in (0, 0.4, 0.7, 0.9):
        print(f"Memory {memory}", made_up_records(memory=memory).round(3), sep="\n", flush=True)
    file = Path(os.environ.get("SIMSOCIAL_DATA", "")) / "hn-front-page-2021h1.csv.gz"
    if file.exists():
        print("Hacker News", placebos(read_activity(file, "votes", {}, None).values), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
