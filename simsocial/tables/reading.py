"""Reading the wanted columns of one table, or of several as one."""

import bisect
import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simsocial import memory
from simsocial.errors import InputError
from simsocial.progress import Progress, silent
from simsocial.tables import cells, dates, formats, identifiers, numerals, workbooks
from simsocial.tables.columns import Column, Places, Wanted
from simsocial.tables.delimited import Delimited
from simsocial.tables.files import File
from simsocial.tables.json_lines import JsonRecords
from simsocial.tables.sources import Frame, Parquet, Source
from simsocial.words import count, listing

if TYPE_CHECKING:
    import pandas as pd

_ADVICE = (
    "Add or change the header, or name the column by header or position: --column {key}=HEADER."
)
_READERS: dict[str, Callable[[File, Wanted], Source]] = {
    "text": Delimited,
    "json": JsonRecords,
    "parquet": Parquet,
    "xlsx": workbooks.table_in,
}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The wanted columns that were found, by name.

    Ids are Arrow arrays, of int64 if each is a plain whole number and otherwise of text. Text is an
    Arrow array too. Numbers and times are NumPy arrays of floats. A blank is null, or NaN.
    """

    columns: dict[str, Any]
    dated: frozenset[str]
    """The columns that held dates, and now hold Unix seconds."""
    _sources: Sequence[Source]
    _ends: Sequence[int]

    def __repr__(self) -> str:
        return f"<Table of {count(len(self), 'row')} with {listing([*self.columns])}>"

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __len__(self) -> int:
        return self._ends[-1]

    @property
    def name(self) -> str:
        """The file, or the first of them."""
        return self._sources[0].name

    @property
    def places(self) -> Places:
        """Where each column stood in that file, counted from 0."""
        return self._sources[0].places

    @property
    def headers(self) -> dict[str, str]:
        """What that file called each column."""
        return {key: self._sources[0].header[place] for key, place in self.places.items()}

    @property
    def sizes(self) -> list[int]:
        """The number of rows from each file."""
        return np.diff([0, *self._ends]).tolist()

    def where(self, row: int) -> str:
        """A row's file and line, for a message. It may read the file again."""
        at = bisect.bisect_right(self._ends, row)
        return self._sources[at].where(int(row) - (self._ends[at - 1] if at else 0))

    def to_frame(self) -> "pd.DataFrame":
        """The columns as a DataFrame. Whole-number ids with blanks stay whole numbers."""
        import pandas as pd

        def exact(values: Any) -> Any:
            if isinstance(values, np.ndarray):
                return values
            gaps = {pa.int64(): pd.Int64Dtype()} if values.null_count else {}
            return values.to_pandas(types_mapper=gaps.get)

        return pd.DataFrame({name: exact(values) for name, values in self.columns.items()})


def read(
    source: "str | Path | File | Iterable[str | Path | File] | pd.DataFrame | Source",
    columns: Mapping[str, Column],
    names: Mapping[str, int | str] | None = None,
    headerless: Sequence[str] = (),
    *,
    any_header: bool = False,
    advice: str = _ADVICE,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Table:
    """Read some columns of a file, of several files one after another, or of a DataFrame.

    `names` gives a column's name in the file, or its position from 1, in place of its usual names.
    `headerless` is the order of the columns in a file that has just those and no header; with
    `any_header`, also under a header of unknown names. `advice` tells the user how to give `names`,
    and may have `{key}` where the column at fault belongs. Text is in `encoding`, by default UTF-8.
    """
    wanted = Wanted(columns, names or {}, headerless, any_header, advice)
    sources = _open_all(source, wanted, encoding)
    found = [key for key in columns if any(key in each.places for each in sources)]
    chunks: dict[str, list[pa.Array]] = {key: [] for key in found}
    ends: list[int] = []
    table, held = Table({}, frozenset(), sources, ends), 0
    for number, each in enumerate(sources):
        ends.append(ends[-1] if ends else 0)
        for batch in each.batches():
            start = ends[-1]
            ends[-1] += (rows := max(map(len, batch.values()), default=0))
            for key in found:
                with _locating_errors(table, key, start):
                    values = batch.get(key, pa.nulls(rows))
                    chunks[key].append(_compact(values, columns[key], each.decimal_commas))
                held += chunks[key][-1].nbytes
            memory.require(2 * held, f"Reading {each.name}", "Split it, and use a part.")
            progress("Reading", number + each.share_read, len(sources))
    dated, commas = set(), any(each.decimal_commas for each in sources)
    for key in found:
        with _locating_errors(table, key, 0):
            table.columns[key], is_dated = _joined(chunks.pop(key), columns[key], commas)
        dated |= {key} if is_dated else set()
    progress("Reading", len(sources), len(sources))
    return dataclasses.replace(table, dated=frozenset(dated))


def headers(source: "str | Path | File | pd.DataFrame", encoding: str | None = None) -> list[str]:
    """The names of a table's columns: `column 1` and so on, if it has no header."""
    return _open_all(source, Wanted({}), encoding)[0].header


def first_lines(file: File, wanted: str) -> list[str]:
    """The start of a table as text, for a reader that looks at what stands above the header.

    A file that holds no table is refused, as not being what is `wanted`.
    """
    _reader(file, wanted)
    if file.format == "xlsx":
        first, *others = workbooks.sheets(file)
        return [] if others else first.head()
    return file.head() if file.format == "text" else []


def _open_all(source: Any, wanted: Wanted, encoding: str | None) -> list[Source]:
    if isinstance(source, Source):
        return [source]
    if hasattr(source, "iloc"):
        return [Frame(source, wanted)]
    paths = [source] if isinstance(source, str | os.PathLike | File) else list(source)
    if not paths:
        raise InputError("no file is given. Name at least one.")
    files = (path if isinstance(path, File) else File(path, encoding) for path in paths)
    return [_reader(file, "a table")(file, wanted) for file in files]


def _reader(file: File, wanted: str) -> Callable[[File, Wanted], Source]:
    if file.format not in _READERS:
        raise formats.wrong_format(file.name, file.format, wanted)
    return _READERS[file.format]


def _compact(values: pa.Array, column: Column, decimal_commas: bool) -> pa.Array:
    """A batch in the least room, so that a large file's text is never all in memory."""
    if column.kind == "id":
        return identifiers.compact(values)
    if column.kind == "text":
        return cells.plain(values).cast(pa.string())
    return (dates if column.kind == "time" else numerals).compact(values, decimal_commas)


def _joined(chunks: list[pa.Array], column: Column, decimal_commas: bool) -> tuple[Any, bool]:
    """The whole column, and whether it held dates."""
    dated = False
    values: Any
    if column.kind == "time":
        values, dated = dates.joined(chunks, decimal_commas)
    elif column.kind == "number":
        values = numerals.joined(chunks, decimal_commas, column.whole)
    else:
        values = identifiers.joined(chunks) if column.kind == "id" else cells.as_text(chunks)
    if column.required and not column.blanks:
        numeric = isinstance(values, np.ndarray)
        blank = pa.array(np.isnan(values)) if numeric else pc.is_null(values)
        what = "blank or NaN" if numeric else "blank"
        cells.refuse(blank, blank, f"the value is {what}. Fill it in, or remove the row.")
    return values, dated


@contextlib.contextmanager
def _locating_errors(table: Table, key: str, first_row: int) -> Iterator[None]:
    """Turn a bad cell into an InputError with its file, line and column."""
    try:
        yield
    except cells.BadCell as bad:
        column = table.headers.get(key) or key
        raise InputError(f"{table.where(first_row + bad.row)}: {column}: {bad}") from None
