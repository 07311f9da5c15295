"""Files as spreadsheets and other programs save them. Each is its ending and its bytes."""

import re
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import xlwt
from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH


def csv(*lines, encoding="utf-8"):
    return ".csv", "".join(line + "\r\n" for line in lines).encode(encoding)


def xlsx(rows, *edits):
    book, out = Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    for edit in edits:
        edit(book.active)
    book.save(out)
    return ".xlsx", out.getvalue()


def style(area, **settings):
    return lambda tab: [
        setattr(cell, *pair) for row in tab[area] for cell in row for pair in settings.items()
    ]


def merge(area):
    return lambda tab: tab.merge_cells(area)


def hide(row):
    return lambda tab: setattr(tab.row_dimensions[row], "hidden", True)


def other_tab(title, *rows):
    return lambda tab: list(map(tab.parent.create_sheet(title).append, rows))


def from_1904(tab):
    tab.parent.epoch = MAC_EPOCH


def zipped(parts):
    with ZipFile(out := BytesIO(), "w") as package:
        for name, text in parts.items():
            package.writestr(name, text)
    return out.getvalue()


def repacked(content, *swaps, rename=str):
    """As another program writes it: each swap is a pattern in the XML, and what replaces it."""
    package = ZipFile(BytesIO(content[1]))
    parts = {rename(name): package.read(name).decode() for name in package.namelist()}
    for old, new in swaps:
        assert any(re.search(old, text) for text in parts.values()), old
        parts = {name: re.sub(old, new, text) for name, text in parts.items()}
    return content[0], zipped(parts)


def ods(rows):
    """A cell may also be given as its XML."""

    def cell(value):
        if value is None or str(value).startswith("<"):
            return value or "<table:table-cell/>"
        typed = 'office:value-type="string"'
        if isinstance(value, datetime):
            typed = f'office:value-type="date" office:date-value="{value.isoformat()}"'
        elif isinstance(value, (int, float)):
            typed = f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {typed}><text:p>{value}</text:p></table:table-cell>"

    mime = "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text", "manifest", "calcext")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{path}" manifest:media-type="{type}"/>'
        for path, type in (("/", mime), ("content.xml", "text/xml"))
    )
    columns = f'<table:table-column table:number-columns-repeated="{len(rows[0])}"/>'
    content = (
        f'<office:document-content {spaces} office:version="1.2"><office:body><office:spreadsheet>'
        f'<table:table table:name="Cage">{columns}{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    manifest = f'<manifest:manifest {spaces} manifest:version="1.2">{entries}</manifest:manifest>'
    parts = {"mimetype": mime, "META-INF/manifest.xml": manifest, "content.xml": content}
    return ".ods", zipped(parts)


def as_csv(rows):
    return csv(*(",".join("" if cell is None else str(cell) for cell in row) for row in rows))


def xls(rows, merged=()):
    """Each merged range is its first and last row, then its first and last column, from 0."""
    book, out = xlwt.Workbook(), BytesIO()
    tab, moment = book.add_sheet("Cage"), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            tab.write(number, column, value, *[moment] * isinstance(value, datetime))
    tab.merged_ranges.extend(merged)
    book.save(out)
    return ".xls", out.getvalue()
