"""Who can hold up the floor."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import lock
from reddog_ledger.store.engines import open_database
from tests.postgres.server import sql, wait_for
from tests.support import MANAGER, balances, dollars, play, refused

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
QUEUED = "SELECT pid FROM pg_locks WHERE NOT granted"


@pytest.fixture
def impatient(ledger, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE", 0.5)


@pytest.mark.parametrize(
    "statement",
    [
        "PREPARE hold_{0} AS DELETE FROM {0}",
        "PREPARE hold_{0} AS SELECT FROM {0} FOR UPDATE",
        "SELECT FROM {0} FOR SHARE",
        "LOCK TABLE {0} IN ACCESS SHARE MODE",
        "LOCK TABLE {0} IN EXCLUSIVE MODE",
        "SELECT pg_advisory_lock(hashtext('reddog init')), pg_advisory_lock(hashtext('{0}'))",
    ],
)
def test_no_lock_that_an_auditor_can_hold_stops_the_floor(ledger, auditor, impatient, statement):
    with psycopg.connect(auditor) as office:
        for (table,) in office.execute(TABLES).fetchall():
            with suppress(psycopg.errors.InsufficientPrivilege), office.transaction():
                office.execute(statement.format(table))
        ledger.add_player("cy", name="Cyrano Quill")
        play(ledger, "5h 9c 7d", {"ann": 25})
        ledger.checkpoint()
    assert balances(ledger)["ann"] == 1_050


@pytest.mark.parametrize("first_write", [True, False])
def test_writers_take_turns_whether_or_not_the_row_is_there_yet(
    ledger, server_role, impatient, first_write
):
    if first_write:
        sql(server_role, "DELETE FROM write_lock")
    with closing(open_database(server_role)) as db, db.writing(), refused("ledger_busy"):
        ledger.buy_in("ann", dollars(5))


def test_a_writer_in_the_queue_does_not_hold_up_a_swap(ledger, location, server_role):
    with closing(open_database(location)) as db, ThreadPoolExecutor() as pool, db.writing():
        db.rows("SELECT reddog_make_spares()")
        pool.submit(sql, server_role, "SELECT FROM write_lock FOR UPDATE")
        wait_for(location, QUEUED)
        db.rows("SELECT reddog_swap_spares()")
        assert db.rows("SELECT to_regclass('spare_balances')") == [(None,)]


@pytest.mark.parametrize(
    "job",
    [Ledger.rebuild, lambda ledger: ledger.forget_player("bo")],
    ids=["rebuild", "forget"],
)
def test_the_floor_plays_on_while_a_job_waits_for_a_long_read(ledger, location, auditor, job):
    def run():
        with Ledger.open(location, **MANAGER) as office:
            job(office)

    with ThreadPoolExecutor() as pool, psycopg.connect(auditor) as reader:
        reader.execute("LOCK TABLE events, names, balances IN ACCESS SHARE MODE")
        running = pool.submit(run)
        wait_for(location, QUEUED)
        # The server ends any statement of this Ledger's that is held up for long.
        with Ledger.open(f"{location}?options=-cstatement_timeout%3D700", **MANAGER) as table:
            for number in range(5):
                table.add_player(f"p{number}", name="Someone")
                time.sleep(0.1)
        assert not running.done()
    running.result()
    assert ledger.audit().ok
