"""Guests, and chips that pass between players or games."""

import pytest

from tests.scenes import exceptions
from tests.support import balances, dollars, refused

pytestmark = pytest.mark.usefixtures("path")


def test_a_guest_buys_in_with_one_line_and_a_repeat_is_the_same_guest(ledger, reddog):
    guest = reddog.json("guest T1 100 --ref slip-1")["player"]
    assert reddog.json("guest T1 100 --ref slip-1")["player"] == guest
    assert reddog.json("guest T1 100")["player"] != guest
    assert balances(ledger)[guest] == 100
    assert ledger.daily_report().tables[0].buy_ins == dollars(200)


def test_a_guest_who_is_refused_is_not_left_in_the_register(ledger):
    with refused("identity_required", "Add them as a player first"):
        ledger.guest("T1", dollars(10_001))
    assert list(balances(ledger)) == ["ann", "bo"]


def test_a_guest_never_takes_the_id_of_a_player(ledger):
    taken = ledger.add_player(f"Guest-{ledger.info().records + 2}").player
    assert ledger.guest("T1", dollars(5)).player.lower() != taken.lower()


def test_loose_chips_are_neither_cash_nor_drop(ledger, reddog):
    reddog("chips in ann 20,000\ntransfer ann bo 15,000\nchips out bo 12,000")
    assert balances(ledger) == {"ann": 6_000, "bo": 4_000}
    assert ledger.cash_report().players == ()
    assert ledger.daily_report().tables[0].buy_ins == 0


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("transfer ann ANN 5", "no_change"),
        ("transfer bo ann 1,001", "insufficient_bankroll"),
        ("chips out ann 1,001", "insufficient_bankroll"),
        ("transfer ann bo 5", "player_excluded"),
        ("chips in bo 5", "player_excluded"),
    ],
)
def test_chips_must_be_held_and_cannot_reach_an_excluded_player(ledger, reddog, line, code):
    ledger.exclude_player("bo", reason="Asked to be")
    assert reddog.refusal(line) == (3, code)


def test_the_daily_report_totals_loose_chips_by_who_entered_them(ledger):
    for dealer in "dee", "dan":
        ledger.add_staff(dealer, role="dealer", pin="1234")
    ledger.sign_in("dee", "1234")
    ledger.chips_in("ann", dollars(200))
    mistaken = ledger.chips_in("ann", dollars(900))
    ledger.transfer("ann", "bo", dollars(25))
    ledger.sign_in("dan", "1234")
    ledger.chips_out("bo", dollars(50))
    ledger.reverse(mistaken.position, reason="Meant for another table")
    report = ledger.daily_report()
    totals = {row.staff: (row.transfers, row.chips_in, row.chips_out) for row in report.loose_chips}
    assert totals == {"dan": (0, 0, 50_00), "dee": (25_00, 200_00, 0)}
    moved = {row.player: (row.transfers, row.other_games) for row in report.players}
    assert moved == {"ann": (-25_00, 200_00), "bo": (25_00, -50_00)}


def test_an_abandoned_entry_moves_nothing_and_is_among_the_exceptions(ledger):
    ledger.abandon_entry("T1", dollars(9_500), "ann")
    [line] = exceptions(ledger)
    assert (line.kind, balances(ledger)["ann"]) == ("entry abandoned", 1_000)
    assert "ann offered 9,500.00 at T1" in line.summary
