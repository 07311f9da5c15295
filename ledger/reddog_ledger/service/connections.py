"""A server's connections to its ledger: the one writer, the readers, and the watch on the log."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, LifoQueue, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from reddog_ledger.game.hand import table_of
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.rebuilding import open_current
from reddog_ledger.state import streams
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import Location
from reddog_ledger.store.lock import PATIENCE
from reddog_ledger.values import clock
from reddog_schemas.errors import LedgerError, Unusable
from reddog_schemas.text import id_key

T = TypeVar("T")
MOST_IN_A_BATCH = 60
"""The first command of a batch waits for all the rest."""
READERS = 7
INTERVAL = 0.025
"""Seconds between two looks at the log. The server's own commits are seen at once."""
_OF_ONE_TABLE = ("table", "seats", "tray")
_OF_EVERY_TABLE = ("terminal", streams.HOUSE)


class _Job(NamedTuple):
    work: Callable[[Books], Any]
    outcome: Future[Any]


class Writer:
    def __init__(self, db: Database, committed: Callable[[], None]) -> None:
        self._books, self._committed = Books(db), committed
        self._waiting = SimpleQueue[_Job | None]()
        self._closing, self._closed = threading.Lock(), False
        self._thread = threading.Thread(target=self._serve, name="reddog writer", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[Books], T]) -> T:
        """Give the answer or the refusal once it is durable. The work must be safe to repeat."""
        return self.submit(work).result()

    def submit(self, work: Callable[[Books], T]) -> Future[T]:
        outcome = Future[T]()
        with self._closing:
            if self._closed:
                raise Unusable("server_away", "The server is stopping.", "Nothing was written.")
            self._waiting.put(_Job(work, outcome))
        return outcome

    def close(self) -> None:
        """Finish the commands that are waiting."""
        with self._closing:
            self._closed = True
            self._waiting.put(None)
        self._thread.join()
        self._books.db.close()

    def _serve(self) -> None:
        last: _Job | None = self._waiting.get()
        while last:
            jobs = [last]
            while len(jobs) < MOST_IN_A_BATCH and not self._waiting.empty():
                if not (last := self._waiting.get()):
                    break
                jobs.append(last)
            self._commit(jobs)
            self._committed()
            last = last and self._waiting.get()

    def _commit(self, jobs: list[_Job]) -> None:
        is_a_commands_fault = False
        try:
            with self._books.writing():
                is_a_commands_fault = True
                outcomes = [self._attempt(job) for job in jobs]
                is_a_commands_fault = False
        except Exception as fault:
            if is_a_commands_fault and len(jobs) > 1:
                # One command must not fail the others, so each now gets a transaction of its own.
                for job in jobs:
                    self._commit([job])
                return
            outcomes = [fault] * len(jobs)
        for job, outcome in zip(jobs, outcomes, strict=True):
            if isinstance(outcome, Exception):
                job.outcome.set_exception(outcome)
            else:
                job.outcome.set_result(outcome)

    def _attempt(self, job: _Job) -> object:
        """A refusal undoes its own command, and no other."""
        self._books.now = clock.now()
        try:
            with self._books.all_or_nothing():
                return job.work(self._books)
        except LedgerError as refusal:
            return refusal


class Readers:
    """Each is opened when it is first needed. The last one used is lent first, as it is warm."""

    def __init__(self, location: Location, size: int = READERS) -> None:
        self._location, self._opened = location, list[Books]()
        self._idle = LifoQueue[Books | None]()
        for _ in range(size):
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


class LogWatch:
    def __init__(self, db: Database) -> None:
        self._db, self._lock = db, threading.Lock()
        with db.reading():
            self._head = log.head(db)
        self._all_changed, self._changed = self._head.position, dict[str, int]()
        self._waiting: dict[Callable[[], None], tuple[int, str | None]] = {}
        self._nudged, self.closed = threading.Event(), False
        self._thread = threading.Thread(target=self._follow, name="reddog watch", daemon=True)
        self._thread.start()

    def position(self, table: str | None = None) -> int:
        """A number that rises when the log grows or, for a table, when its play may change."""
        if table is None:
            return self._head.position
        return max(self._all_changed, self._changed.get(id_key(table), 0))

    async def past(self, position: int, *, table: str | None = None, timeout: float) -> int:
        """Give `position(table)` once it is above this one, the time is up or the watch closes."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop may have closed.
                loop.call_soon_threadsafe(woken.set)

        with self._lock:
            self._waiting[wake] = position, table
        try:
            if self.position(table) <= position and not self.closed:
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), timeout)
        finally:
            with self._lock:
                del self._waiting[wake]
        return self.position(table)

    def nudge(self) -> None:
        """With nobody waiting, the next look is soon enough."""
        if self._waiting:
            self._nudged.set()

    def close(self) -> None:
        """End every wait. It is safe to call again."""
        self.closed = True
        self._nudged.set()
        self._thread.join()

    def _follow(self) -> None:
        while not self.closed:
            pause = INTERVAL
            try:
                self._look()
            except LedgerError:
                pause = 1.0  # The database is away, and whoever reads it is told so.
            self._wake()
            self._nudged.wait(pause)
            self._nudged.clear()
        self._wake()
        self._db.close()

    def _look(self) -> None:
        with self._db.reading():
            head, grown = log.since(self._db, self._head) or (log.head(self._db), {streams.HOUSE})
        for stream in grown:
            kind, _, name = stream.partition("/")
            if kind in _OF_EVERY_TABLE:
                self._all_changed = head.position
            elif kind == "hand" or kind in _OF_ONE_TABLE:
                self._changed[id_key(table_of(name) if kind == "hand" else name)] = head.position
        self._head = head

    def _wake(self) -> None:
        with self._lock:
            for wake, (position, table) in self._waiting.items():
                if self.closed or self.position(table) > position:
                    wake()
