"""The kernel's records and logs as tables, with users under their own ids."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial.networks import Network
from simsocial.scenario import Scenario
from simsocial.site.kernel.comments import measure_threads
from simsocial.site.kernel.logs import Columns
from simsocial.site.kernel.state import PAGES, SUBMIT, State

_VIA = pd.CategoricalDtype(PAGES)
_LOG_COLUMNS = ("time", "story", "comment", "parent", "user", "via", "by_fan", "new_fans")


def _own_ids(network: Network, rows: NDArray) -> Any:
    return rows if network.ids is None else pd.Series(network.ids).array.take(rows)


def stories_table(state: State, scenario: Scenario, network: Network) -> pd.DataFrame:
    """A row for each story submitted so far."""
    measure_threads(state, state.first_open, state.submitted)
    stories = state.stories[: state.submitted]

    def columns(dtype: type, *names: str) -> Columns:
        return {name: stories[name].astype(dtype) for name in names}

    time, via = scenario.time, stories["votes_via"]
    submitted = stories["submitted_at"].copy()
    table = {
        "story": np.arange(len(stories)),
        "submitter": _own_ids(network, stories["submitter"].astype(np.int64)),
        "submitted_at": submitted,
        **columns(float, "interest"),
        **columns(np.int64, "submitter_fans"),
        **columns(float, "promoted_at"),
        **columns(np.int64, "views", "votes", "comments"),
        "in_cohort": (submitted >= time.warmup) & (submitted < time.warmup + time.duration),
        "planted": stories["occasion"] < 0,
        **columns(float, "fan_interest"),
        **{f"votes_{p}": via[:, i].astype(np.int64) for i, p in enumerate(PAGES) if i != SUBMIT},
        **columns(np.int64, "votes_by_fans", "thread_depth", "thread_width", "commenters"),
    }
    return pd.DataFrame(table, copy=False)


def log_table(columns: Columns, network: Network, copy: bool) -> pd.DataFrame:
    """Rows of the log of votes or of comments."""
    table: dict[str, Any] = {name: columns[name] for name in _LOG_COLUMNS if name in columns}
    table["user"] = _own_ids(network, table["user"])
    if "via" in table:
        table["via"] = pd.Categorical.from_codes(table["via"], dtype=_VIA, validate=False)
    return pd.DataFrame(table, copy=copy)
