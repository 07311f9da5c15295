"""The ledger as SQLite's tables. `sqlite_file.py` adds what a file that others share needs."""

import atexit
import errno
import json
import os
import sqlite3
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reddog_ledger.store import lock, side_tables
from reddog_ledger.store.database import REF_INDEX, Database, Handle, Insert, Line, Row, Table
from reddog_schemas.errors import Unusable

if TYPE_CHECKING:
    import sqlite_utils

ROWS_AT_ONCE = 25_000
"""How many rows of a discarded table are deleted in one hold of the write lock."""
_SETTINGS = (
    "synchronous = FULL",  # in WAL mode, nothing less survives a power cut
    "fullfsync = ON",  # nor, on macOS, does a plain fsync
    "wal_autocheckpoint = 3000",  # play dirties the same pages again, so it pays to wait
    f"journal_size_limit = {16 << 20}",
    "secure_delete = ON",  # an erased name must leave no trace in a free page
)
_REFUSE = "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
GUARDS = {
    "events_no_update": f"CREATE TRIGGER events_no_update BEFORE UPDATE ON events {_REFUSE}",
    "events_no_delete": f"CREATE TRIGGER events_no_delete BEFORE DELETE ON events {_REFUSE}",
    # INSERT OR REPLACE deletes without firing the trigger above, so it is stopped here.
    "events_in_order": (
        "CREATE TRIGGER events_in_order BEFORE INSERT ON events"
        " WHEN new.position IS NOT (SELECT coalesce(max(position), 0) + 1 FROM events)"
        " OR EXISTS (SELECT 1 FROM events WHERE stream = new.stream AND version = new.version) "
        + _REFUSE
    ),
}
# A body that is not JSON has no ref, where json_extract alone would raise.
_REF = (
    """CASE WHEN instr(body, '"ref"') AND json_valid(CAST(body AS TEXT))"""
    " THEN json_extract(CAST(body AS TEXT), '$.ref.key') END"
)
_INDEX_REFS = f"CREATE INDEX {REF_INDEX} ON events ({_REF}) WHERE {_REF} IS NOT NULL"
_REF_USES = (
    f"SELECT {_REF}, position FROM events"
    f" WHERE {_REF} IS NOT NULL AND {_REF} IN (SELECT +value FROM json_each(?))"
)
_LINES = "SELECT position, stream, version, CAST(body AS BLOB), hash FROM events WHERE "
_DROPPING_IS_QUICKER = 8
"""Than deleting, by at least this many times for each row."""
_DISCARDED = "reddog_discarded_"
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ?"
_KEY = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
_databases: "weakref.WeakSet[SQLite]" = weakref.WeakSet()
WAL_NOTE = ".inodes"
"""The ending of the file that says which ledger the write-ahead file belongs to."""
COMPANIONS = ("-wal", "-shm", "-journal", WAL_NOTE, lock.LOCK, lock.TURNSTILE)
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
OLDEST_SQLITE = (3, 26, 0)
"""The first whose `legacy_alter_table` keeps a view with its table's name through a rebuild."""


