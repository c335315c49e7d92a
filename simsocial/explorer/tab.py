"""One open page: its state, the jobs that serve it, and what it is sent."""

import asyncio
import contextlib
import functools
import logging
import math
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Literal

from pydantic import BaseModel

from simsocial.errors import InputError
from simsocial.explorer import work
from simsocial.explorer.controls import with_text
from simsocial.explorer.jobs import Jobs, Tell
from simsocial.explorer.opening import NEW, Opening
from simsocial.explorer.plans import group
from simsocial.explorer.state import VIEW, State, address, read_address
from simsocial.explorer.views import answer, pages, panel
from simsocial.explorer.views.rendering import problem
from simsocial.scenario import Scenario
from simsocial.scenario.experiment_schema import BASELINE
from simsocial.studies.experiments.recording import Recording
from simsocial.studies.experiments.result import seeds_at
from simsocial.studies.horizon import Horizon

_LONGEST_VIEW = 200


class Message(BaseModel, extra="forbid"):
    """All that a browser can say."""

    do: Literal[
        "open", "site", "view", "search", "control", "set", "remove", "move", "reset",
        "keep", "reopen", "sweep", "doubt",
    ]  # fmt: skip
    name: str = ""
    text: str = ""


def _explained(error: Exception) -> str:
    """What to show of an error. One that is not the user's is logged too."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("The explorer failed.", exc_info=error)
    return f"The explorer failed: {type(error).__name__}: {error}"


class Tab:
    """A page's side of the server. Tabs share nothing but finished runs."""

    def __init__(
        self,
        openings: dict[str, Opening],
        jobs: Jobs,
        setup: work.Setup,
        send: Callable[[dict[str, Any]], Awaitable[None]],
    ) -> None:
        self._openings, self._jobs, self._setup, self._send = openings, jobs, setup, send
        self._state: State | None = None
        self._view: dict[str, str] = {}
        self._search = ""
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._horizon: Horizon | None = None
        self._runs: dict[str, Recording] = {}

    @property
    def state(self) -> State:
        assert self._state
        return self._state

    def close(self) -> None:
        self._cancel(*self._tasks)

    async def receive(self, message: Message) -> None:
        try:
            await self._respond(message)
        except Exception as error:  # were the socket to drop, the page would send the same again
            self.close()
            self._state = None
            await self._send({"fatal": _explained(error)})

    async def _respond(self, message: Message) -> None:
        before, looked, notice = self._state, self._view, ""
        if before is None and message.do != "open":
            return None
        try:
            self._apply(message)
        except InputError as error:
            if self._state is None:
                raise
            notice = str(error)
        state, view = self.state, self._view
        news: dict[str, Any] = {"address": address(state, view), "regions": {}, "stale": []}
        news["edited"] = message.do != "open" and address(before or state, {}) != address(state, {})
        if message.do != "view":
            news["regions"] = panel.regions(state, self._openings, self._search, message.do, notice)
        if not before or before.opening is not state.opening or before.entries != state.entries:
            self._horizon = None
            self._cancel("pages", "story")
            self._start("answer", self._answer())
            news["regions"] |= answer.begun(state)
            news["stale"] = ["pages", "story", "worlds", *["answer"] * state.plan.compares]
        elif view.get("shown") != looked.get("shown"):
            self._show_designs()
            news["stale"] = ["pages", "story", "worlds"]
        elif view != looked and self._is_recorded:
            news["regions"] |= self._pages()
            if view.get("story") != looked.get("story"):
                self._start("story", self._story())
                news["stale"] = ["story", "worlds"]
        return await self._send(news)

    def _apply(self, message: Message) -> None:
        name, text = message.name, message.text.strip()
        match message.do:
            case "open":
                self._state, self._view = read_address(text, self._openings)
            case "site" if text in self._openings:
                opening = self._openings[text]
                self._state, self._view = State.of(opening, opening.entries), {}
            case "view" if name in VIEW and name != "site":
                view = self._view | {name: text[:_LONGEST_VIEW]}
                self._view = {name: text for name, text in view.items() if text}
            case "search":
                self._search = text[:_LONGEST_VIEW]
            case "control":
                self._state = with_text(self.state, name, text)
            case "set":
                self._state = self.state.edited({name: text})
            case "remove":
                self._state = self.state.edited(without=self.state.within(name))
            case "move":
                self._state = self.state.moved(name)
            case "reset":
                self._state = self.state.edited(without=self.state.within("new"))
            case "keep":
                self._state = self.state.kept(text or self._next_name())
            case "reopen":
                self._state = self.state.reopened(name)
            case "sweep" | "doubt":
                self._state = self.state.edited({f"{message.do}.{name}": text})

    def _next_name(self) -> str:
        kept = group(self.state.written, "kept")
        return next(name for n in range(1, len(kept) + 2) if (name := f"Design {n}") not in kept)

    # The jobs.

    def _start(self, name: str, job: Coroutine[Any, Any, None]) -> None:
        """Begin a job in place of any of that name. Its failure is shown in that region."""

        async def guarded() -> None:
            try:
                await job
            except Exception as error:
                await self._send({"regions": self._failed(name, _explained(error))})

        self._cancel(name)
        self._tasks[name] = asyncio.create_task(guarded())
        self._tasks[name].add_done_callback(lambda task: job.close())  # if it never began

    def _failed(self, name: str, error: str) -> work.Regions:
        """A job's error, in its region. Those that waited for the job are emptied."""
        if name == "story":
            return {"worlds": problem(error)}
        if name == "pages":
            self._runs = {}
            return {"pages": problem(error), "story": "", "worlds": ""}
        waiting = {} if self._horizon else dict.fromkeys(["pages", "story", "worlds"], "")
        return {"answer": problem(error), **answer.failed(), **waiting}

    def _cancel(self, *names: str) -> None:
        for name in names:
            if task := self._tasks.pop(name, None):
                task.cancel()

    def _job(self, function: Callable[..., None], *arguments: Any) -> Any:
        job: Callable[[Tell], None] = functools.partial(function, self._setup, *arguments)
        return contextlib.aclosing(self._jobs.run(job))

    async def _answer(self) -> None:
        async with self._job(work.find_answer, self.state.plan) as news:
            async for told in news:
                if isinstance(told, Horizon):
                    self._horizon = told
                    self._show_designs()
                else:
                    await self._send({"regions": told})

    def _show_designs(self) -> None:
        self._cancel("story")
        if self._horizon:
            self._start("pages", self._record(self._horizon))

    async def _record(self, horizon: Horizon) -> None:
        """The first replication of the baseline and of one design, at the answer's horizon."""
        experiment = self.state.plan.experiment
        seed = seeds_at(experiment, 0, 1)[0]

        async def recording(site: Scenario) -> Recording:
            for known in self._runs.values():
                if (known.scenario, known.seed) == (site, seed):
                    return known
            async with self._job(work.record, site, seed) as news:
                return [told async for told in news][-1]

        names = [BASELINE, *filter(None, [self._shown])]
        sites = [experiment.arms[name].scenario.with_values(horizon.values) for name in names]
        tasks = [asyncio.create_task(recording(site)) for site in sites]
        try:
            self._runs = dict(zip(names, await asyncio.gather(*tasks), strict=True))
        finally:
            for task in tasks:  # if one has failed
                task.cancel()
        await self._send({"regions": self._pages()})
        self._start("story", self._story())

    async def _story(self) -> None:
        number = self._number("story")
        if not any(number in run.stories.index for run in self._runs.values()):
            return await self._send({"regions": {"story": "", "worlds": ""}})
        async with self._job(work.follow_story, self._runs, int(number)) as news:
            async for told in news:
                await self._send({"regions": told})
        return None

    # The view.

    @property
    def _is_recorded(self) -> bool:
        task = self._tasks.get("pages")
        return bool(task and task.done() and self._runs)

    @property
    def _designs(self) -> list[str]:
        plan = self.state.plan
        return [*plan.experiment.arms][1:] if plan.compares else []

    @property
    def _shown(self) -> str | None:
        """The design whose pages stand beside the baseline's."""
        wanted = (self._view.get("shown"), NEW, *self._designs)
        return next((name for name in wanted if name in self._designs), None)

    def _number(self, name: str) -> float:
        try:
            return float(self._view.get(name, ""))
        except ValueError:
            return math.nan

    def _pages(self) -> work.Regions:
        listed, hour, story = self._view.get("list", ""), *map(self._number, ("hour", "story"))
        return {"pages": pages.side_by_side(self._runs, self._designs, listed, hour, story)}
