"""Reading threads from whatever holds them."""

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.threads.forest import Forest
from simsocial.threads.reading import stack_exchange
from simsocial.threads.reading.building import with_remarks
from simsocial.threads.reading.comment_tables import read_table
from simsocial.threads.reading.joining import join
from simsocial.threads.reading.links import Parentless
from simsocial.threads.reading.mail import is_mail, read_mail
from simsocial.threads.reading.matlab import read_matlab
from simsocial.threads.reading.nested import read_nested
from simsocial.threads.reading.recognising import sites_of
from simsocial.threads.reading.site import Site
from simsocial.threads.reading.thread_files import lists_parents, read_parent_lists
from simsocial.words import percent

ANONYMOUS = ("[deleted]", "[removed]", "[unknown]", "deleted", "anonymous", "anonymous coward")
"""Names that stand for many people, in any letter case."""

_IN_FOLDERS = ("comments.parquet", "comments.csv", "utterances.jsonl")
_NOT_DATA = re.compile(
    r"\..*|__MACOSX|thumbs\.db|desktop\.ini|(readme|licen[cs]e)\b.*|.*\.md", re.I
)
_EMPTY = (b"", b"null", b"[]", b"{}")
_TABLES, _LISTS, _MAIL, _MATLAB = "tables", "lists of parents", "mail", "MATLAB files"


def read(
    source: Any,
    columns: Mapping[str, str | int] | None = None,
    *,
    anonymous: Iterable[str | int] | None = None,
    parentless: Parentless | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Forest:
    """Read threads. What was dropped, assumed or found missing is in the result's `reading`.

    `source` is a file, a folder or a list of them, a DataFrame, or a run. A file is a table of
    comments, a site's JSON, mail or MATLAB's parent vectors. Its text is in `encoding`, or UTF-8.
    `columns` names any whose header or key is unusual: comment_id, parent_id, thread_id, time,
    author, group, type, and in nested JSON replies. `anonymous` lists accounts that many people
    share, besides the usual names; without it, an account that wrote over a quarter of a large
    forum is taken for one.
    `parentless` says whether rows without a parent are "stories" or top-level "comments", where
    the table leaves that open. A thread has one story: later such rows in it are replies to that.
    """
    if isinstance(source, Forest):
        return source
    if hasattr(source, "stories") and not isinstance(source, pd.DataFrame):
        source = source.comments
    if isinstance(source, pd.DataFrame):
        forest = read_table(source, columns, parentless, progress)
    else:
        forest = _read_files(source, columns or {}, parentless, encoding, progress)
    return _without_shared_accounts(forest, anonymous)


def files_in(source: Any) -> list[Path]:
    """The files that one path or several stand for."""
    return [file for path in _paths(source) for file in (_files_of(path) or [path])]


def _paths(source: Any) -> list[Path]:
    """The files, and the folders of threads. Of a run or a corpus, only the table of comments."""
    paths = [Path(source)] if isinstance(source, str | os.PathLike) else list(map(Path, source))
    if not paths:
        raise InputError("No file of comments was named.")
    return [next(filter(Path.is_file, map(p.joinpath, _IN_FOLDERS)), p) for p in paths]


def _files_of(folder: Path) -> list[Path]:
    """The data in a folder and those within it, but for stored results. None if it is a file."""
    if not folder.is_dir():
        return []
    files = []
    for inner, folders, names in os.walk(folder):
        if "manifest.json" in names:
            folders[:] = names[:] = []
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        files += [Path(inner, name) for name in names if not _NOT_DATA.fullmatch(name)]
    if not files and (folder / "manifest.json").exists():
        raise InputError(
            f"{folder} is a stored result without {' or '.join(_IN_FOLDERS[:2])}. Name a run that "
            "recorded its comments, or the files of comments."
        )
    if not files:
        raise InputError(f"{folder} is a folder with no file of data. Name the files of comments.")
    return sorted(files)


def _read_files(
    source: Any,
    names: Mapping[str, str | int],
    parentless: Parentless | None,
    encoding: str | None,
    progress: Progress,
) -> Forest:
    paths = _paths(source)
    in_folder = any(map(Path.is_dir, paths))
    files = [tables.File(path, encoding) for path in files_in(paths)]
    filled = [file for file in files if not in_folder or file.start.strip() not in _EMPTY] or files
    kinds = _by_kind(filled, names)
    if _MATLAB in kinds and len(kinds) > 1:
        raise InputError("MATLAB files and tables cannot be read together. Read each kind apart.")

    def read_kind(kind: Site | str, some: list[tables.File]) -> Forest:
        if isinstance(kind, Site):
            return read_nested(some, kind, names, parentless, progress)
        if kind == _MATLAB:
            return read_matlab([file.path for file in some])
        if kind == _MAIL:
            return read_mail(some, progress)
        if kind == _LISTS:
            return read_parent_lists(some, progress)
        if not names and any(map(stack_exchange.holds_comments, some)):
            both = stack_exchange.posts_with_comments(some, progress)
            return read_table(both, None, None, progress)
        return read_table(some, names, parentless, progress, in_folder)

    forest = join({getattr(k, "name", str(k)): read_kind(k, some) for k, some in kinds.items()})
    assert forest.reading is not None
    empty = forest.reading.empty_threads + len(files) - len(filled)
    return with_remarks(forest, empty_threads=empty)


def _by_kind(
    files: list[tables.File], names: Mapping[str, str | int]
) -> dict[Site | str, list[tables.File]]:
    """The files that each reader is to read together, since a thread may span them."""
    kinds: dict[Site | str, list[tables.File]] = {}
    sites = iter(sites_of([file for file in files if file.format == "json"], names))
    for file in files:
        kind: Site | str = _TABLES
        if file.format == "json":
            kind = site if isinstance(site := next(sites), Site) else _TABLES
        elif file.format == "matlab" or ".mat" in map(str.lower, file.path.suffixes[-2:]):
            kind = _MATLAB
        elif is_mail(file):
            kind = _MAIL
        elif not names and lists_parents(file):
            kind = _LISTS
        elif file.format not in ("text", "parquet", "xlsx"):
            raise tables.wrong_format(file.name, file.format, "a file of threads")
        kinds.setdefault(kind, []).append(file)
    return kinds


def _without_shared_accounts(forest: Forest, given: Iterable[str | int] | None) -> Forest:
    if forest.authors is None:
        return forest
    names = pd.Series(forest.author_ids).astype(str)
    listed = [given] if isinstance(given, str | int) else list(given or ())
    shared = names.str.casefold().isin(
        [*ANONYMOUS, *(normalize("NFC", str(name)).casefold() for name in listed)]
    )
    shared, remarks = shared.to_numpy(copy=True), []
    written = np.bincount(forest.authors + 1, minlength=len(names) + 1)[1:]
    if given is None and np.count_nonzero(written) >= 100:
        for account in np.flatnonzero(~shared & (written > forest.comments / 4)):
            shared[account] = True
            remarks.append(
                f"Account {names[account]} wrote {percent(written[account] / forest.comments)} of "
                "the comments, so it was taken to be shared. To decide yourself, use --anonymous."
            )
    authors = np.where(np.append(shared, True)[forest.authors], np.int32(-1), forest.authors)
    unnamed = int((authors < 0).sum())
    return with_remarks(dataclasses.replace(forest, authors=authors), *remarks, anonymous=unnamed)