class SQLite:
    """A database that no other process opens."""

    def __init__(self, path: Path, connection: sqlite3.Connection | None) -> None:
        self.name, self.key_stem = str(path), path.resolve()
        self._connection, self._lock = connection, lock.ConnectionLock()
        _databases.add(self)

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._lock.check_process()
            raise sqlite3.ProgrammingError("The connection is closed.")
        return self._connection

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self.connection.execute(sql, values).fetchall()

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        return self.connection.execute(sql, values)

    def run(self, sql: str | Insert, each: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql if isinstance(sql, str) else sql.sql(), each)

    def reading(self) -> AbstractContextManager[None]:
        return self._in_use("BEGIN")

    def writing(self) -> AbstractContextManager[None]:
        return self._in_use("BEGIN IMMEDIATE", to_write=True)

    def recreate(self, table: Table) -> None:
        utils = self._utils()
        # Not drop(ignore=True), which also ignores a read-only file and a full disk.
        utils.execute(f"DROP TABLE IF EXISTS {table.name}")
        sql = utils.create_table_sql(table.name, dict(table.columns), pk=tuple(table.key))
        # Rows are then stored in key order, which spares an index. An integer key is so already.
        clustered = list(table.key.values()) != [int]
        utils.execute(sql.rstrip("; \n") + " WITHOUT ROWID" * clustered)
        for columns in table.indexes:
            # An index keeps its name when its table is renamed, so no name is used twice.
            name = "_".join(["idx", *columns, os.urandom(4).hex()])
            utils.table(table.name).create_index(columns, name)

    def has(self, table: Table) -> bool:
        found = self.rows("SELECT name FROM pragma_table_info(?)", (table.name,))
        return set(table.columns) <= {name for (name,) in found}

    def lines(self, clause: str, values: Sequence[object]) -> list[Line]:
        return self.rows(_LINES + clause, values)

    def ref_uses(self, keys: Collection[str]) -> list[tuple[str, int]]:
        return self.rows(_REF_USES, (json.dumps(list(keys)),))

    def index_refs(self) -> None:
        if REF_INDEX in self.missing_guards():
            self.connection.execute(f"DROP INDEX IF EXISTS {REF_INDEX}")
            self.connection.execute(_INDEX_REFS)

    def guard_log(self) -> None:
        self._utils().table("events").create_index(["stream", "version"], unique=True)
        for sql in (*GUARDS.values(), _INDEX_REFS):
            self.connection.execute(sql)

    def missing_guards(self) -> list[str]:
        present = self.rows("SELECT name, sql FROM sqlite_master WHERE tbl_name = 'events'")
        wanted = GUARDS | {REF_INDEX: _INDEX_REFS}
        return [name for name, sql in wanted.items() if (name, sql) not in present]

    def spares(self, tables: Sequence[Table]) -> "SQLiteSpares":
        return SQLiteSpares(self, tables)

    def handle(self) -> Handle | None:
        return None

    def private_copy(self, change: Callable[[Database], object]) -> "SQLite":
        copy = SQLite(Path(self.name), connect(None))
        try:
            with self._lock.held(), self._file_access(to_write=False):
                self.connection.backup(copy.connection)
            change(copy)
            copy.connection.execute("PRAGMA query_only = ON")
        except BaseException as error:
            copy.close()
            if isinstance(error, sqlite3.Error):
                raise explained(f"the temporary copy of {self.name}", error) from None
            raise
        return copy

    def server_time(self) -> None:
        return None

    def scrub(self) -> None:
        with self._in_use(to_write=True):
            [(blocked, _, _)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise Unusable(
                "ledger_busy",
                "That is recorded, but a long read keeps old pages in the write-ahead file.",
                "Run the same command again when the audit, report or backup has finished.",
            )

    def close(self) -> None:
        if not self._lock.is_inherited:
            with self._lock.thread_lock:
                self._disconnect()

    def disconnect_if_idle(self) -> None:
        """A private database stays open, as it could not connect again."""

    def after_fork_in_child(self) -> None:
        """Leak the connection. To close it, even at Python's exit, would undo the parent's work."""
        if self._connection:
            import ctypes

            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._connection))
            self._connection = None

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _utils(self) -> "sqlite_utils.Database":
        # Imported late: a dealer's action needs none of it, and would wait 50 ms for it.
        import sqlite_utils

        return sqlite_utils.Database(self.connection, execute_plugins=False)

    @contextmanager
    def _in_use(self, begin: str = "", *, to_write: bool = False) -> Iterator[None]:
        """Surrounds each transaction, and rolls back what that has not committed."""
        try:
            with self._lock.held(), self._file_access(to_write=to_write):
                try:
                    self.connection.execute(begin)
                    yield
                    if to_write:
                        self.connection.commit()
                finally:
                    if self._connection:
                        self._connection.rollback()
        except sqlite3.Error as error:
            raise explained(self.name, error) from None

    def _file_access(self, *, to_write: bool) -> AbstractContextManager[None]:
        return nullcontext()


class SQLiteSpares:
    """Dropping a table reads all of its pages, and writers would wait for that. So a table is
    discarded by renaming it, and a large one is emptied a little at a time before it is dropped."""

    def __init__(self, db: Database, tables: Sequence[Table]) -> None:
        self._db, self._tables = db, tables

    def permit(self) -> None:
        """Whoever may write to the file may do anything in it."""
        for table in side_tables.missing(self._db):
            self._db.recreate(table)

    def make(self) -> None:
        for table in self._tables:
            self._discard(table.spare)
            self._db.recreate(table.spare)

    def swap(self) -> None:
        for table in self._tables:
            self._discard(table)
            self._rename(table.spare.name, table.name)

    def clear_some(self) -> bool:
        discarded = self._db.rows(_TABLES, (f"{_DISCARDED}*",))
        with self._without_wiping():
            for (name,) in discarded:
                if self._delete_some(name):
                    break
                self._db.rows(f"DROP TABLE {_quoted(name)}")
        return bool(discarded)

    def _delete_some(self, name: str) -> bool:
        """False once the table is small enough to drop."""
        db, table = self._db, _quoted(name)
        # The file is asked for the key, as the table may be another version's, or altered.
        key = ", ".join(_quoted(column) for (column,) in db.rows(_KEY, (name,))) or "rowid"
        key_at = f"SELECT {key} FROM {table} ORDER BY {key} LIMIT 1 OFFSET ?"
        if not db.rows(key_at, (ROWS_AT_ONCE * _DROPPING_IS_QUICKER,)):
            return False
        [bound] = db.rows(key_at, (ROWS_AT_ONCE,))
        db.run(f"DELETE FROM {table} WHERE ({key}) < ({', '.join('?' * len(bound))})", [bound])
        return db.rows("SELECT changes()") != [(0,)]

    @contextmanager
    def _without_wiping(self) -> Iterator[None]:
        """A projection holds nothing that the log does not, so its pages need not be zeroed."""
        [(before,)] = self._db.rows("PRAGMA secure_delete")
        self._db.rows("PRAGMA secure_delete = OFF")
        try:
            yield
        finally:
            self._db.rows(f"PRAGMA secure_delete = {before}")

    def _discard(self, table: Table) -> None:
        if self._db.rows(_TABLES, (table.name,)):
            self._rename(table.name, _DISCARDED + os.urandom(8).hex())

    def _rename(self, old: str, new: str) -> None:
        # With this setting, a user's view stays with the name and does not follow the old table.
        self._db.rows("PRAGMA legacy_alter_table = ON")
        self._db.rows(f"ALTER TABLE {old} RENAME TO {new}")


