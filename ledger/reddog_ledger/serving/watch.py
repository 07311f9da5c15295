"""Waiting for the log to grow, whichever process writes to it."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress

from reddog_ledger.game.hand import table_of
from reddog_ledger.rules import streams
from reddog_ledger.store import log
from reddog_ledger.store.database import Database
from reddog_schemas.errors import LedgerError
from reddog_schemas.text import id_key

INTERVAL = 0.025
"""Seconds between two looks at the log. The server's own commits are seen at once."""

_OF_ONE_TABLE = ("table", "seats", "tray")
_OF_EVERY_TABLE = ("terminal", streams.HOUSE)


class LogWatch:
    def __init__(self, db: Database) -> None:
        self._db, self._lock = db, threading.Lock()
        with db.reading():
            self._head = log.head(db)
        self._all_changed, self._changed = self._head.position, dict[str, int]()
        self._waiting: dict[Callable[[], None], tuple[int, str | None]] = {}
        self._nudged, self.closed = threading.Event(), False
        self._thread = threading.Thread(target=self._follow, name="reddog watch", daemon=True)
        self._thread.start()

    def position(self, table: str | None = None) -> int:
        """A number that rises when the log grows or, for a table, when its play may change."""
        if table is None:
            return self._head.position
        return max(self._all_changed, self._changed.get(id_key(table), 0))

    async def past(self, position: int, *, table: str | None = None, timeout: float) -> int:
        """Give `position(table)` once it is above this one, the time is up or the watch closes."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop may have closed.
                loop.call_soon_threadsafe(woken.set)

        with self._lock:
            self._waiting[wake] = position, table
        try:
            if self.position(table) <= position and not self.closed:
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), timeout)
        finally:
            with self._lock:
                del self._waiting[wake]
        return self.position(table)

    def nudge(self) -> None:
        """With nobody waiting, the next look is soon enough."""
        if self._waiting:
            self._nudged.set()

    def close(self) -> None:
        """End every wait. It is safe to call again."""
        self.closed = True
        self._nudged.set()
        self._thread.join()

    def _follow(self) -> None:
        while not self.closed:
            pause = INTERVAL
            try:
                self._look()
            except LedgerError:
                pause = 1.0  # The database is away, and whoever reads it is told so.
            self._wake()
            self._nudged.wait(pause)
            self._nudged.clear()
        self._wake()
        self._db.close()

    def _look(self) -> None:
        with self._db.reading():
            head, grown = log.since(self._db, self._head) or (log.head(self._db), {streams.HOUSE})
        for stream in grown:
            kind, _, name = stream.partition("/")
            if kind in _OF_EVERY_TABLE:
                self._all_changed = head.position
            elif kind == "hand" or kind in _OF_ONE_TABLE:
                self._changed[id_key(table_of(name) if kind == "hand" else name)] = head.position
        self._head = head

    def _wake(self) -> None:
        with self._lock:
            for wake, (position, table) in self._waiting.items():
                if self.closed or self.position(table) > position:
                    wake()
