"""The ledger as one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from reddog_ledger.errors import Unusable
from reddog_ledger.store import lock
from reddog_ledger.store.database import (
    REF_INDEX,
    Database,
    Handle,
    Insert,
    Line,
    Row,
    Table,
)
from reddog_ledger.store.sqlite_connection import Link, connect
from reddog_ledger.store.sqlite_faults import explained
from reddog_ledger.store.sqlite_shared import FileLink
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
_LINES = "SELECT position, stream, version, CAST(body AS BLOB), hash FROM events WHERE "


class SQLite:
    def __init__(self, path: Path, link: Link) -> None:
        self.name = str(path)
        self.key_stem = path.resolve()
        self._link = link

    @property
    def connection(self) -> sqlite3.Connection:
        return self._link.connection

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self._link.connection.execute(sql, values).fetchall()

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        return self.connection.execute(sql, values)

    def run(self, sql: str | Insert, each: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql if isinstance(sql, str) else sql.sql(), each)

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._in_use():
            self.connection.execute("BEGIN")
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._in_use(locked=True):
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.connection.commit()
            finally:
                self._link.roll_back()
            self._link.confirm_commit()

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
        is_shared = isinstance(self._link, FileLink)
        return Handle(_open_to_read, str(self.key_stem)) if is_shared else None

    def private_copy(self, change: Callable[[Database], object]) -> "SQLite":
        copy = SQLite(Path(self.name), Link(connect(None)))
        try:
            with self._link:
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
        with self._in_use(locked=True):
            [(blocked, _, _)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise Unusable(
                "ledger_busy",
                "That is recorded, but a long read keeps old pages in the write-ahead file.",
                "Run the same command again when the audit, report or backup has finished.",
            )

    def close(self) -> None:
        self._link.close()

    def _utils(self) -> "sqlite_utils.Database":
        # Imported late: a dealer's action needs none of it, and would wait 50 ms for it.
        import sqlite_utils

        return sqlite_utils.Database(self.connection, execute_plugins=False)

    @contextmanager
    def _in_use(self, *, locked: bool = False) -> Iterator[None]:
        lock_file, has_begun = self._link.lock_file if locked else None, False
        try:
            with self._link, lock.held(lock_file, self.key_stem) if lock_file else nullcontext():
                has_begun = True
                yield
        except (sqlite3.Error, OSError) as error:
            # An OSError inside a transaction concerns another file.
            if has_begun and isinstance(error, OSError):
                raise
            raise explained(self.name, error) from None


def shared(path: Path, *, read_only: bool = False) -> SQLite:
    """A file that other processes may have open."""
    return SQLite(path, FileLink(str(path), path.resolve(), read_only=read_only))


def scratch() -> SQLite:
    """A private database that spills to a temporary file, and is gone when closed."""
    connection = connect(None)
    connection.execute("PRAGMA journal_mode = OFF")
    return SQLite(Path("the temporary folder"), Link(connection))


def _open_to_read(location: str) -> SQLite:
    return shared(Path(location), read_only=True)
