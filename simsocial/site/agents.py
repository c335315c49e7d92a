"""A user of the site. Subclass `User` and override any method to give some users other habits."""

import inspect
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np

from simsocial.errors import InputError
from simsocial.site.kernel import comments, crowd, friends, guards, votes
from simsocial.site.kernel.marks import FAN, SEEN, VOTED
from simsocial.site.kernel.state import FRONT, PAGES, UPCOMING
from simsocial.site.stories import Story
from simsocial.streams import key_for, uniform

if TYPE_CHECKING:
    from simsocial.site.model import Site


def _tally(field: str, meaning: str) -> Any:
    return property(lambda self: int(self._state.users[field][self._row]), doc=meaning)


class User(mesa.Agent):
    """A view of one user. Her state is the site's, and her methods call the crowd's own rules.

    The site makes its users: get one with `site.user(id)`. A subclass's `__init__` takes
    `(model, row, **options)` and passes the first two on. `row` is her rank by activity, from 0,
    and `unique_id` is her own id.
    """

    model: "Site"

    def __init__(self, model: "Site", row: int) -> None:
        self._row, self._state, self._book = operator.index(row), model._state, model._book
        self._via = "friends"
        model._seat(self)
        super().__init__(model)
        self.unique_id = model.fan_network.ids_of(np.array([row])).item()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in filter(lambda name: hasattr(User, name), vars(cls)):
            if inspect.isgeneratorfunction(vars(cls)[name]):  # it would be called, and never run
                raise InputError(
                    f"{cls.__name__}.{name} yields, but the site calls it as a plain method. Move "
                    "the waiting to another method, and start that with self.model.env.process()."
                )

    views = _tally("views", "How many stories she has seen.")
    votes = _tally("votes", "How many votes she has cast, her submissions included.")
    comments = _tally("comments", "How many comments she has written.")

    @property
    def fan_count(self) -> int:
        """How many users follow her."""
        return int(self._state.first_fan[self._row + 1] - self._state.first_fan[self._row])

    @property
    def fans(self) -> list[Any]:
        """The ids of the users who follow her."""
        start, stop = self._state.first_fan[self._row : self._row + 2]
        return self._book.network.ids_of(self._state.fans[start:stop]).tolist()

    # What the calendar calls on her to do: the lines of kernel/crowd.py's `_play` and `_read`.

    def submit(self, story: Story) -> None:
        """Cast the first vote on a story of her own."""
        self.vote(story, "submit")

    def visit(self) -> None:
        """Read the front list, and perhaps the upcoming one."""
        self.browse_front()
        if self._state.opens_upcoming:
            self.browse_upcoming()

    def browse_front(self) -> None:
        """Read the front list, as far as this visit goes."""
        self.read(self._list_page(FRONT), "front")

    def browse_upcoming(self) -> None:
        """Read the upcoming list, as far as this visit goes."""
        self.read(self._list_page(UPCOMING), "upcoming")

    def browse_friends(self) -> None:
        """Read what the users whom she follows have lately acted on."""
        start = friends.open_friends_page(self._state, self._row)
        self.read(self._state.page[start:][::-1].tolist(), "friends")

    def come_back(self, story: Story, comment: int) -> None:
        """Comment again, because `comment` answered her."""
        target = comments.target_on_return(self._state, int(story), comment)
        self.reply(story, None if target == comments.ANY_PARENT else target)

    def read(self, stories: Iterable[int], via: str) -> None:
        """Go down the page `via`, and decide on each story that she has not seen before."""
        outer, self._via = self._via, via
        for number in stories:
            story = Story(self._book, number)
            if self.see(story):
                voting = self.wants_to_vote(story)
                if voting:
                    self.vote(story)
                commenting = self.wants_to_comment(story, voting)
                if commenting:
                    self.reply(story)
                if voting is None or commenting is None:
                    name = "wants_to_vote" if voting is None else "wants_to_comment"
                    raise InputError(f"{type(self).__name__}.{name} must return True or False.")
        self._via = outer

    # Her decisions.

    def wants_to_vote(self, story: int) -> bool:
        """Whether she votes at first sight: by default, with a chance of the story's interest."""
        return guards.wants_to_vote(self._state, self._row, int(story))

    def wants_to_comment(self, story: int, voted: bool) -> bool:
        """Whether she comments at first sight."""
        return guards.wants_to_comment(self._state, self._row, int(story), bool(voted))

    def luck(self, story: int, purpose: str) -> float:
        """A uniform number that belongs to this user, story and purpose, for your own decisions.

        Unlike a draw from `self.random`, it is the same in every design that is compared.
        """
        occasion = self._book.columns["occasion"][story]
        return uniform(key_for(self._book.seed, "luck", purpose, self._row), int(occasion))

    # Her actions. Each does nothing, and says so, if the story is not open.

    def see(self, story: int) -> bool:
        """Look at a story. Gives whether this is her first sight of it."""
        return not guards.see(self._state, self._row, int(story)) & SEEN

    def vote(self, story: int, via: str | None = None) -> bool:
        """Vote, unless she has. Gives whether the vote was cast.

        `via` is the page to log: by default the one that she is reading, or else "friends".
        """
        if (via := via or self._via) not in PAGES:
            raise InputError(f"A vote comes via one of {', '.join(PAGES)}, not via {via!r}.")
        if guards.see(self._state, self._row, int(story)) & VOTED:
            return False
        votes.vote(self._state, self._row, int(story), PAGES.index(via))
        return True

    def reply(self, story: int, parent: int | None = None) -> bool:
        """Comment under `parent` (0 is the story), or where the thread model says.

        Gives whether the comment was made.
        """
        if guards.see(self._state, self._row, int(story)) == guards.NOT_OPEN:
            return False
        if parent is None:
            parent = comments.ANY_PARENT
        elif not 0 <= parent <= (count := Story(self._book, story).comments):
            raise InputError(f"Story {story} has {count} comments, so {parent} is no parent.")
        comments.reply(self._state, self._row, int(story), int(parent))
        return True

    # What she knows of an open story.

    def has_seen(self, story: int) -> bool:
        """Whether she has seen it."""
        return self._has_mark(story, SEEN)

    def has_voted(self, story: int) -> bool:
        """Whether she has voted for it."""
        return self._has_mark(story, VOTED)

    def follows_a_voter(self, story: int) -> bool:
        """Whether someone whom she follows has submitted it or voted for it."""
        return self._has_mark(story, FAN)

    def remove(self) -> None:
        """Leave the site. Her visits and checks are lost, but her stories still appear."""
        super().remove()
        self.model._dismiss(self._row)

    def _has_mark(self, story: int, bit: int) -> bool:
        return bool(guards.marks_of(self._state, self._row, int(story)) & bit)

    def _list_page(self, via: int) -> list[int]:
        listing = self._state.front if via == FRONT else self._state.upcoming
        return listing.stories[::-1][: crowd.reading_depth(self._state, via)].tolist()
