"""Feeding jobs to an executor in batches, and going on when a worker dies."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from simsocial.studies.running.executors import Executor, Submit, Work

BATCH_SECONDS = 0.2  # long enough to hide the cost of sending, short enough to lose little

Receive = Callable[[list[Any], list[Any]], None]


class Lost:
    """The result of a job whose worker died on it, even when it ran alone."""


def dispatch(
    executor: Executor,
    work: Work,
    jobs: Iterable[Any],
    count: int,
    receive: Receive,
    most_workers: int,
    together: int = 1,
) -> None:
    """Compute `count` jobs, and call `receive(batch, results)` as each batch ends, in any order.

    Jobs are drawn only as they are needed, so memory does not grow with their number. Batches
    hold a multiple of `together` jobs, for neighbours that share work.
    """
    queue = _Queue(executor, jobs, count, receive, together)
    while queue.left:
        with executor.start(partial(_timed, work), min(most_workers, queue.left)) as submit:
            queue.feed(submit)


class _Queue:
    def __init__(
        self, executor: Executor, jobs: Iterable[Any], count: int, receive: Receive, together: int
    ):
        self.left = count
        self._executor, self._jobs, self._receive = executor, iter(jobs), receive
        self._unsent, self._together = count, together
        self._seconds_a_job = BATCH_SECONDS
        self._suspects: deque[Any] = deque()

    def feed(self, submit: Submit) -> None:
        """Keep the workers busy until all is done, or one of them dies."""
        # A death takes every batch under way with it. Running those jobs alone finds the cause.
        while self._suspects:
            batch = [self._suspects.popleft()]
            try:
                self._collect(batch, submit(batch))
            except self._executor.lost:
                self._deliver(batch, [Lost()])
                return
        self._feed_in_parallel(submit)

    def _feed_in_parallel(self, submit: Submit) -> None:
        running: dict[Future[list[Any]], list[Any]] = {}
        unsent: list[Any] = []
        try:
            while self.left:
                workers = max(1, self._executor.workers)
                while self._unsent and len(running) < workers * self._executor.backlog:
                    unsent = self._next_batch(workers)
                    future = submit(unsent)
                    running[future], unsent = unsent, []
                # The timeout lets a cluster that has grown be filled, and Ctrl-C in on Windows.
                for future in wait(running, 0.5, FIRST_COMPLETED).done:
                    self._collect(running[future], future)
                    del running[future]
        except self._executor.lost:
            self._suspects.extend(itertools.chain(unsent, *running.values()))

    def _next_batch(self, workers: int) -> list[Any]:
        # Batches shrink towards the end, so that the workers finish together.
        size = min(BATCH_SECONDS / self._seconds_a_job, self._unsent / (3 * workers))
        groups = max(1, int(size / self._together))
        batch = list(itertools.islice(self._jobs, groups * self._together))
        self._unsent -= len(batch)
        return batch

    def _collect(self, batch: list[Any], future: Future[list[Any]]) -> None:
        results, seconds = future.result()
        self._seconds_a_job = (self._seconds_a_job + seconds / len(batch)) / 2 + 1e-6
        self._deliver(batch, results)

    def _deliver(self, batch: list[Any], results: list[Any]) -> None:
        self.left -= len(batch)
        self._receive(batch, results)


def _timed(work: Work, batch: list[Any]) -> list[Any]:
    start = time.perf_counter()
    return [work(batch), time.perf_counter() - start]
