"""XLSX."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import date, datetime, time
from functools import cache, partial
from io import BytesIO
from itertools import repeat
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl import load_workbook

from reddog_ledger.errors import BadInput, LedgerError
from reddog_ledger.files.reading import MB
from reddog_ledger.files.sheets.grid import (
    MEGABYTES,
    MOST_COLUMNS,
    Figure,
    Grid,
    Line,
    Uncalculated,
    bad_sheet,
)

_MOST_ROWS = 1_048_576
_NOISE = 1e-9
_FORMULA = re.compile(rb"</(?:\w+:)?f>")


def workbook_grids(raw: bytes) -> list[Grid]:
    """One for each tab that is not hidden."""
    with _unless_damaged():
        has_formulas = _inspect(raw)
        tabs = _tabs(raw, results=True)
        formulas = _tabs(raw, results=False) if has_formulas else repeat(None)
        return [
            Grid(partial(_lines, tab, twin), tab.max_row or 0, tab=tab.title)
            for tab, twin in zip(tabs, formulas, strict=False)
        ]


@contextmanager
def _unless_damaged() -> Iterator[None]:
    try:
        yield
    except LedgerError:
        raise
    except Exception:
        # openpyxl has no error of its own for a broken file: it fails wherever it happens to be.
        raise bad_sheet("The file is damaged, or is not an XLSX workbook.") from None


def _inspect(raw: bytes) -> bool:
    """Refuse a workbook that unpacks past the limit. Tells whether it has any formula."""
    room, has_formulas = MEGABYTES * MB, False
    too_large = BadInput(
        "file_too_large",
        f"The workbook unpacks to more than {MEGABYTES} MB, the limit for a sheet.",
        "Split it, or save the one tab as CSV.",
    )
    with ZipFile(BytesIO(raw)) as archive:
        if sum(part.file_size for part in archive.infolist()) > room:
            raise too_large
        for part in map(copy, archive.infolist()):
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise bad_sheet("The file is packed as no XLSX workbook is.")
            # The declared size may be a lie, so what comes out is counted too.
            part.file_size, tail = sys.maxsize, b""
            with archive.open(part) as stream:
                while chunk := stream.read(MB):
                    if (room := room - len(chunk)) < 0:
                        raise too_large
                    has_formulas = has_formulas or bool(_FORMULA.search(tail + chunk))
                    tail = chunk[-16:]
    return has_formulas


def _tabs(raw: bytes, *, results: bool) -> list[Any]:
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(BytesIO(raw), read_only=True, data_only=results, keep_links=False)
    return [tab for tab in book.worksheets if tab.sheet_state == "visible"]


def _lines(tab: Any, twin: Any) -> Iterator[Line]:
    """`twin` is the same tab with formulas in place of their results, or None."""
    rows = zip(_rows(tab), _rows(twin) if twin else repeat(()), strict=False)
    for number, (row, formulas) in enumerate(rows, 1):
        if number > _MOST_ROWS:
            raise bad_sheet("The workbook has more rows than a spreadsheet can hold.")
        with _unless_damaged():
            cells = [_text(cell) for cell in row]
        for index, formula in enumerate(formulas):
            if formula.data_type == "f" and row[index].data_type == "n" and not cells[index]:
                cells[index] = Uncalculated("=")
        yield number, cells


def _rows(tab: Any) -> Iterator[Any]:
    # Some programs declare a tab smaller than it is, and its last rows would be lost.
    tab.reset_dimensions()
    rows = tab.iter_rows()
    while True:
        with _unless_damaged(), warnings.catch_warnings(action="ignore"):
            row = next(rows, None)
        if row is None:
            return
        yield row[:MOST_COLUMNS]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or type(value) is str:
        return value or ""
    if type(value) in (int, float):
        # Fifteen digits are what a spreadsheet shows. The rest is the noise of binary fractions.
        figure = f"{value:.15g}" if abs(value) >= _NOISE else "0"
        return Figure(figure.zfill(_digits_shown(cell.number_format) * figure.isdigit()))
    if isinstance(value, datetime) and value.time() == time():
        return str(value if "h" in cell.number_format.lower() else value.date())
    return value.isoformat() if isinstance(value, date | time) else str(value)


@cache
def _digits_shown(number_format: str) -> int:
    """The format `000` is how a spreadsheet keeps the zeros of 007."""
    return 0 if number_format.strip("0") else len(number_format)
