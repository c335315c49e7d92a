"""Keyed randomness: a draw is a pure function of a key and the number of the occasion.

Nothing is drawn in sequence, so a result cannot depend on the order of the draws, and two designs
meet the same users, stories and tastes. No (key, occasion) may serve two decisions: give each
purpose its own key with `key_for`, and nest occasions with `draw`, whose result is itself a key.
Keys are signed 64-bit integers.
"""

import hashlib
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit


def key_for(seed: int, *purpose: str | int) -> int:
    """The key, or the derived seed, for one purpose. It is never negative."""
    text = "/".join(map(str, (int(seed), *purpose)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """A NumPy generator for one purpose, for work whose draws need no pairing one by one."""
    return np.random.default_rng(key_for(seed, *purpose))


class Seeds(NamedTuple):
    """A run's three sources of chance. A study can hold any of them fixed."""

    network: int
    stories: int
    audience: int

    @classmethod
    def of(cls, seed: int) -> "Seeds":
        """The three seeds that one run's seed stands for."""
        return cls(*(key_for(seed, part) for part in cls._fields))


@inline
def draw(key: int, occasion: int) -> int:
    """64 random bits: output number `occasion` of the SplitMix64 generator seeded with `key`."""
    bits = np.uint64(key) + (np.uint64(occasion) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def uniform(key: int, occasion: int) -> float:
    """A number strictly between 0 and 1."""
    return ((draw(key, occasion) & (2**52 - 1)) + 0.5) * 2.0**-52


@inline
def below(key: int, occasion: int, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(uniform(key, occasion) * count)


@inline
def exponential(key: int, occasion: int) -> float:
    """A waiting time of mean 1."""
    return -math.log(uniform(key, occasion))


@inline
def normal(key: int, occasion: int) -> float:
    """A standard normal number, by the Box-Muller transform."""
    pair = draw(key, occasion)
    return math.sqrt(2 * exponential(pair, 0)) * math.cos(2 * math.pi * uniform(pair, 1))


@inline
def poisson(key: int, mean: float) -> int:
    """A Poisson number: the arrivals at rate 1 before `mean`. It uses the occasions below 0."""
    count, product = 0, uniform(key, -1)
    while True:
        part = min(mean, 500.0)  # of which the exponential does not underflow
        floor = math.exp(-part)
        while product > floor:
            count += 1
            product *= uniform(key, -1 - count)
        mean, product = mean - part, product / floor
        if mean <= 0:
            return count


@jit
def uniforms(key: int, occasions: NDArray[np.int64]) -> NDArray[np.float64]:
    """`uniform` for each of an array of occasions."""
    numbers = np.empty(len(occasions))
    for i in range(len(occasions)):
        numbers[i] = uniform(key, occasions[i])
    return numbers
