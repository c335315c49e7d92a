"""A calibration's verdict, in sentences."""

import math
from typing import Protocol

import numpy as np
import pandas as pd

from simsocial.studies.calibration.terms import Target, TunedKey
from simsocial.studies.wording import MOST_FINDINGS, relative, some
from simsocial.words import count, listing, number, percent


class Result(Protocol):
    """What the sentences are made from."""

    @property
    def tuned_keys(self) -> tuple[TunedKey, ...]: ...
    @property
    def targets(self) -> tuple[Target, ...]: ...
    @property
    def history(self) -> pd.DataFrame: ...
    @property
    def checks(self) -> pd.DataFrame: ...
    @property
    def table(self) -> pd.DataFrame: ...
    @property
    def values(self) -> dict[str, float]: ...
    @property
    def met(self) -> bool: ...
    @property
    def runs(self) -> int: ...


def findings(result: Result) -> list[str]:
    """What was met, with which values, and each miss."""
    table, total = result.table, len(result.targets)
    verdict = f"{table['met'].sum()} of {total} targets are met"
    if total == 1 or result.met:
        whole = f"All {total} targets are" if total > 1 else "The target is"
        verdict = f"{whole} {'met' if result.met else 'missed'}"
    changes = [
        f"`{tuned.key}` from {tuned.start:g} to {value:g}"
        for tuned, value in zip(result.tuned_keys, result.values.values(), strict=True)
        if value != tuned.start
    ]
    return [
        f"{verdict}, judged on {len(result.checks)} seeds that the search never used.",
        f"In {count(len(result.history) - 1, 'round')} and {result.runs:,} runs, the search moved "
        f"{some(changes) or 'no key'}.",
        *_on_misses(result),
    ]


def cautions(result: Result) -> list[str]:
    """Why a target may have been missed, or only just met."""
    table, found = result.table, []
    room = pd.concat([table.reached - table.low, table.high - table.reached], axis=1).min(axis=1)
    if unsure := _names(table, room.abs() < table["margin"]):
        found.append(
            f"The 95% interval crosses an end of the target for {unsure}, so other seeds could "
            "change the verdict. More replications or a longer `time.duration` would tell."
        )
    if patchy := _names(table, result.checks.isna().any() & result.checks.notna().any()):
        found.append(f"Some runs left {patchy} undefined. The means are over the others.")
    if not result.met:
        pairs = zip(result.tuned_keys, result.values.values(), strict=True)
        ended = [f"`{tuned.key}`" for tuned, value in pairs if value in (tuned.low, tuned.high)]
        found.append(
            f"The search reached the end of the range of {listing(ended)}."
            if ended
            else "The search is local. Tune more keys, start elsewhere or allow more rounds; "
            "the targets may also conflict."
        )
    return found


def _names(table: pd.DataFrame, chosen: pd.Series) -> str:
    return listing([f"`{name}`" for name in table.index[chosen]])


def _on_misses(result: Result) -> list[str]:
    """The targets missed, the furthest first. Those that lack room share the last sentence."""
    table = result.table
    missed = [
        (target, table.at[target.metric.name, "reached"])
        for target in result.targets
        if not table.at[target.metric.name, "met"]
    ]
    missed.sort(key=lambda miss: -np.nan_to_num(abs(_shortfall(*miss)), nan=math.inf))
    room = MOST_FINDINGS - 2
    if len(missed) <= room:
        return [_miss(*miss) for miss in missed]
    rest = [f"`{target.metric.name}`" for target, _ in missed[room - 1 :]]
    return [*(_miss(*miss) for miss in missed[: room - 1]), f"Also missed: {some(rest)}."]


def _shortfall(target: Target, reached: float) -> float:
    """How far a value is past the nearer end of its range, as a share of that end."""
    end = min(max(reached, target.low), target.high)
    return relative(reached - end, abs(end))


def _miss(target: Target, reached: float) -> str:
    name = target.metric.name
    if math.isnan(reached):
        return f"`{name}` was missed: it was undefined in every run."
    share = abs(_shortfall(target, reached))
    how = "high" if reached > target.high else "low"
    by = "" if math.isnan(share) else f"{percent(share)} "
    return f"`{name}` was missed: {number(reached)} is {by}too {how} for a target of {target}."
