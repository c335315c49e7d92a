"""Both forecasts of some stories, and their scores where the end is known."""

import math
from typing import Any

import numpy as np
import pandas as pd

from simsocial.voting.forecasting.forecasters import Corrected, Forecast, LogLinear, chances
from simsocial.voting.forecasting.regression import Basis
from simsocial.voting.visibility import Floats

FEWEST_PAST = 60
"""The fewest finished stories that a forecast can be learned from."""

_GOING = 5  # the votes of the group that is scored apart, since most stories never get a second


def forecast_and_score(
    table: pd.DataFrame,
    evidence: pd.DataFrame,
    ends: pd.DataFrame,
    known: pd.DataFrame,
    known_ends: pd.DataFrame,
    level: float,
    random: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of stories with both forecasts added, and their scores."""
    growth = (np.log(known_ends.final) - known.votes).to_numpy()
    final, basis = ends.final.to_numpy(), Basis.over(known.to_numpy(), random)
    model = Corrected.learn(basis, known, growth).forecast(evidence, level, final)
    line = LogLinear.learn(known, growth).forecast(evidence, level, final)
    waiting, promoted = known.promoted == 0, known_ends.promoted.to_numpy(bool)
    odds = [
        np.where(evidence.promoted, 1, chances(of(known[waiting]), promoted[waiting], of(evidence)))
        for of in (lambda rows: basis(rows.to_numpy()), LogLinear.columns)
    ]
    ties = random.random(len(table))
    table = table.assign(
        chance=odds[0],
        forecast=model.votes,
        low=model.low,
        high=model.high,
        baseline_chance=odds[1],
        baseline=line.votes,
        baseline_low=line.low,
        baseline_high=line.high,
    )
    scored = ends.final.notna().to_numpy()
    if scored.any():
        quantile = np.where(scored, model.below + ties * (model.through - model.below), np.nan)
        table = table.assign(final=final, promoted=ends.promoted, quantile=quantile)
    groups = {"all stories": (scored, line)}
    going, were_going = table.votes.to_numpy() >= _GOING, known.votes > math.log(_GOING - 0.5)
    if were_going.sum() >= FEWEST_PAST and not going[scored].all():
        refitted = LogLinear.learn(known[were_going], growth[were_going])
        groups[f"stories with {_GOING} votes by then"] = (
            scored & going,
            refitted.forecast(evidence, level, final),
        )
    surprises = [np.where(evidence.promoted, np.nan, p - ends.promoted) for p in odds]
    scores = [
        (group, method, *_score(forecast, surprise, final, ties, level, rows))
        for group, (rows, baseline) in groups.items()
        if rows.any()
        for method, forecast, surprise in zip(
            ("model", "baseline"), (model, baseline), surprises, strict=True
        )
    ]
    names = ["group", "method", "stories", "error", "coverage", "inside", "brier"]
    return table, pd.DataFrame(scores, columns=names)


def _score(
    forecast: Forecast, surprise: Floats, final: Floats, ties: Floats, level: float, rows: Any
) -> tuple[int, float, float, float, float]:
    quantile = forecast.below + ties * (forecast.through - forecast.below)
    return (
        int(rows.sum()),
        math.sqrt(np.mean(np.log(forecast.votes / final)[rows] ** 2)),
        float(np.mean(np.abs(quantile[rows] - 0.5) <= level / 2)),
        float(np.mean(((forecast.low <= final) & (final <= forecast.high))[rows])),
        float(pd.Series(surprise[rows] ** 2).mean()),
    )
