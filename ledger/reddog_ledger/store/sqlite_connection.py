"""Connecting to SQLite, and keeping a connection to one thread at a time and to one process."""

import os
import sqlite3
import threading
import weakref
from contextlib import ExitStack
from pathlib import Path

from reddog_ledger import forks
from reddog_ledger.store import lock
from reddog_ledger.store.sqlite_faults import check_library

_SETTINGS = (
    "synchronous = FULL",  # in WAL mode, nothing less survives a power cut
    "fullfsync = ON",  # nor, on macOS, does a plain fsync
    "wal_autocheckpoint = 3000",  # play dirties the same pages again, so it pays to wait
    f"journal_size_limit = {16 << 20}",
    "secure_delete = ON",  # an erased name must leave no trace in a free page
)

_links: "weakref.WeakSet[Link]" = weakref.WeakSet()
_forking = threading.local()


def connect(path: Path | None, how: str = "mode=rw") -> sqlite3.Connection:
    """Never creates a file, so a mistyped path is an error. With no path it is a private one."""
    check_library()
    with forks.NO_FORK:
        connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?{how}" if path else "",
            uri=True,
            isolation_level=None,
            timeout=lock.PATIENCE,
            check_same_thread=False,
        )
    try:
        for setting in _SETTINGS if path else ():
            connection.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


class Link:
    """A connection to a database that no other process opens."""

    lock_file: Path | None = None

    def __init__(self, connection: sqlite3.Connection | None) -> None:
        self._connection, self._process = connection, os.getpid()
        self._turn, self._in_use = threading.RLock(), False
        with forks.NO_FORK:
            _links.add(self)

    @property
    def connection(self) -> sqlite3.Connection:
        if self._process != os.getpid():
            raise forks.inherited()
        if self._connection is None:
            raise sqlite3.ProgrammingError("The connection is closed.")
        return self._connection

    def __enter__(self) -> None:
        """It surrounds each transaction, and rolls back what that has not committed."""
        if self._process != os.getpid():
            raise forks.inherited()
        with self._turn:
            if self._in_use:
                raise lock.called_back()
            self._in_use = True
            try:
                self._prepare()
            except BaseException:
                self._in_use = False
                raise
            # The turn is taken a second time, and so is held until `__exit__`.
            self._turn.acquire()

    def __exit__(self, *_: object) -> None:
        try:
            self.roll_back()
            self._finish()
        finally:
            self._in_use = False
            self._turn.release()

    def roll_back(self) -> None:
        if self._connection and self._connection.in_transaction and self._process == os.getpid():
            self._connection.rollback()

    def confirm_commit(self) -> None:
        """Refuse to answer for a commit that the next to open the ledger might not find."""

    def close(self) -> None:
        if self._process == os.getpid():
            with self._turn:
                self._disconnect()

    def _prepare(self) -> None: ...

    def _finish(self) -> None: ...

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _before_fork(self, held: ExitStack) -> None: ...

    def _abandon(self) -> None:
        """In a child, even Python's exit must not close it: that would undo the parent's work."""
        if self._connection:
            import ctypes

            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._connection))


def _before_fork() -> None:
    _forking.held = held = ExitStack()
    with forks.NO_FORK:
        links = sorted(_links, key=id)
    for link in links:
        link._before_fork(held)


def _in_the_child() -> None:
    for link in _links:
        link._abandon()
    _links.clear()


os.register_at_fork(
    before=_before_fork, after_in_parent=lambda: _forking.held.close(), after_in_child=_in_the_child
)
