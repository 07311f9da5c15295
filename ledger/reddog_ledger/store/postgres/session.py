"""A conversation with the server that outlives its connections: statements and transactions."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
from psycopg.adapt import Transformer
from psycopg.pq import TransactionStatus
from psycopg.pq.abc import PGresult

from reddog_ledger import forks
from reddog_ledger.store import lock
from reddog_ledger.store.database import Row, called_back
from reddog_ledger.store.postgres import faults
from reddog_ledger.store.postgres.address import Address
from reddog_ledger.store.postgres.connection import connect
from reddog_ledger.store.postgres.exchange import exchange
from reddog_schemas.errors import Unusable

BATCH = 2_000
"""The most rows in one message, either way."""
_PAUSE = 0.2
_TYPES = {int: "bigint", str: "text", bytes: "bytea", list: "text[]"}
_CLOSED_SCHEMA = (
    "SELECT nspname FROM pg_namespace n JOIN pg_class ON relnamespace = n.oid"
    " WHERE relname = 'events' AND NOT has_schema_privilege(n.oid, 'USAGE')"
    " AND quote_ident(nspname) = ANY(regexp_split_to_array(current_setting('search_path'), ', *'))"
)


class Session:
    """The whole floor waits while one terminal holds the lock, so round trips are kept few: changes
    are queued, and travel with the next query.

    They go as one simple query. A pipeline would be as quick, but the server never counts a client
    that hangs inside one as idle, and would leave it holding the lock.

    A pooler may give each transaction another of the server's sessions. Behind one, no plan is kept
    and each transaction brings its own settings.
    """

    def __init__(self, address: Address) -> None:
        self.name, self.messages = address.name, 0
        self._process = os.getpid()
        self._address = address
        self._queued: list[str] = []
        self._queued_rows = 0
        self._connect(was_connected=False)

    def queue(self, statement: str, rows: int = 1) -> None:
        self._queued_rows = rows + (self._queued_rows if self._queued else 0)
        self._queued.append(statement)
        if self._queued_rows >= BATCH:
            self.send()

    def send(self, *statements: str, patience: float | None = None) -> list[Row]:
        """Whatever is queued and then these. Gives the rows of the last."""
        return self._rows(self._exchange(statements, patience)[-1])

    def send_queries(self, queries: Sequence[str]) -> list[list[Row]]:
        """Like `send`, but gives the rows of each."""
        return list(map(self._rows, self._exchange(queries)[-len(queries) :])) if queries else []

    def bound(self, sql: str, values: Sequence[object]) -> str:
        """The statement with its values in it, as psycopg quotes them."""
        return _filled(sql, self._literals(values))

    def planned(self, sql: str, values: Sequence[object]) -> str:
        """Like `bound`, but as a call of a plan that the server keeps."""
        if self._local_settings:
            return self.bound(sql, values)
        key = sql, *map(type, values)
        if not (name := self._plans.get(key) or self._new_plans.get(key)):
            # Should a pooler go unnoticed, a random name cannot call another terminal's plan.
            name = self._new_plans[key] = f"plan_{os.urandom(6).hex()}"
            types = _bracketed(_TYPES.get(type(value), "unknown") for value in values)
            numbered = [f"${number}" for number in range(1, len(values) + 1)]
            self.queue(f"PREPARE {name}{types} AS {_filled(sql, numbered)}")
        return f"EXECUTE {name}{_bracketed(self._literals(values))}"

    @contextmanager
    def transaction(self, begin: Sequence[str]) -> Iterator[list[Row]]:
        """Rolled back at the end, unless the block has committed.

        `begin` is BEGIN and the statements that go with it. The block gets the rows of the last.
        """
        if self.connection.pgconn.transaction_status == TransactionStatus.INTRANS:
            raise called_back()
        try:
            yield self._begin(begin)
        except psycopg.Error as error:
            raise self._explained(error) from None
        finally:
            self._roll_back()

    def check_schema_is_open(self) -> None:
        """To a role that may not use their schema, the server says that tables do not exist."""
        if closed := self.send(_CLOSED_SCHEMA):
            raise faults.closed_schema(self.name, closed[0][0])

    def _exchange(self, statements: Sequence[str], patience: float | None = None) -> list[PGresult]:
        if self._process != os.getpid():
            raise forks.inherited()
        message, self._queued = "; ".join([*self._queued, *statements]), []
        self.messages += 1
        results = exchange(self.connection, message, patience)
        self._plans |= self._new_plans
        self._new_plans.clear()
        return results

    def _rows(self, result: PGresult) -> list[Row]:
        if not result.ntuples:
            return []
        self._transformer.set_pgresult(result)
        return self._transformer.load_rows(0, result.ntuples, tuple)

    def _explained(self, error: psycopg.Error) -> Unusable:
        if isinstance(error, psycopg.errors.UndefinedTable | psycopg.errors.UndefinedFunction):
            self._roll_back()
            with suppress(psycopg.Error):
                self.check_schema_is_open()
        return faults.explained(self.name, error, is_lost=self.connection.broken)

    def _literals(self, values: Sequence[object]) -> list[str]:
        return [self._literal(value) for value in values]

    def _literal(self, value: object) -> str:
        if type(value) is int:
            # The space keeps a minus from joining one before it, which would begin a comment.
            return f" {value}"
        return "NULL" if value is None else self._transformer.as_literal(value).decode()

    def _begin(self, begin: Sequence[str]) -> list[Row]:
        try:
            return self._start(*begin)
        except psycopg.Error:
            if not self.connection.broken:
                raise
        # It was lost since the last call, and nothing was under way.
        self._connect(was_connected=True)
        return self._start(*begin)

    def _start(self, begin: str, *statements: str) -> list[Row]:
        try:
            return self.send(begin, *self._local_settings, *statements)
        except psycopg.errors.QueryCanceled:
            # These statements can only be slow by waiting for a lock.
            raise lock.busy() from None

    def _roll_back(self) -> None:
        self._queued = []
        # They may not have reached the server, and are made again under new names.
        self._new_plans.clear()
        ours = self._process == os.getpid()
        if ours and self.connection.pgconn.transaction_status != TransactionStatus.IDLE:
            # If the connection is lost, the server rolls back by itself.
            with suppress(psycopg.Error):
                self.send("ROLLBACK")

    def _connect(self, *, was_connected: bool) -> None:
        try:
            self.connection, self._local_settings = connect(self._address)
        except psycopg.Error as error:
            fault = faults.not_connected(self.name, error, was_connected=was_connected)
        else:
            self._transformer = Transformer(self.connection)
            self._plans: dict[tuple[object, ...], str] = {}
            self._new_plans: dict[tuple[object, ...], str] = {}
            return
        # Raised out here, as psycopg's error holds the connection and so its password.
        raise fault


def _filled(sql: str, fillings: Sequence[str]) -> str:
    """One filling for each `?`. A stray question mark raises, and never shifts the values."""
    first, *rest = sql.split("?") if fillings else [sql]
    return first + "".join(filling + text for filling, text in zip(fillings, rest, strict=True))


def _bracketed(items: Iterable[str]) -> str:
    listed = ", ".join(items)
    return listed and f"({listed})"


def tries() -> Iterator[None]:
    """At once, and then again and again for as long as a writer would wait."""
    deadline = time.clock_gettime(time.CLOCK_MONOTONIC) + lock.PATIENCE
    yield
    while time.clock_gettime(time.CLOCK_MONOTONIC) < deadline:
        time.sleep(_PAUSE)
        yield
