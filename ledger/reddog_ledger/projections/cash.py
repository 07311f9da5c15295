"""Currency in and out, under the time of the transaction itself, whenever it was entered."""

from datetime import date
from typing import NamedTuple

from reddog_ledger.projections.projection import Into, Projection
from reddog_ledger.state.currency import cash_moved
from reddog_ledger.store.database import Database, Table
from reddog_ledger.values.calendar import to_micros
from reddog_schemas.record import Record


class Cash(NamedTuple):
    position: int
    player: str
    at: int
    cash_in: int
    cash_out: int
    dated: str
    """The gaming day that its record names, so that no reader's time zone data can move it."""
    other_in: int = 0
    other_out: int = 0
    """Other tenders are no currency, but they can show minimal play."""


CASH = Table(
    "cash",
    {"position": int},
    dict(list(Cash.__annotations__.items())[1:]),
    indexes=(("dated",),),
)


class CashBook(Projection):
    version = 4
    tables = (CASH,)
    reads = "BoughtIn", "CashedOut", "DebtPaid", "Reversed"

    def __init__(self) -> None:
        self._rows: list[Cash] = []
        self._reversals: list[tuple[int, int]] = []

    def apply(self, record: Record) -> None:
        event, at = record.event, to_micros(record.happened)
        dated = str(record.prior_day or record.day)
        if moved := cash_moved(event):
            player, cash_in, cash_out = moved
            self._rows.append(Cash(record.position, player, at, cash_in, cash_out, dated))
        elif event.type == "BoughtIn" or event.type == "CashedOut":
            other = (event.amount, 0) if event.type == "BoughtIn" else (0, event.amount)
            self._rows.append(Cash(record.position, event.player, at, 0, 0, dated, *other))
        elif event.type == "Reversed":
            self._reversals.append((record.position, event.position))

    def write(self, db: Database, into: Into) -> None:
        cash = into(CASH)
        db.run(cash.insert(), self._rows)
        db.run(
            f"INSERT INTO {cash.name} ({', '.join(CASH.columns)})"
            f" SELECT ?, player, at, -cash_in, -cash_out, dated, -other_in, -other_out"
            f" FROM {cash.name} WHERE position = ?",
            self._reversals,
        )


def dated(db: Database, first: date, last: date, player: str | None = None) -> list[Cash]:
    """In the order entered. A reversal is the negative of its original, at the original's time."""
    found = db.rows(
        f"{CASH.select()} WHERE dated BETWEEN ? AND ?{' AND player = ?' * bool(player)}",
        (str(first), str(last), *filter(None, [player])),
    )
    return sorted(Cash(*row) for row in found)


def entered(db: Database, first: int, last: int) -> list[Cash]:
    """The currency of the records between these two positions."""
    sql = f"{CASH.select()} WHERE position BETWEEN ? AND ? ORDER BY position"
    rows = (Cash(*row) for row in db.rows(sql, (first, last)))
    return [row for row in rows if not (row.other_in or row.other_out)]
