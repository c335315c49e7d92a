"""Working out, from its first lines, how a text table is laid out.

A header taken for data, or data for a header, would give a wrong result that looks right. So each
guess here needs evidence, and a file that offers none is refused.
"""

import csv
import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from simsocial.errors import InputError
from simsocial.tables.cells import NO_VALUE, SPREADSHEET_ERROR
from simsocial.tables.columns import Places, Wanted, normalized
from simsocial.tables.files import LONGEST_ROW
from simsocial.words import listing

_DELIMITERS = "\t;,| "  # the least likely to stand within a cell first
_ROWS_SAMPLED = 1000
_MOST_TITLES = 50
_VALUE = re.compile(r"[-+]?\.?\d[\d.,]*([eE][-+]?\d+)?|\d+[-/.]\d+[-/.]\d+.*")
_WORD = re.compile(r"[^\W\d]|^[-=*_]{3}")
_NUMBERED_NAMES = re.compile(r"(user|node|vertex|name|)(id|)1,\1\2[2]")
_NETWORKX_DATA = re.compile(r" \{.*\}$", re.MULTILINE)

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


class Row(NamedTuple):
    """A row's cells, and the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        """Whether it starts as a comment line does."""
        first = self.cells[0]
        return first.startswith(("#", "%", "//")) and not re.fullmatch(SPREADSHEET_ERROR, first)


@dataclasses.dataclass(frozen=True)
class Dialect:
    """How lines part into cells. A space stands for any run of spaces and tabs."""

    delimiter: str
    quoted: bool = True

    def tidy(self, text: str) -> str:
        """Whole lines, with exactly one delimiter between cells."""
        if self.delimiter != " ":
            return text
        text = text.replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")
        return _NETWORKX_DATA.sub("", text) if "{" in text else text

    def rows(
        self, lines: Iterable[str], first_line: int = 1, strict: bool = False
    ) -> Iterator[Row]:
        """The rows of some lines, slowly, but with their line numbers. Empty lines make none."""
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(
            map(self.tidy, lines), delimiter=self.delimiter, quoting=quoting, strict=strict
        )
        line = first_line
        for cells in reader:
            if cells:
                yield Row(line, [cell.strip() for cell in cells])
            line = first_line + reader.line_num


@dataclasses.dataclass(frozen=True)
class Layout:
    """Where a text table's data starts, and what its columns are."""

    dialect: Dialect
    first_line: int
    header: list[str]
    places: Places
    sample: list[Row]
    named: bool  # whether the header is the file's own


def detect(head: Sequence[str], wanted: Wanted, origin: str) -> Layout:
    """The layout of the file that starts with the lines `head`."""
    candidates = [_split_by(head, delimiter) for delimiter in _DELIMITERS]
    candidates.sort(key=lambda candidate: -_regularity(*candidate))
    if len(wanted.positions()) < len(wanted.missing({})):
        for dialect, rows in candidates:
            # Parted at spaces, `Post Time,User Name` has a usual name, but its rows are ragged.
            if (
                dialect.delimiter == " "
                and _regularity(dialect, rows) < _regularity(*candidates[0]) == 1
            ):
                continue
            if (at := _known_header(rows, wanted)) is not None:
                _check_header(rows, at, wanted, origin)
                return _under_header(dialect, rows[at:], wanted, origin)
    dialect, rows = candidates[0]
    body = [row for row in rows if not row.is_comment]
    if not body:
        raise InputError(f"{origin}: has no rows of data. Check that it is the right file.")
    table = _without_titles(body)
    at = rows.index(table[0])
    if (is_header := _is_header(table, wanted)) is None:
        raise InputError(
            f"{origin}, line {rows[at].line}: {_shown(rows[at])} could be a header or data. If it "
            "is a header, give the columns by those names, and if data, by position. "
            + wanted.advice_for()
        )
    return (_under_header if is_header else _without_header)(dialect, rows[at:], wanted, origin)


