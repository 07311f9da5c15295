"""Books that store the records of many commands at once, with one pass of the projections."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from reddog_ledger.books.books import Books, NewLine, project
from reddog_ledger.store import log
from reddog_ledger.store.database import Database, Line, Row
from reddog_schemas.record import Record


class Batch:
    """Stands for a database, and holds records back from it until the commit.

    No command can tell. Whatever a call could read of those records is stored before the call.
    """

    def __init__(self, db: Database) -> None:
        self._db, self.name, self.key_stem = db, db.name, db.key_stem
        self.server_time = db.server_time
        self.changes = 0
        """It rises with each call that may have changed something."""
        self._lines: list[NewLine] = []
        self._records: list[Record] = []
        self._refs: dict[str, list[int]] = {}

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with self._db.writing():
                yield
                self.store_all()
        finally:
            self._lines, self._records, self._refs = [], [], {}

    def hold(self, lines: list[NewLine], records: list[Record]) -> None:
        self.changes += 1
        self._lines += lines
        self._records += records
        for record in records:
            if record.ref and record.ref.key in self._refs:
                self._refs[record.ref.key].append(record.position)

    def look_up(self, refs: Collection[str]) -> None:
        """One query then serves each command that asks for its ref."""
        found: dict[str, list[int]] = {key: [] for key in refs}
        for key, position in self.ref_uses(found.keys()):
            found.setdefault(key, []).append(position)
        self._refs = found

    def ref_uses(self, keys: Collection[str]) -> list[tuple[str, int]]:
        if all(key in self._refs for key in keys):
            return [(key, position) for key in keys for position in self._refs[key]]
        self._store_lines()
        return self._db.ref_uses(keys)

    def lines(self, clause: str, values: Sequence[object]) -> list[Line]:
        self._store_lines()
        return self._db.lines(clause, values)

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        self.store_all()
        return self._db.rows(sql, values)

    def __getattr__(self, method: str) -> Any:
        self.changes += 1
        self.store_all()
        return getattr(self._db, method)

    def _store_lines(self) -> None:
        if self._lines:
            self._db.run(log.INSERT, self._lines)
            self._lines = []

    def store_all(self) -> None:
        self._store_lines()
        if self._records:
            project(self._db, self._records)
            self._records = []


class BatchedBooks(Books):
    def __init__(self, db: Database) -> None:
        self.batch = Batch(db)
        super().__init__(cast(Database, self.batch))

    def store(self, lines: list[NewLine], records: list[Record]) -> None:
        self.batch.hold(lines, records)
        self.stored()
