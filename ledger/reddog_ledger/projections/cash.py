"""Currency in and out, under the time of the transaction itself, whenever it was entered."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from reddog_ledger.projections.projection import Into, Projection, stored_day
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


# Nothing is taken off for a reversal, so these sums can only overstate a day.
CASH_DAYS = Table(
    "cash_days",
    {"player": str, "day": str},
    {"cash_in": int, "cash_out": int, "filings": int},
    indexes=(("day",), ("filings", "cash_in"), ("filings", "cash_out")),
)


class CashBook(Projection):
    version = 4
    tables = CASH, CASH_DAYS
    reads = "BoughtIn", "CashedOut", "DebtPaid", "Reversed", "CashReportFiled"

    def __init__(self) -> None:
        self._rows: list[Cash] = []
        self._reversals: list[tuple[int, int]] = []
        self._days = defaultdict[tuple[str, str], Counter[str]](Counter)

    def apply(self, record: Record) -> None:
        event, at = record.event, to_micros(record.happened)
        dated = str(record.dated)
        if moved := cash_moved(event):
            player, cash_in, cash_out = moved
            self._rows.append(Cash(record.position, player, at, cash_in, cash_out, dated))
            self._days[player, dated].update(cash_in=cash_in, cash_out=cash_out)
        elif event.type == "CashReportFiled":
            self._days[event.player, str(event.day)].update(filings=1)
        elif event.type == "BoughtIn" or event.type == "CashedOut":
            other = (event.amount, 0) if event.type == "BoughtIn" else (0, event.amount)
            self._rows.append(Cash(record.position, event.player, at, 0, 0, dated, *other))
        elif event.type == "Reversed":
            self._reversals.append((record.position, event.position))

    def write(self, db: Database, into: Into) -> None:
        cash = into(CASH)
        db.run(cash.insert(), self._rows)
        days = [
            (*key, *(sums[name] for name in CASH_DAYS.values)) for key, sums in self._days.items()
        ]
        db.run(into(CASH_DAYS).add(), days)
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


def unfiled_above(db: Database, line: int) -> list[tuple[str, date]]:
    """Each id and day that has no filing, and whose cash one way may be above the line."""
    select = "SELECT player, day FROM cash_days WHERE filings = 0 AND"
    found = db.rows(f"{select} cash_in > ? UNION {select} cash_out > ?", (line, line))
    return [(player, stored_day(day)) for player, day in found]


def unfiled_together(db: Database, ids: Sequence[str], line: int) -> list[date]:
    """The same for the sums of one person's ids."""
    found = db.rows(
        f"SELECT day FROM cash_days WHERE player IN ({', '.join('?' * len(ids))}) GROUP BY day"
        " HAVING sum(filings) = 0 AND (sum(cash_in) > ? OR sum(cash_out) > ?)",
        (*ids, line, line),
    )
    return [stored_day(day) for (day,) in found]


def entered(db: Database, first: int, last: int) -> list[Cash]:
    """The currency of the records between these two positions."""
    sql = f"{CASH.select()} WHERE position BETWEEN ? AND ? ORDER BY position"
    rows = (Cash(*row) for row in db.rows(sql, (first, last)))
    return [row for row in rows if not (row.other_in or row.other_out)]
