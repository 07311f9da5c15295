"""Where each `--ref` was first used."""

from collections.abc import Sequence

from reddog_ledger.store.database import Database, Table
from reddog_schemas.record import Record

REFS = Table("refs", {"ref": str}, {"position": int})


def project(db: Database, records: Sequence[Record]) -> None:
    db.run(REFS.put(), [(record.ref.key, record.position) for record in records if record.ref])


def first_use(db: Database, ref: str) -> int | None:
    found = db.rows("SELECT position FROM refs WHERE ref = ?", (ref,))
    return found[0][0] if found else None
