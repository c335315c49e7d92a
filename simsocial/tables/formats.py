"""What a file is, by its first bytes, and what to do with one that a reader cannot use."""

import codecs
import re
from typing import NamedTuple

from simsocial.errors import InputError

UNDECODED = "\uffff"
"""What stands for bytes that are not text. Unicode keeps this code out of files, for such uses."""
_GIVE = "Give its encoding with --encoding {}, or as `encoding` in Python or in `network`."
NOT_DECODED = (
    "has bytes that are not text in the encoding that was used, by default UTF-8. "
    f"{_GIVE.format('NAME')} Excel's in Western Europe and the Americas is cp1252."
)


class _Format(NamedTuple):
    start: str
    called: str
    advice: str = "Export the data in it as CSV."


_UNPACK = "Unpack it, and name the file in it."
_NETWORK = "Give it where a network belongs: as --network, or as a scenario's network.path."
_RAW = "Download the raw file instead."
_RESAVE = "Save it as xlsx or CSV."
_BINARY_OR_TEXT = f"Export the data as CSV. Is it text? {_GIVE.format('NAME')}"
_PROLOG = r"(?s:\s*<[?!].*?)?\s*"  # XML's declaration, comments and document type

_BINARY = {
    "gzip": _Format(r"\x1f\x8b", "a gzip file", _UNPACK),
    "zip": _Format(r"PK(\x03\x04|\x05\x06)", "a zip archive", _UNPACK),
    "tar": _Format(r"(?s:.{257})ustar[\0 ]", "a tar archive", _UNPACK),
    "7z": _Format(r"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", _UNPACK),
    "parquet": _Format(r"PAR1[\0-\x1f]", "a Parquet file"),
    "feather": _Format(r"ARROW1\0", "an Arrow or Feather file", "Save it as Parquet."),
    "xls": _Format(
        r"\xd0\xcf\x11\xe0",
        "an old Excel file (xls), or an Office file with a password",
        "Save it as xlsx or CSV, with no password.",
    ),
    "sqlite": _Format("SQLite format 3\0", "an SQLite database", "Export its table as CSV."),
    "pdf": _Format("%PDF-", "a PDF document", "Get the data that it was made from, as CSV."),
    "image": _Format(r"\x89PNG|\xff\xd8\xff", "a picture", "Check that it is the right file."),
    "matlab": _Format(r"MATLAB \d\.\d MAT", "a MATLAB file"),
    "hdf5": _Format(r"\x89HDF", "an HDF5 file"),
    "numpy": _Format(r"\x93NUMPY", "a NumPy array"),
    "pickle": _Format(r"\x80[\x02-\x05]", "a Python pickle"),
    "r": _Format(r"(RD[XA]\d\n)?X\n\0\0\0", "a file of R's (rds or RData)"),
}
_TEXT = {
    "graphml": _Format(_PROLOG + r"<(\w+:)?graphml\b", "a network in GraphML", _NETWORK),
    "gexf": _Format(_PROLOG + r"<(\w+:)?gexf\b", "a network in GEXF", _NETWORK),
    "html": _Format(_PROLOG + r"(?i:<(!doctype html|html|table)\b)", "a web page (HTML)", _RAW),
    "xml": _Format(r"\s*<(\?xml|!DOCTYPE|!--|\w+ xmlns|\w+>\s*<)", "an XML document"),
    "mtx": _Format(r"\s*(?i:%+MatrixMarket)", "a Matrix Market file", _NETWORK),
    "pajek": _Format(
        r"\s*(%.*\n\s*)*(?i:\*network\b|(.*\n\s*){0,3}\*vertices\s+\d)", "a Pajek network", _NETWORK
    ),
    "dot": _Format(
        r'\s*((#|//).*\n\s*)*(strict )?(di)?graph\s+(("[^"]*"|\w+)\s*)?\{',
        "a Graphviz drawing (DOT)",
        "Save the network as GraphML or as an edge list.",
    ),
    "gml": _Format(
        r'\s*(#.*\n\s*|(?i:creator|version|comment)\s+("[^"]*"|[\d.]+)\s*)*graph\s*\[',
        "a network in GML",
        _NETWORK,
    ),
    "edges": _Format(
        r"\s*(% ?(a?sym|bip) \w+\s|# (Und|D)irected graph\b)",
        "KONECT's or SNAP's edge list",
        _NETWORK,
    ),
    "node-link": _Format(
        r'\s*\{\s*("directed"\s*:\s*\w+,\s*"multigraph"|"nodes"\s*:\s*\[(?s:.*)"source"\s*:)',
        "a drawing's nodes and links, in JSON",
        "Save the network as GraphML or as an edge list.",
    ),
    "wrapped": _Format(
        r"(```\w*|window\.[\w.]+ =)\s*[\[{]", "JSON within other text", "Keep only the JSON."
    ),
    "lfs": _Format(r"version https://git-lfs\.", "a Git LFS pointer", _RAW),
    "mbox": _Format(
        r"From \S+( at \S+)? +\w{3} \w{3} +\d.*\n[\w-]+:",
        "a mailbox (mbox)",
        "Give it to `fit threads`, which reads its threads.",
    ),
    "json": _Format(
        r'\s*(((#|//).*|null)\n\s*)*(\{\s*["}]|\[\s*([\[{]|\]\s*$|(-?\d+|"[^"]*")\s*,))', "JSON"
    ),
}
_OTHERS = {
    "xlsx": _Format("", "an Excel workbook (xlsx)"),
    "office": _Format("", "an ods, xlsb, Numbers or other office document", _RESAVE),
    "binary": _Format("", "binary data, or text in another encoding", _BINARY_OR_TEXT),
    "text": _Format("", "plain text"),
}
_MARKED = {  # text whose first bytes show its encoding
    "utf-8": _Format(r"\xef\xbb\xbf", "UTF-8 text", "Give no encoding, or --encoding utf-8."),
    "utf-32": _Format(r"\xff\xfe\0\0|\0\0\xfe\xff", "UTF-32 text", _GIVE.format("utf-32")),
    "utf-16": _Format(r"\xff\xfe|\xfe\xff", "UTF-16 text", _GIVE.format("utf-16")),
    "utf-16-le": _Format(r"([^\0]\0){4}", "UTF-16 text", _GIVE.format("utf-16-le")),
    "utf-16-be": _Format(r"(\0[^\0]){4}", "UTF-16 text", _GIVE.format("utf-16-be")),
}
_ALL = _BINARY | _TEXT | _MARKED | _OTHERS
_STRAY_NULS = 2  # near a file's start. More mean that it is not text.


