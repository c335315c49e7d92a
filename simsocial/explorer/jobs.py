"""Work in a process of its own, which ends when its answer is no longer wanted.

The server then never waits for a simulation, and what a job compiles or allocates goes with it.
On Linux a job is forked, and so begins with the compiled simulator in place.
"""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import AsyncGenerator, Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import cloudpickle
import loky.backend
import psutil

from simsocial.errors import InputError
from simsocial.running.processes import die_with

Tell = Callable[[Any], None]
"""Sends something to the server. None only says that the job is getting on."""

MOST_SILENCE = 60.0  # seconds, which allow for compiling a rule
MOST_BYTES = 3e9  # in any one process
_POLL = 0.01
_GRACE = 1.0  # seconds for a job to save its runs and collect its workers
_ADVICE = "Try a milder value or a shorter time.duration, or use `simsocial experiment`."


class _End(NamedTuple):
    error: str = ""


class Jobs:
    """All the jobs under way, of every tab."""

    def __init__(self, fork: bool = sys.platform == "linux") -> None:
        self._fork = fork
        self._running: set[Any] = set()
        self._lock, self._closed = threading.Lock(), False

    async def run(self, work: Callable[[Tell], None]) -> AsyncGenerator[Any, None]:
        """Call `work(tell)` in a new process, and yield what it tells. Closing this ends it."""
        process, pipe = self._start(work)
        heard = weighed = time.monotonic()
        try:
            while True:
                while not pipe.poll():
                    await asyncio.sleep(_POLL)
                    if (now := time.monotonic()) > weighed + 0.5:
                        weighed = now
                        _check_size(process, now - heard)
                if isinstance(told := _receive(pipe), _End):
                    if told.error:
                        raise InputError(told.error)
                    return
                if told is not None:
                    yield told
                heard = time.monotonic()
        finally:
            with contextlib.suppress(OSError):
                if process.is_alive():
                    os.kill(process.pid, signal.SIGINT)
            pipe.close()
            asyncio.get_running_loop().call_later(_GRACE, self._end, process)

    def close(self) -> None:
        """End every job now, and start no more. It may be called from any thread."""
        with self._lock:
            self._closed = True
        for process in list(self._running):
            self._end(process)

    def _start(self, work: Callable[[Tell], None]) -> tuple[Any, Connection]:
        context: Any = (
            multiprocessing.get_context("fork") if self._fork else loky.backend.get_context("loky")
        )
        ours, theirs = context.Pipe(duplex=False)
        task = work if self._fork else cloudpickle.dumps(work)
        process = context.Process(target=_perform, args=(task, theirs, os.getpid()))
        with self._lock, theirs, warnings.catch_warnings(), _interrupts_held():
            if self._closed:
                raise InputError("The explorer has been stopped.")
            warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
            process.start()
            self._running.add(process)
        return process, ours

    def _end(self, process: Any) -> None:
        with self._lock:
            if process not in self._running:
                return
            self._running.remove(process)
            if process.is_alive():
                for each in _family(process):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        each.kill()
            process.join()


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Keep SIGINT from a new job until it has its own handler.

    With the server's handler, which a fork inherits, cancelling the job would end the server.
    """
    _mask_interrupts(True)
    try:
        yield
    finally:
        _mask_interrupts(False)


def _mask_interrupts(masked: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if masked else signal.SIG_UNBLOCK, [signal.SIGINT])


def _family(process: Any) -> list[psutil.Process]:
    try:
        job = psutil.Process(process.pid)
        return [job, *job.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def _check_size(process: Any, silence: float) -> None:
    if silence > MOST_SILENCE:
        raise InputError(
            f"Too large to explore: a run was stopped after {MOST_SILENCE:g} seconds. {_ADVICE}"
        )
    for each in _family(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            if each.memory_info().rss > MOST_BYTES:
                raise InputError(
                    f"Too large to explore: a run was stopped at {MOST_BYTES / 1e9:g} GB of "
                    f"memory. {_ADVICE}"
                )


def _receive(pipe: Connection) -> Any:
    try:
        return cloudpickle.loads(pipe.recv_bytes())
    except (EOFError, OSError):
        return _End("The simulation died: it was killed, ran out of memory or crashed.")


def _perform(work: Any, pipe: Connection, server: int) -> None:
    """The life of a job. An interrupt unwinds it, so that its finished runs are saved."""

    def tell(news: Any) -> None:
        pipe.send_bytes(cloudpickle.dumps(news))

    def interrupt(number: int, frame: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C and the server both send one
        sys.unraisablehook = lambda unraisable: None
        raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        threading.Thread(target=die_with, args=(server,), daemon=True).start()
        gc.freeze()
        _mask_interrupts(False)
        try:
            (work if callable(work) else cloudpickle.loads(work))(tell)
            end = _End()
        except InputError as error:
            end = _End(str(error))
        except Exception as error:
            if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
                return  # a library has made an error of the interrupt
            traceback.print_exc()
            end = _End(f"The simulation failed: {type(error).__name__}: {error}")
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        tell(end)
