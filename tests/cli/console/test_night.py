"""A table from its opener to its closer, with no shell."""

import pytest

from reddog_cli.console.shift import Shift
from reddog_ledger import Approver
from tests.cli.console.support import antes, attended, say, turned_down
from tests.support import balances, dollars

APPROVED = ("supervisor", "supervisor-pin")


@pytest.fixture
def shift(staffed):
    staffed.sign_in("dealer", "dealer-pin")
    return attended(staffed)


def test_a_whole_night_reconciles_to_the_cent(staffed, supervisor):
    staffed.close_table("T1", tray=dollars(5_000), approver=supervisor)
    staffed.drop("T1", 0, approver=supervisor)
    for drawer in "W1", "W2":
        staffed.open_drawer(drawer, cash=0, chips=dollars(1_000), approver=supervisor)
    staffed.sign_in("dealer", "dealer-pin")
    shift = attended(staffed)
    say(shift, "open 100x40,25x40", *APPROVED)
    say(shift, "s ann", "g 200", "add cy Cy Young", "in 3 100", "pass 1 3 50")
    # The tray sells 200. It pays 100 + 20 + 20 + 40, and 10 on the dealer's bet.
    say(shift, "1 25 1/2 10 1/d 5 2 10 3 20", "d 5h 8c", "retype 5h 9c", "Misread")
    say(shift, "r 1 3", "r 3=0", "t 7d", "tip 1 5")
    say(shift, "fill 100x5", "W1", *APPROVED)
    # It takes 25 + 10 + 10 + 20.
    say(shift, " ", "d 2h 9c", "t Kd")
    number = say(shift, "b 2 1,000").text.split()[0]
    say(shift, f"reverse {number}", "Wrong seat", *APPROVED)
    say(shift, "out 3 all", "u 3", "credit 100 --drawer W1", *APPROVED)
    say(shift, f"close {5_000 - 200 - 190 + 500 + 65 - 100}", *APPROVED)

    assert not shift.view.table.open
    staffed.sign_in("cashier", "cashier-pin")
    drop = staffed.drop("T1", dollars(200), approver=Approver(*APPROVED))
    assert (drop.win, drop.over_short) == (dollars(-125), 0)
    till = staffed.close_drawer("W1", cash=0, chips=dollars(600), approver=Approver(*APPROVED))
    assert (till.cash_over_short, till.chips_over_short) == (0, 0)
    assert sorted(balances(staffed).values()) == [0, 210, 1_000, 1_025]
    assert staffed.audit().ok


def test_a_supervisor_signs_in_to_change_the_limits_and_the_dealer_signs_in_after(shift, staffed):
    say(shift, "a ann 5", "limits 10 200", *APPROVED)
    assert (shift.locked, shift.question.prompt) == (True, "PIN of dealer")
    assert say(shift, "dealer-pin").text.endswith("ante 10 to 200, from the next hand.")
    say(shift, "a bo 5", "d Qs Kd")
    assert turned_down(shift, "1 5") == "outside_limits"
    assert (staffed.by, antes(staffed)) == ("dealer", {"ann": 5, "bo": 5})


def test_the_supervisor_who_changed_the_limits_is_not_left_signed_in(shift):
    say(shift, "limits 10 200", *APPROVED)
    shift.cancel()
    assert (shift.locked, shift.question.prompt) == (True, "Your staff id")


def test_a_count_keeps_the_table_open(shift):
    assert "T1 counted" in say(shift, "count 100x50", *APPROVED).text
    assert shift.view.table.open


def test_a_player_is_found_whatever_the_case_or_accents(ledger):
    ledger.add_player("p7", name="Zoë O'Neil")
    assert say(Shift(ledger, "T1"), "find ZOE").page[0] == "p7: Zoë O'Neil"


def test_a_namesake_is_pointed_out_with_no_shell_command(ledger):
    [warning] = say(Shift(ledger, "T1"), "add p7 Zoë Hart", "add p8 zoe hart").warnings
    assert "p7" in warning
    assert "reddog" not in warning


def test_a_seated_player_plays_on_after_a_merge(ledger):
    shift = Shift(ledger, "T1")
    say(shift, "g 200")
    ledger.merge_players(shift.view.seating[0], "ann", reason="Gave a name")
    say(shift, "1 25", "d 5h 9c", "r 1", "t 7d", " ")
    assert (shift.view.seating[:2], shift.view.balances) == (("ann", None), {"ann": 1_275_00})
