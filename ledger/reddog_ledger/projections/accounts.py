"""The postings, summed three ways: by account, by day, and as each player's running balance."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from reddog_ledger.floor.calendar import to_micros
from reddog_ledger.floor.postings import MOVE_MONEY, Account, postings
from reddog_ledger.projections.projection import Projection
from reddog_ledger.store.database import Database, Row, Table
from reddog_schemas.record import Record

PRIOR_DAY = "prior-day"
"""Stands for the kind of every posting that concerns a day already closed."""

BALANCES = Table("balances", {"book": str, "holder": str}, {"balance": int})
TOTALS = Table("totals", {"day": str, "book": str, "holder": str, "kind": str}, {"amount": int})
MOVEMENTS = Table(
    "movements",
    {"player": str, "position": int},
    {"day": str, "at": int, "amount": int, "staked": int, "balance": int, "in_play": int},
)
PRIOR_DAY_ITEMS = Table("prior_day_items", {"day": str, "position": int}, {})
_ADD_BALANCE, _ADD_TOTAL, _ADD_MOVEMENT = BALANCES.add(), TOTALS.add(), MOVEMENTS.insert()
_LATEST = 2**62


class Funds(NamedTuple):
    balance: int = 0
    in_play: int = 0


def project(db: Database, records: Sequence[Record]) -> None:
    totals: defaultdict[tuple[date, Account, str], int] = defaultdict(int)
    running: dict[str, tuple[int, int]] = {}
    movements = []
    for record in records:
        day, changes = record.day, defaultdict[Account, int](int)
        for kind, source, destination, amount in postings(record):
            column = PRIOR_DAY if record.prior_day else kind
            totals[day, source, column] -= amount
            totals[day, destination, column] += amount
            changes[source] -= amount
            changes[destination] += amount
        when = day.isoformat(), to_micros(record.happened)
        for (book, player), amount in changes.items():
            if book == "bankroll":
                staked = changes.get(("stakes", player), 0)
                balance, in_play = running.get(player) or funds(db, player)
                after = running[player] = balance + amount, in_play + staked
                movements.append((player, record.position, *when, amount, staked, *after))
    if late := [(str(record.day), record.position) for record in records if record.prior_day]:
        db.run(PRIOR_DAY_ITEMS.insert(), late)
    db.run(_ADD_MOVEMENT, movements)
    db.run(_ADD_BALANCE, [(*account, amount) for (_, account, _), amount in totals.items()])
    db.run(_ADD_TOTAL, [(str(d), *account, k, n) for (d, account, k), n in totals.items()])


PROJECTION = Projection((BALANCES, TOTALS, MOVEMENTS, PRIOR_DAY_ITEMS), MOVE_MONEY, project)


def funds(db: Database, player: str, position: int = _LATEST) -> Funds:
    """As they stood once the record at `position` was written."""
    last = db.rows(
        "SELECT balance, in_play FROM movements WHERE player = ? AND position <= ?"
        " ORDER BY position DESC LIMIT 1",
        (player, position),
    )
    return Funds(*last[0]) if last else Funds()


def funds_as_of(db: Database, player: str, instant: datetime) -> Funds:
    [(balance, in_play)] = db.rows(
        "SELECT sum(amount), sum(staked) FROM movements WHERE player = ? AND at <= ?",
        (player, to_micros(instant)),
    )
    return Funds(balance or 0, in_play or 0)


def movements(db: Database, player: str, first: date, last: date) -> list[Row]:
    """(position, amount), day by day and in the order of the log within a day."""
    return db.rows(
        "SELECT position, amount FROM movements WHERE player = ? AND day BETWEEN ? AND ?"
        " ORDER BY day, position",
        (player, str(first), str(last)),
    )


def prior_day_positions(db: Database, first: date, last: date) -> list[int]:
    """The records of these days that moved money for a day already closed."""
    sql = "SELECT position FROM prior_day_items WHERE day BETWEEN ? AND ? ORDER BY position"
    return [position for (position,) in db.rows(sql, (str(first), str(last)))]


def balances(db: Database) -> dict[Account, int]:
    return {(book, holder): balance for book, holder, balance in db.rows(BALANCES.select())}


def totals(db: Database, first: date, last: date) -> dict[tuple[Account, str], int]:
    """What each account gained over these days, by kind of posting."""
    found = db.rows(
        "SELECT book, holder, kind, sum(amount) FROM totals WHERE day BETWEEN ? AND ?"
        " GROUP BY book, holder, kind",
        (str(first), str(last)),
    )
    return {((book, holder), kind): amount for book, holder, kind, amount in found}


def closing_balances(db: Database, day: date) -> dict[Account, int]:
    """Worked back from today's, as the day asked for is usually a recent one."""
    closing = balances(db)
    later = "SELECT book, holder, sum(amount) FROM totals WHERE day > ? GROUP BY book, holder"
    for book, holder, amount in db.rows(later, (str(day),)):
        closing[book, holder] = closing.get((book, holder), 0) - amount
    return closing


def first_day(db: Database) -> date | None:
    [(day,)] = db.rows("SELECT min(day) FROM totals")
    return date.fromisoformat(day) if day else None
