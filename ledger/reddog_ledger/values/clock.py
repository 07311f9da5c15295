"""The one place where the time is read."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_pretended: ContextVar[datetime | None] = ContextVar("pretended", default=None)


def now() -> datetime:
    return _pretended.get() or datetime.now(UTC)


def is_pretended() -> bool:
    return _pretended.get() is not None


@contextmanager
def pretend(instant: datetime) -> Iterator[None]:
    """For the demo, which plays its days in seconds."""
    token = _pretended.set(instant)
    try:
        yield
    finally:
        _pretended.reset(token)


def monotonic() -> float:
    """Seconds, for a deadline."""
    return time.clock_gettime(time.CLOCK_MONOTONIC)
