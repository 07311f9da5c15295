"""Telling the entries from the title, blank rows, totals and notes around them."""

import re
from collections.abc import Iterator

from reddog_ledger.imports.sheets.grid import Line
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS, Header
from reddog_ledger.imports.sheets.sheet import Sheet, Total
from reddog_ledger.imports.sheets.words import TOTAL, folded
from reddog_ledger.progress import Progress
from reddog_schemas.text import quoted

_PADDING = " \0\t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"|\'([0-9]+)')
_WIDEST_NOTE = 20
_NEVER_A_NAME = re.compile("total|sum(me)?$|gesamt")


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
