"""One writer at a time, in the order of arrival, by OS locks on a file of its own.

SQLite's own locking is not enough. Before 3.51.3 it can lose a commit when two connections write
or checkpoint at the same instant, and its busy handler lets one writer starve the rest.

`flock` keeps writers apart, but whoever has just let go can take it again before a waiter wakes.
So whoever finds it taken, or others waiting, joins a queue: each locks the byte whose offset is its
time of arrival, and waits for the last one locked before that. Locks end with their process.
"""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reddog_ledger import forks
from reddog_ledger.disk import share_like
from reddog_ledger.errors import Unusable
from reddog_ledger.store import byte_locks

PATIENCE = 8.0
"""Seconds that a writer waits its turn."""


@contextmanager
def held(path: Path, ledger: Path) -> Iterator[None]:
    """Hold the lock. A new lock file is opened to whoever may use the ledger."""
    descriptor = acquire(path, ledger)
    try:
        yield
    finally:
        forks.close(descriptor)


def acquire(path: Path, ledger: Path | None = None) -> int:
    """A descriptor that holds the lock until `forks.close`, or its process dies."""
    descriptor = _open(path, ledger)
    try:
        if not _anyone_queues(descriptor) and _try_lock(descriptor):
            return descriptor
        ahead = _join_queue(descriptor)
        if ahead is not None or not _try_lock(descriptor):
            _wait(descriptor, ahead)
            # If our time ran out, the lock may yet be free, behind a waiter that was stopped.
            if not _try_lock(descriptor):
                raise busy()
    except BaseException:
        forks.close(descriptor)
        raise
    return descriptor


def busy() -> Unusable:
    return Unusable(
        "ledger_busy",
        f"Another command has held the ledger for {PATIENCE:g} seconds. Nothing was written.",
        "Let an import or rebuild finish, or end the command that is stuck, and try again.",
    )


def called_back() -> Unusable:
    cause = "The ledger was called from inside one of its own transactions."
    return Unusable("ledger_busy", cause, "In a progress callback, use another Ledger.")


class ConnectionLock:
    """Keeps a connection to one transaction at a time, and to the process that opened it."""

    def __init__(self) -> None:
        self._process, self._threads, self._is_held = os.getpid(), threading.RLock(), False

    @property
    def is_inherited(self) -> bool:
        return self._process != os.getpid()

    def check_process(self) -> None:
        if self.is_inherited:
            raise forks.inherited()

    @contextmanager
    def held(self) -> Iterator[None]:
        self.check_process()
        with self._threads:
            if self._is_held:
                raise called_back()
            try:
                self._is_held = True
                yield
            finally:
                self._is_held = False


def _open(path: Path, ledger: Path | None) -> int:
    try:
        try:
            return forks.open_private(path, os.O_RDWR)
        except FileNotFoundError:
            descriptor = forks.open_private(path, os.O_RDWR | os.O_CREAT)
        if ledger:
            share_like(ledger, path)
        return descriptor
    except PermissionError:
        if not path.exists():
            raise
        # Another account made it. That keeps us out of the queue, but not from the lock.
        return forks.open_private(path, os.O_RDONLY)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _anyone_queues(descriptor: int) -> bool:
    try:
        return byte_locks.held_by_another(descriptor, 0, 0) is not None
    except OSError:
        return False


def _join_queue(descriptor: int) -> int | None:
    """Take a place, and give that of the writer just ahead, if there is one."""
    ahead = None
    arrival = time.clock_gettime_ns(time.CLOCK_MONOTONIC)
    # Whoever came before this and is still here is stuck, and not worth queueing behind.
    start = max(0, arrival - int(PATIENCE * 1e9))
    with suppress(OSError):  # without byte locks there is no queue, and `flock` alone decides
        byte_locks.take(descriptor, arrival)
        while start < arrival:
            if not (found := byte_locks.held_by_another(descriptor, start, arrival - start)):
                break
            ahead, length = found
            start = ahead + (length or arrival)
    return ahead


def _wait(descriptor: int, ahead: int | None) -> None:
    # A blocking lock cannot time out, so a thread waits on a duplicate. If we give up, the
    # duplicate is the last one open, and closing it passes the turn straight on.
    duplicate, done = forks.duplicate(descriptor), threading.Event()

    def wait() -> None:
        with suppress(OSError):  # the caller meets it again, where it can be reported
            if ahead is not None:
                byte_locks.take(duplicate, ahead, wait=True)
            fcntl.flock(duplicate, fcntl.LOCK_EX)
        forks.close(duplicate)
        done.set()

    threading.Thread(target=wait, daemon=True).start()
    done.wait(PATIENCE)
