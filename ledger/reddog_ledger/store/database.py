"""What the rest of the ledger may ask of an engine.

Outside this package, SQL is the part that SQLite and PostgreSQL share, with `?` for a value.
A statement that takes values has no other question mark, not even in quotes.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from reddog_schemas.errors import Unusable, step

Row = tuple[Any, ...]
Line = tuple[int, str, int, bytes, bytes]
"""A row of the log as stored: position, stream, version, body, hash."""

REF_INDEX = "events_by_ref"


class Insert(NamedTuple):
    """A statement that an engine may write out for several rows at once."""

    table: "Table"
    on_conflict: str

    @cache  # noqa: B019  (the tables are constants)
    def sql(self, rows: int = 1) -> str:
        name, columns = self.table.name, self.table.columns
        marks = ", ".join([f"({', '.join('?' * len(columns))})"] * rows)
        return f"INSERT INTO {name} ({', '.join(columns)}) VALUES {marks}{self.on_conflict}"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    key: dict[str, type]
    values: dict[str, type]
    indexes: tuple[tuple[str, ...], ...] = ()

    @property
    def columns(self) -> dict[str, type]:
        return self.key | self.values

    @cached_property
    def spare(self) -> "Table":
        """The twin that a rebuild fills while this table stays in use."""
        return replace(self, name=f"spare_{self.name}")

    def insert(self) -> Insert:
        return _insert(self, "")

    def put(self) -> Insert:
        """Insert a row, or replace the values of the one with its key."""
        return _insert(self, "{value} = excluded.{value}")

    def add(self) -> Insert:
        """Insert a row, or add to the values of the one with its key."""
        return _insert(self, "{value} = {table}.{value} + excluded.{value}")

    def select(self) -> str:
        return f"SELECT {', '.join(self.columns)} FROM {self.name}"


@cache
def _insert(table: Table, change: str) -> Insert:
    changes = ", ".join(change.format(table=table.name, value=value) for value in table.values)
    on_conflict = f" ON CONFLICT ({', '.join(table.key)}) DO UPDATE SET {changes}"
    return Insert(table, on_conflict if change else "")


@dataclass(frozen=True)
class Handle:
    """What another process needs to read the same database. It can be pickled."""

    opener: Callable[[str], "Database"]
    location: str = field(repr=False)
    """A server's URL can hold a password."""

    def open(self) -> "Database":
        return self.opener(self.location)


class Spares(Protocol):
    """The spare twins of some tables. Each method is called inside `writing`, and is quick."""

    def permit(self) -> None:
        """Add any side table that is missing, and let every writer make and swap the spares.

        It refuses if that is still to be done, and this role cannot do it.
        """

    def make(self) -> None:
        """Make the spares anew and empty. Any that were there are discarded."""

    def swap(self) -> None:
        """Put the spares in use, and discard the tables that were. Can raise `ledger_busy`."""

    def clear_some(self) -> bool:
        """Remove a little of what was discarded, and tell whether there was any."""


class Database(Protocol):
    """Every query runs inside `reading` or `writing`, which turn faults into `Unusable`."""

    name: str
    """What to call it in a message. It holds no password."""

    @property
    def key_stem(self) -> Path:
        """The key files are named by adding to this."""

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]: ...

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        """Like `rows`, for more of them than should be held at once."""

    def run(self, sql: str | Insert, each: Iterable[Sequence[object]]) -> None:
        """Run a change once for each row of values."""

    def reading(self) -> AbstractContextManager[None]:
        """One consistent view, which holds up no writer."""

    def writing(self) -> AbstractContextManager[None]:
        """The write lock and a transaction: all of it is durable at the end, or none of it."""

    def recreate(self, table: Table) -> None:
        """Make the table anew and empty, whether or not it was there."""

    def has(self, table: Table) -> bool: ...

    def lines(self, clause: str, values: Sequence[object]) -> list[Line]:
        """The rows of the log that follow `WHERE`, each body as the bytes that were hashed."""

    def ref_uses(self, keys: Collection[str]) -> list[tuple[str, int]]:
        """The key and position of each record that carries one of these refs."""

    def index_refs(self) -> None:
        """Make the log's index of refs, unless it is there and sound. That reads the whole log."""

    def missing_guards(self) -> list[str]:
        """The log's triggers, and its index of refs, that are gone or altered."""

    def spares(self, tables: Sequence[Table]) -> Spares: ...

    def handle(self) -> Handle | None:
        """None if no other process can open it: it is private, or not yet committed."""

    def private_copy(self, change: Callable[["Database"], object]) -> "Database | None":
        """A temporary copy that is given to `change` and then only read. A server has none."""

    def server_time(self) -> datetime | None:
        """What the server's own clock reads. A file has no server."""

    def scrub(self) -> None:
        """Clear what was deleted out of the engine's files. Called outside a transaction."""

    def close(self) -> None: ...


def owner_must_rebuild(db: Database) -> Unusable:
    return Unusable(
        "rebuild_needed",
        f"The tables of {db.name} are not ready for this version, and this role cannot make them.",
        "The ledger's owner must rebuild them, once.",
        steps=[step("rebuild", purpose="As the owner")],
    )
