"""The currency transaction reports that are due, and those that have been filed."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cache, partial

from reddog_ledger.books.books import Books
from reddog_ledger.reports.cash_days import CashDay, cash_days, sums
from reddog_ledger.rules.compliance import filings
from reddog_schemas.answers.reports import ReportDue, ReportFiled
from reddog_schemas.events.compliance import CashReportFiled

TIME_TO_FILE = timedelta(days=15)


def due(books: Books, days: Iterable[CashDay]) -> Iterator[ReportDue]:
    filed_days = cache(lambda player: {filing.day for _, filing in filings(books, player)})
    today = books.house.calendar.local(books.now).date()
    for each in days:
        if each.reportable and each.day not in filed_days(each.player):
            yield ReportDue(
                player=each.player,
                day=each.day,
                due=each.day + TIME_TO_FILE,
                cash_in=each.cash_in,
                cash_out=each.cash_out,
                overdue=today > each.day + TIME_TO_FILE,
            )


def filed(books: Books, days: Iterable[CashDay]) -> Iterator[ReportFiled]:
    filings_of = cache(partial(filings, books))
    for each in days:
        for record, filing in filings_of(each.player):
            if filing.day == each.day:
                since = [row for row in each.rows if row.position > record.position]
                yield ReportFiled(
                    player=each.player,
                    day=each.day,
                    number=filing.number,
                    recorded=record.day,
                    by=record.by,
                    cash_changed_since=any(sums(since)),
                )


def filing_warnings(books: Books, filing: CashReportFiled, position: int) -> Iterator[str]:
    """Warn of what is most likely a mistyped player or day."""
    days = cash_days(books, filing.day, filing.day, filing.player)
    then = (day._replace(rows=[r for r in day.rows if r.position < position]) for day in days)
    if not any(day.reportable for day in then):
        yield (
            f"This ledger shows no reportable cash of {filing.player}'s on {filing.day}. "
            "For the reports that are due: reddog report cash"
        )
