"""Making the projections anew while tables play on: build beside, catch up, swap.

The spares are filled a page at a time, each page in a short write of its own that also records how
far they reach. So a kill leaves the tables in use untouched, and two rebuilds at once share the
spares: each writes a page only if it is the next one.
"""

import time
from typing import NamedTuple

from reddog_ledger.projections import engine, projection, tree
from reddog_ledger.projections.projection import spare
from reddog_ledger.store import lock, log
from reddog_ledger.store.database import Database, owner_must_rebuild
from reddog_ledger.store.engines import Location, open_database
from reddog_ledger.values import clock
from reddog_ledger.values.errors import damaged, passing_over
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas.errors import Unusable

_MOST_AT_THE_SWAP = 1_000
"""The records that may still be projected under the lock."""
_MOST_WAITS = 30
"""A rebuild waits out an import or a long read for this many times as long as a writer would."""
_PAUSE = 0.5
"""Seconds between tries, while the ledger is busy."""


class _Page(NamedTuple):
    after: int
    end: int
    changes: engine.Changes
    blocks: dict[int, bytes]


def rebuild(db: Database, progress: Progress = unwatched) -> int:
    """Call it outside any transaction. Gives the number of records in the log."""
    with db.writing():
        projection.has_versions(db, engine.VERSIONS)  # It refuses a later version's figures.
        _prepare(db, afresh=True)
    return _finish(db, progress)


def bring_up_to_date(db: Database, progress: Progress = unwatched) -> None:
    """Rebuild unless the projections are current, and join a rebuild that has begun."""
    with db.writing():
        if engine.is_current(db):
            return
        _prepare(db, afresh=not projection.has_versions(db, engine.VERSIONS, spare))
    _finish(db, progress)


def _prepare(db: Database, *, afresh: bool) -> None:
    spares = engine.spares(db)
    spares.permit()
    db.index_refs()
    if afresh:
        spares.make()
        projection.stamp_versions(db, engine.VERSIONS, spare)


def _finish(db: Database, progress: Progress) -> int:
    _clear_discarded(db)
    deadline = None
    while True:
        try:
            _fill(db, progress)
            size = _swap_if_caught_up(db)
        except Unusable as error:
            if error.code != "ledger_busy":
                raise
            now = clock.monotonic()
            deadline = deadline or now + _MOST_WAITS * lock.PATIENCE
            if now > deadline:
                raise _held_up() from None
            time.sleep(_PAUSE)
        else:
            if size is not None:
                _clear_discarded(db)
                return size


def _fill(db: Database, progress: Progress) -> None:
    """Bring the spares up to where the log now ends, unless another rebuild gets in the way."""
    # Imported late, as a dealer's command would wait for `multiprocessing` to load.
    from reddog_ledger.store.workers import Connected, WorkerPool

    with db.writing():
        done, size = projection.spares_through(db, engine.VERSIONS), log.head(db).position
    if done is None:
        return
    ranges = [(after, min(after + log.PAGE, size)) for after in range(done, size, log.PAGE)]
    with WorkerPool(size - done if db.handle() else 0) as pool:
        for page in pool.map(Connected(_read, db), ranges):
            with db.writing():
                done = projection.spares_through(db, engine.VERSIONS)
                if done is None or done < page.after:
                    return
                if done == page.after:
                    _write(db, page)
            progress(page.end, size)


def _swap_if_caught_up(db: Database) -> int | None:
    """Gives the size of the log once the spares are in use, whichever rebuild swapped them in."""
    with db.writing():
        done, size = projection.spares_through(db, engine.VERSIONS), log.head(db).position
        if done is not None:
            if size - done > _MOST_AT_THE_SWAP:
                return None
            if size > done:
                _write(db, _project(done, *_lines(db, done, size)))
            engine.spares(db).swap()
        return size


def _clear_discarded(db: Database) -> None:
    """If the ledger is busy, what is left waits for the next rebuild."""
    more = True
    with passing_over("ledger_busy"):
        while more:
            with db.writing():
                more = engine.spares(db).clear_some()


def _read(db: Database, after: int, end: int) -> _Page:
    with db.reading():
        lines, lost = _lines(db, after, end)
    return _project(after, lines, lost)


def _lines(db: Database, after: int, end: int) -> tuple[list[tuple[bytes, bytes]], set[int]]:
    """Each body and hash, and the positions that the house has accepted as unreadable."""
    return log.unbroken(db, after, end), log.accepted_positions(db, "unreadable_record")


def _project(after: int, lines: list[tuple[bytes, bytes]], lost: set[int]) -> _Page:
    changes = engine.Changes()
    try:
        for position, (body, _) in enumerate(lines, after + 1):
            if position in lost:
                continue
            record = log.decode(position, body)
            if record.position != position:
                raise log.missing(position)
            changes.apply(record)
        blocks = tree.blocks_in(after, [leaf for _, leaf in lines])
    except engine.CANNOT_PROJECT as error:
        raise _cannot_project(after, error) from None
    return _Page(after, after + len(lines), changes, blocks)


def _write(db: Database, page: _Page) -> None:
    try:
        page.changes.write(db, spare)
        tree.grow(db, db, page.after, page.end, page.blocks, spare)
    except engine.CANNOT_PROJECT as error:
        raise _cannot_project(page.after, error) from None
    projection.set_spares_through(db, page.end)


def _cannot_project(after: int, error: Exception) -> Unusable:
    return damaged(f"A record after {after} cannot be projected ({error}).")


def _held_up() -> Unusable:
    return Unusable(
        "ledger_busy",
        "Another command kept the rebuild from finishing. The old figures are still in use.",
        "Run it again when the import, audit, report or dump has finished.",
    )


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
