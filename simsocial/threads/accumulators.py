"""Running sums that the likelihoods' kernels share."""

import math

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, jit

Floats = NDArray[np.float64]

_MOST = 9  # parameters in any family
_LANES = 32  # choices whose outer products are taken side by side, in vector instructions
_HELD, _PRODUCTS = _LANES, _LANES * (1 + _MOST)  # where those begin, after the scores' sum


def powers(greatest: int, exponent: float) -> tuple[Floats, Floats]:
    """n^exponent and log n, for n from 0 to `greatest`. Both are 0 at n = 0."""
    logs = np.log(np.maximum(np.arange(greatest + 1), 1))
    powers = np.exp(exponent * logs)
    powers[0] = 0
    return powers, logs


def decay_by_age(tau: float, longest: int) -> Floats:
    """tau^age, for every age in a thread of `longest` comments."""
    decay = tau ** np.arange(longest + 2.0)
    decay[decay < 1e-200] = 0  # subnormal numbers are slow
    return decay


@inline
def multiply(log_sum: float, product: float, chance: float) -> tuple[float, float]:
    """Take one more chance into exp(log_sum) × product. Logs are slow, so few are taken."""
    if product * chance < 1e-250:
        return log_sum + math.log(product) + math.log(chance), 1.0
    return log_sum, product * chance


@jit
def new_sums() -> Floats:
    """Room for the sum of some scores, for the latest scores, and for their outer products."""
    return np.zeros(_PRODUCTS + _LANES * _MOST * (_MOST + 1) // 2)


@inline
def add_scores(sums: Floats, held: int, scores: tuple[float, ...]) -> int:
    """Add one choice's scores. Returns the new `held`: the choices whose products are not in."""
    for i in range(len(scores)):
        sums[i] += scores[i]
        sums[np.uint32(_HELD + _LANES * i + held)] = scores[i]
    if held + 1 < _LANES:
        return held + 1
    _add_products(sums, len(scores), _LANES)
    return 0


@inline
def _add_products(sums: Floats, count: int, held: int) -> None:
    place = _PRODUCTS
    for one in range(_HELD, _HELD + _LANES * count, _LANES):
        for other in range(_HELD, one + 1, _LANES):
            for lane in range(held):
                product = sums[np.uint64(one + lane)] * sums[np.uint64(other + lane)]
                sums[np.uint64(place + lane)] += product
            place += _LANES


@inline
def add_sums(sums: Floats, held: int, gradient: Floats, information: Floats) -> None:
    """Add the sums to the gradient, and to the lower triangle of the information."""
    _add_products(sums, len(gradient), held)
    place = _PRODUCTS
    for i in range(len(gradient)):
        gradient[i] += sums[i]
        for j in range(i + 1):
            for lane in range(_LANES):
                information[i, j] += sums[place + lane]
            place += _LANES
