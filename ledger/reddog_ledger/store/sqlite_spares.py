"""Spare tables in a SQLite file.

Dropping a table reads and wipes all of its pages, and writers would wait for that. So a table is
discarded by renaming it, and is emptied a little at a time before it is dropped.
"""

import os
from collections.abc import Sequence

from reddog_ledger.store import side_tables
from reddog_ledger.store.database import Database, Table

ROWS_AT_ONCE = 20_000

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
        found = db.rows(f"SELECT {key} FROM {table} ORDER BY {key} LIMIT 1 OFFSET {ROWS_AT_ONCE}")
        if not found:
            return False
        db.run(f"DELETE FROM {table} WHERE ({key}) < ({', '.join('?' * len(found[0]))})", found)
        return db.rows("SELECT changes()") != [(0,)]

    def _discard(self, table: Table) -> None:
        if self._db.rows(_TABLES, (table.name,)):
            self._rename(table.name, _DISCARDED + os.urandom(8).hex())

    def _rename(self, old: str, new: str) -> None:
        # With this setting, a user's view stays with the name and does not follow the old table.
        self._db.rows("PRAGMA legacy_alter_table = ON")
        self._db.rows(f"ALTER TABLE {old} RENAME TO {new}")


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
