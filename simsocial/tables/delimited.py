"""CSV, TSV and space-separated text, parsed by Arrow a block at a time."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from simsocial.errors import InputError
from simsocial.tables import files, layout
from simsocial.tables.cells import SPREADSHEET_ERROR, flags, matches
from simsocial.tables.columns import Wanted
from simsocial.tables.sources import Batch, Source, whole
from simsocial.words import count


class Delimited(Source):
    """A text table. Blank rows, comment lines and repeats of the header are passed over."""

    def __init__(self, file: files.Text, wanted: Wanted) -> None:
        self.file, self.name = file, file.name
        self.layout = layout.detect(file.head(), wanted, self.name)
        self.header, self.places = self.layout.header, self.layout.places
        self.dialect, self.width = self.layout.dialect, len(self.header)
        self.decimal_commas = self.dialect.delimiter in ";\t"
        self._skipped: list[int] = []  # among the rows that have every column
        self._rows_seen = 0
        # Where the first column holds only numbers, `#12` is a row commented out. Elsewhere it
        # may be a name, and only `# ` starts a comment. In free text nothing does.
        firsts = [row.cells[0] for row in self.layout.sample if not row.is_comment]
        numeric = bool(firsts) and all(cell[:1].isdigit() for cell in firsts)
        exact = any(
            at == 0 and wanted.columns[key].kind != "text" for key, at in self.places.items()
        )
        self._comment_pattern = "^[#%]" if numeric else r"^#($|[\s#])" if exact else None

    def batches(self) -> Iterator[Batch]:
        unfinished, lines_above = b"", self.layout.first_line - 1
        for block in self.file.blocks():
            if lines_above:
                *above, block = block.split("\n", lines_above)
                lines_above -= len(above)
            table, unfinished = self._parse(unfinished + self.dialect.tidy(block).encode())
            if len(unfinished) > files.LONGEST_ROW:
                break
            self.share_read = self.file.share_read
            yield self._data_rows(table)
        if unfinished:
            raise InputError(
                f"{self._unclosed_quote(unfinished)}: a quote opens in this row and never closes. "
                "Close it, or see whether the file is cut short."
            )

    def where(self, row: int) -> str:
        """Arrow keeps no line numbers, so the file is read again, for the sake of a message."""
        for passed in self._skipped:
            row += passed <= row
        full = (each for each in self._rows() if len(each.cells) == self.width)
        found = next(islice(full, row, None), None)
        return f"{self.name}, line {found.line}" if found else self.name

    def _parse(self, text: bytes) -> tuple[pa.Table, bytes]:
        """The rows of a block, and the start of a last row whose quotes are still open."""
        # This last line has too many cells, so it always comes to the handler: alone if the block
        # ends between rows, and otherwise closing the open quote, with the start of that row.
        sentinel = '\0"' + self.dialect.delimiter * self.width + "\0"
        unfinished = []

        def on_invalid_row(row: pyarrow.csv.InvalidRow) -> str:
            if row.text.endswith(sentinel):
                unfinished.append(row.text.removesuffix(sentinel).encode())
                return "skip"
            return "skip" if self._is_filler(row.text) else "error"

        names = [str(place) for place in range(self.width)]
        used = [str(place) for place in sorted({0, *self.places.values()})]
        text += sentinel.encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(text),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(text) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.delimiter,
                    quote_char='"' if self.dialect.quoted else False,
                    newlines_in_values=True,
                    invalid_row_handler=on_invalid_row,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(used, pa.string()),
                    include_columns=used,
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._ragged(error) from None
        return table, b"".join(unfinished)

    def _is_filler(self, text: str) -> bool:
        """Whether a line with the wrong number of cells is blank, a comment, a rule or a count."""
        return bool(re.match(r'[\s,;|"`\x1a=-]*$|\(\d+ rows?\)$|\s*"?(#|%|//)[^\n]*$', text))

    def _data_rows(self, table: pa.Table) -> Batch:
        batch = {key: whole(table[str(place)]) for key, place in self.places.items()}
        cells = {key: pc.ascii_trim_whitespace(values) for key, values in batch.items()}
        skipped = self._all_equal(cells, dict.fromkeys(cells, ""))
        if self.layout.named:
            header = {key: self.header[at] for key, at in self.places.items()}
            skipped |= self._all_equal(cells, header)
        first = whole(table["0"])
        # `#` and `%` sort early, so the least cell shows whether there is any comment.
        if self._comment_pattern and len(first) and pc.min(first).as_py() < "&":
            is_comment = flags(pc.match_substring_regex(first, self._comment_pattern))
            skipped |= is_comment & ~flags(matches(first, SPREADSHEET_ERROR))
        self._skipped += (self._rows_seen + np.flatnonzero(skipped)).tolist()
        self._rows_seen += len(skipped)
        if not skipped.any():
            return batch
        return {key: values.filter(~skipped) for key, values in batch.items()}

    @staticmethod
    def _all_equal(cells: Batch, row: dict[str, str]) -> np.ndarray:
        same = np.ones(max(map(len, cells.values()), default=0), bool)
        for key, values in cells.items():
            if same.any():
                same &= flags(pc.equal(values, row[key]))
        return same

    def _rows(self) -> Iterator[layout.Row]:
        start = self.layout.first_line
        return self.dialect.rows(islice(self.file.lines(), start - 1, None), start)

    def _ragged(self, error: pa.ArrowInvalid) -> InputError:
        for line, cells in self._rows():
            text = self.dialect.delimiter.join(cells)
            if len(cells) != self.width and not self._is_filler(text):
                return InputError(
                    f"{self.name}, line {line}: has {count(len(cells), 'cell')} where the table "
                    f"has {count(self.width, 'column')}: {text!r:.80}. "
                    "Fix or remove the line, or see whether the file is cut short."
                )
        return InputError(f"{self.name}: cannot be read as a table ({error}). Save it as CSV.")

    def _unclosed_quote(self, unfinished: bytes) -> str:
        start = unfinished.decode().partition("\n")[0] + "\n"
        lines = enumerate(map(self.dialect.tidy, self.file.lines()), 1)
        return next((f"{self.name}, line {n}" for n, line in lines if line == start), self.name)
