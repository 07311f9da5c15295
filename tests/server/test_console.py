"""The console at a terminal that holds only a token."""

import pytest

from reddog_cli.console import screen
from reddog_ledger import Unusable
from reddog_ledger.service import client
from tests.cli.console.support import at_the_screen, attended, say
from tests.support import balances, play


@pytest.fixture
def dealer(floor, staffed):
    staffed.seat_players("T1", ["ann", "bo"])
    dealer = floor.at("pit-1", "dealer")
    play(dealer, "5h 9c 7d", {"ann": 10})
    return dealer


@pytest.fixture
def waiting(dealer):
    shift = attended(dealer)
    say(shift, "void", "Misdeal", "?")
    return shift


def answer(ledger, how):
    [request] = ledger.approvals().approvals
    return getattr(ledger, f"{how}_approval")(request.approval)


def test_a_dealer_asks_the_pit_and_sees_its_grant_with_no_key(dealer, staffed, monkeypatch):
    monkeypatch.setattr(screen, "POLL_SECONDS", 0.02)

    async def scene(at):
        assert "Waiting for the pit" in await at.types("void\rMisdeal\r?\r")
        answer(staffed, "grant")
        for _ in range(500):
            await at.pilot.pause(0.02)
            if "Waiting for the pit" not in at.sees:
                break
        return at.sees

    assert "void" in at_the_screen(dealer, "T1", scene).lower()
    assert balances(staffed)["ann"] == 1_000


def test_a_grant_is_told_as_if_the_supervisor_had_been_there(waiting, staffed):
    assert waiting.poll() is None
    answer(staffed, "grant")
    assert (waiting.poll().hand.status, waiting.question) == ("void", None)


def test_a_fill_is_asked_for_in_the_same_way(dealer, staffed):
    shift = attended(dealer)
    say(shift, "fill 500", "?")
    answer(staffed, "grant")
    assert "Fill slip 1" in shift.poll().text


def test_a_doubted_credit_goes_to_the_pit_once_the_dealer_says_that_it_is_right(dealer, staffed):
    shift = attended(dealer)
    say(shift, "credit 9,000", "?")
    assert "more than the tray" in shift.question.about
    assert staffed.approvals().approvals == ()
    say(shift, "yes")
    answer(staffed, "grant")
    assert "Credit slip 1" in shift.poll().text
    assert "doubt accepted" in [each.kind for each in staffed.exceptions_report().exceptions]


def test_a_declined_request_is_a_refusal(waiting, staffed):
    answer(staffed, "decline")
    assert waiting.poll().text.startswith("manager declined it.")


def test_cancelling_takes_the_request_back(waiting, staffed):
    assert waiting.cancel().error is None
    assert staffed.approvals().approvals == ()


def test_cancelling_too_late_says_that_it_was_done(waiting, staffed):
    answer(staffed, "grant")
    assert "approved it first" in waiting.cancel().text


def test_the_console_says_that_the_server_is_away_and_carries_on(dealer, staffed, monkeypatch):
    shift, post = attended(dealer), client.Connection.post

    def lose_the_reply(self, path, *rest):
        reply = post(self, path, *rest)
        if "commands" in path:
            raise client.Away("Connection reset", was_sent=True)
        return reply

    with monkeypatch.context() as away:
        away.setattr(client.Connection, "post", lose_the_reply)
        reply = shift.handle_line("b 1 50")
    assert isinstance(reply.error, Unusable)
    assert ("does not answer" in reply.text, "--ref" in reply.text) == (True, False)
    say(shift, "b 1 50")
    assert balances(staffed)["ann"] == 1_070
