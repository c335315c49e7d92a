"""SimPy's environment, with waits that end exactly and errors that stay whole."""

import contextlib
import math
from collections.abc import Generator, Iterator
from typing import Any

import simpy
from simpy.events import NORMAL, EventPriority

from simsocial.errors import InputError

Process = Generator[simpy.Event, Any, None]


class Clock(simpy.Environment):
    """A site's only clock, in hours."""

    def __init__(self) -> None:
        super().__init__(0.0)
        self.failed = False
        self._started: list[Process] = []
        self._is_stepping = self._is_held = False

    def schedule(
        self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0
    ) -> None:
        """SimPy's, but a delay of NaN, which would put its calendar out of order, is refused."""
        if not delay >= 0:
            raise InputError(f"A process asked to wait for {delay} hours. Give it a number from 0.")
        if self._is_held:
            raise InputError("A ranking or promotion rule cannot start a process, or wait.")
        super().schedule(event, priority, delay)

    def step(self) -> None:
        """SimPy's, but not from within an event, which would end the outer run early."""
        if self._is_stepping:
            raise InputError(
                "The site was told to run from within one of its own events. To act later, start "
                "a process with self.model.env.process()."
            )
        self._is_stepping = True
        try:
            super().step()
        finally:
            self._is_stepping = False

    def skip_to(self, hour: float) -> None:
        """Move to the hour that the kernel has reached, which no event of SimPy's precedes."""
        self._now = hour

    @contextlib.contextmanager
    def held_at(self, hour: float) -> Iterator[None]:
        """`skip_to`, for a rule that may not wait."""
        self.skip_to(hour)
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False

    def wait_until(self, hour: float) -> Process:
        """Wait until exactly `hour`: `yield from env.wait_until(hour)`.

        SimPy adds a delay to now, and now + (hour - now) is not always `hour`. Results would then
        depend, in the last digit, on when the process last woke.
        """
        while (now := self.now) < hour:
            delay = hour - now
            yield self.timeout(delay if now + delay <= hour else math.nextafter(delay, 0))

    def advance(self, hour: float) -> None:
        """Run every process up to `hour`."""
        self.check()
        if math.isnan(hour):
            raise InputError("A site cannot run until NaN. Give a number of hours.")
        try:
            self.run(arrival := self.process(self.wait_until(hour)))
            if arrival.is_alive:
                raise InputError(f"A process stopped the site at hour {self.now:g}.")
        except BaseException:
            self.failed = True
            raise

    def check(self) -> None:
        """Refuse to go on from an event that was cut off halfway."""
        if self.failed:
            raise RuntimeError("An error or an interrupt stopped this site. Start a new one.")

    def start(self, process: Process) -> None:
        """Start a process whose errors reach the caller as they are.

        SimPy would make a copy from the error's arguments, which fails for many kinds of error.
        """
        self._started.append(process)
        self.process(self._guarded(process))

    def stop(self) -> None:
        """End the processes that were started, so that they let go of what they hold."""
        for process in self._started:
            process.close()

    def _guarded(self, process: Process) -> Process:
        try:
            yield from process
        except (Exception, KeyboardInterrupt) as error:

            def fail(_: simpy.Event, error: BaseException = error) -> None:
                raise error

            self.failed = True
            self.timeout(0).callbacks.append(fail)
