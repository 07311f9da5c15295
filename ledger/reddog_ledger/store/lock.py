"""Taking turns: threads on one connection, and writers on one SQLite file."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import locket

from reddog_ledger.store.disk import open_beside
from reddog_schemas.errors import Unusable

PATIENCE = 8.0
"""Seconds that a writer waits its turn."""
LOCK, TURNSTILE = ".lock", ".queue"
"""The endings of the two lock files beside a ledger."""

_QUICK_POLL, _SLOW_POLL = 0.001, 0.025
"""Seconds between tries: for the writer that is next, and for those behind it."""


class ConnectionLock:
    """Keeps a connection to one transaction at a time, and to the process that opened it."""

    def __init__(self) -> None:
        self.thread_lock, self.is_held = threading.RLock(), False
        self._process = os.getpid()

    @property
    def is_inherited(self) -> bool:
        return self._process != os.getpid()

    def check_process(self) -> None:
        if self.is_inherited:
            raise forked()

    @contextmanager
    def held(self) -> Iterator[None]:
        self.check_process()
        with self.thread_lock:
            if self.is_held:
                cause = "The ledger was called from inside one of its own transactions."
                raise Unusable("ledger_busy", cause, "In a progress callback, use another Ledger.")
            try:
                self.is_held = True
                yield
            finally:
                self.is_held = False


class WriteLock:
    """One writer at a time, by an OS lock that ends with its process.

    SQLite's own locking is not enough. Before 3.51.3 it can lose a commit when two connections
    write or checkpoint at the same instant, and its busy handler lets one writer starve the rest.

    Waiters poll, so whoever has just let go could take the lock again before any of them wakes. To
    prevent that, a writer holds a second lock, the turnstile, for as long as it waits.
    """

    def __init__(self, ledger: Path) -> None:
        for ending in LOCK, TURNSTILE:
            open_beside(ledger, ending).close()
        self._turnstile = locket.lock_file(
            f"{ledger}{TURNSTILE}", timeout=PATIENCE / 4, retry_period=_SLOW_POLL
        )
        self._in_turn = locket.lock_file(
            f"{ledger}{LOCK}", timeout=PATIENCE, retry_period=_QUICK_POLL
        )
        self._out_of_turn = locket.lock_file(
            f"{ledger}{LOCK}", timeout=PATIENCE * 3 / 4, retry_period=_SLOW_POLL
        )

    @contextmanager
    def held(self) -> Iterator[None]:
        process = os.getpid()
        try:
            with self._turnstile:
                lock = _acquired(self._in_turn)
        except locket.LockError:
            # A waiter that is suspended in the turnstile must not keep the others out.
            lock = _acquired(self._out_of_turn)
        try:
            yield
        finally:
            if os.getpid() == process:  # A forked child would release its parent's lock.
                lock.release()


def _acquired(lock: Any) -> Any:
    try:
        lock.acquire()
    except locket.LockError:
        raise busy() from None
    return lock


def busy() -> Unusable:
    return Unusable(
        "ledger_busy",
        f"Another command has held the ledger for {PATIENCE:g} seconds. Nothing was written.",
        "Let an import or rebuild finish, or end the command that is stuck, and try again.",
    )


def forked() -> Unusable:
    return Unusable(
        "forked",
        "This ledger was in use in the process that this one was forked from.",
        "Fork between calls, and open a new Ledger in the child; or use the spawn start method.",
    )
