from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from reddog_ledger import Ledger

NOW = datetime(2026, 3, 20, 12, tzinfo=ZoneInfo("America/Chicago"))


@pytest.fixture
def location(path):
    """Reading a sheet is the same on any engine, so one will do."""
    return str(path)


@pytest.fixture
def create():
    """Every ledger in these tests is made by this function."""
    return partial(Ledger.create, timezone="America/Chicago", by="pit")


@pytest.fixture
def empty(create, location):
    with create(location) as ledger:
        yield ledger


@pytest.fixture
def house(clock, empty):
    """On 20 March 2026 in Chicago, with the players p1, p2 and 007 and the physical table T1."""
    for player in ("p1", "p2", "007"):
        empty.add_player(player)
    empty.open_table("T1", cards="physical")
    clock.move_to(NOW)
    empty.confirm_clock()
    return empty


@pytest.fixture
def ledger(empty):
    """With the players ann and bo."""
    for player in ("ann", "bo"):
        empty.add_player(player)
    return empty
