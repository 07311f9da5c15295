"""What the ledger has worked out is not always what was handed over. No count is blamed for it."""

from datetime import timedelta
from pathlib import Path

import pytest

from reddog_ledger import Correction
from reddog_schemas.commands.hand import PlaceAntes
from tests.support import balances, debts, dollars, play, refused

pytestmark = pytest.mark.usefixtures("clock")
FLOAT = {"cash": dollars(2_000), "chips": dollars(2_000)}


def tray(ledger, amount, drop=0):
    """Count it, and give its period's over/short."""
    period = ledger.count_tray("T1", dollars(amount)).period
    return ledger.drop("T1", dollars(drop), period=period).over_short / 100


def drawer(ledger, cash, chips, id="W1"):
    closed = ledger.close_drawer(id, cash=dollars(cash), chips=dollars(chips))
    return closed.cash_over_short / 100, closed.chips_over_short / 100


def test_winnings_upheld_next_day_are_owed_and_lower_the_revenue_once_paid(clock, ledger):
    play(ledger, "5h 8c 7d", {"bo": 50})
    assert tray(ledger, 4_800) == 0
    clock.tick(timedelta(days=1))
    ledger.open_dispute("T1-1", "bo", dollars(200), claim="I raised")
    raised = Correction(raises={"bo": dollars(50)})
    ledger.resolve_dispute("D1", "upheld", reason="On the tape", correction=raised)
    assert (debts(ledger), balances(ledger)["bo"]) == ({"bo": 200}, 1_200)
    assert (ledger.daily_report().variances, ledger.month_report().counted_win) == ((), -200_00)
    ledger.open_drawer("W1", **FLOAT)
    ledger.pay("bo")
    assert (drawer(ledger, 1_800, 2_000), debts(ledger)) == ((0, 0), {})
    assert (ledger.daily_report().variances, ledger.month_report().counted_win) == ((), -400_00)
    assert ledger.audit().ok


def test_what_a_guest_left_without_is_listed_and_hides_no_shortage(ledger):
    guest = ledger.guest("T1", dollars(100)).player
    play(ledger, "5h 9c Kd", {guest: 10})
    ledger.correct("T1-1", ["5h", "9c", "7d"], reason="Misread", owed=[guest])
    assert tray(ledger, 5_000 - 100 + 10 - 25, drop=100) == -25
    [line] = (report := ledger.daily_report()).owed
    assert (line.player, line.amount, line.since) == (guest, 30_00, ledger.info().today)
    assert {each.player: each.where for each in report.chips_out}[guest] == "T1"


@pytest.mark.parametrize(("short", "owed"), [(True, 25), (False, -25)])
def test_a_hand_that_was_paid_wrongly_is_a_debt_until_the_tray_settles_it(ledger, short, owed):
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.mispaid("T1-1", "ann", dollars(25), short=short, reason="Wrong odds")
    assert (tray(ledger, 4_950 + owed), debts(ledger)) == (0, {"ann": owed})
    with refused("not_owed"):
        ledger.pay("ann", collect=short, from_tray="T1")
    ledger.pay("ann", collect=not short, from_tray="T1")
    assert (tray(ledger, 4_950), debts(ledger), balances(ledger)["ann"]) == (0, {}, 1_050)


def test_a_correction_after_the_count_must_say_where_the_chips_are(ledger, reddog):
    play(ledger, "5h 9c 7d", {"ann": 25})
    tray(ledger, 4_950)
    assert reddog.refusal("void T1-1 --reason Misdeal") == (3, "chips_unclear")
    assert reddog.refusal("void T1-1 --reason Misdeal --as-paid --owed all") == (2, "bad_usage")
    reddog("void T1-1 --reason Misdeal --owed all")
    assert [row["owed"] for row in reddog.json("bankroll")["bankrolls"]] == [-50_00, 0]
    ledger.adjust("ann", dollars(50), reason="Written off")
    assert (debts(ledger), balances(ledger)["ann"], tray(ledger, 4_950)) == ({}, 1_050, 0)
    assert ledger.statement("ann").owed == 0


def test_goodwill_paid_in_cash_is_no_part_of_revenue_and_counts_in_the_cash_report(ledger):
    ledger.adjust("ann", dollars(3_000), reason="A long wait")
    assert "paid" not in ledger.statement("ann").movements[-1].summary.lower()
    ledger.pay("ann")
    assert (tray(ledger, 5_000), ledger.month_report().counted_win) == (0, 0)
    assert [(line.player, line.cash_out) for line in ledger.cash_report().players] == [
        ("ann", 3_000_00)
    ]


