"""Mends paid from a tray, counts under the wrong day, and closing days and months."""

from datetime import date, timedelta

import pytest

from tests.support import play, refused, sql

TODAY, DAY = date(2026, 3, 4), timedelta(days=1)
on_a_file = pytest.mark.usefixtures("path")


@pytest.fixture
def next_shift(clock, ledger):
    """ann was paid 50 on T1-1, the tray was counted right, and another period has begun."""
    play(ledger, "5h 9c 7d", {"ann": 25})
    ledger.count_tray("T1", 4_950_00)
    ledger.drop("T1", 0)
    return ledger


def over_short(ledger, closer):
    ledger.close_table("T1", tray=closer)
    ledger.drop("T1", 0)
    return [line.over_short for line in ledger.daily_report().periods if line.table == "T1"]


@on_a_file
@pytest.mark.parametrize(
    ("line", "closer"),
    [
        ("correct T1-1 --raise ann=25", 4_900_00),
        ("void T1-1", 5_000_00),
        ("adjust ann 20", 4_930_00),
        ("adjust ann 20 --charge", 4_970_00),
        ("dispute resolve D1 upheld --raise ann=25", 4_900_00),
        ("dispute resolve D1 goodwill --pay 20", 4_930_00),
    ],
)
def test_a_mend_paid_from_the_tray_leaves_no_period_over_or_short(next_shift, reddog, line, closer):
    next_shift.open_dispute("T1-1", "ann", 50_00, claim="raise not paid")
    reddog(f"{line} --reason tape --from-tray t1")
    assert over_short(next_shift, closer) == [0, 0]
    assert next_shift.audit().ok
    assert next_shift.replay("T1-1").ok


@on_a_file
def test_a_mend_that_moves_no_chips_belongs_to_the_period_of_its_hand(next_shift):
    next_shift.correct("T1-1", raises={"ann": 25_00}, reason="miskeyed", as_paid=True)
    assert over_short(next_shift, 4_950_00) == [50_00, 0]


@on_a_file
def test_a_tray_pays_only_at_an_open_table_and_for_what_was_paid(next_shift):
    next_shift.close_table("T2")
    with refused("table_closed"):
        next_shift.void("T1-1", reason="x", from_tray="T2")
    next_shift.ante("T1", "ann", 5_00)
    with refused("tray_untouched"):
        next_shift.void("T1-2", reason="x", from_tray="T1")
    next_shift.open_dispute("T1-1", "ann", 50_00, claim="x")
    with refused("wrong_remedy"):
        next_shift.resolve_dispute("D1", "denied", reason="x", from_tray="T1")


def test_a_count_under_the_wrong_day_is_moved_with_its_period(clock, ledger, reddog):
    ledger.close_table("T2")
    ledger.close_table("T1", tray=5_000_00)
    ledger.drop("T1", 0)
    clock.tick(timedelta(hours=14, minutes=50))
    wrong = ledger.open_table("T1", tray=5_000_00).position
    ledger.fill("T1", 100_00)
    clock.tick(timedelta(hours=1))
    moved = reddog.json(f"table count T1 5000 --replaces {wrong} --day 2026-03-05 --reason early")
    assert moved["period_day"] == "2026-03-05"
    assert [line.kind for line in ledger.exceptions_report().exceptions] == ["count moved"]
    assert not any("T1" in item for item in ledger.close_day(reason="T2").outstanding)
    ledger.close_table("T1", tray=5_120_00)
    assert ledger.drop("T1", 0).prior_day is None
    assert ledger.daily_report(TODAY + DAY).counted_win == 20_00
    with refused("day_closed"):
        ledger.recount_tray("T1", 5_000_00, replaces=wrong, day=TODAY, reason="back")
    clock.tick(DAY)
    assert ledger.close_day().audited_since
    assert ledger.audit().ok


@on_a_file
def test_a_count_takes_a_new_amount_and_a_new_day_together(next_shift):
    count = next_shift.daily_report().periods[1].opened
    next_shift.recount_tray("T1", 4_940_00, replaces=count, day=TODAY + DAY, reason="x")
    assert next_shift.daily_report(TODAY + DAY).tables[0].opener == 4_940_00
    assert next_shift.daily_report(TODAY).tables[0].over_short == -10_00


@on_a_file
def test_a_run_of_days_is_closed_whole_or_not_at_all(clock, empty, reddog):
    clock.tick(2 * DAY)
    empty.open_table("T1")
    empty.close_table("T1")
    clock.tick(2 * DAY)
    assert reddog.refusal("day close --through 2026-03-07") == (3, "items_outstanding")
    assert reddog.refusal("day close --through 2026-03-09 --reason x") == (3, "in_the_future")
    assert empty.info().closed_through is None
    line = "day close --through 2026-03-07 --reason uncounted --ref run"
    closed = reddog.json(line)
    assert closed["closed"] == [f"2026-03-0{day}" for day in range(4, 8)]
    assert reddog.json(line) == closed
    assert empty.daily_report(TODAY).checkpoint == closed["checkpoint"]
    assert reddog.refusal("day close --through 2026-03-07") == (3, "day_closed")
    clock.tick(DAY)
    assert empty.close_day().audited_since
    assert empty.audit().ok


def test_a_month_is_filed_once_and_a_late_count_amends_it(clock, ledger, reddog):
    play(ledger, "5h 9c Kd", {"ann": 25})
    ledger.close_table("T1", tray=5_025_00)
    assert reddog.refusal("month close 2026-03") == (3, "days_open")
    clock.tick(28 * DAY)
    ledger.confirm_clock()
    ledger.close_day(through=date(2026, 3, 31), reason="no counts")
    unfiled = ledger.month_report("2026-03")
    assert (unfiled.status, unfiled.counted_win, unfiled.filed_win) == ("provisional", None, None)
    filed = ledger.close_month("2026-03", accept=["uncounted"])
    assert "want of a count: 2" in filed.warnings[-1]
    assert reddog.refusal("month close 2026-03") == (3, "month_closed")
    ledger.drop("T1", 0)
    ledger.void("T1-1", reason="misdeal", as_paid=True)
    march, april = reddog.json("report month 2026-03"), ledger.month_report()
    assert (march["filed_win"], march["amended_win"], march["win"]) == (0, 25_00, 25_00)
    assert (march["status"], march["checkpoint"]) == ("closed", filed.checkpoint)
    assert (april.win, april.prior_month) == (0, -25_00)
    assert ledger.audit().ok


def test_no_month_is_filed_from_stored_figures_that_were_changed(clock, next_shift, path):
    clock.tick(28 * DAY)
    next_shift.confirm_clock()
    next_shift.close_day(through=date(2026, 3, 31), reason="no counts")
    sql(path, "UPDATE period_entries SET amount = 1 WHERE kind = 'closer'")
    with refused("audit_failed", "The month stays open"):
        next_shift.close_month("2026-03")


@on_a_file
@pytest.mark.parametrize(
    ("line", "code"),
    [
        *[(f"report month {typed}", "bad_day") for typed in ("2026-13", "March", "0000-01")],
        ("month close 2026-03-31", "bad_day"),
        ("house set --shifts day", "bad_setting"),
        ("house set --shifts day=6:00,Day=14:00", "bad_setting"),
        ("house set --shifts day=6:00,swing=06:00", "bad_setting"),
        ("house set --shifts day=25:00", "bad_time"),
        (f"house set --name {'x' * 121}", "bad_setting"),
    ],
)
def test_a_month_or_a_setting_that_makes_no_sense_is_refused(empty, reddog, line, code):
    assert reddog.refusal(line) == (2, code)
