"""The postings, summed three ways: by account, by day, and as each player's running balance."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple
from zlib import crc32

from reddog_ledger.projections.projection import (
    Into,
    Projection,
    day_as_stored,
    needs_rebuild,
    stored_day,
)
from reddog_ledger.state.postings import Account, Posting
from reddog_ledger.store.database import Database, Row, Table
from reddog_ledger.subjects.catalogue import postings
from reddog_ledger.values.calendar import to_micros
from reddog_schemas.record import Record

PRIOR_DAY = "prior-day"
"""Stands for the kind of every posting that concerns a day already closed."""

BALANCES = Table("balances", {"book": str, "holder": str}, {"balance": int})
TOTALS = Table("totals", {"day": str, "book": str, "holder": str, "kind": str}, {"amount": int})
MOVEMENTS = Table(
    "movements",
    {"player": str, "position": int},
    {"day": str, "at": int, "amount": int, "staked": int, "balance": int, "in_play": int}
    | {"checksum": int},
)
PRIOR_DAY_ITEMS = Table("prior_day_items", {"day": str, "position": int}, {})
_LATEST = 2**62


class Funds(NamedTuple):
    balance: int = 0
    in_play: int = 0


class Accounts(Projection):
    version = 2
    tables = BALANCES, TOTALS, MOVEMENTS, PRIOR_DAY_ITEMS
    reads = ()

    def __init__(self) -> None:
        self._totals: dict[tuple[str, str, str, str], int] = {}
        self._movements: dict[str, list[tuple[int, str, int, int, int]]] = defaultdict(list)
        self._late: list[tuple[str, int]] = []

    def apply(self, record: Record) -> None:
        self.post(record, postings(record))

    def post(self, record: Record, moved: Iterable[Posting]) -> None:
        position, day, late = record.position, day_as_stored(record.day), record.prior_day
        totals = self._totals
        gained: dict[str, int] = {}
        staked: dict[str, int] = {}
        for kind, source, destination, amount in moved:
            for (book, holder), gain in (source, -amount), (destination, amount):
                key = day, book, holder, PRIOR_DAY if late else kind
                totals[key] = totals.get(key, 0) + gain
                if book == "bankroll":
                    gained[holder] = gained.get(holder, 0) + gain
                elif book == "stakes":
                    staked[holder] = staked.get(holder, 0) + gain
        at = to_micros(record.happened)
        for player, gain in gained.items():
            self._movements[player].append((position, day, at, gain, staked.get(player, 0)))
        if late:
            self._late.append((day, position))

    def write(self, db: Database, into: Into) -> None:
        movements = []
        balances: dict[tuple[str, str], int] = defaultdict(int)
        for player, own in self._movements.items():
            (balance, in_play), sound = _last_funds(db, into(MOVEMENTS), player)
            for position, day, at, gain, staked in own:
                balance, in_play = balance + gain, in_play + staked
                # A sum that is carried on from a damaged row must not pass for a sound one.
                checksum = _checksum(player, position, balance, in_play) if sound else None
                movements.append(
                    (player, position, day, at, gain, staked, balance, in_play, checksum)
                )
        for (_, book, holder, _), gain in self._totals.items():
            balances[book, holder] += gain
        db.run(into(MOVEMENTS).insert(), movements)
        db.run(into(BALANCES).add(), [(*account, gain) for account, gain in balances.items()])
        db.run(into(TOTALS).add(), [(*key, gain) for key, gain in self._totals.items()])
        if self._late:
            db.run(into(PRIOR_DAY_ITEMS).insert(), self._late)


def funds(db: Database, player: str, position: int = _LATEST) -> Funds:
    """The player's funds just after the record at `position` was written."""
    last = db.rows(
        "SELECT balance, in_play FROM movements WHERE player = ? AND position <= ?"
        " ORDER BY position DESC LIMIT 1",
        (player, position),
    )
    return Funds(*last[0]) if last else Funds()


def checked_funds(db: Database, player: str) -> Funds:
    """What the player may spend now. A write asks this, so that no damaged row can be spent."""
    sql = "SELECT book, balance FROM balances WHERE book IN ('bankroll', 'stakes') AND holder = ?"
    last, sound = _last_funds(db, MOVEMENTS, player)
    held: dict[str, int] = dict(db.rows(sql, (player,)))
    if not sound or last != Funds(held.get("bankroll", 0), held.get("stakes", 0)):
        cause = f"The stored bankroll of {player} is damaged. Nothing was written."
        raise needs_rebuild(cause)
    return last


def _last_funds(db: Database, table: Table, player: str) -> tuple[Funds, bool]:
    """The funds after the player's last movement, and whether that row's checksum is right."""
    found = db.rows(
        f"SELECT position, balance, in_play, checksum FROM {table.name}"
        " WHERE player = ? ORDER BY position DESC LIMIT 1",
        (player,),
    )
    if not found:
        return Funds(), True
    position, balance, in_play, checksum = found[0]
    return Funds(balance, in_play), checksum == _checksum(player, position, balance, in_play)


def _checksum(player: str, position: int, balance: int, in_play: int) -> int:
    """With no secret in it, this shows damage or a careless edit. Only an audit shows a forgery."""
    return crc32(f"{player} {position} {balance} {in_play}".encode())


