"""Opening and creating the file itself."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from reddog_ledger.disk import partial_file, place_new
from reddog_ledger.store import log, side_tables
from reddog_ledger.store.sqlite import SQLite, shared
from reddog_ledger.store.sqlite_connection import Link, connect
from reddog_ledger.store.sqlite_faults import explained, not_a_ledger
from reddog_schemas.errors import Refused, Unusable

COMPANIONS = ("-wal", "-shm", "-journal", ".lock")
MARK = b"SQLite format 3\0"


def open_file(path: Path) -> SQLite:
    try:
        if not path.exists():
            raise Unusable(
                "no_ledger",
                f"There is no ledger at {path}.",
                "Name one with --db or REDDOG_DB, or start one: reddog init",
            )
        if not path.is_file():
            raise not_a_ledger(str(path))
        db = shared(path)
    except OSError as error:
        raise explained(str(path), error) from None
    try:
        with db.reading():
            if not db.has(log.EVENTS):
                raise not_a_ledger(str(path))
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def create_file(path: Path) -> Iterator[SQLite]:
    """Built under another name, so that it appears whole or not at all."""
    try:
        _check_free(path)
        # It will hold names and PIN hashes, so other accounts may not read it.
        with partial_file(path, 0o660) as partial:
            with lay_out(path, partial) as db:
                yield db
            with closing(connect(partial)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            place_new(partial, path)
    except FileExistsError:
        raise already_there(path) from None
    except (sqlite3.Error, OSError) as error:
        raise explained(str(path), error) from None


@contextmanager
def lay_out(path: Path, partial: Path) -> Iterator[SQLite]:
    """A ledger to fill, in the empty file that will become `path`.

    It is not in WAL mode, so it needs no other file and opens on read-only media.
    """
    try:
        with closing(SQLite(path, Link(connect(partial)))) as db:
            # A file that is thrown away on any failure needs no journal beside it.
            db.rows("PRAGMA journal_mode = MEMORY")
            with db.writing():
                for table in (log.EVENTS, *side_tables.TABLES):
                    db.recreate(table)
                db.guard_log()
                yield db
    except sqlite3.Error as error:
        raise explained(str(path), error) from None


def holds_database(path: Path) -> bool:
    """SQLite is asked, since closing a descriptor of our own would drop this process's locks."""
    try:
        if not (path.is_file() and path.stat().st_size >= len(MARK)):
            return False
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as file:
            file.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    except OSError:
        return False  # whoever opens it next says why it cannot be
    return True


def remove_file(path: Path) -> None:
    for suffix in (*COMPANIONS, ""):
        Path(f"{path.resolve()}{suffix}").unlink(missing_ok=True)


def already_there(path: Path) -> Refused:
    return Refused(
        "ledger_exists", f"{path} is there already, and is left as it is.", "Choose another --db."
    )


def _check_free(path: Path) -> None:
    # SQLite would read another ledger's write-ahead file or journal into the new one.
    for taken in (path, Path(f"{path}-wal"), Path(f"{path}-journal")):
        if os.path.lexists(taken):
            raise already_there(taken)
    if not path.parent.is_dir():
        raise Unusable("no_ledger", f"There is no folder {path.parent}.", "Create it first.")
