"""Starting the explorer, and stopping it."""

import atexit
import contextlib
import errno
import functools
import importlib.util
import os
import secrets
import shutil
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from simsocial.errors import InputError
from simsocial.explorer import work
from simsocial.explorer.jobs import Jobs
from simsocial.explorer.opening import Source, open_source, with_bundled
from simsocial.explorer.state import LONGEST_ADDRESS, State
from simsocial.explorer.views.rendering import load_templates
from simsocial.progress import Progress, silent
from simsocial.running.runner import open_executor

PORT = 8642
"""The same each time, unless it is taken, so that a bookmark outlives a restart."""

_EXTRA = ("starlette", "uvicorn", "websockets")
_LONGEST_MESSAGE = 1_000_000


class Explorer:
    """The explorer, served from a thread until `close`, or the end of a `with` block.

    `scenario` is a bundled name, a scenario or an experiment file, a fitted site or any stored
    result, or what `load_scenario` takes. `overrides` are scenario keys for every design. A `port`
    of 0 is any free one. `allow_code` lets the scenario, and never the page, import Python code.
    """

    def __init__(
        self,
        scenario: Source = "digg-2006",
        overrides: Mapping[str, Any] | None = None,
        *,
        port: int | None = None,
        workers: int | None = None,
        allow_code: bool = False,
        progress: Progress = silent,
    ) -> None:
        if missing := [name for name in _EXTRA if not importlib.util.find_spec(name)]:
            raise InputError(
                f"The explorer needs {missing[0]}. Install simsocial with its extra: "
                "simsocial[explore]. In a clone, `make explore` does that."
            )
        import uvicorn

        from simsocial.explorer.app import make_app
        from simsocial.explorer.origins import LOOPBACK

        opening = open_source(scenario, overrides)
        State.of(opening, opening.entries)  # which refuses more than an address can hold
        with open_executor(workers):  # which refuses a bad number
            pass
        with contextlib.ExitStack() as closing:
            listening = closing.enter_context(_listen(LOOPBACK, port))
            port = listening.getsockname()[1]
            self.address = f"http://{LOOPBACK}:{port}/"
            """Where to point a browser."""
            folder = Path(tempfile.gettempdir(), f"simsocial-{secrets.token_hex(8)}")
            setup = work.Setup(folder / "runs.sqlite", workers, allow_code)
            progress("Compiling the simulator, or loading it", 0, 1)
            load_templates()
            work.rehearse(setup, opening.experiment)
            openings = with_bundled(opening)

            self._thread: threading.Thread | None = None
            closing.callback(self._join)  # last, as it takes longer than Ctrl-C may allow
            folder.mkdir(0o700)
            closing.callback(shutil.rmtree, folder, ignore_errors=True)
            jobs = closing.enter_context(contextlib.closing(Jobs()))
            config = uvicorn.Config(
                make_app(openings, jobs, setup, port),
                ws="websockets-sansio",
                ws_max_size=_LONGEST_MESSAGE,
                ws_per_message_deflate=False,
                h11_max_incomplete_event_size=3 * LONGEST_ADDRESS,
                loop="asyncio",
                lifespan="off",
                proxy_headers=False,
                log_config=None,
                timeout_graceful_shutdown=1,
            )
            self._server = uvicorn.Server(config)
            serve = functools.partial(self._server.run, [listening])
            self._thread = threading.Thread(target=serve, name="simsocial explorer", daemon=True)
            self._thread.start()
            self._closing = closing.pop_all()
        atexit.register(self.close)

    def wait(self) -> None:
        """Serve until Ctrl-C, which is raised as usual."""
        while self._thread and self._thread.is_alive():
            time.sleep(0.2)

    def close(self) -> None:
        """End the workers, delete the runs that were kept, and free the port."""
        atexit.unregister(self.close)
        self._closing.close()

    def _join(self) -> None:
        if self._thread:
            self._server.should_exit = True
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Explorer at {self.address}>"


def explore(
    scenario: Source = "digg-2006",
    overrides: Mapping[str, Any] | None = None,
    *,
    browser: bool = True,
    **options: Any,
) -> None:
    """Print the explorer's address, open it in a browser, and serve until Ctrl-C.

    The `options` are those of `simsocial.explorer.Explorer`, which serves without waiting.
    """
    with (
        Explorer(scenario, overrides, **options) as explorer,
        contextlib.suppress(KeyboardInterrupt),
    ):
        serve(explorer, browser)


def serve(explorer: Explorer, browser: bool) -> None:
    """Say where an explorer is, and wait."""
    print(f"The explorer is at {explorer.address}  (Ctrl-C stops it)", flush=True)
    if browser:
        webbrowser.open(explorer.address)
    explorer.wait()


def _listen(host: str, port: int | None) -> socket.socket:
    if port is not None and not 0 <= port < 2**16:
        raise InputError(f"The port is {port}. Give a number from 1 to 65535, or 0 for any.")
    try:
        return socket.create_server((host, PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((host, 0))
        cause = os.strerror(error.errno or errno.EIO)
        raise InputError(
            f"The port {port or PORT} cannot be used: {cause}. Give another."
        ) from None
