"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from reddog_ledger.errors import BadInput
from reddog_ledger.imports.sheets.grid import MOST_ROWS, Grid, Line, bad_sheet

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])', re.IGNORECASE)
# Two carriage returns are what Windows makes of a line end that was translated twice.
_LINE = re.compile(r"(?=[\s\S])([^\r\n]*)(?:\r\r\n|\r\n|\r|\n|\Z)")
_FILLED_LINE = re.compile(r'[^\s,;|"][^\r\n]*')
_CLOCK = re.compile("[0-9]:[0-9]{2}")


def text_grids(text: str) -> list[Grid]:
    """A grid for each separator that the file might have. The right one finds the header."""
    length = sum(1 for _ in islice(_FILLED_LINE.finditer(text), 2 * MOST_ROWS))
    declared = _DECLARED.match(text)
    return [
        Grid(partial(_lines, text, separator), length, separator=separator)
        for separator in (declared[1] if declared else _SEPARATORS)
    ]


def _lines(text: str, separator: str) -> Iterator[Line]:
    last, too_long = "", False

    def lines() -> Iterator[str]:
        nonlocal last, too_long
        for match in _LINE.finditer(text):
            if too_long := match.end() - match.start() > csv.field_size_limit():
                raise csv.Error
            # Files that were joined end to end each bring their byte-order mark.
            last = match[1].removeprefix("\ufeff").rstrip("\x1a")
            yield last + "\n"

    # Strict, or a quotation mark left open would swallow the rows below it.
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error:
            if reader.line_num > number or too_long:
                raise _left_open(number) from None
            # A stray quotation mark within one line, as in `"Doc" Smith`, can do no harm.
            cells = next(csv.reader([last], delimiter=separator, skipinitialspace=True))
        if cells is None:
            return
        if reader.line_num > number and any(_holds_rows(c, len(cells), separator) for c in cells):
            raise _left_open(number)
        yield Line(number, cells)


def _holds_rows(cell: str, width: int, separator: str) -> bool:
    """Two stray marks, such as dittos, make one cell of whole rows, and no error."""
    first, *below = cell.split("\n")
    if not any(separator in line for line in below):
        return bool(below) and first.lstrip(" ").startswith(separator)
    return (
        first.lstrip(" ")[:1] in ("", separator)
        or below[-1].rstrip(" ").endswith(separator)
        or cell.count(separator) == len(below) * (width - 1)
        or any(line.count(separator) >= 4 and _CLOCK.search(line) for line in below)
    )


def _left_open(row: int) -> BadInput:
    return bad_sheet(
        f"Row {row} has a quotation mark left open, or is far too long.",
        "Write out what a ditto mark stands for. Otherwise put quotes round the whole cell,"
        ' and double any inside it: "a ""b"" c".',
    )
