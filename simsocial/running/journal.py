"""The runs that a study has finished, saved as they finish so that it can be resumed or extended.

A run is filed under a fingerprint and its seed, so it is found again only by a study that would
compute the very same numbers. SQLite keeps the file whole through a kill or a full disk. Whatever
is damaged in another way is computed again.
"""

import errno
import json
import math
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from simsocial.errors import InputError, notify
from simsocial.running.jobs import Outcome

# A write waits tens of milliseconds for the disk, so those close together are made as one.
_WRITE_SECONDS = 0.5
_TABLE = """CREATE TABLE IF NOT EXISTS outcomes
    (design TEXT, seed TEXT, layout BLOB, numbers BLOB, checksum INT, UNIQUE (design, seed))"""
_COLUMNS = "CAST(seed AS BLOB), CAST(layout AS BLOB), CAST(numbers AS BLOB), checksum"
# What can go wrong with a sound file. Any other error is damage.
_SYSTEM_ERRORS = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    sqlite3.SQLITE_CANTOPEN: errno.EACCES,
    sqlite3.SQLITE_PERM: errno.EACCES,
    sqlite3.SQLITE_READONLY: errno.EACCES,
}


class Journal:
    """A file of finished runs. An `exclusive` one is refused to other commands while it is open.

    With no path, it is a temporary file that lasts until it is closed.
    """

    def __init__(self, path: Path | None = None, *, exclusive: bool = False) -> None:
        self.path, self._exclusive = path, exclusive
        self._database: sqlite3.Connection | None = None
        self._waiting: list[tuple[Any, ...]] = []
        self._written_at = -math.inf
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._use(lambda database: None)

    def recall(self, design: str, seeds: Collection[str], take: Callable[..., None]) -> None:
        """Call `take(seed, outcome)` for each of these runs of a design that has been saved."""

        def read(database: sqlite3.Connection) -> None:
            query = f"SELECT {_COLUMNS} FROM outcomes WHERE design = ?"
            for *parts, checksum in database.execute(query, [design]):
                if None in parts or _checksum(design, *parts) != checksum:
                    self._notify("holds damaged runs, which are computed again")
                elif (seed := parts[0].decode()) in seeds:
                    take(seed, _decode(*parts[1:]))

        if any(row[0] == design for row in self._waiting):
            self._write()
        self._use(read)

    def save(self, runs: Iterable[tuple[str, str, Outcome]]) -> None:
        """Add some runs, each as its design, seed and outcome."""
        for design, seed, outcome in runs:
            parts = _encode(outcome)
            self._waiting.append((design, seed, *parts, _checksum(design, seed.encode(), *parts)))
        if time.monotonic() > self._written_at + _WRITE_SECONDS:
            self._write()

    def close(self) -> None:
        try:
            self._write()
        finally:
            self._disconnect()

    def _write(self) -> None:
        rows, self._waiting = self._waiting, []

        def write(database: sqlite3.Connection) -> None:
            with database:
                database.executemany("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?)", rows)

        if rows:
            self._use(write)
            self._written_at = time.monotonic()

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _use(self, action: Callable[[sqlite3.Connection], None], fresh: bool = False) -> None:
        try:
            action(self._database or self._connect())
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            place = str(self.path or "The temporary file of finished runs")
            if code == sqlite3.SQLITE_BUSY:
                self._disconnect()
                raise InputError(
                    f"{place}: Another command is running a study there. Wait for it to end."
                ) from None
            # A damaged header can claim that the file is not to be written.
            false_claim = code == sqlite3.SQLITE_READONLY and self._writable()
            if (code in _SYSTEM_ERRORS and not false_claim) or fresh or not self.path:
                fix = "Free some space or allow writing there, and the same command resumes"
                number = _SYSTEM_ERRORS.get(code, errno.EIO)
                raise OSError(number, f"{error}. {fix}", place) from None
            self._disconnect()
            self.path.unlink(missing_ok=True)
            self._notify("was damaged, so it is begun afresh and its runs are computed again")
            self._use(action, fresh=True)

    def _writable(self) -> bool:
        places = [self.path, self.path.parent] if self.path else []
        return all(os.access(place, os.W_OK) for place in places)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path or "", timeout=0 if self._exclusive else 60)
        self._database = database
        if self._exclusive:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.executescript(f"BEGIN EXCLUSIVE; {_TABLE}; COMMIT")
        return database

    def _notify(self, what: str) -> None:
        notify(f"{self.path}, where runs are saved, {what}.")


def _checksum(design: str, *parts: bytes) -> int:
    return zlib.crc32(b"\0".join([design.encode(), *parts]))


def _encode(outcome: Outcome) -> tuple[bytes, bytes]:
    """The arrays' names, types and shapes, and their bytes. Unlike pickle, this can run no code."""
    arrays = [("", outcome.metrics), *outcome.observed.items()]
    layout = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays])
    return layout.encode(), zlib.compress(b"".join(array.tobytes() for _, array in arrays), 1)


def _decode(layout: bytes, numbers: bytes) -> Outcome:
    data, arrays, start = zlib.decompress(numbers), [], 0
    for name, kind, shape in json.loads(layout):
        array = np.frombuffer(data, kind, math.prod(shape), start)
        arrays.append((name, array.reshape(shape).copy()))
        start += array.nbytes
    return Outcome(arrays[0][1], dict(arrays[1:]))
