import datetime
import io
import zipfile
from xml.sax.saxutils import escape

import pytest

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def _cell(place, value):
    if isinstance(value, datetime.datetime):
        days = (value - datetime.datetime(1899, 12, 30)) / datetime.timedelta(1)
        return f'<c r="{place}" s="1"><v>{days}</v></c>'
    if isinstance(value, str) and not value.startswith("#"):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<c r="{place}" t="{"e" if isinstance(value, str) else "n"}"><v>{value}</v></c>'


def _rows(rows):
    for number, row in enumerate(rows, 1):
        places = (f"{letter}{number}" for letter in "ABCDEFGH")
        cells = (_cell(*each) for each in zip(places, row, strict=False) if each[1] is not None)
        yield f'<row r="{number}">{"".join(cells)}</row>'


def _relations(targets):
    listed = (
        f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(targets)
    )
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(listed)}</Relationships>'


@pytest.fixture
def workbook():
    """Makes an xlsx file's bytes from sheets, each a list of rows or else their XML."""

    def workbook(shared="", **sheets):
        states = {name: "hidden" if name == "hidden" else "visible" for name in sheets}
        names = (
            f'<sheet name="{name}" state="{state}" sheetId="{n + 1}" r:id="r{n}"/>'
            for n, (name, state) in enumerate(states.items())
        )
        parts = {
            "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
            f"<sheets>{''.join(names)}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": _relations(
                ("worksheet", f"worksheets/{name}.xml") for name in sheets
            ),
            "xl/styles.xml": f'<styleSheet {_MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/>'
            "</cellXfs></styleSheet>",
            "xl/sharedStrings.xml": f"<sst {_MAIN}><si><t>{shared}</t></si></sst>",
        }
        for name, rows in sheets.items():
            data = rows if isinstance(rows, str) else "".join(_rows(rows))
            parts[f"xl/worksheets/{name}.xml"] = (
                f"<worksheet {_MAIN}><sheetData>{data}</sheetData></worksheet>"
            )
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in parts.items():
                archive.writestr(name, text)
        return content.getvalue()

    return workbook