def funds_as_of(db: Database, player: str, instant: datetime) -> Funds:
    [(balance, in_play)] = db.rows(
        "SELECT sum(amount), sum(staked) FROM movements WHERE player = ? AND at <= ?",
        (player, to_micros(instant)),
    )
    return Funds(balance or 0, in_play or 0)


def changes_after(db: Database, player: str, instant: datetime) -> list[Row]:
    """(at, amount) of what moved a bankroll later than this, in the order that it happened."""
    sql = "SELECT at, amount FROM movements WHERE player = ? AND at > ? ORDER BY at"
    return db.rows(sql, (player, to_micros(instant)))


def unstaked_since(db: Database, player: str, instant: datetime) -> list[Row]:
    """(position, amount) of what moved a bankroll outside a bet, in the order that it happened."""
    return db.rows(
        "SELECT position, amount FROM movements WHERE player = ? AND at >= ? AND staked = 0"
        " ORDER BY at",
        (player, to_micros(instant)),
    )


def movements(db: Database, player: str, first: date, last: date) -> list[Row]:
    """(day, position, amount) of what moved a bankroll on these days."""
    return db.rows(
        "SELECT day, position, amount FROM movements WHERE player = ? AND day BETWEEN ? AND ?",
        (player, str(first), str(last)),
    )


def last_movements(db: Database, player: str, day: date, limit: int) -> list[int]:
    """The positions of a bankroll's latest movements by the end of a day, the latest first."""
    sql = "SELECT position FROM movements WHERE player = ? AND day <= ? ORDER BY position DESC"
    return [position for (position,) in db.rows(f"{sql} LIMIT ?", (player, str(day), limit))]


def positions_of_day(db: Database, day: date) -> list[int]:
    """The records that moved a bankroll. It scans the table: only for days before the ledger."""
    return [
        found for (found,) in db.rows("SELECT position FROM movements WHERE day = ?", (str(day),))
    ]


def first_position_from(db: Database, day: date) -> int | None:
    """This reads the whole table, so it is only for a day whose start no close recorded."""
    [(found,)] = db.rows("SELECT min(position) FROM movements WHERE day >= ?", (str(day),))
    return found if isinstance(found, int) else None


def prior_day_positions(db: Database, first: date, last: date) -> list[int]:
    """The records of these days that moved money for a day already closed."""
    sql = "SELECT position FROM prior_day_items WHERE day BETWEEN ? AND ? ORDER BY position"
    return [position for (position,) in db.rows(sql, (str(first), str(last)))]


def balances(db: Database) -> dict[Account, int]:
    return {(book, holder): balance for book, holder, balance in db.rows(BALANCES.select())}


def balance(db: Database, account: Account) -> int:
    found = db.rows("SELECT balance FROM balances WHERE book = ? AND holder = ?", account)
    return found[0][0] if found else 0


def totals(db: Database, first: date, last: date) -> dict[tuple[Account, str], int]:
    """What each account gained over these days, by kind of posting."""
    found = db.rows(
        "SELECT book, holder, kind, sum(amount) FROM totals WHERE day BETWEEN ? AND ?"
        " GROUP BY book, holder, kind",
        (str(first), str(last)),
    )
    return {((book, holder), kind): amount for book, holder, kind, amount in found}


def days(db: Database, first: date, last: date) -> list[date]:
    """The days in this range on which money moved."""
    sql = "SELECT DISTINCT day FROM totals WHERE day BETWEEN ? AND ? ORDER BY day"
    return [stored_day(day) for (day,) in db.rows(sql, (str(first), str(last)))]


def closing_balances(db: Database, day: date) -> dict[Account, int]:
    """The balances at a day's end, worked back from today's, as the day is usually recent."""
    closing = balances(db)
    later = "SELECT book, holder, sum(amount) FROM totals WHERE day > ? GROUP BY book, holder"
    for book, holder, amount in db.rows(later, (str(day),)):
        closing[book, holder] = closing.get((book, holder), 0) - amount
    return closing


def moved_by_book(db: Database, day: date) -> Counter[tuple[str, str]]:
    """What each book as a whole gained on this day, by kind of posting."""
    sql = "SELECT book, kind, sum(amount) FROM totals WHERE day = ? GROUP BY book, kind"
    return Counter({(book, kind): amount for book, kind, amount in db.rows(sql, (str(day),))})


def held_at_close(db: Database, days: Iterable[date]) -> dict[date, Counter[str]]:
    """What each book as a whole held at the end of each day, worked back in one pass."""
    held = Counter[str](dict(db.rows("SELECT book, sum(balance) FROM balances GROUP BY book")))
    closing, later = {}, date.max
    for day in sorted(days, reverse=True):
        since = "SELECT book, sum(amount) FROM totals WHERE day > ? AND day <= ? GROUP BY book"
        held.subtract(dict(db.rows(since, (str(day), str(later)))))
        closing[day], later = held.copy(), day
    return closing


def first_day(db: Database, since: date = date.min) -> date | None:
    [(day,)] = db.rows("SELECT min(day) FROM totals WHERE day >= ?", (str(since),))
    return stored_day(day) if day else None
