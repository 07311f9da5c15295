"""Which trays and drawers were over or short, and between which two counts that arose."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple, cast

from reddog_ledger.projections import entries, hands, notable, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.hands import HandRow
from reddog_ledger.projections.totals import drawer_line
from reddog_ledger.reports.receipts import entry_fields
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Figures, Period
from reddog_ledger.state.trays import checks_of
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.reports import VarianceLine
from reddog_schemas.answers.variances import TrayCheck
from reddog_schemas.base import MAX_INTEGER
from reddog_schemas.events.table import TrayChecked
from reddog_schemas.record import Record

CARRIED_FOR = timedelta(days=30)
"""A variance that nobody has noted stays in the daily report for this long."""


class Window(NamedTuple):
    """The play between two counts of a tray, of which a check is one."""

    began: Record
    ended: Record
    settled: list[HandRow]
    over_short: int

    @property
    def hands(self) -> list[HandRow]:
        """Those that stand."""
        return [row for row in self.settled if row.result != "void"]


def check_receipt(books: Books, record: Record) -> TrayCheck:
    check = cast(TrayChecked, record.event)
    so_far = [each for at, each in checks_of(books, check.period) if at.position <= record.position]
    *_, before, now = 0, *(each.tray.amount - each.expected for each in so_far)
    return TrayCheck(
        **entry_fields(books, record),
        table=check.table,
        period=check.period,
        over_short=now,
        since_last_check=now - before,
    )


def windows_of(books: Books, period: Period, figures: Figures) -> list[Window]:
    """A period's counted windows, whose differences add up to that of its tray."""
    marks = [
        (record, check.after_hand or 0, check.tray.amount - check.expected)
        for record, check in checks_of(books, period.id)
    ]
    if period.ended and figures.tray_over_short is not None:
        marks.append((books.record(period.ended), MAX_INTEGER, figures.tray_over_short))
    played, found = hands.of_period(books.db, period), list[Window]()
    start = books.record(period.id), 0, 0
    for (began, first, before), (ended, last, after) in pairwise([start, *marks]):
        own = [row for row in played if first < row.number <= last]
        # A difference that a later count takes back was a miscount, or has been put right.
        undone = [i for i, each in enumerate(found) if each.over_short == before - after != 0]
        if undone:
            found[undone[-1]] = found[undone[-1]]._replace(over_short=0)
        found.append(Window(began, ended, own, 0 if undone else after - before))
    return found


def note_on(books: Books, period: int, until: int | None = None) -> str | None:
    record = books.log.last(streams.variance(period), until or books.position)
    return (
        f"{record.by}: {record.event.note}"
        if record and record.event.type == "VarianceNoted"
        else None
    )


def variance_lines(books: Books, first: date, last: date) -> tuple[VarianceLine, ...]:
    """As they stood when the last of these days was closed."""
    close, lines = notable.closes(books.db).get(last), []
    since = max(first, date.min + CARRIED_FOR) - CARRIED_FOR
    for place, day, period, of, amount in _variances(books, since, last, close):
        if amount:
            note = note_on(books, period, close)
            line = VarianceLine(
                place=place,
                day=day,
                period=period,
                of=of,
                over_short=amount,
                open=not note,
                note=note,
            )
            lines += [line] if line.open or day >= first else []
    return tuple(sorted(lines, key=lambda line: (line.day, natural_order(line.place), line.period)))


def _variances(
    books: Books, first: date, last: date, close: int | None
) -> Iterator[tuple[str, date, int, Literal["table", "tray", "cash", "chips"], int | None]]:
    for counts in totals.counted(books.db, periods.of_days(books.db, first, last)):
        period, figures = counts.period, counts.through(last)
        is_whole = figures.over_short is not None
        yield period.table, period.day, period.id, "table" if is_whole else "tray", figures.variance
    for opened in entries.drawers_of_days(books.db, first, last):
        if (line := drawer_line(books.db, books, opened, close)).day >= first:
            yield line.drawer, line.day, opened, "cash", line.cash_over_short
            yield line.drawer, line.day, opened, "chips", line.chips_over_short
