"""`variance explain`, `table check` and `variance note`."""

from datetime import timedelta

import pytest

from tests.reports.nights import KINDS, play_a_night
from tests.support import dollars, play, refused

pytestmark = pytest.mark.usefixtures("clock", "path")


def counted(ledger, closer, drop=0, table="T1"):
    ledger.close_table(table, tray=dollars(closer))
    ledger.drop(table, dollars(drop))
    return ledger.explain_variance(table)


def variances(ledger):
    return [
        (each.place, each.over_short / 100, each.open) for each in ledger.daily_report().variances
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_slip_is_listed_and_only_its_window_is_searched(empty, kind):
    hand, player, found = play_a_night(empty, KINDS.index(kind), kind, hands=12, check_every=4)
    assert (kind, hand, player) in {(c.kind, c.hand, c.player) for c in found.candidates}
    assert [window.hands for window in found.windows] == [4]
    assert found.hands_to_watch <= 4


@pytest.mark.parametrize(
    ("enter", "closer", "drop", "kind"),
    [
        (lambda ledger: None, 6_000, 0, "fill missed"),
        (lambda ledger: None, 4_500, 0, "credit missed"),
        (lambda ledger: None, 4_863, 137, "buy-in missed"),
        (lambda ledger: [ledger.fill("T1", 700_00) for _ in "12"], 5_700, 0, "fill doubled"),
        (lambda ledger: ledger.fill("T1", 730_00), 5_370, 0, "digits swapped"),
        (lambda ledger: ledger.buy_in("bo", 210_00, table="T1"), 4_790, 120, "digits swapped"),
    ],
)
def test_a_slip_outside_the_hands_comes_first(ledger, enter, closer, drop, kind):
    enter(ledger)
    assert counted(ledger, closer, drop).candidates[0].kind == kind


def test_a_fill_that_was_put_to_another_table_is_found_from_both(ledger):
    ledger.open_table("T3", tray=dollars(5_000))
    wrong = ledger.fill("T3", dollars(730)).position
    ledger.close_table("T3", tray=dollars(5_000))
    for found in counted(ledger, 5_730), ledger.explain_variance("T3"):
        first = found.candidates[0]
        assert (first.kind, first.position) == ("fill at another table", wrong)


def test_whoever_shows_the_chips_comes_first_and_the_command_given_clears_it(ledger, reddog):
    play(ledger, "5h 9c Kd", {"ann": 25})
    play(ledger, "5h 9c Kd", {"bo": 25})
    ledger.cash_out("bo", dollars(1_000), accept=["chips"])
    first = counted(ledger, 5_025).candidates[0]
    assert (first.kind, first.hand, first.player) == ("loser not taken", "T1-2", "bo")
    [step] = first.next
    reddog(" ".join([step.command, *step.operands]))
    report = ledger.daily_report()
    assert (variances(ledger), report.unexplained) == ([], ())
    assert [(each.player, each.amount) for each in report.owed] == [("bo", -25_00)]


def test_it_says_so_when_the_amount_does_not_tell(ledger, reddog):
    for _ in range(6):
        play(ledger, "5h 9c Kd", {"ann": 25})
    assert counted(ledger, 5_125).hands_to_watch == 6
    assert "the amount does not tell" in " ".join(reddog("variance explain T1").split())


def test_a_tray_that_was_counted_once_has_nothing_to_explain(ledger):
    with refused("not_a_count"):
        ledger.explain_variance("T1")
    with refused("not_a_count"):
        ledger.check_tray("T2", dollars(100))


def test_a_checked_windows_variance_is_its_own_dealers(ledger, staffed):
    staffed.sign_in("dealer", "dealer-pin")
    play(staffed, "5h 9c Kd", {"ann": 25})
    assert staffed.check_tray("T1", dollars(5_000)).over_short == -25_00
    play(ledger, "5h 9c Kd", {"ann": 25})
    counted(ledger, 5_025)
    lines = ledger.exceptions_report().by_dealer
    assert {each.dealer: each.over_short for each in lines} == {"dealer": -25_00, "manager": 0}


def test_a_variance_stays_open_from_day_to_day_until_it_is_noted(clock, ledger):
    ledger.close_table("T2")
    counted(ledger, 4_993)
    clock.tick(timedelta(days=1))
    closed = ledger.close_day(reason="T2 has no count").day
    as_closed = ledger.daily_report(closed)
    assert variances(ledger) == [("T1", -7, True)]
    ledger.note_variance("T1", "Seven chips were under the rail")
    assert (variances(ledger), ledger.daily_report(closed)) == ([], as_closed)
    assert ledger.explain_variance("T1").note == "manager: Seven chips were under the rail"
