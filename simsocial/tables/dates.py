"""Times: numbers, which are left alone, or dates, which become Unix seconds."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from simsocial.tables import cells, numerals
from simsocial.tables.cells import Values

_TICKS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_PACKED = [(1, "%Y%m%d"), (1e4, "%Y%m%d%H%M"), (1e6, "%Y%m%d%H%M%S")]  # dates that are all digits
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SHORT = r"(?:^|\s)(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?P<year>\d\d)"
# A year, a month and a day. 09-07-13 is not among these, since any part could be the year.
_DATE = (
    r"\b\d{4}[-/.](0?\d|1[0-2])[-/.]\d|^\d{8}[t ]|\b\d\d?[-/.]\d\d?([-/.]\d{4}|[/.]\d\d(\D|$))"
    rf"|\d\D*{_MONTH}\D*\d|{_MONTH}\D*\d+\D+\d"
)
_CLOCK = (
    r"^(?P<before>|.*?[ t]|.*?/\d{4}:)(?P<hours>[01]?\d|2[0-3]):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?(?P<after>|[^\d:.].*)$"
)
_HALF = r"\b[ap]m?\b"
_KNOWN_WORD = rf"{_MONTH}|mon|tue|wed|thu|fri|sat|sun|(utc|gmt|st|nd|rd|th|of|at|[ap]m)\b"
_OTHER_WORD = rf"(?<![a-z])(?!{_KNOWN_WORD})[a-z][a-z]"
_CLOCK_OR_ZONE = r"\d\d?:\d\d\b|\b\d\d? ?[ap]m\b| [-+]\d{4}"
_NOISE = r"(gmt|utc) ?(?=[-+])|(?<=\d{4}) \(.*\)$|(?<=\d{4}) utc$|(?<=/\d{4}):|(?<=[ap])\. ?m\b\.?"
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
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=0)
    if 35_000 < low <= high < 55_000:  # a spreadsheet that loses its formats counts from 1900
        cause = f"{{}} looks like a spreadsheet's count of days. {_ISO} Or count from the first."
        cells.refuse(pa.array(numbers % 1 > 0), pa.array(numbers), cause)
    for scale, form in _PACKED:
        if 19900101 * scale <= low <= high < 20600101 * scale and not (numbers % 1 > 0).any():
            digits = pa.array(numbers, from_pandas=True).cast(pa.int64()).cast(pa.string())
            stamps = pc.strptime(digits, form, "s", error_is_null=True)
            if stamps.null_count == digits.null_count:
                return _seconds(stamps), True
    return numbers, False


def _seconds(stamps: Values) -> NDArray[np.float64]:
    if stamps.null_count == len(stamps):
        return np.full(len(stamps), np.nan)
    ticks = stamps.cast(pa.int64()).cast(pa.float64(), safe=False)
    return ticks.to_numpy(zero_copy_only=False) / _TICKS[stamps.type.unit]


def _spelled_dates(text: pa.ChunkedArray) -> NDArray[np.float64]:
    """Dates in any spelling that has a year, a month and a day. One with no zone is in UTC.

    The parser is slow, so it is given each day once, at midnight, and the clock is added.
    """
    dates = pc.ascii_lower(text)
    if cells.all_match(dates, r"\d{8}t\d{6}.*"):
        dates = pc.replace_substring_regex(dates, r"^(\d+t..)(..)", r"\1:\2:")
    before, hours, minutes, seconds, after = pc.extract_regex(dates, _CLOCK).flatten()
    # What 12 means beside am or pm is left to the parser, as is whether 13 may stand there.
    is_kept = pc.and_(pc.match_substring_regex(after, _HALF), pc.greater(hours.cast(pa.int8()), 11))
    kept, added = pc.if_else(is_kept, hours, "00"), pc.if_else(is_kept, "0", hours)
    days = pc.binary_join_element_wise(before, kept, ":00", after, "")
    distinct = (days := pc.coalesce(days, dates)).drop_null().unique()
    codes = pc.index_in(days, distinct)
    order = r" \3/\1/\4" if _day_first(distinct, codes, text) else r" \1/\3/\4"
    starts = pa.array([_parsed(day, order) for day in distinct.to_pylist()], pa.float64())
    starts = starts.take(codes)
    cause = f"{{}} is not a date that can be read. {_ISO}"
    cells.refuse(pc.and_(starts.is_null(), text.is_valid()), text, cause)
    clock = added, minutes, pc.ascii_lpad(pc.replace_substring(seconds, ",", "."), 1, "0")
    hours, minutes, seconds = (part.cast(pa.float64()).fill_null(0).to_numpy() for part in clock)
    return starts.to_numpy() + 3600 * hours + 60 * minutes + seconds


def _parsed(date: str, order: str) -> float | None:
    """Unix seconds. `order` puts the month first in a date like 02/07/2009, as pandas expects."""
    import pandas as pd

    # pandas would reverse GMT+2, fill in a missing part, and guess at a zone such as EST.
    date = re.sub(_NOISE, " ", date)
    if not re.search(_DATE, re.sub(_CLOCK_OR_ZONE, "", date)) or re.search(_OTHER_WORD, date):
        return None
    try:
        return pd.Timestamp(re.sub(_SHORT, order, date).upper().strip()).timestamp()
    except (ValueError, OverflowError):
        return None


def _day_first(days: pa.Array, codes: Values, text: Values) -> bool:
    """Whether days like 02/07/2009 start with the day, as one must show. `codes` has each row's."""
    parts = pc.extract_regex(days, _SHORT)
    first, second = (pc.struct_field(parts, name).cast(pa.int64()) for name in ("first", "second"))
    shows_day = pc.or_(pc.greater(first, 12), pc.equal(pc.struct_field(parts, "mark"), "."))
    shows_month = pc.greater(second, 12)
    if pc.any(shows_day).as_py():
        cause = f"{{}} starts with the month, and other dates here with the day. {_ISO}"
        cells.refuse(shows_month.take(codes), text, cause)
        return True
    if not pc.any(shows_month).as_py():
        cause = f"{{}} could start with the day or the month, and no date here shows which. {_ISO}"
        cells.refuse(pc.not_equal(first, second).take(codes), text, cause)
    return False
