"""A few connections that the server's threads share, and the queues that keep slow work apart."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, LifoQueue

from reddog_ledger.books.books import Books
from reddog_ledger.projections.opening import open_current
from reddog_ledger.store.engines import Location
from reddog_ledger.store.lock import PATIENCE
from reddog_schemas.errors import Unusable

READERS = 8


class Readers:
    """Each is opened when it is first needed. The last one used is lent first, as it is warm."""

    def __init__(self, location: Location) -> None:
        self._location, self._opened = location, list[Books]()
        self._idle = LifoQueue[Books | None]()
        for _ in range(READERS):
            self._idle.put(None)

    @contextmanager
    def borrow(self) -> Iterator[Books]:
        try:
            reader = self._idle.get(timeout=PATIENCE)
        except Empty:
            raise _busy("reads") from None
        try:
            if reader is None:
                self._opened.append(reader := Books(open_current(self._location)))
            yield reader
        finally:
            self._idle.put(reader)

    def close(self) -> None:
        for reader in self._opened:
            reader.db.close()


class SlowQueue:
    """Work that runs a few at a time, so that it can take neither every reader nor every thread."""

    def __init__(self, what: str, at_once: int, waiting: int) -> None:
        self._what = what
        self._running = threading.Semaphore(at_once)
        self._admitted = threading.Semaphore(at_once + waiting)

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise _busy(self._what)
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()


def _busy(what: str) -> Unusable:
    cause = f"The server has too many {what} waiting. Nothing was written."
    return Unusable("server_busy", cause, "Try again in a moment.")
