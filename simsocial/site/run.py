"""What a run leaves."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from simsocial.errors import InputError
from simsocial.networks import Network
from simsocial.scenario import Scenario
from simsocial.streams import Seeds

Log: TypeAlias = pd.DataFrame | Path | None


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The tables of one run, and what made them. Times are hours from the start of the warm-up."""

    scenario: Scenario
    seed: int | None
    """None if the run was given its three `seeds` one by one."""
    seeds: Seeds
    engine: str
    network: Network
    stories: pd.DataFrame
    """A row for each story. Its number is its row."""
    logs: dict[str, Log] = field(default_factory=dict)
    """The votes and the comments: each a table, a Parquet file, or None if it was left out."""

    @property
    def has_logs(self) -> bool:
        """Whether `votes` and `comments` were kept."""
        return self.logs.get("votes") is not None

    @cached_property
    def votes(self) -> pd.DataFrame:
        """A row for each vote, in order of time."""
        log = self._log("votes")
        return pd.read_parquet(log) if isinstance(log, Path) else log

    @cached_property
    def comments(self) -> pd.DataFrame:
        """A row for each comment, in order of time."""
        log = self._log("comments")
        return pd.read_parquet(log) if isinstance(log, Path) else log

    @property
    def cohort(self) -> pd.DataFrame:
        """The stories that are measured: those submitted in `time.duration`, after the warm-up."""
        return self.stories[self.stories["in_cohort"]]

    def votes_on(self, stories: Iterable[int]) -> pd.DataFrame:
        """The votes on some stories. Of a log on disk, only those are held in memory."""
        log, wanted = self._log("votes"), pd.Index(list(stories), dtype="int32")
        if not isinstance(log, Path):
            return log[log["story"].isin(wanted)].reset_index(drop=True)
        import pyarrow.parquet as pq

        with pq.ParquetFile(log) as file:
            parts = (file.read_row_group(i).to_pandas() for i in range(file.num_row_groups))
            return pd.concat(
                [part[part["story"].isin(wanted)] for part in parts], ignore_index=True
            )

    def _log(self, name: str) -> pd.DataFrame | Path:
        if (log := self.logs.get(name)) is None:
            raise InputError(f"This run left out its {name}. Run it again with the logs kept.")
        return log

    def __repr__(self) -> str:
        cohort = self.cohort
        return (
            f"<Run of {self.network.users:,} users: {len(cohort):,} stories in the cohort, "
            f"{cohort['promoted_at'].count():,} promoted, with {cohort['votes'].sum():,} votes "
            f"and {cohort['comments'].sum():,} comments>"
        )
