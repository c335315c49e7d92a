"""The kernel's records and logs as tables, with users under their own ids."""

import functools
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial.buffers import converted
from simsocial.scenario import Scenario
from simsocial.site import counts
from simsocial.site.engine.logs import Columns
from simsocial.site.rulebook import RULES
from simsocial.site.stories import StoryBook

_FIRST_LOG_COLUMNS = ("time", "story", "comment", "parent", "user")
_FIRST_COLUMNS = (
    *("story", "submitter", "submitted_at", "interest", "submitter_fans", "promoted_at"),
    *("views", "votes", "comments", "in_cohort", "planted", "fan_interest"),
    *("votes_front", "votes_upcoming", "votes_friends", "votes_by_fans"),
    *("thread_depth", "thread_width", "commenters"),
)


def _own_ids(book: StoryBook, rows: NDArray) -> Any:
    ids = book.network.ids
    if ids is None or rows.max(initial=0) >= len(ids):
        return book.ids_of(rows)
    return pd.Series(ids).array.take(rows)


@functools.lru_cache(maxsize=8)
def _categories(*pages: str) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pages)


def _page_names(book: StoryBook, numbers: NDArray) -> pd.Categorical:
    return pd.Categorical.from_codes(numbers, dtype=_categories(*book.pages), validate=False)


def stories_table(book: StoryBook, scenario: Scenario) -> pd.DataFrame:
    """A row for each story submitted so far."""
    state, time = book.state, scenario.time
    stories, numbers = state.stories[: state.submitted], np.arange(state.submitted)

    def columns(dtype: type, *names: str) -> Columns:
        return {name: converted(stories[name], dtype) for name in names}

    def showings(fact: int, page: int = -1) -> NDArray[np.int64]:
        return converted(counts.showings(state, fact, numbers, page), np.int64)

    submitted, pages = stories["submitted_at"], list(enumerate(book.pages))[1:]
    impressions = {f"impressions_{name}": showings(counts.IMPRESSIONS, n) for n, name in pages}
    table = {
        "story": numbers,
        "submitter": _own_ids(book, converted(stories["submitter"], np.int64)),
        "in_cohort": (submitted >= time.warmup) & (submitted < time.warmup + time.duration),
        "planted": stories["occasion"] < 0,
        "views": showings(counts.VIEWS),
        **columns(float, "submitted_at", "interest", "promoted_at", "fan_interest"),
        **columns(np.int64, "submitter_fans", "votes", "comments", "votes_by_fans"),
        **{
            f"votes_{name}": converted(state.pages[n].votes[: len(stories)], np.int64)
            for n, name in pages
        },
        "impressions": sum(impressions.values()),
        **impressions,
    }
    for rule in RULES:
        if rule.state:
            table |= getattr(state, rule.name).columns(state)
    return pd.DataFrame(dict.fromkeys(_FIRST_COLUMNS) | table, copy=False)


def log_table(columns: Columns, book: StoryBook, copy: bool) -> pd.DataFrame:
    """Rows of the log of votes or of comments."""
    table: dict[str, Any] = {n: columns[n] for n in (*_FIRST_LOG_COLUMNS, *columns) if n in columns}
    table["user"] = _own_ids(book, table["user"])
    if "via" in table:
        table["via"] = _page_names(book, table["via"])
    return pd.DataFrame(table, copy=copy)


def rules_tables(book: StoryBook) -> dict[str, pd.DataFrame]:
    """The tables that rules keep of their own, such as snapshots."""
    tables = {}
    for rule in RULES:
        own = getattr(book.state, rule.name).tables(book.state) if rule.state else {}
        for name, columns in own.items():
            if "user" in columns:
                columns["user"] = _own_ids(book, columns["user"])
            if "page" in columns:
                columns["page"] = _page_names(book, columns["page"].astype(np.int8))
            tables[name] = pd.DataFrame(columns, copy=False)
    return tables
