"""The executor that computes on a Dask cluster, whose workers need share no disk with us."""

import contextlib
import functools
import logging
import time
import uuid
from collections import ChainMap
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError, Future
from typing import Any

import cloudpickle
import distributed
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError
from distributed.utils import silence_logging_cmgr

from simsocial.errors import InputError
from simsocial.running.executors import Executor, WorkerLost
from simsocial.running.fingerprints import engine_fingerprint
from simsocial.running.pickling import Task, pack_shared, pack_task, perform

CONNECT_SECONDS = 10


class Cluster(Executor):
    """A connection to a running scheduler. Workers may join and leave while a study runs."""

    backlog = 3
    local = False

    def __init__(self, address: str) -> None:
        try:
            if not address.strip():  # Dask would start a cluster of its own
                raise ValueError("the address is empty")
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address!r}: {error}. "
                "Give the address that `dask scheduler` prints."
            ) from None
        self._count, self._counted_at = 0, -1.0
        self._pool: Any = None
        self._plugins: dict[str, str] = {}  # the plugin that holds each shared object
        self._keys: dict[int, str] = {}

    @property
    def workers(self) -> int:  # type: ignore[override]
        if time.monotonic() > self._counted_at + 1:
            with _explaining():
                self._count = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
        return self._count

    def prepare(self, shared: Mapping[str, Any], most_workers: int) -> None:
        self._keys = {id(thing): key for key, thing in shared.items()}
        self._pool = self._pool or self._client.get_executor(pure=False)
        if lacking := {key: shared[key] for key in shared.keys() - self._plugins.keys()}:
            plugin = _SharedObjects(pack_shared(lacking))
            try:
                with _explaining():
                    self._client.register_plugin(plugin)
            except ImportError as error:
                raise InputError(
                    f"A worker of the cluster lacks this version of simsocial: {error}"
                ) from None
            self._plugins |= dict.fromkeys(lacking, plugin.name)

    def submit(self, task: Task) -> Future[Any]:
        plugins = list({self._plugins[key] for key in self._keys.values()})
        with _explaining():
            return self._pool.submit(_perform, plugins, pack_task(task, self._keys))

    def result(self, future: Future[Any]) -> Any:
        try:
            with _explaining():
                return future.result()
        except distributed.KilledWorker:  # Dask itself has tried the task a few times
            raise WorkerLost from None

    def release(self) -> None:
        if self._pool and self._client.status == "running":
            self._pool.shutdown(wait=False)
            for name in set(self._plugins.values()):
                self._client.unregister_worker_plugin(name)
        self._pool, self._plugins = None, {}

    def close(self) -> None:
        with silence_logging_cmgr(logging.CRITICAL):  # it logs a traceback if the scheduler is gone
            self._client.close()


@contextlib.contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (CancelledError, CommClosedError, ClosedClientError):
        raise InputError(
            "The cluster dropped this study's runs, as it does when its scheduler stops. "
            "Once it is back, the same command resumes."
        ) from None


class _SharedObjects(distributed.WorkerPlugin):
    """Shared objects, which Dask hands once to each worker, and to any that joins or restarts."""

    def __init__(self, packed: bytes) -> None:
        self.name = f"simsocial-{uuid.uuid4()}"
        self.packed = packed
        self.engine = engine_fingerprint()

    @functools.cached_property
    def shared(self) -> dict[str, Any]:
        if self.engine != engine_fingerprint():
            raise InputError(
                "A worker of the cluster has another version of simsocial or NumPy, and would "
                "give other numbers. Install the same versions there, and restart the workers."
            )
        return cloudpickle.loads(self.packed)


def _perform(names: list[str], task: bytes) -> Any:
    plugins: Any = distributed.get_worker().plugins
    return perform(task, ChainMap(*(plugins[name].shared for name in names)))
