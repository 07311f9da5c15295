"""A sheet once it is read: rows under a header, and all that is wrong or doubtful about them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import NamedTuple, ParamSpec, TypeVar

from reddog_ledger.sheets.grid import bad_sheet
from reddog_ledger.sheets.notation import DateOrder, DecimalMark
from reddog_ledger.state.house import House
from reddog_schemas.errors import BadInput, LedgerError, Refused
from reddog_schemas.record import DoubtKind

P = ParamSpec("P")
T = TypeVar("T")
_MOST_LISTED = 50_000
"""The words for every cell of a large sheet would take more memory than the sheet."""
_RUNS_IN_A_SENTENCE = 10


class Faults:
    def __init__(self) -> None:
        self._found: list[tuple[int, str, str]] = []
        """The row, the column and the words of each."""
        self._rows: set[int] = set()
        self._count, self._understood = 0, True

    def __len__(self) -> int:
        return self._count

    def add(self, row: int, column: str, error: LedgerError) -> None:
        self._count += 1
        self._rows.add(row)
        self._understood &= isinstance(error, Refused)
        if len(self._found) < _MOST_LISTED:
            self._found.append((row, column, str(error)))

    def attempt(
        self, row: int, column: str, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """The result of a step, or None with its refusal noted against this cell."""
        try:
            return step(*args, **kwargs)
        except (BadInput, Refused) as error:
            self.add(row, column, error)
            return None

    def refuse_if_any(self) -> None:
        if not self._found:
            return
        found = sorted(dict.fromkeys(self._found), key=lambda fault: fault[0])
        rows = len(self._rows)
        cause = f"{rows:,} {'row has a fault' if rows == 1 else 'rows have faults'}."
        if self._count > _MOST_LISTED:
            cause += f" The first {_MOST_LISTED:,} faults are listed."
        advice = "Nothing was imported. Put the sheet right, and import it again."
        details = [f"Row {row}, column {column}: {words}" for row, column, words in found]
        if self._understood:
            raise Refused("rows_refused", cause, advice, details)
        raise BadInput("bad_rows", cause, advice, details)


class Doubt(NamedTuple):
    kind: DoubtKind
    row: int
    """The first row that the doubt concerns."""
    sentence: str
    """A doubt goes into the log, so it never quotes a cell that could hold a name."""


class Doubts:
    def __init__(self) -> None:
        self._rows = defaultdict[tuple[DoubtKind, str], set[int]](set)
        self._of_the_sheet: list[Doubt] = []

    def add(self, kind: DoubtKind, row: int, words: str) -> None:
        """A doubt of one entry. Rows with the same words are named in one sentence."""
        self._rows[kind, words].add(row)

    def add_for_all(self, kind: DoubtKind, row: int, sentence: str) -> None:
        """A doubt that bears on every entry, whichever row raised it."""
        self._of_the_sheet.append(Doubt(kind, row, sentence))

    def about(self, new_rows: Container[int]) -> Iterator[Doubt]:
        """An entry that the ledger has already is not posted, so it is not doubted either."""
        yield from self._of_the_sheet
        for (kind, words), rows in self._rows.items():
            runs = _runs(sorted(row for row in rows if row in new_rows))
            for start in range(0, len(runs), _RUNS_IN_A_SENTENCE):
                some = runs[start : start + _RUNS_IN_A_SENTENCE]
                yield Doubt(kind, some[0][0], f"{_named(some)}: {words}")


def _runs(rows: list[int]) -> list[list[int]]:
    together = groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0])
    return [[row for _, row in run] for _, run in together]


def _named(runs: list[list[int]]) -> str:
    spans = ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"Row {spans}" if spans.isdigit() else f"Rows {spans}"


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
