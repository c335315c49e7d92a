"""One story at a time among the site's own users, with repeat views switched on or off.

This stands between the random process and the site. As in the process, the lists show a story at
the equation's rate. As on the site, a voter is some user of the network, and tells those of her
fans whom no earlier voter has told. Without repeats, every view is a fresh chance of a vote. With
them, a user decides only at first sight, and nothing else differs.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial import voting
from simsocial.jit import inline, jit
from simsocial.networks import Network
from simsocial.scenario import Scenario
from simsocial.scenario.network import WellMixed
from simsocial.site.rules.visits import activity
from simsocial.streams import below, draw, exponential, key_for, poisson, uniform
from simsocial.studies.comparison.votes import story_inputs
from simsocial.voting.visibility import fans_at

Floats = NDArray[np.float64]

_SPANS = 96  # of age, in each of which the rates are held at their means
_STORIES_AT_ONCE = 2000
_WORK_A_CALL = 2_000_000
_END, _UPCOMING, _FRONT, _CHECKS = range(4)
_STORY = np.dtype(
    [
        ("key", "i8"),
        ("submitter", "i8"),
        ("submitter_fans", "i8"),
        ("interest", "f8"),
        ("fan_interest", "f8"),
        ("threshold", "f8"),
        ("votes", "i8"),
        ("reached_at", "f8"),  # the age at which it had `threshold` votes
    ]
)


class _Users(NamedTuple):
    first_fan: NDArray[np.int64]
    fans: NDArray[np.int32]
    mixed: bool
    """Whether fans are drawn uniformly, by Eq. 7 with the next two values, and not from links."""
    fan_scale: float
    fan_decay: float
    active: Floats
    upcoming_share: float
    repeats: bool
    told: NDArray[np.int64]
    """For each user, the mark of the last story that she was told of."""
    seen: NDArray[np.int64]
    willing: NDArray[np.int32]
    """The fans who have yet to look, and will vote when they do."""


def spread(
    stories: pd.DataFrame,
    scenario: Scenario,
    network: Network,
    parameters: voting.Parameters,
    seed: int,
    repeats: bool = False,
) -> tuple[NDArray[np.int64], Floats]:
    """The final votes of some rows of a run's stories, and their ages at promotion, or NaN."""
    records = np.zeros(len(stories), _STORY)
    records["key"] = key_for(seed, "spread") ^ stories["story"].to_numpy()
    records["submitter"] = network.rows(stories["submitter"])
    for column in ("submitter_fans", "interest", "fan_interest"):
        records[column] = stories[column]
    records["threshold"] = parameters.threshold
    ages = scenario.stories.lifetime * np.linspace(0, 1, _SPANS + 1) ** 3
    mixing = scenario.network if isinstance(scenario.network, WellMixed) else None
    users = _Users(
        network.first_fan,
        network.fans,
        mixed=mixing is not None,
        fan_scale=float(mixing.a if mixing else 0),
        fan_decay=float(mixing.b if mixing else 0),
        active=activity(scenario.users.activity, network.users).cumulative,
        upcoming_share=float(scenario.users.upcoming_share),
        repeats=repeats,
        told=np.zeros(network.users, np.int64),
        seen=np.zeros(network.users, np.int64),
        willing=np.empty(network.users, np.int32),
    )
    steady = not any(isinstance(value, voting.Schedule) for value in vars(parameters).values())

    def play(chosen: NDArray, spans: Floats) -> NDArray:
        if not repeats:  # only the views that are votes need then be played
            spans = spans.copy()
            spans[..., _UPCOMING : _FRONT + 1] *= chosen["interest"][:, None, None]
        users.told[:], users.seen[:], done = 0, 0, 0
        while done < len(chosen):
            done = _play_many(chosen, spans, users, done)
        return chosen

    for first in range(0, len(stories), _STORIES_AT_ONCE):
        rows = slice(first, first + _STORIES_AT_ONCE)
        batch, part = records[rows], stories.iloc[rows]
        # At steady rates, every story is shown alike until it is promoted.
        distinct = part[:1] if steady else part
        waiting = _spans(distinct, ages[None], parameters, np.full(len(distinct), np.nan))
        waiting = waiting.repeat(len(part) // len(distinct), axis=0)
        play(batch, waiting)
        batch["reached_at"][batch["reached_at"] > parameters.deadline] = np.nan
        # The front list's rates depend on when a story got there. So a promoted story is played
        # again, with the same draws and hence the same votes until then.
        if (promoted := ~np.isnan(batch["reached_at"])).any():
            when = batch["reached_at"][promoted]
            before = waiting[promoted]
            before[..., _END] = np.minimum(before[..., _END], when[:, None] + 1e-9)
            later = np.minimum(when[:, None] + ages, ages[-1])
            after = _spans(part[promoted], later, parameters, when)
            batch["votes"][promoted] = play(batch[promoted], np.hstack([before, after]))["votes"]
    return records["votes"], records["reached_at"]


def _spans(
    stories: pd.DataFrame, ages: Floats, parameters: voting.Parameters, promoted_at: Floats
) -> Floats:
    """For each story and span of age: its end, views an hour from each list, and checks an hour."""
    inputs = story_inputs(stories) | {"interest": 1, "fans": 0, "fan_interest": 0}
    lists = voting.solve_curves(
        hours=ages, parameters=parameters, promoted_at=promoted_at, **inputs
    )
    lengths = np.maximum(np.diff(lists.hours), 1e-12)
    checks: Any = parameters.friends_rate
    if isinstance(checks, voting.Schedule):
        middles = stories[["submitted_at"]].to_numpy() + lists.hours[:, 1:] - lengths / 2
        checks = checks.at(middles)
    rates = (np.maximum(np.diff(votes), 0) / lengths for votes in (lists.upcoming, lists.front))
    return np.stack(np.broadcast_arrays(lists.hours[:, 1:], *rates, checks), axis=-1)


@jit
def _play_many(stories: NDArray, spans: Floats, users: _Users, first: int) -> int:
    """Play the stories from `first` on for some tens of ms, and return the next one to do."""
    work = 0
    for i in range(first, len(stories)):
        work += _play(stories[i], i + 1, spans[i], users)
        if work > _WORK_A_CALL:
            return i + 1
    return len(stories)


@inline
def _play(story: np.void, mark: int, spans: Floats, users: _Users) -> int:
    """One story, whose `mark` the users bear once they are told of it, or have seen it."""
    waits, pages, viewers = draw(story["key"], 0), draw(story["key"], 1), draw(story["key"], 2)
    tastes, seen, willing, active = draw(story["key"], 3), users.seen, users.willing, users.active
    age, span, event, waiting, voter = 0.0, 0, 0, 0, story["submitter"]
    story["votes"], story["reached_at"], seen[voter] = 0, math.nan, mark
    while span < len(spans):
        if voter >= 0:
            story["votes"] += 1
            if story["votes"] >= story["threshold"] and math.isnan(story["reached_at"]):
                story["reached_at"] = age
            waiting = _tell_fans(story, mark, voter, users, tastes, waiting)
        upcoming, front = spans[span, _UPCOMING], spans[span, _FRONT]
        rate = upcoming + front + waiting * spans[span, _CHECKS]
        event += 1
        age += exponential(waits, event) / rate
        page = uniform(pages, event) * rate
        if age >= spans[span, _END]:
            age, span, voter = spans[span, _END], span + 1, -1
            continue
        # A visitor who goes on to the upcoming list is drawn by activity, on the front list too.
        if page < upcoming + users.upcoming_share * front:
            voter = np.searchsorted(active, uniform(viewers, event))
        elif page < upcoming + front:
            voter = below(viewers, event, len(seen))
        else:
            place = below(viewers, event, waiting)
            waiting -= 1
            voter, willing[place] = willing[place], willing[waiting]
        if users.repeats:
            declines = page < upcoming + front and uniform(tastes, voter) >= story["interest"]
            has_seen, seen[voter] = seen[voter] == mark, mark
            if has_seen or declines:
                voter = -1
    return event + 10 * story["votes"]


@jit
def _tell_fans(
    story: np.void, mark: int, voter: int, users: _Users, tastes: int, waiting: int
) -> int:
    """Tell a voter's fans. Gives how many of the `willing` are then waiting."""
    told, first = users.told, users.first_fan[voter]
    key, count = draw(draw(story["key"], 4), story["votes"]), users.first_fan[voter + 1] - first
    if users.mixed:
        count = story["submitter_fans"] if story["votes"] == 1 else _mixed_fans(story, users, key)
    told[voter] = mark
    for i in range(count):
        fan = below(key, i, len(told)) if users.mixed else users.fans[first + i]
        if told[fan] != mark and uniform(tastes, fan) < story["fan_interest"]:
            users.willing[waiting] = fan
            waiting += 1
        told[fan] = mark
    return waiting


@inline
def _mixed_fans(story: np.void, users: _Users, key: int) -> int:
    """A Poisson number, with the mean that Eq. 7 gives the latest vote."""
    votes, a, b = float(story["votes"]), users.fan_scale, users.fan_decay
    return min(poisson(key, fans_at(votes, a, b) - fans_at(votes - 1, a, b)), len(users.told))
