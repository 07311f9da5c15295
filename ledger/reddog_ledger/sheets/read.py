"""From a file to a sheet: its entries as they are shown, with all faults and doubts noted."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from reddog_ledger.documents.chart_of_accounts import Numbered, name_key, parse_name, parse_number
from reddog_ledger.documents.files import File, decode, read_bytes
from reddog_ledger.sheets.body import Shown, entries
from reddog_ledger.sheets.grid import (
    MEGABYTES,
    MOST_ROWS,
    Formatted,
    Grid,
    Line,
    Mark,
    bad_sheet,
    too_many_rows,
)
from reddog_ledger.sheets.header import AMOUNT_COLUMNS, Header, Layout, find_header
from reddog_ledger.sheets.ods import ods_grids
from reddog_ledger.sheets.package import Package, unless_damaged
from reddog_ledger.sheets.remarks import Leftovers, Remarks
from reddog_ledger.sheets.sheet import Reading, Row, Sheet
from reddog_ledger.sheets.xls import xls_grids
from reddog_ledger.sheets.xlsx import workbook_grids
from reddog_ledger.values.progress import Progress
from reddog_schemas.errors import BadInput, Refused
from reddog_schemas.text import quoted

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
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
_LAYOUT = Layout(("account", "number"))
_MOST_ROWS = 10_000


def read_sheet(file: File, layout: Layout, reading: Reading, progress: Progress) -> Sheet:
    grids, currency = grids_of(file, reading.encoding or "utf-8"), reading.house.currency
    header = find_header(grids, layout, currency)
    if header.grid.length > header.row + MOST_ROWS:
        raise too_many_rows()
    sheet = Sheet(list(header.columns), header.unread, header.grid.separator)
    shown = Shown(header, currency, sheet.faults, sheet.doubts)
    remarks = Remarks(header, reading.house, sheet.faults, sheet.doubts)
    spills, notes = Spills(header), list[Line]()
    for line, cells in entries(header, currency, sheet, notes, progress):
        if line.hidden:
            sheet.hidden_rows.add(line.number)
        if fault := spills.in_row(line.number, line.cells):
            sheet.faults.add(line.number, *fault)
        elif entry := shown.entry(line, cells):
            remarks.check(line, entry)
            sheet.rows.append(Row(line.number, entry))
    remarks.finish()
    for number, column, error in spills.at_end():
        sheet.faults.add(number, column, error)
    leftovers = Leftovers(header, currency, sheet.column("id"), sheet.doubts)
    for line in notes:
        leftovers.check_row(line)
    leftovers.check_tabs(grids)
    return sheet


def grids_of(file: File, encoding: str | None) -> list[Grid]:
    raw = read_bytes(file, "a sheet", MEGABYTES)
    if raw.startswith(_ZIP):
        with unless_damaged():
            package = Package(raw)
        return ods_grids(package) if "content.xml" in package else workbook_grids(package)
    if raw.startswith(_OLD_OFFICE):
        return xls_grids(raw)
    return text_grids(decode(raw, file, encoding))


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


def read_accounts(file: File, journal: File, currency: str) -> dict[str, Numbered]:
    """`journal` is the file about to be written, which must not replace this one."""
    if Path(file).resolve() == Path(journal).resolve():
        cause = f"{journal} is the list of accounts."
        raise Refused("would_overwrite", cause, "Choose another name for the journal.")
    header, numbers = find_header(grids_of(file, None), _LAYOUT, currency), dict[str, Numbered]()
    if header.grid.length > _MOST_ROWS:
        cause = f"{file} has more than {_MOST_ROWS:,} rows, the limit for a list of accounts."
        raise BadInput("file_too_large", cause, "Check that it is the right file.")
    for line in (line for line in header.grid.lines() if line.number > header.row):
        try:
            entry = _entry(header, line)
            if entry and numbers.setdefault(name_key(entry.name), entry).number != entry.number:
                raise bad_sheet(f"{entry.name} has another number above.", "Keep one of them.")
        except BadInput as error:
            raise BadInput("bad_rows", f"Row {line.number} of {file}: {error}") from None
    return numbers


def _entry(header: Header, line: Line) -> Numbered | None:
    """None is for a blank row, a note or the header again."""
    name, number = _cells(header, line.cells)
    is_note = not number and not _is_account(name)
    if is_note or (name, number) == _cells(header, header.headings):
        return None
    if line.hidden or any(mark in (Mark.STRUCK, Mark.HIDDEN) for _, mark in line.marks):
        raise bad_sheet("It is hidden or struck out.", "Delete it, or show it plainly.")
    return Numbered(name=parse_name(name), number=parse_number(number))


def _cells(header: Header, cells: list[str]) -> tuple[str, ...]:
    places = (header.columns[column] for column in _LAYOUT.required)
    shown = (_as_shown(header, cells[at]) if at < len(cells) else "" for at in places)
    return tuple(" ".join(text.split()) for text in shown)


def _as_shown(header: Header, cell: str) -> str:
    """A workbook holds 0420 and 2100.10 as numbers, whose zeros are only in their format."""
    if not isinstance(cell, Formatted):
        return cell
    if header.grid.values_only or (section := cell.section).is_moment or section.is_scaled:
        cause = f"The cell holds {cell}, which may not be the number that it shows."
        raise bad_sheet(cause, "Format the column as text, and type it again.")
    if places := section.decimals:
        width = section.code.count("0") + 1
        return section.around(f"{float(cell):0{width}.{places}f}")
    return section.around(cell) if section.has_digits else section.literal


def _is_account(text: str) -> bool:
    try:
        return bool(parse_name(text))
    except BadInput:
        return False
