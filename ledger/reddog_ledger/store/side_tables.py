"""What cannot be rebuilt from the log: names, which must stay erasable, PINs and checkpoints."""

from typing import Literal

from reddog_ledger.store.database import Database, Table

Person = Literal["player", "staff"]

NAMES = Table("names", {"kind": str, "id": str}, {"name": str})
PINS = Table("pins", {"staff": str}, {"pin_hash": str})
CHECKPOINTS = Table("checkpoints", {"size": int}, {"note": str})
TABLES = (NAMES, PINS, CHECKPOINTS)


def name_of(db: Database, kind: Person, id: str) -> str | None:
    found = db.rows("SELECT name FROM names WHERE kind = ? AND id = ?", (kind, id))
    return found[0][0] if found else None


def keep_name(db: Database, kind: Person, id: str, name: str) -> None:
    db.run(NAMES.put(), [(kind, id, name)])


def erase_name(db: Database, kind: Person, id: str) -> None:
    # The others are written afresh, since moving rows between pages can leave copies behind.
    others = [row for row in db.rows(NAMES.select()) if row[:2] != (kind, id)]
    db.run("DELETE FROM names", [()])
    db.run(NAMES.insert(), others)


def pin_hash(db: Database, staff: str) -> str | None:
    found = db.rows("SELECT pin_hash FROM pins WHERE staff = ?", (staff,))
    return found[0][0] if found else None


def keep_pin_hash(db: Database, staff: str, hashed: str) -> None:
    db.run(PINS.put(), [(staff, hashed)])


def checkpoints(db: Database) -> dict[int, str]:
    return dict(db.rows("SELECT size, note FROM checkpoints ORDER BY size"))


def checkpoint_at(db: Database, size: int) -> str | None:
    found = db.rows("SELECT note FROM checkpoints WHERE size = ?", (size,))
    return found[0][0] if found else None


def last_checkpoint(db: Database) -> str | None:
    found = db.rows("SELECT note FROM checkpoints ORDER BY size DESC LIMIT 1")
    return found[0][0] if found else None


def keep_checkpoint(db: Database, size: int, note: str) -> None:
    db.run(CHECKPOINTS.insert(), [(size, note)])
