"""Which version of each projection a ledger holds, and how far a rebuild has filled the spares."""

from collections.abc import Mapping

from reddog_ledger.errors import UPGRADE
from reddog_ledger.projections.projection import Into, in_use, spare
from reddog_ledger.store.database import Database, Table
from reddog_schemas.errors import Unusable

VERSIONS = Table("projections", {"name": str}, {"version": int, "through": int})
"""`through` is a position, and matters only in the spare twin of this table."""


def stamp(db: Database, versions: Mapping[str, int], into: Into = in_use) -> None:
    """Mark empty projections as being of these versions."""
    db.run(into(VERSIONS).insert(), [(*each, 0) for each in versions.items()])


def match(db: Database, versions: Mapping[str, int], into: Into = in_use) -> bool:
    """Whether the ledger holds these versions. It refuses a ledger that holds later ones."""
    table = into(VERSIONS)
    rows = db.rows(f"SELECT name, version FROM {table.name}") if db.has(table) else []
    for name, version in rows:
        if isinstance(version, int) and version > versions.get(name, 0):
            cause = f"The stored figures of {db.name} were made by a later version."
            raise Unusable("newer_format", cause, UPGRADE)
    return set(rows) == set(versions.items())


def spares_through(db: Database, versions: Mapping[str, int]) -> int | None:
    """How far the spares have been filled, or None if there are none of these versions."""
    if not match(db, versions, spare):
        return None
    through: int = db.rows(f"SELECT min(through) FROM {VERSIONS.spare.name}")[0][0]
    return through


def set_spares_through(db: Database, position: int) -> None:
    db.run(f"UPDATE {VERSIONS.spare.name} SET through = ?", [(position,)])
