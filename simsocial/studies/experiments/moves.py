"""How an arm moves a metric, and the words for it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from simsocial import words
from simsocial.metrics import Metric
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.studies.effects import LEVEL, Effect, Values, controlled_effect, holm
from simsocial.studies.wording import (
    amount,
    change,
    level,
    named,
    relative,
    signed,
    step,
    step_unit,
)

MOST_MOVES = 3  # in one sentence, unless more are large costs
LARGE = 0.1


class Move(NamedTuple):
    """One arm's effect on one metric."""

    arm: str
    metric: Metric
    baseline: float
    difference: float
    low: float
    high: float
    clear: bool
    """Whether it stands after Holm's correction."""

    @property
    def gain(self) -> float:
        """How far it goes the good way, or either way if the metric has no good one."""
        return self.metric.sign * self.difference if self.metric.sign else abs(self.difference)

    @property
    def is_cost(self) -> bool:
        return self.clear and self.gain < 0

    @property
    def size(self) -> float:
        """Its share of the baseline, by which moves in different metrics are compared."""
        if self.baseline:
            return abs(self.difference / self.baseline)
        return math.inf if self.difference else 0

    @property
    def verb(self) -> str:
        return "raises" if self.difference > 0 else "lowers"

    @property
    def change(self) -> str:
        """With its sign: -35%."""
        return change(self.metric, self.difference, self.baseline)

    @property
    def by(self) -> str:
        """Without its sign: by 35%."""
        return f"by {self.change.lstrip('+-')}"

    @property
    def estimate(self) -> str:
        """With its interval: +1.8 points, 95% interval 1.7 to 1.9."""
        metric = self.metric
        return (
            f"{signed(step(metric, self.difference), self.difference)}{step_unit(metric)}, "
            f"95% interval {step(metric, self.low)} to {step(metric, self.high)}"
        )

    @property
    def in_numbers(self) -> str:
        """With no verb, for a move whose direction may not be clear."""
        return f"{self.change} ({self.estimate})" if self.baseline > 0 else self.estimate

    @property
    def in_brief(self) -> str:
        """A share comes with its new level, since a large rise in a small one may matter little."""
        after = level(self.metric, self.baseline + self.difference)
        to = f" (to {after})" if self.metric.unit == "share" else ""
        return f"{self.verb} {named(self.metric)} {self.by}{to}"

    @property
    def in_full(self) -> str:
        """As in: raises the mean vote count by 12%, from 36.3 to 40.7 votes (+4.4 votes, ...)."""
        before, after = levels_apart(self.metric, self.baseline, self.baseline + self.difference)
        by = "" if math.isnan(relative(self.difference, self.baseline)) else f" {self.by},"
        return f"{self.verb} {named(self.metric)}{by} from {before} to {after} ({self.estimate})"


def levels_apart(metric: Metric, before: float, after: float) -> tuple[str, str]:
    """Two levels, with enough digits to tell them apart. The second has the unit."""
    apart = (n for n in range(3, 7) if level(metric, before, n) != level(metric, after, n))
    digits = next(apart, 3)
    return level(metric, before, digits), amount(metric, after, digits)


def moves_in(effects: pd.DataFrame, metrics: Iterable[Metric]) -> list[Move]:
    """The rows of a table of effects that are on some metrics, and have an interval."""
    by_name = {metric.name: metric for metric in metrics}
    columns = ["arm", "metric", "baseline", "difference", "low", "high", "significant"]
    rows = effects.loc[effects["pairs"] > 1, columns].itertuples(index=False)
    return [Move(arm, by_name[name], *rest) for arm, name, *rest in rows if name in by_name]


def moves_of(
    runs: pd.DataFrame, arm: str, metrics: Sequence[Metric], controls: Values | None
) -> list[Move]:
    """One arm's moves in metrics that the table of effects lacks, as a family of their own."""
    before, after = (runs[runs["arm"] == name] for name in (BASELINE, arm))
    effects = [
        controlled_effect(before[metric.name].to_numpy(), after[metric.name].to_numpy(), controls)
        for metric in metrics
    ]
    return [
        Move(arm, metric, *effect[:4], clear)
        for metric, effect, clear in zip(metrics, effects, _clear(effects), strict=True)
    ]


def too_close(
    runs: pd.DataFrame, leader: Move, others: Sequence[Move], controls: Values | None
) -> list[Move]:
    """The moves of other arms that paired runs cannot tell from the leader's."""
    values = {arm: each.to_numpy() for arm, each in runs.groupby("arm")[leader.metric.name]}
    gaps = [controlled_effect(values[other.arm], values[leader.arm], controls) for other in others]
    return [other for other, clear in zip(others, _clear(gaps), strict=True) if not clear]


def _clear(effects: Sequence[Effect]) -> list[bool]:
    return (holm(np.array([effect.p for effect in effects])) < 1 - LEVEL).tolist()


def largest_first(moves: Iterable[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: -move.size)


def describe(moves: Iterable[Move]) -> str:
    """One arm's largest clear moves: lowers this by 35% and raises that by 12%."""
    ordered = largest_first(moves)
    clauses = [move.in_brief for move in ordered]
    most = max(MOST_MOVES, sum(move.is_cost and move.size >= LARGE for move in ordered))
    if (extra := len(clauses) - most) > 1:
        clauses[most:] = [f"moves {extra:,} more metrics by less"]
    return words.listing(clauses)
