"""The server's one writer. It runs the commands that are waiting, and commits them together."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from reddog_ledger import clock
from reddog_ledger.books.books import Books
from reddog_ledger.store.database import Database
from reddog_schemas.errors import LedgerError, Unusable

T = TypeVar("T")

MOST_IN_A_BATCH = 60
"""The first command of a batch waits for all the rest."""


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
