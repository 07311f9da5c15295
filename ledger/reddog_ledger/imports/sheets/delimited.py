"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from functools import partial

from reddog_ledger.errors import BadInput
from reddog_ledger.files.reading import decode_text
from reddog_ledger.imports.sheets.grid import Grid, Line, bad_sheet

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])', re.IGNORECASE)
# Two carriage returns are what Windows makes of a line end that was translated twice.
_LINE = re.compile(r"(?=[\s\S])([^\r\n]*)(?:\r\r\n|\r\n|\r|\n|\Z)")


def text_grids(raw: bytes) -> list[Grid]:
    """One for each separator that it might have. The right one is that which finds the header."""
    text = decode_text(raw).rstrip("\0\x1a\r\n")
    declared, length = _DECLARED.match(text), max(text.count("\n"), text.count("\r"))
    return [
        Grid(partial(_lines, text, separator), length, separator=separator)
        for separator in (declared[1] if declared else _SEPARATORS)
    ]


def _lines(text: str, separator: str) -> Iterator[Line]:
    last = ""

    def lines() -> Iterator[str]:
        nonlocal last
        for match in _LINE.finditer(text):
            if len(last := match[1]) > csv.field_size_limit():
                raise csv.Error
            yield last + "\n"

    # Strict, or a quotation mark left open would swallow the rows below it.
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error:
            if reader.line_num > number or len(last) > csv.field_size_limit():
                raise _left_open(number) from None
            # Within one line, as in `"Doc" Smith`, it can do no harm.
            cells = next(csv.reader([last], delimiter=separator, skipinitialspace=True))
        if cells is None:
            return
        if reader.line_num > number and _swallows_rows(cells, separator):
            raise _left_open(number)
        yield number, cells


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Two stray marks, such as dittos, make one cell of whole rows, and no error."""
    return any(0 < cell.count(separator) == cell.count("\n") * (len(cells) - 1) for cell in cells)


def _left_open(row: int) -> BadInput:
    return bad_sheet(
        f"Row {row} has a quotation mark left open, or is far too long.",
        'Put quotes round the whole cell, and double any inside it: "a ""b"" c".',
    )
