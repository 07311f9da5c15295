"""One row for each entry outside a hand, to find it by its day, its table or its drawer."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from reddog_ledger.projections.projection import Into, Projection, stored_day
from reddog_ledger.state.counts import Period
from reddog_ledger.store.database import Database, Table
from reddog_schemas.base import MAX_INTEGER
from reddog_schemas.events.table import InDrawer
from reddog_schemas.record import Record


class EntryRow(NamedTuple):
    """A field that does not apply to the entry is empty, or 0."""

    position: int
    day: str
    kind: str
    amount: int
    """Below zero for a reversal."""
    tender: str
    player: str
    staff: str
    table_id: str
    period: int
    drawer: int
    """The position at which its drawer was opened."""


ENTRIES = Table(
    "entries",
    {"position": int},
    dict(list(EntryRow.__annotations__.items())[1:]),
    indexes=(("day",), ("table_id", "position"), ("drawer",)),
)
LOOSE_CHIPS = "transfer", "chips in", "chips out"
_KINDS = {
    "BoughtIn": "buy-in",
    "CashedOut": "cash-out",
    "Tipped": "tip",
    "ChipsTransferred": "transfer",
    "TipsPaid": "tips paid",
    "DebtPaid": "debt paid",
    "ChipsUnexplained": "unexplained",
    "ChipsExplained": "explained",
    "DrawerMoved": "drawer moved",
    "DrawerOpened": "drawer opened",
    "DrawerClosed": "drawer closed",
    "DrawerRecounted": "drawer recounted",
}


class Entries(Projection):
    version = 1
    tables = (ENTRIES,)
    reads = *_KINDS, "ChipsMoved", "SlipEntered", "Reversed"

    def __init__(self) -> None:
        self._rows: list[EntryRow] = []

    def apply(self, record: Record) -> None:
        event = record.acted_on
        kind, amount, drawer = _KINDS.get(event.type, ""), getattr(event, "amount", 0), 0
        match event.type:
            case "SlipEntered":
                kind, amount = event.kind, event.count.amount
            case "ChipsMoved":
                kind = f"chips {event.way}"
            case "DrawerOpened":
                drawer = record.position
            case "DrawerClosed" | "DrawerRecounted":
                drawer = event.opened
            case "DrawerMoved":
                amount = event.cash + event.chips
        # Money that is handed back goes through the reversal's own drawer.
        through = getattr(record.event, "drawer", None) or getattr(event, "drawer", None)
        drawer = through.opened if isinstance(through, InDrawer) else drawer
        tray = getattr(event, "from_tray", None)
        self._rows.append(
            EntryRow(
                record.position,
                str(record.day),
                kind,
                -amount if record.event.type == "Reversed" else amount,
                "cash" if event.type == "TipsPaid" else getattr(event, "tender", ""),
                getattr(event, "player", ""),
                record.by,
                getattr(tray or event, "table", None) or "",
                getattr(event, "period", None) or 0,
                drawer,
            )
        )

    def write(self, db: Database, into: Into) -> None:
        db.run(into(ENTRIES).insert(), self._rows)


def of_days(db: Database, first: date, last: date, kinds: Sequence[str]) -> list[EntryRow]:
    clause = f"day BETWEEN ? AND ? AND kind IN ({', '.join('?' * len(kinds))})"
    return sorted(_where(db, clause, str(first), str(last), *kinds))


def above(db: Database, first: date, last: date, amount: int) -> list[EntryRow]:
    return sorted(_where(db, "day BETWEEN ? AND ? AND amount > ?", str(first), str(last), amount))


def drawers_of_days(db: Database, first: date, last: date) -> list[int]:
    sql = "SELECT DISTINCT drawer FROM entries WHERE day BETWEEN ? AND ? AND drawer + 0 > 0"
    return sorted(opened for (opened,) in db.rows(sql, (str(first), str(last))))


def days_of_drawers(db: Database, last: date) -> list[date]:
    sql = "SELECT DISTINCT day FROM entries WHERE day <= ? AND drawer > 0 ORDER BY day"
    return [stored_day(day) for (day,) in db.rows(sql, (str(last),))]


def business_began(db: Database) -> int | None:
    """The position of the first entry for a player. Until then the house was being set up."""
    found = db.rows("SELECT position FROM entries WHERE player <> '' ORDER BY position LIMIT 1")
    return found[0][0] if found else None


def of_drawer(db: Database, opened: int, until: int | None = None) -> list[EntryRow]:
    return sorted(_where(db, "drawer = ? AND position + 0 <= ?", opened, until or MAX_INTEGER))


def of_period(db: Database, period: Period, kind: str) -> list[EntryRow]:
    clause = "table_id = ? AND position > ? AND period = ? AND kind = ?"
    return sorted(_where(db, clause, period.table, period.id, period.id, kind))


def latest(db: Database, table: str, limit: int) -> list[EntryRow]:
    return _where(db, "table_id = ? ORDER BY position DESC LIMIT ?", table, limit)


def _where(db: Database, clause: str, *values: object) -> list[EntryRow]:
    return [EntryRow(*row) for row in db.rows(f"{ENTRIES.select()} WHERE {clause}", values)]
