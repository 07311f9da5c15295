"""The stretches of the log that were written while the clock was in doubt."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from reddog_ledger.books.books import Books
from reddog_ledger.projections import notable
from reddog_ledger.rules import streams
from reddog_schemas.events.clock import ClockDoubted
from reddog_schemas.record import Record

_ENDINGS = ("ClockConfirmed", "DayClosed")


class Stretch(NamedTuple):
    doubted: ClockDoubted
    first: Record
    end: Record | None
    """The record that ended the doubt, if any has."""

    def holds(self, position: int) -> bool:
        return self.first.position < position <= (self.end.position if self.end else position)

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


def stretches(books: Books) -> Iterator[Stretch]:
    marks = books.stream(streams.CLOCK)
    endings = notable.positions(books.db, _ENDINGS, date.min, date.max) if marks else []
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if mark.event.type == "ClockDoubted":
            ends = [position for position in endings if position > mark.position][:1]
            ends += [following.position] if following else []
            yield Stretch(mark.event, mark, books.record(min(ends)) if ends else None)


def notes_for(books: Books, first: date, last: date, until: int | None) -> Iterator[str]:
    """A sentence if a doubt touches these days, as far as was known at the position `until`."""
    began = []
    for stretch in stretches(books):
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
