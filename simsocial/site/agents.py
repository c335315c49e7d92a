"""A user of the site. Subclass `User` and override any method to give some users other habits."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

import mesa
import numpy as np

from simsocial.errors import InputError
from simsocial.site import subclasses
from simsocial.site.engine.hooks import ON_VIEW
from simsocial.site.engine.marks import FAN, SEEN, VOTED
from simsocial.site.engine.pages import FRIENDS, FRONT, UPCOMING
from simsocial.site.engine.purposes import Purpose
from simsocial.site.guards import NOT_OPEN
from simsocial.site.rules.comments import ANY_PARENT
from simsocial.site.rules.reactions import COMMENT, FURTHER, VOTE
from simsocial.site.stories import Story, StoryBook
from simsocial.streams import uniform

_LUCK = Purpose("audience", "luck")
_STORIES_KEPT = 2**14


def _number(value: Any) -> int:
    """The number of a story or a comment, as the kernel takes it."""
    if type(value) is Story:
        return value
    number = int(value)
    if number != value or abs(number) >= 2**62:
        raise InputError(f"{value!r:.60} is not the number of a story or a comment.")
    return number


def story_finder(book: StoryBook) -> Callable[[Any], Story]:
    """A quick way from a number to its `Story`."""
    return functools.lru_cache(_STORIES_KEPT)(lambda number: Story(book, _number(number)))


def _tally(field: str, meaning: str) -> Any:
    return property(lambda self: int(self._state.users[field][self._row]), doc=meaning)


class User(mesa.Agent, metaclass=subclasses.Checked):
    """A view of one user. Her state is the site's, and her methods call the crowd's own rules.

    The site makes its users: get one with `site.user(id)`. A subclass's `__init__` takes
    `(model, row, **options)` and passes the first two on. `row` is her rank by activity, from 0,
    and `unique_id` is her own id.
    """

    model: Any

    def __init__(self, model: Any, row: int) -> None:
        self._row, self._state, self._book = operator.index(row), model._state, model._book
        self._kernel = kernel = model._kernel
        self._see, self._wants = kernel.see, kernel.wants  # the calls of every view
        self._page, self._rank = FRIENDS, 1  # where she is reading
        self._ranks: dict[int, int] = {}  # by story, on a page where she skips some
        model._seat(self)
        super().__init__(model)
        self.unique_id = model.fan_network.ids_of(np.array([row])).item()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        subclasses.check_methods(cls, User)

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

    # What the calendar calls on her to do: the lines of `crowd._play` and `reading._read_in_turn`.

    def submit(self, story: Story) -> None:
        """Cast the first vote on a story of her own."""
        self.vote(story, "submit")

    def visit(self) -> None:
        """Read the front list, and perhaps the upcoming one and further pages."""
        opened = self._state.visits.opened
        if opened >> FRONT & 1:
            self.browse_front()
        if opened >> UPCOMING & 1:
            self.browse_upcoming()
        for page in range(FRIENDS + 1, opened.bit_length()):
            if opened >> page & 1:
                self.browse(self._book.pages[page])

    def browse_front(self) -> None:
        """Read the front list, as far as this visit goes."""
        self.browse(self._book.pages[FRONT])

    def browse_upcoming(self) -> None:
        """Read the upcoming list, as far as this visit goes."""
        self.browse(self._book.pages[UPCOMING])

    def browse(self, page: str) -> None:
        """Read a page that a visit can open, as far as this visit goes."""
        count, depth = self._kernel.open_page(self._row, number := self._book.page(page))
        stories, held = self._state.shown[:count], self._state.pages[number]
        if held.skips:
            places = np.flatnonzero(held.needs[:count] <= depth)
            stories = stories[places]
            self._ranks = dict(zip(stories.tolist(), (places + 1).tolist(), strict=True))
        self.read(stories.tolist(), page)
        self._ranks = {}

    def browse_friends(self) -> None:
        """Read what the users whom she follows have lately acted on."""
        count = 0 if self._is_locked() else self._kernel.open_friends_page(self._row)
        self.read(self._state.shown[:count].tolist(), "friends")

    def come_back(self, story: Story, comment: int) -> None:
        """Comment again, because `comment` answered her."""
        target = self._kernel.target_on_return(_number(story), _number(comment))
        self.reply(story, None if target == ANY_PARENT else target)

    def read(self, stories: Iterable[int], via: str) -> None:
        """Go down the page `via`, and decide on each story that she has not seen before."""
        state, row, outer, rank = self._state, self._row, (self._page, self._rank), 0
        page = self._page = self._book.page(via)
        is_watched, further = len(state.hooks[ON_VIEW].addresses), state.reactions.names[FURTHER:]
        story_of, show, ranks = self.model._story, self._kernel.show, self._ranks
        for number in stories:
            story = story_of(number)
            rank += show(row, story, page)
            self._rank = ranks.get(story, rank) if ranks else rank
            if (is_new := self.see(story)) is not True and not self._verdict("see", is_new):
                continue
            if is_watched:
                self._kernel.after_view(row, story, page, self._rank)
            voting = self.wants_to_vote(story)
            if voting is not False and (voting := self._verdict("wants_to_vote", voting)):
                self.vote(story)
            replying = self.wants_to_comment(story, voting)
            if replying is not False and (replying := self._verdict("wants_to_comment", replying)):
                self.reply(story)
            if further:
                self._react_further(story, further, voting << VOTE | replying << COMMENT)
        self._page, self._rank = outer

    def _react_further(self, story: Story, names: list[str], did: int) -> None:
        """Go through the reactions that rules add. A method `wants_to_<name>` decides on one."""
        for reaction, name in enumerate(names, FURTHER):
            sight = reaction, self._row, int(story), self._page, self._rank, did
            own = getattr(self, method := f"wants_to_{name}", None)
            if self._verdict(method, own(story)) if own else self._wants(*sight):
                self._kernel.act(*sight)
                did |= 1 << reaction

    def _verdict(self, method: str, answer: Any) -> bool:
        return answer if type(answer) is bool else subclasses.verdict(self, method, answer)

    # Her decisions.

    def wants_to_vote(self, story: int) -> bool:
        """Whether she votes at first sight: by default, with the scenario's chance."""
        story = story if type(story) is Story else _number(story)
        return self._wants(VOTE, self._row, story, self._page, self._rank, 0)

    def wants_to_comment(self, story: int, voted: bool) -> bool:
        """Whether she comments at first sight."""
        story, did = story if type(story) is Story else _number(story), 1 << VOTE if voted else 0
        return self._wants(COMMENT, self._row, story, self._page, self._rank, did)

    def luck(self, story: int, purpose: str) -> float:
        """A uniform number that belongs to this user, story and purpose, for your own decisions.

        Unlike a draw from `self.random`, it is the same in every design that is compared.
        """
        occasion = self._book.columns["occasion"][story]
        return uniform(_LUCK.key(self._book.seeds, purpose, self._row), int(occasion))

    # Her actions. Each does nothing, and says so, if the story is not open.

    def see(self, story: int) -> bool:
        """Look at a story. Gives whether this is her first sight of it."""
        marks = self._see(self._row, story if type(story) is Story else _number(story))
        return self._refused() if marks == NOT_OPEN else not marks & SEEN

    def vote(self, story: int, via: str | None = None) -> bool:
        """Vote, unless she has. Gives whether the vote was cast.

        `via` is the page to log: by default the one that she is reading, or else "friends".
        """
        if via and via not in (pages := self._book.pages):
            raise InputError(f"A vote comes via one of {', '.join(pages)}, not via {via!r}.")
        page = pages.index(via) if via else self._page
        cast = self._kernel.vote(self._row, _number(story), page, self._rank)
        return cast or self._refused()

    def reply(self, story: int, parent: int | None = None) -> bool:
        """Comment under `parent` (0 is the story), or where the thread model says.

        Gives whether the comment was made.
        """
        story, target = Story(self._book, _number(story)), ANY_PARENT
        if parent is not None and story.is_open:
            if not 0 <= parent <= story.comments:
                raise InputError(
                    f"Story {story} has {story.comments} comments, so {parent} is no parent."
                )
            target = _number(parent)
        made = self._kernel.reply(self._row, int(story), target, self._page, self._rank)
        return made or self._refused()

    def _refused(self) -> bool:
        self._is_locked()
        return False

    def _is_locked(self) -> bool:
        """Whether the run is over. Within a rule, where an action would be lost, it raises."""
        if self._state.locked and self._state.now < self._state.end:
            raise InputError("Users cannot act from within a ranking or promotion rule.")
        return bool(self._state.locked)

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
        return bool(self._kernel.marks_of(self._row, _number(story)) & bit)
