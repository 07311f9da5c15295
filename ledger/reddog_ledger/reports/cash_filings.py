"""The currency transaction reports that are due, and those that have been filed."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cache, partial

from reddog_ledger.books.books import Books
from reddog_ledger.reports.cash_days import CashDay, sums
from reddog_ledger.rules.compliance import filings
from reddog_schemas.answers.reports import ReportDue, ReportFiled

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