def _split_by(head: Sequence[str], delimiter: str) -> tuple[Dialect, list[Row]]:
    dialect = Dialect(delimiter)
    if delimiter == "\t":  # many programs write TSV with no quoting, and quotes as they come
        try:
            list(islice(dialect.rows(head, strict=True), _ROWS_SAMPLED))
        except csv.Error as error:
            cut_by_head = "end of data" in str(error) and len(head) > _ROWS_SAMPLED
            dialect = Dialect(
                delimiter, quoted=cut_by_head or not any("\t" in line for line in head)
            )
    rows = (row for row in dialect.rows(head) if any(row.cells))
    return dialect, list(islice(rows, _ROWS_SAMPLED))


def _width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Of two as common, the later, since titles come first."""
    widths = Counter(len(row.cells) for row in reversed(rows) if not row.is_comment)
    return widths.most_common(1)[0][0] if widths else 0


def _regularity(dialect: Dialect, rows: Sequence[Row]) -> float:
    """How well a delimiter makes a table: less so if most rows still hold a likelier one."""
    width, body = _width(rows), [row for row in rows if not row.is_comment]
    if width < 2:
        return 0
    regular = ["".join(row.cells) for row in body if len(row.cells) == width]
    likelier = _DELIMITERS.partition(dialect.delimiter)[0]
    unsplit = sum(any(mark in text for mark in likelier) for text in regular)
    return len(regular) / len(body) / (2 if unsplit > len(regular) / 2 else 1)


def _known_header(rows: list[Row], wanted: Wanted) -> int | None:
    """The place of the row that names every column needed, and suits the rows below it."""
    plain = 0
    for at, row in enumerate(rows):
        if (plain := plain + (not row.is_comment)) > _MOST_TITLES:
            break
        if wanted.missing(wanted.match(row.cells)):
            continue
        if not row.is_comment:
            return at
        # A comment is the header only if it stands right above rows as wide as itself.
        below = [other for other in rows[at + 1 :] if any(map(normalized, other.cells))]
        if below and not below[0].is_comment and wanted.missing(wanted.match(below[0].cells)):
            if len(row.cells) - 1 == len(below[0].cells) and not normalized(row.cells[0]):
                rows[at] = Row(row.line, row.cells[1:])  # a `#` that stands alone
            if len(rows[at].cells) == len(below[0].cells):
                return at
    return None


def _check_header(rows: Sequence[Row], at: int, wanted: Wanted, origin: str) -> None:
    header = rows[at]
    above = [
        row
        for row in rows[:at]
        if len(row.cells) == len(header.cells) and all(row.cells) and not row.is_comment
    ]
    if len(above) > 3 or any(all(map(_VALUE.fullmatch, row.cells)) for row in above):
        raise InputError(
            f"{origin}, line {header.line}: this looks like the header, but what looks like data "
            f"stands above it, on line {above[0].line}. Move the header up, or remove those lines."
        )


def _without_titles(body: list[Row]) -> list[Row]:
    """The first row that is no title, and those below it that are as wide."""
    width = _width(body)
    first, *others = dropwhile(lambda row: len(row.cells) != width and _is_title(row), body)
    rows = [first, *(row for row in others if len(row.cells) == len(first.cells))]
    # Of the rows of words above numbers, the last is the header, unless a spreadsheet padded it.
    last = next((at for at, row in enumerate(rows[:4]) if _has_value(row)), 0) - 1
    if last >= 0 and _heads_numbers(rows[last:]):
        return rows[last if any(rows[last].cells[1:]) else last + 1 :]
    return rows


def _is_header(rows: Sequence[Row], wanted: Wanted) -> bool | None:
    """Whether the first row is a header, or None if nothing shows it."""
    first = rows[0].cells
    below = [row.cells for row in rows if row.cells != first]
    is_pandas_own = first == ["", *map(str, range(len(first) - 1))]  # for columns with no names
    if is_pandas_own or any(isinstance(name, str) for name in wanted.names.values()):
        return True
    if _has_value(rows[0]):
        stands_out = len(below) > 2 and any(  # as `Nodes: 100` would
            _WORD.search(top) and top.lower() not in NO_VALUE and all(map(str.isdecimal, rest))
            for top, *rest in zip(first, *below, strict=True)
        )
        return None if stands_out and not wanted.names else False
    usual = Wanted(wanted.columns)
    if not usual.missing(known := usual.match(first)) or _heads_numbers(rows):
        return True
    is_alike = (
        bool(below) and len({re.sub(r"\d+", "0", str(row)) for row in (first, below[0])}) == 1
    )
    doubtful = known or _NUMBERED_NAMES.fullmatch(",".join(map(normalized, first)))
    if wanted.names or (not doubtful and (_recurs(rows) or is_alike)):
        return False
    # A header that cannot serve is refused anyway, by a message that says what it lacks.
    return None if wanted.any_header and len(first) == len(wanted.headerless) else True


def _has_value(row: Row) -> bool:
    return any(map(_VALUE.fullmatch, row.cells))


def _heads_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first row stands above a column of numbers, and does not come again."""
    columns = zip(*(row.cells for row in rows[1:]), strict=True)
    numbers = (sum(map(bool, map(_VALUE.fullmatch, cells))) / len(cells) for cells in columns)
    return max(numbers, default=0) >= 0.9 and not _recurs(rows)


