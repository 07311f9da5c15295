"""One writer at a time, by a lock that the server takes back from a terminal that has hung.

The lock is on the one row of a table of its own, as only a role that may change a row can lock it.
Any role that can connect can hold an advisory lock, and any that can name a table can hold a weak
lock on it, because PREPARE locks a table without checking privileges.

Version 1.0 locks that whole table in EXCLUSIVE mode, which cannot be held beside a lock on its row.
So the two versions take turns.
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
"""Its column keeps the name that version 1.0 gave it."""

SILENCE = 5.0
"""Seconds without a word that end the holder's session. Those in the queue wait longer."""
_MOST_BEATS = 60
_SOME_WORK = 0.003
"""Seconds of processor time between two beats. A process that only waits uses less."""

# The first writer makes the row. The others lock it and leave it unchanged.
_TAKE = (
    "INSERT INTO write_lock VALUES (1)"
    " ON CONFLICT (never_filled) DO UPDATE SET never_filled = 1 WHERE false"
)
_THIS_TRANSACTION = "SELECT pg_current_xact_id()"

READ = ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",)
# A table that a rebuild swaps in would look half built to an older snapshot. So each reader takes
# this lock before its snapshot. It holds up no writer, and only a swap waits for it.
READ_BETWEEN_SWAPS = (*READ, "LOCK TABLE events IN ACCESS SHARE MODE")
SHUT_OUT_READERS = "LOCK TABLE events IN ACCESS EXCLUSIVE MODE"
BRIEFLY = "lock_timeout = '200ms'"
"""For a statement that waits for readers to finish, since the floor queues behind it meanwhile."""

# There is no table to lock yet, and two at once must not both find the schema empty.
BEGIN_FOUNDING = (
    "BEGIN ISOLATION LEVEL READ COMMITTED",
    "SELECT pg_advisory_xact_lock(hashtext('reddog init'))",
    _THIS_TRANSACTION,
)


def begin() -> tuple[str, ...]:
    """The statements that start a transaction, queue for the lock and give its number.

    Locking a row writes to the write-ahead log. So even a transaction that changes nothing, such as
    a repeat of a ref, commits only when a synchronous standby has all that came before it.
    """
    return (
        "BEGIN ISOLATION LEVEL READ COMMITTED",
        f"SET LOCAL idle_in_transaction_session_timeout = '{SILENCE}s'",
        # A holder that stops while it is being sent rows does not count as idle.
        f"SET LOCAL tcp_user_timeout = '{SILENCE}s'",
        # The wait for a row is several waits, and `lock_timeout` would start again for each.
        f"SET LOCAL statement_timeout = '{lock.PATIENCE}s'",
        _TAKE,
        "SET LOCAL statement_timeout TO DEFAULT",
        _THIS_TRANSACTION,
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
