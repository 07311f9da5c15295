"""A report's values as a spreadsheet holds them, and any report as one CSV file."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from reddog_ledger.reports.sections import (
    Column,
    checkpoint_of,
    facts,
    made_at,
    sections,
)
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Unit
from reddog_schemas.text import printable

Cell = str | int | float | Decimal | date | None
# XML cannot hold these two characters, and a workbook with one in it does not open.
_NOT_IN_XML = {0xFFFE: r"\ufffe", 0xFFFF: r"\uffff"}
# Without a byte-order mark, Excel reads the file in the machine's legacy code page.
_BYTE_ORDER_MARK = "\ufeff"
_FORMULA_STARTS = ("=", "+", "-", "@")


def cell(column: Column, value: Any) -> Cell:
    """Convert a value for a spreadsheet: cents to whole units, and a time to the house's clock."""
    if value is None or isinstance(value, bool | str | tuple):
        return safe_text(column.text(value)) or None
    if column.is_money:
        return Decimal(value).scaleb(-2)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None, microsecond=0)
    figure: int | float | date = value
    return figure


def summary(report: Report) -> Iterator[tuple[str, Column | None, Cell]]:
    """Yield each value outside the sections, with its label and, for a fact, its column."""
    yield "Report", None, report.title
    yield "First day", None, report.day
    yield "Last day", None, report.last_day
    yield "Status", None, report.status
    yield "Currency", None, report.currency
    for label, text in ("House", report.house), ("Licence", report.licence):
        if text:
            yield label, None, safe_text(text)
    yield "Made", None, made_at(report).replace(tzinfo=None, microsecond=0)
    yield "Made by", None, f"reddog {report.version}"
    for column, value in facts(report):
        yield column.title, column, cell(column, value)
    for note in report.notes:
        yield "Note", None, safe_text(note)
    if checkpoint := checkpoint_of(report):
        yield "Checkpoint", None, checkpoint


def safe_text(text: str) -> str:
    return printable(text).translate(_NOT_IN_XML)


def as_csv(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for label, column, value in summary(report):
        writer.writerow([_csv_head(label, column and column.unit), inert(value)])
    for section in sections(report):
        heads = [_csv_head(column.title, column.unit) for column in section.columns]
        writer.writerows([[], [section.title], heads])
        writer.writerows(map(inert, map(cell, section.columns, line)) for line in section.lines)
    return _BYTE_ORDER_MARK + text.getvalue()


def _csv_head(title: str, unit: Unit | None) -> str:
    return f"{title} %" if unit is Unit.PERCENT else title


def inert(value: Cell) -> Cell:
    """Put an apostrophe before text that could run as a formula. Numbers are left as they are."""
    if not isinstance(value, str):
        return value
    # A spreadsheet may trim a field, and some take a full-width sign for the plain one.
    as_read = unicodedata.normalize("NFKC", value).lstrip()
    return f"'{value}" if as_read.startswith(_FORMULA_STARTS) else value
