"""One writer at a time, by a lock that the server takes back from a terminal that has hung.

The lock is on an empty table of its own. Locking the log would take the right to update it, and an
advisory lock could be held by anyone who can connect, an auditor included.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from reddog_ledger.store import lock
from reddog_ledger.store.database import Table
from reddog_ledger.store.postgres.session import Session

WRITE_LOCK = Table("write_lock", {"never_filled": int}, {})

SILENCE = 5.0
"""Seconds without a word that end the holder's session. Those in the queue wait longer."""
_MOST_BEATS = 60
_SOME_WORK = 0.003
"""Seconds of processor time between two beats. A process that only waits uses less."""


READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# A table that a rebuild swaps in would look half built to an older snapshot. So each reader takes
# this lock before its snapshot. It holds up no writer, and only a swap waits for it.
READ_BETWEEN_SWAPS = f"{READ}; LOCK TABLE {WRITE_LOCK.name} IN ACCESS SHARE MODE"
SHUT_OUT_READERS = f"LOCK TABLE {WRITE_LOCK.name} IN ACCESS EXCLUSIVE MODE"


def begin() -> str:
    """The SQL that starts a transaction and queues for the lock."""
    return (
        "BEGIN ISOLATION LEVEL READ COMMITTED;"
        f" SET LOCAL lock_timeout = '{lock.PATIENCE}s';"
        f" SET LOCAL idle_in_transaction_session_timeout = '{SILENCE}s';"
        # A holder that stops while it is being sent rows does not count as idle.
        f" SET LOCAL tcp_user_timeout = '{SILENCE}s';"
        f" LOCK TABLE {WRITE_LOCK.name} IN EXCLUSIVE MODE"
    )


@contextmanager
def heartbeat(session: Session) -> Iterator[None]:
    """Speak for a holder that is computing between statements, as an import does, but not for one
    that is blocked, nor for ever for one that spins."""
    finished = threading.Event()

    def beat() -> None:
        worked, sent, beats = time.process_time(), session.messages, 0
        while not finished.wait(SILENCE / 5):
            beats = beats + 1 if session.messages == sent else 0
            if time.process_time() - worked > _SOME_WORK and beats < _MOST_BEATS:
                # The holder meets any fault for itself, at its next statement.
                with suppress(psycopg.Error):
                    session.connection.execute("")
            worked, sent = time.process_time(), session.messages

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
