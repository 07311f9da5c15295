import subprocess

import pytest

from reddog_ledger import Ledger
from reddog_ledger.store import lock
from tests.postgres.server import sql
from tests.support import PROGRAM, balances, dollars, play, refused


@pytest.fixture
def cage(ledger, proxy):
    """A second terminal, on a line that can be cut."""
    with Ledger.open(proxy.url) as cage:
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


def test_a_commit_whose_answer_was_lost_is_found_and_answered(ledger, cage, proxy):
    proxy.cut_at_commit(delivered=True)
    assert cage.buy_in("ann", dollars(5)).balance == dollars(1_005)
    assert (proxy.cuts, balances(ledger)["ann"]) == (1, 1_005)


def test_a_commit_that_never_arrived_is_known_not_to_have(ledger, cage, proxy):
    proxy.cut_at_commit(delivered=False)
    with refused("connection_lost", "Nothing was written"):
        cage.buy_in("ann", dollars(5), ref="slip-1")
    assert balances(cage)["ann"] == 1_000
    cage.buy_in("ann", dollars(5), ref="slip-1")
    assert balances(ledger)["ann"] == 1_005
    assert ledger.audit().ok


def test_a_lost_commit_that_appended_nothing_is_not_taken_for_done(cage, proxy):
    proxy.cut_at_commit(delivered=False)
    with refused("connection_lost", "Nothing was written"):
        cage.checkpoint()
    assert cage.audit().checkpoints == 0


@pytest.mark.parametrize("delivered", [True, False])
def test_a_crash_during_the_commit_posts_it_once(ledger, cage, proxy, server, crash, delivered):
    def restart_and_play_on():
        crash()
        server.start()
        # These may be given the lost commit's position, and its transaction's number.
        for _ in range(3):
            ledger.buy_in("bo", dollars(1))

    proxy.cut_at_commit(delivered=delivered, then=restart_and_play_on)
    if not delivered:
        with refused("connection_lost", "Nothing was written"):
            cage.buy_in("ann", dollars(5), ref="slip-1")
    cage.buy_in("ann", dollars(5), ref="slip-1")
    assert (proxy.cuts, balances(cage)) == (1, {"ann": 1_005, "bo": 1_003})
    assert cage.audit().ok


@pytest.mark.parametrize("delivered", [True, False])
def test_when_nobody_can_say_the_same_ref_settles_it(ledger, cage, proxy, monkeypatch, delivered):
    proxy.cut_at_commit(delivered=delivered, then=lambda: setattr(proxy, "down", True))
    with monkeypatch.context() as patch, refused("connection_lost", "unknown.*same --ref"):
        patch.setattr(lock, "PATIENCE", 0.3)
        cage.buy_in("ann", dollars(5), ref="slip-1")
    proxy.down = False
    cage.buy_in("ann", dollars(5), ref="slip-1")
    assert balances(ledger)["ann"] == 1_005


def test_a_rebuild_that_loses_its_connection_keeps_the_old_projections(ledger, server, crash):
    play(ledger, "5h 9c 7d", {"ann": 25})
    with refused("connection_lost"):
        ledger.rebuild(progress=lambda done, total: crash())
    server.start()
    assert balances(ledger)["ann"] == 1_050
    assert ledger.audit().ok


def test_the_console_deals_on_through_a_restart_and_a_cut_commit(ledger, proxy, server, crash):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE) | {"stderr": subprocess.STDOUT}
    command = [*PROGRAM, "console", "T1", "--db", proxy.url]
    with subprocess.Popen(command, text=True, **pipes) as console:

        def send(line, until):
            print(line, file=console.stdin, flush=True)
            assert any(until in heard for heard in console.stdout)

        try:
            send("ante ann 25", until="Ante: ann 25")
            crash()
            send("deal 5h 9c", until="Send the same line again")
            server.start()
            send("deal 5h 9c", until="a spread of 3")
            proxy.cut_at_commit(delivered=True)
            send("draw 7d", until="7 of diamonds")
            proxy.cut_at_commit(delivered=False)
            send("tip ann 5", until="Send the same line again")
            console.communicate("tip ann 5\n", timeout=60)
        finally:
            console.kill()
    assert (proxy.cuts, balances(ledger)["ann"]) == (2, 1_045)
    assert ledger.audit().ok
