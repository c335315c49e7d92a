"""Who can see a story: how far readers go down a list, and how many fans its voters bring.

These are the vote paper's Eqs. 4 and 7. The site, the rate equation, the random process and the
estimates all take them from here.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import erfc, erfcx

from simsocial.jit import inline

Floats = NDArray[np.float64]

_KNOTS = 4096


def share_reading(pages: ArrayLike, mean: float, shape: float) -> Floats:
    """The chance that an inverse-Gaussian depth exceeds `pages`: the paper's f(1 + pages)."""
    direct, mirrored = _tails(pages, mean, shape)
    return np.maximum(direct - mirrored, 0)


def pages_read(pages: ArrayLike, mean: float, shape: float) -> Floats:
    """How many of a list's first `pages` a visitor reads on average: `share_reading` integrated."""
    direct, mirrored = _tails(pages, mean, shape)
    pages = np.clip(pages, 0, 1e300)
    return mean * (1 - direct - mirrored) + pages * np.maximum(direct - mirrored, 0)


def _tails(pages: ArrayLike, mean: float, shape: float) -> tuple[Floats, Floats]:
    """The two terms of Eq. 4.

    The second is exp(2λ/µ) erfc(far) / 2, whose factors overflow and underflow when λ/µ is large.
    As far² - near² = 2λ/µ, the scaled erfcx gives the product without either.
    """
    pages = np.clip(np.asarray(pages, dtype=float), 1e-200, 1e200)
    scale = np.sqrt(shape / (2 * pages))
    near, far = scale * (pages / mean - 1), scale * (pages / mean + 1)
    return erfc(near) / 2, np.exp(-(near**2)) * erfcx(far) / 2


def fans_reached(votes: ArrayLike, scale: float, decay: float) -> Floats:
    """The fans that the votes after the first have brought: Eq. 7, a n^-b, integrated from 1."""
    logs = np.log(np.asarray(votes, dtype=float))
    return scale * (logs if decay == 1 else np.expm1((1 - decay) * logs) / (1 - decay))


@inline
def fans_at(votes: float, scale: float, decay: float) -> float:
    """`fans_reached` for compiled code."""
    power = 1 - decay
    if abs(power) < 1e-7:
        return scale * math.log(votes)
    return scale * (math.exp(power * math.log(votes)) - 1) / power


@inline
def votes_to_reach(fans: float, scale: float, decay: float) -> float:
    """The inverse of `fans_at`: infinite if no number of votes brings so many fans."""
    power = 1 - decay
    if abs(power) < 1e-7:
        return math.exp(fans / scale)
    base = 1 + power * fans / scale
    return math.exp(math.log(base) / power) if base > 0 else math.inf


@functools.lru_cache(maxsize=16)
def depth_table(mean: float, shape: float) -> Floats:
    """Rows of (pages, `share_reading`, `pages_read`), for compiled code to interpolate.

    The rows crowd towards the top of the list, where the share falls fastest, and end at a depth
    that fewer than one reader in 10^17 passes.
    """
    tail = 40 * mean / shape
    deepest = mean * (1 + tail + math.sqrt(tail * (2 + tail)))
    pages = deepest * np.linspace(0, 1, _KNOTS + 1) ** 4
    shares = share_reading(pages, mean, shape)
    return np.column_stack([pages, shares, pages_read(pages, mean, shape)])


@inline
def _row_above(table: Floats, pages: float) -> int:
    return min(int(_KNOTS * math.sqrt(math.sqrt(pages / table[_KNOTS, 0]))), _KNOTS - 1)


@inline
def share_at(table: Floats, pages: float) -> float:
    """`share_reading` from a `depth_table`. The interpolation is linear, so it never rises."""
    if pages >= table[_KNOTS, 0]:
        return 0.0
    row = _row_above(table, pages)
    part = (pages - table[row, 0]) / (table[row + 1, 0] - table[row, 0])
    return table[row, 1] + part * (table[row + 1, 1] - table[row, 1])


@inline
def read_at(table: Floats, pages: float) -> float:
    """`pages_read` from a `depth_table`, by the cubic that has the right slope at both rows."""
    if pages >= table[_KNOTS, 0]:
        return table[_KNOTS, 2]
    row = _row_above(table, pages)
    width = table[row + 1, 0] - table[row, 0]
    part, rise = (pages - table[row, 0]) / width, table[row + 1, 2] - table[row, 2]
    bend = (1 - part) * (width * table[row, 1] - rise) + part * (rise - width * table[row + 1, 1])
    return table[row, 2] + part * (rise + (1 - part) * bend)
