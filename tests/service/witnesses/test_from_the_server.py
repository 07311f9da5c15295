from threading import Event

import pytest

from reddog_ledger import Ledger
from reddog_ledger.serving import Service


@pytest.fixture
def manager(witness, staffed, location, monkeypatch):
    """At a terminal of a server whose minutes are short."""
    monkeypatch.setattr("reddog_ledger.service.server.INTERVAL", 0.02)
    token = staffed.add_terminal("office").token
    with Service(location) as service:
        visit = Ledger(service.at_terminal(token))
        visit.sign_in("manager", "manager-pin")
        yield visit


def wait_for(holds):
    assert any(Event().wait(0.02) or holds() for _ in range(500))


def test_the_server_sends_by_itself_and_play_goes_on_while_a_witness_dawdles(witness, manager):
    def dawdling(handler):
        asked.set()
        sold.wait(10)
        handler.as_the_spec_says()

    asked, sold = Event(), Event()
    witness.instead = dawdling
    assert asked.wait(10)
    position = manager.buy_in("ann", 5_00).position
    sold.set()
    wait_for(lambda: manager.witnesses().witnesses[0].size == position)


def test_the_server_logs_an_outage_once_and_the_pit_sees_it_while_it_lasts(
    witness, manager, caplog
):
    witness.instead = lambda handler: handler.reply(503, "")
    wait_for(lambda: witness.statuses.count(503) >= 3)
    assert caplog.text.count("is away") == 1
    assert [(a.kind, "is away" in a.text) for a in manager.floor().alerts] == [("witness", True)]
    witness.instead = None
    wait_for(lambda: manager.witnesses().witnesses[0].state == "cosigning")
    assert (manager.floor().alerts, manager.send_checkpoint().ok) == ((), True)
