"""An entry's cells as a person sees them, where that differs from what is stored."""

import re

from reddog_ledger.imports.sheets.body import trimmed
from reddog_ledger.imports.sheets.doubts import Doubts
from reddog_ledger.imports.sheets.faults import Faults
from reddog_ledger.imports.sheets.formats import Formatted, moment
from reddog_ledger.imports.sheets.grid import Figure, Line, Mark, Uncalculated, bad_sheet
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS, Header
from reddog_ledger.imports.sheets.words import is_own_currency
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

_ONE_ROW_ONLY = (*AMOUNT_COLUMNS, "slip", "id", "name")
"""Merged down several rows, one of these could belong to each of the rows or to them all."""

# In every language a spreadsheet's error is # and capitals: #N/A, #WERT!, #¡DIV/0!, #ЗНАЧ!.
_ERROR = re.compile(r"#[¡¿]?[^\W\d_](?:[^\W\d]|[/. ])+(?:0!|[!?])?|#{3,}|[^\W\d]+: ?5[0-9]{2}")
_DITTO = re.compile(r"""-? ?(["“”„″〃»]+|'{2}|,{1,2}|ditt?o|idem|(same )?as above) ?-?""", re.I)
_LOST = re.compile(r"\?\?|\w\?\w|(?<!\S)\?\w")
# UTF-8 that was opened as Windows-1252 and saved again has RenÃ©e for Renée.
_TAIL = r"[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_GARBLED = re.compile(f"\ufffd|[Â-ÅÎ-Ñ×-Ù]{_TAIL}|([à-ï]{_TAIL}{{2}}){{2}}|â€|á[º»]{_TAIL}")
_FORMULA = re.compile(r"=\$?[A-Z]", re.IGNORECASE)
_STRIKES = re.compile("[\u0335-\u0338]")
_SERIAL_DAYS = range(10_000, 100_000)
_STRUCK = "The cell is struck through.", "Delete what is cancelled, or else take the line off."
_MERGED = "The cell is merged with another, and has nothing of its own.", "Unmerge it, and fill it."
_UNSEEN = "Hidden or struck rows, errors and formats cannot be seen in XLS. Save it as XLSX."
_CLEAR_THE_FORMAT = "Clear the cell's format, and type what is meant."


class TimeOnly(str):
    """A moment whose format shows its time and hides its date."""

    __slots__ = ()


class Shown:
    def __init__(self, header: Header, currency: str, faults: Faults, doubts: Doubts) -> None:
        self._header, self._currency, self._faults, self._doubts = header, currency, faults, doubts
        self._columns = {at: column for column, at in header.columns.items()}

    def entry(self, line: Line, stored: dict[str, str]) -> dict[str, str] | None:
        """The cells to read, or None if a fault was noted that leaves the row in question."""
        faults = len(self._faults)
        self._check_marks(line)
        self._fill_merged(line, stored)
        cells = {}
        for column, cell in stored.items():
            try:
                cells[column] = self._cell(line.number, column, cell)
            except BadInput as fault:
                self._faults.add(line.number, column, fault)
        return cells if len(self._faults) == faults else None

    def _check_marks(self, line: Line) -> None:
        row, struck = line.number, list[str]()
        if line.hidden:
            self._doubts.add("hidden", row, "Read like the other rows, though hidden.")
        if self._header.grid.values_only:
            self._doubts.add("unseen", row, _UNSEEN)
        for column, mark in ((self._columns[at], m) for at, m in line.marks if at in self._columns):
            if mark is Mark.STRUCK:
                struck.append(column)
            elif mark is Mark.HIDDEN:
                self._doubts.add("hidden", row, f"The {column} is hidden, and was read.")
            else:
                self._doubts.add("unseen", row, "A conditional format may strike or hide it.")
        if struck:
            self._faults.add(row, struck[0], bad_sheet(*_STRUCK))

    def _fill_merged(self, line: Line, stored: dict[str, str]) -> None:
        """Give the row the text that merged cells bring down from an entry above it."""
        for at, (top, text) in line.merges.items():
            column = self._columns.get(at)
            if top <= self._header.row:
                continue
            if column and (text is None or column in _ONE_ROW_ONLY):
                self._faults.add(line.number, column, bad_sheet(*_MERGED))
            elif text := trimmed(text or ""):
                line.cells.extend([""] * (at + 1 - len(line.cells)))
                line.cells[at] = text
                if column:
                    stored[column] = text

    def _cell(self, row: int, column: str, cell: str) -> str:
        if not isinstance(cell, Formatted):
            if column == "name" and _FORMULA.match(cell):
                self._doubts.add("unread", row, "The name looks like a formula.")
            return _checked_text(column, cell)
        if cell.section.is_moment:
            hides_date = cell.section.hides_date and " " in cell and column == "time"
            return TimeOnly(cell) if hides_date else str(cell)
        if cell.section.literal and not cell.section.has_digits:
            return cell.section.literal
        if column in AMOUNT_COLUMNS:
            return self._amount(row, column, cell)
        if column in ("time", "date"):
            return _time(cell, knows_epoch=not self._header.grid.values_only)
        return _label(column, cell)

    def _amount(self, row: int, column: str, cell: Formatted) -> Figure:
        section = cell.section
        if section.is_scaled:
            cause = f"The cell holds {cell}, and its format shows another figure."
            raise bad_sheet(cause, _CLEAR_THE_FORMAT)
        if section.literal and not is_own_currency(section.literal, self._currency):
            shown = quoted(section.around(cell))
            cause = f"Its format shows {shown}, and this ledger's currency is {self._currency}."
            raise bad_sheet(cause, f"Write the amount in {self._currency}, and format it so.")
        if section.decimals is not None and section.decimals < len(cell.partition(".")[2]) <= 2:
            words = f"The {column} is shown rounded, and was read with its hidden cents."
            self._doubts.add("hidden", row, words)
        return Figure(cell)