def of(start: bytes, encoding: str) -> str:
    """The format of a file that starts so, if any text in it is to be in this encoding."""
    signature, text = start[:300].decode("latin-1"), start[:30_000].decode(encoding, "ignore")
    # With no runs of white space, no pattern can backtrack for long.
    tidy = re.sub("[\0\ufeff]", "", text).replace("\r", "\n").lstrip()
    tidy = re.sub(r"\s\s+", lambda run: "\n" if "\n" in run[0] else " ", tidy)
    found = _first(_BINARY, signature) or _first(_TEXT, tidy)
    if found in (*_BINARY, "graphml", "gexf"):  # XML names its own encoding
        return str(found)
    mark, codec = _first(_MARKED, signature), codecs.lookup(encoding).name
    if mark and not codec.startswith(mark):
        return mark
    lacks_mark = codec in ("utf-16", "utf-32") and not mark
    return "binary" if lacks_mark or text[:200].count("\0") > _STRAY_NULS else found or "text"


def of_archive(members: list[str]) -> str:
    """The format of a zip archive with these files."""
    if "xl/workbook.xml" in members:
        return "xlsx"
    office = {"[Content_Types].xml", "mimetype", "Index/Document.iwa"} & set(members)
    return "office" if office else "zip"


def _first(formats: dict[str, _Format], start: str) -> str | None:
    return next((name for name, each in formats.items() if re.match(each.start, start)), None)


def called(found: str) -> str:
    """A format in words, as in "a PDF document"."""
    return _ALL[found].called


def wrong_format(path: object, found: str, wanted: str) -> InputError:
    """The error for a file in the format `found`, where `wanted`, such as "a table", belongs."""
    return InputError(
        f"{path}: is {called(found)}, and cannot be read as {wanted}. {_ALL[found].advice}"
    )
