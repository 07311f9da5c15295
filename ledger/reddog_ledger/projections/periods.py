"""Each table's periods, from one count of its tray to the next, and what was entered in them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from reddog_ledger.projections.projection import Into, Projection, in_use, needs_rebuild, stored_day
from reddog_ledger.state.counts import Entry, EntryKind, Period
from reddog_ledger.state.debts import winnings_owed
from reddog_ledger.store.database import Database, Table
from reddog_ledger.values.calendar import to_micros
from reddog_schemas.events import Event
from reddog_schemas.events.table import TrayRecounted
from reddog_schemas.record import Record

PERIODS = Table(
    "periods",
    {"period": int},
    {"table_id": str, "day": str, "started_at": int, "ended": int},
    indexes=(("table_id", "period"), ("day",)),
)
ENTRIES = Table(
    "period_entries",
    {"period": int, "position": int, "kind": str},
    {"day": str, "amount": int, "sign": int},
    indexes=(("day",),),
)
WINNINGS_CLEARED = Table(
    "winnings_cleared",
    {"position": int, "table_id": str},
    {"day": str, "at": int, "paid": int, "written_off": int},
    indexes=(("day",),),
)


class Cleared(NamedTuple):
    """Winnings that were owed, and ended in no tray: a drawer paid them, or nobody will."""

    position: int
    table: str
    day: str
    at: int
    paid: int
    written_off: int


class Periods(Projection):
    version = 2
    tables = PERIODS, ENTRIES, WINNINGS_CLEARED
    reads = (
        *("TableOpened", "TableClosed", "TrayCounted", "TrayRecounted"),
        *("SlipEntered", "BoughtIn", "Reversed", "Adjusted", "PeriodMoved"),
        *("Owed", "Mispaid", "DebtPaid"),
    )

    def __init__(self) -> None:
        self._begun: list[tuple[int, str, str, int, None]] = []
        self._ended: list[tuple[int, int]] = []
        self._moved: list[tuple[str, int]] = []
        self._entries: list[tuple[int, int, EntryKind, str, int, int]] = []
        self._recounts: list[tuple[int, str, TrayRecounted]] = []
        self._cleared: list[Cleared] = []

    def apply(self, record: Record) -> None:
        event, position, day = record.event, record.position, str(record.day)
        if event.type == "TrayCounted" or event.type == "TableClosed":
            self._ended.append((position, event.period))
        if event.type == "TrayCounted" or event.type == "TableOpened":
            self._begun.append((position, event.table, str(event.day), to_micros(record.at), None))
        if event.type == "TrayRecounted":
            self._recounts.append((position, day, event))
        if event.type == "PeriodMoved":
            self._moved.append((str(event.day), event.period))
        entered, sign = (event.original, -1) if event.type == "Reversed" else (event, 1)
        for period, kind, amount in _entries(position, entered):
            self._entries.append((period, position, kind, day, amount, sign))
        is_cash = entered.type == "DebtPaid" and not entered.from_tray
        if is_cash or (entered.type == "Owed" and not entered.hand):
            for table, change in winnings_owed(event).items():
                parts = (-change, 0) if is_cash else (0, -change)
                self._cleared.append(Cleared(position, table, day, to_micros(record.at), *parts))

    def write(self, db: Database, into: Into) -> None:
        db.run(into(PERIODS).insert(), self._begun)
        db.run(f"UPDATE {into(PERIODS).name} SET ended = ? WHERE period = ?", self._ended)
        db.run(f"UPDATE {into(PERIODS).name} SET day = ? WHERE period = ?", self._moved)
        for position, day, recount in self._recounts:
            for period in bounded_by(db, recount.table, recount.position, into):
                kind: EntryKind = "opener" if period.id == recount.position else "closer"
                self._entries.append((period.id, position, kind, day, recount.tray.amount, 1))
        db.run(into(ENTRIES).insert(), self._entries)
        db.run(into(WINNINGS_CLEARED).insert(), self._cleared)


def _entries(position: int, event: Event) -> Iterator[tuple[int, EntryKind, int]]:
    match event.type:
        case "TableOpened" if event.tray:
            yield position, "opener", event.tray.amount
        case "TableClosed" if event.tray:
            yield event.period, "closer", event.tray.amount
        case "TrayCounted":
            yield event.period, "closer", event.tray.amount
            yield position, "opener", event.tray.amount
        case "SlipEntered":
            yield event.period, event.kind, event.count.amount
        case "BoughtIn" if event.period:
            yield event.period, "buy-in", event.amount
        case "Adjusted" if event.from_tray:
            yield event.from_tray.period, "payout", event.amount
        case "Owed" | "Mispaid" if event.period:
            yield event.period, "owed", event.amount
        case "DebtPaid" if event.from_tray:
            winnings = sum(event.winnings.values())
            yield event.from_tray.period, "owed", -winnings
            if goodwill := event.amount - winnings:
                yield event.from_tray.period, "payout", goodwill


def by_id(db: Database, period: int) -> Period:
    return first_of(_where(db, "period = ?", period))


def latest(db: Database, table: str, limit: int = 1, before: int = 2**62) -> list[Period]:
    clause = "table_id = ? AND period < ? ORDER BY period DESC LIMIT ?"
    return _where(db, clause, table, before, limit)


def bounded_by(db: Database, table: str, count: int, into: Into = in_use) -> list[Period]:
    """The periods that the count at this position ends or starts, in that order."""
    clause = "table_id = ? AND period <= ? ORDER BY period DESC LIMIT 2"
    last_two = _where(db, clause, table, count, into=into)
    return [period for period in reversed(last_two) if count in (period.id, period.ended)]


def of_days(db: Database, first: date, last: date) -> list[Period]:
    return _where(db, "day BETWEEN ? AND ? ORDER BY period", str(first), str(last))


def running_on_into(db: Database, day: date) -> list[Period]:
    """The periods of earlier days that have not ended, and had hands played on this one."""
    clause = "period IN (SELECT period FROM play WHERE day = ?) AND day < ? AND ended IS NULL"
    return _where(db, f"{clause} ORDER BY period", str(day), str(day))


def touched_later(db: Database, first: date, last: date) -> list[Period]:
    """The periods with an entry or play that is dated in these days, after their own."""
    dated = "SELECT period FROM {} WHERE day BETWEEN ? AND ?"
    clause = f"period IN ({dated.format('period_entries')} UNION {dated.format('play')})"
    return _where(
        db, f"{clause} AND day < ? ORDER BY period", *[str(first), str(last)] * 2, str(last)
    )


def at_time(db: Database, table: str, instant: datetime, day: date) -> Period | None:
    """The period that a sheet's row belongs to: the one then running, or else one of its day."""
    for period in _where(
        db,
        "table_id = ? AND started_at <= ? ORDER BY period DESC LIMIT 1",
        table,
        to_micros(instant),
    ):
        counted_on = period.ended and _where(db, "period = ?", period.ended)
        if not period.ended or counted_on or period.day == day:
            return period
    return next(iter(_where(db, "table_id = ? AND day = ? ORDER BY period", table, str(day))), None)


