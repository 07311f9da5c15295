"""A total on the sheet is the clerk's own proof that no row was missed, so it must hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reddog_ledger.imports.sheets.amounts import Amounts
from reddog_ledger.imports.sheets.grid import bad_sheet
from reddog_ledger.imports.sheets.header import AMOUNT_COLUMNS
from reddog_ledger.imports.sheets.sheet import Sheet, Total
from reddog_ledger.imports.sheets.words import TOTAL, folded
from reddog_schemas.errors import BadInput
from reddog_schemas.money import format_money

COUNT = "count"

_Sum = tuple[str, str, bool]
"""A column, a group of rows ("" for all), and whether hidden rows are left out."""
_TYPES, _TENDERS = ("buy-in", "cash-out", "net"), ("cash", "check", "card", "wire")
_GROUPS = (*_TYPES, *_TENDERS, *(f"{a} {b}" for a in _TYPES for b in _TENDERS), "won", "lost")
_LAST_FIGURE = re.compile(r"[:=] *(\S?[0-9][0-9.,]*)$|(?<![0-9])([0-9]+) players?$")


class Addend(NamedTuple):
    """What one row adds to one way of summing a column."""

    row: int
    column: str
    amount: int
    group: str = ""
    """A type or tender, such as `buy-in`, or a player or table, such as `@p1`."""


class _Sums:
    """A total may be of all the rows so far, or of those since any total before it."""

    def __init__(self) -> None:
        self.now = Counter[_Sum]()
        self._before = defaultdict[_Sum, set[int]](lambda: {0})
        self._in_this_part: set[_Sum] = set()
        self.after_total = False

    def add(self, addend: Addend, hidden: bool) -> None:
        if self.after_total:
            self._in_this_part, self.after_total = set(), False
        for filtered in (False, True):
            key = addend.column, addend.group, filtered
            if key not in self._in_this_part:
                self._in_this_part.add(key)
                self._before[key].add(self.now[key])
            self.now[key] += 0 if filtered and hidden else addend.amount

    def gives(self, key: _Sum, stated: int) -> bool:
        """In either sign, as a net may be the house's or the players'."""
        return any(self.now[key] - each in self._before[key] for each in (stated, -stated))


def check_totals(sheet: Sheet, addends: Iterable[Addend], amounts: Amounts) -> None:
    """`addends` are in the order of their rows. They are looked at only if there is a total."""
    if not sheet.totals or len(sheet.faults):
        return
    sums, waiting, unproved = _Sums(), sheet.totals[::-1], list[tuple[Total, str, int, int]]()

    def reach(row: float) -> None:
        while waiting and waiting[-1].row < row:
            total, sums.after_total = waiting.pop(), True
            for column, stated in _stated(total, sheet, amounts):
                if not _holds(total, column, stated, sums):
                    unproved.append((total, column, stated, sums.now[column, "", False]))

    for addend in addends:
        reach(addend.row)
        sums.add(addend, addend.row in sheet.hidden_rows)
    reach(float("inf"))
    # A total may also stand above its rows.
    for total, column, stated, above in unproved:
        if not _holds(total, column, stated, sums):
            found = above or sums.now[column, "", False]
            sheet.faults.add(
                total.row, "name" if column == COUNT else column, _differs(column, stated, found)
            )


def counted(row: int) -> Addend:
    """A count is parsed like an amount, so each row adds one whole unit."""
    return Addend(row, COUNT, 1_00)


def about(*ids: str) -> list[str]:
    """The groups for a total that names one of these players or tables."""
    return [f"@{folded(id)}" for id in ids]


def _stated(total: Total, sheet: Sheet, amounts: Amounts) -> Iterator[tuple[str, int]]:
    figures = {
        c: total.cells[c] for c in AMOUNT_COLUMNS if re.search("[0-9]", total.cells.get(c, ""))
    }
    if not total.cells.keys() & set(AMOUNT_COLUMNS) or total.label in figures.values():
        # The figure is in the label or in the cell beside it.
        inside = _LAST_FIGURE.search(total.label)
        figure = inside[1] or inside[2] if inside else total.beside
        figures = {next((c for c in AMOUNT_COLUMNS if c in sheet.columns), COUNT): figure}
    for column, figure in figures.items():
        try:
            yield column, amounts.signed(figure)
        except BadInput:
            if figure == total.cells.get(column) and not figure.startswith("="):
                words = f"Row {total.row} has a total that cannot be read, so it was not checked."
                sheet.doubts.add_for_all("unread", total.row, words)


def _holds(total: Total, column: str, stated: int, sums: _Sums) -> bool:
    """A bare `Total` is of all the rows. With more words it may be of a group, or a count."""
    named = re.findall(r"[\w.-]*[^\W\d][\w.-]*|\b[0-9]+\b", TOTAL.sub("", folded(total.label)))
    named += (
        folded(cell)
        for name, cell in total.cells.items()
        if name not in AMOUNT_COLUMNS and cell != total.label
    )
    groups: Sequence[str] = ["", "net"]
    if named:
        groups = [*groups, *_GROUPS, *about(*named)]
    ways = [(column, group) for group in groups]
    if named or column not in total.cells:
        ways += [(COUNT, ""), (COUNT, "hands"), *((other, "") for other in AMOUNT_COLUMNS)]
    return any(
        sums.gives((*way, filtered), stated)
        for way in ways
        for filtered in (False, True)
        if (*way, filtered) in sums.now or way == (column, "") or (way[1] in _GROUPS and not stated)
    )


def _differs(column: str, stated: int, found: int) -> BadInput:
    written, summed = (
        f"{n // 100:,}" if column == COUNT else format_money(n) for n in (stated, found)
    )
    return bad_sheet(
        f"The total is {written}, and the rows come to {summed}.",
        "Look for a row that was missed or mistyped, or else put the total right.",
    )
