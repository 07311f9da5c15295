"""Any report as a workbook: a summary, then a sheet for each section."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from reddog_ledger.errors import Refused
from reddog_ledger.files.report_cells import Cell, cell, summary
from reddog_ledger.reports.sections import Column, Section, sections
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Unit

MOST_ROWS = 1_048_576
_WIDEST = 70
_BOLD = Font(name="Calibri", size=11, bold=True)
_SHADE = PatternFill("solid", fgColor="E8EAED")
_FIGURES = Alignment(horizontal="right", vertical="top")
_WORDS = Alignment(horizontal="left", vertical="top", wrap_text=True, indent=1)


def save_workbook(report: Report, path: Path) -> None:
    parts = sections(report)
    for section in parts:
        if len(section.lines) >= MOST_ROWS:
            cause = f"{section.title} has {len(section.rows):,} rows, more than a sheet holds."
            raise Refused("too_long", cause, "Write it as .csv, or ask for fewer days.")
    book = Workbook(write_only=True)
    book.properties.title, book.properties.creator = report.title, "reddog"
    _add_summary(book, report)
    for section in parts:
        _add_section(book, section)
    book.save(path)


def _add_summary(book: Workbook, report: Report) -> None:
    (label, _, title), *rest = summary(report)
    sheet = _sheet(book, "Summary", [24, _WIDEST])
    sheet.append([_head(sheet, label, _WORDS), _head(sheet, title, _WORDS)])
    for label, column, value in rest:
        sheet.append([_styled(sheet, None, label, _WORDS), _styled(sheet, column, value, _WORDS)])


def _add_section(book: Workbook, section: Section) -> None:
    columns = section.columns
    sheet = _sheet(book, section.title, [_width(section, index) for index in range(len(columns))])
    sheet.freeze_panes = "B2"
    sides = [_FIGURES if section.is_figure(index) else _WORDS for index in range(len(columns))]
    sheet.append([_head(sheet, c.title, side) for c, side in zip(columns, sides, strict=True)])
    for line in section.lines:
        row = [
            _styled(sheet, column, cell(column, value), side)
            for column, value, side in zip(columns, line, sides, strict=True)
        ]
        if line is section.totals:
            for each in row:
                each.font = _BOLD
        sheet.append(row)
    # Without the totals, so that sorting leaves them at the foot.
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(section.rows) + 1}"


def _sheet(book: Workbook, title: str, widths: Sequence[int]) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for index, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(index)].width = width
    sheet.print_title_rows = "1:1"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    return sheet


def _width(section: Section, index: int) -> int:
    column = section.columns[index]
    widest = max((len(column.text(line[index])) for line in section.lines), default=0)
    # A heading needs room for its filter button too.
    return min(max(widest + 4, len(column.title) + 5), _WIDEST)


def _head(sheet: Any, title: Cell, side: Alignment) -> Any:
    head = _styled(sheet, None, title, side)
    head.font, head.fill = _BOLD, _SHADE
    if side is _FIGURES:
        head.alignment = Alignment(horizontal="right", vertical="top", indent=2)
    return head


def _styled(sheet: Any, column: Column | None, value: Cell, side: Alignment) -> Any:
    made: Any = WriteOnlyCell(sheet)
    made.value, made.alignment = value, side
    if isinstance(value, str):
        # openpyxl takes "=1+1" for a formula. The prefix keeps it text when someone edits it, too.
        made.data_type, made.quotePrefix = "s", True
    elif isinstance(value, date):
        made.number_format = "yyyy-mm-dd" + " hh:mm:ss" * isinstance(value, datetime)
    elif isinstance(value, Decimal):
        made.number_format = "#,##0.00"
    elif isinstance(value, float) and column:
        made.number_format = "#,##0." + "0" * column.decimals
        if column.unit is Unit.PERCENT:
            made.value, made.number_format = Decimal(str(value)) / 100, "0.00%"
    return made
