"""What the converters of ids, numbers and times share."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial.tables.formats import NOT_DECODED, UNDECODED

Values: TypeAlias = pa.Array | pa.ChunkedArray

SPREADSHEET_ERROR = r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)"
NO_VALUE = ["na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n", "-"]
"""How programs write a number or time that is missing. As ids, these are names like any other."""


class BadCell(ValueError):
    """A cell that cannot be used. The reader adds the file, the line and the column."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def refuse(faulty: Values, values: Values, cause: str) -> None:
    """Raise for the first value that is `faulty`. `cause` has {} where the value belongs."""
    if pc.any(faulty).as_py():
        row = pc.index(faulty, True).as_py()
        raise BadCell(row, cause.format(f"{values[row].as_py()!r:.60}"))


def flags(values: Values) -> NDArray[np.bool_]:
    """True or false values as a NumPy array, in which a null is false."""
    return np.asarray(values.fill_null(False), bool)


def is_text(values: Values) -> bool:
    """Whether a column holds text."""
    return bool(pa.types.is_string(values.type))


def plain(values: pa.Array) -> pa.Array:
    """A batch as numbers, timestamps or trimmed text, in which a blank cell is null."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind = values.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_temporal(kind):
        return values
    try:
        text = values.cast(pa.string())
    except pa.ArrowException:
        raise BadCell(0, f"holds values of the type {kind}. Store numbers or text.") from None
    if holds(text, UNDECODED):
        shown = pc.replace_substring(text, UNDECODED, "\ufffd")
        refuse(pc.match_substring(text, UNDECODED), shown, f"{{}} {NOT_DECODED}")
    text = pc.utf8_trim(text, " \t\xa0\u200b")
    if pc.min(pc.binary_length(text)).as_py() == 0:
        return pc.if_else(pc.equal(text, ""), None, text)
    return text


def holds(text: Values, character: str) -> bool:
    """Whether the text may hold a character, without a search of each cell."""
    contents = (chunk.buffers()[2] for chunk in getattr(text, "chunks", [text]))
    first = character.encode()[:1]  # a search for one byte is many times as fast
    return any(content and first in content.to_pybytes() for content in contents)


def try_cast(values: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """The values as another type, if they all are of it."""
    try:
        values[:50].cast(kind)  # Arrow is slow to fail, since it goes through every value
        return values.cast(kind)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def as_text(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    """Batches of any types, as one column of text."""
    return pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks], pa.string())


def without_no_values(text: Values) -> Values:
    """Text in which NA and its like are null."""
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(NO_VALUE)), None, text)


def matches(text: Values, pattern: str) -> Values:
    """Which values are, in whole, of this pattern. A null stays null."""
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def all_match(text: Values, pattern: str) -> bool:
    """Whether there are values, and all are of this pattern."""
    if pc.all(matches(text[:50], pattern)).as_py() is False:
        return False
    return bool(pc.all(matches(text, pattern)).as_py())
