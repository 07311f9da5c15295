"""Which version of each projection a ledger holds, and how far into the log they reach.

The first release knows nothing of this table, so when it writes, the log gets ahead of `through`.
That release cannot write after a record that names a later format. From such a record on,
`past_format_1` is set and `through` is left alone, which saves each command a changed page.
"""

from collections.abc import Mapping

from reddog_ledger.errors import UPGRADE, Unusable
from reddog_ledger.projections.projection import Into, in_use, spare
from reddog_ledger.store import log
from reddog_ledger.store.database import Database, Table

VERSIONS = Table(
    "projections", {"name": str}, {"version": int, "through": int, "past_format_1": int}
)


def advance(db: Database, into: Into, first: int, last: int, *, past_format_1: bool) -> None:
    """Move `through` over a run of records, if the run begins where it stands."""
    # After records that another program projected, `through` stays behind until a rebuild.
    db.run(
        f"UPDATE {into(VERSIONS).name} SET through = ?, past_format_1 = ?"
        " WHERE through = ? AND past_format_1 = 0",
        [(last, int(past_format_1), first - 1)],
    )


def stamp(db: Database, versions: Mapping[str, int], into: Into = in_use) -> None:
    """Mark empty projections as being of these versions."""
    db.run(into(VERSIONS).insert(), [(*each, 0, 0) for each in versions.items()])


def match(db: Database, versions: Mapping[str, int], into: Into = in_use) -> bool:
    """Whether the ledger holds these versions. It refuses a ledger that holds later ones."""
    table = into(VERSIONS)
    rows = db.rows(f"SELECT name, version FROM {table.name}") if db.has(table) else []
    for name, version in rows:
        if isinstance(version, int) and version > versions.get(name, 0):
            cause = f"The stored figures of {db.name} were made by a later version."
            raise Unusable("newer_format", cause, UPGRADE)
    return set(rows) == set(versions.items())


def reach_the_head(db: Database) -> bool:
    """True also if they reach past it: the log was then cut, and a rebuild would hide that."""
    sql = "SELECT 1 FROM projections WHERE past_format_1 = 1 OR through >= ? LIMIT 1"
    return bool(db.rows(sql, (log.head(db).position,)))


def spares_through(db: Database, versions: Mapping[str, int]) -> int | None:
    """How far the spares have been filled, or None if there are none of these versions."""
    if not match(db, versions, spare):
        return None
    through: int = db.rows(f"SELECT min(through) FROM {VERSIONS.spare.name}")[0][0]
    return through


def set_spares_through(db: Database, position: int) -> None:
    db.run(f"UPDATE {VERSIONS.spare.name} SET through = ?", [(position,)])
