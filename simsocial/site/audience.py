"""The audience's habits as tables for the kernel: when people come, who, and how far they read."""

import functools
import math
from collections.abc import Callable

import numpy as np

from simsocial.scenario import Scenario
from simsocial.scenario.users import Depth, PowerLawActivity, UniformActivity
from simsocial.site.kernel.chance import Lookup, Pace
from simsocial.voting.visibility import share_reading

Phases = list[tuple[float, Scenario]]

_LONGEST_LIST = 2**22


def spans(phases: Phases) -> list[tuple[float, float, Scenario]]:
    """Each phase's start, its end and its settings."""
    stops = [start for start, _ in phases[1:]] + [phases[0][1].end]
    return [(start, stop, settings) for (start, settings), stop in zip(phases, stops, strict=True)]


def pace(phases: Phases, rate_of: Callable[[Scenario], float]) -> Pace:
    """One of the scenario's rates over the whole run, with its timed changes and its cycle."""
    starts, rates = [], []
    for start, stop, settings in spans(phases):
        cycle, edges, level = settings.users.cycle, np.array([start]), np.ones(1)
        if cycle.daily or cycle.weekend:
            edges = np.append(start, np.arange(math.floor(start) + 1, stop))
            level = np.take(cycle.hourly(), edges.astype(int), mode="wrap")
        starts.append(edges)
        rates.append(rate_of(settings) * level)
    return Pace(np.concatenate(starts), np.concatenate(rates))


@functools.lru_cache(maxsize=2)
def activity(spec: PowerLawActivity | UniformActivity, users: int) -> Lookup:
    """The row of a user who is drawn by activity."""
    weights = np.ones(users)
    if isinstance(spec, PowerLawActivity):
        weights = (1 + np.arange(users) / spec.offset) ** -spec.exponent
    cumulative = np.cumsum(weights)
    return Lookup(cumulative / cumulative[-1])


@functools.lru_cache(maxsize=16)
def stories_read(depth: Depth, page_size: int) -> Lookup:
    """How many stories a reader would read of a list with no end."""
    unit = page_size if depth.unit == "pages" else 1
    length = 1024
    while True:
        read = np.arange(length)
        # She reads more than n stories if her depth rounds up past n, or starts the next page.
        needed = read // page_size * page_size if depth.whole_pages else read + 0.5
        more = share_reading(needed / unit, depth.mean, depth.shape)
        if more[-1] < 2.0**-53 or length >= _LONGEST_LIST:
            return Lookup(np.maximum.accumulate(1 - more))
        length *= 4
