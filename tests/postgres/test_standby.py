"""A primary with one synchronous standby, both real."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import lock, postgres_connection
from tests.postgres.server import programs, running_server, running_standby, sql, wait_for
from tests.support import MANAGER, balances, dollars, play, refused, require

WAITING = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
IN_STEP = "SELECT pid FROM pg_stat_replication WHERE sync_state = 'sync'"
LAX = "?options=-csynchronous_commit%3D{}%20-cclient_min_messages%3Derror"


@pytest.fixture(scope="module")
def server():
    require(programs(), "a PostgreSQL server")
    with running_server() as primary:
        yield primary


@pytest.fixture(scope="module")
def standby(server):
    with running_standby(server) as standby:
        synchronous = "ALTER SYSTEM SET synchronous_standby_names = '*'"
        sql(server.url(), synchronous, "SELECT pg_reload_conf()")
        wait_for(server.url(), IN_STEP)
        yield standby


@pytest.fixture
def away(server, standby, monkeypatch):
    """Inside it the standby is down, and reddog's waits are short."""

    @contextmanager
    def away():
        standby.process.send_signal(signal.SIGINT)
        standby.process.wait()
        try:
            with monkeypatch.context() as patch:
                patch.setattr(lock, "PATIENCE", 0.3)
                patch.setattr(postgres_connection, "TIMEOUT", 1.0)
                yield patch
        finally:
            standby.start()
            wait_for(server.url(), IN_STEP)

    return away


def unknown():
    return refused("connection_lost", "(?s)unknown.*same --ref")


def interrupt(server, patch, function, action):
    """An administrator ends the action's wait, which leaves it committed on the primary alone."""
    with patch.context() as longer, ThreadPoolExecutor() as pool:
        longer.setattr(lock, "PATIENCE", 1.5)
        longer.setattr(postgres_connection, "TIMEOUT", 5.0)
        ending = f"SELECT {function}(pid) FROM ({WAITING}) AS waiting"
        ended = pool.submit(wait_for, server.url(), ending)
        with unknown():
            action()
        assert ended.result() == [(True,)]


def test_a_write_is_neither_answered_nor_shown_until_the_standby_has_it(away, ledger, reddog):
    with away():
        for _ in range(2):
            assert reddog.refusal("buy-in ann 5 --ref slip-1") == (4, "connection_lost")
        with unknown():
            ledger.checkpoint()
        assert balances(ledger)["ann"] == 1_000
    reddog("buy-in ann 5 --ref slip-1")
    assert balances(ledger)["ann"] == 1_005
    assert ledger.audit().ok


@pytest.mark.parametrize("setting", ["local", "off"])
def test_no_setting_of_the_role_skips_the_standby(away, ledger, location, setting):
    with Ledger.open(location + LAX.format(setting), **MANAGER) as cage, away(), unknown():
        cage.buy_in("ann", dollars(5))


@pytest.mark.parametrize("function", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_commit_on_the_primary_alone_is_not_answered(away, ledger, location, server, function):
    with Ledger.open(location + LAX.format("on"), **MANAGER) as cage:

        def buy_in():
            return cage.buy_in("ann", dollars(5), ref="slip-1")

        with away() as patch:
            interrupt(server, patch, function, buy_in)
            assert balances(ledger)["ann"] == 1_005
            with unknown():
                buy_in()
        assert buy_in().balance == dollars(1_005)


def test_nothing_that_rests_on_an_unconfirmed_record_is_answered(away, ledger, auditor, server):
    play(ledger, "5h 9c 7d", {"ann": 25})
    with away() as patch, Ledger.open(auditor) as office:
        interrupt(server, patch, "pg_cancel_backend", lambda: ledger.add_player("cy"))
        with unknown():
            ledger.add_player("cy")
        interrupt(server, patch, "pg_cancel_backend", ledger.checkpoint)
        with unknown():
            office.evidence("T1-1")
        assert sql(server.url(), WAITING) == []
        with unknown():
            ledger.checkpoint()


def test_a_promoted_standby_has_all_that_was_answered():
    require(programs(), "a PostgreSQL server")
    with running_server() as primary, running_standby(primary) as standby:
        synchronous = "ALTER SYSTEM SET synchronous_standby_names = '*'"
        sql(primary.url(), synchronous, "SELECT pg_reload_conf()")
        wait_for(primary.url(), IN_STEP)
        both = f"{primary.port},127.0.0.1:{standby.port}"
        url = primary.url("reddog", "owner", port=both) + "?target_session_attrs=read-write"
        with Ledger.create(url) as cage:
            cage.add_player("ann")
            cage.buy_in("ann", dollars(100), ref="slip-1")
            standby.stop()
            with pytest.MonkeyPatch.context() as patch, unknown():
                patch.setattr(lock, "PATIENCE", 0.3)
                patch.setattr(postgres_connection, "TIMEOUT", 1.0)
                cage.buy_in("ann", dollars(5), ref="slip-2")
            primary.stop()
            standby.start()
            sql(standby.url(), "SELECT pg_promote()")
            assert balances(cage) == {"ann": 100}
            for slip, amount in ("slip-1", 100), ("slip-2", 5):
                cage.buy_in("ann", dollars(amount), ref=slip)
            assert balances(cage) == {"ann": 105}
            assert cage.audit().ok
