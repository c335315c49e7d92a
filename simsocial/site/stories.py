"""Stories as rules and agents see them: one at a time, or a list's worth as arrays."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.networks import Network
from simsocial.site.kernel.logs import Window, slide
from simsocial.site.kernel.state import State
from simsocial.site.submissions import normals
from simsocial.streams import key_for, uniforms


class StoryBook:
    """The columns of one site's stories, which its `Story` and `StoryList` views read."""

    def __init__(self, state: State, network: Network, seed: int) -> None:
        self.state, self.network, self.seed = state, network, seed
        self.columns = {name: state.stories[name] for name in state.stories.dtype.names or ()}
        self._windows: dict[float, Window] = {}
        self._errors: NDArray[np.float64] | None = None

    def recent_votes(self, hours: float) -> NDArray[np.int32]:
        """Every story's votes in the last `hours`."""
        if hours not in self._windows:
            if not 0 <= hours <= self.state.lifetime:
                raise InputError(
                    f"Votes can be counted over 0 to {self.state.lifetime:g} hours "
                    f"(stories.lifetime), not over {hours:g}."
                )
            if len(self._windows) == 8:  # a rule that asks for ever new windows must not leak
                self._windows.clear()
            self._windows[hours] = Window(hours, len(self.state.stories))
        slide(self._windows[hours], self.state.votes, self.state.now)
        return self._windows[hours].votes

    def errors(self) -> NDArray[np.float64]:
        """Every story's own standard normal number."""
        if self._errors is None:
            self._errors = normals(self.seed, "judgement", self.columns["occasion"].copy())
        return self._errors


def _column(name: str, meaning: str) -> Any:
    return property(lambda self: self._book.columns[name][self._at], doc=meaning)


class _Facts:
    """What can be known of stories. Each is a number for a `Story`, an array for a `StoryList`."""

    _book: StoryBook
    if TYPE_CHECKING:

        @property
        def _at(self) -> Any: ...

    votes = _column("votes", "The votes so far, the submitter's included.")
    votes_by_fans = _column("votes_by_fans", "The votes by users who follow an earlier voter.")
    views = _column("views", "The users who have seen it.")
    comments = _column("comments", "The comments so far.")
    interest = _column("interest", "The true interest, which a real site would not know.")
    submitted_at = _column("submitted_at", "The hour of submission.")
    promoted_at = _column("promoted_at", "The hour of promotion, or NaN.")
    submitter_fans = _column("submitter_fans", "How many fans the submitter has.")

    @property
    def submitter(self) -> Any:
        """The submitter's id."""
        return self._book.network.ids_of(self._book.columns["submitter"][self._at])

    @property
    def age(self) -> Any:
        """The hours since submission."""
        return self._book.state.now - self.submitted_at

    @property
    def error(self) -> Any:
        """A standard normal number that the story keeps for life, for judgements of it."""
        return self._book.errors()[self._at]

    def recent_votes(self, hours: float) -> Any:
        """The votes of the last `hours`, which may not exceed `stories.lifetime`."""
        return self._book.recent_votes(hours)[self._at]


class Story(int, _Facts):
    """A story's number, with its present facts as attributes."""

    def __new__(cls, book: StoryBook, number: int) -> "Story":
        story = int.__new__(cls, number)
        story._book = book
        return story

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return int, (int(self),)  # so that a DataCollector can copy it

    @property
    def _at(self) -> int:
        return int(self)

    @property
    def is_open(self) -> bool:
        """Whether it can still be seen, voted on and discussed."""
        return self._book.state.first_open <= self < self._book.state.submitted

    @property
    def is_promoted(self) -> bool:
        """Whether it has reached the front list."""
        return not math.isnan(self.promoted_at)


class StoryList(_Facts):
    """Some open stories, with their present facts as arrays. This is what a rule is given."""

    def __init__(self, book: StoryBook, ids: NDArray, purpose: str, since: float = 0) -> None:
        self._book, self._purpose = book, purpose
        self.ids = ids.astype(np.intp)
        """The stories' numbers."""
        self.now: float = book.state.now
        """The present hour."""
        self.since = since
        """The hour at which the rule was last applied, or came into force."""

    @property
    def _at(self) -> NDArray[np.intp]:
        return self.ids

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Story]:
        return (Story(self._book, number) for number in self.ids.tolist())

    def __repr__(self) -> str:
        numbers = np.array2string(self.ids, threshold=8)
        return f"<{len(self):,} stories at hour {self.now:g}: {numbers}>"

    def random(self, purpose: str = "") -> NDArray[np.float64]:
        """A uniform number for each story, new at each refresh and for each `purpose`."""
        key = key_for(self._book.seed, self._purpose, purpose, self.now.hex())
        return uniforms(key, self._book.columns["occasion"][self.ids])
