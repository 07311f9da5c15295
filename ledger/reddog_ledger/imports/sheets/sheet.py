"""A file as rows under a header, without its title, blank rows, totals and closing notes."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

from reddog_ledger.files.output import File
from reddog_ledger.files.reading import read_bytes
from reddog_ledger.imports.sheets.delimited import text_grids
from reddog_ledger.imports.sheets.faults import Faults
from reddog_ledger.imports.sheets.grid import MEGABYTES, Grid, Uncalculated, bad_sheet
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS, Header, Layout, find_header
from reddog_ledger.imports.sheets.spills import Spills
from reddog_ledger.imports.sheets.workbook import workbook_grids
from reddog_ledger.progress import Progress
from reddog_ledger.text import quoted

T = TypeVar("T")

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PADDING = " \0\t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"|\'([0-9]+)')
_TOTAL = re.compile(r"((grand|sub|day|daily)[ -]?)?(totals?|sum|summe|gesamt)([ :(].*)?", re.I)


class Row(NamedTuple):
    number: int
    cells: dict[str, str]
    """By column. Those left empty are not there."""


class Sheet(NamedTuple):
    rows: list[Row]
    separator: str
    faults: Faults
    warnings: list[str]
    unread_columns: list[str]

    def read(self, row: Row, column: str, parse: Callable[[str], T]) -> T | None:
        """The meaning of a cell that must be filled in, or None with its fault noted."""
        return self.faults.attempt(row.number, column, _parsed, row.cells.get(column), parse)

    def column(self, *names: str) -> set[str]:
        return {row.cells[name] for row in self.rows for name in names if name in row.cells}


def read_sheet(file: File, layout: Layout, currency: str, progress: Progress) -> Sheet:
    header = find_header(_grids(file), layout, currency)
    sheet = Sheet([], header.grid.separator, Faults(), [], header.unread)
    # What looks like a footer is one only if no entry follows it.
    footer: list[tuple[Row, list[str]]] = []
    spills, after_total = Spills(header), False
    for row, cells, after_gap in _body(header, progress):
        if _is_total(row, cells):
            after_total = True
        elif _is_footer(row, cells, after_gap or bool(footer), after_total):
            footer.append((row, cells))
        else:
            sheet.rows.extend(held for held, _ in footer)
            footer, after_total = [], False
            if fault := spills.in_row(row.number, cells):
                sheet.faults.add(row.number, *fault)
            else:
                sheet.rows.append(row)
    for number, column, error in spills.at_end():
        sheet.faults.add(number, column, error)
    for row, cells in footer:
        first = quoted(next(filter(None, cells)))
        sheet.warnings.append(f"Row {row.number}, {first}, was taken for a footer and not read.")
    return sheet


def _grids(file: File) -> list[Grid]:
    raw = read_bytes(file, "a sheet", MEGABYTES)
    if raw.startswith(_OLD_OFFICE):
        cause = "The file is an old XLS workbook, or has a password."
        raise bad_sheet(cause, "Save it as CSV or XLSX, with no password.")
    return workbook_grids(raw) if raw.startswith(_ZIP) else text_grids(raw)


def _body(header: Header, progress: Progress) -> Iterator[tuple[Row, list[str], bool]]:
    """Each row below the header, its cells, and whether a blank row is above it."""
    headings, last = [_clean(heading) for heading in header.headings], header.row
    for number, written in header.grid.lines():
        if number <= header.row:
            continue
        if number % 1_000 == 0:
            progress(number, max(number, header.grid.length, 1))
        cells = [_clean(cell) for cell in written]
        if not any(cells) or cells == headings:
            continue
        filled = {name: cells[i] for name, i in header.columns.items() if i < len(cells)}
        row = Row(number, {name: text for name, text in filled.items() if text})
        if row.cells:
            yield row, cells, number > last + 1
            last = number


@lru_cache(maxsize=4_096, typed=True)
def _clean(cell: str) -> str:
    if type(cell) is not str:
        return cell
    cell = cell.strip(_PADDING)
    # ="007" and '007 are how people stop a spreadsheet from dropping the zeros.
    kept = cell.startswith(("=", "'")) and _KEPT_AS_TEXT.fullmatch(cell)
    return kept[2] or kept[1] if kept else cell


def _is_total(row: Row, cells: list[str]) -> bool:
    # A slip or a player may be called Total, but then the rest of an entry is there as well.
    if len(row.cells.keys() - AMOUNT_COLUMNS) >= 4:
        return False
    sums = [row.cells.get(column) for column in AMOUNT_COLUMNS]
    label = next((cell for cell in cells if cell and (cell not in sums or cell[0].isalpha())), "")
    name = row.cells.get("name", label)
    return bool(_TOTAL.fullmatch(label)) and (name == label or not name[0].isalpha())


def _is_footer(row: Row, cells: list[str], after_gap: bool, after_total: bool) -> bool:
    """Bare sums, or a note. One word is a note only below a total, as it could be a player."""
    if all(column in AMOUNT_COLUMNS for column in row.cells):
        return True
    return (after_total or (after_gap and " " in cells[0])) and sum(map(bool, cells)) == 1


def _parsed(text: str | None, parse: Callable[[str], T]) -> T:
    if text is None:
        raise bad_sheet("The cell is empty.", "Fill it in.")
    if isinstance(text, Uncalculated):
        cause = "The formula was saved without its result."
        raise bad_sheet(cause, "Open the workbook in a spreadsheet, and save it.")
    if "\ufffd" in text:
        cause = f"{quoted(text)} has a character that was lost in saving."
        raise bad_sheet(cause, "Type it again, and save the sheet as UTF-8.")
    return parse(text)
