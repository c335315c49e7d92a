"""The stories of a run. Nothing on the site bears on them, so they are all drawn at the start."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from simsocial.errors import InputError
from simsocial.networks import Network
from simsocial.scenario.stories import FixedInterest
from simsocial.site.audience import Phases, pace
from simsocial.site.kernel.chance import arrivals
from simsocial.site.kernel.state import STORY
from simsocial.streams import key_for, uniforms


def draw_stories(phases: Phases, network: Network, seed: int) -> NDArray:
    """STORY records in order of submission, with the planted stories among them."""
    scenario = phases[0][1]
    planted = scenario.stories.planted
    submissions = pace(phases, lambda settings: settings.stories.rate)
    times = np.append(
        arrivals(submissions, key_for(seed, "arrivals"), scenario.end), [p.at for p in planted]
    )
    occasions = np.arange(len(times))
    if planted:
        occasions[-len(planted) :] = -1 - np.arange(len(planted))
        order = np.argsort(times, kind="stable")
        times, occasions = times[order], occasions[order]

    stories = np.zeros(len(times), STORY)
    stories["submitted_at"], stories["occasion"] = times, occasions
    stories["promoted_at"], stories["submitter"] = np.nan, -1
    firsts = [*np.searchsorted(times, [start for start, _ in phases]), len(times)]
    for (_, settings), first, stop in zip(phases, firsts, firsts[1:], strict=False):
        batch, interest = stories[first:stop], settings.stories.interest
        if isinstance(interest, FixedInterest):
            batch["interest"] = interest.value
        else:
            logs = interest.mu + interest.sigma * normals(seed, "interest", occasions[first:stop])
            batch["interest"] = np.exp(np.minimum(logs, 0))
        fans = settings.stories.fan_interest
        batch["fan_interest"] = fans.factor
        if fans.sigma:
            niche = normals(seed, "fan interest", occasions[first:stop])
            batch["fan_interest"] *= np.exp(fans.sigma * niche)

    for story in np.flatnonzero(occasions < 0):
        plant = planted[-1 - occasions[story]]
        stories["interest"][story] = plant.interest
        if plant.submitter is not None:
            stories["submitter"][story] = rows_of(network, [plant.submitter], "stories.planted")[0]
    stories["fan_interest"] = np.minimum(stories["fan_interest"] * stories["interest"], 1)
    return stories


def normals(seed: int, purpose: str, occasions: NDArray[np.int64]) -> NDArray[np.float64]:
    """A standard normal number for each story, which it keeps in every design."""
    return ndtri(uniforms(key_for(seed, purpose), occasions))


def rows_of(network: Network, ids: list, key: str) -> NDArray:
    """The rows of the users whom the scenario's `key` names."""
    try:
        return network.rows(ids)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
