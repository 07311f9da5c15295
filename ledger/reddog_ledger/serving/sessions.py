"""Signed sessions, and the limit on failed sign-ins.

A session is not stored, so it outlives a restart and holds at every server that has the same key.
"""

import hmac
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from reddog_ledger import clock
from reddog_schemas.errors import BadInput, Refused

LIFETIME = timedelta(hours=16)
FAILURES, WINDOW = 10, timedelta(minutes=1)
_GUESSES = ("wrong_pin", "unknown_staff", "staff_locked", "staff_disabled", "no_pin")


class Claim(NamedTuple):
    staff: str
    position: int
    """How many records the log had when the PIN was given."""
    expires: datetime


class Sessions:
    def __init__(self, dealing_key: bytes) -> None:
        # A seed is the HMAC of a nonce of 32 bytes. This label is shorter, so the key is no seed.
        self._key = hmac.digest(dealing_key, b"reddog sessions", "sha256")

    def sealed(self, claim: Claim, place: str) -> str:
        """The session holds only at `place`, which is a terminal's token hash or the browser."""
        said = f"{claim.staff.encode().hex()}.{claim.position}.{int(claim.expires.timestamp())}"
        return f"{said}.{self._seal(said, place)}"

    def opened(self, session: str, place: str) -> Claim:
        said, _, seal = session.rpartition(".")
        if session.isascii() and hmac.compare_digest(seal, self._seal(said, place)):
            staff, position, expires = said.split(".")
            ends = datetime.fromtimestamp(int(expires), UTC)
            if clock.now() < ends:
                return Claim(bytes.fromhex(staff).decode(), int(position), ends)
        raise Refused("pin_required", "This sign-in has ended.", "Sign in again.")

    def _seal(self, said: str, place: str) -> str:
        return hmac.digest(self._key, f"{place} {said}".encode(), "sha256").hex()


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
