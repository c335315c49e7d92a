"""The executor that computes on a Dask cluster, whose workers need share no disk with us."""

import contextlib
import functools
import logging
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
import distributed
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError
from distributed.utils import silence_logging_cmgr

from simsocial.errors import InputError
from simsocial.studies.running.executors import Executor, Submit, Work
from simsocial.studies.running.fingerprints import engine_fingerprint
from simsocial.studies.running.own_code import pack

CONNECT_SECONDS = 10


class Cluster(Executor):
    """A connection to a running scheduler. Workers may join and leave while a study runs."""

    backlog = 3
    lost = (distributed.KilledWorker,)  # Dask itself retries a lost worker's batches a few times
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

    @property
    def workers(self) -> int:  # type: ignore[override]
        if time.monotonic() > self._counted_at + 1:
            self._count = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
        return self._count

    @contextlib.contextmanager
    def start(self, work: Work, most_workers: int) -> Iterator[Submit]:
        parcel = _Parcel(pack(work))
        try:
            self._client.register_plugin(parcel)
        except ImportError as error:
            raise InputError(f"A worker of the cluster lacks simsocial: {error}") from None
        pool = self._client.get_executor(pure=False)
        try:
            yield functools.partial(pool.submit, _simulate, parcel.name)
        except (CancelledError, CommClosedError, ClosedClientError):
            raise InputError(
                "The cluster dropped this study's runs, as it does when its scheduler stops. "
                "Once it is back, the same command resumes."
            ) from None
        finally:
            if self._client.status == "running":
                pool.shutdown(wait=False)
                self._client.unregister_worker_plugin(parcel.name)

    def close(self) -> None:
        with silence_logging_cmgr(logging.CRITICAL):  # it logs a traceback if the scheduler is gone
            self._client.close()


class _Parcel(distributed.WorkerPlugin):
    """The work, which Dask hands once to each worker, and to any that joins or restarts later."""

    def __init__(self, packed: bytes) -> None:
        self.name = f"simsocial-{uuid.uuid4()}"
        self.packed = packed
        self.engine = engine_fingerprint()

    @functools.cached_property
    def work(self) -> Work:
        if self.engine != engine_fingerprint():
            raise InputError(
                "A worker of the cluster has another version of simsocial or NumPy, and would "
                "give other numbers. Install the same versions there, and restart the workers."
            )
        return cloudpickle.loads(self.packed)


def _simulate(parcel: str, batch: list[Any]) -> list[Any]:
    plugin: Any = distributed.get_worker().plugins[parcel]
    return plugin.work(batch)
