"""The orders of a list. A rule gives each story a score, and the highest is shown first.

These are written just as a user's own would be. Ties go to the later to have entered the list.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from simsocial.site.stories import StoryList


def newest(stories: StoryList) -> NDArray:
    """The latest to have entered the list."""
    return np.fmax(stories.promoted_at, stories.submitted_at)


def most_voted(stories: StoryList, window: float) -> NDArray:
    """The most votes in the last `window` hours."""
    return stories.recent_votes(window)


def hacker_news(stories: StoryList, gravity: float) -> NDArray:
    """Votes beyond the submitter's, against age."""
    return np.maximum(stories.votes - 1, 0) ** 0.8 / (stories.age + 2) ** gravity


def reddit_hot(stories: StoryList, tenfold: float) -> NDArray:
    """Ten times the votes make up for being `tenfold` hours older."""
    return np.log10(np.maximum(stories.votes, 1)) + stories.submitted_at / tenfold


def random(stories: StoryList) -> NDArray:
    """A fresh shuffle."""
    return stories.random()


RULES: dict[str, Callable[..., NDArray]] = {
    rule.__name__: rule for rule in (newest, most_voted, hacker_news, reddit_hot, random)
}
