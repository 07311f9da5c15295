"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from reddog_ledger.imports.sheets.grid import MOST_ROWS, Grid, Line, bad_sheet
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS, Header
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=([^\w"\r\n])', re.IGNORECASE)
# Two carriage returns are what Windows makes of a line end that was translated twice.
_LINE = re.compile(r"(?=[\s\S])([^\r\n]*)(?:\r\r\n|\r\n|\r|\n|\Z)")
_FILLED_LINE = re.compile(r'[^\s,;|"][^\r\n]*')
_CLOCK = re.compile("[0-9]:[0-9]{2}")
_CUT = re.compile(r"[^0-9]*[0-9]+,([0-9]{3}(\.[0-9]+)?|[0-9]{2})\)?")
# In a row of the right width, only what looks like money is suspect: 1,250 and not 25,417.
_CUT_MONEY = re.compile(r"[^0-9]*[1-9][0-9]{0,2},([0-9]{3}\.[0-9]{2}|[0-9]{2}0)\)?")
_FIGURE = re.compile(r"[^\w]*[0-9][0-9.,]*")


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


class Spills:
    """Finds a cell that an unquoted separator has spilt into a column that is not read.

    A spill into any other column makes a fault there.
    """

    def __init__(self, header: Header) -> None:
        self._separator, self._width = header.grid.separator, len(header.headings)
        self._beside = {
            column: index + 1
            for column, index in header.columns.items()
            if self._separator == "," and column in AMOUNT_COLUMNS
            if index + 1 not in header.columns.values()
        }
        self._suspects: list[tuple[int, str, str]] = []
        self._figures: set[str] = set()
        self._not_figures: set[str] = set()

    def in_row(self, number: int, cells: list[str]) -> tuple[str, BadInput] | None:
        """The column and the fault, if the row is too wide. Other suspects wait for `at_end`."""
        too_wide = bool(self._separator) and len(cells) > self._width
        for column, index in self._beside.items():
            pair = ",".join(cells[index - 1 : index + 1])
            if too_wide and _CUT.fullmatch(pair):
                return column, _cut_in_two(pair)
            if index < len(cells) and _CUT_MONEY.fullmatch(pair):
                self._suspects.append((number, column, pair))
            elif index < len(cells) and _FIGURE.fullmatch(cells[index]):
                self._figures.add(column)
            else:
                self._not_figures.add(column)
        if too_wide and any(cells[self._width :]):
            advice = f"Put quotes round a cell that holds {quoted(self._separator)}."
            return str(self._width + 1), bad_sheet("The row is wider than the header.", advice)
        return None

    def at_end(self) -> Iterator[tuple[int, str, BadInput]]:
        """The suspects, unless the other rows show that their neighbour is a column of figures."""
        for number, column, pair in self._suspects:
            if column in self._not_figures or column not in self._figures:
                yield number, column, _cut_in_two(pair)


def _cut_in_two(pair: str) -> BadInput:
    return bad_sheet(
        f"{quoted(pair)} looks like one amount, cut in two by its comma.",
        "Put quotes round it or, if it is two cells, write the first with its cents.",
    )
