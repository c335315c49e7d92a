"""Ids, numbers and dates in their many spellings."""

import numpy as np
import pandas as pd
import pytest

from simsocial import InputError, tables

NOON = 1_247_486_400  # 13 July 2009, 12:00 UTC


@pytest.fixture
def column(tmp_path):
    def column(kind, *cells, delimiter=","):
        rows = [f'{n}{delimiter}"{cell}"\n' for n, cell in enumerate(cells)]
        (tmp_path / "t").write_text(f"n{delimiter}x\n" + "".join(rows), encoding="utf-8")
        columns = {"n": tables.Column("id"), "x": tables.Column(kind, blanks=True)}
        values = tables.read(tmp_path / "t", columns)["x"]
        return values.to_pylist() if kind == "id" else values.tolist()

    return column


@pytest.mark.parametrize("odd", ["007", "+7", "-0", "0x7", "0X7", "7.5", "NA", "null", "9" * 19])
def test_one_odd_id_makes_all_text(odd, column):
    assert column("id", 7, odd, "") == ["7", odd, None]


def test_whole_ids_keep_every_digit(column):
    assert column("id", 2**63 - 1, "", -5, 0) == [2**63 - 1, None, -5, 0]


def test_ids_that_went_through_floats():
    columns = {"x": tables.Column("id", blanks=True)}
    assert tables.read(pd.DataFrame({"x": [7, np.nan]}), columns)["x"].to_pylist() == [7, None]
    with pytest.raises(InputError, match=r"row 2: x: .* rounded"):
        tables.read(pd.DataFrame({"x": [7, 2**60 + 1, np.nan]}), columns)


@pytest.mark.parametrize(
    ("cells", "delimiter", "numbers"),
    [
        (["1.234", "+2", "1e-3", " 4 "], ",", [1.234, 2, 0.001, 4]),
        (["1,5", "1,234"], ";", [1.5, 1.234]),
        (["1.234,5", "2.000"], ";", [1234.5, 2000]),
        (["1,234.5", "2,000"], ",", [1234.5, 2000]),
        (["1.234", "0.5"], ";", [1.234, 0.5]),
        (["1 234 567", "\u22121", "NA", ""], ",", [1234567, -1, np.nan, np.nan]),
    ],
)
def test_numbers(cells, delimiter, numbers, column):
    np.testing.assert_array_equal(column("number", *cells, delimiter=delimiter), numbers)


@pytest.mark.parametrize(
    ("cells", "delimiter", "message"),
    [
        (["5", "1,234"], ",", "line 3: x: '1,234' could have"),
        (["5", "1.234"], ";", "line 3: x: '1.234' could have"),
        (["1.5", "1,5"], ";", "line 3: x: '1,5' is not a number"),
        (["1,5", "many"], ";", "line 3: x: 'many' is not a number"),
    ],
)
def test_numbers_in_doubt(cells, delimiter, message, column):
    with pytest.raises(InputError, match=message):
        column("number", *cells, delimiter=delimiter)


@pytest.mark.parametrize(
    "spelling",
    [
        "1247486400",
        "1,247,486,400",
        "2009-07-13 12:00",
        "2009-07-13T12:00:00.000Z",
        "2009-07-13T14:00:00+02:00",
        "2009-07-13 12:00:00 UTC",
        "2009-07-13 14:00:00 GMT+2",
        "2009/07/13 12:00:00",
        "20090713120000",
        "20090713T120000",
        "13/07/2009 12:00",
        "13.07.09 12:00",
        "7/13/2009 12:00:00 PM",
        "7/13/09 12:00",
        "Jul 13, 2009, 12:00:00\u202fPM",
        "Jul 13, 2009 12:00 p.m.",
        "13 July 2009 12:00",
        "13-Jul-09 12:00",
        "July 13th, 2009 12:00 pm",
        "13/07/2009T12:00",
        "13/Jul/2009:12:00:00 +0000",
        "12:00, 13 July 2009 (UTC)",
        "Monday, July 13, 2009 at 2 PM +02:00",
        "Mon Jul 13 2009 17:30:00 GMT+0530 (India Standard Time)",
        "Mon Jul 13 12:00:00 +0000 2009",
        "Mon, 13 Jul 2009 07:00:00 -0500",
    ],
)
def test_one_moment(spelling, column):
    np.testing.assert_array_equal(column("time", spelling, "", spelling), [NOON, np.nan, NOON])


def test_the_halves_of_a_day(column):
    times = column("time", *(f"7/13/09 {at}" for at in ["12:00am", "1:00am", "12:00pm", "11:00pm"]))
    assert times == [NOON + 3600 * hours for hours in (-12, -11, 0, 11)]


def test_a_date_with_no_zone_is_in_utc_beside_others(column):
    times = ["2009-07-13T14:00:00.000000000+02:00", "2009-07-13 12:00", "2009-07-13T12:00:00Z"]
    assert column("time", *times, "2009-07-14") == [NOON] * 3 + [NOON + 43_200]


def test_one_date_shows_the_order_for_all(column):
    days = [NOON - 11 * 86_400, NOON]
    assert column("time", "02/07/2009 12:00", "13/07/2009 12:00") == days
    assert column("time", "07/02/2009 12:00", "07/13/2009 12:00") == days


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["02/07/2009", "03/07/2009"], "line 2: .* day or the month"),
        (["13/07/2009", "07/14/2009"], "line 3: .* starts with the month"),
        (["2009-07-13", "2009-02-30"], "line 3: .* not a date"),
        (["2009-07-13", "2009-13-07"], "line 3: .* not a date"),
        (["2009-07-13", "12:30"], "line 3: .* not a date"),
        (["2009-07-13", "1247486400"], "line 3: .* not a date"),
        (["1247486400", "2009-07-13"], "line 3: .* not a time like the others"),
        (["2009-07-13 12:00 EST"], "line 2: .* not a date"),
        (["Mon Jul 13 12:00:00 CEST 2009"], "line 2: .* not a date"),
        (["2009-07-13 13:00 AM"], "line 2: .* not a date"),
        (["13 July 2009", "July 2009"], "line 3: .* not a date"),
        (["13 July 2009", "14 July 12:00"], "line 3: .* not a date"),
        (["13 July 2009", "July 14 2 PM"], "line 3: .* not a date"),
        (["2009-07-13 08:00 (EDT)"], "line 2: .* not a date"),
        (["5:00 PM ET Jul 13, 2009"], "line 2: .* not a date"),
        (["09-07-13"], "line 2: .* not a time"),
        (["40007.5"], "line 2: .* count of days"),
    ],
)
def test_times_in_doubt(cells, message, column):
    with pytest.raises(InputError, match=message):
        column("time", *cells)


def test_timestamps_of_a_frame():
    frame = pd.DataFrame({"x": pd.to_datetime(["2009-07-13 14:00+02:00"])})
    table = tables.read(frame, {"x": tables.Column("time")})
    assert (table["x"].tolist(), table.dated) == ([NOON], {"x"})
