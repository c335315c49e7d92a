"""The executor that computes in worker processes on this machine.

Each worker has a pipe of its own, so its death is an end of file, whatever it was doing. The pools
of loky and of the standard library share one pipe, and wait for ever on a half-sent result.
"""

import contextlib
import gc
import multiprocessing
import os
import queue
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import loky.backend
import psutil
import threadpoolctl

from simsocial.running.executors import Executor, WorkerLost
from simsocial.running.pickling import Task, pack_shared, pack_task, perform


class Processes(Executor):
    """Worker processes. Neither way of starting them needs a `__main__` guard.

    On Linux they are forked, and so begin with every import and all compiled code in place.
    Elsewhere that is unsafe or impossible, and loky starts fresh interpreters.
    """

    backlog = 2

    def __init__(self, workers: int, *, fork: bool = sys.platform == "linux") -> None:
        self.workers = self._most = workers
        self._fork = fork
        self._pool: list[_Worker] = []
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._threads: ThreadPoolExecutor | None = None  # each waits on one worker
        self._keys: dict[int, str] = {}

    def prepare(self, shared: Mapping[str, Any], most_workers: int) -> None:
        self.workers = min(self._most, most_workers)
        self._keys = {id(thing): key for key, thing in shared.items()}
        # A new fork inherits what it needs, even what cannot be pickled.
        stale = [each for each in self._pool if self._fork and not each.holds >= shared.keys()]
        kept = [each for each in self._pool if each.alive and each not in stale]
        self._keep(kept[: self.workers])
        with _interrupt_deferred():
            while len(self._pool) < self.workers:
                self._pool.append(_Worker(self._fork, shared if self._fork else {}))
        self._idle = queue.SimpleQueue()
        for worker in self._pool:
            if lacking := {key: shared[key] for key in shared.keys() - worker.holds}:
                worker.payloads.append(pack_shared(lacking))
                worker.holds |= lacking.keys()
            self._idle.put(worker)

    def submit(self, task: Task) -> Future[Any]:
        self._threads = self._threads or ThreadPoolExecutor(self._most, "simsocial")
        return self._threads.submit(self._compute, pack_task(task, self._keys))

    def _compute(self, task: bytes) -> Any:
        worker = self._idle.get()
        try:
            return worker.compute(task)
        finally:
            self._idle.put(worker)

    def release(self) -> None:
        with _interrupt_deferred():
            for worker in self._pool:
                worker.process.terminate()  # an orderly end would wait for its run, maybe minutes
            if self._threads:
                self._threads.shutdown(cancel_futures=True)
            self._threads = None
            self._keep([])

    def _keep(self, kept: list["_Worker"]) -> None:
        for worker in self._pool:
            if worker not in kept:
                worker.end()
        self._pool = kept


class _Worker:
    """One process, as its parent sees it."""

    def __init__(self, fork: bool, shared: Mapping[str, Any]) -> None:
        self.holds = set(shared)
        self.payloads: list[bytes] = []
        """Shared objects, to go with its next task."""
        self._lost = False
        context: Any = (
            multiprocessing.get_context("fork") if fork else loky.backend.get_context("loky")
        )
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, dict(shared), os.getpid()))
        with theirs, warnings.catch_warnings():
            # Python warns of a fork beside any thread. Ours are idle, but for the progress bar's,
            # whose streams the workers drop, and BLAS's, which prepares for a fork itself.
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            self.process.start()

    @property
    def alive(self) -> bool:
        return not self._lost and self.process.is_alive()

    def compute(self, task: bytes) -> Any:
        payloads, self.payloads = self.payloads, []
        try:
            self._pipe.send((payloads, task))
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            self._lost = True
            raise WorkerLost from None
        if error:
            raise error
        return result

    def end(self) -> None:
        self.process.terminate()
        self.process.join()
        self._pipe.close()


@contextlib.contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. During a fork, Python would discard it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard = []
    handler = signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            signal.raise_signal(signal.SIGINT)


def _serve(pipe: Connection, shared: dict[str, Any], parent: int) -> None:
    """The life of a worker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, but the parent decides
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = sys.__stderr__  # what users' code prints must not mix with results
    threading.Thread(target=die_with, args=(parent,), daemon=True).start()
    gc.freeze()  # a search for garbage would copy every page that we share with the parent
    limited = False
    answer: tuple[Any, Exception | None]
    with contextlib.suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            payloads, task = pipe.recv()
            try:
                for payload in payloads:
                    shared |= cloudpickle.loads(payload)
                if payloads or not limited:  # a payload can import a library with its own threads
                    limited = bool(threadpoolctl.threadpool_limits(1))  # workers fill the cores
                answer = perform(task, shared), None
            except Exception as error:
                answer = None, error
            pipe.send(answer)


def die_with(parent: int) -> None:
    """End this process when its parent has gone, since a killed parent cannot see to that."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(1)
