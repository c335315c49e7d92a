"""Excel workbooks. A sheet is read as the text table that it would be saved as."""

import csv
import io
import re
import weakref
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

from simsocial import memory
from simsocial.errors import InputError
from simsocial.tables import files
from simsocial.tables.columns import Wanted
from simsocial.tables.delimited import Delimited
from simsocial.words import listing

MOST_EMPTY = 5_000_000
"""The empty cells that a sheet may span, beyond nine for each that is filled."""

_EXACT = 1e15  # Excel keeps 15 digits
_PLACE = re.compile(rb""" r=["']([A-Z]{1,9})(\d{1,12})["'][^<>/]*>""")
_SHARED_USE = re.compile(rb""" t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,12})""")
_OPENED: "weakref.WeakKeyDictionary[files.File, list[Sheet]]" = weakref.WeakKeyDictionary()


class Sheet(files.Text):
    """A sheet as CSV, in which each line has the number of its row."""

    def __init__(self, name: str, cells: Any) -> None:
        self.name, self.cells = name, cells

    def blocks(self, size: int | None = None) -> Generator[str, None, None]:
        rows, done = self.cells.iter_rows(preserve_errors=True), 0
        while part := list(islice(rows, 1 + (size or files.BLOCK) // (20 * self.cells.width))):
            csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(_spelled, part))
            done += len(part)
            self.share_read = done / (self.cells.end[0] + 1)
            yield text.getvalue()


def _spelled(row: list[Any]) -> Iterator[Any]:
    """Cells as text would have them. A number too long to be exact stays a float, to show it."""
    for cell in row:
        if type(cell) is float:
            yield int(cell) if cell.is_integer() and abs(cell) < _EXACT else cell
        elif type(cell) is str:
            yield cell.replace("\r", " ").replace("\n", " ")
        else:
            yield getattr(cell, "value", cell)  # an error such as #N/A, or else a date


def sheets(file: files.File) -> list[Sheet]:
    """The sheets that are neither hidden nor empty.

    pandas.read_excel, which has the same parser, would take a cell with an error for a blank.
    """
    import python_calamine as calamine

    if file in _OPENED:
        return _OPENED[file]
    _refuse_swelling(file)
    try:
        with file.open() as content, calamine.load_workbook(content) as book:
            found = {
                each.name: book.get_sheet_by_name(each.name, load_merged_cells=False)
                for each in book.sheets_metadata
                if each.visible == calamine.SheetVisibleEnum.Visible
            }
    except calamine.CalamineError as error:
        raise InputError(
            f"{file.name}: cannot be read as an Excel workbook ({error}). Save it as CSV."
        ) from None
    if not (filled := {name: cells for name, cells in found.items() if cells.width}):
        raise InputError(f"{file.name}: is empty. Check that it is the right file.")
    _OPENED[file] = [Sheet(f"{file.name}, sheet {name!r}", cells) for name, cells in filled.items()]
    return _OPENED[file]


def _refuse_swelling(file: files.File) -> None:
    """The parser holds a copy of a shared text for each use, and a cell for each empty place."""
    parts = files.members(file)
    shared = b"".join(xml for name, xml in parts.items() if "sharedstrings" in name.lower())
    lengths, size = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si>", shared)))), 0
    for xml in parts.values():
        if places := _PLACE.findall(xml):
            letters, rows = map(set, zip(*places, strict=True))
            width = max(sum((c - 64) * 26**n for n, c in enumerate(each[::-1])) for each in letters)
            if width * (height := max(map(int, rows))) > 10 * len(places) + MOST_EMPTY:
                raise InputError(
                    f"{file.name}: a sheet spans {height:,} rows and {width:,} columns, nearly all "
                    "empty. Delete the cells that stand far from its table."
                )
            size += len(xml) + sum(lengths.get(int(use), 0) for use in _SHARED_USE.findall(xml))
    files.limit_swelling(file.name, file.path.stat().st_size, size)
    memory.require(2 * size, f"Reading {file.name}", "Save it as CSV.")


def table_in(file: files.File, wanted: Wanted) -> Delimited:
    """The only sheet, or else the only one whose header has the wanted columns."""
    found, fitting, faults = sheets(file), [], []
    if len(found) == 1:
        return Delimited(found[0], wanted)
    for sheet in found:
        try:
            table = Delimited(sheet, wanted)
        except InputError as error:
            faults.append(str(error))
            continue
        if table.layout.named and not wanted.missing(wanted.match(table.header)):
            fitting.append(table)
    if len(fitting) == 1:
        return fitting[0]
    names = listing([sheet.name.removeprefix(f"{file.name}, sheet ") for sheet in fitting or found])
    raise InputError(
        f"{file.name}: {'each' if fitting else 'none'} of the sheets {names} has a header with "
        "the columns that are needed. Hide all but the one to read, or save that one as CSV."
        + "".join(f"\n{fault}" for fault in faults[:3] if not fitting)
    )
