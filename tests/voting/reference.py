"""The paper's equations as written, for SciPy to solve. It shares no code with the package."""

import math

import numpy as np
from scipy.integrate import solve_ivp


def f_page(page, mean=0.6, shape=0.6):
    """Eq. 4."""
    if page <= 1:
        return 1.0
    alpha = math.sqrt(shape / (2 * (page - 1)))
    minus, plus = (math.erfc(alpha * (page - 1 + x) / mean) for x in (-mean, mean))
    return (minus - math.exp(2 * shape / mean) * plus) / 2


def rate_equation(r, fans, hours=96, *, rtol=1e-11, method="DOP853", r_fans=None, pace=None):
    """Final votes and the time of promotion at Table 1's values.

    `pace(t)` multiplies the visits and the speed of both lists.
    """
    r_fans = r if r_fans is None else r_fans

    def slopes(t, state, share, speed):
        votes, waiting, pages = state
        busy = pace(t) if pace else 1
        gain = r * share * 600 * busy * f_page(1 + pages) + r_fans * 0.12 * waiting
        return [gain, -0.12 * waiting + 51 * max(votes, 1) ** -0.62 * gain, speed * busy]

    def threshold(t, state, *_):
        return state[0] - 40

    threshold.terminal = True
    options = {"rtol": rtol, "atol": rtol, "method": method}
    first = solve_ivp(
        slopes, (0, min(hours, 24)), [1, fans, 0], events=threshold, args=(0.3, 3.6), **options
    )
    promoted, now = first.status == 1, first.t[-1]
    state = [*first.y[:2, -1], 0]
    if now < hours:
        state = solve_ivp(slopes, (now, hours), state, args=(promoted, 0.18), **options).y[:, -1]
    return state[0], now if promoted else np.nan
