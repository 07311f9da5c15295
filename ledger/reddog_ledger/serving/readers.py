"""A few open ledgers that the server's threads share, and the queues that keep slow work apart."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

from reddog_ledger.errors import Unusable
from reddog_ledger.guard import Guard
from reddog_ledger.ledger import Ledger
from reddog_ledger.projections.opening import open_current
from reddog_ledger.store.engines import Location

READERS = 8


class Readers:
    """Each is opened when it is first needed. The last one used is lent first, as it is warm."""

    def __init__(self, location: Location) -> None:
        self._location, self._opened = location, list[Ledger]()
        self._idle = LifoQueue[Ledger | None]()
        for _ in range(READERS):
            self._idle.put(None)

    def take(self) -> Ledger:
        try:
            return self._idle.get() or self._open()
        except Exception:
            self._idle.put(None)
            raise

    def give_back(self, reader: Ledger) -> None:
        self._idle.put(reader)

    @contextmanager
    def borrowed(self) -> Iterator[Ledger]:
        reader = self.take()
        try:
            yield reader
        finally:
            self.give_back(reader)

    def close(self) -> None:
        for reader in self._opened:
            reader.close()
            reader._db.close()

    def _open(self) -> Ledger:
        reader = Ledger(open_current(self._location))
        # The usual guard meets a crash with a whole audit, which no request may set off.
        reader._guard = Guard(None)
        self._opened.append(reader)
        return reader


class SlowQueue:
    """Work that runs a few at a time, so that it can take neither every reader nor every thread."""

    def __init__(self, what: str, at_once: int, waiting: int) -> None:
        self._what = what
        self._running = threading.Semaphore(at_once)
        self._admitted = threading.Semaphore(at_once + waiting)

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            cause = f"The server has too many {self._what} waiting. Nothing was written."
            raise Unusable("server_busy", cause, "Try again in a moment.")
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()
