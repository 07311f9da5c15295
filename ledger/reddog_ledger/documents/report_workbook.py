"""Any report as a workbook: a summary, then a sheet for each section that has rows."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from textwrap import wrap
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins

from reddog_ledger.documents.report_sheets import Cell, cell, safe_text, summary
from reddog_ledger.reports.sections import Column, Section, imprint, issuer, sections, subtitle
from reddog_schemas.answers.reports import Report
from reddog_schemas.base import Unit
from reddog_schemas.errors import Refused

MOST_ROWS = 1_048_576
# Widths are in letters, and heights in points.
_WIDEST, _WRAPS_AT = 52, 46
_LINE_HEIGHT, _TALLEST = 15, 409
_LONGEST_NAME, _LONGEST_IN_MARGIN = 31, 150
_PERCENT = "0.00%"
_BOLD = Font(name="Calibri", size=11, bold=True)
_SHADE = PatternFill("solid", fgColor="E8EAED")
_FIGURES = Alignment(horizontal="right", vertical="top")
_OVER_FIGURES = Alignment(horizontal="right", vertical="top", wrap_text=True)
_WORDS = Alignment(horizontal="left", vertical="top", wrap_text=True, indent=1)


def save_workbook(report: Report, path: Path) -> None:
    parts = [section for section in sections(report) if section.rows]
    for section in parts:
        if len(section.lines) >= MOST_ROWS:
            cause = f"{section.title} has {len(section.rows):,} rows, more than a sheet holds."
            raise Refused("too_long", cause, "Write it as .csv, or ask for fewer days.")
    book = Workbook(write_only=True)
    book.properties.title, book.properties.creator = report.title, "reddog"
    # The workbook is packed in memory, because openpyxl prints tracebacks when a disk is full.
    packed = BytesIO()
    try:
        _add_summary(book, report)
        for section in parts:
            _add_section(book, report, section)
        book.save(packed)
    except OSError:
        _close_scratch_files(book.worksheets)
        raise
    path.write_bytes(packed.getvalue())


def _close_scratch_files(sheets: Sequence[Any]) -> None:
    for sheet in sheets:
        with suppress(Exception):
            sheet.close()


def _add_summary(book: Workbook, report: Report) -> None:
    (label, _, title), *rest = summary(report)
    sheet = _sheet(book, report, "Summary", [24, _WIDEST])
    sheet.append([_head(sheet, label, _WORDS), _head(sheet, title, _WORDS)])
    for number, (label, column, value) in enumerate(rest, 2):
        row = [_styled(sheet, None, label, _WORDS), _styled(sheet, column, value, _WORDS)]
        _append(sheet, number, row)


def _add_section(book: Workbook, report: Report, section: Section) -> None:
    columns = section.columns
    widths = [_width(section, index) for index in range(len(columns))]
    sheet = _sheet(book, report, section.title, widths)
    # Headings wrap, so that a wide sheet prints large enough. The last line is for filter buttons.
    lines = max(len(wrap(c.title, width - 2)) for c, width in zip(columns, widths, strict=True))
    sheet.row_dimensions[1].height = (lines + 1) * _LINE_HEIGHT
    sheet.freeze_panes = "B2"
    sides = [_FIGURES if section.is_figure(index) else _WORDS for index in range(len(columns))]
    sheet.append([_head(sheet, c.title, side) for c, side in zip(columns, sides, strict=True)])
    for number, line in enumerate(section.lines, 2):
        row = [
            _styled(sheet, column, cell(column, value), side)
            for column, value, side in zip(columns, line, sides, strict=True)
        ]
        if line is section.totals:
            for each in row:
                each.font = _BOLD
        _append(sheet, number, row)
    # The filter leaves out the totals, so that sorting keeps them at the bottom.
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(section.rows) + 1}"


def _sheet(book: Workbook, report: Report, title: str, widths: Sequence[int]) -> Any:
    sheet = book.create_sheet(title.replace("/", " or ")[:_LONGEST_NAME])
    sheet.freeze_panes = "A2"
    for index, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(index)].width = width
    _set_up_printing(sheet, report, title)
    return sheet


def _set_up_printing(sheet: Any, report: Report, title: str) -> None:
    """One page wide, with the headings on every page, so that a loose page says what it is."""
    sheet.print_title_rows = "1:1"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.page_margins = PageMargins(
        left=0.4, right=0.4, top=0.9, bottom=0.8, header=0.4, footer=0.4
    )
    # The header keeps its size when a wide sheet is shrunk.
    sheet.HeaderFooter.scaleWithDoc = False
    sheet.oddHeader.left.text = _margin_text(f"{report.title}: {title}")
    sheet.oddHeader.right.text = _margin_text(subtitle(report))
    sheet.oddFooter.left.text = _margin_text(issuer(report))
    sheet.oddFooter.right.text = f"{_margin_text(imprint(report))}, page &P of &N"


def _margin_text(text: str) -> str:
    """In a header or footer & begins a code, and Excel takes 255 characters in all."""
    return safe_text(text).replace("&", "&&")[:_LONGEST_IN_MARGIN].rstrip("&")


def _append(sheet: Any, number: int, row: list[Any]) -> None:
    """Append a row and set its height, because some programs do not grow a row for wrapped text."""
    texts = (each.value for each in row if isinstance(each.value, str))
    lines = max(
        (sum(len(part) // _WRAPS_AT + 1 for part in t.splitlines()) for t in texts), default=1
    )
    if lines > 1:
        sheet.row_dimensions[number].height = min(lines * _LINE_HEIGHT, _TALLEST)
    sheet.append(row)


def _width(section: Section, index: int) -> int:
    column = section.columns[index]
    texts = *column.title.split(), *(column.text(line[index]) for line in section.lines)
    return min(max(map(len, texts)) + (2 if section.is_figure(index) else 3), _WIDEST)


def _head(sheet: Any, title: Cell, side: Alignment) -> Any:
    head = _styled(sheet, None, title, _OVER_FIGURES if side is _FIGURES else side)
    head.font, head.fill = _BOLD, _SHADE
    return head


def _styled(sheet: Any, column: Column | None, value: Cell, side: Alignment) -> Any:
    made: Any = WriteOnlyCell(sheet)
    made.alignment, made.number_format = side, _number_format(column, value)
    made.value = Decimal(str(value)) / 100 if made.number_format == _PERCENT else value
    if isinstance(value, str):
        # openpyxl takes "=1+1" for a formula. The prefix keeps it text when someone edits it, too.
        made.data_type, made.quotePrefix = "s", True
    return made


def _number_format(column: Column | None, value: Cell) -> str:
    if isinstance(value, date):
        return "yyyy-mm-dd" + " hh:mm:ss" * isinstance(value, datetime)
    if column and isinstance(value, float | Decimal):
        return _PERCENT if column.unit is Unit.PERCENT else "#,##0." + "0" * column.decimals
    return "General"
