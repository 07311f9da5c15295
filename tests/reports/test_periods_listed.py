from datetime import date, timedelta

from tests.support import dollars

WEDNESDAY = date(2026, 3, 4)


def test_one_shifts_shortage_does_not_hide_behind_the_next_ones_overage(clock, ledger):
    midday = ledger.count_tray("T1", dollars(4_950))
    ledger.drop("T1", 0)
    ledger.close_table("T1", tray=dollars(5_000))
    ledger.drop("T1", 0)
    report = ledger.daily_report()
    first, second = (line for line in report.periods if line.table == "T1")
    assert (report.tables[0].over_short, first.over_short, second.over_short) == (0, -50_00, 50_00)
    assert first.ended == second.opened == midday.position


def test_a_slip_entered_late_shows_its_own_day_and_leaves_the_closed_one_alone(clock, ledger):
    clock.tick(timedelta(days=1))
    ledger.close_day(reason="The count room is behind")
    closed = ledger.daily_report(WEDNESDAY)
    ledger.close_table("T1", tray=dollars(5_000))
    late = ledger.drop("T1", dollars(20))
    assert [(s.position, s.day) for s in ledger.daily_report().slips] == [
        (late.position, WEDNESDAY)
    ]
    assert ledger.daily_report(WEDNESDAY) == closed


def test_a_day_still_to_come_is_not_called_quiet(clock, ledger):
    assert ledger.daily_report(date(2026, 3, 5)).notes[0] == "2026-03-05 has not begun."
