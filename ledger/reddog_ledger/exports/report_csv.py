"""Any report as one CSV file: its summary, then each section under a blank line and a title."""

import csv
import io
import unicodedata

from reddog_ledger.exports.report_cells import Cell, cell, summary
from reddog_ledger.reports.sections import sections
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Unit

# Without a byte-order mark, Excel reads the file in the machine's legacy code page.
_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for label, column, value in summary(report):
        writer.writerow([_head(label, column and column.unit), inert(value)])
    for section in sections(report):
        heads = [_head(column.title, column.unit) for column in section.columns]
        writer.writerows([[], [section.title], heads])
        writer.writerows(map(inert, map(cell, section.columns, line)) for line in section.lines)
    return _BYTE_ORDER_MARK + text.getvalue()


def _head(title: str, unit: Unit | None) -> str:
    return f"{title} %" if unit is Unit.PERCENT else title


def inert(value: Cell) -> Cell:
    """Put an apostrophe before text that could run as a formula. Numbers are left as they are."""
    if not isinstance(value, str):
        return value
    # A spreadsheet may trim a field, and some take a full-width sign for the plain one.
    as_read = unicodedata.normalize("NFKC", value).lstrip()
    return f"'{value}" if as_read.startswith(_FORMULA_STARTS) else value
