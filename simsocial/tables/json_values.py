"""The values in a file of JSON: one document, several in a row, or one a line."""

import contextlib
import gc
import io
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from simsocial.errors import InputError
from simsocial.tables.files import LONGEST_ROW, File

MOST_LEVELS = 10_000
"""Of arrays and objects within one another. A reply adds two, or on Reddit five."""

_GROWTH = 10  # of JSON with short values, as it becomes Python's objects
_BLOCK = 100_000  # small, for a reader that wants only the first values
_FILLER = re.compile(r"(\s+|(#|//).*)*+")
_decode = json.JSONDecoder().raw_decode


@contextlib.contextmanager
def parsing() -> Iterator[None]:
    """Room for deep nesting, and a rest for the garbage collector, which would double the time."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, MOST_LEVELS + 200))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def values(file: File) -> Iterator[tuple[int, Any]]:
    """Each value with the line that it starts on. Call it while `parsing`."""
    line = 1
    for text in file.blocks(_BLOCK) if has_one_a_line(file) else [file.text(_GROWTH)]:
        yield from values_in(file, text, line)
        line += text.count("\n")


def values_in(file: File, text: str, line: int) -> Iterator[tuple[int, Any]]:
    """The same, of a part of the file that starts on this line."""
    counted = end = 0
    while (start := _FILLER.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _decode(text, start)
        except RecursionError:
            raise InputError(
                f"{file.name}, line {line}: is JSON nested more deeply than can be parsed, "
                f"which is {MOST_LEVELS:,} levels at most. Save it as a flat table. With id and "
                "parent_id, a thread may have any depth."
            ) from None
        except ValueError as error:
            raise _invalid(file, text, start, line, error) from None
        yield line, value


def has_one_a_line(file: File) -> bool:
    """Whether a large file can be parsed a few lines at a time."""
    if len(file.start) < 100_000:
        return False
    # Opening a compressed file again would unpack its start again.
    with io.BytesIO(file.start) if b"\n{" in file.start else file.open() as content:
        first = content.readline(LONGEST_ROW)
        return first[-20:].rstrip().endswith((b"}", b"]")) and content.read(1) in (b"{", b"[")


def _invalid(file: File, text: str, start: int, line: int, error: ValueError) -> InputError:
    if not isinstance(error, json.JSONDecodeError):
        return InputError(f"{file.name}, line {line}: has a number of thousands of digits.")
    place = f"{file.name}, line {line + text.count(chr(10), start, error.pos)}"
    if not text[error.pos : error.pos + 100].strip() or error.msg.startswith("Unterminated"):
        return InputError(f"{place}: the JSON is cut short. Download or copy it again.")
    return InputError(
        f"{place}: is not valid JSON ({error.msg.removesuffix(' at')}, at "
        f"{text[error.pos : error.pos + 20]!r}). Correct it, or download it again."
    )
