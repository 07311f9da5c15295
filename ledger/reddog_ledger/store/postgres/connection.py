"""Statements and transactions on one psycopg connection, which is made again if it is lost.

Each transaction brings its own settings and prepares nothing, so a pooler may give it any session.

A commit that waits for a synchronous standby is already made on the primary. If that wait is
cancelled, the server reports success with only a warning. No setting of the server limits the wait.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from math import inf

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import TransactionStatus

from reddog_ledger.store import lock
from reddog_ledger.store.database import Row
from reddog_ledger.store.postgres import faults
from reddog_ledger.store.postgres.address import Address
from reddog_schemas.errors import Unusable

OLDEST_SERVER = 13
TIMEOUT = 10.0
"""Seconds to wait for an answer. It is longer than the wait for the write lock."""
READ_COMMITTED = "ISOLATION LEVEL READ COMMITTED"

# SQL_ASCII converts nothing, so it too gives back the bytes that were hashed.
_ENCODINGS = ("UTF8", "SQL_ASCII")
# With these, a server that has gone without a word is noticed even during a long query.
_UNLESS_GIVEN = {
    "fallback_application_name": "reddog",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
_SETTINGS = {
    # Every query is written for an index, and the planner's statistics can be far behind: an
    # import can grow a table a thousandfold inside one transaction.
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
    "standard_conforming_strings": "on",
    # A policy that would hide rows raises an error instead, or the log would seem to have holes.
    "row_security": "off",
    # A warning is the only sign that a commit stopped waiting for the standby.
    "client_min_messages": "warning",
}
# An answer must mean that the commit is on disk, also on a synchronous standby's.
_COMMIT_DURABLY = (
    "SELECT set_config('synchronous_commit', 'on', true)"
    " WHERE current_setting('synchronous_commit') <> 'remote_apply'; COMMIT"
)
_HAS_STANDBY = (
    "SELECT current_setting('synchronous_standby_names') <> '' AND NOT pg_is_in_recovery()"
)
# Only a commit that wrote to the write-ahead log waits for the standby. Any role may write this.
_EMPTY_WRITE = "SELECT pg_logical_emit_message(true, 'reddog', CAST('' AS text))"
_CLOSED_SCHEMA = (
    "SELECT nspname FROM pg_namespace n JOIN pg_class ON relnamespace = n.oid"
    " WHERE relname = 'events' AND NOT has_schema_privilege(n.oid, 'USAGE')"
    " AND quote_ident(nspname) = ANY(regexp_split_to_array(current_setting('search_path'), ', *'))"
)


class Connection:
    def __init__(self, address: Address) -> None:
        self._address, self._name = address, address.name
        self._lock = lock.ConnectionLock()
        self._psycopg = _connect(address, was_connected=False)
        self._is_timed, self._deadline = True, inf
        self._timed_out = self._cancel_on_timeout = False

    def execute(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        """With no values, `sql` may be several statements."""
        self._lock.check_process()
        self._deadline = _now() + TIMEOUT if self._is_timed else inf
        try:
            cursor = self._psycopg.execute(_numbered(sql) if values else sql, values)
        finally:
            self._deadline = inf
        return [] if cursor.rownumber is None else cursor.fetchall()

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For statements whose time grows with the ledger."""
        was_timed, self._is_timed = self._is_timed, False
        try:
            yield
        finally:
            self._is_timed = was_timed

    @contextmanager
    def transaction(self, mode: str, *locking: str) -> Iterator[None]:
        """Begin, and take some locks. All is rolled back at the end, unless the block commits."""
        with self._lock.held(), self._watchdog():
            try:
                self._begin(mode, locking)
                yield
            except psycopg.Error as error:
                raise self._explained(error) from None
            finally:
                self._roll_back()

    def commit(self) -> None:
        """If time runs out, the commit stays waiting on the server until the standby has it.

        Meanwhile it keeps the write lock, and no reader sees it.
        """
        warnings: list[object] = []
        self._psycopg.add_notice_handler(warnings.append)
        try:
            self.execute(_COMMIT_DURABLY)
        except psycopg.Error:
            if self._timed_out:
                raise faults.unconfirmed(self._name) from None
            if self._psycopg.broken:
                raise faults.outcome_unknown(self._name) from None
            raise
        finally:
            self._psycopg.remove_notice_handler(warnings.append)
        # Any warning counts, as its words depend on the server's language.
        if warnings:
            raise faults.unconfirmed(self._name)

    def await_standby(self) -> None:
        """Return once the synchronous standby, if there is one, has every commit made so far."""
        with self.transaction(READ_COMMITTED):
            if self.execute(_HAS_STANDBY) == [(True,)]:
                self.execute(_EMPTY_WRITE)
                # Left waiting, each such commit would use up one of the server's connections.
                self._cancel_on_timeout = True
                self.commit()

    def check_schema_is_open(self) -> None:
        """To a role that may not use their schema, the server says that tables do not exist."""
        if closed := self.execute(_CLOSED_SCHEMA):
            raise faults.closed_schema(self._name, closed[0][0])

    def close(self) -> None:
        if not self._lock.is_inherited:
            self._psycopg.close()

    def _begin(self, mode: str, locking: Sequence[str]) -> None:
        settings = _SETTINGS | {"lock_timeout": f"{lock.PATIENCE}s"}
        set_local = (f"SET LOCAL {name} = '{value}'" for name, value in settings.items())
        begin = "; ".join([f"BEGIN {mode}", *set_local, *locking])
        try:
            self._execute_reconnecting(begin)
        except psycopg.errors.QueryCanceled:
            # These statements can only be slow by waiting for a lock.
            raise lock.busy() from None

    def _execute_reconnecting(self, sql: str) -> None:
        """For a transaction's first statement. A connection lost before it had nothing to lose."""
        try:
            self.execute(sql)
            return
        except psycopg.Error:
            if self._timed_out or not self._psycopg.broken:
                raise
        self._psycopg = _connect(self._address, was_connected=True)
        self.execute(sql)

    def _roll_back(self) -> None:
        is_idle = self._psycopg.info.transaction_status == TransactionStatus.IDLE
        if not (is_idle or self._lock.is_inherited):
            try:
                self.execute("ROLLBACK")
            except psycopg.Error:
                # The server rolls back when the line drops, and the next transaction reconnects.
                self._psycopg.pgconn.finish()

    def _explained(self, error: psycopg.Error) -> Unusable:
        if isinstance(error, psycopg.errors.UndefinedTable | psycopg.errors.UndefinedFunction):
            self._roll_back()
            with suppress(psycopg.Error):
                self.check_schema_is_open()
        return faults.explained(self._name, error, is_lost=self._psycopg.broken)

    @contextmanager
    def _watchdog(self) -> Iterator[None]:
        """Hang up on a statement that passes its deadline.

        psycopg has no time limit, and the machine of a frozen server still answers keepalives.
        """
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(TIMEOUT / 50):
                if _now() > self._deadline:
                    self._timed_out = True
                    _hang_up(self._psycopg, cancel=self._cancel_on_timeout)

        self._timed_out = self._cancel_on_timeout = False
        thread = threading.Thread(target=watch, name="reddog watchdog", daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()


class _WholeNumber(Loader):
    """The sum of `bigint`s is `numeric`, which would otherwise come back as a Decimal."""

    def load(self, data: Buffer) -> int:
        return int(bytes(data))


def _connect(address: Address, *, was_connected: bool) -> psycopg.Connection[Row]:
    patience = {} if "PGCONNECT_TIMEOUT" in os.environ else {"connect_timeout": "5"}
    try:
        connection = psycopg.connect(
            psycopg.conninfo.make_conninfo("", **_UNLESS_GIVEN | patience | address.settings),
            autocommit=True,
            client_encoding="UTF8",
            cursor_factory=psycopg.RawCursor,
            prepare_threshold=None,
        )
    except psycopg.Error as error:
        fault = faults.not_connected(address.name, error, was_connected=was_connected)
    else:
        if not (unsuitable := _why_unsuitable(connection.info, address.name)):
            connection.adapters.register_loader("numeric", _WholeNumber)
            return connection
        connection.close()
        fault = unsuitable
    # The fault is raised out here, as psycopg's error holds the connection and so its password.
    raise fault


def _why_unsuitable(server: psycopg.ConnectionInfo, name: str) -> Unusable | None:
    if (version := server.server_version // 10_000) < OLDEST_SERVER:
        cause = f"{name} is on PostgreSQL {version}."
        return Unusable("unsuitable_server", cause, f"Use version {OLDEST_SERVER} or newer.")
    if (encoding := server.parameter_status("server_encoding")) not in _ENCODINGS:
        return Unusable(
            "unsuitable_server",
            f"{name} is encoded in {encoding}, which cannot hold every name and note.",
            "Use a database made with: createdb --encoding UTF8 --locale C --template template0",
        )
    return None


def _hang_up(connection: psycopg.Connection[Row], *, cancel: bool) -> None:
    if cancel:
        with suppress(psycopg.Error):
            connection.cancel_safe(timeout=1)
    with (
        suppress(psycopg.Error, OSError),
        socket.socket(fileno=os.dup(connection.fileno())) as line,
    ):
        line.shutdown(socket.SHUT_RDWR)


@lru_cache
def _numbered(sql: str) -> str:
    """The statement with PostgreSQL's `$1`, `$2` in place of each `?`."""
    first, *rest = sql.split("?")
    return first + "".join(f"${number}{text}" for number, text in enumerate(rest, 1))


def _now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC)
