"""The server's one writer. It runs the commands that are waiting, and commits them together."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from reddog_ledger.books.books import Books
from reddog_ledger.context import AuditNeeded
from reddog_ledger.errors import LedgerError, Unusable

T = TypeVar("T")

MOST_IN_A_BATCH = 60
"""PostgreSQL slows every reader while a transaction has more than 64 savepoints."""


class _Job(NamedTuple):
    work: Callable[[Books], Any]
    answer: Future[Any]


class Writer:
    def __init__(self, books: Books, committed: Callable[[], None]) -> None:
        self._books, self._committed = books, committed
        self._waiting = SimpleQueue[_Job | None]()
        self._closing, self._closed = threading.Lock(), False
        self._thread = threading.Thread(target=self._serve, name="reddog writer", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[Books], T]) -> T:
        """Give the answer or the refusal once it is durable. The work must be safe to repeat."""
        answer = Future[T]()
        with self._closing:
            if self._closed:
                raise Unusable("server_away", "The server is stopping.", "Nothing was written.")
            self._waiting.put(_Job(work, answer))
        return answer.result()

    def close(self) -> None:
        """Finish the commands that are waiting."""
        with self._closing:
            self._closed = True
            self._waiting.put(None)
        self._thread.join()
        self._books.db.close()

    def _serve(self) -> None:
        while first := self._waiting.get():
            batch = [first]
            while len(batch) < MOST_IN_A_BATCH and (job := self._next()):
                batch.append(job)
            self._commit(batch)
            self._committed()

    def _next(self) -> _Job | None:
        try:
            if (job := self._waiting.get_nowait()) is None:
                self._waiting.put(None)
        except Empty:
            return None
        return job

    def _commit(self, batch: list[_Job]) -> None:
        begun = False
        try:
            with self._books.db.writing():
                begun = True
                outcomes = [self._attempt(job) for job in batch]
                begun = False
        except Exception as fault:
            # One command's fault must not fail the others, so each then gets a transaction.
            is_one_commands = begun and len(batch) > 1
            for job in batch:
                self._commit([job]) if is_one_commands else job.answer.set_exception(fault)
            return
        for job, (answer, refusal) in zip(batch, outcomes, strict=True):
            job.answer.set_exception(refusal) if refusal else job.answer.set_result(answer)

    def _attempt(self, job: _Job) -> tuple[Any, Exception | None]:
        try:
            with self._books.db.savepoint():
                # This drops the state that a rollback has left without its records.
                return job.work(self._books.refresh()), None
        except (LedgerError, AuditNeeded) as refusal:
            return None, refusal
