"""One psycopg connection, which is made again if it is lost. Its password goes only to libpq."""

import os
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from math import inf
from urllib.parse import quote, urlencode

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from reddog_ledger.store import lock
from reddog_ledger.store.database import Row
from reddog_ledger.values import clock
from reddog_schemas.errors import BadInput, Unusable

# An unescaped @, / or ? in a password would pass part of it off as the host or the database.
_UNAMBIGUOUS = re.compile(r"postgres(ql)?://([^@/?]*@)?[^@\0]*")
_SECRET = re.compile("password|secret|scram_.*_key")
_REPEAT = "When the server answers, repeat the command with the same --ref."
_WHO_MAY = (
    "Writing takes the server's role; starting a ledger or repairing its index, the owner. "
    "A rebuild by the owner gives the two roles back any privileges that they have lost."
)
# PgBouncer's own errors all have this code.
_FROM_A_POOLER = "08P01"
# These classes of error come of what the tables hold, or of a table that is gone or altered.
_DAMAGE = ("0A", "21", "22", "23", "42", "P0", "XX")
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


class Address:
    def __init__(self, url: str) -> None:
        self.settings = _parse(url)
        self.name = _as_url({k: v for k, v in self.settings.items() if not _SECRET.search(k)})


def _parse(url: str) -> dict[str, str]:
    # libpq's own complaint quotes the URL, so it is neither shown nor kept as a context.
    with suppress(psycopg.Error, UnicodeError):
        settings = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        # With the host left out, a password is read as the port.
        ports_are_numbers = re.fullmatch("[0-9]{0,5}(,[0-9]{0,5})*", settings.get("port", ""))
        # With & for ?, it is read as part of the database's name.
        stray = any(re.search("password=", value, re.IGNORECASE) for value in settings.values())
        if _UNAMBIGUOUS.fullmatch(url) and ports_are_numbers and not stray:
            return settings
    raise BadInput(
        "bad_location",
        "That PostgreSQL URL cannot be read. It is not shown, as it may hold a password.",
        "Write it like postgresql://USER@HOST:PORT/DATABASE, and put the password in ~/.pgpass.",
    )


def _as_url(settings: dict[str, str]) -> str:
    """One that reaches the same database, given the password in some other way."""
    user, database = (quote(settings.pop(key, ""), safe="") for key in ("user", "dbname"))
    server = ""
    if re.fullmatch(r"[\w.-]+", settings.get("host", "")):
        server = ":".join(filter(None, (settings.pop("host"), settings.pop("port", ""))))
    query = urlencode(settings, safe="/,:", quote_via=quote)
    return f"postgresql://{user}{'@' * bool(user)}{server}/{database}{'?' * bool(query)}{query}"


def not_connected(name: str, error: psycopg.Error, *, was_connected: bool) -> Unusable:
    """libpq gives no code for a failure to connect, so its words are all there is to go by."""
    said = _first_line(error).rpartition("failed: ")[2].removeprefix("FATAL: ")
    if re.search("database .* does not exist|no such database", said):
        advice = "Check --db or REDDOG_DB, or make it with createdb and then run: reddog init"
        return Unusable("no_ledger", f"There is no database at {name}.", advice)
    if re.search("password|authentication|pg_hba|permission denied|role .* (not|denied)", said):
        advice = "Check the user, and the password in ~/.pgpass or PGPASSWORD."
        return Unusable("no_access", f"{name} did not let you in ({said}).", advice)
    if was_connected:
        return lost(name)
    advice = "Check --db or REDDOG_DB, and that the server is running."
    return Unusable("no_server", f"{name} cannot be reached ({said}).", advice)


def lost(name: str) -> Unusable:
    cause = f"The connection to {name} was lost, or went unanswered. Nothing was written."
    return Unusable("connection_lost", cause, _REPEAT)


def outcome_unknown(name: str) -> Unusable:
    return Unusable(
        "connection_lost",
        f"The connection to {name} was lost during the commit: whether it was written is unknown.",
        f"{_REPEAT} If it had none, look before you repeat it.",
    )


def unconfirmed(name: str) -> Unusable:
    return Unusable(
        "connection_lost",
        f"{name} has not confirmed its last commit, so the outcome is unknown. "
        "Its synchronous standby may be away.",
        "When the standby is back or has taken over, repeat the command with the same --ref. "
        "If it had none, look before you repeat it.",
    )


def closed_schema(name: str, schema: str) -> Unusable:
    cause = f"The role that {name} connects as may not use the ledger's schema, {schema}."
    return Unusable("no_access", cause, _WHO_MAY)


def explained(name: str, error: psycopg.Error, *, is_lost: bool) -> Unusable:
    state, said = error.sqlstate or "", _first_line(error)
    if state == _FROM_A_POOLER:
        return Unusable(
            "unsuitable_server",
            f"A pooler in front of {name} seems to be in the way ({said}).",
            "Connect directly, or through PgBouncer in session or transaction mode.",
        )
    if is_lost:
        return lost(name)
    if isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
        return lock.busy()
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        cause = f"The role that {name} connects as may not do this ({said})."
        return Unusable("no_access", cause, _WHO_MAY)
    if isinstance(error, psycopg.errors.DependentObjectsStillExist):
        cause = f"A view or key in {name} depends on a table that must be replaced ({said})."
        return Unusable("no_access", cause, "Drop it, run the command again, and make it anew.")
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        cause = f"{name} is read-only, as a standby is."
        return Unusable("no_access", cause, "Name the primary server with --db or REDDOG_DB.")
    if state and not state.startswith(_DAMAGE):
        return Unusable(
            "server_fault",
            f"The server of {name} gave up ({said}). Nothing was written.",
            "See the server's log, and try again with the same --ref.",
        )
    return Unusable(
        "ledger_damaged",
        f"{name} is damaged ({said}).",
        "Run reddog audit. If the log is whole, run reddog rebuild; if not, restore a backup.",
    )


def _first_line(error: psycopg.Error) -> str:
    """The rest can quote a row, and so a name or a PIN's hash."""
    return " ".join(str(error).partition("\n")[0].split())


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
        self._deadline = clock.monotonic() + TIMEOUT if self._is_timed else inf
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
                raise unconfirmed(self._name) from None
            if self._psycopg.broken:
                raise outcome_unknown(self._name) from None
            raise
        finally:
            self._psycopg.remove_notice_handler(warnings.append)
        # Any warning counts, as its words depend on the server's language.
        if warnings:
            raise unconfirmed(self._name)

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
            raise closed_schema(self._name, closed[0][0])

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
        return explained(self._name, error, is_lost=self._psycopg.broken)

    @contextmanager
    def _watchdog(self) -> Iterator[None]:
        """Hang up on a statement that passes its deadline.

        psycopg has no time limit, and the machine of a frozen server still answers keepalives.
        """
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(TIMEOUT / 50):
                if clock.monotonic() > self._deadline:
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
        fault = not_connected(address.name, error, was_connected=was_connected)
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
