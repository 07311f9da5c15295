"""PostgreSQL's processes are stopped, while its machine still holds the connections open."""

import os
import signal
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import log, postgres_connection, postgres_schema, side_tables
from reddog_ledger.store.engines import open_database
from tests.postgres.server import sql
from tests.support import balances, dollars, refused

TIMEOUT = 0.5


@pytest.fixture
def db(ledger, location, monkeypatch):
    with closing(open_database(location)) as db:
        monkeypatch.setattr(postgres_connection, "TIMEOUT", TIMEOUT)
        yield db


@pytest.fixture
def giving_up(db, server):
    """Gives a function that freezes the server. The block must then fail soon, as described."""
    sessions = "SELECT pid FROM pg_stat_activity WHERE application_name = 'reddog'"
    pids = [server.process.pid, *(pid for (pid,) in sql(server.url(), sessions))]

    @contextmanager
    def giving_up(code, words):
        def freeze():
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
                thaw.callback(os.kill, pid, signal.SIGCONT)

        began = time.monotonic()
        with ExitStack() as thaw, refused(code, words):
            yield freeze
        assert time.monotonic() - began < 4

    return giving_up


def test_connecting_gives_up(giving_up, location):
    with giving_up("no_server", "timeout") as freeze:
        freeze()
        Ledger.open(f"{location}?connect_timeout=2")


@pytest.mark.parametrize("act", [Ledger.bankrolls, Ledger.checkpoint], ids=["read", "write"])
def test_beginning_gives_up_and_play_goes_on_after_the_thaw(giving_up, ledger, act):
    with giving_up("connection_lost", "Nothing was written") as freeze:
        freeze()
        act(ledger)
    assert ledger.buy_in("ann", dollars(5)).balance == dollars(1_005)


def test_a_statement_of_a_write_gives_up(giving_up, db, ledger):
    with giving_up("connection_lost", "Nothing was written") as freeze, db.writing():
        freeze()
        side_tables.store_name(db, "player", "ann", "Ann")
    assert ledger.bankroll("ann").name is None


def test_a_commit_gives_up_with_an_unknown_outcome(giving_up, db):
    with giving_up("connection_lost", "unknown") as freeze, db.writing():
        side_tables.store_name(db, "player", "ann", "Ann")
        freeze()


def test_a_read_that_has_its_rows_ends_all_the_same(db):
    with ExitStack() as thaw, db.reading():
        [(pid,)], head = db.rows("SELECT pg_backend_pid()"), log.head(db)
        os.kill(pid, signal.SIGSTOP)
        thaw.callback(os.kill, pid, signal.SIGCONT)
    with db.reading():
        assert log.head(db) == head


def test_a_long_query_of_a_read_is_not_cut_short(db):
    with db.reading():
        assert db.rows("SELECT 1 FROM pg_sleep(?)", (2 * TIMEOUT,)) == [(1,)]


def test_indexing_is_not_cut_short(db, ledger, location, monkeypatch):
    slowly = f"SELECT pg_sleep({2 * TIMEOUT}); {postgres_schema.CREATE_REF_INDEX}"
    monkeypatch.setattr(postgres_schema, "CREATE_REF_INDEX", slowly)
    sql(location, "DROP INDEX events_by_ref")
    ledger.rebuild()
    assert (ledger.audit().ok, balances(ledger)["ann"]) == (True, 1_000)
