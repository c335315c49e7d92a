"""Two forecasters of the growth in log votes, learned from stories whose end is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, ndtr, ndtri

from simsocial.voting.forecasting.regression import Basis, logistic, ridge
from simsocial.voting.visibility import Floats

_ANALOGUES = 199
_SMALLEST_BAND = 100
_MOST_TRUST = 5
_BLOCK = 10_000


@dataclass(frozen=True)
class Forecast:
    """For each story, the final votes, an interval, and where a known outcome fell."""

    votes: Floats
    """The geometric mean, which has the least error in log votes."""
    low: Floats
    high: Floats
    below: Floats
    """The chance that was given to fewer votes than the outcome."""
    through: Floats
    """The chance that was given to no more votes than the outcome."""


@dataclass(frozen=True)
class LogLinear:
    """The baseline: log final votes as a straight line in log votes so far, with normal errors.

    Where stories are forecast at different ages, the line also moves with log age.
    """

    weights: Floats
    error: float

    @classmethod
    def learn(cls, evidence: pd.DataFrame, growth: Floats) -> "LogLinear":
        columns = cls.columns(evidence)
        weights = np.linalg.lstsq(columns, growth, rcond=1e-9)[0].astype(float)
        return cls(weights, max(float(np.std(growth - columns @ weights)), 1e-9))

    @staticmethod
    def columns(evidence: pd.DataFrame) -> Floats:
        votes, age = evidence.votes, evidence.age
        return np.column_stack([np.ones(len(votes)), votes, age, votes * age])

    def forecast(self, evidence: pd.DataFrame, level: float, outcomes: Floats) -> Forecast:
        logs = evidence.votes.to_numpy() + self.columns(evidence) @ self.weights
        reach = self.error * ndtri((1 + level) / 2)
        now = np.exp(evidence.votes.to_numpy())
        low, high = (np.rint(np.maximum(np.exp(logs + r), now)) for r in (-reach, reach))
        below, through = (ndtr((np.log(outcomes + h) - logs) / self.error) for h in (-0.5, 0.5))
        return Forecast(np.exp(logs), low, high, np.where(outcomes < now + 0.5, 0, below), through)


@dataclass(frozen=True)
class Corrected:
    """The rate equation's forecast, corrected by a regression on how past stories really ended.

    A story's distribution is that of its analogues: the past stories with about as many votes whose
    forecasts were nearest its own. Their errors, each made without sight of that story, are put on
    its forecast. So intervals need no assumed shape, and hold where most stories gain nothing.
    """

    basis: Basis
    weights: Floats
    edges: Floats
    """The log votes at which each band of past stories starts."""
    bands: list[tuple[Floats, Floats]]
    """In each band, the past forecasts in rising order, and their errors."""

    @classmethod
    def learn(cls, basis: Basis, evidence: pd.DataFrame, growth: Floats) -> "Corrected":
        columns, left_out = basis(evidence.to_numpy()), growth - evidence.growth.to_numpy()
        edges = _band_edges(evidence.votes.to_numpy())
        band = np.searchsorted(edges, evidence.votes, "right") - 1
        # Stories with many votes are few and their luck is small, so a second fit trusts them more.
        squares = np.square(left_out - ridge(columns, left_out)[1]) + 1e-9
        trust = np.sqrt(squares.mean() * np.bincount(band) / np.bincount(band, squares))[band]
        trust = np.minimum(trust, _MOST_TRUST)
        weights, unseen = ridge(columns * trust[:, None], left_out * trust)
        errors = growth - np.maximum(evidence.growth.to_numpy() + unseen / trust, 0)
        errors[growth < 1e-9] = -np.inf  # an analogue that gained nothing stays so
        fitted = np.maximum(evidence.growth.to_numpy() + columns @ weights, 0)
        order = np.argsort(fitted, kind="stable")
        members = [order[band[order] == number] for number in range(len(edges))]
        return cls(basis, weights, edges, [(fitted[rows], errors[rows]) for rows in members])

    def forecast(self, evidence: pd.DataFrame, level: float, outcomes: Floats) -> Forecast:
        now = evidence.votes.to_numpy()
        correction = self.basis(evidence.to_numpy()) @ self.weights
        growth = np.maximum(evidence.growth.to_numpy() + correction, 0)
        band = np.maximum(np.searchsorted(self.edges, now, "right") - 1, 0)
        low, high, below, through = np.empty((4, len(now)))
        for number, (fitted, errors) in enumerate(self.bands):
            members = np.flatnonzero(band == number)
            for rows in np.split(members, range(_BLOCK, len(members), _BLOCK)):
                gains = growth[rows, None] + errors[_nearest(fitted, growth[rows])]
                finals = np.rint(np.exp(now[rows, None] + np.maximum(gains, 0)))
                # A new story is as likely to fall in any of the gaps that its analogues leave.
                low[rows], high[rows] = np.quantile(
                    finals, [(1 - level) / 2, (1 + level) / 2], axis=1, method="weibull"
                )
                gaps = finals.shape[1] + 1
                below[rows] = (finals < outcomes[rows, None]).sum(axis=1) / gaps
                through[rows] = ((finals <= outcomes[rows, None]).sum(axis=1) + 1) / gaps
        return Forecast(np.exp(now + growth), np.rint(low), np.rint(high), below, through)


def _band_edges(log_votes: Floats) -> Floats:
    """Bands at least a third wide in votes, each with enough stories to find analogues among."""
    ordered = np.sort(log_votes)
    edges, start = [ordered[0]], 0
    while start + 2 * _SMALLEST_BAND < len(ordered):
        least = max(ordered[start + _SMALLEST_BAND] + 1e-9, edges[-1] + 0.28)
        start = int(np.searchsorted(ordered, least))
        if len(ordered) - start >= _SMALLEST_BAND:
            edges.append(ordered[start])
    return np.array(edges) - 1e-12


def _nearest(ordered: Floats, values: Floats) -> NDArray[np.int64]:
    """For each value, a window of places in `ordered` around it."""
    size = min(len(ordered), _ANALOGUES, max(59, len(ordered) // 4))
    middle = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) // 2
    return np.clip(middle - size // 2, 0, len(ordered) - size)[:, None] + np.arange(size)


def chances(columns: Floats, promoted: NDArray[np.bool_], asked: Floats) -> Floats:
    """The chance of promotion at each row of `asked`, from past rows and what became of them."""
    if promoted.all() or not promoted.any():
        return np.full(len(asked), promoted.mean() if len(promoted) else np.nan)
    return expit(asked @ logistic(columns, promoted.astype(float), penalty=1.0))
