"""The server's one writer. It runs the commands that are waiting, and commits them together."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar, cast

from reddog_ledger import clock
from reddog_ledger.books.books import Books
from reddog_ledger.context import AuditNeeded
from reddog_ledger.errors import LedgerError, Unusable
from reddog_ledger.serving.batch import BatchedBooks
from reddog_ledger.sign_in import Session
from reddog_ledger.store.database import Database

T = TypeVar("T")

MOST_IN_A_BATCH = 60
"""The first command of a batch waits for all the rest."""


class _Job(NamedTuple):
    work: Callable[[Books], Any]
    ref: str | None
    tell: Callable[[object], object]
    """It is given what the work gave or raised."""


class Writer:
    def __init__(self, db: Database, committed: Callable[[], None]) -> None:
        self._books, self._committed = BatchedBooks(db), committed
        self._session = Session(self._books)
        self._waiting = SimpleQueue[_Job | None]()
        self._closing, self._closed = threading.Lock(), False
        self._thread = threading.Thread(target=self._serve, name="reddog writer", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[Books], T]) -> T:
        """Give the answer or the refusal once it is durable. The work must be safe to repeat."""
        outcome = SimpleQueue[object]()
        self._submit(_Job(work, None, outcome.put))
        return cast(T, _unless_raised(outcome.get()))

    async def run_async(self, work: Callable[[Books], T], ref: str) -> T:
        """Like `run`, with no thread held meanwhile. The work will look up `ref`."""
        loop = asyncio.get_running_loop()
        outcome = loop.create_future()

        def settle(told: object) -> None:
            if not outcome.cancelled():
                outcome.set_result(told)

        def tell(told: object) -> None:
            with suppress(RuntimeError):  # The loop may have closed.
                loop.call_soon_threadsafe(settle, told)

        self._submit(_Job(work, ref, tell))
        return cast(T, _unless_raised(await outcome))

    def close(self) -> None:
        """Finish the commands that are waiting."""
        with self._closing:
            self._closed = True
            self._waiting.put(None)
        self._thread.join()
        self._books.db.close()

    def _submit(self, job: _Job) -> None:
        with self._closing:
            if self._closed:
                raise Unusable("server_away", "The server is stopping.", "Nothing was written.")
            self._waiting.put(job)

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
        books, is_a_commands_fault = self._books, False
        try:
            self._session.log_wrong_pins()
            with books.writing():
                is_a_commands_fault = True
                books.batch.look_up([job.ref for job in jobs if job.ref])
                outcomes = [self._attempt(job) for job in jobs]
                books.batch.store_all()
                is_a_commands_fault = False
        except Exception as fault:
            if is_a_commands_fault and len(jobs) > 1:
                # One command must not fail the others, so each now gets a transaction of its own.
                for job in jobs:
                    self._commit([job])
                return
            outcomes = [fault] * len(jobs)
        for job, outcome in zip(jobs, outcomes, strict=True):
            job.tell(outcome)

    def _attempt(self, job: _Job) -> object:
        """Nearly every refusal comes before any change. One that comes after ends the batch."""
        books = self._books
        head, changes, books.now = books.head, books.batch.changes, clock.now()
        try:
            return job.work(books)
        except (LedgerError, AuditNeeded) as refusal:
            if books.batch.changes != changes:
                raise
            books.forget_unstored()
            books.head = head
            return refusal


def _unless_raised(outcome: object) -> object:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
