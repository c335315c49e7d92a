"""Encodings, workbooks, files of the wrong kind, and the limits on what is opened."""

import bz2
import datetime
import gzip
import io
import re
import sqlite3
import subprocess
import sys
import tarfile

import pandas as pd
import pytest

from simsocial import InputError, networks, tables, threads, voting
from simsocial.studies.planning.record import read_daily
from simsocial.tables import Column

COLUMNS = {"time": Column("time"), "user": Column("id", blanks=True)}
NOON = datetime.datetime(2009, 7, 13, 12)
TEXT = "time,user,text\n1,Zoë,“so”\n2,Zoé,x\n"


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="data"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return saved


def users(path, **options):
    return tables.read(path, COLUMNS, **options)["user"].to_pylist()


@pytest.mark.parametrize(
    "content",
    [
        b"time,user,caf\xe9\n1,ann,\x92\n# d\xe9j\xe0 vu\n2,bob,a\0\n",
        b'{"time": 1, "user": "ann", "x": "\x92"}\n{"time": 2, "user": "bob"}',
        b'[{"time": 1, "user": "ann", "x": "\x92"}, {"time": 2, "user": "bob"}]',
    ],
)
def test_bytes_in_a_column_that_is_not_read_do_not_matter(content, saved):
    assert users(saved(content)) == ["ann", "bob"]
    with pytest.raises(InputError, match=r"user: 'b.b' has bytes that are not text"):
        users(saved(content.replace(b"bob", b"b\xf6b")))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_advised_encoding_reads_the_file(encoding, pack, saved):
    path = saved(pack(TEXT.encode(encoding)))
    with pytest.raises(InputError, match="--encoding") as refusal:
        users(path)
    advised = re.findall(r"utf-\d+(?:-.e)?|cp1252", str(refusal.value))[-1]
    assert users(path, encoding=advised) == ["Zoë", "Zoé"]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("cp1252", "is UTF-8 text"), ("utf-16", "is UTF-8 text"), ("zip", "not an encoding")],
)
def test_a_wrong_encoding_is_refused(encoding, message, saved):
    with pytest.raises(InputError, match=message):
        users(saved(TEXT.encode("utf-8-sig")), encoding=encoding)


def test_every_reader_takes_an_encoding_and_a_workbook(saved, workbook):
    def days(path, encoding):
        return len(read_daily(path, {}, None, encoding).values)

    def votes(path, encoding):
        return len(voting.read_votes(path, encoding=encoding).counts)

    def scores(path, encoding):
        return voting.read_snapshots(path, encoding=encoding).table.votes.tolist()

    def fans(path, encoding):
        return networks.read(path, encoding=encoding).ids.tolist()

    def parents(path, encoding):
        return threads.read(path, encoding=encoding).parents.tolist()

    for reader, rows, expected in [
        (days, [("day", "value"), *((day, 9 + day % 4) for day in range(28))], 28),
        (votes, [("time", "user", "story"), (NOON, "Zoë", 1), (NOON, "Zoé", 1)], 2),
        (scores, [("time", "story", "score"), (NOON, "é", 1520)], [1520]),
        (fans, [("fan", "followed"), (7, "Zoë")], ["Zoë", "7"]),
        (parents, [("id", "parent", "thread"), (1, 9, 9), (2, 1, 9)], [0, 1]),
    ]:
        text = "".join("\t".join(map(str, row)) + "\r\n" for row in rows)
        assert reader(saved(text.encode("utf-16")), "utf-16") == expected
        assert reader(saved(workbook(one=rows)), None) == expected


def test_a_sheet_as_people_lay_it_out(saved, workbook):
    rows = [(), (None, "Votes"), (), (None, "Time", "User", "Note")]
    rows += [(None, NOON, 10**14 + 1, "a\nb"), (), (None, NOON, 7, "#REF!")]
    path = saved(workbook(notes=[("Made", "today")], votes=rows, empty=[], hidden=rows))
    table = tables.read(path, COLUMNS)
    assert table["user"].to_pylist() == [10**14 + 1, 7]
    assert (table["time"].tolist(), table.dated) == ([1_247_486_400] * 2, {"time"})
    assert table.where(1) == f"{path}, sheet 'votes', line 7"


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [COLUMNS, (1, 1234567890123456789)]}, "line 2: user: .* rounded"),
        ({"a": [COLUMNS, (1, 10**15 + 10)]}, "line 2: user: .* rounded"),
        ({"a": [COLUMNS, (1, "#N/A")]}, "line 2: user: .* spreadsheet's error"),
        (
            {"a": [COLUMNS, (1, 2)], "b": [COLUMNS, (3, 4)]},
            "each of the sheets 'a' and 'b' .* Hide",
        ),
        ({"a": [("time", "who"), (1, 2)], "b": [("x",)]}, "(?s)none of .* --column user="),
        ({"a": []}, "is empty"),
    ],
)
def test_what_a_workbook_leaves_in_doubt(sheets, message, saved, workbook):
    with pytest.raises(InputError, match=message):
        users(saved(workbook(**sheets)))


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table votes (time, user)")
    content = connection.serialize()
    connection.close()
    return content


