"""What python-calamine drops from an ODS file, and would post wrongly without.

It reads an error as an empty cell, a number without its currency or prefix, and no merged ranges.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reddog_ledger.imports.sheets.grid import MOST_COLUMNS, MOST_ROWS, Uncalculated, too_many_rows
from reddog_ledger.imports.sheets.merges import Area
from reddog_ledger.imports.sheets.package import Package, unless_damaged

_MOST_CELLS = 4 * MOST_ROWS
_NUMBER = re.compile(r'[-−(]?([^0-9"]*?)([0-9](?:[0-9.,\s]*[0-9])?)([^0-9"]*?)\)?')


class Lost(NamedTuple):
    text: str = ""
    """What the cell says in place of its value."""
    format: str = ""
    """A number format that shows what the cell shows."""


class Dropped(NamedTuple):
    merged: list[Area]
    cells: dict[tuple[int, int], Lost]
    """By row and column."""


def dropped_from(package: Package) -> dict[str, Dropped]:
    """What was dropped from each tab, by the tab's name."""
    with unless_damaged():
        return dict(_tabs(package))


def _tabs(package: Package) -> Iterator[tuple[str, Dropped]]:
    tab, row, column, in_row, shown = Dropped([], {}), 1, 0, dict[int, Lost](), ""
    for tag, written, text, _ in package.elements("content.xml"):
        if tag == "p":
            shown = text
        elif tag in ("table-cell", "covered-table-cell"):
            cell = _unprefixed(written)
            down, across = (int(cell.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
            if down * across > 1:
                tab.merged.append(Area(row, column, row + down - 1, column + across - 1))
            start, column = column, column + int(cell.get("number-columns-repeated", 1))
            if lost := _lost(cell, shown):
                in_row |= dict.fromkeys(range(start, min(column, MOST_COLUMNS)), lost)
            shown = ""
        elif tag == "table-row":
            start, row = row, row + int(_unprefixed(written).get("number-rows-repeated", 1))
            if len(tab.cells) + len(tab.merged) + len(in_row) * (row - start) > _MOST_CELLS:
                raise too_many_rows()
            for at, lost in in_row.items():
                tab.cells.update(((each, at), lost) for each in range(start, row))
            column, in_row = 0, {}
        elif tag == "table":
            yield _unprefixed(written).get("name", ""), tab
            tab, row = Dropped([], {}), 1


def _unprefixed(attributes: dict[str, str]) -> dict[str, str]:
    """LibreOffice gives an error's type last, under a prefix of its own, so that one is kept."""
    return {name.rpartition(":")[2]: value for name, value in attributes.items()}


def _lost(cell: dict[str, str], shown: str) -> Lost | None:
    type = cell.get("value-type")
    if type == "error":
        return Lost(text=shown or "#N/A")
    if "formula" in cell and not (type or shown):
        return Lost(text=Uncalculated("="))
    if type in ("float", "currency", "percentage") and (parts := _NUMBER.fullmatch(shown[:100])):
        before, digits, after = parts.groups()
        places = "0" * len(digits) if digits.isdigit() and digits[0] == "0" != digits else "General"
        if code := cell.get("currency"):
            return _in_format("General", "", f" {code}")
        if before or after or places != "General":
            return _in_format(places, before, after)
    return None


@lru_cache(maxsize=256)
def _in_format(places: str, before: str, after: str) -> Lost:
    return Lost(format=f'"{before}"{places}"{after}"')
