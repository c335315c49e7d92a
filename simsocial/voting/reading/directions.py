"""Which rows of a log are upvotes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial import tables, words
from simsocial.errors import InputError
from simsocial.tables import Column
from simsocial.voting.reading.columns import note

_NAMES = ("vote", "dir", "vote_type", "vote_type_id", "vote_direction", "vote_value", "value")
COLUMNS = {
    "direction": Column(
        "text", (*_NAMES, "upvote", "is_upvote", "upvoted", "sign", "polarity"), required=False
    ),
    "downvote": Column("text", ("is_downvote", "downvoted"), required=False),
    # These names are as often those of something else, so they count only if they hold directions.
    "action": Column("text", ("event", "event_type", "reaction", "type", "kind"), required=False),
}

YES, NO = {"true", "t", "1", "yes", "y"}, {"false", "f", "0", "no", "n"}
_UP = {"up", "upvote", "upvoted", "upmod", "voteup", "like", "liked", "digg", "+"}
_DOWN = {"down", "downvote", "downvoted", "downmod", "votedown", "dislike", "disliked", "bury", "-"}
_DOWN |= {"-1", "\u22121"}
_WITHDRAWN = {"unvote", "unlike", "undo"}
_MOST_LISTED = 12


def plain(values: Iterable[Any]) -> pd.Series:
    """Values as they are compared: `Up_Vote` is `upvote`, and `+1.0` is `1`."""
    text = pd.Series(values, dtype="string").fillna("").str.casefold()
    return text.str.replace(r"[\s_]|(?<=[a-z])-(?=[a-z])|^\+(?=\d)|\.0*$", "", regex=True)


def are_upvotes(
    table: tables.Table, named: Mapping[str, Any], upvotes: Iterable[Any] | None, notes: list[str]
) -> NDArray[np.bool_]:
    """Whether each row is an upvote: one of `upvotes`, or else a usual way of writing that."""
    column = _column(table, named, upvotes is not None)
    if column is None:
        if upvotes is not None:
            raise InputError(
                f"{table.name}: upvotes are named, but no column of directions is found. "
                "Name it, with --column direction=NAME."
            )
        return np.ones(len(table), bool)
    codes, written = pd.factorize(pd.Series(table[column], dtype="string").fillna(""))
    values, header = plain(written), table.headers[column]
    up, other = (NO, YES) if column == "downvote" else (YES | _UP, NO | _DOWN | _WITHDRAWN)
    if upvotes is not None:
        up = set(plain(map(str, [upvotes] if isinstance(upvotes, str | int) else upvotes)))
    elif (unknown := ~values.isin(up | other).to_numpy(bool)).any():
        raise InputError(
            f"{table.where(int(unknown[codes].argmax()))}: {header!r} holds directions that are "
            f"not known: {_listed(written[unknown])}. Name each value that means an upvote, as in "
            "--upvote VALUE, or upvotes=[...] in Python. Rows with any other are left out."
        )
    wanted = values.isin(up).to_numpy(bool)
    if not wanted.any():
        raise InputError(
            f"{table.name}: no row is an upvote, since {header!r} holds only {_listed(written)}. "
            "Name the value that means one, with --upvote VALUE."
        )
    kept = wanted[codes]
    if upvotes is None and values[~wanted].isin(_DOWN).all():
        note(notes, "Dropped {} against a story.", (~kept).sum(), "vote")
    elif not kept.all():
        rows = words.count(int((~kept).sum()), "row")
        notes.append(f"Dropped {rows} whose {header!r} is {_listed(written[~wanted], 'or')}.")
    return kept


def _column(table: tables.Table, named: Mapping[str, Any], listed: bool) -> str | None:
    """The column that holds directions, if one does."""
    for name in ("direction", "downvote"):
        if name in table:
            return name
    if "action" in table:
        values = plain(table["action"].unique().to_pylist())
        if listed or "action" in named or values.isin(_UP | _DOWN | _WITHDRAWN).any():
            return "action"
    # A log's score is the story's own, unless it is what each vote adds.
    if "score" in table and np.isin(table["score"], (-1, 0, 1)).all():
        return "score"
    return None


def _listed(values: pd.Index, last: str = "and") -> str:
    shown = [f"{value!r:.30}" if value else "a blank" for value in values[:_MOST_LISTED]]
    more = len(values) - _MOST_LISTED
    return words.listing(shown + [f"{more:,} more"] * (more > 0), last)
