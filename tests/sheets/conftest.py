from contextlib import contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

NOW = datetime(2026, 3, 20, 12, tzinfo=ZoneInfo("America/Chicago"))


@pytest.fixture
def location(path):
    """Reading a sheet is the same on any engine, so one will do."""
    return str(path)


@pytest.fixture
def house(clock, empty):
    """On 20 March 2026 in Chicago, with the players p1, p2 and 007 and the physical table T1."""
    for player in ("p1", "p2", "007"):
        empty.add_player(player)
    empty.open_table("T1", cards="physical")
    clock.move_to(NOW)
    return empty


@pytest.fixture
def at_time(clock):
    """For what was entered live, at a local time before the import."""

    @contextmanager
    def at_time(wall):
        clock.move_to(wall.replace(tzinfo=NOW.tzinfo))
        yield
        clock.move_to(NOW)

    return at_time
