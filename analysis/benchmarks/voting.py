"""The vote theory against SciPy, rebop and GillesPy2, and how fits and forecasts scale."""

import importlib.util
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import simsocial
from analysis.benchmarks.harness import best_time, show
from simsocial import studies, voting
from tests.voting.reference import rate_equation

STORIES, SHORT_STORIES = 10_000, 1000
PEER_SHARE = 20  # SciPy solves every twentieth story, as its cost is per story

# The peers have neither rates that vary in time nor Poisson offspring. So all play a story on a
# list that stands still for two hours, where each vote brings half a fan who will vote, on average.
INTEREST, FANS, HOURS = 0.1, 40, 2.0
STILL = voting.Parameters(
    upcoming_speed=0, threshold=np.inf, fan_scale=5, fan_decay=0, friends_rate=1
)


def equation() -> None:
    random = np.random.default_rng(7)
    fans = random.integers(0, 400, STORIES)
    for name, mu, sigma in (("all submissions", -4.63, 1.49), ("promoted stories", -1.67, 0.47)):
        interest = np.minimum(random.lognormal(mu, sigma, STORIES), 1)
        some = interest[::PEER_SHARE], fans[::PEER_SHARE]
        exact = np.array([rate_equation(r, s)[0] for r, s in zip(*some, strict=True)])
        ours = best_time(lambda interest=interest: voting.solve(interest, fans)) / STORIES
        error = np.abs(voting.solve(*some).votes / exact - 1).max()
        peer = min(scipy_time(some, exact, method) for method in ("RK45", "DOP853", "LSODA"))
        show(f"rate equation, {name}: worst relative error", error, "")
        show(f"rate equation, {name}: a story", ours * 1e6, "µs")
        show(f"rate equation, {name}: against solve_ivp", peer / ours, "times")


def scipy_time(stories: tuple[np.ndarray, np.ndarray], exact: np.ndarray, method: str) -> float:
    """Seconds a story, at the loosest tolerance that keeps every error under a millionth."""
    for rtol in (1e-6, 3e-7, 1e-7, 3e-8, 1e-8, 1e-9):
        votes: list[float] = []

        def solve_all(rtol: float = rtol, votes: list[float] = votes) -> None:
            for r, s in zip(*stories, strict=True):
                votes.append(rate_equation(r, s, rtol=rtol, method=method)[0])

        seconds = best_time(solve_all, 1)
        if np.abs(votes / exact - 1).max() < 1e-6:
            return seconds / len(exact)
    return np.inf


def reactions() -> list[tuple[float, list[str], list[str]]]:
    """Each event is a vote, as in ours. Half of them bring one fan who will vote."""
    from_list = INTEREST * STILL.visit_rate * STILL.upcoming_share
    return [
        (from_list / 2, [], ["votes"]),
        (from_list / 2, [], ["votes", "willing"]),
        (STILL.friends_rate / 2, ["willing"], ["votes"]),
        (STILL.friends_rate / 2, ["willing"], ["votes", "willing"]),
    ]


def with_rebop() -> Callable[[], np.ndarray]:
    import rebop

    model, random = rebop.Gillespie(), np.random.default_rng(1)
    for reaction in reactions():
        model.add_reaction(*reaction)
    start = {"votes": 1, "willing": round(INTEREST * FANS)}
    return lambda: np.array(
        [model.run(start, HOURS, 1, rng=random)["votes"].values[-1] for _ in range(SHORT_STORIES)]
    )


def with_gillespy2() -> Callable[[], np.ndarray]:
    import gillespy2

    # It builds its C++ solver with the SCons that is installed beside this Python.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    model = gillespy2.Model()
    for name, count in (("votes", 1), ("willing", round(INTEREST * FANS))):
        model.add_species(gillespy2.Species(name, count, mode="discrete"))
    for number, (rate, used, made) in enumerate(reactions()):
        model.add_parameter(constant := gillespy2.Parameter(f"rate{number}", rate))
        sides = dict.fromkeys(used, 1), dict.fromkeys(made, 1)
        model.add_reaction(gillespy2.Reaction(f"vote{number}", *sides, rate=constant))
    model.timespan(np.array([0, HOURS]))
    solver = gillespy2.SSACSolver(model)  # compiled here, outside the timing
    return lambda: np.array(
        [run["votes"][-1] for run in solver.run(number_of_trajectories=SHORT_STORIES, seed=1)]
    )


def events_a_second(name: str, play: Callable[[], np.ndarray]) -> float:
    votes = play()
    speed = (votes - 1).sum() / best_time(play)
    show(f"random process, {name} (mean {votes.mean():.1f} votes)", speed / 1e6, "M votes/s")
    return speed


def process() -> None:
    ours = events_a_second(
        "simsocial", lambda: voting.sample(INTEREST, FANS, HOURS, STILL, replications=1000).votes
    )
    peers = [
        events_a_second(name, build())
        for name, build in (("rebop", with_rebop), ("gillespy2", with_gillespy2))
        if importlib.util.find_spec(name)
    ]
    if peers:
        show("random process against the faster peer", ours / max(peers), "times")
    million = best_time(lambda: voting.sample(0.09, 40, replications=1_000_000), 1)
    show("a million replications near the boundary (r = 0.09, S = 40)", million, "s")
    show(
        "the master equation for that story",
        best_time(lambda: voting.promotion_odds(0.09, 40)),
        "s",
    )


def scaling() -> None:
    past, times = studies.simulated_past("digg-2006"), []
    with tempfile.TemporaryDirectory() as folder:
        for days in (6, 60):
            run = simsocial.simulate(
                simsocial.load_scenario("digg-2006", {"time.duration": 24 * days})
            )
            votes = run.votes[run.votes.story.isin(run.cohort.story)]
            votes.to_csv(path := Path(folder, "votes.csv"), index=False)
            history = voting.read_votes(path)
            jobs = {
                "read from CSV": lambda path=path: voting.read_votes(path),
                "fit": lambda history=history: voting.fit(history),
                "predict": lambda history=history: voting.predict(history, past, hours=4),
            }
            times.append({name: best_time(job, 2) for name, job in jobs.items()})
    for name, seconds in times[1].items():
        show(f"{name}: {len(votes):,} votes on {len(history):,} stories", seconds, "s")
        show(f"{name}: ten times the votes", seconds / times[0][name], "times")


def main() -> None:
    voting.solve(0.1, 40)
    equation()
    process()
    scaling()


if __name__ == "__main__":
    main()
