"""The ledger as the tables of one PostgreSQL schema, with one lock that orders every write.

The lock is on the one row of a table of its own, as only a role that may change a row can lock it.
Any role that can connect can hold an advisory lock, and any that can name a table can hold a weak
lock on it, because PREPARE locks a table without checking privileges.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from urllib.parse import quote

import psycopg

from reddog_ledger.store import lock, log, postgres_schema
from reddog_ledger.store.database import REF_INDEX, Database, Handle, Insert, Line, Row, Table
from reddog_ledger.store.postgres_connection import READ_COMMITTED, Address, Connection
from reddog_ledger.store.postgres_schema import PostgresSpares
from reddog_schemas.errors import Refused, Unusable

IDLE_TIMEOUT = 30.0
"""Seconds of silence after which the server ends the session that holds the write lock.

An import computes a page of records between two statements, and needs a small part of this.
"""

_SNAPSHOT = "ISOLATION LEVEL REPEATABLE READ READ ONLY"
# A table that a rebuild swaps in would look half built to an older snapshot. So each reader takes
# this lock before its snapshot. It holds up no writer, and only a swap waits for it.
_HOLD_OFF_SWAPS = "LOCK TABLE events IN ACCESS SHARE MODE"
# The first writer makes the row. The others lock it and leave it unchanged.
_LOCK_THE_ROW = (
    "INSERT INTO write_lock VALUES (1)"
    " ON CONFLICT (never_filled) DO UPDATE SET never_filled = 1 WHERE false"
)
# A new ledger has no row to lock yet, and two at once must not both find the schema empty.
_LOCK_THE_SCHEMA = "SELECT pg_advisory_xact_lock(hashtext('reddog init'))"
_LINES = "SELECT position, stream, version, convert_to(body, 'UTF8'), hash FROM events WHERE "
_OLDER_TRANSACTIONS = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL"
    " AND age(backend_xmin) > age(CAST(? AS xid))"
)
_SERVER_FAULTS = ("connection_lost", "unsuitable_server", "server_fault")
_ROWS_IN_A_FETCH = 2_000
_ROWS_IN_AN_INSERT = 100
_PAUSE = 0.2


class Postgres:
    def __init__(self, url: str) -> None:
        address = Address(url)
        self.name, self._url = address.name, url
        self._connection, self._cursors = Connection(address), count()
        self._time: datetime | None = None
        with self._connection.transaction(_SNAPSHOT):
            [(database, in_schema)] = self.rows("SELECT current_database(), current_schema()")
            self.is_ledger = self.has(log.EVENTS)
            """Whether the schema held a ledger when this connection was made."""
            if not self.is_ledger:
                self._connection.check_schema_is_open()
        self._key_name = quote(postgres_schema.ledger_name(database, in_schema), safe="")

    @property
    def key_stem(self) -> Path:
        folder = key_folder()
        # If it cannot be made, whoever needs a key in it is told so.
        with suppress(OSError):
            folder.mkdir(0o700, parents=True)
        return folder / self._key_name

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return [] if _has_nul(values) else self._connection.execute(sql, values)

    def scan(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        if _has_nul(values):
            return
        cursor = f"scan_{next(self._cursors)}"
        self.rows(f"DECLARE {cursor} NO SCROLL CURSOR FOR {sql}", values)
        while found := self.rows(f"FETCH {_ROWS_IN_A_FETCH} FROM {cursor}"):
            yield from found
        self.rows(f"CLOSE {cursor}")

    def run(self, sql: str | Insert, each: Iterable[Sequence[object]]) -> None:
        # `executemany` would open a pipeline. The server never counts a client that hangs inside
        # one as idle, and so would leave it holding the write lock.
        rows = list(each)
        statements = _joined(sql, rows) if isinstance(sql, Insert) else ((sql, r) for r in rows)
        for statement, values in statements:
            self._connection.execute(statement, values)

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._time = None
        locking = [_HOLD_OFF_SWAPS] if self.is_ledger else []
        with self._connection.transaction(_SNAPSHOT, *locking), self._connection.untimed():
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Locking a row writes to the write-ahead log. So even a write that changes nothing, such
        as a repeat of a ref, commits only when a synchronous standby has all that came before."""
        self._time = None
        try:
            with self._connection.transaction(READ_COMMITTED, *_taking_the_write_lock()):
                yield
                self._connection.commit()
        except Exception as error:
            # A refusal can rest on a record that the standby lacks, as "already imported" does.
            # And a lock that stays busy can be held by a commit that waits for the standby.
            if not (isinstance(error, Unusable) and error.code in _SERVER_FAULTS):
                self._connection.await_standby()
            raise

    @contextmanager
    def founding(self) -> Iterator[None]:
        """Like `writing`, where there is no ledger yet. A restore audits its whole log in this."""
        with self._connection.transaction(READ_COMMITTED, _LOCK_THE_SCHEMA):
            with self._connection.untimed():
                yield
            self._connection.commit()

    def recreate(self, table: Table) -> None:
        postgres_schema.execute(self, *postgres_schema.made_anew(table))

    def has(self, table: Table) -> bool:
        return postgres_schema.has(self, table)

    def lines(self, clause: str, values: Sequence[object]) -> list[Line]:
        return self.rows(_LINES + clause, values)

    def ref_uses(self, keys: Collection[str]) -> list[tuple[str, int]]:
        return postgres_schema.ref_uses(self, keys)

    def index_refs(self) -> None:
        if not postgres_schema.has_ref_index(self):
            anew = f"DROP INDEX IF EXISTS {REF_INDEX}", postgres_schema.CREATE_REF_INDEX
            with self._connection.untimed():
                postgres_schema.execute(self, f"SET LOCAL {postgres_schema.BRIEFLY}", *anew)

    def missing_guards(self) -> list[str]:
        return postgres_schema.missing_triggers(self) + (
            [] if postgres_schema.has_ref_index(self) else [REF_INDEX]
        )

    def spares(self, tables: Sequence[Table]) -> PostgresSpares:
        return PostgresSpares(self, tables)

    def handle(self) -> Handle | None:
        return Handle(Postgres, self._url) if self.is_ledger else None

    def private_copy(self, change: Callable[[Database], object]) -> None:
        return None

    def server_time(self) -> datetime:
        """Asked once in a transaction, as each of the commands in a server's batch wants it."""
        if self._time is None:
            [(seconds,)] = self.rows("SELECT CAST(date_part('epoch', clock_timestamp()) AS bigint)")
            self._time = datetime.fromtimestamp(seconds, UTC)
        return self._time

    def scrub(self) -> None:
        with self.reading():
            [(erased,)] = self.rows("SELECT pg_snapshot_xmax(pg_current_snapshot())::xid")
        for _ in range(1 + int(lock.PATIENCE / _PAUSE)):
            with self._connection.transaction(
                READ_COMMITTED, f"SET LOCAL {postgres_schema.BRIEFLY}"
            ):
                # A rewrite keeps every row that an older transaction can still see.
                if not self.rows(_OLDER_TRANSACTIONS, (erased,)):
                    with suppress(psycopg.errors.LockNotAvailable):
                        with self._connection.untimed():
                            postgres_schema.execute(
                                self, "LOCK TABLE names", "SELECT reddog_scrub()"
                            )
                        self._connection.commit()
                        return
            time.sleep(_PAUSE)
        raise Unusable(
            "ledger_busy",
            "That is recorded, but a long read keeps the old rows in the server's files.",
            "Run the same command again when the audit, report or backup has finished.",
        )

    def close(self) -> None:
        self._connection.close()


