"""What witnesses have answered: their cosignatures, and the times when they gave none.

Neither is in the log. A cosignature proves itself, and logging one would call for the next.
"""

from __future__ import annotations

from typing import NamedTuple

from reddog_ledger.store.database import Database, Table
from reddog_schemas.answers.witnesses import Trouble

COSIGNATURES = Table("cosignatures", {"witness": str, "size": int}, {"line": str})
OUTAGES = Table(
    "witness_outages",
    {"url": str, "began": int},
    {"last_tried": int, "ended": int, "trouble": str, "detail": str},
)
TABLES = (COSIGNATURES, OUTAGES)


class Outage(NamedTuple):
    """A run of tries that failed in the same way. Its times are POSIX seconds."""

    url: str
    began: int
    last_tried: int
    ended: int
    """0 while it lasts."""
    trouble: Trouble
    detail: str


def store_cosignature(db: Database, key: str, size: int, line: str) -> None:
    """The first for each size is kept, since it has the earliest time."""
    if first_cosigned(db, key, size) != size:
        db.run(COSIGNATURES.insert(), [(key, size, line)])


def first_cosigned(db: Database, key: str, position: int) -> int | None:
    """The size of the witness's earliest checkpoint that covers a position."""
    sql = "SELECT min(size) FROM cosignatures WHERE witness = ? AND size >= ?"
    size: int | None = db.rows(sql, (key, position))[0][0]
    return size


def last_cosigned(db: Database, key: str) -> int:
    return db.rows("SELECT max(size) FROM cosignatures WHERE witness = ?", (key,))[0][0] or 0


def line_of(db: Database, key: str, size: int) -> str:
    found = db.rows("SELECT line FROM cosignatures WHERE witness = ? AND size = ?", (key, size))
    return str(found[0][0]) if found else ""


def outage_of(db: Database, url: str) -> Outage | None:
    found = db.rows(f"{OUTAGES.select()} WHERE url = ? AND ended = 0", (url,))
    return Outage(*found[0]) if found else None


def outages(db: Database, start: int, end: int) -> list[Outage]:
    where = "began < ? AND (ended = 0 OR ended >= ?) ORDER BY began, url"
    return [Outage(*row) for row in db.rows(f"{OUTAGES.select()} WHERE {where}", (end, start))]


def note_trouble(db: Database, url: str, now: int, trouble: Trouble, detail: str) -> None:
    running = outage_of(db, url)
    if not (running and running.trouble == trouble):
        end_outage(db, url, now)
        running = None
    db.run(OUTAGES.put(), [Outage(url, running.began if running else now, now, 0, trouble, detail)])


def end_outage(db: Database, url: str, now: int) -> None:
    db.run("UPDATE witness_outages SET ended = ? WHERE url = ? AND ended = 0", [(now, url)])
