"""A sheet once it is read: rows under a header, and what is wrong or doubtful about them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeVar

from reddog_ledger.imports.sheets.amounts import DecimalMark
from reddog_ledger.imports.sheets.doubts import Doubts
from reddog_ledger.imports.sheets.faults import Faults
from reddog_ledger.imports.sheets.grid import bad_sheet
from reddog_ledger.imports.sheets.times import DateOrder
from reddog_ledger.rules.house import House

T = TypeVar("T")


class Reading(NamedTuple):
    """What a reader needs to know beside the file."""

    house: House
    now: datetime
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None


class Row(NamedTuple):
    number: int
    cells: dict[str, str]
    """The text of each column that is not empty."""


class Total(NamedTuple):
    row: int
    cells: dict[str, str]
    label: str
    beside: str
    """The cell that follows the label."""


@dataclass
class Sheet:
    columns: list[str]
    unread_columns: list[str]
    separator: str
    rows: list[Row] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    faults: Faults = field(default_factory=Faults)
    doubts: Doubts = field(default_factory=Doubts)
    warnings: list[str] = field(default_factory=list)

    def read(self, row: Row, column: str, parse: Callable[[str], T]) -> T | None:
        """The meaning of a cell that must be filled in, or None with its fault noted."""
        if column in row.cells:
            return self.faults.attempt(row.number, column, parse, row.cells[column])
        self.faults.add(row.number, column, bad_sheet("The cell is empty.", "Fill it in."))
        return None

    def column(self, *names: str) -> set[str]:
        return {row.cells[name] for row in self.rows for name in names if name in row.cells}
