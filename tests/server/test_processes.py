"""Servers as they are really run: killed, in pairs, and as the README's demo."""

import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

from reddog_cli.server.listening import Address
from reddog_ledger import Ledger
from reddog_ledger.service import client
from reddog_ledger.serving import Service
from tests.server.running import InAThread, in_a_process
from tests.support import balances, deal_a_spread

TILLS = 6


@contextmanager
def another_server(location, port=0):
    with (
        Service(location) as service,
        closing(InAThread(Address("127.0.0.1", port), service)) as it,
    ):
        yield it


def test_a_kill_9_in_the_middle_of_play_loses_nothing_and_posts_nothing_twice(
    staffed, location, monkeypatch
):
    monkeypatch.setattr(client, "PATIENCE", 120)
    token, answered, goal = staffed.add_terminal("cage").token, [], [float("inf")]

    def sell(url):
        with Ledger.open(url, token=token, by="cashier", pin="cashier-pin") as till:
            while len(answered) < goal[0]:
                answered.append(till.buy_in("ann", 1_00).position)

    with ThreadPoolExecutor(TILLS) as threads:
        with in_a_process("--db", location, "--port", 0) as first:
            tills = [threads.submit(sell, first.url) for _ in range(TILLS)]
            while len(answered) < 30 and not any(till.done() for till in tills):
                time.sleep(0.01)
            first.send_signal(signal.SIGKILL)
            goal[0] = len(answered) + 4 * TILLS
        with another_server(location, urlsplit(first.url).port):
            for till in tills:
                till.result()
    assert len(set(answered)) == len(answered) == balances(staffed)["ann"] - 1_000
    assert staffed.audit().ok


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_two_servers_on_one_postgresql_finish_each_others_hands(floor, staffed, location):
    """The session goes from one to the other too, as it would behind one address."""
    here = floor.at("pit-2", "dealer")
    with another_server(location) as other:
        hand = deal_a_spread(here)
        with Ledger.open(other.url, token=floor.tokens["pit-2"]) as there:
            there._backend._signed_in = here._backend._signed_in
            assert there.draw("T2").cards[:2] == hand.cards
            hand = deal_a_spread(there)
            assert here.draw("T2").cards[:2] == hand.cards
    assert staffed.audit().ok


def test_the_demo_says_how_to_sign_in_keeps_playing_and_stops_cleanly():
    with in_a_process("--demo", "--port", 0) as demo:
        tour = ""
        while "reddog console" not in tour:
            tour += demo.stdout.readline() or pytest.fail(demo.stderr.read())
        pin, token = (re.search(rf"{name}(\w+)", tour)[1] for name in ("PIN is ", "TOKEN="))
        with Ledger.open(demo.url, token=token, by="dealer", pin=pin) as dealer:
            played = dealer.ante("T4", "hal", 5_00).position
            for _ in range(600):
                if grown := dealer.info().records > played:
                    break
                time.sleep(0.1)
        demo.send_signal(signal.SIGTERM)
        assert (grown, demo.wait(60), demo.stderr.read()) == (True, 0, "")
