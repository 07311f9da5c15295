"""The days that a report covers. The default is the current day."""

from datetime import date

from reddog_ledger.books import days
from reddog_ledger.books.books import Books
from reddog_ledger.rules.calendar import YEARS, Month, parse_month
from reddog_schemas.errors import BadInput


def span_of_cash(books: Books, first: date | None, last: date | None) -> tuple[date, date]:
    """Cash goes by the time of each transaction, so an early close does not move it on."""
    by_the_clock = books.house.calendar.day_of(books.now)
    return span(books, first or (None if last else by_the_clock), last)


def current_day(books: Books) -> date:
    """A day that was closed early is still the one reported, until the next has a record."""
    return max(books.house.calendar.day_of(books.now), books.record(books.head.position).day)


def month(books: Books, typed: str | None) -> Month:
    return Month.of(current_day(books)) if typed is None else parse_month(typed)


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
