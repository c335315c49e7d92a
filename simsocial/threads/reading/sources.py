"""Reading threads from whatever holds them."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.threads.forest import Forest
from simsocial.threads.reading.comment_tables import read_table
from simsocial.threads.reading.links import Parentless
from simsocial.threads.reading.matlab import read_matlab
from simsocial.words import percent

ANONYMOUS = ("[deleted]", "[removed]", "[unknown]", "deleted", "anonymous", "anonymous coward")
"""Names that stand for many people, in any letter case."""

_IN_FOLDERS = ("comments.parquet", "comments.csv", "utterances.jsonl")


def read(
    source: Any,
    columns: Mapping[str, str | int] | None = None,
    *,
    anonymous: Iterable[str | int] | None = None,
    parentless: Parentless | None = None,
    progress: Progress = silent,
) -> Forest:
    """Read threads. What was dropped or assumed is in the result's `reading`.

    `source` is a file or a list of them, a DataFrame, a run, or the folder of a run or a ConvoKit
    corpus. `columns` names any whose header is unusual: comment_id, parent_id, thread_id, time,
    author, group, type. `anonymous` lists accounts that many people share, besides the usual names;
    without it, an account that wrote over a quarter of a large forum is taken for one.
    `parentless` says whether rows without a parent are "stories" or top-level "comments", where
    the table leaves that open. A thread has one story: later such rows in it are replies to that.
    """
    if isinstance(source, Forest):
        return source
    if hasattr(source, "stories") and not isinstance(source, pd.DataFrame):
        source = source.comments
    if isinstance(source, pd.DataFrame):
        return _without_shared_accounts(
            read_table(source, columns, parentless, progress), anonymous
        )
    paths = files_in(source)
    is_matlab = [".mat" in map(str.lower, path.suffixes[-2:]) for path in paths]
    if any(is_matlab) and not all(is_matlab):
        raise InputError("MATLAB files and tables cannot be read together. Read each kind apart.")
    forest = (
        read_matlab(paths) if any(is_matlab) else read_table(paths, columns, parentless, progress)
    )
    return _without_shared_accounts(forest, anonymous)


def files_in(source: Any) -> list[Path]:
    """The files that one path or several stand for."""
    paths = [Path(source)] if isinstance(source, str | os.PathLike) else list(map(Path, source))
    if not paths:
        raise InputError("No file of comments was named.")
    return [_file_in(path) if path.is_dir() else path for path in paths]


def _file_in(folder: Path) -> Path:
    for name in _IN_FOLDERS:
        if (folder / name).is_file():
            return folder / name
    raise InputError(
        f"{folder} is a folder without {' or '.join(_IN_FOLDERS)}. Name the files of comments."
    )


def _without_shared_accounts(forest: Forest, given: Iterable[str | int] | None) -> Forest:
    assert forest.reading is not None
    if forest.authors is None:
        return forest
    names = pd.Series(forest.author_ids).astype(str)
    listed = [given] if isinstance(given, str | int) else list(given or ())
    shared = names.str.casefold().isin(
        [*ANONYMOUS, *(normalize("NFC", str(name)).casefold() for name in listed)]
    )
    shared, remarks = shared.to_numpy(copy=True), forest.reading.remarks
    written = np.bincount(forest.authors + 1, minlength=len(names) + 1)[1:]
    if given is None and np.count_nonzero(written) >= 100:
        for account in np.flatnonzero(~shared & (written > forest.comments / 4)):
            shared[account] = True
            remarks += (
                f"Account {names[account]} wrote {percent(written[account] / forest.comments)} of "
                "the comments, so it was taken to be shared. To decide yourself, use --anonymous.",
            )
    authors = np.where(np.append(shared, True)[forest.authors], np.int32(-1), forest.authors)
    unnamed = int((authors < 0).sum())
    reading = dataclasses.replace(forest.reading, anonymous=unnamed, remarks=remarks)
    return dataclasses.replace(forest, authors=authors, reading=reading)
