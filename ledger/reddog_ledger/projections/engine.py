"""Runs the projections. Live play, imports, rebuilds and audits all come through here."""

from collections.abc import Iterable

from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import accounts, cash, hands, notable, periods, refs, tree
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.record import Record

# `hands` asks `notable` about earlier batches only, so the order here is free.
PROJECTIONS = tuple(each.PROJECTION for each in (accounts, hands, periods, cash, notable))
TABLES = (*(table for each in PROJECTIONS for table in each.tables), refs.REFS, tree.SUBTREES)

_READERS = {
    type: [index for index, reader in enumerate(PROJECTIONS) if type in reader.reads]
    for projection in PROJECTIONS
    for type in projection.reads
}


def reset(db: Database) -> None:
    for table in TABLES:
        db.recreate(table)


def project(db: Database, records: Iterable[Record]) -> None:
    batches: list[list[Record]] = [[] for _ in PROJECTIONS]
    with_refs = []
    for record in records:
        for index in _READERS.get(record.event.type, ()):
            batches[index].append(record)
        if record.ref:
            with_refs.append(record)
    for projection, batch in zip(PROJECTIONS, batches, strict=True):
        if batch:
            projection.project(db, batch)
    if with_refs:
        refs.project(db, with_refs)


def rebuild(db: Database, progress: Progress = unwatched) -> int:
    """Inside the caller's transaction, so that a failure keeps the old projections."""
    reset(db)
    size, done = log.head(db).position, 0
    while page := log.lines(db, done, size):
        records = [log.decode(line[0], line[3]) for line in page]
        for expected, (line, record) in enumerate(zip(page, records, strict=True), done + 1):
            if not line[0] == record.position == expected:
                raise log.damaged(f"Record {expected} is missing from its place in the log.")
        project(db, records)
        tree.grow(db, db, done, done + len(page))
        done += len(page)
        progress(done, size)
    return size
