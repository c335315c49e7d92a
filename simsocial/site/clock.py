"""SimPy's environment, with waits that end exactly and errors that stay whole."""

import math
from collections.abc import Generator
from typing import Any

import simpy

Process = Generator[simpy.Event, Any, None]


class Clock(simpy.Environment):
    """A site's only clock, in hours."""

    def __init__(self) -> None:
        super().__init__(0.0)
        self.failed = False
        self._started: list[Process] = []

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
        try:
            self.run(self.process(self.wait_until(hour)))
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
