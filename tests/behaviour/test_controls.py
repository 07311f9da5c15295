"""The house's controls: second persons, one table at a time, and a second look at odd rules."""

from datetime import timedelta

import pytest

from reddog_ledger import Approver, Ledger
from tests.scenes import exceptions, in_format_2
from tests.support import MANAGER, dollars, play, refused

COUNTS = {
    "open": lambda ledger, **second: ledger.open_table("T3", tray=dollars(5), **second),
    "close": lambda ledger, **second: ledger.close_table("T1", tray=dollars(5), **second),
    "count": lambda ledger, **second: ledger.count_tray("T1", dollars(5), **second),
    "drop": lambda ledger, **second: ledger.drop("T1", dollars(5), **second),
}


@pytest.mark.parametrize("count", COUNTS.values(), ids=COUNTS)
def test_a_count_needs_an_approver(staffed, supervisor, count):
    with refused("approval_required"):
        count(staffed)
    assert count(staffed, approver=supervisor).approver == "supervisor"
    assert staffed.audit().ok


def test_a_closer_that_comes_late_needs_one_too(staffed, supervisor):
    staffed.close_table("T1")
    with refused("approval_required"):
        staffed.count_tray("T1", dollars(5))
    assert staffed.count_tray("T1", dollars(5), approver=supervisor).type == "TrayRecounted"


def test_whoever_dealt_a_hand_cannot_approve_a_change_to_it(staffed, supervisor):
    staffed.sign_in("supervisor", "supervisor-pin")
    play(staffed, "5h 9c 7d", {"ann": 25})
    staffed.sign_in("dealer", "dealer-pin")
    with refused("approver_dealt"):
        staffed.void("T1-1", reason="Misdeal", approver=supervisor)
    with refused("approver_dealt"):
        staffed.correct("T1-1", antes={"ann": dollars(5)}, reason="Misread", approver=supervisor)
    manager = Approver("manager", "manager-pin")
    assert staffed.void("T1-1", reason="Misdeal", approver=manager).status == "void"


def test_a_player_bets_at_one_table_at_a_time(staffed):
    staffed.ante("T1", "ann", dollars(5))
    with refused("stake_elsewhere", "ann has a stake in play at T1"):
        staffed.ante("T2", "ann", dollars(5))
    staffed.ante("T1", "ann", dollars(10))
    staffed.ante("T1", "ann", 0)
    assert staffed.ante("T2", "ann", dollars(5)).table == "T2"


def test_they_condemn_nothing_from_before_and_an_older_days_report_says_they_were_off(
    clock, location
):
    with in_format_2(), Ledger.create(location, timezone="America/Chicago") as old:
        old.add_staff("manager", role="manager", pin="manager-pin")
        old.sign_in("manager", "manager-pin")
        old.add_player("ann")
        old.buy_in("ann", dollars(10))
        for table in "T1", "T2":
            old.open_table(table, tray=dollars(100))
            old.ante(table, "ann", dollars(5))
        clock.tick(timedelta(days=1))
        closed = old.close_day(reason="Not counted")
    with Ledger.open(location, **MANAGER) as ledger:
        with refused("approval_required"):
            ledger.open_table("T3", tray=dollars(100))
        ledger.open_table("T3")
        assert ledger.audit().ok
        assert ledger.daily_report(closed.day).strict_controls is False
        assert ledger.daily_report().strict_controls is None


def test_the_house_sets_its_own_lines_and_the_change_is_among_the_exceptions(ledger, reddog):
    reddog("house set --large 500 --variance 1")
    house = ledger.info()
    assert (house.large, house.thresholds.variance) == (dollars(500), 100)
    assert "controls changed" in [line.kind for line in exceptions(ledger)]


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
    opened = ledger.open_table(table, tray=dollars(5_000), accept=["odds"], **rules)
    lines = [line.summary for line in exceptions(ledger) if line.kind != "doubt accepted"]
    assert [said in each for each in (*opened.warnings, *lines)] == [True, True] * bool(said)


def test_odds_that_favour_the_players_are_pointed_out_at_every_opening(ledger):
    for table, rules in ("T3", {"trips_pay": 1_000}), ("T4", {"trips_pay": 12}):
        ledger.open_table(table, accept=["odds"], **rules)
        ledger.close_table(table)
    with refused("doubt_not_accepted", "--accept odds"):
        ledger.open_table("T3")
    assert len(ledger.open_table("T3", accept=["odds"]).warnings) == 1
    assert ledger.open_table("T4").warnings == ()
