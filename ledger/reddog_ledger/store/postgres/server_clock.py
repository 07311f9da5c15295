"""The server's clock. It is asked seldom, as a round trip under the lock holds up the floor."""

import time
from datetime import UTC, datetime

from reddog_ledger.store.database import Database

_ASK_EVERY = 10.0


class ServerClock:
    def __init__(self) -> None:
        self._asked_at, self._said = -_ASK_EVERY, 0

    def read(self, db: Database) -> datetime:
        """Between questions it is carried on by the monotonic clock, which nobody sets."""
        now = time.clock_gettime(time.CLOCK_MONOTONIC)
        if now - self._asked_at >= _ASK_EVERY:
            [(self._said,)] = db.rows(
                "SELECT CAST(date_part('epoch', clock_timestamp()) AS bigint)"
            )
            self._asked_at = now
        return datetime.fromtimestamp(round(self._said + now - self._asked_at), UTC)
