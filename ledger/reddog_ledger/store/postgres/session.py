"""A conversation with the server that outlives its connections: statements and transactions."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
from psycopg.adapt import Transformer
from psycopg.pq import TransactionStatus

from reddog_ledger import forks
from reddog_ledger.store import lock
from reddog_ledger.store.database import Row, called_back
from reddog_ledger.store.postgres import faults
from reddog_ledger.store.postgres.address import Address
from reddog_ledger.store.postgres.connection import connect

BATCH = 2_000
"""The most rows in one message, either way."""
_PAUSE = 0.2
_TYPES = {int: "bigint", str: "text", bytes: "bytea", list: "text[]"}


class Session:
    """The whole floor waits while one terminal holds the lock, so round trips are kept few: changes
    are queued, and travel with the next query.

    They go as one simple query. A pipeline would be as quick, but the server never counts a client
    that hangs inside one as idle, and would leave it holding the lock.
    """

    def __init__(self, address: Address) -> None:
        self.messages = 0
        self._process = os.getpid()
        self._address = address
        self._queued: list[str] = []
        self._connect(was_connected=False)

    def queue(self, statement: str) -> None:
        self._queued.append(statement)
        if len(self._queued) >= BATCH:
            self.send()

    def send(self, *statements: str) -> list[Row]:
        """Whatever is queued and then these. Gives the rows of the last."""
        if self._process != os.getpid():
            raise forks.inherited()
        message, self._queued = "; ".join([*self._queued, *statements]), []
        self.messages += 1
        cursor = self._cursor.execute(message)
        while cursor.nextset():
            pass
        return [] if cursor.rownumber is None else cursor.fetchall()

    def bound(self, sql: str, values: Sequence[object]) -> str:
        """The statement with its values in it, as psycopg quotes them."""
        return _filled(sql, list(self._literals(values)))

    def planned(self, sql: str, values: Sequence[object]) -> str:
        """Like `bound`, but as a call of a plan that the server keeps."""
        key = sql, *map(type, values)
        if key not in self._plans:
            name = f"plan_{self.messages}"
            types = _bracketed(_TYPES.get(type(value), "unknown") for value in values)
            numbered = [f"${number}" for number in range(1, len(values) + 1)]
            self.send(f"PREPARE {name}{types} AS {_filled(sql, numbered)}")
            self._plans[key] = name
        return f"EXECUTE {self._plans[key]}{_bracketed(self._literals(values))}"

    @contextmanager
    def transaction(self, begin: str) -> Iterator[None]:
        """Rolled back at the end, unless the block has committed."""
        if self.connection.pgconn.transaction_status == TransactionStatus.INTRANS:
            raise called_back()
        try:
            self._begin(begin)
            yield
        except psycopg.Error as error:
            if self.connection.broken:
                raise faults.lost(self._address.name) from None
            raise faults.explained(self._address.name, error) from None
        finally:
            self._roll_back()

    def _literals(self, values: Sequence[object]) -> Iterator[str]:
        literal = self._transformer.as_literal
        return ("NULL" if value is None else literal(value).decode() for value in values)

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
        self._queued = []
        ours = self._process == os.getpid()
        if ours and self.connection.pgconn.transaction_status != TransactionStatus.IDLE:
            # If the connection is lost, the server rolls back by itself.
            with suppress(psycopg.Error):
                self.send("ROLLBACK")

    def _connect(self, *, was_connected: bool) -> None:
        try:
            self.connection = connect(self._address)
        except psycopg.Error as error:
            name = self._address.name
            fault = faults.not_connected(name, error, was_connected=was_connected)
        else:
            self._cursor = self.connection.cursor()
            self._transformer = Transformer(self.connection)
            self._plans: dict[tuple[object, ...], str] = {}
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
