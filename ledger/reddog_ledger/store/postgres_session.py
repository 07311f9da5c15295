"""A conversation with the server that outlives its connections: statements and transactions."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
from psycopg.pq import TransactionStatus

from reddog_ledger.store import lock, postgres_faults
from reddog_ledger.store.database import Row
from reddog_ledger.store.postgres_address import Address
from reddog_ledger.store.postgres_connection import connect

_PAUSE = 0.2


class Session:
    def __init__(self, address: Address) -> None:
        self._address = address
        self.statements = 0
        self._connect(was_connected=False)

    def execute(self, sql: str, values: Sequence[object]) -> psycopg.Cursor[Row]:
        """One statement, whose plan the server keeps."""
        self.statements += 1
        return self._cursor.execute(sql, values)

    def send(self, statements: str) -> list[Row]:
        """Any number, in one round trip. Gives the rows of the last."""
        self.statements += 1
        cursor = self._binder.execute(statements)
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.description else []

    def bound(self, sql: str, values: Sequence[object]) -> str:
        """For `send`: the statement with its values in it, as psycopg quotes them."""
        return self._binder.mogrify(sql, values)

    @contextmanager
    def transaction(self, begin: str) -> Iterator[None]:
        """Rolled back at the end, unless the block has committed."""
        try:
            self._begin(begin)
            yield
        except psycopg.Error as error:
            if self.connection.broken:
                raise postgres_faults.lost(self._address.name) from None
            raise postgres_faults.explained(self._address.name, error) from None
        finally:
            self._roll_back()

    def _begin(self, begin: str) -> None:
        try:
            self.send(begin)
        except psycopg.Error:
            if not self.connection.broken:
                raise
            # It was lost since the last call, and nothing was under way.
            self._connect(was_connected=True)
            self.send(begin)

    def _roll_back(self) -> None:
        if self.connection.pgconn.transaction_status != TransactionStatus.IDLE:
            # If the connection is lost, the server rolls back by itself. This goes past the
            # cursor, which would forget every prepared statement at the end of each read.
            with suppress(psycopg.OperationalError), self.connection.lock:
                self.connection.pgconn.exec_(b"ROLLBACK")

    def _connect(self, *, was_connected: bool) -> None:
        try:
            self.connection = connect(self._address)
        except psycopg.Error as error:
            name = self._address.name
            fault = postgres_faults.not_connected(name, error, was_connected=was_connected)
        else:
            self._cursor = self.connection.cursor()
            self._binder = psycopg.ClientCursor(self.connection)
            return
        # Raised out here, as psycopg's error holds the connection and so its password.
        raise fault


def tries() -> Iterator[None]:
    """At once, and then again and again for as long as a writer would wait."""
    deadline = time.clock_gettime(time.CLOCK_MONOTONIC) + lock.PATIENCE
    yield
    while time.clock_gettime(time.CLOCK_MONOTONIC) < deadline:
        time.sleep(_PAUSE)
        yield
