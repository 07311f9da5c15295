"""Players can see the screen, and anyone can walk up to it."""

import re
from datetime import timedelta

import pytest

from reddog_cli.console.screen import TableWidget
from reddog_cli.console.shift import Shift
from reddog_ledger import Ledger
from tests.cli.console.support import at_the_screen, attended, say, turned_down
from tests.support import balances, dollars, play


def abandoned(ledger):
    exceptions = ledger.exceptions_report().exceptions
    return [each for each in exceptions if each.kind == "entry abandoned"]


def test_an_exclusion_is_never_shown(ledger):
    ledger.seat_players("T1", ["ann", "bo"])
    play(ledger, "Qs Kd", {"ann": 5, "bo": 5})
    ledger.exclude_player("bo", reason="Asked for it")

    async def scene(dealer):
        for keys in (" ", "2 5\r", "b 2 100\r", "in 2 100\r"):
            assert "Call the supervisor." in await dealer.types(keys)
            assert "exclu" not in dealer.sees + await dealer.acknowledges()
        for keys in ("look\r", "find bo\r", "entries\r"):
            assert "exclu" not in await dealer.types(keys)

    at_the_screen(ledger, "T1", scene)


@pytest.mark.parametrize("line", ["a bo 5", "b bo 100", "in bo 100", "pass ann bo 5"])
def test_a_players_age_is_never_shown(ledger, line):
    born = ledger.info().today - timedelta(days=18 * 365)
    ledger.identify_player("bo", document="Passport 2", born=born)
    records, reply = ledger.info().records, attended(ledger).handle_line(line)
    assert (reply.error.code, reply.text) == ("under_age", "Call the supervisor.")
    assert "(bo: may not play)" in ledger.floor().alerts[0].text
    assert ledger.info().records == records + 1


def test_the_namesake_of_an_excluded_player_is_never_shown_or_left_to_the_dealer(ledger):
    ledger.add_player("p1", name="Renée Modèle")
    ledger.exclude_player("p1", reason="Asked for it")

    async def scene(dealer):
        seen = await dealer.types("add p2 renee modele\r")
        assert "✗ Call the supervisor." in map(str.strip, seen.splitlines())
        assert not re.search("exclu|p1|Is it right", seen)
        await dealer.types("yes\r")

    at_the_screen(ledger, "T1", scene)
    assert (ledger.players(find="p2").players, ledger.floor().alerts[0].kind) == ((), "call")


def test_a_reportable_entry_waits_until_the_player_is_identified_and_never_says_why(ledger):
    ledger.fill("T1", dollars(5_000))
    shift = attended(ledger)
    for line in "b ann 9,500", "yes":
        say(shift, line)
        assert (shift.question.about, balances(ledger)["ann"]) == ("Call the supervisor.", 1_000)
    ledger.identify_player("ann", document="Passport 1")
    assert say(shift, "yes").warnings == ()
    assert (balances(ledger)["ann"], abandoned(ledger)) == (10_500, [])


@pytest.mark.parametrize("line", ["b ann 9,500", "g 10,500"])
@pytest.mark.parametrize("leave", [Shift.cancel, Shift.close, lambda s: s.handle_line("no")])
def test_a_reportable_entry_that_is_dropped_is_logged_but_not_shown(ledger, line, leave):
    shift = attended(ledger)
    say(shift, line)
    leave(shift)
    shift.refresh()
    assert len(abandoned(ledger)) == 1
    assert [entry.type for entry in shift.view.entries] == ["TableOpened"]
    assert balances(ledger) == {"ann": 1_000, "bo": 1_000}


def test_a_barcode_that_is_not_confirmed_leaves_no_trace(ledger):
    shift, records = attended(ledger), ledger.info().records
    say(shift, "b ann 96385074")
    assert shift.question.about == "Sell ann 96,385,074? That is a large amount."
    assert turned_down(shift, "96385074") == "not_confirmed"
    assert ledger.info().records == records


def test_a_pin_typed_for_a_staff_id_is_not_shown_remembered_or_logged(staffed, location):
    play(staffed, "Qs Kd", {"ann": 5})

    async def scene(dealer):
        async def slips(keys):
            assert "4711" not in await dealer.types(f"{keys}4711")
            assert "Nobody on the staff" in await dealer.types("\r")
            assert "4711" not in dealer.sees + await dealer.acknowledges()

        await slips("")
        await dealer.types("dealer\rdealer-pin\r")
        for keys in ("dealer\r", "dealer ", "void\rx\r", "void --reason x --approver "):
            await slips(keys)
        for _ in range(5):
            assert "4711" not in await dealer.types("↑")
        assert "> dealer" in dealer.sees

    records = staffed.info().records
    with Ledger.open(location) as nobody:
        at_the_screen(nobody, "T1", scene)
    assert staffed.info().records == records


def test_an_idle_console_locks_itself_and_drops_what_was_half_typed(staffed):
    staffed.sign_in("dealer", "dealer-pin")

    async def scene(dealer):
        await dealer.types("b ann 50")
        widget = dealer.pilot.app.query_one(TableWidget)
        widget.poll_ledger()
        assert "LOCKED" not in dealer.sees
        widget._shift._last_active -= 300
        widget.poll_ledger()
        assert "LOCKED" in await dealer.types("\r")
        assert "PIN of dealer" in dealer.sees
        assert "Bankroll" in await dealer.types("dealer-pin\r")

    at_the_screen(staffed, "T1", scene, idle_seconds=300)
    assert balances(staffed)["ann"] == 1_000


def test_routine_play_reads_neither_the_register_nor_the_cash_report(ledger, monkeypatch):
    def only_of_some(*players, as_of=None):
        assert players
        return bankrolls(*players)

    bankrolls = ledger.bankrolls
    monkeypatch.setattr(ledger, "bankrolls", only_of_some)
    for method in ("players", "cash_report", "tables", "staff"):
        monkeypatch.setattr(ledger, method, None)
    say(attended(ledger), "a ann 5", "g 100", "b 1 50", "d 5h 9c", "r 1", "t 7d", "tip 1 5", "h")
    assert ledger.bankroll("ann").balance == dollars(1_065)
