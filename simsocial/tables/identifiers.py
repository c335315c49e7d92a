"""Ids, kept exactly: `007` is not `7`, `NA` is a name, and 19 digits stay 19 digits."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial.tables import cells
from simsocial.tables.cells import Values

_GROUPED = r"[1-9]\d{0,2}([,. \x{a0}\x{202f}]\d{3}){1,2}"
_TOTALS = ("total", "totals", "grand total", "sum")
_ROUNDED = (
    "{} is not an exact id: a spreadsheet, or a column of floats, has rounded it. "
    "Export the ids again, as text."
)
_SEVERAL = "{} is a list, where one id belongs. Write a row for each."


def compact(values: pa.Array) -> pa.Array:
    """A batch of ids as whole numbers, if that loses nothing, and otherwise as text."""
    values = cells.plain(values)
    if pa.types.is_floating(values.type):  # what pandas makes of whole numbers with gaps
        exact = 2.0 ** (np.finfo(values.type.to_pandas_dtype()).nmant + 1)
        values = pc.if_else(pc.is_nan(values), None, values.cast(pa.float64()))
        inexact = pc.or_(pc.greater(pc.abs(values), exact), pc.not_equal(pc.floor(values), values))
        cells.refuse(inexact, values, _ROUNDED)
    numbers = cells.try_cast(values, pa.int64())
    if not cells.is_text(values):
        return values.cast(pa.string()) if numbers is None else numbers
    return numbers if numbers is not None and _spelled_plainly(values) else values


def _spelled_plainly(text: pa.Array) -> bool:
    """Whether whole numbers have no plus sign, leading zero or 0x, all of which Arrow accepts."""
    doubtful = text.filter(pc.less(text, "1"))
    return bool(doubtful.cast(pa.int64()).cast(pa.string()).equals(doubtful))


def joined(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    """Batches from `compact` as one column, of whole numbers only if all are."""
    chunks = [chunk for chunk in chunks if len(chunk)]
    if any(map(cells.is_text, chunks)):
        text = cells.as_text(chunks)
        if (repaired := _repaired(text)) is not text:
            chunks = [compact(chunk) for chunk in repaired.chunks]
        _refuse_damaged(repaired)
        if any(map(cells.is_text, chunks)):
            return repaired
    return pa.chunked_array(chunks, pa.int64())


def _repaired(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids with what programs do to them undone, where that is certain."""
    if cells.holds(text, '"'):  # quotes that the parser left: after a space, or as in ="007"
        text = pc.replace_substring_regex(text, r'^=?"([^"]*)"$', r"\1")
    if cells.holds(text, "+"):  # R writes 100000 as 1e+05
        for zeros in range(5, 10):
            text = pc.replace_substring_regex(text, rf"^(\d)e\+0{zeros}$", r"\1" + "0" * zeros)
    if cells.holds(text, ".") and cells.all_match(text, r"-?\d{1,15}(\.0)?"):  # floats, as CSV
        text = pc.replace_substring(text, ".0", "")
    if not pc.all(pc.string_is_ascii(text)).as_py():  # macOS writes ë as e and two dots
        text = pa.chunked_array(map(composed, text.chunks), pa.string())
    return text


def composed(text: pa.Array) -> pa.Array:
    """Text in Unicode's form NFC. Arrow's `utf8_normalize` fails to compose in some versions."""
    if not cells.is_text(text):
        return text
    words = text.dictionary_encode()
    spelled = [unicodedata.normalize("NFC", word) for word in words.dictionary.to_pylist()]
    return pa.array(spelled, pa.string()).take(words.indices)


def _refuse_damaged(text: pa.ChunkedArray) -> None:
    """Any text can be an id, so what is surely none would otherwise pass for a new one."""
    for mark, pattern, cause in [
        ("+", r"\d([.,]\d+)?[eE]\+\d+", _ROUNDED),
        (".", r"-?\d{16,}\.0", _ROUNDED),
        ("\n", r"(?s:.*\n.*)", "{} runs over the end of a line. Check its quotes."),
        ("[", r"""\[(\d+|[\d"'{].*[\d"'}])\]""", _SEVERAL),
        (";", r"\d+(; ?\d+)+", _SEVERAL),
        ("#", r"\d+\s+#.*", "{} has a comment after the id. Put it on a line of its own."),
        ("#", cells.SPREADSHEET_ERROR, "{} is a spreadsheet's error. Correct or remove the row."),
    ]:
        if cells.holds(text, mark):
            cells.refuse(cells.matches(text, pattern), text, cause)
    if cells.all_match(text, r"\d+|" + _GROUPED):
        cause = "{} is an id written with marks between its thousands. Remove the marks."
        cells.refuse(cells.matches(text, _GROUPED), text, cause)
    if cells.holds(text, ","):
        cells.refuse(cells.matches(text, r"\d+(, ?\d+)+"), text, _SEVERAL)
    last = str(text[-1].as_py()).lower().rstrip(":")
    if last in _TOTALS and pc.mean(pc.ascii_is_decimal(text)).as_py() >= 0.5:
        raise cells.BadCell(len(text) - 1, "this row holds totals, not data. Remove it.")


def number_ids(*columns: Values) -> tuple[list[NDArray[np.int32]], NDArray[Any]]:
    """Number the ids of some columns together, from 0, in no promised order.

    Returns each column's numbers, with -1 for a blank, and the ids by number: as whole numbers if
    all are, and otherwise as text.
    """
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    kind = pa.int64() if all(pa.types.is_integer(each.type) for each in columns) else pa.string()
    together = pa.chunked_array([chunk.cast(kind) for chunk in chunks], kind)
    low, high = pc.min_max(together).as_py().values() if kind == pa.int64() else (None, None)
    if low is not None and high is not None and high - low < 4 * len(together):
        codes, ids = _by_lookup(together, low, high)
    else:
        codes, ids = _by_hashing(together)
    return np.split(codes, np.cumsum([len(column) for column in columns])[:-1]), ids


def _by_lookup(
    values: pa.ChunkedArray, low: int, high: int
) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """For numbers that lie close together, where a table of them all is faster than hashing."""
    blank = high - low + 1
    codes, present = np.empty(len(values), np.int32), np.zeros(blank + 1, bool)
    parts = np.split(codes, np.cumsum([len(chunk) for chunk in values.chunks])[:-1])
    for part, chunk in zip(parts, values.chunks, strict=True):
        part[:] = places = pc.subtract(chunk, low).fill_null(blank).to_numpy()
        present[places] = True
    code_of = present.astype(np.int32)
    code_of[0] -= 1
    code_of.cumsum(dtype=np.int32, out=code_of)
    code_of[blank] = -1
    for part in parts:
        part[:] = code_of[part]
    return codes, np.flatnonzero(present[:blank]) + low


def _by_hashing(values: pa.ChunkedArray) -> tuple[NDArray[np.int32], NDArray[Any]]:
    encoded = values.dictionary_encode().chunks  # these share one dictionary
    if not encoded:
        return np.empty(0, np.int32), values.to_numpy()
    codes = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in encoded])
    return codes, encoded[-1].dictionary.to_numpy(zero_copy_only=False, writable=True)
