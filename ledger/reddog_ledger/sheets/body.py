"""Telling the entries from the title, totals and notes, and reading them as a person sees them."""

import re
from collections.abc import Iterator

from reddog_ledger.sheets.grid import Figure, Formatted, Line, Mark, Uncalculated, bad_sheet, moment
from reddog_ledger.sheets.header import AMOUNT_COLUMNS, TOTAL, Header, folded, is_own_currency
from reddog_ledger.sheets.sheet import Doubts, Faults, Sheet, Total
from reddog_ledger.values.progress import Progress
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

_PADDING = " \0\t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"|\'([0-9]+)')
_WIDEST_NOTE = 20
_NEVER_A_NAME = re.compile("total|sum(me)?$|gesamt")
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


def entries(
    header: Header, currency: str, sheet: Sheet, notes: list[Line], progress: Progress
) -> Iterator[tuple[Line, dict[str, str]]]:
    """Each entry and its cells by column. Totals go to the sheet, and other rows to `notes`."""
    # What looks like a footer is one only if no entry follows it.
    footer: list[tuple[Line, dict[str, str]]] = []
    last, after_total = header.row, False
    for line, cells in _filled_lines(header, currency, progress):
        if total := _total(line, cells, "id" in header.columns):
            if line.number > header.row or cells.keys() & set(AMOUNT_COLUMNS):
                sheet.totals.append(total)
            after_total = line.number > header.row
        elif line.number < header.row or not cells:
            notes.append(_in_brief(line))
            continue
        elif _is_footer(line, cells, line.number > last + 1 or bool(footer), after_total):
            footer.append((line, cells))
        else:
            yield from footer
            yield line, cells
            footer, after_total = [], False
        last = max(last, line.number)
    for line, cells in footer:
        notes.append(line)
        if cells.keys() <= set(AMOUNT_COLUMNS):
            sheet.totals.append(Total(line.number, cells, _label(line, cells), ""))
        first = quoted(next(filter(None, line.cells)))
        sheet.warnings.append(f"Row {line.number}, {first}, was taken for a footer and not read.")
    sheet.totals.sort(key=lambda total: total.row)


def _filled_lines(
    header: Header, currency: str, progress: Progress
) -> Iterator[tuple[Line, dict[str, str]]]:
    """Each row that is neither blank nor a header, and its cells in the columns that are read."""
    for done, line in enumerate(header.grid.lines(), 1):
        if done % 1_000 == 0:
            progress(done, max(done, header.grid.length))
        texts = line.cells
        texts[:] = map(trimmed, texts)
        if any(texts) and line.number != header.row:
            cells = {
                c: texts[at] for c, at in header.columns.items() if at < len(texts) and texts[at]
            }
            if not header.is_repeated_in(line, currency):
                yield line, cells


def trimmed(cell: str) -> str:
    if type(cell) is not str:
        return cell
    cell = cell.strip(_PADDING)
    # ="007" and '007 are how people stop a spreadsheet from dropping the zeros.
    kept = cell.startswith(("=", "'")) and _KEPT_AS_TEXT.fullmatch(cell)
    return kept[2] or kept[1] if kept else cell


def _in_brief(line: Line) -> Line:
    """A note is kept to the end, and a long or wide one must not fill the memory."""
    cells = line.cells if len(line.cells) <= _WIDEST_NOTE else [*filter(None, line.cells)]
    return Line(line.number, cells[:_WIDEST_NOTE])


def _label(line: Line, cells: dict[str, str]) -> str:
    sums = [cells.get(column) for column in AMOUNT_COLUMNS]
    return next((c for c in line.cells if c and (c not in sums or c[0].isalpha())), "")


def _total(line: Line, cells: dict[str, str], of_players: bool) -> Total | None:
    # A slip or a player may be called Total, but then the rest of an entry is there as well.
    if len(cells.keys() - AMOUNT_COLUMNS) >= 4:
        return None
    label = _label(line, cells)
    if not (word := TOTAL.search(folded(label))):
        return None
    before, after = word.string[: word.start()], word.string[word.end() :]
    beside = next(filter(None, line.cells[line.cells.index(label) + 1 :]), "")
    is_first = not before and after[:1] in " :("
    if of_players:
        # Soma and Suma are totals in some languages, and people's names in others.
        is_plain = bool(_NEVER_A_NAME.search(word[0]))
        is_count = beside.isdigit() and (is_plain or after in ("", ":"))
        has_name = cells.get("name", label) != label and cells["name"][0].isalpha()
        is_total = is_first and not has_name and (is_count or (is_plain and not beside))
    else:
        # A spreadsheet's own subtotals have the word last: "p1 Total".
        is_total = is_first or (before.endswith(" ") and after in ("", ":"))
    return Total(line.number, cells, label, beside) if is_total else None


def _is_footer(line: Line, cells: dict[str, str], after_gap: bool, after_total: bool) -> bool:
    """A footer is bare sums or a note. One word could be a player, unless it is below a total."""
    if all(column in AMOUNT_COLUMNS for column in cells):
        return True
    return (after_total or (after_gap and " " in line.cells[0])) and sum(map(bool, line.cells)) == 1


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
        return _cell_label(column, cell)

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


def _cell_label(column: str, cell: Formatted) -> str:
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
