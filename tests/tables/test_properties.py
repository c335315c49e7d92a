"""Any table, saved in any usual way, reads back the same. Any bytes read or are refused."""

import contextlib
import csv
import io
import json
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simsocial import InputError, tables
from simsocial.tables import Column, files

COLUMNS = {"user": Column("id"), "time": Column("time"), "text": Column("text", blanks=True)}
ids = st.integers(0, 2**64).map(str) | st.sampled_from(["007", "NA", "Zoë", "a b", "x,y"])
texts = st.text('ab,;\t"\n #é', max_size=8).map(lambda text: f"<{text}>")
rows = st.lists(st.tuples(ids, st.integers(10**9, 2 * 10**9), texts), min_size=1, max_size=12)
blocks = st.sampled_from([1, 30, 10**6])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


def assert_reads_as(path, block, rows, lines):
    with mock.patch.object(files, "BLOCK", block):
        table = tables.read(path, COLUMNS)
    users = map(str, table["user"].to_pylist())
    assert list(zip(users, table["time"], table["text"].to_pylist(), strict=True)) == rows
    assert table.where(len(rows) - 1) == f"{path}, line {lines[-1]}"


@settings(max_examples=250)
@given(rows, blocks, st.data())
def test_delimited(path, rows, block, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    order = data.draw(st.permutations(range(4)))
    delimiter, text, lines = pick(",", ";", "\t"), io.StringIO(), []
    quoting = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    text.write(pick("", "\n", "Votes of 2009\n\n", "# by user, time and text\n# two\n"))
    spell = pick(str, str.upper, " {} ".format)
    writer.writerow(spell([*COLUMNS, "extra"][place]) for place in order)
    for row in rows:
        text.write(pick("", "", "\n", "  \n", delimiter * 3 + "\n", "# a note\n"))
        lines.append(text.getvalue().count("\n") + 1)
        writer.writerow((*row, "x")[place] for place in order)
    saved = text.getvalue()[: pick(None, -1)].replace("\n", pick("\n", "\r\n", "\r"))
    path.write_bytes(saved.encode(pick("utf-8", "utf-8-sig")))
    assert_reads_as(path, block, rows, lines)


@given(rows, blocks, st.randoms())
def test_json_lines_whose_types_vary(path, rows, block, random):
    def spelled(value):
        return (
            int(value)
            if str(value).isdecimal() and value != "007" and random.random() < 0.8
            else str(value)
        )

    records = (dict(zip(COLUMNS, map(spelled, row), strict=True)) for row in rows)
    path.write_text("\n".join(map(json.dumps, records)))
    assert_reads_as(path, block, rows, [len(rows)])


PIECES = [*',;\t\n\n\n" #{}[:1\0-.', "user,time,text\n", "a,1,b\n", '{"user":', "1/2/09", "1e999"]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14),
    st.sampled_from([{}, {"user": 1, "time": 2, "text": 3}]),
)
def test_anything_is_read_or_refused(path, pieces, names):
    path.write_text("".join(pieces))
    with contextlib.suppress(InputError):
        table = tables.read(path, COLUMNS, names, tuple(COLUMNS))
        assert {len(values) for values in table.columns.values()} == {len(table)}


some_ids = st.lists(st.none() | st.integers(-3, 3)) | st.lists(st.integers(-(2**63), 2**63 - 1))


@given(some_ids, some_ids, st.booleans())
def test_ids_are_numbered_together(one, other, as_text):
    second = pa.chunked_array([other[:1], other[1:]], pa.int64())
    codes, ids = tables.number_ids(
        pa.array(one, pa.int64()), second.cast("string") if as_text else second
    )
    assert len(ids) == len({*one, *other} - {None})
    assert [[None if code < 0 else int(ids[code]) for code in part] for part in codes] == [
        one,
        other,
    ]
