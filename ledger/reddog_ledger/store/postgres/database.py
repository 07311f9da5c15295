"""The ledger as the tables of one PostgreSQL schema."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg

from reddog_ledger.store import log
from reddog_ledger.store.database import (
    REF_INDEX,
    Database,
    Handle,
    Insert,
    Line,
    Query,
    Row,
    Table,
)
from reddog_ledger.store.postgres import commits, lock, refs, roles, schema
from reddog_ledger.store.postgres.address import Address
from reddog_ledger.store.postgres.server_clock import ServerClock
from reddog_ledger.store.postgres.session import BATCH, Session, tries
from reddog_ledger.store.postgres.spares import PostgresSpares
from reddog_schemas.errors import Unusable

_AT_ONCE = 32
"""An insert of this many rows takes half the time of as many inserts of one."""
_LINES = "SELECT position, stream, version, convert_to(body, 'UTF8'), hash FROM events WHERE "
_SERVER_FAULTS = ("connection_lost", "unsuitable_server", "server_fault")
_OLDER_TRANSACTIONS = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL"
    " AND age(backend_xmin) > age(CAST(? AS xid))"
)


class Postgres:
    def __init__(self, address: Address) -> None:
        self.name, self._session = address.name, Session(address)
        self._url, self._clock = address.url, ServerClock()
        self._appended: Sequence[Any] | None = None
        """The last row that this transaction has added to the log."""
        with self._session.transaction(lock.READ):
            [(database, in_schema)] = self.rows("SELECT current_database(), current_schema()")
            self.is_ledger = self.has(log.EVENTS)
            """Whether the schema held a ledger when this connection was made."""
            if not self.is_ledger:
                self._session.check_schema_is_open()
        self._begin_reading = lock.READ_BETWEEN_SWAPS if self.is_ledger else lock.READ
        self._key_name = quote(roles.ledger_name(database, in_schema), safe="")

    @property
    def key_stem(self) -> Path:
        folder = key_folder()
        # If it cannot be made, whoever needs a key in it is told so.
        with suppress(OSError):
            folder.mkdir(0o700, parents=True)
        return folder / self._key_name

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self._session.send(self._query(sql, values))

    def rows_of_each(self, queries: Iterable[Query]) -> list[list[Row]]:
        return self._session.send_queries([self._query(*query) for query in queries])

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        session, name = self._session, f"scan_{self._session.messages}"
        session.queue(f"DECLARE {name} NO SCROLL CURSOR FOR {session.bound(sql, values)}")
        while len(found := session.send(f"FETCH {BATCH} FROM {name}")) == BATCH:
            yield from found
        session.queue(f"CLOSE {name}")
        yield from found

    def run(self, sql: str | Insert, each: Iterable[Sequence[object]]) -> None:
        rows, session = list(each), self._session
        # One statement may not update a row twice, so only plain inserts are joined.
        joined = 0
        if isinstance(sql, Insert) and not sql.on_conflict:
            joined = len(rows) - len(rows) % _AT_ONCE
            for start in range(0, joined, _AT_ONCE):
                values = [*chain.from_iterable(rows[start : start + _AT_ONCE])]
                session.queue(session.planned(sql.sql(_AT_ONCE), values), rows=_AT_ONCE)
        text = sql if isinstance(sql, str) else sql.sql()
        for row in rows[joined:]:
            # What takes no values may be DDL, which cannot be planned.
            session.queue(session.planned(text, row) if row else text)
        if rows and sql == log.INSERT:
            self._appended = rows[-1]

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._session.transaction(self._begin_reading):
            yield

    @contextmanager
    def writing(self, begin: Sequence[str] | None = None) -> Iterator[None]:
        """`begin` stands in for the write lock, where there is no ledger yet."""
        session, self._appended = self._session, None
        try:
            with lock.heartbeat(session), session.transaction(begin or lock.begin()) as begun:
                yield
                commits.commit(session, self._trace(*begun[0]))
        except Exception as error:
            # A refusal can rest on a record that the standby lacks, as "already imported" does.
            # And a lock that stays busy can be held by a commit that waits for the standby.
            if not (isinstance(error, Unusable) and error.code in _SERVER_FAULTS):
                commits.await_standby(session)
            raise

    def recreate(self, table: Table) -> None:
        schema.execute(self, *schema.made_anew(table))

    def has(self, table: Table) -> bool:
        return schema.has(self, table)

    def lines(self, clause: str, values: Sequence[object]) -> list[Line]:
        return self.rows(_LINES + clause, values)

    def ref_uses(self, keys: Collection[str]) -> list[tuple[str, int]]:
        return refs.uses(self, keys)

    def index_refs(self) -> None:
        if not refs.is_indexed(self):
            anew = f"DROP INDEX IF EXISTS {REF_INDEX}", refs.CREATE_INDEX
            schema.execute(self, f"SET LOCAL {lock.BRIEFLY}", *anew)

    def missing_guards(self) -> list[str]:
        return schema.missing_guards(self) + ([] if refs.is_indexed(self) else [REF_INDEX])

    def spares(self, tables: Sequence[Table]) -> PostgresSpares:
        return PostgresSpares(self, tables)

    def handle(self) -> Handle | None:
        return Handle(_open, self._url) if self.is_ledger else None

    def private_copy(self, change: Callable[[Database], object]) -> None:
        return None

    def server_time(self) -> datetime:
        return self._clock.read(self)

    def scrub(self) -> None:
        with self.reading():
            [(erased,)] = self.rows("SELECT pg_snapshot_xmax(pg_current_snapshot())::xid")
        for _ in tries():
            with self._session.transaction(["BEGIN", f"SET LOCAL {lock.BRIEFLY}"]):
                # A rewrite keeps every row that an older transaction can still see.
                if not self.rows(_OLDER_TRANSACTIONS, (erased,)):
                    with suppress(psycopg.errors.LockNotAvailable):
                        self._session.send("LOCK TABLE names", "SELECT reddog_scrub()")
                        commits.commit(self._session)
                        return
        raise Unusable(
            "ledger_busy",
            "That is recorded, but a long read keeps the old rows in the server's files.",
            "Run the same command again when the audit, report or backup has finished.",
        )

    def drop(self) -> None:
        with self._session.transaction(lock.begin()):
            schema.remove(self)
            self._session.send()
            commits.commit(self._session)

    def close(self) -> None:
        self._session.connection.close()

    def _query(self, sql: str, values: Sequence[object]) -> str:
        # PostgreSQL's text cannot hold a NUL, so nothing matches one, and it cannot be sent.
        if any(type(value) is str and "\0" in value for value in values):
            return "SELECT WHERE false"
        return self._session.planned(sql, values)

    def _trace(self, transaction: str) -> commits.Trace:
        if self._appended:
            position, *_, hashed = self._appended
            return commits.Trace(transaction, position, hashed)
        return commits.Trace(transaction, *log.head(self))


def _open(url: str) -> Postgres:
    return Postgres(Address(url))


def key_folder() -> Path:
    """A server has no folder that terminals share, so each account keeps keys in its own."""
    if chosen := os.environ.get("REDDOG_KEY_DIR"):
        return Path(chosen).absolute()
    try:
        return Path.home() / ".local" / "share" / "reddog"
    except RuntimeError:
        cause = "This account has no home folder to keep its key files in."
        raise Unusable("bad_key_file", cause, "Name a folder with REDDOG_KEY_DIR.") from None
