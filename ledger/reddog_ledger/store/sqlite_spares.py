"""Spare tables in a SQLite file.

Dropping a table reads all of its pages, and writers would wait for that. So a table is discarded by
renaming it, and a large one is emptied a little at a time before it is dropped.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reddog_ledger.store import side_tables
from reddog_ledger.store.database import Database, Table

ROWS_AT_ONCE = 25_000

_DROPPING_IS_QUICKER = 8
"""Than deleting, by at least this many times for each row."""
_DISCARDED = "reddog_discarded_"
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ?"
_KEY = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"


class SQLiteSpares:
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


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
