from datetime import date
from pathlib import Path

import pytest

from tests.support import dollars, play, refused, sql

WEDNESDAY, THURSDAY = date(2026, 3, 4), date(2026, 3, 5)


@pytest.fixture
def counted(clock, ledger):
    """Wednesday is over: the house won 20 at T1, which stays open, and all is counted."""
    play(ledger, "5h 9c Kd", {"ann": 20})
    ledger.recount_tray("T2", 0, replaces=7, reason="Not counted at opening")
    ledger.close_table("T2", tray=0)
    clock.move_to("2026-03-05T06:00-06:00")
    ledger.count_tray("T1", dollars(5_020))
    for table in ("T1", "T2"):
        ledger.drop(table, 0)
    return ledger


def test_closing_records_the_totals_and_signs_a_checkpoint(counted):
    closed = counted.close_day()
    assert (closed.day, closed.outstanding) == (WEDNESDAY, ())
    assert (closed.totals["win"], closed.totals["over_short"]) == (20_00, 0)
    assert counted.daily_report(WEDNESDAY).checkpoint == closed.checkpoint
    assert counted.audit([closed.checkpoint]).past_checkpoint == 0


def test_days_close_in_order_once_and_not_before_they_begin(clock, counted):
    with refused("in_the_future"):
        counted.close_day(date(2026, 3, 6))
    with refused("wrong_day", "reddog day close 2026-03-04"):
        counted.close_day(THURSDAY)
    counted.close_day()
    with refused("day_closed"):
        counted.close_day(WEDNESDAY)
    with refused("day_not_over", "T1"):
        counted.close_day()


def test_outstanding_items_are_listed_and_need_a_reason(clock, ledger):
    play(ledger, "5h 9c Kd", {"ann": 20})
    ledger.open_dispute("T1-1", "ann", dollars(40), claim="Misread")
    ledger.ante("T1", "bo", dollars(5))
    clock.tick(86_400)
    with refused("items_outstanding", "T1-2 is still open"):
        ledger.close_day()
    assert ledger.close_day(reason="Count room shut").outstanding == (
        "T1 (period #6) lacks its closer, drop",
        "T2 (period #7) lacks its opener, closer, drop",
        "T1-2 is still open",
        "dispute D1 is open",
    )


def test_a_table_that_plays_on_uncounted_stays_outstanding(clock, ledger):
    clock.tick(86_400)
    ledger.close_day(reason="Nobody counted")
    play(ledger, "5h 9c Kd", {"ann": 20})
    clock.tick(86_400)
    with refused("items_outstanding", r"outstanding: T1 \(period #6\) lacks its closer, drop\."):
        ledger.close_day()


def test_after_an_early_close_everything_lands_on_the_next_day(clock, empty):
    empty.close_day(accept=["early"])
    assert empty.add_player("ann").day == THURSDAY
    with refused("in_the_future"):
        empty.close_day()
    with refused("day_closed"):
        empty.open_table("T1", day=WEDNESDAY)


def test_a_later_correction_lands_on_the_current_day_in_its_own_column(counted):
    counted.close_day()
    closed = counted.daily_report(WEDNESDAY)
    counted.correct("T1-1", ["5h", "9c", "7d"], reason="Dispute", as_paid=True)
    counted.reverse(3, reason="Never paid for")
    assert counted.daily_report(WEDNESDAY) == closed
    today = counted.daily_report(THURSDAY)
    assert (today.hands, today.win, today.prior_day) == (0, 0, -60_00)
    assert (today.players[0].result, today.players[0].prior_day) == (0, -940_00)
    assert [(i.concerns, i.win, i.over_short) for i in today.prior_day_items] == [
        (WEDNESDAY, -60_00, 0),
        (WEDNESDAY, 0, 0),
        (WEDNESDAY, 0, 60_00),
    ]
    assert counted.audit().ok


def test_a_drop_counted_after_the_close_is_a_prior_day_item(clock, ledger):
    ledger.close_table("T1", tray=dollars(4_700))
    ledger.close_table("T2")
    clock.move_to("2026-03-05T09:00-06:00")
    ledger.close_day(reason="Boxes not counted")
    assert ledger.drop("T1", dollars(300)).prior_day == WEDNESDAY
    assert ledger.daily_report(WEDNESDAY).tables[0].drop is None
    [item] = ledger.daily_report(THURSDAY).prior_day_items
    assert "drop counted as 300.00" in item.summary
    assert not any("quiet" in note for note in ledger.daily_report(THURSDAY).notes)
    assert ledger.daily_report(THURSDAY).to_date[0].drop == 300_00


def test_a_day_does_not_close_over_a_finding(counted, path):
    sql(path, "UPDATE balances SET balance = balance + 1 WHERE holder = 'ann'")
    with refused("audit_failed"):
        counted.close_day()
    assert counted.info().closed_through is None


def test_a_mend_next_morning_counts_on_the_open_day_and_is_an_exception_of_both(counted):
    counted.void("T1-1", reason="Misdeal", as_paid=True)
    assert counted.daily_report(WEDNESDAY).hands == 0
    for span in [(WEDNESDAY,), (THURSDAY,), (WEDNESDAY, THURSDAY)]:
        lines = counted.exceptions_report(*span).exceptions
        assert [line.day for line in lines if line.kind == "void"] == [WEDNESDAY]


def test_a_mistyped_year_on_a_sheet_costs_one_close_and_not_ten_years_of_them(clock, ledger):
    Path("slips.csv").write_text("slip,time,player,type,amount\n9,2016-03-04 20:05,ann,buy-in,5\n")
    ledger.import_cage("slips.csv")
    clock.tick(86_400)
    closed = [ledger.close_day(reason="Not counted").day for _ in range(2)]
    assert (closed, ledger.audit().ok) == ([date(2016, 3, 4), WEDNESDAY], True)