def is_error(text: str) -> bool:
    return bool(_ERROR.fullmatch(text)) and (text[0] != "#" or text == text.upper())


def _checked_text(column: str, text: str) -> str:
    # A text file holds a formula as it was typed. A name may be any text, so it is only doubted.
    if isinstance(text, Uncalculated) or (text[0] == "=" and column != "name"):
        cause = "The formula was saved without its result."
        raise bad_sheet(cause, "Open the workbook in a spreadsheet, recalculate it, and save it.")
    if text.isalnum() and text.isascii() and len(text) < 4:
        return text
    if is_error(text):
        cause = f"{quoted(text)} is a spreadsheet's error."
        raise bad_sheet(cause, "Put the formula right, or type what is meant.")
    if _DITTO.fullmatch(text):
        raise bad_sheet(f"{quoted(text)} is a ditto mark.", "Write out what it stands for.")
    if (not text.isascii() and _GARBLED.search(text)) or (column == "name" and _LOST.search(text)):
        cause = f"{quoted(text)} was garbled by a change of encoding."
        raise bad_sheet(cause, "Type it again, and save the sheet as XLSX or CSV UTF-8.")
    if _STRIKES.search(text):
        raise bad_sheet(*_STRUCK)
    return text


def _time(cell: Formatted, *, knows_epoch: bool) -> str:
    """A bare number in a column of times: a count of days, or a time typed as 20.30."""
    number, section = float(cell), cell.section
    if section.literal:
        return section.around(cell)
    if not 0 <= number < _SERIAL_DAYS.stop:
        return str(cell)
    if number >= _SERIAL_DAYS.start and not knows_epoch:
        cause = f"{cell} could count its days from 1900 or from 1904."
        raise bad_sheet(cause, "Format the column as dates.")
    if number >= _SERIAL_DAYS.start or (number < 1 and len(cell) > len("0.00")):
        return moment(number, cell.zero)
    if number < 1 and section.decimals != 2:
        cause = f"{cell} could be a fraction of a day, or minutes past midnight."
        raise bad_sheet(cause, "Format the column as times, and write it like 00:30.")
    is_dotted = section.decimals == 2 or 0 < len(cell.partition(".")[2]) <= 2
    return f"{number:.2f}" if is_dotted and round(number, 2) == number else str(cell)


def _label(column: str, cell: Formatted) -> str:
    """An id or a number on paper, with the zeros and letters that its format gives it."""
    section = cell.section
    if not cell.isdigit() or section.is_blank or not (section.literal or section.code.isdigit()):
        return str(cell)
    shown = section.around(cell)
    # A slip is known by its number, so a format must never make a known slip into a new one.
    if column in ("slip", "hand") and not shown.lstrip("# ").isdigit():
        cause = f"The cell holds {cell}, and its format shows {quoted(shown)}."
        raise bad_sheet(cause, _CLEAR_THE_FORMAT)
    return shown
