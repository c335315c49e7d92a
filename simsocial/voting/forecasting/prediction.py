"""Predicting promotion and final votes from early votes, and scoring the predictions."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simsocial import streams
from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.voting.fitting.measurement import measure_site
from simsocial.voting.fitting.promotions import by_rule
from simsocial.voting.forecasting.features import Prior, features
from simsocial.voting.forecasting.records import comparable, cut, is_finished, outcomes_of
from simsocial.voting.forecasting.scoring import FEWEST_PAST, forecast_and_score
from simsocial.voting.history import History
from simsocial.voting.parameters import TABLE_1, Parameters, checked
from simsocial.voting.theory.equation import LONGEST
from simsocial.words import count, number, percent

_MOST_PAST = 50_000
_UNHEARD_OF = math.log(1.5)  # how far beyond every past story's votes an interval is still given
_ALIEN = 0.02  # the share of such stories that shows a site to be unlike the past


@dataclass(frozen=True, repr=False)
class Prediction:
    """Forecasts for some stories, beside log-linear extrapolation."""

    stories: pd.DataFrame
    """A row a story: its `age` and `votes` when forecast, its `chance` of promotion, the `forecast`
    of its final votes with the interval `low` to `high`, and the same from the `baseline`. Where
    the record goes on to the end: its `final` votes, whether it was `promoted`, and the `quantile`
    of the forecast at which it ended, drawn uniformly over ties."""
    scores: pd.DataFrame
    """For stories whose end is known, by `group` and `method`: the RMS `error` in log final votes,
    the `coverage` of the intervals by those quantiles, the share `inside` them, ends included, and
    the `brier` score of the chances of stories not yet promoted."""
    level: float
    horizon: float
    learned_from: int
    notes: tuple[str, ...]

    def findings(self) -> list[str]:
        """What was forecast and how well, in sentences."""
        stories, interval = self.stories, f"{percent(self.level)} interval"
        best = stories.loc[stories.forecast.idxmax()]
        found = [
            f"Of {count(len(stories), 'story', 'stories')}, story {stories.story[best.name]} has "
            f"the highest forecast: {count(round(best.forecast), 'vote')} at {self.horizon:g} hours"
            + ("." if np.isnan(best.low) else f" ({interval} {best.low:,.0f} to {best.high:,.0f}).")
        ]
        if "fan_interest" in stories:
            found.append(
                "Some past stories were niche, so fans' interest was estimated apart from others'."
            )
        for group, scores in self.scores.groupby("group", sort=False):
            model, baseline = scores.itertuples()
            way = _comparison(model.error, baseline.error)
            found.append(
                f"On {group} ({model.stories:,}), the error in log votes is "
                f"{number(model.error, 2)}, {way} log-linear extrapolation's."
            )
        if not self.scores.empty and stories.low.notna().any():
            found.append(
                f"The {interval}s covered {percent(self.scores.coverage[0])} of the outcomes."
            )
        return found

    def cautions(self) -> list[str]:
        """What the forecasts rest on."""
        return list(self.notes)

    def to_data(self) -> dict[str, Any]:
        """The sentences, the scores and the forecasts."""
        told = {"findings": self.findings(), "cautions": self.cautions()}
        return told | {name: value for name, value in vars(self).items() if name != "notes"}

    def __repr__(self) -> str:
        return "\n".join([*self.findings(), *self.cautions()])


def _comparison(error: float, baseline: float) -> str:
    if abs(error - baseline) <= 0.005 * baseline + 1e-9:
        return "the same as"
    if baseline < 1e-9:
        return "higher than"
    return f"{percent(abs(error / baseline - 1))} {'higher' if error > baseline else 'lower'} than"


def predict(
    history: History,
    past: History,
    parameters: Parameters = TABLE_1,
    *,
    hours: float | None = None,
    votes: int | None = None,
    horizon: float = 96,
    level: float = 0.9,
    page_size: int = 15,
    one_interest: bool = False,
    seed: int = 1,
    progress: Progress = silent,
) -> Prediction:
    """Forecast each story of `history` at the age `horizon`, learning from the stories of `past`.

    A forecast uses a story's first `hours` or its first `votes`, whichever ends sooner, or all that
    is known if that is less. The rest of its record serves only to score the forecast. With
    `votes` alone, stories that never got so many are left out.

    Where the past shows niche stories, each story is forecast from two interests, its fans' and
    the others'. `one_interest` makes no use of which votes were by fans.
    """
    _check(hours, votes, horizon, level)
    if not (len(history) and len(past)):
        raise InputError("A forecast needs stories to forecast, and past ones. One side has none.")
    random = streams.generator(seed, "prediction")
    history, past = by_rule(history, parameters), by_rule(past, parameters)
    site = measure_site(past, parameters, page_size).parameters.steady(*past.span)
    past = past.select(is_finished(past, horizon))
    history, ages, cut_short = cut(history, hours, votes, horizon)
    if not len(history):
        raise InputError(f"No story has {votes} votes. Ask for fewer.")
    # Past stories are cut as these are: by the same rule, or at their ages where records end.
    past, past_ages, _ = cut(past, hours, votes, horizon)
    limits = random.choice(np.where(cut_short, ages, np.inf), len(past))
    kept = np.arange(len(past)) % max(math.ceil(len(past) / _MOST_PAST), 1) == 0
    past, past_ages = past.select(kept), np.minimum(past_ages, limits)[kept]
    if len(past) < FEWEST_PAST:
        raise InputError(
            f"There are {len(past)} past stories that were followed for {horizon:g} hours"
            f"{f' and got {votes} votes' * bool(votes)}, and {FEWEST_PAST} are needed. "
            "Give more, shorten the horizon, or learn from a scenario."
        )
    progress("Forecasting", 0, 3)
    early, learning = comparable(history.until(ages), past.until(past_ages))
    if one_interest:
        early, learning = (
            h.replace(counts=h.counts.drop(columns="by_fan", errors="ignore"))
            for h in (early, learning)
        )
    prior = Prior.learn(past.until(horizon), learning, site)
    known = features(learning, past_ages, prior, horizon)
    progress("Forecasting", 1, 3)
    evidence = features(early, ages, prior, horizon)
    progress("Forecasting", 2, 3)
    ends = outcomes_of(history, horizon, is_finished(history, horizon) & (ages < horizon))
    table = pd.DataFrame({"story": history.stories.story, "age": ages, "votes": early.votes})
    outcomes = outcomes_of(past, horizon)
    table, scores = forecast_and_score(table, evidence, ends, known, outcomes, level, random)
    for name in evidence.columns.intersection(["fan_interest", "other_interest"]):
        table[name] = np.exp(evidence[name])
    notes = list(history.notes)
    strange = evidence.votes > known.votes.max() + _UNHEARD_OF
    alien = strange.mean() > _ALIEN
    table.loc[strange | alien, ["low", "high"]] = np.nan
    table.loc[ages >= horizon, ["forecast", "low", "high"]] = table.votes
    if strange.any():
        notes.append(
            f"Far more votes than any past story had by then came to {strange.sum():,} of these "
            f"{len(table):,}. {'The site is unlike the past, so all' if alien else 'Those'} "
            "forecasts get no interval, and are not to be trusted. Learn from this site's own past."
        )
    picked = ends.promoted.mean() > 0.9 and outcomes.promoted.mean() < 0.5
    if picked and ends.promoted.count() >= FEWEST_PAST:
        notes.append(
            "Nearly all these stories were promoted, and few of the past ones. If they were picked "
            "for that, the forecasts are too low. Learn from stories picked in the same way."
        )
    return Prediction(table, scores, level, horizon, len(past), tuple(notes))


def split(history: History, share: float = 0.5) -> tuple[History, History]:
    """The later stories, and the record as it stood when they began: `predict`'s two arguments.

    `share` is the part of the stories that goes to the past.
    """
    if not 0 < share < 1:
        raise InputError(f"The share to learn from is {share}. Give a number between 0 and 1.")
    born = history.stories.submitted_at
    moment = float(born.quantile(share))
    past = history.select(born < moment)
    past = past.until(moment - past.stories.submitted_at).replace(end=moment)
    return history.select(born >= moment), past


def _check(hours: float | None, votes: int | None, horizon: float, level: float) -> None:
    if checked("horizon", horizon, LONGEST) == 0:
        raise InputError("horizon is 0. Give the age in hours at which votes are final.")
    if hours is not None and checked("hours", hours) >= horizon:
        raise InputError(f"hours is {hours:g}, which is not before the horizon of {horizon:g}.")
    if votes is not None and checked("votes", votes) < 1:
        raise InputError(f"votes is {votes}. Give 1 or more.")
    if not 0.1 <= level <= 0.99:
        raise InputError(f"level is {level}. Give a number from 0.1 to 0.99, such as 0.9.")