def tarball():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:bz2") as archive:
        archive.addfile(tarfile.TarInfo("votes.csv"))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n", "a PDF document"),
        (b"\n<!DOCTYPE html><html>", "a web page"),
        (b'<?xml version="1.0"?>\n<posts><row Id="1"/></posts>', "an XML document"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\(xls\).* Save it as xlsx"),
        (b'window.YTD.tweets.part0 = [{"tweet": {}}]', "JSON within other text"),
        (database(), "an SQLite database"),
        (tarball(), "a tar archive.* Unpack it"),
        (
            gzip.compress(pd.DataFrame({"a": [1]}).to_parquet()),
            "a Parquet file within a compressed",
        ),
        (b"\x01\0\0\0\x07\0\0\0\0\0", "binary data"),
        (b"[[1, 2], [3, 4]]", "JSON without an object for each row"),
        (pd.DataFrame({"time": [1], "user": [2]}).to_json(), 'orient="records"'),
        (gzip.compress(gzip.compress(b"1,2")), "a gzip file within a compressed file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("reader", [voting.read_votes, networks.read])
def test_the_format_that_was_found_is_named(content, message, reader, saved):
    with pytest.raises(InputError, match=message):
        reader(saved(content))


@pytest.mark.parametrize("first", ["PAR1", "graph", "From", "<b>", "[1st]", "% sym"])
def test_a_table_is_not_taken_for_another_format(first, saved):
    assert users(saved(f"{first},time,user\nx,1,ann\n")) == ["ann"]


_UNDER_A_CAP = """
import resource, sys
import psutil
from simsocial import InputError, networks
networks.read(sys.argv[1])
cap = psutil.Process().memory_info().vms + 800_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[2:]:
    try:
        print(networks.read(path).summary)
    except InputError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_limits_are_met_under_a_cap_on_memory(saved, workbook):
    def swelling(start, piece, pack=gzip.compress):  # to 4 GB, since joined archives are one
        return pack(start) + pack(piece * (2_000_000 // len(piece))) * 2000

    uses = "".join(f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 50_000))
    far = '<row><c r="A1"><v>1</v></c></row><row><c r="CA1000000"><v>1</v></c></row>'
    deep = '{"fan": 1, "followed": 2, "x": ' + "[" * 10**6 + "]" * 10**6 + "}"
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    cases = [
        (swelling(b"fan,followed\n", b"1,2\n"), "over 200 times its size"),
        (b"fan,followed\n1," + b"2" * 60_000_000, "line of over 50,000,000"),
        (b'fan,followed\n1,"' + b"2222222\n" * 7_000_000, "never closes"),
        (swelling(b"[", b"{},"), "over 200 times its size"),
        (swelling(b"<graphml>", b"<a>"), "over 200 times its size"),
        (swelling(b"*Vertices 2\n*Arcs\n", b"\n", bz2.compress), "over 200 times its size"),
        (workbook(a=" " * 100_000_000), "over 200 times its size"),
        (workbook("x" * 100_000, a=uses), "over 200 times its size"),
        (workbook(a=far), "spans 1,000,000 rows and 79 columns"),
        (deep, "nested more deeply"),
        ("<graphml>" + "<a>" * 10**6 + "</a>" * 10**6 + "</graphml>", "holds 0 graphs"),
        (f'<!DOCTYPE g [<!ENTITY e0 "ha">{entities}]><graphml>&e12;</graphml>', "not expanded"),
    ]
    paths = [saved(content, str(n)) for n, (content, _) in enumerate(cases)]
    command = [sys.executable, "-c", _UNDER_A_CAP, saved("1,2\n"), *paths]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert printed.returncode == 0, printed.stderr[-2000:]
    for line, (_, message) in zip(printed.stdout.splitlines(), cases, strict=True):
        assert message in line
