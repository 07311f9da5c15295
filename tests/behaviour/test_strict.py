"""Strict controls refuse what a house may otherwise do, and only from when it chose them."""

from datetime import timedelta

import pytest

from reddog_ledger import Approver, Ledger
from tests.support import dollars, play, refused

COUNTS = {
    "open": lambda ledger, **second: ledger.open_table("T3", **second),
    "close": lambda ledger, **second: ledger.close_table("T1", **second),
    "count": lambda ledger, **second: ledger.count_tray("T1", dollars(5), **second),
    "drop": lambda ledger, **second: ledger.drop("T1", dollars(5), **second),
}


@pytest.fixture
def strict(staffed):
    staffed.change_controls(strict=True)
    return staffed


@pytest.mark.parametrize("count", COUNTS.values(), ids=COUNTS)
def test_a_count_needs_an_approver(strict, supervisor, count):
    with refused("approval_required"):
        count(strict)
    assert count(strict, approver=supervisor).approver == "supervisor"
    assert strict.audit().ok


def test_a_closer_that_comes_late_needs_one_too(strict, supervisor):
    strict.close_table("T1", approver=supervisor)
    with refused("approval_required"):
        strict.count_tray("T1", dollars(5))
    assert strict.count_tray("T1", dollars(5), approver=supervisor).type == "TrayRecounted"


def test_whoever_dealt_a_hand_cannot_approve_a_change_to_it(strict, supervisor):
    strict.sign_in("supervisor", "supervisor-pin")
    play(strict, "5h 9c 7d", {"ann": 25})
    strict.sign_in("dealer", "dealer-pin")
    with refused("approver_dealt"):
        strict.void("T1-1", reason="Misdeal", approver=supervisor)
    with refused("approver_dealt"):
        strict.correct("T1-1", antes={"ann": dollars(5)}, reason="Misread", approver=supervisor)
    manager = Approver("manager", "manager-pin")
    assert strict.void("T1-1", reason="Misdeal", approver=manager).status == "void"


def test_a_player_bets_at_one_table_at_a_time(strict):
    strict.ante("T1", "ann", dollars(5))
    with refused("stake_elsewhere", "ann has a stake in play at T1"):
        strict.ante("T2", "ann", dollars(5))
    strict.ante("T1", "ann", dollars(10))
    strict.ante("T1", "ann", 0)
    assert strict.ante("T2", "ann", dollars(5)).table == "T2"


def test_they_condemn_nothing_from_before_and_the_report_says_if_they_were_on(clock, staffed):
    for table in "T1", "T2":
        staffed.ante(table, "ann", dollars(5))
    staffed.count_tray(staffed.open_table("T3").table, 0)
    clock.tick(timedelta(days=1))
    closed = staffed.close_day(reason="Not counted")
    staffed.change_controls(strict=True)
    assert staffed.audit().ok
    assert staffed.daily_report(closed.day).strict_controls is False
    assert staffed.daily_report().strict_controls is True
    assert staffed.exceptions_report().exceptions[-1].kind == "controls changed"


def test_a_ledger_can_begin_strict(reddog, location):
    assert reddog.json("init --strict")["strict"] is True
    reddog("house set --no-strict --large 500 --variance 1")
    with Ledger.open(location) as ledger:
        house = ledger.info()
    assert (house.strict, house.large, house.thresholds.variance) == (False, dollars(500), 100)


@pytest.mark.parametrize(
    ("table", "rules", "said"),
    [
        ("T1", {"trips_pay": 1_000}, "other rules than its last and an unusual pay table"),
        ("T1", {"max_ante": dollars(500)}, "with other rules than its last:"),
        ("T3", {"pays": (6, 4, 2, 1)}, "with an unusual pay table"),
        ("T1", {}, None),
        ("T3", {"pays": (5, 4, 2, 1, 1), "decks": 6}, None),
    ],
)
def test_a_table_opened_with_other_rules_or_odd_odds_is_pointed_out(ledger, table, rules, said):
    ledger.close_table("T1", tray=dollars(5_000))
    opened = ledger.open_table(table, tray=dollars(5_000), **rules)
    lines = [line.summary for line in ledger.exceptions_report().exceptions]
    assert [said in each for each in (*opened.warnings, *lines)] == [True, True] * bool(said)


def test_odds_that_favour_the_players_are_pointed_out_at_every_opening(ledger):
    for table, rules in ("T3", {"trips_pay": 1_000}), ("T4", {"trips_pay": 12}):
        ledger.open_table(table, **rules)
        ledger.close_table(table)
    assert [len(ledger.open_table(table).warnings) for table in ("T3", "T4")] == [1, 0]
