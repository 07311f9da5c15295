import pytest

from reddog_ledger import Ledger
from tests.postgres.server import sql
from tests.support import MANAGER, balances, dollars, play, refused


@pytest.fixture
def cage(ledger, proxy):
    """A second Ledger, on a line that can be cut."""
    with Ledger.open(proxy.url, **MANAGER) as cage:
        yield cage


@pytest.fixture
def crash(server):
    """Stops the server dead. It runs again by the end of the test."""
    sql(server.url(), "CHECKPOINT")  # or it would replay all the tests before this one
    yield server.stop
    if server.process.poll() is not None:
        server.start()


def test_a_restart_between_two_actions_goes_unnoticed(ledger, server, crash):
    ledger.ante("T1", "ann", dollars(25))
    ledger.deal("T1", ["5h", "9c"])
    crash()
    server.start()
    assert ledger.draw("T1", "7d").seats[0].net == dollars(50)
    assert ledger.audit().ok


def test_while_the_server_is_down_nothing_is_written_and_then_play_goes_on(
    ledger, location, server, crash
):
    crash()
    for _ in range(2):
        with refused("connection_lost", "Nothing was written"):
            ledger.buy_in("ann", dollars(5), ref="slip-1")
    with refused("no_server"):
        Ledger.open(location)
    server.start()
    ledger.buy_in("ann", dollars(5), ref="slip-1")
    assert balances(ledger)["ann"] == 1_005


@pytest.mark.parametrize("delivered", [True, False])
def test_a_crash_during_the_commit_posts_it_once(ledger, cage, proxy, server, crash, delivered):
    def restart_and_play_on():
        crash()
        server.start()
        # One of these may be given the lost commit's position.
        for _ in range(3):
            ledger.buy_in("bo", dollars(1))

    proxy.cut_at_commit(delivered=delivered, then=restart_and_play_on)
    with refused("connection_lost", "unknown"):
        cage.buy_in("ann", dollars(5), ref="slip-1")
    cage.buy_in("ann", dollars(5), ref="slip-1")
    assert (proxy.cuts, balances(cage)) == (1, {"ann": 1_005, "bo": 1_003})
    assert cage.audit().ok


@pytest.mark.parametrize("delivered", [True, False])
def test_a_commit_that_is_cut_off_is_unknown_and_its_ref_settles_it(ledger, cage, proxy, delivered):
    proxy.cut_at_commit(delivered=delivered)
    with refused("connection_lost", "unknown.*same --ref"):
        cage.buy_in("ann", dollars(5), ref="slip-1")
    assert balances(ledger)["ann"] == (1_005 if delivered else 1_000)
    cage.buy_in("ann", dollars(5), ref="slip-1")
    assert balances(ledger)["ann"] == 1_005
    assert ledger.audit().ok


def test_a_rebuild_that_loses_its_connection_keeps_the_old_projections(ledger, server, crash):
    play(ledger, "5h 9c 7d", {"ann": 25})
    with refused("connection_lost"):
        ledger.rebuild(progress=lambda done, total: crash())
    server.start()
    assert balances(ledger)["ann"] == 1_050
    assert ledger.audit().ok
