"""The cage's drawers and receipts, and a night that reconciles at both tray and drawer."""

from datetime import timedelta

import pytest

from tests.scenes import exceptions
from tests.support import dollars, refused

NIGHT = """
    drawer open W1 --cash 20,000 --chips 50,000
    table open T1 --cards physical --tray 5,000
    player add ann
    player add bo
    buy-in ann 500.37
    buy-in ann 1,000 --tender wire
    buy-in bo 300 --table T1 --tender card
    guest T1 100
    transfer ann guest-9 25
    chips in bo 200
    table fill T1 1,000
    ante T1 ann 25
    ante T1 ann 10 --spot 2
    ante T1 ann 5 --spot dealer
    ante T1 guest-9 20
    deal T1 5h 8c
    raise T1 ann guest-9
    table rules T1 --min 10
    retype T1 5h 9c --reason Miskeyed
    raise T1 guest-9=0
    draw T1 7d
    ante T1 bo 50
    deal T1 2c Ah
    raise T1 bo
    draw T1 As
    tip T1 bo 5
    chips out bo 95
    player merge guest-9 bo --reason 'Gave his card'
    table credit T1 200
    cash-out ann 1,000 --tender check
    cash-out ann all
    cash-out bo all
"""


def results(row):
    return row.cash_over_short, row.chips_over_short


def test_a_whole_night_reconciles_to_the_cent_at_the_tray_and_the_drawer(
    clock, empty, reddog, monkeypatch
):
    monkeypatch.setenv("REDDOG_DRAWER", "W1")
    reddog(NIGHT)
    # The tray sold 400, was filled with 1,000, paid 170, took 100 and sent back 200.
    reddog("table close T1 --tray 5,330\ntable drop T1 400")
    # ann leaves with 500.37 - 25 + 120 - 5 in cash, and bo with 300 + 165.
    cash = 20_000_00 + 500_37 - 590_37 - 465_00
    chips = 50_000_00 - 1_500_37 - 1_000_00 + 200_00 + 1_590_37 + 465_00
    assert results(empty.close_drawer("W1", cash=cash, chips=chips)) == (0, 0)
    report = reddog.json("report daily")
    assert (report["win"], report["counted_win"], report["over_short"]) == (-70_00, -70_00, 0)
    [drawer] = report["drawers"]
    assert (drawer["drawer"], drawer["cash_over_short"], drawer["chips_over_short"]) == ("W1", 0, 0)
    assert report["tips"][0]["tips"] == dollars(20)
    assert {row["closing"] for row in report["players"]} == {0}
    clock.tick(timedelta(days=1))
    assert empty.close_day().outstanding == ()
    assert empty.audit().findings == ()


@pytest.fixture
def cage(ledger, path):
    ledger.open_drawer("W1", cash=dollars(1_000), chips=dollars(1_000))
    return ledger


def test_each_drawer_has_its_own_over_and_short(cage, reddog):
    reddog("drawer open W2 --cash 100x10 --chips 25x40\nbuy-in ann 300 --drawer w2")
    assert "Cash is 0.01 short. Chips are right." in reddog(
        "drawer close W1 --cash 999.99 --chips 1,000"
    )
    reddog("drawer close W2 --cash 1,300 --chips 900")
    assert [results(row) for row in cage.daily_report().drawers] == [(-1, 0), (0, 200_00)]
    [line] = exceptions(cage)
    assert line.summary == "Drawer W2 chips over/short: +200.00"


def test_a_drawer_that_is_not_counted_has_no_result_and_holds_up_the_close(clock, cage):
    assert results(cage.daily_report().drawers[0]) == (None, None)
    cage.close_table("T1")
    cage.close_table("T2")
    clock.tick(timedelta(days=1))
    assert "drawer W1 is not counted" in cage.close_day(reason="Late").outstanding


def test_a_reversed_entry_comes_out_of_its_drawer(cage):
    wrong = cage.buy_in("ann", dollars(500), drawer="W1")
    cage.reverse(wrong.position, reason="Entered twice")
    assert results(cage.close_drawer("W1", cash=dollars(1_000), chips=dollars(1_000))) == (0, 0)


