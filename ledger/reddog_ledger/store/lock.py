"""One writer at a time, by an OS lock on a file of its own.

SQLite's own locking is not enough. Before 3.51.3 it can lose a commit when two connections write
or checkpoint at the same instant, and its busy handler lets one writer starve the rest.
"""

import fcntl
import os
import threading
from pathlib import Path

from reddog_ledger.errors import Unusable

PATIENCE = 8.0
"""Seconds that a writer waits its turn."""


def acquire(path: Path) -> int:
    """A descriptor that holds the lock until it is closed, or its process dies."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        _queue_for(descriptor)
    return descriptor


def busy() -> Unusable:
    return Unusable(
        "ledger_busy",
        f"Another command has held the ledger for {PATIENCE:g} seconds. Nothing was written.",
        "Let an import or rebuild finish, or end the command that is stuck, and try again.",
    )


def _queue_for(descriptor: int) -> None:
    # A blocking flock queues fairly but cannot time out, so a thread waits on a duplicate. If we
    # give up, the duplicate is the last one open, and closing it passes the lock straight on.
    duplicate = os.dup(descriptor)
    granted = threading.Event()

    def wait() -> None:
        try:
            fcntl.flock(duplicate, fcntl.LOCK_EX)
        finally:
            os.close(duplicate)
        granted.set()

    try:
        threading.Thread(target=wait, daemon=True).start()
        if not granted.wait(PATIENCE):
            raise busy()
    except BaseException:
        os.close(descriptor)
        raise