def connect(path: Path | None, how: str = "mode=rw") -> sqlite3.Connection:
    """Never creates a file, so a mistyped path is an error. With no path it is a private one."""
    check_library()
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


def scratch() -> SQLite:
    """A private database that spills to a temporary file, and is gone when closed."""
    connection = connect(None)
    connection.execute("PRAGMA journal_mode = OFF")
    return SQLite(Path("the temporary folder"), connection)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _disconnect_idle() -> None:
    for db in list(_databases):
        db.disconnect_if_idle()


def _after_fork_in_child() -> None:
    for db in _databases:
        db.after_fork_in_child()
    _databases.clear()


os.register_at_fork(before=_disconnect_idle, after_in_child=_after_fork_in_child)
# Saving the writes of a ledger that was moved takes the lock, and `__del__` runs too late for that.
atexit.register(_disconnect_idle)


def check_library() -> None:
    """An older SQLite would fail on the schema, and call a sound ledger malformed."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE or not _has_json():
        found, oldest = (
            ".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_SQLITE)
        )
        raise Unusable(
            "unsuitable_sqlite",
            f"reddog needs SQLite {oldest} or newer with its JSON functions, "
            f"and this Python's SQLite {found} is not that.",
            "Use a Python with a newer SQLite. The ledger is unharmed.",
        )


@cache
def _has_json() -> bool:
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("SELECT json_valid('1')")
        except sqlite3.OperationalError:
            return False
    return True


def not_a_ledger(name: str) -> Unusable:
    return Unusable("not_a_ledger", f"{name} is not a reddog ledger.", "Check --db or REDDOG_DB.")


def moved(cause: str) -> Unusable:
    hint = "Close every console and program that has it open. Then open it again, and audit it."
    return Unusable("ledger_moved", cause, hint)


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """For work in which an OSError can only concern the ledger's own files."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise explained(name, error) from None


def explained(name: str, error: sqlite3.Error | OSError) -> Unusable:
    kind = str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_").partition("_")[0]
    said = error.strerror if isinstance(error, OSError) else str(error)
    if kind in ("BUSY", "LOCKED", "PROTOCOL"):
        return lock.busy()
    if kind == "NOTADB":
        return not_a_ledger(name)
    if kind in ("FULL", "IOERR") or getattr(error, "errno", None) in _DISK_FAULTS:
        return Unusable(
            "disk_fault",
            f"The disk that holds {name} is full or failing ({said}).",
            "Free some space, and try again with the same --ref.",
        )
    if kind in ("READONLY", "CANTOPEN", "PERM") or isinstance(error, OSError):
        return Unusable(
            "no_access",
            f"{name} cannot be opened or written ({said}).",
            _side_file_advice(name) or "Check the permissions of the file and of its folder.",
        )
    if isinstance(error, sqlite3.ProgrammingError | sqlite3.InterfaceError):
        cause = f"SQLite was given something that it cannot use ({said})."
        hint = "Check the types of the arguments. If they are right, please report it."
        return Unusable("unexpected_fault", cause, hint)
    if kind == "CORRUPT":
        # A rebuild cannot even drop a table with a bad page, but a backup reads only the log.
        advice = "Keep the file. Restore a new backup of it, if one can be made, or else the last."
    else:
        advice = "Run reddog rebuild, then reddog audit. If either fails, restore a backup."
    return Unusable("ledger_damaged", f"{name} is damaged ({said}).", advice)


def _side_file_advice(name: str) -> str | None:
    ledger = os.path.realpath(name)
    needed = os.W_OK if os.access(ledger, os.W_OK, effective_ids=True) else os.R_OK
    for ending in COMPANIONS:
        file = ledger + ending
        if os.path.lexists(file) and not os.access(file, needed, effective_ids=True):
            return f"Give {file} the ledger's owner, group and permissions. Do not delete it."
    return None
