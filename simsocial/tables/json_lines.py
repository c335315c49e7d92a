"""JSON Lines, and a JSON array of objects, bare or as an API wraps it.

Arrow takes lines twice as fast as Python's parser, but only where each key keeps one type.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from simsocial.errors import InputError
from simsocial.tables.columns import Wanted
from simsocial.tables.files import File, lines_of
from simsocial.tables.sources import Batch, Source, flattened, whole

_FILLER = re.compile(r"\s*($|#|//|null\s*$)")
_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_MOST_LEVELS = 4  # of objects within objects, whose fields count as columns
_GROWTH = 10  # of memory, as text becomes Python's objects
_WRAPPERS = ("data", "hits", "items", "results", "records", "rows")

Path = tuple[str, ...]


class JsonRecords(Source):
    """Objects, whose keys are the columns. An object may lack any key."""

    def __init__(self, file: File, wanted: Wanted) -> None:
        self.file, self.name = file, file.name
        # An array is often one line, of any length.
        head = ["["] if file.start.startswith(b"[") else file.head()
        self.array = self._array(head, wanted)
        self.types: dict[Path, set[type]] = {}
        for record in self._records(head, 1) if self.array is None else self.array:
            self._note_keys(record, ())
        if self.array is None and wanted.missing(wanted.match(self._names())):
            # A dump of items can start with many that have no parent.
            for record in self._records(list(islice(file.lines(), 200_000)), 1):
                self._note_keys(record, ())
        self.header = self._names()
        self.places = wanted.locate(self.header, self.name)
        self.paths = {key: list(self.types)[place] for key, place in self.places.items()}

    def batches(self) -> Iterator[Batch]:
        if self.array is not None:
            yield self._columns(self.array)
            return
        line = 1
        for block in self.file.blocks():
            self.share_read = self.file.share_read
            yield self._by_arrow(block) or self._columns(self._records(lines_of(block), line))
            line += block.count("\n")

    def where(self, row: int) -> str:
        if self.array is not None:
            return f"{self.name}, object {row + 1}"
        lines = (n for n, line in enumerate(self.file.lines(), 1) if not _FILLER.match(line))
        return f"{self.name}, line {next(islice(lines, row, None), '?')}"

    def _names(self) -> list[str]:
        return [".".join(path) for path in self.types]

    def _note_keys(self, record: dict[str, Any], outer: Path) -> None:
        for name, value in record.items():
            if isinstance(value, dict) and len(outer) < _MOST_LEVELS:
                self._note_keys(value, (*outer, name))
            else:
                self.types.setdefault((*outer, name), set()).add(type(value))

    def _by_arrow(self, block: str) -> Batch | None:
        """The block's columns, if each value has the type that its key had at the start."""
        fields = {}
        for path in self.paths.values():
            types = self.types[path] - {type(None)} or {str}
            if len(types) > 1 or not types <= _TYPES.keys():
                return None
            fields[path] = _TYPES[types.pop()]
        if block.startswith("null") or "\nnull" in block:  # a deleted item; Arrow makes a row of it
            return None
        text = block.encode()
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(text),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
                pyarrow.json.ParseOptions(
                    explicit_schema=pa.schema(_nested(fields)), unexpected_field_behavior="ignore"
                ),
            )
        except pa.ArrowInvalid:
            return None
        table = flattened(table)
        return {key: whole(table[".".join(path)]) for key, path in self.paths.items()}

    def _columns(self, records: Sequence[dict[str, Any]]) -> Batch:
        return {
            key: pa.array([_as_text(record, path) for record in records], pa.string())
            for key, path in self.paths.items()
        }

    def _records(self, lines: Sequence[str], first_line: int) -> list[dict[str, Any]]:
        return [
            self._object(self._decode(line, number), f"line {number}")
            for number, line in enumerate(lines, first_line)
            if not _FILLER.match(line)
        ]

    def _array(self, head: Sequence[str], wanted: Wanted) -> list[dict[str, Any]] | None:
        """All the objects, unless the file has one on each line."""
        at, first = next(each for each in enumerate(head, 1) if not _FILLER.match(each[1]))
        if first.lstrip().startswith("[") or first.rstrip().endswith(("{", "[")):
            pages = [self._decode(self.file.text(_GROWTH), 1)]
        elif _items(record := self._decode(first, at)) != [record] and not wanted.match([*record]):
            pages = self._records(lines_of(self.file.text(_GROWTH) + "\n"), 1)
        else:
            return None
        items = [item for page in pages for item in _items(page)]
        return [self._object(item, f"item {number}") for number, item in enumerate(items, 1)]

    def _decode(self, text: str, first_line: int) -> Any:
        try:
            return json.loads(text.rstrip())
        except RecursionError:
            raise InputError(
                f"{self.name}, line {first_line}: is nested too deeply for a table. "
                "Write one flat object a row."
            ) from None
        except ValueError as error:
            line = first_line + getattr(error, "lineno", 1) - 1
            raise InputError(
                f"{self.name}, line {line}: is not valid JSON ({getattr(error, 'msg', error)}). "
                "Write one object a line, or see whether the file is cut short."
            ) from None

    def _object(self, item: Any, place: str) -> dict[str, Any]:
        if not isinstance(item, dict):
            raise InputError(f"{self.name}, {place}: is not a JSON object. Write one object a row.")
        return item


def _items(page: Any) -> list[Any]:
    """The items of an array, or of the one array in an API's answer. A record is its own item."""
    if isinstance(page, list):
        return page
    arrays = [
        name
        for name, value in page.items()
        if isinstance(value, list) and all(isinstance(item, dict) for item in value)
    ]
    is_answer = len(arrays) == 1 and arrays[0] in _WRAPPERS and "id" not in page
    return page[arrays[0]] if is_answer else [page]


def _nested(fields: dict[Path, pa.DataType]) -> list[pa.Field]:
    nested = []
    for name in dict.fromkeys(path[0] for path in fields):
        inner = {path[1:]: kind for path, kind in fields.items() if path[0] == name}
        nested.append(pa.field(name, inner[()] if () in inner else pa.struct(_nested(inner))))
    return nested


def _as_text(value: Any, path: Path) -> str | None:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()  # half a surrogate pair
    return None if value is None or value != value else json.dumps(value)
