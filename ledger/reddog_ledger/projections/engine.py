"""Runs the projections. Live play, imports, rebuilds and audits all come through here."""

from collections.abc import Iterable

from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import accounts, cash, hands, notable, periods, tree
from reddog_ledger.projections.projection import Projection
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.record import Record

# `hands` asks `notable` about earlier runs only, so the order here is free.
_BY_TYPE = accounts.Accounts, hands.Hands, periods.Periods, cash.CashBook, notable.Notable
_READERS = {
    type: [reader for reader in _BY_TYPE if type in reader.reads]
    for projection in _BY_TYPE
    for type in projection.reads
}
TABLES = (*(table for each in _BY_TYPE for table in each.tables), tree.SUBTREES)

CANNOT_PROJECT = (ValueError, OverflowError, TypeError)
"""What comes of a record that has the right shape, and that the ledger could not have written."""


class Changes(dict[type[Projection], Projection]):
    """What one run of records changes in all the projections."""

    def __missing__(self, projection: type[Projection]) -> Projection:
        return self.setdefault(projection, projection())

    def take(self, record: Record) -> None:
        for projection in _READERS.get(record.event.type, ()):
            self[projection].take(record)

    def keep(self, db: Database) -> None:
        for change in self.values():
            change.keep(db)


def reset(db: Database) -> None:
    for table in TABLES:
        db.recreate(table)


def project(db: Database, records: Iterable[Record]) -> None:
    changes = Changes()
    for record in records:
        changes.take(record)
    changes.keep(db)


def rebuild(db: Database, progress: Progress = unwatched) -> int:
    """Inside the caller's transaction, so that a failure keeps the old projections."""
    from reddog_ledger.workers import Crew

    size, done = log.head(db).position, 0
    starts = range(0, size, log.PAGE)
    pages = ((after, log.unbroken(db, after, min(after + log.PAGE, size))) for after in starts)
    with Crew(size) as crew:
        db.index_refs()
        reset(db)
        try:
            for changes, blocks in crew.map(_digest, pages):
                changes.keep(db)
                tree.grow(db, db, done, end := min(done + log.PAGE, size), blocks)
                progress(done := end, size)
        except CANNOT_PROJECT as error:
            raise log.damaged(f"A record after {done} cannot be projected ({error}).") from None
    return size


def _digest(after: int, page: list[tuple[bytes, bytes]]) -> tuple[Changes, dict[int, bytes]]:
    changes = Changes()
    for position, (body, _) in enumerate(page, after + 1):
        record = log.decode(position, body)
        if record.position != position:
            raise log.missing(position)
        changes.take(record)
    return changes, tree.blocks_in(after, [leaf for _, leaf in page])
