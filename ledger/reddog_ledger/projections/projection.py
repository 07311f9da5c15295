"""The base class of the projections, and the record of which versions a ledger holds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import ClassVar

from reddog_ledger.store.database import Database, Table
from reddog_ledger.values.errors import UPGRADE
from reddog_schemas.errors import Unusable, step
from reddog_schemas.record import Record

Into = Callable[[Table], Table]
"""Chooses between a table and its spare, for all that `write` reads and writes."""
STORED_VERSIONS = Table("projections", {"name": str}, {"version": int, "through": int})
"""`through` is a position, and matters only in the spare twin of this table."""


def in_use(table: Table) -> Table:
    return table


def spare(table: Table) -> Table:
    return table.spare


def needs_rebuild(cause: str) -> Unusable:
    return Unusable("ledger_damaged", cause, steps=[step("rebuild")])


@lru_cache(maxsize=64)
def day_as_stored(day: date) -> str:
    """Cached, as a long run of records names the same day."""
    return day.isoformat()


def stored_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except (TypeError, ValueError):
        raise needs_rebuild("A day in the stored figures is damaged.") from None


class Projection(ABC):
    """What one run of records changes in some tables. Where the runs are cut makes no difference.

    `apply` knows no database, so any process can do it. `write` is called in the order of the log.
    """

    version: ClassVar[int]
    """Raise it when the tables or their rows change, and each ledger rebuilds as it is opened."""
    tables: ClassVar[tuple[Table, ...]]
    reads: ClassVar[Sequence[str]]
    """The types of event that can change it, besides those that `Changes` sends by meaning."""

    @abstractmethod
    def apply(self, record: Record) -> None: ...

    @abstractmethod
    def write(self, db: Database, into: Into) -> None: ...


def stamp_versions(db: Database, versions: Mapping[str, int], into: Into = in_use) -> None:
    """Mark empty projections as being of these versions."""
    db.run(into(STORED_VERSIONS).insert(), [(*each, 0) for each in versions.items()])


def has_versions(db: Database, versions: Mapping[str, int], into: Into = in_use) -> bool:
    """Whether the ledger holds these versions. It refuses a ledger that holds later ones."""
    table = into(STORED_VERSIONS)
    rows = db.rows(f"SELECT name, version FROM {table.name}") if db.has(table) else []
    for name, version in rows:
        if isinstance(version, int) and version > versions.get(name, 0):
            cause = f"The stored figures of {db.name} were made by a later version."
            raise Unusable("newer_format", cause, UPGRADE)
    return set(rows) == set(versions.items())


def spares_through(db: Database, versions: Mapping[str, int]) -> int | None:
    """How far the spares have been filled, or None if there are none of these versions."""
    if not has_versions(db, versions, spare):
        return None
    through: int = db.rows(f"SELECT min(through) FROM {STORED_VERSIONS.spare.name}")[0][0]
    return through


def set_spares_through(db: Database, position: int) -> None:
    db.run(f"UPDATE {STORED_VERSIONS.spare.name} SET through = ?", [(position,)])
