"""Reading a run's logs a part at a time, since a long run's need not fit in memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow.parquet as pq

if TYPE_CHECKING:
    from simsocial.site import Run

_ROWS = 2**18


def log_parts(run: Run, name: str, columns: list[str]) -> Iterator[pd.DataFrame]:
    """Some columns of the `votes` or the `comments`, in order of time."""
    log = run.logs[name]
    if isinstance(log, pd.DataFrame):
        yield from (log.iloc[row : row + _ROWS][columns] for row in range(0, len(log), _ROWS))
    else:
        with pq.ParquetFile(log) as file:
            yield from (batch.to_pandas() for batch in file.iter_batches(_ROWS, columns=columns))


def rows_on(run: Run, name: str, columns: list[str], stories: pd.Series) -> pd.DataFrame:
    """Some columns of a log's rows about some stories, of which there must be at least one."""
    wanted = run.stories["story"].isin(stories).to_numpy()
    parts = log_parts(run, name, ["story", *columns])
    return pd.concat([part[wanted[part["story"].to_numpy()]] for part in parts], ignore_index=True)
