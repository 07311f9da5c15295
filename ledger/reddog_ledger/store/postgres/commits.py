"""Committing so that an answer means that the write will outlive a failover.

A commit that waits for a synchronous standby is already made on the primary. If that wait is
cancelled, the server reports success with only a warning. No setting of the server limits the wait.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psycopg

from reddog_ledger.store.postgres import faults, lock
from reddog_ledger.store.postgres.connection import Connection
from reddog_ledger.store.postgres.exchange import Overdue
from reddog_ledger.store.postgres.session import Session, tries
from reddog_schemas.errors import Unusable

PATIENCE = 8.0
"""The seconds that a commit may take, after which its outcome is unknown."""

_HAS_STANDBY = (
    "SELECT current_setting('synchronous_standby_names') <> '' AND NOT pg_is_in_recovery()"
)
# Only a commit that wrote to the write-ahead log waits for the standby. Any role may write this.
_EMPTY_WRITE = "SELECT pg_logical_emit_message(true, 'reddog', CAST('' AS text))"
# The number alone will not do: after a crash or a failover, it can be given out again.
_LANDED = (
    "SELECT CASE WHEN id < pg_snapshot_xmax(pg_current_snapshot())"
    " THEN pg_xact_status(id) = 'committed' END"
    " FROM events, CAST(? AS xid8) AS id WHERE position = ? AND hash = ?"
)


class Trace(NamedTuple):
    """What a commit can be found by: its transaction, and the last record in the log."""

    transaction: str
    position: int
    hash: bytes


def commit(session: Session, trace: Trace | None = None) -> None:
    """Send what is queued and commit it. With a trace, a lost answer is looked into."""
    try:
        _commit_in_time(session, cancel=False)
    except psycopg.Error:
        if not session.connection.broken:
            raise
        if trace is None:
            raise faults.outcome_unknown(session.name) from None
        if not _landed(session, trace):
            raise faults.lost(session.name) from None


def await_standby(session: Session) -> None:
    """Return once the synchronous standby, if there is one, has every commit made so far."""
    with session.transaction(["BEGIN", _HAS_STANDBY]) as has_standby:
        if has_standby == [(True,)]:
            session.queue(_EMPTY_WRITE)
            _commit_in_time(session, cancel=True)


def _landed(session: Session, trace: Trace) -> bool:
    """Whether a commit whose answer was lost was made. The lock waits for it to end."""
    for _ in tries():
        try:
            with session.transaction(lock.begin()):
                landed = session.send(session.bound(_LANDED, trace)) == [(True,)]
            break
        except Unusable as error:
            if error.code != "connection_lost":
                raise faults.outcome_unknown(session.name) from None
    else:
        raise faults.outcome_unknown(session.name)
    if landed:
        try:
            await_standby(session)
        except Unusable:
            raise faults.unconfirmed(session.name) from None
    return landed


def _commit_in_time(session: Session, *, cancel: bool) -> None:
    """A write that runs out of time is not cancelled. It is left waiting on the server, where it
    keeps the write lock and no reader sees it, until the standby has it."""
    with _warnings(session.connection) as warnings:
        try:
            session.send("COMMIT", patience=PATIENCE)
        except Overdue:
            if cancel:
                with suppress(psycopg.Error):
                    session.connection.cancel_safe(timeout=2)
            session.connection.pgconn.finish()
            raise faults.unconfirmed(session.name) from None
        if warnings:
            raise faults.unconfirmed(session.name)


@contextmanager
def _warnings(connection: Connection) -> Iterator[list[object]]:
    """Any warning counts, as its words depend on the server's language."""
    heard: list[object] = []
    connection.add_notice_handler(hear := heard.append)
    try:
        yield heard
    finally:
        connection.remove_notice_handler(hear)
