"""Where runs are computed. The simplest place is this process."""

from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from simsocial.running.pickling import Task


class WorkerLost(Exception):
    """The worker that had a task died."""


class Executor:
    """The interface, and its simplest form: every task is computed in this process, at once."""

    workers = 1
    """How many tasks can be computed at the same time."""
    backlog = 1
    """How many tasks to hand over for each worker, so that none waits for its next."""
    local = True
    """Whether the work is done on this machine."""

    def prepare(self, shared: Mapping[str, Any], most_workers: int) -> None:
        """Have workers ready, holding the `shared` objects. No task may be under way.

        Workers are kept from one call to the next, and are sent only what they lack.
        """

    def submit(self, task: Task) -> Future[Any]:
        """Start a task. It must be picklable, but for the shared objects in it."""
        future: Future[Any] = Future()
        future.set_result(task())
        return future

    def result(self, future: Future[Any]) -> Any:
        """What a finished task returned. It raises `WorkerLost` if its worker died."""
        return future.result()

    def release(self) -> None:
        """Abandon the tasks under way and let the workers go, until the next `prepare`."""

    def close(self) -> None:
        """End its use for good."""
        self.release()
