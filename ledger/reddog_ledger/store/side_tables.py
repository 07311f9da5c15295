"""What cannot be rebuilt from the log: names, which must stay erasable, PINs and checkpoints."""

from collections.abc import Collection, Mapping

from reddog_ledger.state.rule import Private
from reddog_ledger.store import witnessed
from reddog_ledger.store.database import Database, Table
from reddog_ledger.store.sign_ins import SIGN_INS

NAMES = Table("names", {"kind": str, "id": str}, {"name": str})
PINS = Table("pins", {"staff": str}, {"pin_hash": str})
CHECKPOINTS = Table("checkpoints", {"size": int}, {"note": str})
LATER = (*witnessed.TABLES, SIGN_INS)
"""Earlier releases made some of these, or none. A rebuild adds them."""
TABLES = (NAMES, PINS, CHECKPOINTS, *LATER)
BACKED_UP = tuple(table for table in TABLES if table is not SIGN_INS)


def missing(db: Database) -> list[Table]:
    return [table for table in LATER if not db.has(table)]


def name_of(db: Database, kind: Private, id: str) -> str | None:
    found = db.rows("SELECT name FROM names WHERE kind = ? AND id = ?", (kind, id))
    return found[0][0] if found else None


def names(db: Database, kind: Private) -> list[tuple[str, str]]:
    """Each id with its name."""
    return db.rows("SELECT id, name FROM names WHERE kind = ?", (kind,))


def store_name(db: Database, kind: Private, id: str, name: str) -> None:
    db.run(NAMES.put(), [(kind, id, name)])


def store_names(db: Database, kind: Private, by_id: Mapping[str, str]) -> None:
    db.run(NAMES.put(), [(kind, id, name) for id, name in by_id.items()])


def erase_players(db: Database, ids: Collection[str]) -> None:
    # The others are written afresh, since moving rows between pages can leave copies behind.
    others = [row for row in db.rows(NAMES.select()) if row[0] == "staff" or row[1] not in ids]
    db.run("DELETE FROM names", [()])
    db.run(NAMES.insert(), others)


def pin_hash(db: Database, staff: str) -> str | None:
    found = db.rows("SELECT pin_hash FROM pins WHERE staff = ?", (staff,))
    return found[0][0] if found else None


def store_pin_hash(db: Database, staff: str, hashed: str) -> None:
    db.run(PINS.put(), [(staff, hashed)])


def checkpoints(db: Database) -> dict[int, str]:
    return dict(db.rows("SELECT size, note FROM checkpoints ORDER BY size"))


def checkpoint_at(db: Database, size: int) -> str | None:
    found = db.rows("SELECT note FROM checkpoints WHERE size = ?", (size,))
    return found[0][0] if found else None


def last_checkpoint(db: Database) -> str | None:
    found = db.rows("SELECT note FROM checkpoints ORDER BY size DESC LIMIT 1")
    return found[0][0] if found else None


def store_checkpoint(db: Database, size: int, note: str) -> None:
    db.run(CHECKPOINTS.insert(), [(size, note)])
