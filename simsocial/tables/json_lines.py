"""JSON Lines, and a JSON array of objects, bare or as an API wraps it."""

import contextlib
import json
from collections.abc import Iterator
from itertools import chain, islice
from operator import attrgetter
from types import NoneType
from typing import Any, TypedDict, cast

import pyarrow as pa
from msgspec import defstruct

from simsocial.errors import InputError
from simsocial.tables import json_values
from simsocial.tables.columns import Wanted
from simsocial.tables.files import BLOCK, File
from simsocial.tables.sources import Batch, Source

_MOST_LEVELS = 4  # of objects within objects, whose fields count as columns
_MOST_SAMPLED = 200  # blocks, in search of a key that is needed
_WRAPPERS = {"data", "hits", "items", "results", "records", "rows"}

Path = tuple[str, ...]


class JsonRecords(Source):
    """Objects, whose keys are the columns. An object may lack any key, and null is no object.

    The first value decides whether all are objects, arrays of them, or an API's pages.
    """

    def __init__(self, file: File, wanted: Wanted) -> None:
        self.file, self.name = file, file.name
        with json_values.parsing():
            blocks = (found for _, _, found in json_values.blocks(file))
            start = next(blocks)
            first: Any = next((value for value in start if value is not None), {})
            self.wrapper = _wrapper(first, wanted)
            self.in_arrays = bool(self.wrapper) or isinstance(first, list)
            paths: dict[Path, None] = {}
            # A dump of items can start with many that have no parent.
            for found in islice(chain([start], blocks), _MOST_SAMPLED):
                paths |= dict.fromkeys(chain.from_iterable(map(_paths, self._records(found))))
                self.header = [".".join(path) for path in paths]
                if not wanted.missing(wanted.match(self.header)):
                    break
        # pandas' own default is an object for each column, with the rows' numbers as keys.
        if not paths or all(path[-1].isdecimal() and path[1:] for path in paths):
            raise InputError(
                f"{self.name}: is JSON without an object for each row. Write one for each, as "
                'pandas does with orient="records".'
            )
        self.places = wanted.locate(self.header, self.name)
        self.paths = {key: list(paths)[place] for key, place in self.places.items()}

    def batches(self) -> Iterator[Batch]:
        # The parser skips every key that these types lack.
        fields = {path[0]: key for key, path in self.paths.items()}
        names = {field: name for name, field in fields.items()}
        optional = [(field, Any, None) for field in names]
        kind: Any = defstruct("Row", optional, rename=names, gc=False) | None
        if self.in_arrays:
            kind = list[kind]
        if self.wrapper:
            kind = cast(Any, TypedDict)("Page", {self.wrapper: kind})
        with json_values.parsing():
            for _, _, found in json_values.blocks(self.file, kind | None, BLOCK):
                self.share_read, records = self.file.share_read, self._records(found)
                yield {
                    key: _column(list(map(attrgetter(fields[outer]), records)), inner)
                    for key, (outer, *inner) in self.paths.items()
                }

    def where(self, row: int) -> str:
        if self.in_arrays:
            return f"{self.name}, object {row + 1}"
        with json_values.parsing():
            lines = (line for line, value in json_values.values(self.file) if value is not None)
            return f"{self.name}, line {next(islice(lines, row, None), 1)}"

    def _records(self, found: list[Any]) -> list[Any]:
        """The objects in some values of the file."""
        if self.wrapper:
            found = [page.get(self.wrapper) for page in found if isinstance(page, dict)]
        if self.in_arrays:
            found = [item for array in found if isinstance(array, list) for item in array]
        return list(filter(None, found))


def _wrapper(value: Any, wanted: Wanted) -> str | None:
    """The key of the one array in an API's answer. An object that is itself a row has none."""
    if not isinstance(value, dict) or "id" in value:
        return None
    arrays = [
        name
        for name, inner in value.items()
        if isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
    ]
    is_row = bool(places := wanted.match([*value])) and not wanted.missing(places)
    return arrays[0] if len(arrays) == 1 and arrays[0] in _WRAPPERS and not is_row else None


def _paths(record: Any, outer: Path = ()) -> Iterator[Path]:
    """An object's keys, and those of the objects within it."""
    for name, value in record.items() if isinstance(record, dict) else ():
        if isinstance(value, dict) and len(outer) < _MOST_LEVELS:
            yield from _paths(value, (*outer, name))
        else:
            yield (*outer, name)


def _column(values: list[Any], path: list[str]) -> pa.Array:
    """What stands at `path` in each value: as numbers if all are, and otherwise as text."""
    for name in path:
        values = [each.get(name) if isinstance(each, dict) else None for each in values]
    with contextlib.suppress(pa.ArrowTypeError):
        return pa.array(values, pa.string())
    if (kinds := set(map(type, values)) - {NoneType}) in ({int}, {float}):
        with contextlib.suppress(OverflowError):
            return pa.array(values, pa.int64() if int in kinds else pa.float64())
    spelled = (each if isinstance(each, str | None) else json.dumps(each) for each in values)
    return pa.array(spelled, pa.string())
