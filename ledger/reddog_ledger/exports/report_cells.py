"""A report's values as a spreadsheet holds them: what the CSV file and the workbook share."""

from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from reddog_ledger.reports.sections import Column, checkpoint_of, facts, made_at
from reddog_schemas.answers.reports import Report
from reddog_schemas.text import printable

Cell = str | int | float | Decimal | date | None

# XML cannot hold these two characters, and a workbook with one in it does not open.
_NOT_IN_XML = {0xFFFE: r"\ufffe", 0xFFFF: r"\uffff"}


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
