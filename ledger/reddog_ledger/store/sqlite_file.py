"""The ledger's file, which other processes and accounts open, and which someone may move.

SQLite finds the write-ahead file by its name. So a ledger that is moved while it is open leaves its
latest writes behind, and one that takes its place is given them. Each transaction therefore checks
that both files are still in place. If not, the writes are moved into the ledger, wherever it is.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from reddog_ledger.store import lock, log, side_tables
from reddog_ledger.store.database import Handle
from reddog_ledger.store.disk import open_beside, partial_file, place_new, share_like
from reddog_ledger.store.sqlite import (
    COMPANIONS,
    WAL_NOTE,
    SQLite,
    connect,
    explained,
    explaining,
    moved,
    not_a_ledger,
)
from reddog_schemas.errors import Refused, Unusable

MARK = b"SQLite format 3\0"

_PAUSE = 0.02

Identity = tuple[int, int]
"""A file's device and inode."""

_in_use_at_fork: set[Identity] = set()
"""Files on which SQLite believes that this process holds locks, which are really its parent's."""


class SharedFile(SQLite):
    """A file is connected to only when a transaction needs it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, None)
        self._path = path = self.key_stem
        self._wal, self._shm = Path(f"{path}-wal"), Path(f"{path}-shm")
        self._identity, self._size = _identity(path), 0
        self._wal_identity: Identity | None = None
        """The identity is known only while this account is connected as a writer, in WAL mode."""
        self._may_write = all(
            os.access(each, os.W_OK, effective_ids=True) for each in (path, path.parent)
        )

    def __del__(self) -> None:
        self.close()

    def handle(self) -> Handle:
        return Handle(open_file, str(self._path))

    def disconnect_if_idle(self) -> None:
        """SQLite's record of its locks must not cross a fork, so disconnect until the next use."""
        if self._lock.thread_lock.acquire(timeout=lock.PATIENCE / 8):
            try:
                if not self._lock.is_held:
                    self._disconnect()
            finally:
                self._lock.thread_lock.release()

    def after_fork_in_child(self) -> None:
        if self._identity and (self._connection or self._lock.is_held):
            _in_use_at_fork.add(self._identity)
        super().after_fork_in_child()

    @cached_property
    def _write_lock(self) -> lock.WriteLock:
        return lock.WriteLock(self._path)

    @contextmanager
    def _file_access(self, *, to_write: bool) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                links = self._check_in_place("Nothing was written.").st_nlink
                if self._identity in _in_use_at_fork:
                    raise lock.forked()
                if not self._may_write:
                    stack.enter_context(self._connected_to_read())
                elif not self._connection:
                    self._connect()
                if to_write and self._may_write:
                    self._check_one_name(links)
                    stack.enter_context(self._write_lock.held())
            except OSError as error:
                raise explained(self.name, error) from None
            yield
        if to_write:
            self._check_in_place("Whether that was written is unknown: repeat its --ref.")

    def _check_in_place(self, outcome: str) -> os.stat_result:
        if found := self._in_place():
            return found
        self._disconnect()
        change = "or its -wal file was moved, replaced or deleted while it was open"
        raise moved(f"{self.name} {change}. {outcome}")

    def _in_place(self) -> os.stat_result | None:
        """The ledger's status, if it and its write-ahead file are where they were."""
        try:
            found = self._path.stat()
            # Nothing but a file that is copied over it, or a VACUUM, makes a ledger smaller.
            if (found.st_dev, found.st_ino) != self._identity or found.st_size < self._size:
                return None
            if not self._wal_identity:
                return found
            self._size = found.st_size
            return found if _identity(self._wal) == self._wal_identity else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise explained(self.name, error) from None

    def _check_one_name(self, links: int) -> None:
        # After a crash, whoever opened the other link would not find the write-ahead file.
        if self._wal_identity and links > 1:
            cause = f"{self.name} has a second hard link, through which writes could be lost."
            raise Unusable("ledger_moved", cause, "Remove the other link, or use a copy.")

    def _connect(self) -> None:
        self._check_wal_is_its_own()
        connection = connect(self._path)
        try:
            if connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]:
                share_like(self._path, self._wal)
                share_like(self._path, self._shm)
                self._note_whose_wal()
                self._wal_identity = _identity(self._wal)
        except BaseException:
            connection.close()
            raise
        self._connection = connection

    def _check_wal_is_its_own(self) -> None:
        """A program that is idle has not yet noticed a move, so whoever comes next must."""
        # One that is opening or closing the ledger holds it for a moment with no write-ahead file.
        for _ in range(1 + int(lock.PATIENCE / 4 / _PAUSE)):
            if self._wal.exists() or not _is_held_by_another(self._path):
                break
            time.sleep(_PAUSE)
        else:
            raise moved(f"{self.name} is open under another name, or has lost its -wal file.")
        with suppress(FileNotFoundError, ValueError):
            wal, ledger = map(int, Path(f"{self._path}{WAL_NOTE}").read_bytes().split())
            if wal == self._wal.stat().st_ino and ledger != self._path.stat().st_ino:
                raise moved(f"{self.name} has replaced a ledger whose -wal file is still there.")

    def _note_whose_wal(self) -> None:
        """At a fixed width, each note covers the one before, and the file is never empty."""
        with open_beside(self._path, WAL_NOTE) as file:
            file.write(b"%20d %20d\n" % (self._wal.stat().st_ino, self._path.stat().st_ino))

    @contextmanager
    def _connected_to_read(self) -> Iterator[None]:
        """For an account that may not write. Side files that it made would shut out the owner."""
        changed_at = self._path.stat().st_ctime_ns
        # With no side files in use, nobody has the ledger open, and SQLite need not make any.
        is_alone = not (self._wal.exists() and (self._shm.exists() or self._wal.stat().st_size))
        how = "immutable=1" if is_alone else "mode=ro&readonly_shm=1"
        self._connection = connect(self._path, how)
        try:
            self._connection.execute("PRAGMA query_only = ON")
            yield
        finally:
            self._disconnect()
            if is_alone and self._path.stat().st_ctime_ns != changed_at:
                cause = f"{self.name} was changed while this read-only account was reading it."
                raise Unusable("ledger_busy", cause, "Run the command again.")

    def _disconnect(self) -> None:
        # If the whole folder was moved there is no lock to take, and no writes were left behind.
        with suppress(OSError, sqlite3.Error, Unusable):
            if self._wal_identity and not self._in_place():
                self._save_answered_writes()
        self._wal_identity = None
        super()._disconnect()

    def _save_answered_writes(self) -> None:
        """Empty the write-ahead file into the ledger. Remove it, as another may take the path."""
        with self._write_lock.held():
            [(blocked, _, _)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            if not blocked and _identity(self._wal) == self._wal_identity:
                self._shm.unlink(missing_ok=True)
                self._wal.unlink()


def open_file(location: Path | str) -> SharedFile:
    path = Path(location)
    with explaining(str(path)):
        if not path.exists():
            raise Unusable(
                "no_ledger",
                f"There is no ledger at {path}.",
                "Name one with --db or REDDOG_DB, or start one: reddog init",
            )
        if not path.is_file():
            raise not_a_ledger(str(path))
        db = SharedFile(path)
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
        # The file will hold names and PIN hashes, so other accounts may not read it.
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
        with closing(SQLite(path, connect(partial))) as db:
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


def _identity(path: Path) -> Identity | None:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_dev, found.st_ino


def _is_held_by_another(path: Path) -> bool:
    """Each connection in WAL mode keeps a shared lock on the ledger, whatever name it opened."""
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=0)) as probe:
        try:
            probe.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _check_free(path: Path) -> None:
    # SQLite would read another ledger's write-ahead file or journal into the new one.
    for taken in (path, Path(f"{path}-wal"), Path(f"{path}-journal")):
        if os.path.lexists(taken):
            raise already_there(taken)
    if not path.parent.is_dir():
        raise Unusable("no_ledger", f"There is no folder {path.parent}.", "Create it first.")
