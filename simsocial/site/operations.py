"""The SimPy processes that run the site itself: ranking, promotion and timed changes."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.scenario.code import resolve
from simsocial.scenario.interface import Custom, Newest, Periodic
from simsocial.site import promotion, ranking
from simsocial.site.audience import Phases
from simsocial.site.clock import Clock, Process
from simsocial.site.kernel.lists import Listing
from simsocial.site.kernel.votes import promote
from simsocial.site.settings import enter_phase
from simsocial.site.stories import StoryBook, StoryList

Rule = Callable[[StoryList], Any]

_KEYS = ("promotion", "ranking", "upcoming_ranking")  # in the order in which they act


class Operator:
    """Applies the rules that are in force, and makes the timed changes."""

    def __init__(self, phases: Phases, allow_code: bool) -> None:
        self.phases, self.phase = phases, 0
        self._began = dict.fromkeys(_KEYS, 0)  # the phase in which each rule came into force
        # Found now, so that a bad name stops the run before it has cost anything.
        self._rules = [
            {key: _rule(key, getattr(settings.interface, key), allow_code) for key in _KEYS}
            for _, settings in phases
        ]

    def start(self, env: Clock, book: StoryBook) -> None:
        """Start the processes. A site with none but the kernel's rules needs none."""
        if len(self.phases) > 1:
            env.start(self._make_changes(env, book))
        for key in _KEYS:
            if _repeats(self._spec(key, 0)):
                env.start(self._refresh(env, book, key))

    def _spec(self, key: str, phase: int) -> Any:
        return getattr(self.phases[phase][1].interface, key)

    def _make_changes(self, env: Clock, book: StoryBook) -> Process:
        for phase in range(1, len(self.phases)):
            yield from env.wait_until(self.phases[phase][0])
            self.phase = phase
            enter_phase(book.state, self.phases, phase)
            for key in _KEYS:
                if (spec := self._spec(key, phase)) != self._spec(key, phase - 1):
                    self._began[key] = phase
                    if key != "promotion":
                        self._apply(book, key, since=env.now)
                    if _repeats(spec):
                        env.start(self._refresh(env, book, key))

    def _refresh(self, env: Clock, book: StoryBook, key: str) -> Process:
        phase = self._began[key]
        start, every = self.phases[phase][0], self._spec(key, phase).refresh
        for turn in itertools.count(1):
            if start + turn * every > book.state.end:
                return
            since = env.now
            yield from env.wait_until(start + turn * every)
            if self._began[key] != phase:
                return
            self._apply(book, key, since)

    def _apply(self, book: StoryBook, key: str, since: float) -> None:
        rule, name = self._rules[self.phase][key], f"interface.{key}"
        if key == "promotion":
            _promote(book, name, rule, since)
        else:
            listing = book.state.front if key == "ranking" else book.state.upcoming
            _rank(book, listing, name, rule, self._spec(key, self.phase).exploration, since)


def _repeats(spec: Any) -> bool:
    """Whether a rule needs a process. The kernel itself keeps a list newest first."""
    return isinstance(spec, Periodic) and not (isinstance(spec, Newest) and not spec.exploration)


def _rule(key: str, spec: Any, allow_code: bool) -> Any:
    """The function that a scenario names, with its options filled in. None if it names none."""
    if isinstance(spec, Custom):
        return functools.partial(resolve(spec.function, allow_code), **spec.options)
    if not isinstance(spec, Periodic):
        return None
    options = spec.model_dump(exclude={"refresh", "exploration"})
    built_in = promotion.RULES if key == "promotion" else ranking.RULES
    return functools.partial(built_in[options.pop("kind")], **options)


def _rank(
    book: StoryBook, listing: Listing, key: str, rule: Rule, exploration: float, since: float
) -> None:
    """Put a list in the order of a rule's scores."""
    shown = listing.stories
    if len(shown):
        turns = book.columns["entered"][shown]
        turns.sort()
        stories = StoryList(book, listing.entries.take(turns), key, since)
        scores = _answer(rule, stories, key, "iufb", "a score")
        order = scores.argsort(kind="stable")
        if math.isnan(scores[order[-1]]):  # NaN sorts last
            raise InputError(f"{key}: the rule gave a story the score NaN, which has no order.")
        shown[:] = stories.ids[_explore(stories, order, exploration) if exploration else order]


def _explore(stories: StoryList, order: NDArray, share: float) -> NDArray:
    """Give a `share` of the places to stories drawn uniformly. The rest keep their order."""
    lots = stories.random("exploring stories")
    drawn = np.flatnonzero(lots < share)
    # The lots of another draw, dealt to the places, pick as many places as there are stories.
    places = np.argpartition(stories.random("exploring places"), len(drawn) - 1)[: len(drawn)]
    given = np.zeros(len(order), bool)
    given[places] = True
    mixed = np.empty_like(order)
    mixed[given], mixed[~given] = drawn[lots[drawn].argsort()], order[lots[order] >= share]
    return mixed


def _promote(book: StoryBook, key: str, rule: Rule, since: float) -> None:
    """Promote the candidates that a rule picks. The latest submission ends on top."""
    state = book.state
    first = state.first_open if state.late_promotion else state.first_upcoming
    waiting = first + np.flatnonzero(np.isnan(book.columns["promoted_at"][first : state.submitted]))
    if len(waiting):
        stories = StoryList(book, waiting, key, since)
        for story in waiting[_answer(rule, stories, key, "b", "True or False")].tolist():
            promote(state, story)


def _answer(rule: Rule, stories: StoryList, key: str, kinds: str, wanted: str) -> NDArray:
    answer = np.asarray(rule(stories))
    if answer.shape != (len(stories),) or answer.dtype.kind not in kinds:
        raise InputError(
            f"{key}: the rule must give {wanted} for each of its {len(stories)} stories, "
            f"but gave an array of {answer.dtype} with shape {answer.shape}."
        )
    return answer
