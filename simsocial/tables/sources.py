"""What every format of table offers the reader, and the two formats that come already typed."""

import abc
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from simsocial.tables.columns import Places, Wanted
from simsocial.tables.files import File, damaged

if TYPE_CHECKING:
    import pandas as pd

Batch = dict[str, pa.Array]
"""Some rows of the wanted columns."""


class Source(abc.ABC):
    """One table, opened: its columns' names, and where the wanted ones stand."""

    name: str
    header: list[str]
    places: Places
    share_read = 0.0
    decimal_commas = False  # whether numbers may be written as in much of Europe

    @abc.abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The wanted columns, a part at a time."""

    def where(self, row: int) -> str:
        """Where a row, counted from 0, stands."""
        return f"{self.name}, row {row + 1}"


class Frame(Source):
    """A pandas DataFrame."""

    def __init__(self, frame: "pd.DataFrame", wanted: Wanted) -> None:
        named = [name for name in frame.index.names if name and name not in frame.columns]
        self.frame = frame.reset_index(named) if named else frame
        self.name, self.header = "the DataFrame", [str(name) for name in self.frame.columns]
        self.places = wanted.locate(self.header, self.name)

    def batches(self) -> Iterator[Batch]:
        yield {key: _array(self.frame.iloc[:, place]) for key, place in self.places.items()}


def _array(column: "pd.Series") -> pa.Array:
    try:
        return whole(pa.array(column, from_pandas=True))
    except (pa.ArrowException, OverflowError):  # values of several types
        return pa.array(column.astype("string"), pa.large_string())


def whole(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column in one piece."""
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


class Parquet(Source):
    """A Parquet file."""

    def __init__(self, file: File, wanted: Wanted) -> None:
        import pyarrow.parquet as pq

        self.path, self.name = file.path, file.name
        try:
            self.header = flattened(pq.read_schema(self.path).empty_table()).column_names
        except (pa.ArrowException, OSError) as error:
            raise damaged(self.name, error) from None
        self.places = wanted.locate(self.header, self.name)

    def batches(self) -> Iterator[Batch]:
        import pyarrow.parquet as pq

        names = {key: self.header[place] for key, place in self.places.items()}
        try:
            with pq.ParquetFile(self.path) as file:
                for batch in file.iter_batches(2**19, columns=list(names.values())):
                    self.share_read += len(batch) / file.metadata.num_rows
                    table = flattened(pa.table(batch))
                    yield {key: whole(table[name]) for key, name in names.items()}
        except (pa.ArrowException, OSError) as error:
            raise damaged(self.name, error) from None


def flattened(table: pa.Table) -> pa.Table:
    """A table in which the fields of objects are columns, named `outer.inner`."""
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table
