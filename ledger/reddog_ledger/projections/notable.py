"""An index of the records that someone will ask after, by their type and day."""

from collections.abc import Sequence
from datetime import date
from typing import get_args

from reddog_ledger.projections.projection import Into, Projection, in_use, stored_day
from reddog_ledger.store.database import Database, Table
from reddog_schemas.events import Event
from reddog_schemas.record import Record

_ROUTINE = "SlipEntered", "DayClosed", "DisputeResolved"
EXCEPTIONS = tuple(each.__name__ for each in get_args(Event) if each.__name__ not in _ROUTINE)
"""The types whose records are indexed only when they are exceptions."""
ACCEPTED = "DoubtAccepted"
"""Stands for the type of a record of any type whose doubts were accepted."""

CLOSED_EARLY = "ClosedEarly"
"""Stands for the type of a close that may have come before its day's end."""

NOTABLE = Table("notable", {"type": str, "day": str, "position": int}, {})


class Notable(Projection):
    version = 2
    tables = (NOTABLE,)
    reads = _ROUTINE

    def __init__(self) -> None:
        self._rows: list[tuple[str, str, int]] = []

    def apply(self, record: Record) -> None:
        event = record.event
        day = event.day if event.type == "DayClosed" else record.day
        self._rows.append((event.type, str(day), record.position))
        # A close of format 1 has no `audit`, and does not say whether it was early.
        if event.type == "DayClosed" and (event.ends or not event.audit):
            self._rows.append((CLOSED_EARLY, str(day), record.position))

    def apply_accepted(self, record: Record) -> None:
        self._rows.append((ACCEPTED, str(record.day), record.position))

    def write(self, db: Database, into: Into) -> None:
        db.run(into(NOTABLE).insert(), self._rows)


def positions(db: Database, types: Sequence[str], first: date, last: date) -> list[int]:
    found = db.rows(
        f"SELECT position FROM notable WHERE type IN ({', '.join('?' * len(types))})"
        " AND day BETWEEN ? AND ? ORDER BY position",
        (*types, str(first), str(last)),
    )
    return [position for (position,) in found]


def days_of(db: Database, type: str) -> list[date]:
    return [
        stored_day(day) for (day,) in db.rows("SELECT day FROM notable WHERE type = ?", (type,))
    ]


def closes(db: Database) -> dict[date, int]:
    """The position at which each closed day was closed."""
    found = db.rows("SELECT day, position FROM notable WHERE type = 'DayClosed' ORDER BY day")
    return {stored_day(day): position for day, position in found}


def first_close_from(db: Database, day: date) -> int | None:
    sql = "SELECT position FROM notable WHERE type = 'DayClosed' AND day >= ? ORDER BY day LIMIT 1"
    return next((position for (position,) in db.rows(sql, (str(day),))), None)


def last_close_before(db: Database, position: int, into: Into = in_use) -> int:
    found = db.rows(
        f"SELECT position FROM {into(NOTABLE).name} WHERE type = 'DayClosed' AND position < ?"
        " ORDER BY day DESC LIMIT 1",
        (position,),
    )
    return found[0][0] if found else 0
