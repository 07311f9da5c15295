"""A writer that hangs with the lock does not stop the floor for long."""

import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from reddog_ledger.store import postgres, side_tables
from reddog_ledger.store.engines import open_database
from tests.postgres.server import sql
from tests.support import balances, dollars, refused

IDLE_TIMEOUT = 1.0
HOLDER = f"""
import sys
from reddog_ledger.store import engines, side_tables
from reddog_ledger.store import postgres

postgres.IDLE_TIMEOUT = {IDLE_TIMEOUT}
db = engines.open_database(sys.argv[1])
with db.writing():
    print("holding", flush=True)
    while True:
        {{}}
"""
IMPORTING = "db.run(side_tables.NAMES.put(), [('player', 'ann', 'x' * 500)] * 50)"
READING = "db.rows('SELECT repeat(?, 40000000) FROM pg_sleep(0.5)', ['x'])"


@contextmanager
def holder(location, doing):
    command = [sys.executable, "-c", HOLDER.format(doing), location]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"holding\n"
            time.sleep(0.2)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("doing", "fate"),
    [
        pytest.param(IMPORTING, signal.SIGKILL, id="killed"),
        pytest.param(IMPORTING, signal.SIGSTOP, id="frozen while writing"),
        pytest.param(READING, signal.SIGSTOP, id="frozen while being sent rows"),
    ],
)
def test_a_writer_that_dies_or_freezes_with_the_lock_does_not_stop_the_floor(
    ledger, location, doing, fate
):
    with holder(location, doing) as process:
        process.send_signal(fate)
        ledger.buy_in("ann", dollars(5))
    assert balances(ledger)["ann"] == 1_005
    assert sql(location, "SELECT * FROM names") == []


@pytest.fixture
def db(ledger, location, monkeypatch):
    monkeypatch.setattr(postgres, "IDLE_TIMEOUT", IDLE_TIMEOUT)
    with closing(open_database(location)) as db:
        yield db


def name_ann(db, meanwhile):
    with db.writing():
        side_tables.store_name(db, "player", "ann", "Ann")
        meanwhile()


def test_a_writer_that_is_blocked_loses_the_lock_and_its_write(db, ledger, location):
    with refused("connection_lost"):
        name_ann(db, lambda: ledger.buy_in("ann", dollars(5)))
    assert balances(ledger)["ann"] == 1_005
    assert sql(location, "SELECT * FROM names") == []


def test_a_long_job_keeps_the_lock_while_it_sends_a_statement_now_and_then(db, location):
    def work():
        for _ in range(8):
            time.sleep(IDLE_TIMEOUT / 5)
            side_tables.name_of(db, "player", "ann")

    name_ann(db, work)
    assert sql(location, "SELECT name FROM names") == [("Ann",)]
