from datetime import date
from pathlib import Path

import pytest

from reddog_ledger import Approver, Correction, Ledger
from tests.support import dollars, play

DAY = date(2026, 3, 4)


@pytest.fixture
def floor(clock, path, ledger):
    return ledger


def test_exceptions_are_totalled_by_who_asked_who_approved_and_whose_money(floor, staffed):
    boss = Approver("supervisor", "supervisor-pin")
    hand = play(staffed, "5h 9c 7d", {"ann": 10, "bo": 20}).hand
    staffed.sign_in("cashier", "cashier-pin")
    staffed.adjust("ann", dollars(50), reason="Goodwill", approver=boss)
    staffed.adjust("bo", dollars(5), charge=True, reason="Overpaid", approver=boss)
    staffed.sign_in("dealer", "dealer-pin")
    staffed.correct(hand, antes={"ann": dollars(25)}, reason="Misread", approver=boss)
    report = staffed.exceptions_report()
    by_staff = {row.staff: (row.count, row.amount / 100) for row in report.by_staff}
    assert (by_staff["cashier"], by_staff["dealer"]) == ((2, 45), (1, 30))
    assert [(r.approver, r.count, r.amount) for r in report.by_approver] == [
        ("supervisor", 3, 75_00)
    ]
    assert [(r.player, r.count, r.amount) for r in report.by_player] == [
        ("ann", 2, 80_00),
        ("bo", 1, -5_00),
    ]


def test_over_and_short_are_shown_for_each_dealer_of_a_period(floor, path):
    def deal(dealer, hands):
        with Ledger.open(path, by=dealer, pin="1234") as ledger:
            for _ in range(hands):
                play(ledger, "5h 6c", {"ann": 5})

    for dealer in "dee", "eli":
        floor.add_staff(dealer, role="dealer", pin="1234")
    deal("dee", 3)
    deal("eli", 1)
    floor.drop("T1", 0)
    second = floor.count_tray("T1", dollars(4_600))
    deal("eli", 2)
    floor.close_table("T1", tray=dollars(4_630))
    floor.drop("T1", 0, period=second.position)
    report = floor.exceptions_report()
    assert [tuple(dict(row).values()) for row in report.by_dealer] == [
        ("dee", 1, 1, 0, -400_00, -400_00, -300_00),
        ("eli", 2, 1, 30_00, -400_00, -370_00, -70_00),
    ]
    assert [(row.amount, row.to_players) for row in report.by_staff if row.staff == "manager"] == [
        (-400_00, 0)
    ]


def flagged(ledger):
    tests = ledger.fairness_report().corrections
    return {(test.subject, test.measure) for test in tests if test.verdict == "flagged"}


def test_corrections_that_all_pay_one_player_flag_the_dealer_the_approver_and_them(floor, staffed):
    boss = Approver("supervisor", "supervisor-pin")
    staffed.sign_in("dealer", "dealer-pin")
    for _ in range(18):
        hand = play(staffed, "5h 9c Kd", {"ann": 5}).hand
        staffed.correct(hand, ["5h", "9c", "7d"], reason="Misread", approver=boss)
    assert flagged(staffed) == {
        ("dealer", "corrections favouring players, as dealer"),
        ("supervisor", "corrections favouring players, as approver"),
        ("ann", "corrections favouring this player"),
    }


def test_a_disputes_remedy_is_not_held_against_anyone(floor):
    hand = play(floor, "5h 9c Kd", {"ann": 5}).hand
    floor.open_dispute(hand, "ann", dollars(10), claim="It was a seven")
    floor.resolve_dispute("D1", "upheld", reason="Tape", correction=Correction(["5h", "9c", "7d"]))
    assert floor.fairness_report().corrections == ()


def test_a_notice_that_is_owed_stays_in_sight_after_the_ruling(floor):
    def owed():
        listed = [case.dispute for case in floor.disputes(only_open=True).disputes]
        return listed, [notice.dispute for notice in floor.daily_report().notices_owed]

    hand = play(floor, "5h 9c Kd", {"ann": 5}).hand
    for id, amount in ("D1", 600), ("D2", 5):
        floor.open_dispute(hand, "ann", dollars(amount), claim="Underpaid")
        floor.resolve_dispute(id, "denied", reason="The tape agrees")
    assert owed() == (["D1"], ["D1"])
    floor.record_notice("D1")
    assert owed() == ([], [])


def test_a_days_hands_include_paper_ones_imported_after_its_close(clock, ledger):
    clock.tick(86_400)
    ledger.close_day(reason="Not counted")
    Path("hands.csv").write_text(
        "table,hand,time,player,ante,raise,card1,card2,card3\n"
        "T1,1,2026-03-04 16:00,bo,5,,5h,9c,7d\nT1,2,2026-03-05 06:00,bo,5,,5h,9c,8d\n"
    )
    ledger.import_hands("hands.csv")
    assert [line.hand for line in ledger.hands(day=DAY).hands] == ["T1-1"]
