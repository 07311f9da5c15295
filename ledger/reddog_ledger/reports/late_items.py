"""Entries that concern a month other than the one in which they were made."""

from collections.abc import Iterable, Iterator
from datetime import date

from reddog_ledger.books import days, months
from reddog_ledger.books.books import Books
from reddog_ledger.projections import house_win, periods
from reddog_ledger.projections.projection import stored_day
from reddog_ledger.rules.calendar import ONE_DAY, Month
from reddog_ledger.rules.meaning import describe
from reddog_ledger.rules.streams import hand_in
from reddog_schemas.answers.month import LateItem


def entered_in(books: Books, month: Month) -> tuple[LateItem, ...]:
    """What this month's entries changed in earlier months."""
    db, earlier = books.db, month.first - ONE_DAY
    touched = [p for p in periods.touched_later(db, month.first, month.last) if p.day <= earlier]
    counts = _of_counts(books, days.counted(db, touched, counts_only=True), 0)
    return _in_order(
        *_of_hands(books, (month.first, month.last), (date.min, earlier)),
        *(item for item in counts if Month.of(item.entered) == month),
    )


def concerning(books: Books, month: Month, filed_at: int | None) -> tuple[LateItem, ...]:
    """What later entries changed in this month. A late count amends only a filed month."""
    counted = months.counted(books.db, month.first, month.last) if filed_at else []
    return _in_order(
        *_of_hands(books, (month.last + ONE_DAY, date.max), (month.first, month.last)),
        *_of_counts(books, counted, filed_at or 0),
    )


def _of_hands(
    books: Books, entered: tuple[date, date], concerning: tuple[date, date]
) -> Iterator[LateItem]:
    for row, placed in house_win.won_late(books.db, entered, concerning):
        record = books.record(placed)
        hand = hand_in(record.stream)
        yield LateItem(
            concerns=row.concerns,
            entered=row.day,
            table=row.table,
            position=placed if hand else None,
            summary=f"{hand}: {describe(record.event)}" if hand else f"Paper hands: {row.hands:,}",
            win=row.win,
        )


def _of_counts(books: Books, counted: Iterable[days.Counted], after: int) -> Iterator[LateItem]:
    """A period brings nothing to the revenue until its last count is in, and then all of it."""
    for counts in counted:
        for position, day, *_ in counts.late:
            if position > after:
                old, new = counts.before(position), counts.before(position + 1)
                yield LateItem(
                    concerns=counts.period.day,
                    entered=stored_day(day),
                    table=counts.period.table,
                    position=position,
                    summary=describe(books.record(position).event),
                    counted_win=(new.counted_win or 0) - (old.counted_win or 0),
                )


def _in_order(*items: LateItem) -> tuple[LateItem, ...]:
    return tuple(sorted(items, key=lambda item: (item.entered, item.position or 0, item.concerns)))
