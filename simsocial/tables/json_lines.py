"""JSON Lines, and a JSON array of objects, bare or as an API wraps it.

Arrow takes lines twice as fast as Python's parser, but only where each key keeps one type.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from simsocial.errors import InputError
from simsocial.tables import json_values
from simsocial.tables.columns import Wanted
from simsocial.tables.files import File
from simsocial.tables.sources import Batch, Source, flattened, whole

_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_MOST_LEVELS = 4  # of objects within objects, whose fields count as columns
_MOST_SAMPLED = 200_000  # lines, in search of a key that is needed
_WRAPPERS = ("data", "hits", "items", "results", "records", "rows")

Path = tuple[str, ...]
Row = tuple[int, dict[str, Any]]
"""An object and its line, or 0 if it is one of an array."""


class JsonRecords(Source):
    """Objects, whose keys are the columns. An object may lack any key."""

    def __init__(self, file: File, wanted: Wanted) -> None:
        self.file, self.name, self.wanted = file, file.name, wanted
        self.types: dict[Path, set[type]] = {}
        self.held: list[Row] | None = None
        with json_values.parsing():
            values = json_values.values(file)
            first = list(islice(values, 1))
            rows = self._rows(chain(first, values))
            if not json_values.has_one_a_line(file) or self._items(first[0][1]) is not None:
                self.held = list(rows)
            # A dump of items can start with many that have no parent.
            for lines in (file.start.count(b"\n") + 1, _MOST_SAMPLED):
                for _, record in self.held or islice(rows, lines):
                    self._note_keys(record, ())
                if not wanted.missing(wanted.match(self._names())):
                    break
        self.header = self._names()
        self.places = wanted.locate(self.header, self.name)
        self.paths = {key: list(self.types)[place] for key, place in self.places.items()}

    def batches(self) -> Iterator[Batch]:
        if self.held is not None:
            yield self._columns(self.held)
            return
        line = 1
        for block in self.file.blocks():
            self.share_read = self.file.share_read
            rows = self._rows(json_values.values_in(self.file, block, line))
            yield self._by_arrow(block) or self._columns(rows)
            line += block.count("\n")

    def where(self, row: int) -> str:
        with json_values.parsing():
            rows = self.held or self._rows(json_values.values(self.file))
            line, _ = next(islice(rows, row, None), (1, None))
        return f"{self.name}, line {line}" if line else f"{self.name}, object {row + 1}"

    def _rows(self, values: Iterable[tuple[int, Any]]) -> Iterator[Row]:
        for line, value in values:
            items = self._items(value)
            for item in [value] if items is None else items:
                if isinstance(item, dict):
                    yield line if items is None else 0, item
                elif item is not None:  # which stands for a deleted item
                    raise InputError(
                        f"{self.name}, line {line}: holds what is not a JSON object. "
                        "Write one object a row."
                    )

    def _items(self, value: Any) -> list[Any] | None:
        """The items of an array, or of the one array in an API's answer. A record has none."""
        if isinstance(value, list):
            return value
        if not isinstance(value, dict) or "id" in value or value.keys().isdisjoint(_WRAPPERS):
            return None
        arrays = [
            name
            for name, inner in value.items()
            if isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        ]
        is_answer = len(arrays) == 1 and arrays[0] in _WRAPPERS and not self._is_record(value)
        return value[arrays[0]] if is_answer else None

    def _is_record(self, value: dict[str, Any]) -> bool:
        """Whether it has the needed keys itself. If no key is wanted, nothing shows that."""
        return bool(places := self.wanted.match([*value])) and not self.wanted.missing(places)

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

    def _columns(self, rows: Iterable[Row]) -> Batch:
        with json_values.parsing():
            records = [record for _, record in rows]
            return {
                key: pa.array([_as_text(record, path) for record in records], pa.string())
                for key, path in self.paths.items()
            }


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
