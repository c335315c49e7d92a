"""The rows of snapshots, arranged as each story's stay on the page, and what stays show."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simsocial.studies.twin.samples import Floats


class Rows(NamedTuple):
    """A row for each story in each snapshot, in order of time."""

    look: NDArray[np.int64]
    """The snapshot's number."""
    rank: NDArray[np.int64]
    story: NDArray[np.int64]
    votes: Floats
    comments: Floats
    submitted_at: Floats

    def where(self, chosen: NDArray | slice) -> "Rows":
        return Rows._make(np.asarray(column)[chosen] for column in self)


class Stays:
    """Some rows, story by story."""

    def __init__(self, times: Floats, rows: Rows, gap: float) -> None:
        self.rows = rows = rows.where(np.argsort(rows.story, kind="stable"))
        self.first = np.flatnonzero(np.diff(rows.story, prepend=-1))
        self.last = np.r_[self.first[1:], len(rows.story)][: len(self.first)] - 1
        steps = np.diff(times)
        self.step = np.minimum(np.r_[steps, steps[-1]], gap)
        """The hours that each snapshot stands for."""
        self.time = times[rows.look]
        self.stayed = self.time - np.repeat(self.time[self.first], self.last - self.first + 1)
        follows = (np.diff(rows.story) == 0) & (np.diff(rows.look) == 1)
        self.pairs = np.flatnonzero(follows & (np.diff(self.time) <= gap))
        """The rows whose story is in the next snapshot too, with no gap in the record between."""
        self.gained = rows.votes[self.pairs + 1] - rows.votes[self.pairs]
        self.waited = self.step[rows.look[self.pairs]]
        self.hours = self.each(np.add, self.step[rows.look])

    def each(self, combine: np.ufunc, values: NDArray) -> Floats:
        return combine.reduceat(values, self.first).astype(float) if len(values) else np.zeros(0)


def kept_after(stays: Stays, falls: NDArray[np.bool_]) -> Floats:
    """The log of stories' rate of votes just after they fell, over that just before."""
    joined = np.diff(stays.pairs) == 1
    middles = 1 + np.flatnonzero(falls[1:-1] & joined[:-1] & joined[1:])
    rates = np.maximum(stays.gained, 0) / stays.waited
    prior = rates.sum() / (len(rates) + 1) + 0.01  # one more fall, which changed nothing
    return np.log([(rates[middles + 1].sum() + prior) / (rates[middles - 1].sum() + prior)])


def slopes_within(stays: Stays, stay: float) -> Floats:
    """How a story's own rate of votes changes with its log rank, and with its time on the page.

    Rank follows luck, so these are biased, but no less on a simulated site than on a real one.
    """
    pairs, waited = stays.pairs, stays.waited
    story = np.unique(stays.rows.story[pairs], return_inverse=True)[1]
    votes = np.maximum(stays.gained, 0)
    expected = waited * ((np.bincount(story, votes) + 0.5) / np.bincount(story, waited))[story]
    terms = np.array([np.log(stays.rows.rank[pairs]), np.minimum(stays.stayed[pairs] / stay, 3)])
    for term in terms:
        term -= (np.bincount(story, term * waited) / np.bincount(story, waited))[story]
    weighted = terms * waited
    return np.linalg.solve(weighted @ terms.T + 0.1 * np.eye(2), weighted @ (votes / expected))


def find_cliff(spans: Floats, interval: float) -> float | None:
    """The stay, if any, that ends nearly twice as many stories as do the stays on either side."""
    width = max(np.quantile(spans, 0.9) / 8, 2 * interval)
    starts = np.arange(2 * width, np.quantile(spans, 0.98), width / 4)
    ends = np.searchsorted(np.sort(spans), starts[:, None] + width * np.arange(-1, 3))
    before, within, after = np.diff(ends).T
    sides = np.maximum(before, after)
    excess = np.where(within > 1.8 * sides, (within - sides) / np.sqrt(within + sides + 1), 0)
    return float(starts[excess.argmax()] + width) if excess.max(initial=0) > 5 else None
