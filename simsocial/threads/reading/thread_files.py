"""Tables with a file for each thread, in which the file or the row stands for an id."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables import Column
from simsocial.tables.columns import normalized
from simsocial.threads.forest import Forest
from simsocial.threads.reading.assembly import Reading
from simsocial.threads.reading.identifiers import NO_PARENT, is_text
from simsocial.threads.reading.links import Parentless

_BY_ROW = {
    "parent": Column("number", ("parent_id",), whole=True),
    "depth": Column("number", whole=True),
    "author": Column("id", ("user",), required=False),
    "parent_author": Column("id", ("parents_author", "parent_user"), required=False),
}
_HEADERS = {normalized(name) for key, each in _BY_ROW.items() for name in (key, *each.usual)}
_FIRST_ROW = re.compile(r'\s*"?0(\.0)?"?\s*[,;|\s]\s*"?1(\.0)?"?([,;|\s]|$)')  # parent 0, depth 1
_ROW_IS_ID = (
    "Took each file for a thread, and its rows for comments 1, 2, 3 and so on in order of writing."
)
_FILE_IS_THREAD = {
    "stories": "Took each file for a thread, and its row without a parent for the story. If that "
    "is a comment, give --parentless comments.",
    "comments": "Took each file for a thread, and its rows without a parent for top-level "
    "comments. If they are stories, give --parentless stories.",
}


def names_of(files: Sequence[tables.File]) -> list[str]:
    """The ids of the threads that some files hold."""
    stems = [file.path.name.split(".")[0] for file in files]
    return stems if len(set(stems)) == len(stems) else [file.name for file in files]


def lists_parents(file: tables.File) -> bool:
    """Whether a table has no ids, but only each comment's parent and depth, and perhaps authors."""
    start = file.start[:1000].decode(file.encoding or "utf-8", "replace").lstrip("\ufeff")
    lines = [line for line in start.splitlines() if line.strip(" ,;\t") and line[0] != "#"][:5]
    rows = [[normalized(cell) for cell in re.split(r"[,;\t|]", line)] for line in lines]
    has_header = any("depth" in row and row[1:] and {*row} <= {*_HEADERS, ""} for row in rows)
    return file.format == "text" and bool(has_header or (lines and _FIRST_ROW.match(lines[0])))


def read_parent_lists(files: Sequence[tables.File], progress: Progress) -> Forest:
    """Threads whose rows give the row that they answer, or 0, and a depth that confirms it."""
    header = tables.headers(files[0])
    names = dict(zip(_BY_ROW, range(1, len(header) + 1), strict=False))
    table = tables.read(files, _BY_ROW, names if header[0] == "column 1" else {}, progress=progress)
    sizes = np.array(table.sizes)
    draft, parents, depths = Forest(sizes, table["parent"]), table["parent"], table["depth"]
    numbers = draft.numbers
    valid = (parents >= 0) & (parents < numbers) & (parents % 1 == 0)
    above = np.arange(len(table)) - numbers + np.where(valid, parents, 0).astype(np.int64)
    valid &= depths == np.where(parents == 0, 0, depths[above]) + 1
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"{table.where(row)}: the table has no ids, so its rows were taken for comments 1, 2 "
            f"and so on, each with its parent and depth. But comment {numbers[row]} cannot answer "
            f"{parents[row]:g} at depth {depths[row]:g}. Correct it, or if the columns are others, "
            "give their positions: --column comment_id=1 --column parent_id=2."
        )
    authors = author_ids = None
    if "author" in table and "parent_author" in table:
        (own, theirs), author_ids = tables.number_ids(table["author"], table["parent_author"])
        # Under no header, only this shows that the two columns hold authors.
        if header[0] != "column 1" or (own[above] == theirs)[parents > 0].all():
            authors = own
    elif "author" in table and header[0] != "column 1":
        (authors,), author_ids = tables.number_ids(table["author"])
    remarks: tuple[str, ...] = (_ROW_IS_ID,)
    if authors is None and "author" in table:
        remarks += ("Read no authors, since no column 4 always repeats column 3 of the parent.",)
    kept = draft.sizes > 0
    return Forest(
        draft.sizes[kept],
        parents.astype(np.int32),
        authors=None if authors is None else authors.copy(),
        author_ids=author_ids,
        ids=np.array(names_of(files), object)[kept],
        reading=Reading(int(kept.sum()), len(table), int((~kept).sum()), remarks=remarks),
    )


def make_files_threads(
    table: tables.Table, files: Sequence[tables.File], parentless: Parentless | None
) -> tuple[Parentless | None, tuple[str, ...]]:
    """Give a folder's table a column of threads, unless its rows say which thread they are in.

    Returns what the rows without a parent then are, and the remark on it.
    """
    own, parent = table["comment_id"], table["parent_id"]
    marked = is_text(parent) and pc.any(pc.starts_with(parent, "t3_")).as_py()
    if marked or {"thread_id", "type", "post_type_id"} & table.columns.keys() or not len(table):
        return parentless, ()
    (owns, parents), ids = tables.number_ids(own, parent)
    file = np.repeat(np.arange(len(files)), table.sizes)
    is_here = np.isin(file << 32 | parents, file << 32 | owns) & (parents >= 0)
    says_none = np.append(pd.Index(ids).astype(str).isin(NO_PARENT), True)[parents] & ~is_here
    spans = ~is_here & ~says_none & np.isin(parents, owns)
    is_unique = len(np.unique(owns)) == len(np.unique(file << 32 | owns))
    if is_unique and (spans.any() or parentless == "stories"):
        return parentless, ()  # the parts of one table

    tops = np.bincount(file[says_none], minlength=len(files))
    # Where no row is without a parent, the first parent that is not in the file is the story.
    lost = np.flatnonzero(~is_here & (tops[file] == 0))
    lost = lost[np.argsort(table["time"][lost], kind="stable")] if "time" in table else lost
    stories = np.full(len(files), -1)
    stories[file[lost[::-1]]] = parents[lost[::-1]]
    table.columns["parent_id"] = pc.if_else(parents == stories[file], None, parent)
    table.columns["thread_id"] = pa.chunked_array([pa.array(names_of(files)).take(file)])
    if parentless:
        return parentless, ()
    meaning: Parentless = "stories" if (tops[np.unique(file)] == 1).all() else "comments"
    return meaning, (_FILE_IS_THREAD[meaning],)
