"""The stories of a run. Nothing on the site bears on them, so they are all drawn at the start."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from simsocial import buffers
from simsocial.errors import InputError
from simsocial.networks import Network
from simsocial.scenario import Scenario
from simsocial.scenario.stories import FixedInterest, HeavyTailedInterest, InterestTable
from simsocial.site.engine.distributions import Discrete, arrivals, picks
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import STORY
from simsocial.site.rules.rule import HOLDS, Breaks, Phases, Rule
from simsocial.site.rules.visits import activity, intensity
from simsocial.streams import Seeds

_ARRIVALS = Purpose("stories", "arrivals")
_SUBMITTERS = Purpose("stories", "submitters")
_INTEREST = Purpose("stories", "interest")
_FAN_INTEREST = Purpose("stories", "fan interest")
_DISCUSSION = Purpose("stories", "discussion")
_SKILL = Purpose("network", "skill")
ERRORS = Purpose("audience", "judgement")
"""A story's standard normal number, with which editors and others misjudge it."""


def draw_stories(phases: Phases, network: Network, seeds: Seeds) -> NDArray:
    """STORY records in order of submission, with the planted stories among them."""
    scenario = phases[0][1]
    planted, catalogue = scenario.stories.planted, scenario.stories.catalogue
    rate = intensity(phases, lambda settings: settings.stories.rate)
    times = np.zeros(len(catalogue))
    if not catalogue:
        times = arrivals(rate, _ARRIVALS.key(seeds), scenario.end)
    times = np.append(times, [plant.at for plant in planted])
    occasions = np.arange(len(times))
    if planted:
        occasions[-len(planted) :] = -1 - np.arange(len(planted))
        order = np.argsort(times, kind="stable")
        times, occasions = times[order], occasions[order]

    stories = buffers.zeros(len(times), STORY)
    stories["submitted_at"] = stories["dated_at"] = times
    stories["trust"] = stories["downvote_trust"] = 1
    stories["occasion"], stories["promoted_at"] = occasions, np.nan
    habit = submitting_habit(scenario, network.users)
    stories["submitter"] = picks(habit, _SUBMITTERS.uniforms(seeds, occasions))
    for batch, settings in by_phase(stories, phases):
        _draw_qualities(stories[batch], settings, habit, seeds)

    for story in np.flatnonzero(occasions < 0):
        plant = planted[-1 - occasions[story]]
        stories["interest"][story] = plant.interest
        if plant.submitter is not None:
            stories["submitter"][story] = rows_of(network, [plant.submitter], "stories.planted")[0]
    if catalogue:
        stories["interest"] = [entry.interest for entry in catalogue]
        stories["votes"] = [entry.votes for entry in catalogue]
    stories["fan_interest"] = np.minimum(stories["fan_interest"] * stories["interest"], 1)
    return stories


def by_phase(stories: NDArray, phases: Phases) -> list[tuple[slice, Scenario]]:
    """The stories that are submitted in each phase, and its settings."""
    firsts = [*np.searchsorted(stories["submitted_at"], [at for at, _ in phases]), len(stories)]
    return [(slice(*firsts[i : i + 2]), settings) for i, (_, settings) in enumerate(phases)]


def _draw_qualities(stories: NDArray, settings: Scenario, habit: Discrete, seeds: Seeds) -> None:
    occasions, fans = stories["occasion"], settings.stories.fan_interest
    scores = stories["luck"] = _INTEREST.normals(seeds, occasions)
    if skill := settings.stories.submitters.skill:
        own = skills(stories["submitter"], settings, habit, seeds)
        scores = math.sqrt(1 - skill) * scores + math.sqrt(skill) * own
    stories["interest"] = interest_at(settings, scores)
    stories["fan_interest"], stories["discussion"] = fans.factor, 1
    if fans.sigma:
        stories["fan_interest"] *= np.exp(fans.sigma * _FAN_INTEREST.normals(seeds, occasions))
    if sigma := settings.comments.discussion_sigma:
        stories["discussion"] = np.exp(sigma * (_DISCUSSION.normals(seeds, occasions) - sigma / 2))


def submitting_habit(scenario: Scenario, users: int) -> Discrete:
    """The row of a story's submitter."""
    return activity(scenario.stories.submitters.activity or scenario.users.activity, users)


def skills(rows: NDArray, settings: Scenario, habit: Discrete, seeds: Seeds) -> NDArray[np.float64]:
    """Some users' skill as submitters, which is standard normal over all submissions."""
    experience, above = settings.stories.submitters.experience, habit.cumulative[rows - 1]
    middle = (np.where(rows, above, 0) + habit.cumulative[rows]) / 2
    often = -ndtri(np.clip(middle, 1e-12, 1 - 1e-12))
    return experience * often + math.sqrt(1 - experience**2) * _SKILL.normals(seeds, rows)


def interest_at(settings: Scenario, scores: NDArray[np.float64]) -> NDArray[np.float64] | float:
    """Interest at some normal scores. Every kind rises with them, so that designs stay paired."""
    law = settings.stories.interest
    if isinstance(law, FixedInterest):
        return law.value
    if isinstance(law, InterestTable):
        order = np.argsort(law.values)
        cumulative = np.cumsum(np.take(law.weights or np.ones(len(order)), order))
        places = np.searchsorted(cumulative[:-1] / cumulative[-1], ndtr(scores), side="right")
        return np.take(law.values, order[places])
    if isinstance(law, HeavyTailedInterest):
        scores = -np.sign(scores) * stdtrit(law.degrees, ndtr(-abs(scores)))
    return np.exp(np.minimum(law.mu + law.sigma * scores, 0))


def rows_of(network: Network, ids: list, key: str) -> NDArray:
    """The rows of the users whom the scenario's `key` names."""
    try:
        return network.rows(ids)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


RULE = Rule(
    "submissions",
    {
        "stories.rate": HOLDS,
        "stories.interest": HOLDS,
        "stories.fan_interest": HOLDS,
        "stories.submitters.activity": HOLDS,
        "stories.submitters.skill": HOLDS,
        "stories.submitters.experience": HOLDS,
        "stories.planted": HOLDS,
        "stories.catalogue": Breaks("a fixed catalogue", ()),
    },
)
