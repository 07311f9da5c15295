"""The ledger as one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from reddog_ledger.errors import Unusable
from reddog_ledger.store import lock
from reddog_ledger.store.database import REF_INDEX, Database, Handle, Insert, Line, Row, Table
from reddog_ledger.store.sqlite_faults import explained
from reddog_ledger.store.sqlite_spares import SQLiteSpares

if TYPE_CHECKING:
    import sqlite_utils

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
_SETTINGS = (
    "synchronous = FULL",  # in WAL mode, nothing less survives a power cut
    "fullfsync = ON",  # nor, on macOS, does a plain fsync
    "wal_autocheckpoint = 3000",  # play dirties the same pages again, so it pays to wait
    f"journal_size_limit = {16 << 20}",
    "secure_delete = ON",  # an erased name must leave no trace in a free page
)
_AT_ONCE = 25
_LINES = "SELECT position, stream, version, CAST(body AS BLOB), hash FROM events WHERE "


class SQLite:
    def __init__(self, path: Path, connection: sqlite3.Connection, *, shared: bool = False) -> None:
        """`shared` says that other processes can open the file at `path`."""
        self.name = str(path)
        self.key_stem = path.resolve()
        self.connection = connection
        self._shared = shared
        self._lock_file = Path(f"{self.key_stem}.lock") if shared else None

    def forbid_writes(self) -> None:
        self.connection.execute("PRAGMA query_only = ON")
        self._lock_file = None

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self.connection.execute(sql, values).fetchall()

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        return self.connection.execute(sql, values)

    def run(self, sql: str | Insert, each: Iterable[Sequence[object]]) -> None:
        rows = list(each)
        if isinstance(sql, Insert) and len(rows) >= _AT_ONCE:
            # An insert of many rows is a quarter quicker than as many inserts of one.
            values = [chain.from_iterable(rows)] * len(sql.columns) * _AT_ONCE
            self.connection.executemany(sql.sql(_AT_ONCE), zip(*values, strict=False))
            rows = rows[len(rows) - len(rows) % _AT_ONCE :]
        if rows:
            self.connection.executemany(sql if isinstance(sql, str) else sql.sql(), rows)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            self.connection.execute("BEGIN")
            try:
                yield
            finally:
                self.connection.rollback()
        except sqlite3.Error as error:
            raise explained(self.name, error) from None

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._locked():
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.connection.commit()
            finally:
                self.connection.rollback()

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

    def spares(self, tables: Sequence[Table]) -> SQLiteSpares:
        return SQLiteSpares(self, tables)

    def handle(self) -> Handle | None:
        return Handle(_open_to_read, str(self.key_stem)) if self._shared else None

    def private_copy(self, change: Callable[[Database], object]) -> "SQLite":
        copy = SQLite(Path(self.name), sqlite3.connect("", isolation_level=None))
        try:
            self.connection.backup(copy.connection)
            change(copy)
            copy.forbid_writes()
        except BaseException as error:
            copy.close()
            if isinstance(error, sqlite3.Error):
                raise explained(f"the temporary copy of {self.name}", error) from None
            raise
        return copy

    def scrub(self) -> None:
        with self._locked():
            [(blocked, _, _)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise Unusable(
                "ledger_busy",
                "That is recorded, but a long read keeps old pages in the write-ahead file.",
                "Run the same command again when the audit, report or backup has finished.",
            )

    def close(self) -> None:
        self.connection.close()

    def _utils(self) -> "sqlite_utils.Database":
        # Imported late: a dealer's action needs none of it, and would wait 50 ms for it.
        import sqlite_utils

        return sqlite_utils.Database(self.connection, execute_plugins=False)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            held = lock.acquire(self._lock_file) if self._lock_file else None
        except OSError as error:
            raise explained(self.name, error) from None
        try:
            yield
        except sqlite3.Error as error:
            raise explained(self.name, error) from None
        finally:
            if held is not None:
                os.close(held)


def connect(path: Path) -> sqlite3.Connection:
    """Never creates the file, so that a mistyped path is an error and not an empty ledger."""
    real = path.resolve()
    # Read-only media have no room for SQLite's shared-memory file, and no writer to need it.
    frozen = not os.access(real.parent, os.W_OK) and not Path(f"{real}-wal").exists()
    connection = sqlite3.connect(
        f"{real.as_uri()}?{'immutable=1' if frozen else 'mode=rw'}",
        uri=True,
        isolation_level=None,
        timeout=lock.PATIENCE,
    )
    try:
        for setting in _SETTINGS:
            connection.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def scratch() -> SQLite:
    """A private database that spills to a temporary file, and is gone when closed."""
    connection = sqlite3.connect("", isolation_level=None)
    connection.execute("PRAGMA journal_mode = OFF")
    return SQLite(Path("the temporary folder"), connection)


def _open_to_read(location: str) -> SQLite:
    try:
        db = SQLite(Path(location), connect(Path(location)), shared=True)
        db.forbid_writes()
    except (sqlite3.Error, OSError) as error:
        raise explained(location, error) from None
    return db
