"""Currency in and out, under the time of the transaction itself, whenever it was entered."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.projections.projection import Into, Projection
from reddog_ledger.rules.calendar import to_micros
from reddog_ledger.rules.meaning import Meaning
from reddog_ledger.store.database import Database, Table
from reddog_schemas.record import Record

CASH = Table(
    "cash",
    {"position": int},
    {"player": str, "at": int, "cash_in": int, "cash_out": int},
    indexes=(("at",),),
)


class Cash(NamedTuple):
    position: int
    player: str
    at: int
    cash_in: int
    cash_out: int


class CashBook(Projection):
    version = 1
    tables = (CASH,)
    reads = "BoughtIn", "CashedOut", "Reversed"

    def __init__(self) -> None:
        self._rows: list[Cash] = []
        self._reversals: list[tuple[int, int]] = []

    def take(self, record: Record, meant: Meaning) -> None:
        event = record.event
        if event.type == "Reversed":
            self._reversals.append((record.position, event.position))
        elif (event.type == "BoughtIn" or event.type == "CashedOut") and event.tender == "cash":
            amounts = (event.amount, 0) if event.type == "BoughtIn" else (0, event.amount)
            at = to_micros(record.happened)
            self._rows.append(Cash(record.position, event.player, at, *amounts))

    def keep(self, db: Database, into: Into) -> None:
        cash = into(CASH)
        db.run(cash.insert(), self._rows)
        db.run(
            f"INSERT INTO {cash.name} ({', '.join(CASH.columns)})"
            f" SELECT ?, player, at, -cash_in, -cash_out FROM {cash.name} WHERE position = ?",
            self._reversals,
        )


def between(db: Database, start: datetime, end: datetime, player: str | None = None) -> list[Cash]:
    """In the order entered. A reversal is the negative of its original, at the original's time."""
    found = db.rows(
        f"{CASH.select()} WHERE at >= ? AND at < ?{' AND player = ?' * bool(player)}",
        (to_micros(start), to_micros(end), *filter(None, [player])),
    )
    return sorted(Cash(*row) for row in found)


def times_of(db: Database, positions: Sequence[int]) -> list[int]:
    """Of those among these records, given in order, that moved cash."""
    if not positions:
        return []
    sql, wanted = "SELECT position, at FROM cash WHERE position BETWEEN ? AND ?", set(positions)
    return [
        at for position, at in db.rows(sql, (positions[0], positions[-1])) if position in wanted
    ]
