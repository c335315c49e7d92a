"""The runs that a study has finished, saved as they finish so that it can be resumed or extended.

A run is filed under its design's fingerprint and its seed, so it is found again only by a study
that would compute the very same numbers. SQLite keeps the file whole through a kill or a full disk.
"""

import contextlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from simsocial.errors import InputError

Values = NDArray[np.float64]

_TABLE = """CREATE TABLE IF NOT EXISTS runs
    (design TEXT, seed TEXT, numbers BLOB, PRIMARY KEY (design, seed)) WITHOUT ROWID"""


class Journal:
    """A file of finished runs. An `exclusive` one is refused to other commands while it is open."""

    def __init__(self, path: Path, *, exclusive: bool = False) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._explaining():
            self._database = sqlite3.connect(path, timeout=0 if exclusive else 60)
            if exclusive:
                self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._database.executescript(f"BEGIN EXCLUSIVE; {_TABLE}; COMMIT")

    def saved(self, design: str) -> Iterator[tuple[str, Values]]:
        """The seed and the numbers of each finished run of a design."""
        with self._explaining():
            query = "SELECT seed, numbers FROM runs WHERE design = ?"
            for seed, numbers in self._database.execute(query, [design]):
                yield seed, np.frombuffer(zlib.decompress(numbers), "<f8")

    def save(self, runs: Iterable[tuple[str, str, Values]]) -> None:
        """Add some runs, each as its design, seed and numbers. All are on disk on return."""
        rows = (
            (design, seed, zlib.compress(numbers.astype("<f8").tobytes(), 1))
            for design, seed, numbers in runs
        )
        with self._explaining(), self._database:
            self._database.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            mend = {
                "SQLITE_BUSY": "Another command is running a study there. Wait for it to end.",
                "SQLITE_NOTADB": "Delete the file, and its runs will be computed again.",
                "SQLITE_CORRUPT": "Delete the file, and its runs will be computed again.",
            }.get(
                error.sqlite_errorname,
                "Free some space or allow writing there. The same command then resumes.",
            )
            raise InputError(f"{self.path}, where runs are saved: {error}. {mend}") from None