def test_a_sale_that_is_handed_back_next_shift_leaves_both_drawers_right(ledger):
    ledger.open_drawer("W1", **FLOAT)
    sale = ledger.buy_in("ann", dollars(200)).position
    assert drawer(ledger, 2_200, 1_800) == (0, 0)
    ledger.open_drawer("W2", **FLOAT)
    with refused("chips_unclear"):
        ledger.reverse(sale, reason="Changed her mind")
    ledger.reverse(sale, reason="Changed her mind", drawer="W2")
    assert (drawer(ledger, 1_800, 2_200, "W2"), ledger.daily_report().variances) == ((0, 0), ())


def test_a_sale_that_never_was_is_taken_out_of_its_closed_drawer(ledger):
    ledger.open_drawer("W1", **FLOAT)
    sale = ledger.buy_in("ann", dollars(200)).position
    assert drawer(ledger, 2_000, 2_000) == (-200, 200)
    ledger.reverse(sale, reason="Keyed twice", as_paid=True)
    assert ledger.daily_report().variances == ()


def test_a_slip_on_paper_goes_through_the_drawer_that_was_open_at_its_time(clock, ledger, reddog):
    ledger.open_drawer("W1", **FLOAT)
    clock.tick(timedelta(hours=1))
    ledger.open_drawer("W2", **FLOAT)
    clock.tick(timedelta(hours=1))
    slips = "slip,time,player,type,amount,drawer\n1,2026-03-04 15:30,ann,buy-in,70,\n"
    slips += "2,2026-03-04 16:30,bo,cash-out,40,"
    Path("slips.csv").write_text(slips)
    assert reddog.refusal("import cage slips.csv") == (3, "rows_refused")
    Path("slips.csv").write_text(slips + "w2")
    reddog("import cage slips.csv")
    assert (drawer(ledger, 2_070, 1_930), drawer(ledger, 1_960, 2_040, "W2")) == ((0, 0), (0, 0))


def test_the_vault_tops_up_a_drawer_and_the_dealers_cash_their_tips(ledger, reddog):
    ledger.open_drawer("W1", **FLOAT)
    reddog("drawer move W1 in --cash 500 --reason Low\ntip T1 ann 35\ntips pay T1 35")
    reddog("drawer move W1 out --chips 100 --reason Worn")
    assert reddog.refusal("tips pay T1 1") == (3, "doubt_not_accepted")
    assert (drawer(ledger, 2_465, 1_935), tray(ledger, 5_000)) == ((0, 0), 0)


def test_chips_beyond_the_bankroll_are_cashed_once_someone_accepts_them(ledger, reddog):
    ledger.open_drawer("W1", **FLOAT)
    with refused("insufficient_bankroll") as caught:
        ledger.cash_out("ann", dollars(1_025))
    assert caught.value.accept == ("chips",)
    reddog("cash-out ann 1,025 --accept chips")
    assert drawer(ledger, 975, 3_025) == (0, 0)
    assert reddog.json("report daily")["unexplained"] == [
        {"player": "ann", "amount": 25_00, "accepted_by": "manager"}
    ]


def test_a_friends_chips_raise_and_a_strangers_sit_down_and_neither_is_drop(ledger):
    ledger.cash_out("bo", dollars(990))
    guest = ledger.guest("T1", dollars(60), tender="chips").player
    play(ledger, "5h 9c", {"bo": 10, guest: 5})
    ledger.raise_bet("T1", "bo", accept=["chips"])
    ledger.draw("T1", "Kd")
    assert tray(ledger, 5_025) == 0
    report = ledger.daily_report()
    assert {each.player: each.amount for each in report.unexplained} == {"bo": 10_00, guest: 60_00}
    assert (report.tables[0].buy_ins, ledger.audit().ok) == (0, True)


def test_the_pit_can_grant_a_large_bet_of_unknown_chips_that_opens_a_seeded_hand(ledger, staffed):
    ledger.cash_out("bo", None)
    ledger.change_controls(large=dollars(20))
    staffed.sign_in("dealer", "dealer-pin")
    ante = PlaceAntes(table="T2", bets={"bo": dollars(50)})
    granted = ledger.grant_approval(staffed.ask_approval(ante, accept=["chips"]).approval)
    assert granted.outcome.seats[0].ante == dollars(50)


def test_a_repeat_gives_the_debt_of_its_time_though_a_merge_has_been_undone_since(ledger):
    ledger.adjust("bo", dollars(20), reason="Goodwill")
    merge = ledger.merge_players("bo", "ann", reason="One person")
    first = ledger.buy_in("ann", dollars(5), ref="slip")
    ledger.reverse(merge.position, reason="Two people")
    assert ledger.buy_in("ann", dollars(5), ref="slip").owed == first.owed == dollars(20)
