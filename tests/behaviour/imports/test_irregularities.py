"""What live play would refuse has already happened on paper: it is posted, and listed."""

from datetime import date, timedelta

import pytest

from tests.sheets.saving import CAGE, HANDS, saved
from tests.support import balances, dollars

pytestmark = pytest.mark.usefixtures("clock")

KINDS = ("overdraft", "limits", "excluded", "mispaid")
SLIPS = CAGE, "1,2026-03-04 13:00,cy,buy-in,100", "2,2026-03-04 14:30,cy,cash-out,80"
LOSSES = HANDS, *(f"T1,{n},2026-03-04 14:0{n},cy,10,,5h,9c,2d" for n in (1, 2))


def listed(ledger):
    lines = ledger.exceptions_report().exceptions
    return [(line.kind, line.hand) for line in lines if line.kind in KINDS]


@pytest.fixture
def ledger(ledger):
    ledger.add_player("cy")
    return ledger


def test_the_rules_payout_is_posted_whatever_was_paid(ledger):
    done = ledger.import_hands(saved(HANDS, "T1,4,2026-03-04 14:00,ann,25,yes,5h,9c,7d,50"))
    assert done.warnings == (
        "T1-1, paper hand 4 of 2026-03-04: ann was paid +50.00 on paper, and the rules' +100.00 "
        "is posted.",
    )
    assert (listed(ledger), balances(ledger)["ann"]) == ([("mispaid", "T1-1")], 1_100)


@pytest.mark.parametrize(("bets", "won"), [("101,", 101), ("4,", 4), ("5.50,", 5.5), ("10,30", 40)])
def test_a_bet_that_the_table_does_not_take_stands(ledger, bets, won):
    ledger.import_hands(saved(HANDS, f"T1,1,2026-03-04 14:00,ann,{bets},2h,Kc,7d"))
    assert (listed(ledger), balances(ledger)["ann"]) == ([("limits", "T1-1")], 1_000 + won)
    assert ledger.audit().ok


def test_an_excluded_players_buy_in_and_bet_are_listed_and_a_cash_out_is_not(ledger):
    ledger.exclude_player("cy", reason="Asked to be")
    ledger.import_cage(saved(*SLIPS))
    ledger.import_hands(saved(*LOSSES[:2]))
    assert listed(ledger) == [("excluded", None), ("excluded", "T1-1")]


def test_an_exclusion_that_has_ended_counts_for_its_own_days(ledger, clock):
    ledger.exclude_player("cy", reason="Asked to be", until=date(2026, 3, 4))
    clock.tick(timedelta(days=2))
    rows = "1,2026-03-04 16:00,cy,buy-in,5", "2,2026-03-05 16:00,cy,buy-in,5"
    done = ledger.import_cage(saved(CAGE, *rows))
    assert done.warnings == ("Slip 1 of 2026-03-04: cy was excluded from play.",)


def test_hands_before_their_buy_in_overdraw_once_a_day_and_end_on_the_same_balance(ledger):
    ledger.import_hands(saved(*LOSSES))
    assert (listed(ledger), balances(ledger)["cy"]) == ([("overdraft", "T1-1")], -20)
    ledger.import_cage(saved(*SLIPS))
    assert (len(listed(ledger)), balances(ledger)["cy"]) == (1, 0)
    assert ledger.audit().ok


def test_a_bet_covered_at_its_time_is_no_overdraft_for_being_entered_after_the_cash_out(ledger):
    ledger.import_cage(saved(*SLIPS[:2], "2,2026-03-04 14:02,cy,cash-out,100"))
    ledger.import_hands(saved(*LOSSES[:2], "T1,2,2026-03-04 14:02,cy,10,,2h,Kc,7d"))
    assert (listed(ledger), balances(ledger)["cy"]) == ([], 0)


def test_a_bet_is_covered_by_a_buy_in_that_was_typed_in_live_afterwards(ledger):
    ledger.buy_in("cy", dollars(20))
    assert ledger.import_hands(saved(*LOSSES)).warnings == ()


def test_chips_cashed_on_paper_and_again_live_leave_the_player_owing(ledger, clock):
    clock.tick(timedelta(hours=2))
    ledger.cash_out("ann", None)
    done = ledger.import_cage(saved(CAGE, "1,2026-03-04 16:00,ann,cash-out,300"))
    assert done.warnings == ("Slip 1 of 2026-03-04: overdraft, as ann is left owing 300.00.",)
    assert (listed(ledger), balances(ledger)["ann"]) == ([("overdraft", None)], -300)
