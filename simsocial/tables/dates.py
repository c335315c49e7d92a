"""Times: numbers, which are left alone, or dates, which become Unix seconds."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial.tables import cells, numerals
from simsocial.tables.cells import Values

_TICKS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY, _MONTH = r"(\d\d?)(?:st|nd|rd|th)?", rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(\d{4}|\d\d)"
_SHORT = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?P<year>\d{4}|\d\d)"
# A year, a month and a day. 09-07-13 is not among these, since any part could be the year.
_DATE = (
    r"\b\d{4}[-/.]\d\d?[-/.]\d|^\d{8}[t ]\d|\b\d\d?[-/.]\d\d?([-/.]\d{4}|[/.]\d\d(\D|$))|" + _MONTH
)
_TO_ISO = [
    (r" ?(?:\(utc\)|(?:utc|gmt|z|\+00:?00)\b)", ""),  # zones are slow to parse
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+", ""),
    (r"^(\d\d?:[\d:]+(?: ?[ap]m)?)[-, ]+(.*)", r"\2 \1"),  # the clock first
    (rf"^{_MONTH} +{_DAY} (\d+:.*?) (\d{{4}})\b", r"\4-\1-\2 \3"),  # jul 13 12:00 2009
    (rf"^{_MONTH}[- ]*{_DAY}[-, ]+{_YEAR}([ ,t]|$)", r"\3-\1-\2\4"),
    (rf"^{_DAY}(?: of)?[-/. ]*{_MONTH}[-/, ]*{_YEAR}([ ,t]|:\d\d:\d\d:|$)", r"\3-\2-\1\4"),
    (r"^(\d{4})(\d\d)(\d\d)[t ](\d\d?[: ])", r"\1-\2-\3 \4"),
    (r"^([0-6]\d-\w+-)", r"20\1"),
    (r"^([7-9]\d-\w+-)", r"19\1"),
    (r"^(\d+[-/.]\w+[-/.]\d+|\d{8})(?:,? at |[,:] *|t|  +)", r"\1 "),
    (r"(:\d\d),", r"\1."),
    (r"([-+][\d:]+) \(.*\)$", r"\1"),
    (r" (\d\d?) ?([ap]m)", r" \1:00\2"),
]
_ISO = "Write dates like 2009-07-02 15:30:00."


def compact(values: pa.Array, decimal_commas: bool) -> pa.Array:
    """A batch as floats or timestamps, unless it takes the whole column to tell what it means."""
    values = numerals.compact(values, decimal_commas)
    if pa.types.is_time(values.type):
        raise cells.BadCell(0, f"holds times of day with no date. {_ISO}")
    if pa.types.is_date(values.type):
        return values.cast(pa.timestamp("ms"))
    if cells.is_text(values):
        for zone in (None, "UTC"):
            if (stamps := cells.try_cast(values, pa.timestamp("us", zone))) is not None:
                return stamps
    return values


def joined(chunks: Sequence[pa.Array], decimal_commas: bool) -> tuple[NDArray[np.float64], bool]:
    """Batches from `compact` as one array, with NaN for a blank, and whether they held dates."""
    filled = [chunk for chunk in chunks if chunk.null_count < len(chunk)]
    if filled and all(pa.types.is_timestamp(chunk.type) for chunk in filled):
        return np.concatenate([_seconds(chunk) for chunk in chunks]), True
    if not all(pa.types.is_floating(chunk.type) for chunk in chunks):
        text = cells.without_no_values(cells.as_text(chunks))
        if pc.any(pc.match_substring_regex(text.drop_null()[:1], _DATE, ignore_case=True)).as_py():
            return _spelled_dates(text), True
    try:
        numbers = numerals.joined(chunks, decimal_commas)
    except cells.BadCell as bad:
        cause = str(bad).replace("is not a number.", f"is not a time like the others. {_ISO}")
        raise cells.BadCell(bad.row, cause) from None
    _refuse_serials(numbers)
    packed = _packed_dates(numbers)
    return (numbers, False) if packed is None else (packed, True)


def _seconds(stamps: Values) -> NDArray[np.float64]:
    if stamps.null_count == len(stamps):
        return np.full(len(stamps), np.nan)
    ticks = stamps.cast(pa.int64()).cast(pa.float64(), safe=False)
    return ticks.to_numpy(zero_copy_only=False) / _TICKS[stamps.type.unit]


def _refuse_serials(numbers: NDArray[np.float64]) -> None:
    """A spreadsheet that loses its formats writes a date as the days since 1900."""
    if (
        35_000
        < np.fmin.reduce(numbers, initial=np.inf)
        <= np.fmax.reduce(numbers, initial=0)
        < 55_000
    ):
        cause = f"{{}} looks like a spreadsheet's count of days. {_ISO} Or count from the first."
        cells.refuse(pa.array(numbers % 1 > 0), pa.array(numbers), cause)


def _packed_dates(numbers: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The dates, if every number is one, written like 20090702 or 20090702153000."""
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=0)
    for scale, form in [(1, "%Y%m%d"), (1e4, "%Y%m%d%H%M"), (1e6, "%Y%m%d%H%M%S")]:
        if 19900101 * scale <= low <= high < 20600101 * scale:
            whole = cells.try_cast(pa.array(numbers, from_pandas=True), pa.int64())
            if whole is not None:
                stamps = pc.strptime(whole.cast(pa.string()), form, "s", error_is_null=True)
                return _seconds(stamps) if stamps.null_count == whole.null_count else None
    return None


