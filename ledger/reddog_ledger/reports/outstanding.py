"""The day that closes next, the counts that it lacks, and what else is open."""

from collections.abc import Iterable
from datetime import date

from reddog_ledger.projections import accounts, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.debts import debt_lines
from reddog_ledger.reports.variances import variance_lines
from reddog_ledger.state.counts import Figures, Period
from reddog_ledger.subjects.day import unfinished
from reddog_ledger.values.calendar import ONE_DAY
from reddog_schemas.answers.month import Outstanding, UncountedPeriod
from reddog_schemas.reads import ShowOutstanding


def outstanding(books: Books, read: ShowOutstanding) -> Outstanding:
    day, today = oldest_open_day(books, None, books.closed_through), books.today
    return Outstanding(
        day=day,
        is_over=day < books.house.calendar.day_of(books.now),
        not_counted=uncounted_periods(books, day),
        unfinished=tuple(unfinished(books, day)),
        variances=tuple(each for each in variance_lines(books, today, today) if each.open),
        owed=debt_lines(books, accounts.closing_balances(books.db, today), today, None),
    )


def oldest_open_day(books: Books, asked: date | None, closed_through: date) -> date:
    """From before the ledger began, only days that a sheet reached need closing.

    A day that only a wrong clock reached is passed over, unless it is asked for or the clock
    still says that the ledger has not begun.
    """
    db, opened, following = books.db, books.record(1).day, closed_through + ONE_DAY
    while (day := max(following, totals.first_day(db, opened, following))) < opened - ONE_DAY:
        entered = map(books.record, accounts.positions_of_day(db, day))
        if day == asked or books.today < opened or any(record.paper for record in entered):
            break
        following = day + ONE_DAY
    return day


def uncounted_periods(books: Books, day: date) -> tuple[UncountedPeriod, ...]:
    # A table that played on without a count has no period of its own that day.
    wanted = periods.running_on_into(books.db, day) + periods.of_days(books.db, day, day)
    return not_counted((each.period, each.latest) for each in totals.counted(books.db, wanted))


def not_counted(counted: Iterable[tuple[Period, Figures]]) -> tuple[UncountedPeriod, ...]:
    return tuple(
        UncountedPeriod(table=period.table, day=period.day, opened=period.id, lacks=lacks)
        for period, figures in counted
        if (lacks := ", ".join(figures.missing()))
    )
