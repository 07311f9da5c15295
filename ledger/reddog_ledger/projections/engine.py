"""Runs the projections. Live play, imports, rebuilds and audits all come through here."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from reddog_ledger import workers
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import accounts, cash, hands, notable, periods, refs, tree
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
TABLES = (*(table for each in (*_BY_TYPE, refs.Refs) for table in each.tables), tree.SUBTREES)

CANNOT_PROJECT = (ValueError, OverflowError, TypeError)
"""What comes of a record that has the right shape, and that the ledger could not have written."""


class Changes(dict[type[Projection], Projection]):
    """What one run of records changes in all the projections."""

    def __missing__(self, projection: type[Projection]) -> Projection:
        return self.setdefault(projection, projection())

    def take(self, record: Record) -> None:
        for projection in _READERS.get(record.event.type, ()):
            self[projection].take(record)
        if record.ref:
            self[refs.Refs].take(record)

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
    reset(db)
    size, done = log.head(db).position, 0
    with closing(workers.share(_digest, _pages(db, size), workers.wanted_for(size))) as digests:
        try:
            for changes, end in digests:
                changes.keep(db)
                tree.grow(db, db, done, end)
                progress(done := end, size)
        except CANNOT_PROJECT as error:
            raise log.damaged(f"A record after {done} cannot be projected ({error}).") from None
    return size


def _pages(db: Database, size: int) -> Iterator[tuple[int, list[bytes]]]:
    for done in range(0, size, log.PAGE):
        yield done, log.bodies(db, done, min(done + log.PAGE, size))


def _digest(done: int, bodies: list[bytes]) -> tuple[Changes, int]:
    changes, position = Changes(), done
    for position, body in enumerate(bodies, done + 1):
        record = log.decode(position, body)
        if record.position != position:
            raise log.missing(position)
        changes.take(record)
    return changes, position
