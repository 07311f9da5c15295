"""Opening a ledger with projections that this version can use. It never adds to the log."""

from reddog_ledger.errors import passing_over
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections import engine
from reddog_ledger.projections.rebuilding import bring_up_to_date
from reddog_ledger.store import log
from reddog_ledger.store.database import Database, owner_must_rebuild
from reddog_ledger.store.engines import Location, open_database


def open_current(location: Location, progress: Progress = unwatched) -> Database:
    """The database, rebuilt if need be, or a rebuilt copy of a file that may not be written.

    A damaged one is opened as it is, so that it can be audited, exported and backed up.
    """
    db = open_database(location)
    try:
        with db.reading():
            log.check_format(log.body_at(db, 1) or b"")
        current = db if _is_usable(db) else _rebuilt(db, progress)
    except BaseException:
        db.close()
        raise
    if current is not db:
        db.close()
    return current


def _is_usable(db: Database) -> bool:
    with passing_over("ledger_damaged"), db.reading():
        return engine.is_current(db)
    return True


def _rebuilt(db: Database, progress: Progress) -> Database:

    def rebuild(target: Database) -> None:
        # A record whose type was garbled reads as a later version's, and the audit says which.
        with passing_over("ledger_damaged", "newer_format"):
            bring_up_to_date(target, progress)

    with passing_over("no_access"):
        rebuild(db)
        return db
    if copy := db.private_copy(rebuild):
        return copy
    raise owner_must_rebuild(db)