def entries(db: Database, first: int, last: int, *, counts_only: bool) -> dict[int, list[Entry]]:
    """The entries of each period in this range of ids, in order. Play sorts by its `placed`."""
    columns = "period, position, day, kind, amount, sign FROM period_entries"
    sql = f"SELECT {columns} WHERE period BETWEEN ? AND ?"
    if counts_only:
        found = db.rows(f"{sql} AND kind <> 'buy-in'", (first, last))
    else:
        play = "SELECT period, placed, day, 'win', win, 1 FROM play"
        found = db.rows(f"{sql} UNION ALL {play} WHERE period BETWEEN ? AND ?", (first, last) * 2)
    by_period = defaultdict(list)
    for period, *entry in sorted(found):
        by_period[period].append(Entry(*entry))
    return by_period


def cleared(db: Database, first: date, last: date) -> list[Cleared]:
    sql = f"{WINNINGS_CLEARED.select()} WHERE day BETWEEN ? AND ?"
    return sorted(Cleared(*row) for row in db.rows(sql, (str(first), str(last))))


def first_day(db: Database, since: date = date.min) -> date | None:
    [(day,)] = db.rows("SELECT min(day) FROM periods WHERE day >= ?", (str(since),))
    return stored_day(day) if day else None


def first_of(found: list[Period]) -> Period:
    if not found:
        raise needs_rebuild("A table's period is missing.")
    return found[0]


def _where(db: Database, clause: str, *values: object, into: Into = in_use) -> list[Period]:
    found = db.rows(f"{into(PERIODS).select()} WHERE {clause}", values)
    return [Period(id, table, stored_day(day), *rest) for id, table, day, *rest in found]
