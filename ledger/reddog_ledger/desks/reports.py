"""Reports, each for one gaming day or a range. The default is the current day."""

from datetime import date
from typing import TYPE_CHECKING

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.desks.desk import Desk
from reddog_ledger.errors import BadInput
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.rules.calendar import YEARS

if TYPE_CHECKING:
    from reddog_schemas.answers.fairness import FairnessReport
    from reddog_schemas.answers.reports import CashReport, DailyReport, ExceptionsReport, Statement


class ReportDesk(Desk):
    def daily_report(self, day: date | None = None, last: date | None = None) -> "DailyReport":
        """The master game report."""
        from reddog_ledger.reports.daily import daily_report

        with self._reading() as books:
            return daily_report(books, *span(books, day, last))

    def cash_report(self, day: date | None = None, last: date | None = None) -> "CashReport":
        """Currency in and out, for each player and gaming day."""
        from reddog_ledger.reports.cash import cash_report

        with self._reading() as books:
            # Cash goes by the time of each transaction, so an early close does not move it on.
            by_the_clock = books.house.calendar.day_of(books.now)
            return cash_report(books, *span(books, day or (None if last else by_the_clock), last))

    def exceptions_report(
        self, day: date | None = None, last: date | None = None
    ) -> "ExceptionsReport":
        """Mends, changes, failed sign-ins and variances."""
        from reddog_ledger.reports.exceptions import exceptions_report

        with self._reading() as books:
            return exceptions_report(books, *span(books, day, last))

    def statement(
        self, player: str, day: date | None = None, last: date | None = None
    ) -> "Statement":
        """Every movement of a bankroll. With no day given, its whole history."""
        from reddog_ledger.reports.statement import statement

        with self._reading() as books:
            return statement(books, books.player(player).id, *span_or_all(books, day, last))

    def fairness_report(
        self, day: date | None = None, last: date | None = None, *, progress: Progress = unwatched
    ) -> "FairnessReport":
        """Wins, cards, raises, cuts and voids against chance. With no day given, every hand."""
        from reddog_ledger.reports.fairness import fairness_report

        with self._reading() as books:
            first, last = span_or_all(books, day, last)
        return fairness_report(books, first, last, progress)


def current_day(books: Books) -> date:
    """A day that was closed early is still the one reported, until the next has a record."""
    return max(books.house.calendar.day_of(books.now), books.record(books.head.position).day)


def span_or_all(books: Books, first: date | None, last: date | None) -> tuple[date, date]:
    return span(books, first, last or (None if first else current_day(books)))


def span(books: Books, first: date | None, last: date | None) -> tuple[date, date]:
    """With only `last`, from the ledger's first day. With neither, the current day."""
    if first is None and last is None:
        first = current_day(books)
    elif first is None:
        first = min(days.first_day(books.db, books.record(1).day), last or date.max)
    last = last or first
    if first > last or first.year not in YEARS or last.year not in YEARS:
        raise BadInput("bad_day", f"There are no days from {first} to {last}.", "Check the range.")
    return first, last