def test_only_an_open_drawer_takes_entries_and_only_from_the_cage(cage):
    with refused("wrong_drawer"):
        cage.buy_in("ann", dollars(5), table="T1", drawer="W1")
    with refused("unknown_drawer"):
        cage.cash_out("ann", dollars(5), drawer="W9")
    with refused("drawer_open"):
        cage.open_drawer("w1", cash=0, chips=0)
    cage.close_drawer("W1", cash=0, chips=0)
    with refused("drawer_closed"):
        cage.fill("T1", dollars(100), drawer="W1")


def test_no_entry_at_the_cage_and_no_fill_or_credit_passes_the_drawers_by(cage):
    cage.close_drawer("W1", cash=dollars(1_000), chips=dollars(1_000))
    assert cage.buy_in("ann", dollars(5), table="T1").warnings == ()
    for entry in cage.buy_in, cage.cash_out:
        with refused("drawer_required"):
            entry("ann", dollars(5))
    for slip in cage.fill, cage.credit:
        with refused("drawer_required"):
            slip("T1", dollars(100))


def test_an_opening_count_is_held_against_the_last_closing_one(cage):
    cage.close_drawer("W1", cash=dollars(1_000), chips=dollars(1_000))
    [warning] = cage.open_drawer("W1", cash=dollars(980), chips=dollars(1_000)).warnings
    assert warning == "The count of cash differs from the last by -20.00."


def test_a_late_recount_shows_on_the_next_day_and_leaves_the_closed_one(clock, cage):
    wrong = cage.close_drawer("W1", cash=dollars(100), chips=dollars(1_000))
    clock.tick(timedelta(days=1))
    day = cage.close_day(reason="Tables still open").day
    count = {"cash": dollars(1_000), "chips": dollars(1_000)}
    cage.recount_drawer("W1", **count, replaces=wrong.position, reason="Miskeyed")
    assert results(cage.daily_report(day).drawers[0]) == (dollars(-900), 0)
    [amended] = cage.daily_report().drawers
    assert (amended.day, results(amended)) == (day, (0, 0))


def test_a_printed_receipt_is_numbered_and_shows_the_player_no_cash_flag(cage, reddog):
    cage.open_drawer("W2", cash=0, chips=dollars(20_000))
    cage.identify_player("ann", document="passport 1")
    ran = reddog.attempt("buy-in ann 11,000 --drawer W2 --receipt")
    number = cage.info().records
    assert ran.out.startswith(f"BUY-IN RECEIPT No. {number}\n")
    assert "11,000.00 USD" in ran.out
    assert ("Reportable" in ran.err, "Reportable" in ran.out) == (True, False)
    assert reddog(f"receipt {number}") == ran.out
    cage.reverse(number, reason="Miskeyed")
    assert "REVERSED" in reddog(f"receipt {number}")
    assert reddog.refusal("receipt 1") == (3, "no_receipt")


def test_the_drops_receipt_names_what_is_missing_by_tender(cage):
    for amount, tender in (100, "cash"), (300, "card"), (50, "check"):
        cage.buy_in("ann", dollars(amount), table="T1", tender=tender)
    cage.reverse(cage.buy_in("bo", dollars(70), table="T1", tender="wire").position, reason="No")
    cage.close_table("T1", tray=dollars(4_550))
    [warning] = cage.drop("T1", dollars(100)).warnings
    assert "350.00 below the buy-ins, which include 300.00 by card and 50.00 by check." in warning
    slips = cage.drop("T1", dollars(350))
    assert (slips.warnings, slips.over_short) == ((), 0)


def test_a_large_amount_needs_an_approver_and_is_among_the_exceptions(cage, staffed, supervisor):
    cage.open_drawer("W2", cash=0, chips=dollars(100_000))
    large = {"amount": dollars(25_000.01), "tender": "check", "drawer": "W2"}
    for entry in staffed.buy_in, staffed.cash_out:
        with refused("approval_required"):
            entry("ann", **large)
        assert entry("ann", **large, approver=supervisor).approver == "supervisor"
    assert staffed.buy_in("ann", dollars(25_000), tender="card", drawer="W2").warnings == ()
    assert [line.kind for line in exceptions(staffed)] == ["large amount"] * 2
    with refused("approval_required"):
        staffed.close_drawer("W1", cash=0, chips=0)
