"""What every report shares: the days that it covers, its heading, and notes on the clock."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from reddog_ledger.projections import entries, notable, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.state import streams
from reddog_ledger.values.calendar import YEARS
from reddog_schemas.errors import BadInput
from reddog_schemas.events.house import ClockDoubted
from reddog_schemas.record import Record

_ENDINGS = ("ClockConfirmed", "DayClosed")


def current_day(books: Books) -> date:
    """A day that was closed early is still the one reported, until the next has a record."""
    return max(books.house.calendar.day_of(books.now), books.record(books.head.position).day)


def days_asked_or_all(books: Books, first: date | None, last: date | None) -> tuple[date, date]:
    return days_asked(books, first, last or (None if first else current_day(books)))


def days_asked(books: Books, first: date | None, last: date | None) -> tuple[date, date]:
    """With only `last`, from the ledger's first day. With neither, the current day."""
    if first is None and last is None:
        first = current_day(books)
    elif first is None:
        first = min(totals.first_day(books.db, books.record(1).day), last or date.max)
    last = last or first
    if first > last or first.year not in YEARS or last.year not in YEARS:
        raise BadInput("bad_day", f"There are no days from {first} to {last}.", "Check the range.")
    return first, last


def heading(books: Books, title: str, first: date, last: date, *notes: str) -> dict[str, Any]:
    house = books.house
    # A closed day keeps the name and licence that the house had then, if it had set them.
    then = house.profile_at(notable.closes(books.db).get(last))
    return {
        "title": title,
        "day": first,
        "last_day": last,
        "status": "closed" if last <= books.closed_through else "provisional",
        "currency": house.currency,
        "house": then.name or house.profile.name,
        "licence": then.licence or house.profile.licence,
        "timezone": house.calendar.zone.key,
        "version": _version(),
        "notes": (*notes, *_unverified(books, first, last), *["This is a demo."] * house.demo),
    }


@cache
def _version() -> str:
    from importlib.metadata import version

    return version("reddog-ledger")


def _unverified(books: Books, first: date, last: date) -> list[str]:
    since = books.house.controls_since or date.max
    if since < first:
        return []
    if since <= last and books.house.format_at(1) >= 3:
        began = entries.business_began(books.db)
        if not began or books.record(began).verified:
            return []
    until = "" if since > last else f" until {since}"
    return [f"Staff controls off{until}: who acted is recorded, but unverified."]


class Stretch(NamedTuple):
    doubted: ClockDoubted
    first: Record
    end: Record | None
    """The record that ended the doubt, if any has."""

    def true_days(self, books: Books) -> tuple[date, date] | None:
        """The first and last day on which a misdated stretch can really have been written."""
        if self.end and self.end.event.type == "ClockConfirmed":
            return None
        first, calendar = self.doubted.trusted_day, books.house.calendar
        if self.doubted.server:
            first = calendar.day_of(self.doubted.server)
        if self.end and self.end.event.type == "ClockAgreed":
            return first, max(first, self.end.day)
        is_right_again = not self.end and not books.clock_doubt()
        return first, max(first, books.today) if is_right_again else first


def doubted_stretches(books: Books) -> Iterator[Stretch]:
    marks = books.stream(streams.CLOCK)
    endings = notable.positions(books.db, _ENDINGS, date.min, date.max) if marks else []
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if mark.event.type == "ClockDoubted":
            ends = [position for position in endings if position > mark.position][:1]
            ends += [following.position] if following else []
            yield Stretch(mark.event, mark, books.record(min(ends)) if ends else None)


def clock_notes(books: Books, first: date, last: date, until: int | None) -> Iterator[str]:
    """A sentence if a doubt touches these days, as far as was known at the position `until`."""
    began = []
    for stretch in doubted_stretches(books):
        if stretch.first.position <= (until or books.position):
            is_ended_here = stretch.end is not None and stretch.end.position == until
            days = [stretch.first.day, books.house.calendar.day_of(stretch.first.at)]
            if stretch.end and stretch.end.position <= (until or books.position):
                days += [stretch.end.day]
            if is_ended_here or any(first <= day <= last for day in days):
                began.append(f"#{stretch.first.position}")
    if began:
        marks = ", ".join(began[:5]) + (" and later" if began[5:] else "")
        yield f"The clock was in doubt from {marks}, so entries may be dated on another day."
