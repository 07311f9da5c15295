"""Finding the header, and which of its columns is which."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from reddog_ledger.errors import BadInput
from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, Grid, bad_sheet
from reddog_ledger.money import currency_marks
from reddog_ledger.text import quoted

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
    "tender": "tender tendertype",
    "table": "table tableid tableno tablenumber",
    "hand": "hand handno handnumber handnr handid",
    "ante": "ante anteamount",
    "raise": "raise raised raiseamount",
    "card1": "card1 firstcard 1stcard",
    "card2": "card2 secondcard 2ndcard",
    "card3": "card3 thirdcard 3rdcard",
    "paid": "paid netpaid netresult net",
}


class Layout(NamedTuple):
    """The columns of one kind of sheet."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


class Header(NamedTuple):
    grid: Grid
    row: int
    headings: list[str]
    columns: dict[str, int]

    @property
    def unread(self) -> list[str]:
        read = self.columns.values()
        return [text for at, text in enumerate(self.headings) if text.strip() and at not in read]


def find_header(grids: Sequence[Grid], layout: Layout, currency: str) -> Header:
    nearest = [_nearest(grid, layout, currency) for grid in grids]
    whole = [header for header in nearest if not _missing(header, layout)]
    if len(whole) > 1 and whole[0].grid.tab:
        tabs = ", ".join(quoted(header.grid.tab) for header in whole)
        raise bad_sheet(f"Several tabs have these columns: {tabs}.", "Save each as its own file.")
    if whole:
        _check_no_twins(whole[0], currency)
        return whole[0]
    needs = f"The header needs the columns {', '.join(layout.required)}."
    best = max(nearest, key=lambda header: len(header.columns), default=None)
    if not (best and best.columns):
        raise bad_sheet("The file has no header, or is not CSV, TSV or XLSX.", needs)
    missing = ", ".join(_missing(best, layout))
    raise bad_sheet(f"The header in row {best.row} has no column for {missing}.", needs)


def _nearest(grid: Grid, layout: Layout, currency: str) -> Header:
    """The first row that has every column needed, or else the one that has most."""
    best = Header(grid, 0, [], {})
    # Cut at the wrong separator, a sound file can seem to have its quotes out of place.
    with suppress(*[BadInput] if grid.separator else []):
        for number, cells in islice(grid.lines(), _SEARCHED):
            keys = [_key(cell, currency) for cell in cells[:MOST_COLUMNS]]
            header = Header(grid, number, cells, _match(keys, layout))
            if not _missing(header, layout):
                return header
            if len(header.columns) > len(best.columns):
                best = header
    return best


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


def _missing(header: Header, layout: Layout) -> list[str]:
    return [column for column in layout.required if column not in header.columns]


def _check_no_twins(header: Header, currency: str) -> None:
    keys = [_key(heading, currency) for heading in header.headings[:MOST_COLUMNS]]
    for column, index in header.columns.items():
        if keys.count(keys[index]) > 1:
            cause = f"The header in row {header.row} has two columns for {column}."
            raise bad_sheet(cause, "Rename or remove one.")
