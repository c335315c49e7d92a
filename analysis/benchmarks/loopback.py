"""A real Dask scheduler and worker processes on this machine, for tests and benchmarks."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import distributed

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextlib.contextmanager
def loopback_cluster(workers: int) -> Iterator[str]:
    """Start the processes in an empty folder, and give the scheduler's address."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:

        def start(*arguments: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = _address(Path(folder, "scheduler.json"), scheduler)
        for _ in range(workers):
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address


def _address(file: Path, scheduler: subprocess.Popen[bytes]) -> str:
    while scheduler.poll() is None:
        with contextlib.suppress(FileNotFoundError, ValueError):  # not yet written, or not whole
            return json.loads(file.read_text())["address"]
        time.sleep(0.05)
    raise RuntimeError("The Dask scheduler did not start.")
