"""The house's own numbers for a journal's accounts, from a sheet with two columns."""

from pathlib import Path

from reddog_ledger.files.output import File
from reddog_ledger.imports.sheets.grid import Line, Mark, bad_sheet
from reddog_ledger.imports.sheets.header import Header, Layout, find_header
from reddog_ledger.imports.sheets.read import grids_of
from reddog_ledger.reports.chart_of_accounts import Numbered, name_key, parse_name, parse_number
from reddog_schemas.errors import BadInput, Refused

_LAYOUT = Layout(("account", "number"))
_MOST_ROWS = 10_000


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
    return tuple(" ".join(cells[at].split()) if at < len(cells) else "" for at in places)


def _is_account(text: str) -> bool:
    try:
        return bool(parse_name(text))
    except BadInput:
        return False
