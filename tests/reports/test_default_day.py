from datetime import date, timedelta

from tests.support import dollars

WEDNESDAY, THURSDAY = date(2026, 3, 4), date(2026, 3, 5)


def last_days(ledger):
    reports = ledger.daily_report(), ledger.exceptions_report(), ledger.fairness_report()
    return {report.last_day for report in (*reports, ledger.statement("ann"))}


def test_a_day_closed_early_is_the_one_reported_until_the_next_has_a_record(clock, empty):
    empty.add_player("ann")
    empty.close_day(accept=["early"])
    assert last_days(empty) == {WEDNESDAY}
    empty.buy_in("ann", dollars(5_000))
    assert last_days(empty) == {THURSDAY}


def test_the_cash_report_stays_with_the_clock_after_an_early_close(clock, empty):
    empty.add_player("ann")
    empty.close_day(accept=["early"])
    empty.buy_in("ann", dollars(5_000))
    [line] = empty.cash_report().players
    assert (line.day, line.amended_in) == (WEDNESDAY, dollars(5_000))


def test_a_new_day_is_reported_before_it_has_a_record(clock, ledger):
    clock.tick(timedelta(days=1))
    assert last_days(ledger) == {THURSDAY}
