"""In a text file, a separator that is not quoted spills a cell into the next column."""

import re
from collections.abc import Iterator

from reddog_ledger.imports.sheets.grid import bad_sheet
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS, Header
from reddog_schemas.errors import BadInput
from reddog_schemas.text import quoted

_CUT = re.compile(r"[^0-9]*[0-9]+,([0-9]{3}(\.[0-9]+)?|[0-9]{2})\)?")
# In a row of the right width, only what looks like money is suspect: 1,250 and not 25,417.
_CUT_MONEY = re.compile(r"[^0-9]*[1-9][0-9]{0,2},([0-9]{3}\.[0-9]{2}|[0-9]{2}0)\)?")
_FIGURE = re.compile(r"[^\w]*[0-9][0-9.,]*")


class Spills:
    """Finds spills into columns that are not read. One into any other makes a fault there."""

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
