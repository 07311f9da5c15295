"""Where each `--ref` was first used."""

from reddog_ledger.projections.projection import Projection
from reddog_ledger.store.database import Database, Table
from reddog_schemas.record import Record

REFS = Table("refs", {"ref": str}, {"position": int})
_PUT = REFS.put()


class Refs(Projection):
    """It is given every record that has a ref, of whatever type."""

    tables = (REFS,)
    reads = ()

    def __init__(self) -> None:
        self._rows: list[tuple[str, int]] = []

    def take(self, record: Record) -> None:
        if record.ref:
            self._rows.append((record.ref.key, record.position))

    def keep(self, db: Database) -> None:
        db.run(_PUT, self._rows)


def first_use(db: Database, ref: str) -> int | None:
    found = db.rows("SELECT position FROM refs WHERE ref = ?", (ref,))
    return found[0][0] if found else None
