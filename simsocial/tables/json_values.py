"""The values in a file of JSON: one document, several in a row, or one a line."""

import contextlib
import io
import re
import sys
from collections.abc import Iterator
from typing import Any

import msgspec

from simsocial import memory
from simsocial.errors import InputError
from simsocial.tables.files import HEAD, LONGEST_ROW, File

MOST_LEVELS = 10_000
"""Of arrays and objects within one another. A reply adds two, or on Reddit five."""

_GROWTH = 10  # of JSON with short values, as it becomes Python's objects
_COMMENTS = re.compile(r"(\s*(#|//).*)+")
_NAN = re.compile(r'NaN(?:(?<=":NaN)|(?<=": NaN))')
_HALF_EMOJI = re.compile(r"\\u(?i:(?=d[89ab]..(?!\\ud[c-f]))|(?=d[c-f])(?<!\\ud[89ab]..\\u))")


@contextlib.contextmanager
def parsing() -> Iterator[None]:
    """Room for deep nesting, and a rest for the garbage collector."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, MOST_LEVELS + 200))
    try:
        with memory.paused_collector():
            yield
    finally:
        sys.setrecursionlimit(limit)


def values(file: File) -> Iterator[tuple[int, Any]]:
    """Each value with its line. Call it while `parsing`."""
    for line, text, found in blocks(file):
        yield from zip(_lines(text, line, len(found)), found, strict=True)


def blocks(file: File, kind: Any = Any, size: int = HEAD) -> Iterator[tuple[int, str, list[Any]]]:
    """Parts of the file, each as its first line, its text, and its values as this type."""
    line, decoder = 1, msgspec.json.Decoder(kind)
    for block in file.blocks(size) if _has_one_a_line(file) else [file.text(_GROWTH)]:
        text = _standard(block)
        try:
            yield line, text, decoder.decode_lines(text)
        except RecursionError:
            raise InputError(
                f"{file.name}: is JSON nested more deeply than can be parsed, which is "
                f"{MOST_LEVELS:,} levels at most. Save it as a flat table. With id and parent_id, "
                "a thread may have any depth."
            ) from None
        except msgspec.DecodeError as error:
            raise _invalid(file, text, line, str(error)) from None
        line += text.count("\n")


def _has_one_a_line(file: File) -> bool:
    """Whether a large file can be parsed a few lines at a time."""
    if len(file.start) < HEAD:
        return False
    # Opening a compressed file again would unpack its start again.
    with io.BytesIO(file.start) if b"\n{" in file.start else file.open() as content:
        first = content.readline(LONGEST_ROW)
        return first[-20:].rstrip().endswith((b"}", b"]")) and content.read(1) in (b"{", b"[")


def _lines(text: str, first: int, values: int) -> list[int]:
    """The line of each value. Where they span lines, all have that of the first."""
    lines = enumerate(text.split("\n", 2 * values + 50), first)  # not all of a long document
    filled = [number for number, line in lines if line and not line.isspace()]
    return filled if len(filled) == values else filled[:1] * values


def _standard(text: str) -> str:
    """JSON without comments above it, and what only Python writes: NaN, and half of an emoji."""
    if comments := _COMMENTS.match(text):
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    text = _NAN.sub("null", text) if "N" in text else text
    return _HALF_EMOJI.sub(r"\\ufffd", text) if "\\" in text else text


def _invalid(file: File, text: str, line: int, cause: str) -> InputError:
    if "`$" in cause:  # valid JSON, with the place of a value that does not fit
        what = "too large a number" if "range" in cause else "a row that is not a JSON object"
        return InputError(
            f"{file.name}: from line {line} on, has {what} ({cause:.200}). Correct it."
        )
    content = text.rstrip().encode()
    fault = re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", cause)
    at = int(fault[2]) if fault else len(content)
    line += content.count(b"\n", 0, at)
    if not fault or at >= len(content):
        return InputError(f"{file.name}, line {line}: the JSON is cut short. Download it again.")
    return InputError(
        f"{file.name}, line {line}: is not valid JSON ({fault[1]}, at "
        f"{content[at : at + 20].decode(errors='ignore')!r}). Correct it, or download it again."
    )
