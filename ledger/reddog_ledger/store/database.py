"""What the rest of the ledger may ask of an engine.

Outside this package, SQL is the part that SQLite and PostgreSQL share, with `?` for a value.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

Row = tuple[Any, ...]

REF_INDEX = "events_by_ref"


class Table(NamedTuple):
    name: str
    key: dict[str, type]
    values: dict[str, type]
    indexes: tuple[tuple[str, ...], ...] = ()

    @property
    def columns(self) -> dict[str, type]:
        return self.key | self.values

    def insert(self) -> str:
        marks = ", ".join("?" * len(self.columns))
        return f"INSERT INTO {self.name} ({', '.join(self.columns)}) VALUES ({marks})"

    def put(self) -> str:
        """Insert a row, or replace the values of the one with its key."""
        return self._upsert(f"{value} = excluded.{value}" for value in self.values)

    def add(self) -> str:
        """Insert a row, or add to the values of the one with its key."""
        return self._upsert(f"{v} = {self.name}.{v} + excluded.{v}" for v in self.values)

    def select(self) -> str:
        return f"SELECT {', '.join(self.columns)} FROM {self.name}"

    def _upsert(self, changes: Iterable[str]) -> str:
        key = ", ".join(self.key)
        return f"{self.insert()} ON CONFLICT ({key}) DO UPDATE SET {', '.join(changes)}"


class Database(Protocol):
    """Every query runs inside `reading` or `writing`, which turn faults into `Unusable`."""

    name: str
    """What to call it in a message. It holds no password."""
    body_bytes: str
    """SQL for a record's body as the bytes that were hashed."""

    @property
    def key_stem(self) -> Path:
        """The key files are named by adding to this."""

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]: ...

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        """Like `rows`, for more of them than should be held at once."""

    def run(self, sql: str, each: Iterable[Sequence[object]]) -> None:
        """Run a change once for each row of values. A fault may show only at a later call."""

    def reading(self) -> AbstractContextManager[None]:
        """One consistent view, which holds up no writer."""

    def writing(self) -> AbstractContextManager[None]:
        """The write lock and a transaction: all of it is durable at the end, or none of it."""

    def recreate(self, table: Table) -> None:
        """Make the table anew and empty, whether or not it was there."""

    def has(self, table: Table) -> bool: ...

    def ref_uses(self, keys: Collection[str]) -> list[tuple[str, int]]:
        """The key and position of each record that carries one of these refs."""

    def index_refs(self) -> None:
        """Make the log's index of refs, unless it is there and sound. That reads the whole log."""

    def missing_guards(self) -> list[str]:
        """The log's triggers, and its index of refs, that are gone or altered."""

    def scrub(self) -> None:
        """Clear what was deleted out of the engine's files. Called outside a transaction."""

    def close(self) -> None: ...
