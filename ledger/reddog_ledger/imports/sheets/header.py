"""Finding the header, and which of its columns is which."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, Grid, Line, bad_sheet
from reddog_ledger.money import currency_marks
from reddog_schemas.errors import BadInput
from reddog_schemas.text import printable, quoted

AMOUNT_COLUMNS = ("amount", "ante", "raise", "paid")

_SEARCHED = 100
"""The header is among this many rows at the top."""

# The likeliest meaning comes first: beside "Player ID", a column "Player" holds names.
_HEADINGS = {
    "id": "playerid id playerno playernumber player",
    "name": "name playername fullname player",
    "slip": "slip slipno slipnumber slipnr slipid",
    "time": "time datetime dateandtime timestamp when date",
    "date": "date",
    "player": "playerid playerno playernumber player",
    "type": "type transactiontype transaction",
    "amount": "amount amt",
    "tender": "tender tendertype paymentmethod paymenttype paymentmode paymethod methodofpayment"
    " formofpayment modeofpayment paidwith zahlungsart modedepaiement formadepago metododepago",
    "table": "table tableid tableno tablenumber",
    "hand": "hand handno handnumber handnr handid",
    "spot": "spot spotno spotnumber",
    "ante": "ante anteamount",
    "raise": "raise raised raiseamount",
    "card1": "card1 firstcard 1stcard",
    "card2": "card2 secondcard 2ndcard",
    "card3": "card3 thirdcard 3rdcard",
    "paid": "paid netpaid netresult net",
    "account": "account reddogaccount journalaccount accountname name",
    "number": "number accountnumber accountno glaccount glnumber glcode accountcode code no",
}


class Layout(NamedTuple):
    """The columns of one kind of sheet."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


LAYOUTS = {
    "players": Layout(("id", "name")),
    "cage": Layout(("slip", "time", "player", "type", "amount"), ("tender", "table", "date")),
    "hands": Layout(
        ("table", "hand", "time", "player", "ante", "raise", "card1", "card2", "card3"),
        ("paid", "date", "spot"),
    ),
}


class Header(NamedTuple):
    grid: Grid
    layout: Layout
    row: int
    headings: list[str]
    columns: dict[str, int]

    @property
    def unread(self) -> list[str]:
        read = self.columns.values()
        return [text for at, text in enumerate(self.headings) if text.strip() and at not in read]

    def title(self, at: int) -> str:
        """What to call a column that is not read: its heading, or else its number."""
        heading = " ".join(self.headings[at][:40].split()) if at < len(self.headings) else ""
        return printable(heading) or str(at + 1)

    def is_repeated_in(self, line: Line, currency: str) -> bool:
        """Whether a row is this header again, as at the top of each page. Another is refused."""
        cells = line.cells[: len(self.headings)]
        if not any(cell[:1].isalpha() and _is_heading(cell, currency) for cell in cells):
            return False
        again = _header_at(self.grid, line, self.layout, currency)
        if _missing(again):
            return False
        if again.columns != self.columns:
            cause = f"Row {line.number} is a header with other columns than row {self.row}."
            raise bad_sheet(cause, "Save each part as its own file.")
        return True


def find_header(grids: Sequence[Grid], layout: Layout, currency: str) -> Header:
    nearest = [_nearest(grid, layout, currency) for grid in grids]
    whole = [header for header in nearest if not _missing(header)]
    if len(whole) > 1 and whole[0].grid.tab:
        tabs = ", ".join(quoted(header.grid.tab) for header in whole)
        raise bad_sheet(f"Several tabs have these columns: {tabs}.", "Save each as its own file.")
    if whole:
        _check_no_twins(whole[0], currency)
        return whole[0]
    needs = f"The header needs the columns {', '.join(layout.required)}."
    best = max(nearest, key=lambda header: len(header.columns), default=None)
    if not (best and best.columns):
        raise bad_sheet("The file has no header, or is not CSV, TSV, XLSX, ODS or XLS.", needs)
    missing = ", ".join(_missing(best))
    raise bad_sheet(f"The header in row {best.row} has no column for {missing}.", needs)


def is_another_sheet(grid: Grid, header: Header, currency: str) -> bool:
    """Whether a tab has the header of another kind of sheet, which is for another import."""
    others = (layout for layout in LAYOUTS.values() if layout != header.layout)
    return any(not _missing(_nearest(grid, layout, currency)) for layout in others)


def _nearest(grid: Grid, layout: Layout, currency: str) -> Header:
    """The first row that has every column needed, or else the one that has most."""
    best = Header(grid, layout, 0, [], {})
    # Cut at the wrong separator, a sound file can seem to have its quotes out of place.
    with suppress(*[BadInput] if grid.separator else []):
        for line in islice(grid.lines(), _SEARCHED):
            header = _header_at(grid, line, layout, currency)
            if not _missing(header):
                return header
            if len(header.columns) > len(best.columns):
                best = header
    return best


def _header_at(grid: Grid, line: Line, layout: Layout, currency: str) -> Header:
    keys = [_key(cell, currency) for cell in line.cells[:MOST_COLUMNS]]
    return Header(grid, layout, line.number, line.cells, _match(keys, layout))


@lru_cache(maxsize=4_096)
def _is_heading(cell: str, currency: str) -> bool:
    """Every header names the player, so a row without such a cell is quickly passed."""
    return _key(cell, currency) in _HEADINGS["id"].split()


def _match(keys: list[str], layout: Layout) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column in (*layout.required, *layout.optional):
        for heading in _HEADINGS[column].split():
            if heading in keys and keys.index(heading) not in columns.values():
                columns[column] = keys.index(heading)
                break
    return columns


def _key(heading: str, currency: str) -> str:
    """Only the house's own currency is dropped: "Amount (cents)" must not pass for "Amount"."""
    key = unicodedata.normalize("NFKC", heading[:100]).casefold()
    key = re.sub(r"[^\w$€£¥]|_", "", key)
    for mark in currency_marks(currency):
        key = key.removesuffix(mark.casefold())
    return key


def _missing(header: Header) -> list[str]:
    return [column for column in header.layout.required if column not in header.columns]


def _check_no_twins(header: Header, currency: str) -> None:
    keys = [_key(heading, currency) for heading in header.headings[:MOST_COLUMNS]]
    for column, index in header.columns.items():
        if keys.count(keys[index]) > 1:
            cause = f"The header in row {header.row} has two columns for {column}."
            raise bad_sheet(cause, "Rename or remove one.")
