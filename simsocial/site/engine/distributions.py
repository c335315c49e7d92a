"""Draws from tabulated distributions, and Poisson processes whose rate changes."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit
from simsocial.streams import draw, exponential
from simsocial.structs import Struct


class Discrete(Struct):
    """A distribution on 0, 1, 2, ..., drawn by inversion, so that paired designs draw alike."""

    cumulative: Annotated[NDArray, np.float64]
    guide: Annotated[NDArray, np.int32]  # where to start looking, for each slice of (0, 1)

    def __init__(self, cumulative: NDArray[np.float64]) -> None:
        """The last value takes whatever chance `cumulative` leaves over."""
        cumulative[-1] = 1
        slices = 1 << max(len(cumulative).bit_length(), 12)
        guide = np.searchsorted(cumulative, np.arange(slices) / slices, side="right")
        super().__init__(cumulative=cumulative, guide=guide.astype(np.int32))


@inline
def pick(distribution: Discrete, quantile: float) -> int:
    """The value at a quantile."""
    value = int(distribution.guide[int(quantile * len(distribution.guide))])
    while distribution.cumulative[value] <= quantile:
        value += 1
    return value


@inline
def without_repeats(start: int, turn: int, count: int) -> int:
    """A number below `count` that no earlier turn from the same `start` gave, for `count` turns.

    The step is a prime above any count in use, so it shares no factor with the count.
    """
    return (start + turn * (2**31 - 1)) % count


@jit
def picks(distribution: Discrete, quantiles: NDArray[np.float64]) -> NDArray[np.int32]:
    """`pick` for each of an array of quantiles."""
    values = np.empty(len(quantiles), np.int32)
    for i in range(len(quantiles)):
        values[i] = pick(distribution, quantiles[i])
    return values


class Intensity(Struct):
    """A rate that is constant by intervals, as a map between hours and expected events.

    Events are drawn at rate 1 and then placed in time by this map. So event k keeps its draws
    when the rate changes, which it would not if events were thinned.
    """

    starts: Annotated[NDArray, np.float64]
    rates: Annotated[NDArray, np.float64]
    counts: Annotated[NDArray, np.float64]  # the events expected before each interval

    def __init__(self, starts: NDArray[np.float64], rates: NDArray[np.float64]) -> None:
        if len(starts) > 1:
            changes = np.append(True, rates[1:] != rates[:-1])
            starts, rates = starts[changes], rates[changes]
        counts = np.zeros(len(starts))
        counts[1:] = np.cumsum((starts[1:] - starts[:-1]) * rates[:-1])
        super().__init__(starts=starts, rates=rates, counts=counts)


@inline
def _interval(edges: NDArray[np.float64], value: float) -> int:
    """The last of the sorted `edges` that is not past `value`."""
    low, span = 0, len(edges)
    while span > 1:
        half = span >> 1
        low += half if edges[low + half] <= value else 0
        span -= half
    return low


@inline
def rate_at(intensity: Intensity, time: float) -> tuple[float, float]:
    """The rate at `time`, and the hour until which it holds."""
    i = _interval(intensity.starts, time)
    return intensity.rates[i], intensity.starts[i + 1] if i + 1 < len(
        intensity.starts
    ) else math.inf


@inline
def count_at(intensity: Intensity, time: float) -> float:
    """The events expected by `time`."""
    i = _interval(intensity.starts, time)
    return intensity.counts[i] + (time - intensity.starts[i]) * intensity.rates[i]


@inline
def time_of(intensity: Intensity, count: float) -> float:
    """When `count` events are expected to have happened: infinity if never."""
    i = _interval(intensity.counts, count)
    return (
        intensity.starts[i] + (count - intensity.counts[i]) / intensity.rates[i]
        if intensity.rates[i]
        else math.inf
    )


@jit
def arrivals(intensity: Intensity, key: int, end: float) -> NDArray[np.float64]:
    """The times of a Poisson process, up to `end`."""
    expected = count_at(intensity, end)
    times = np.empty(int(expected + 12 * math.sqrt(expected)) + 100)
    count, arrived = exponential(key, 0), 0
    while count < expected and arrived < len(times):
        times[arrived] = time_of(intensity, count)
        arrived += 1
        count += exponential(key, arrived)
    return times[:arrived]


@inline
def next_arrival(intensity: Intensity, key: int, now: float) -> float:
    """The first time after `now` in the Poisson process that `key` stands for.

    The process is drawn afresh within each unit of expected count. It has no memory, so that is
    exact, and the answer needs neither the earlier arrivals nor any state.
    """
    count = count_at(intensity, now)
    cell = int(count)
    cell_key, number, offset = draw(key, cell), 0, 0.0
    while True:
        offset += exponential(cell_key, number)
        number += 1
        if offset >= 1:
            cell += 1
            cell_key, number, offset = draw(key, cell), 0, 0.0
        elif cell + offset > count:
            time = time_of(intensity, cell + offset)
            if time > now:  # rounding could otherwise give the present check again
                return time
