"""Currency in and out, under the time of the transaction itself, whenever it was entered."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from reddog_ledger.floor.calendar import to_micros
from reddog_ledger.projections.projection import Projection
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


def project(db: Database, records: Sequence[Record]) -> None:
    for record in records:
        event = record.event
        if event.type == "Reversed":
            db.run(
                f"INSERT INTO cash ({', '.join(CASH.columns)})"
                " SELECT ?, player, at, -cash_in, -cash_out FROM cash WHERE position = ?",
                [(record.position, event.position)],
            )
        elif (event.type == "BoughtIn" or event.type == "CashedOut") and event.tender == "cash":
            amounts = (event.amount, 0) if event.type == "BoughtIn" else (0, event.amount)
            at = to_micros(record.happened)
            db.run(CASH.insert(), [(record.position, event.player, at, *amounts)])


PROJECTION = Projection((CASH,), ("BoughtIn", "CashedOut", "Reversed"), project)


def between(db: Database, start: datetime, end: datetime, player: str | None = None) -> list[Cash]:
    """In the order entered. A reversal is the negative of its original, at the original's time."""
    found = db.rows(
        f"{CASH.select()} WHERE at >= ? AND at < ?{' AND player = ?' * bool(player)}",
        (to_micros(start), to_micros(end), *filter(None, [player])),
    )
    return sorted(Cash(*row) for row in found)
