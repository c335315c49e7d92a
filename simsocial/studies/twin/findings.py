"""What a fit says of its twin, in words."""

from typing import Any, Protocol

import pandas as pd

from simsocial.studies.twin.check import CLOSE, CURVE, DISTRIBUTION, NEGLIGIBLE
from simsocial.studies.twin.parameters import NOVELTY, OPEN
from simsocial.words import count, listing, number, percent

_MOST_KEYS = 3
_FEW_ALTERNATIVES = 8
_WEAK_CHECK = 0.15


class Result(Protocol):
    @property
    def distances(self) -> pd.DataFrame: ...
    @property
    def values(self) -> pd.DataFrame: ...
    @property
    def alternatives(self) -> list[dict[str, Any]]: ...
    @property
    def held_back(self) -> str: ...
    @property
    def scale(self) -> int: ...


def findings(result: Result) -> list[str]:
    """How many measures the twin meets, its two worst misses, and what the data leave open."""
    table = result.distances
    misses = table[table["verdict"] != CLOSE]
    misses = misses.loc[(misses["allowed"] / misses["distance"]).sort_values(kind="stable").index]
    part = "held-back part" if result.held_back else "part that it was fitted to"
    met = f"{len(table) - len(misses)} of" if len(misses) else "all"
    first = f"On the {part}, the twin is close to the real site on {met} {len(table)} measures."
    if len(misses):
        first += f" It misses {listing(list(misses['measure']))}."
    worst = [_miss(row) for row in misses.head(2).itertuples()]
    return [first, *worst, *_open_keys(result.values), *_doubt(result.alternatives)]


def _miss(row: Any) -> str:
    name = row.measure.capitalize()
    if row.kind == DISTRIBUTION:
        return (
            f"{name}: {row.verdict}. It is at most {number(row.at)} for "
            f"{percent(row.twin_share)} of the twin's stories, and for "
            f"{percent(row.real_share)} of the real ones."
        )
    if row.kind == CURVE:
        return (
            f"{name}: {row.verdict}. The twin's curve is typically off by {percent(row.distance)}."
        )
    return (
        f"{name}: {row.verdict}. The twin has {number(row.twin)}, and the site {number(row.real)}."
    )


def _open_keys(values: pd.DataFrame) -> list[str]:
    keys = [f"`{key}`" for key in values.loc[values["status"] == OPEN, "key"]]
    if len(keys) > _MOST_KEYS + 1:
        keys[_MOST_KEYS:] = [count(len(keys) - _MOST_KEYS, "other key")]
    return [f"The data do not fix {listing(keys, 'or')}."] if keys else []


def _doubt(alternatives: list[dict[str, Any]]) -> list[str]:
    if not alternatives:
        return []
    one = len(alternatives) == 1
    text = f"{count(len(alternatives), 'other setting')} fit{'s' * one} about as well"
    lives = {each[NOVELTY] for each in alternatives if NOVELTY in each}
    if len(lives) > 1:
        hours = sorted(lives - {None})
        slowest = "never" if None in lives else f"in {number(hours[-1], 2)}"
        text += f", with interest that halves in {number(hours[0], 2)} hours, or {slowest}"
    return [
        f"{text}. Trust a what-if only as far as it holds on {'that too' if one else 'them all'}."
    ]


def cautions(result: Result) -> list[str]:
    """What makes the check, or the twin, worth less than it seems."""
    table, said = result.distances, []
    if result.scale > 1:
        said.append(
            f"The site is too large to play vote by vote. One vote or comment of the twin stands "
            f"for {result.scale:,} real ones, here and in every run of it."
        )
    if not result.held_back:
        said.append("Nothing was held back, so these distances flatter the twin.")
    usual = 1.5 * table[["by_chance"]].assign(least=table["kind"].map(NEGLIGIBLE)).max(axis=1)
    if changed := list(table.loc[table["between_real_periods"] > usual, "measure"]):
        said.append(
            f"The record's two parts differ in {listing(changed)}, by more than the twin's runs "
            "do. There the twin counts as close if it is no further off than the earlier part."
        )
    chance = table.loc[table["kind"] == DISTRIBUTION, "by_chance"].median()
    if chance > _WEAK_CHECK:
        said.append(
            f"The check has few stories: chance alone gives distances of {number(chance, 2)}, "
            "so it would pass a poor twin."
        )
    if len(result.alternatives) < _FEW_ALTERNATIVES:
        said.append(
            f"The search found only {count(len(result.alternatives), 'other setting')} that fit as "
            "well, so their range understates the doubt. Check the design that `--like` gives."
        )
    return said