def _recurs(rows: Sequence[Row]) -> bool:
    """Whether a cell of the first row comes again in another kind of row."""
    first = rows[0].cells
    return any({*first} & {*row.cells} - {""} for row in rows if row.cells != first)


def _is_title(row: Row) -> bool:
    return any(_WORD.search(cell) and not _VALUE.fullmatch(cell) for cell in row.cells)


def _is_rule(row: Row) -> bool:
    """Whether it is the line that Markdown and database shells draw under a header."""
    return all(re.fullmatch(r"(:?-[-+:]*)?", cell) for cell in row.cells)


def _under_header(dialect: Dialect, rows: list[Row], wanted: Wanted, origin: str) -> Layout:
    top, *below = rows
    header = list(top.cells)
    if top.is_comment and normalized(header[0]):
        header[0] = header[0].lstrip("#%/ ")
    last = below.pop(0) if below and _is_rule(below[0]) else top
    width = _width(below) or len(header)
    if width > len(header):
        wide = [row.cells for row in below if len(row.cells) == width]
        if not any(cell for cells in wide for cell in cells[len(header) :]):
            header += [""] * (width - len(header))  # each row ends with a delimiter
        elif width == len(header) + 1 and [cells[0] for cells in wide[:3]] == ["1", "2", "3"]:
            header.insert(0, "")  # R leaves its column of row numbers without a name
    elif not any(header[width:]):
        del header[width:]
    used = len(header) - next((n for n, name in enumerate(reversed(header)) if name), 0)
    by_position = max(wanted.positions().values(), default=-1) + 1
    places = wanted.locate(header[: max(used, by_position)], f"{origin}, line {top.line}")
    first_line = last.line + 1 + sum(cell.count("\n") for cell in last.cells)
    return Layout(dialect, first_line, header, places, below, named=True)


def _without_header(dialect: Dialect, rows: list[Row], wanted: Wanted, origin: str) -> Layout:
    width = _width(rows)
    filled = max(
        place
        for row in rows
        if len(row.cells) == width and not row.is_comment
        for place, cell in enumerate(row.cells, 1)
        if cell
    )
    places, here = wanted.positions(), f"{origin}, line {rows[0].line}"
    if filled == len(wanted.headerless):
        usual = {key: place for place, key in enumerate(wanted.headerless)}
        places = {key: at for key, at in usual.items() if at not in places.values()} | places
    if max(places.values(), default=0) >= width:
        raise InputError(f"{here}: has only {width} columns. {wanted.advice_for()}")
    if missing := wanted.missing(places):
        raise InputError(
            f"{here}: {_shown(rows[0])} is not a header, so nothing says which of the columns "
            f"hold {listing(missing)}. {wanted.advice_for(missing[0])}"
        )
    header = [f"column {place + 1}" for place in range(width)]
    return Layout(dialect, rows[0].line, header, wanted.distinct(places, here), rows, named=False)


def _shown(row: Row) -> str:
    return f"{', '.join(row.cells)!r:.80}"