def _spelled_dates(text: pa.ChunkedArray) -> NDArray[np.float64]:
    """Dates in any spelling that has a year, a month and a day. One with no zone is in UTC.

    They are rewritten as ISO 8601, so that the parser has nothing to guess.
    """
    order = r"\4-\3-\1" if _day_first(text) else r"\4-\1-\3"
    parts = (text[start : start + 100_000] for start in range(0, len(text), 100_000))
    seconds = np.concatenate([_parsed(pc.ascii_lower(part), order) for part in parts])
    cause = f"{{}} is not a date that can be read. {_ISO}"
    cells.refuse(pc.and_(pa.array(np.isnan(seconds)), pc.is_valid(text)), text, cause)
    return seconds


def _parsed(text: pa.ChunkedArray, order: str) -> NDArray[np.float64]:
    """Unix seconds, or NaN. `order` puts the parts of a date like 02/07/2009 in ISO's."""
    import pandas as pd

    text = pc.if_else(pc.match_substring_regex(text, _DATE), text, None)
    for pattern, replacement in [(_SHORT, order), *_TO_ISO]:
        if pc.any(pc.match_substring_regex(text, pattern)).as_py():
            text = pc.replace_substring_regex(text, pattern, replacement)
            if cells.all_match(text, r"\d{4}-\w+-\d+ [\d:]+"):
                break
    if pc.any(pc.match_substring_regex(text, "-[a-z]")).as_py():
        for number, month in enumerate(_MONTHS, 1):
            text = pc.replace_substring(text, f"-{month}-", f"-{number}-")
    shift = np.zeros(len(text))
    if cells.holds(text, "m"):
        shift += 12 * cells.flags(pc.match_substring_regex(text, r" (0?\d|1[01]):[\d:.]+ ?pm"))
        shift -= 12 * cells.flags(pc.match_substring_regex(text, r" 12:[\d:.]+ ?am"))
        text = pc.replace_substring_regex(text, r" ?[ap]m\b", "")
    if pc.any(zoned := pc.match_substring_regex(text, r" [\d:.]+ ?[-+]")).as_py():
        # Before 3.0, pandas gives a date that has no zone that of the date above it.
        in_utc = pc.replace_substring_regex(text, r"^(\S+)$", r"\1 00:00")
        text = pc.if_else(zoned, text, pc.binary_join_element_wise(in_utc, "Z", ""))
    dates = pc.if_else(pc.match_substring_regex(text, r"^\d{4}(\D\d+\D\d|\d{4})"), text, None)
    stamps = pd.to_datetime(dates.to_pandas(), format="ISO8601", utc=True, errors="coerce")
    return _seconds(pa.array(stamps)) + 3600 * shift


def _day_first(text: pa.ChunkedArray) -> bool:
    """Whether dates like 02/07/2009 start with the day, as some value must show."""
    if not pc.any(pc.match_substring_regex(text, _SHORT)).as_py():
        return False
    parts = pc.extract_regex(text, _SHORT)
    first, second = (pc.struct_field(parts, name).cast(pa.int64()) for name in ("first", "second"))
    shows_day = pc.or_(pc.greater(first, 12), pc.equal(pc.struct_field(parts, "mark"), "."))
    shows_month = pc.greater(second, 12)
    if pc.any(shows_day).as_py():
        cause = f"{{}} starts with the month, and other dates here with the day. {_ISO}"
        cells.refuse(shows_month, text, cause)
        return True
    if not pc.any(shows_month).as_py():
        cause = f"{{}} could start with the day or the month, and no date here shows which. {_ISO}"
        cells.refuse(pc.not_equal(first, second), text, cause)
    return False
