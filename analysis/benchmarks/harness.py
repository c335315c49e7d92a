"""Timing and printing, shared by the benchmarks."""

import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

import simsocial


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some timings of `work` by the wall clock, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(what: str, value: float, unit: str) -> None:
    """Print one figure."""
    print(f"  {what:<68} {value:>10.4g} {unit}", flush=True)


class Turns:
    """Two pieces of work timed turn by turn, since a machine's speed swings too much for less.

    Each gives the units that it did. `ratio` is the median of the first's time for a unit over the
    other's, and the rates are medians of units a second.
    """

    def __init__(
        self,
        work: Callable[[], float],
        other: Callable[[], float],
        turns: int,
        clock: Callable[[], float] = time.process_time,
    ) -> None:
        def rate(each: Callable[[], float]) -> float:
            start = clock()
            units = each()
            return units / (clock() - start)

        work(), other()  # compiles
        rates = [(rate(work), rate(other)) for _ in range(turns)]
        self.ratio = statistics.median(second / first for first, second in rates)
        self.rate, self.other_rate = map(statistics.median, zip(*rates, strict=True))


def median_ratio(work: Callable[[], float], other: Callable[[], float], turns: int = 7) -> float:
    """The median of `work`'s CPU time over `other`'s, for each unit of work."""
    return Turns(work, other, turns).ratio


def runs(
    name: str, values: dict, unit: str = "run", more: dict | None = None, **arguments: Any
) -> Callable[[], float]:
    """A whole `simulate`, with a new seed each time, which counts runs, views or days."""
    scenario, seeds = (
        simsocial.load_scenario(name, values).with_values(more or {}),
        itertools.count(),
    )

    def work() -> float:
        views = simsocial.simulate(scenario, next(seeds), **arguments).stories["views"].sum()
        return {"run": 1, "view": views, "day": scenario.end / 24}[unit]

    return work
