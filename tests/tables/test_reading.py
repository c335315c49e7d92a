"""Formats, compression, and where a fault is said to be."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from simsocial import InputError, tables
from simsocial.tables import Column, files

COLUMNS = {"time": Column("time", ("created_utc",)), "user": Column("id", ("meta.author",))}
CLEAN = {"time": [10, 20], "user": ["007", "NA"]}


def zipped(content, names=("votes.csv",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd, zipped]


@pytest.fixture
def read(tmp_path):
    def read(content, columns=COLUMNS, **options):
        (path := tmp_path / "votes").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return tables.read(path, columns, **options)

    return read


def as_lists(table):
    return table.to_frame().to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "time,user\n10,007\n20,NA",
        "sep=;\nTime ; USER\n10 ; 007\n;\n20 ; NA\n",
        "Votes, by day, 2009\n\nCreated UTC,x,User\n10,,007\n   \n20,,NA\n",
        "user,time\n007,10,\nNA,20,\n",
        "user,time,\n007,10\nNA,20\n",
        "time|user\n----------\n10|007\n20|NA\n",
        'time,user\n10,="007"\n20,NA\n',
        'time\tuser\ttext\n10\t007\t"Well, he said\n20\tNA\tno\n',
        '"10","007"\r"20","NA"\r',
        '{"time": 10, "user": "007"}\nnull\n\n{"user": "NA", "time": "20"}',
        '{"time": 10, "meta": {"author": "007"}}\n{"time": 20, "meta": {"author": "NA", "x": []}}',
        '// a\n{"time": 10, "user": "007", "x": NaN}\n{"time": 20, "user": "NA", "x": "\\ud83d"}',
        '[\n {\n "time": 10, "user": "007"},\n {"time": 20, "user": "NA"}]',
    ],
)
def test_forms_of_one_table(text, read):
    assert as_lists(read(text, headerless=("time", "user"))) == CLEAN


@pytest.mark.parametrize("pack", PACKERS)
def test_compressed_files_are_read_whole_or_refused(pack, read):
    packed = pack(("time,user\n" + "".join(f"{n},{n * n}\n" for n in range(40_000))).encode())
    assert len(read(packed)) == 40_000
    for cut in (len(packed) // 2, len(packed) - 3):
        with pytest.raises(InputError, match="cut short"):
            read(packed[:cut])


@pytest.mark.parametrize("pack", [bytes, *PACKERS])
def test_the_contents_of_any_file(pack, tmp_path):
    (tmp_path / "data").write_bytes(pack(bytes(range(256))))
    assert tables.File(tmp_path / "data").contents().read() == bytes(range(256))


def test_parquet_with_objects_and_categories(read):
    frame = pd.DataFrame({"time": [10, 20], "meta": [{"author": "007"}, {"author": "NA"}]})
    assert as_lists(read(frame.to_parquet())) == CLEAN
    content = pd.DataFrame(CLEAN).astype({"user": "category"}).to_parquet()
    assert as_lists(read(content)) == CLEAN
    with pytest.raises(InputError, match="cut short"):
        read(content[:-20])


def test_long_json_lines_whose_keys_and_types_change(read, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 50_000)
    text = '{"time": 1, "padding": "%s"}\n' % ("x" * 99) * 3000
    text += '{"time": 2, "user": 7}\n' * 3000 + 'null\n\n{"time": "3", "user": "ann"}\n'
    table = read(text, {"time": Column("time"), "user": Column("id", blanks=True)})
    assert table["time"].tolist() == [1] * 3000 + [2] * 3000 + [3]
    assert table["user"].to_pylist() == [None] * 3000 + ["7"] * 3000 + ["ann"]
    assert table.where(6000).endswith("line 6003")


def test_halves_of_emoji_leave_ids_distinct_and_whole_ones_alone(read):
    names = ["a\ud83d", "a\ud83e", "a\ude00", "a\U0001f600"]
    users = read(json.dumps([{"time": 1, "user": name} for name in names]))["user"].to_pylist()
    assert (len(set(users)), users[-1]) == (4, names[-1])


def test_a_name_that_suggests_compression_does_not_count(tmp_path):
    for content in b"time,user\n10,007\n20,NA", bz2.compress(b"time,user\n10,007\n20,NA"):
        (path := tmp_path / "votes.csv.gz").write_bytes(content)
        assert as_lists(tables.read(path, COLUMNS)) == CLEAN


def test_several_files_make_one_table(tmp_path):
    (tmp_path / "a").write_text("time,user,topic\n2009-07-02,7,news\n")
    (tmp_path / "b").write_text('\n{"user": "ann", "time": "3 July 2009"}')
    columns = COLUMNS | {"topic": Column("text", required=False), "x": Column("id", required=False)}
    table = tables.read([tmp_path / "a", tmp_path / "b"], columns)
    assert table["user"].to_pylist() == ["7", "ann"]
    assert table["topic"].to_pylist() == ["news", None]
    assert table["time"][1] - table["time"][0] == 86_400
    assert "x" not in table
    assert table.where(1) == f"{tmp_path / 'b'}, line 2"


def test_the_users_names_win_and_usual_names_go_by_preference(read):
    text = "created_utc,time,user,who\n1,2,3,4\n"
    assert as_lists(read(text)) == {"time": [2], "user": [3]}
    names = tables.parse_names(["user=Who", "time=1"])
    assert as_lists(read(text, names=names)) == {"time": [1], "user": [4]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('# a\ntime,user,text\n1,a,"x\ny"\n\n,,\n# b\nsoon,b,z\n', "line 8: time: 'soon'"),
        ("time,user\n1,a\n2,\n", "line 3: user: the value is blank"),
        ("time,user\n1,a\nNaN,b\n", "line 3: time: the value is blank or NaN"),
        ("time,user\n1,a\n-inf,b\n", "line 3: time: -inf is infinite"),
        ('time,user,text\n1,a,x\n2,b,"cut\n3,c,y\n', "line 3: a quote opens"),
        ("time,user\n1,a\n2,b,c\n3,d\n", "line 3: has 3 cells"),
        ("time,user,User\n1,a,b\n", "two columns are called 'user'"),
        ("time,who\n1,a\n", "no column is called user .* 'time' and 'who'"),
        ("1,a\n2,b\n", "is not a header"),
        ('{"time": 1, "user": 1}\n{"time": 2, "us', "line 2: the JSON is cut short"),
        ('{"time": 1, "user": 1}\n\n{"time": 2}', "line 3: user: the value is blank"),
        ('{"time": 1, "user": 1}\n[1]', r"not a JSON object .* at `\$\[1\]`"),
        ('{"data": [{"time": 1, "user": 1}]}\n{"time": 2, "user": 2}', "required field `data`"),
        ('{"time": 1, "user": 1}\n# a note', "line 2: is not valid JSON .* '# a note'"),
        ("time,user\n1,é\n".encode("latin-1"), "line 2: user: .* not text .* --encoding"),
        ("time,user\n1,a\n".encode("utf-16-le"), "--encoding utf-16-le"),
        (zipped(b"", ["[Content_Types].xml", "sheet.xml"]), "office document"),
        (zipped(b"", ["a.csv", "b.csv"]), "holds 2 files"),
        (" \n", "is empty"),
    ],
)
def test_faults_are_placed(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


def test_what_is_not_a_file(tmp_path):
    for path, message in [(tmp_path, "is a folder"), (tmp_path / "lost", "cannot be read")]:
        with pytest.raises(InputError, match=message):
            tables.read(path, COLUMNS)


def test_a_line_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_ROW", 1000)
    with pytest.raises(InputError, match="line of over 1,000 characters"):
        read(gzip.compress(b"time,user\n" + b"1" * 10**7))


def test_a_spreadsheet_finds_no_formula_in_what_is_written(tmp_path):
    names = ["=1+1", " @x", "+a", "-a", "a\r=1", "-5", "ann"]
    frame = pd.DataFrame({"=name": pd.Categorical(names), "effect": -0.5})
    tables.write_csv(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == ("'=name", "'=1+1", "' @x", "'+a", "'-a", "a\r=1", "-5", "ann")
    assert set(second) == {"effect", "-0.5"}
    assert frame["=name"].tolist() == names


@pytest.mark.parametrize("scores", ['450\n"1,520"\n"2,045"', "450\n1520.0\n2045.0"])
def test_a_mark_in_whole_numbers_parts_thousands(scores, tmp_path):
    (path := tmp_path / "a.csv").write_text("a,score\nx," + scores.replace("\n", "\nx,"))
    table = tables.read(path, {"score": tables.Column("number", whole=True)})
    assert table["score"].tolist() == [450, 1520, 2045]


def test_a_header_is_not_split_at_spaces_to_find_a_name(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "Post ID,Tag List,Post Time Now\n71,a b c d e,4\n72,a,9\n"
    )
    with pytest.raises(InputError, match=r"'Tag List' and 'Post Time Now'.*--column time="):
        tables.read(
            path, {"user": tables.Column("id", ("post_id",)), "time": tables.Column("time")}
        )
