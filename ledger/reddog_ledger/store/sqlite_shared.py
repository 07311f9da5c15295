"""A connection to a file that other processes and accounts open, and may move."""

import os
import sqlite3
from contextlib import ExitStack, suppress
from pathlib import Path

from reddog_ledger import forks
from reddog_ledger.disk import share_like
from reddog_ledger.store import lock
from reddog_ledger.store.sqlite_connection import Link, connect
from reddog_ledger.store.sqlite_watch import Identity, Watch, identity
from reddog_schemas.errors import Unusable

_busy_at_fork: set[Identity] = set()
"""Files on which SQLite believes that this process holds locks, which are really its parent's."""


class FileLink(Link):
    """A connection to a file that others may have open. It connects when it is first used."""

    def __init__(self, name: str, path: Path, *, read_only: bool) -> None:
        self._watch: Watch | None = None
        super().__init__(None)
        self._name, self._path = name, path
        self._identity = identity(path)
        self._unlocked_at: int | None = None
        """When the file was last changed, if it is being read without SQLite's locks."""
        self._may_write = all(
            os.access(each, os.W_OK, effective_ids=True) for each in (path, path.parent)
        ) or _may_write_in_place(path)
        self.lock_file = Path(f"{path}.lock") if self._may_write and not read_only else None

    def __del__(self) -> None:
        self.close()

    def confirm_commit(self) -> None:
        if self._watch and (change := self._watch.change()):
            raise self._moved(change, "Whether that was written is unknown: repeat its --ref.")
        if self._watch and self._watch.has_other_names():
            # After a crash, whoever opens another hard link would not find our write-ahead file.
            # The floor must not wait for a long read, so a later commit finishes what is left.
            self.connection.execute("PRAGMA busy_timeout = 0")
            try:
                self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.connection.execute(f"PRAGMA busy_timeout = {lock.PATIENCE * 1000:.0f}")

    def _prepare(self) -> None:
        if self._watch and (change := self._watch.change()):
            self._save_answered_writes()
            raise self._moved(change, "Nothing was written.")
        if self._unlocked_at and (self._has_side_files() or self._was_changed()):
            self._disconnect()
        if self._connection is None:
            try:
                self._connect()
            except BaseException:
                self._disconnect()
                raise

    def _finish(self) -> None:
        if self._unlocked_at and self._was_changed():
            cause = f"{self._name} was changed while this account, which cannot write it, read it."
            raise Unusable("ledger_busy", cause, "Run the command again.")

    def _connect(self) -> None:
        if identity(self._path) != self._identity:
            raise self._moved("was moved, replaced or deleted", "Nothing was written.")
        if self._identity in _busy_at_fork:
            raise forks.inherited()
        self._watch = watch = Watch(self._name, self._path)
        in_wal_mode, how = watch.in_wal_mode(), "mode=rw" if self._may_write else "mode=ro"
        watch.refuse_another_pair()
        if in_wal_mode and not self._may_write:
            # Side files that this account made could not be written by the ledger's owner.
            watch.keep_side_files()
            changed = watch.changed_at()
            self._unlocked_at = None if self._has_side_files() else changed
            how = "immutable=1" if self._unlocked_at else "mode=ro&readonly_shm=1"
        self._connection = connect(self._path, how)
        if not self.lock_file:
            self._connection.execute("PRAGMA query_only = ON")
        if in_wal_mode and not self._unlocked_at:
            self._connection.execute("PRAGMA schema_version")
            for ending in ("-wal", "-shm"):
                share_like(self._path, Path(f"{self._path}{ending}"))
            watch.declare()
        if in_wal_mode and watch.has_other_names() and self.lock_file and not watch.declared:
            cause = f"{self._name} has a second hard link, through which writes could be lost."
            raise Unusable("ledger_moved", cause, "Remove the other link, or use a copy.")

    def _has_side_files(self) -> bool:
        try:
            written = Path(f"{self._path}-wal").stat().st_size
        except FileNotFoundError:
            return False
        return bool(written) or Path(f"{self._path}-shm").exists()

    def _was_changed(self) -> bool:
        return self._watch is not None and self._watch.changed_at() != self._unlocked_at

    def _save_answered_writes(self) -> None:
        """Move them from the write-ahead file into the ledger, wherever that now is."""
        watch = self._watch
        # Without the declarations, someone may be using one of the two files with another.
        if self._connection and self.lock_file and watch and watch.declared:
            with suppress(OSError, sqlite3.Error, Unusable):
                if watch.is_displaced():
                    with lock.held(self.lock_file, self._path):
                        self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _disconnect(self) -> None:
        self._save_answered_writes()
        super()._disconnect()
        watch, self._watch, self._unlocked_at = self._watch, None, None
        if watch:
            watch.close()

    def _moved(self, change: str, outcome: str) -> Unusable:
        hint = "Close every console and program that has it open. Then open it again, and audit it."
        return Unusable("ledger_moved", f"{self._name} {change} while it was open. {outcome}", hint)

    def _before_fork(self, held: ExitStack) -> None:
        """SQLite's record of its locks must not cross a fork, so disconnect until the next use."""
        if self._process == os.getpid() and self._turn.acquire(timeout=lock.PATIENCE / 8):
            held.callback(self._turn.release)
            if not self._in_use:
                self._disconnect()

    def _abandon(self) -> None:
        super()._abandon()
        if self._watch:
            _busy_at_fork.add(self._watch.identity)


def _may_write_in_place(path: Path) -> bool:
    """A folder that may not be written is no obstacle while the side files are there."""
    files = (f"{path}{ending}" for ending in ("", "-wal", "-shm"))
    return all(os.access(each, os.W_OK, effective_ids=True) for each in files)
