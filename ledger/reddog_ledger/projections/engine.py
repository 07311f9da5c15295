"""Runs the projections. Live play, imports, rebuilds and audits all come through here."""

from collections.abc import Iterable, Sequence
from typing import cast

from reddog_ledger.projections import (
    accounts,
    cash,
    disputes,
    entries,
    hands,
    notable,
    periods,
    tree,
)
from reddog_ledger.projections.projection import (
    STORED_VERSIONS,
    Into,
    Projection,
    has_versions,
    in_use,
    stamp_versions,
)
from reddog_ledger.state.postings import Posting
from reddog_ledger.store.database import Database, Spares
from reddog_ledger.subjects.catalogue import RULES
from reddog_schemas.record import Record

_BY_TYPE = (
    accounts.Accounts,
    hands.Hands,
    periods.Periods,
    cash.CashBook,
    notable.Notable,
    entries.Entries,
    disputes.Disputes,
)
_READERS = {
    type: [reader for reader in _BY_TYPE if type in reader.reads]
    for projection in _BY_TYPE
    for type in projection.reads
}
TABLES = (*(table for each in _BY_TYPE for table in each.tables), tree.SUBTREES)
VERSIONS = {each.tables[0].name: each.version for each in _BY_TYPE}
"""A projection is stored under the name of its first table."""
VERSIONS[tree.SUBTREES.name] = tree.VERSION

CANNOT_PROJECT = (ValueError, OverflowError, TypeError)
"""Raised by a record that is well formed, and holds values that no command could have written."""


class Changes(dict[type[Projection], Projection]):
    """What one run of records changes in all the projections."""

    def __missing__(self, projection: type[Projection]) -> Projection:
        return self.setdefault(projection, projection())

    def apply(self, record: Record, moved: Sequence[Posting] | None = None) -> None:
        """`moved` are the record's postings, from a caller that has them already."""
        event, rule = record.event, RULES[type(record.event)]
        for projection in _READERS.get(event.type, ()):
            self[projection].apply(record)
        if moved := rule.postings(event, record.stream) if moved is None else moved:
            cast(accounts.Accounts, self[accounts.Accounts]).post(record, moved)
        if rule.exception_of(event):
            self[notable.Notable].apply(record)
        if record.accepted:
            cast(notable.Notable, self[notable.Notable]).apply_accepted(record)

    def write(self, db: Database, into: Into = in_use) -> None:
        # No projection reads another's rows from the same run, so any order will do.
        for change in self.values():
            change.write(db, into)


def reset(db: Database) -> None:
    """Lay out empty projections in a database that nobody else is using yet."""
    for table in (*TABLES, STORED_VERSIONS):
        db.recreate(table)
    stamp_versions(db, VERSIONS)
    spares(db).permit()


def project(db: Database, records: Iterable[Record]) -> None:
    changes = Changes()
    for record in records:
        changes.apply(record)
    changes.write(db)


def is_current(db: Database) -> bool:
    """Whether every projection is there, and is of our version.

    It raises `newer_format` if one is of a later version.
    """
    return has_versions(db, VERSIONS) and all(map(db.has, TABLES))


def spares(db: Database) -> Spares:
    return db.spares((*TABLES, STORED_VERSIONS))
