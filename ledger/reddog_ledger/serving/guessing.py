"""The limit on failed sign-ins from one place."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from reddog_ledger import clock
from reddog_schemas.errors import BadInput, Refused

FAILURES, WINDOW = 10, timedelta(minutes=1)
_GUESSES = ("wrong_pin", "unknown_staff", "staff_locked", "staff_disabled", "no_pin")


class FailedSignIns:
    """Wrong PINs lock one id. This stops one terminal or address from trying many ids."""

    def __init__(self) -> None:
        self._failures: list[tuple[str, datetime]] = []
        self._lock = threading.Lock()

    def check(self, source: str) -> None:
        with self._lock:
            now = clock.now()
            self._failures = [each for each in self._failures if abs(now - each[1]) < WINDOW]
            if sum(each[0] == source for each in self._failures) >= FAILURES:
                cause = "Too many sign-ins have failed from here."
                raise Refused("too_many_tries", cause, "Wait a minute.")

    @contextmanager
    def counted(self, source: str) -> Iterator[None]:
        self.check(source)
        try:
            yield
        except (Refused, BadInput) as refusal:
            if refusal.code in _GUESSES:
                with self._lock:
                    self._failures.append((source, clock.now()))
            raise