def open_ledger(url: str) -> Postgres:
    db = Postgres(url)
    if db.is_ledger:
        return db
    with closing(db), db.reading():
        if postgres_schema.tables(db):
            cause = f"{db.name} is not a reddog ledger."
            raise Unusable("not_a_ledger", cause, "Check --db or REDDOG_DB.")
    advice = "Name one with --db or REDDOG_DB, or start one: reddog init"
    raise Unusable("no_ledger", f"There is no ledger at {db.name}.", advice)


@contextmanager
def create_ledger(url: str) -> Iterator[Postgres]:
    with closing(Postgres(url)) as db, db.founding():
        _check_free(db)
        postgres_schema.lay_out(db)
        yield db


def remove_ledger(url: str) -> None:
    with closing(open_ledger(url)) as db, db.writing():
        postgres_schema.remove(db)


def key_folder() -> Path:
    """The keys are never in the database, so each account keeps them in a folder of its own."""
    if chosen := os.environ.get("REDDOG_KEY_DIR"):
        return Path(chosen).absolute()
    try:
        return Path.home() / ".local" / "share" / "reddog"
    except RuntimeError:
        cause = "This account has no home folder to keep its key files in."
        raise Unusable("bad_key_file", cause, "Name a folder with REDDOG_KEY_DIR.") from None


def _taking_the_write_lock() -> tuple[str, ...]:
    return (
        f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_TIMEOUT}s'",
        # A holder that stops while it is being sent rows does not count as idle.
        f"SET LOCAL tcp_user_timeout = '{IDLE_TIMEOUT}s'",
        # The wait for a row is several waits, and `lock_timeout` would start again for each.
        f"SET LOCAL statement_timeout = '{lock.PATIENCE}s'",
        _LOCK_THE_ROW,
        "SET LOCAL statement_timeout TO DEFAULT",
    )


def _joined(insert: Insert, rows: list[Sequence[object]]) -> Iterator[tuple[str, list[object]]]:
    """Statements of many rows each, which halve the time of a rebuild."""
    # One statement may not update a row twice.
    keys = {tuple(row[: len(insert.table.key)]) for row in rows}
    at_once = _ROWS_IN_AN_INSERT if len(keys) == len(rows) else 1
    for start in range(0, len(rows), at_once):
        batch = rows[start : start + at_once]
        yield insert.sql(len(batch)), [*chain.from_iterable(batch)]


def _has_nul(values: Sequence[object]) -> bool:
    """PostgreSQL's text cannot hold a NUL, so nothing matches one, and it cannot be sent."""
    return any(type(value) is str and "\0" in value for value in values)


def _check_free(db: Postgres) -> None:
    if postgres_schema.tables(db):
        cause = f"{db.name} has tables already, and is left as it is."
        raise Refused("ledger_exists", cause, "Choose another --db: an empty database.")
    if db.rows("SELECT has_schema_privilege(current_schema(), 'CREATE')") != [(True,)]:
        raise Unusable(
            "no_access",
            f"The role that {db.name} connects as may not create tables there.",
            "Connect as the database's owner, or have one made: createdb --owner ROLE DATABASE",
        )
