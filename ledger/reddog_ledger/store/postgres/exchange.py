"""One message to the server, and its results.

psycopg's cursor has no time limit, and prepares to read the rows of every statement in a message.
"""

import select
import time
from collections.abc import Iterator

from psycopg import errors
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGconn, PGresult

from reddog_ledger.store.postgres.connection import Connection


class Overdue(Exception):
    """No answer came in time. The connection is of no more use."""


def exchange(connection: Connection, message: str, patience: float | None) -> list[PGresult]:
    """A result for each statement. It raises the server's error as psycopg would."""
    deadline = None if patience is None else _now() + patience
    results: list[PGresult] = []
    with connection.lock:
        try:
            for result in _converse(connection.pgconn, message.encode(), deadline):
                results.append(result)
        except errors.OperationalError:
            _raise_any_error(results)  # A server that hangs up may first have said why.
            raise
        except Overdue:
            raise
        except BaseException:
            # After Ctrl-C the server may be in mid-statement, and hanging up rolls that back.
            connection.pgconn.finish()
            raise
    _raise_any_error(results)
    return results


def _raise_any_error(results: list[PGresult]) -> None:
    for result in results:
        if result.status == ExecStatus.FATAL_ERROR:
            raise errors.error_from_result(result)


def _converse(line: PGconn, message: bytes, deadline: float | None) -> Iterator[PGresult]:
    line.send_query(message)
    while line.flush():
        _take_in(line, select.POLLIN | select.POLLOUT, deadline)
    while True:
        while line.is_busy():
            _take_in(line, select.POLLIN, deadline)
        if (result := line.get_result()) is None:
            return
        yield result


def _take_in(line: PGconn, events: int, deadline: float | None) -> None:
    waiting = select.poll()
    waiting.register(line.socket, events)
    if not waiting.poll(None if deadline is None else 1000 * max(0, deadline - _now())):
        raise Overdue
    line.consume_input()


def _now() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC)
