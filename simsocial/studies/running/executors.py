"""Where runs are computed: in this process, in worker processes, or on a Dask cluster.

An executor is given the `work` once, a function from a batch of jobs to their results that holds
all that the jobs share. From then on it is sent only batches, which are small.
"""

import contextlib
import gc
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import partial
from typing import Any

import cloudpickle
import loky
import psutil
import threadpoolctl

from simsocial.errors import InputError
from simsocial.studies.running.own_code import pack

Work = Callable[[list[Any]], list[Any]]
Submit = Callable[[list[Any]], Future[list[Any]]]

MOST_WORKERS = 1024


class Executor:
    """The interface, and its simplest form: every batch is computed in this process, at once."""

    workers = 1
    """How many batches can be computed at the same time."""
    backlog = 1
    """How many batches to hand over for each worker, so that none waits for its next."""
    lost: tuple[type[BaseException], ...] = (BrokenExecutor,)
    """What a batch raises if its worker died."""
    local = True
    """Whether the work is done on this machine."""

    @contextlib.contextmanager
    def start(self, work: Work, most_workers: int) -> Iterator[Submit]:
        """Give `work` to the workers. On leaving the block, batches not yet done are abandoned."""

        def submit(batch: list[Any]) -> Future[list[Any]]:
            future: Future[list[Any]] = Future()
            future.set_result(work(batch))
            return future

        yield submit


class Processes(Executor):
    """Worker processes on this machine. Neither way of starting them needs a `__main__` guard.

    On Linux they are forked, and so begin with every import and all compiled code in place.
    Elsewhere that is unsafe or impossible, and loky starts fresh interpreters.
    """

    backlog = 2

    def __init__(self, workers: int, *, fork: bool = sys.platform == "linux") -> None:
        self.workers = workers
        self._fork = fork

    @contextlib.contextmanager
    def start(self, work: Work, most_workers: int) -> Iterator[Submit]:
        pool: Any = self._pool(work, min(self.workers, most_workers))
        watcher = threading.Thread(target=_end_together, args=(pool,), daemon=True)
        try:
            with _interrupt_deferred(), warnings.catch_warnings():
                # Python warns of a fork beside any thread. Ours are the progress bar's, whose
                # streams the workers drop, and BLAS's, which prepares for a fork itself.
                warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
                pool.submit(int)  # the first task starts the workers
                watcher.start()
            yield partial(pool.submit, _do)
        finally:
            # An orderly shutdown would wait for runs under way, which can take minutes.
            for process in list(pool._processes.values()):
                process.terminate()
            if watcher.is_alive():
                watcher.join()
            pool.shutdown()

    def _pool(self, work: Work, workers: int) -> ProcessPoolExecutor:
        if self._fork:
            context = multiprocessing.get_context("fork")
            return ProcessPoolExecutor(workers, context, _begin, (lambda: work, os.getpid()))
        load = partial(cloudpickle.loads, pack(work))
        return loky.ProcessPoolExecutor(workers, initializer=_begin, initargs=(load, os.getpid()))


def _end_together(pool: Any) -> None:
    """When one worker ends, end the rest, and close the pipe that they send results through.

    Otherwise the pool would wait for ever on the rest of a result whose sender has died.
    """
    processes = list(pool._processes.values())
    if processes:
        multiprocessing.connection.wait([process.sentinel for process in processes])
    for process in processes:
        process.terminate()
    pool._result_queue._writer.close()


@contextlib.contextmanager
def open_executor(workers: int | None = None, cluster: str | None = None) -> Iterator[Executor]:
    """The Dask scheduler at `cluster`, or else `workers` processes here: by default one a core."""
    if cluster is not None:
        if workers is not None:
            raise InputError("A cluster brings its own workers. Give workers or cluster, not both.")
        with contextlib.closing(_connect(cluster)) as executor:
            yield executor
        return
    workers = loky.cpu_count() if workers is None else workers
    if not 1 <= workers <= MOST_WORKERS:
        raise InputError(f"workers is {workers}. Give a number from 1 to {MOST_WORKERS:,}.")
    yield Processes(workers) if workers > 1 else Executor()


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


def _connect(address: str) -> Any:
    try:
        from simsocial.studies.running.cluster import Cluster
    except ModuleNotFoundError as error:
        raise InputError(
            f"A cluster needs Dask ({error}). Install simsocial with its extra: simsocial[cluster]."
        ) from None
    return Cluster(address)


_work: Work
"""In a worker process, what it does with a batch."""


def _begin(load: Callable[[], Work], parent: int) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, but the parent decides
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = sys.__stderr__  # what users' code prints must not mix with results
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    _work = load()
    gc.freeze()  # a search for garbage would copy every page that we share with the parent
    threadpoolctl.threadpool_limits(1)  # the workers already fill the cores


def _die_with(parent: int) -> None:
    """End this process when its parent has gone, since a killed parent cannot see to that."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(1)


def _do(batch: list[Any]) -> list[Any]:
    return _work(batch)
