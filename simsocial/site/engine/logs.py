"""The logs of votes and comments."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial import buffers
from simsocial.jit import inline
from simsocial.site.engine.pools import enlarged
from simsocial.structs import Struct, make_room

Columns = dict[str, NDArray]
Drain = Callable[[Columns], None] | None
LOG_ADVICE = "Shorten time.duration, or stream the logs to disk or leave them out (--logs)."


class Log(Struct):
    """Rows in order of time. Each array that a subclass declares is a column too."""

    length: int
    forgotten: int  # the rows before row 0, which have gone to the drain
    time: Annotated[NDArray, np.float64]
    story: Annotated[NDArray, np.int32]
    user: Annotated[NDArray, np.int32]

    def __init__(self, size: int, drain: Drain, memory: float) -> None:
        """With a `drain`, a full log passes it all but the rows of the last `memory` hours."""
        kinds = {name: kind for name, (_, kind) in self._fields.items()}
        types = {name: kind.dtype for name, kind in kinds.items() if hasattr(kind, "dtype")}
        super().__init__(**{name: buffers.empty(size, str(kind)) for name, kind in types.items()})
        self._names, self._drain, self._memory = list(types), drain, memory

    def widened(self, kind: type["Log"], memory: float) -> "Log":
        """An empty log of a subclass, to take this one's place before its first row."""
        return kind(len(self.time), self._drain, memory)

    def columns(self, rows: int | None = None) -> Columns:
        """The first `rows` rows that the log holds, or all."""
        return {name: getattr(self, name)[: self.length][:rows] for name in self._names}

    def grow(self, needed: int) -> None:
        if self._drain:
            times = self.time[: self.length]
            self.forget(int(np.searchsorted(times, times[-1] - self._memory)))
        if 2 * self.length > len(self.time):
            for name, column in self.columns().items():
                setattr(self, name, enlarged(column, 2 * self.length, self.length, LOG_ADVICE))

    def forget(self, rows: int) -> None:
        """Pass the first `rows` rows to the drain, if there is one."""
        if self._drain and rows:
            self._drain(self.columns(rows))
            for column in self.columns().values():
                column[: self.length - rows] = column[rows:]
            self.length -= rows
            self.forgotten += rows


class VoteLog(Log):
    via: Annotated[NDArray, np.int8]
    by_fan: Annotated[NDArray, np.bool_]
    new_fans: Annotated[NDArray, np.int32]


class CommentLog(Log):
    comment: Annotated[NDArray, np.int32]
    parent: Annotated[NDArray, np.int32]


@inline
def add_row(log: Log, time: float, story: int, user: int) -> int:
    """Add a row, whose other columns the caller fills, and say which it is."""
    if log.length == len(log.time):
        make_room(log, log.length + 1)
    row = log.length
    log.time[row], log.story[row], log.user[row] = time, story, user
    log.length = row + 1
    return row
