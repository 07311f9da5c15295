"""A month's revenue. It is read from sums by day and by period, and never from single hands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple, TypeVar

from reddog_ledger.projections import hands, periods, totals
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.hands import Won
from reddog_ledger.projections.projection import stored_day
from reddog_ledger.projections.totals import counts_of, is_prior_month
from reddog_ledger.reports.heading import current_day, heading
from reddog_ledger.reports.outstanding import not_counted
from reddog_ledger.state import streams
from reddog_ledger.state.counts import Figures, Period
from reddog_ledger.state.streams import hand_in
from reddog_ledger.store import side_tables
from reddog_ledger.subjects.catalogue import describe
from reddog_ledger.values.calendar import ONE_DAY, Month, from_micros, parse_month, shift_at
from reddog_ledger.values.text import natural_order
from reddog_schemas.answers.month import (
    DayRevenue,
    LateItem,
    MonthReport,
    ShiftRevenue,
    SpanRevenue,
    TableRevenue,
)
from reddog_schemas.reads import ReportMonth
from reddog_schemas.record import Record

K = TypeVar("K")


class _Takings(NamedTuple):
    """Some periods as now known, and the hands' win of the same days."""

    periods: list[tuple[Period, Figures]]
    won: list[Won]

    @classmethod
    def of(cls, books: Books, first: date, last: date) -> "_Takings":
        played, known = hands.win_by_period(books.db, first, last), []
        for each in totals.takings(books.db, first, last, counts_only=True):
            known.append((each.period, each.latest.after("win", played[each.period.id], 1)))
        return cls(known, hands.won(books.db, first, last))

    def within(self, first: date, last: date) -> "_Takings":
        return _Takings(
            [(period, figures) for period, figures in self.periods if first <= period.day <= last],
            [row for row in self.won if first <= row.day <= last],
        )

    def split(
        self, of_period: Callable[[Period], K], of_row: Callable[[Won], K]
    ) -> dict[K, "_Takings"]:
        """The prior-month items are in none of the parts."""
        parts = defaultdict[K, _Takings](lambda: _Takings([], []))
        for period, figures in self.periods:
            parts[of_period(period)].periods.append((period, figures))
        for row in self.won:
            if not is_prior_month(row):
                parts[of_row(row)].won.append(row)
        return parts

    def revenue(self) -> dict[str, Any]:
        own = [row for row in self.won if not is_prior_month(row)]
        counts = counts_of(figures for _, figures in self.periods)._asdict()
        return counts | {"hands": sum(r.hands for r in own), "win": sum(r.win for r in own)}

    @property
    def prior_month(self) -> int:
        return sum(row.win for row in self.won if is_prior_month(row))


def month_report(books: Books, read: ReportMonth) -> MonthReport:
    month = Month.of(current_day(books)) if read.month is None else parse_month(read.month)
    before, new_year = Month.of(month.first - ONE_DAY), month.first.replace(month=1)
    whole = _Takings.of(books, min(new_year, before.first), month.last)
    spans = {
        str(month): (own := whole.within(month.first, month.last)),
        str(before): whole.within(before.first, before.last),
        f"{month.year} so far": whole.within(new_year, month.last),
    }
    by_day = own.split(lambda period: period.day, lambda row: row.concerns)
    by_table = own.split(lambda period: period.table, lambda row: row.table)
    close, revenue = books.last(streams.month(str(month))), own.revenue()
    totals = close.event.totals if close and close.event.type == "MonthClosed" else {}
    filed_at = close.position if close else None
    notes = _notes(books, month, close, revenue["uncounted_periods"])
    head = heading(books, "Monthly revenue", month.first, month.last, *notes)
    head["status"] = "closed" if close else "provisional"
    return MonthReport(
        **head,
        month=str(month),
        **revenue,
        prior_month=own.prior_month,
        filed_win=totals.get("counted_win"),
        amended_win=(revenue["counted_win"] or 0) if close else revenue["counted_win"],
        checkpoint=side_tables.checkpoint_at(books.db, filed_at) if filed_at else None,
        compared=tuple(
            SpanRevenue(span=span, **part.revenue(), prior_month=part.prior_month)
            for span, part in spans.items()
        ),
        days=tuple(DayRevenue(day=day, **by_day[day].revenue()) for day in sorted(by_day)),
        tables=tuple(
            TableRevenue(table=table, **by_table[table].revenue())
            for table in sorted(by_table, key=natural_order)
        ),
        shifts=tuple(_by_shift(books, own.periods, filed_at)),
        not_counted=not_counted(own.periods),
        prior_month_items=_items_entered_in(books, month),
        amendments=_items_concerning(books, month, filed_at),
        to_be_signed_by=("Prepared by", "Reviewed by"),
    )


def _by_shift(
    books: Books, periods: Sequence[tuple[Period, Figures]], filed_at: int | None
) -> Iterator[ShiftRevenue]:
    """A closed month keeps the shifts that it was filed with."""
    house = books.house
    shifts = house.profile_at(filed_at).shifts or house.profile.shifts
    worked: dict[str, list[Figures]] = {shift.name: [] for shift in shifts}
    for period, figures in periods if shifts else ():
        started = house.calendar.local(from_micros(period.started_at))
        worked[shift_at(shifts, started).name].append(figures)
    for name, among in worked.items():
        won = sum(figures.win for figures in among)
        yield ShiftRevenue(shift=name, **counts_of(among)._asdict(), period_win=won)


def _notes(books: Books, month: Month, close: Record | None, uncounted: int) -> Iterator[str]:
    if month.first > books.today:
        yield f"{month} has not begun."
    if close:
        when = f"{books.house.calendar.local(close.at):%Y-%m-%d %H:%M}"
        yield f"Closed by {close.by} on {when}, at #{close.position}."
    if uncounted:
        yield "Periods that lack a count are left out of the revenue, the drop and the hold."


def _items_entered_in(books: Books, month: Month) -> tuple[LateItem, ...]:
    """What this month's entries changed in earlier months."""
    db, earlier = books.db, month.first - ONE_DAY
    touched = [p for p in periods.touched_later(db, month.first, month.last) if p.day <= earlier]
    counts = _of_counts(books, totals.counted(db, touched, counts_only=True), 0)
    return _in_order(
        *_of_hands(books, (month.first, month.last), (date.min, earlier)),
        *(item for item in counts if Month.of(item.entered) == month),
    )


def _items_concerning(books: Books, month: Month, filed_at: int | None) -> tuple[LateItem, ...]:
    """What later entries changed in this month. A late count amends only a filed month."""
    counted = (
        totals.takings(books.db, month.first, month.last, counts_only=True) if filed_at else []
    )
    return _in_order(
        *_of_hands(books, (month.last + ONE_DAY, date.max), (month.first, month.last)),
        *_of_counts(books, counted, filed_at or 0),
    )


def _of_hands(
    books: Books, entered: tuple[date, date], concerning: tuple[date, date]
) -> Iterator[LateItem]:
    for row, placed in hands.won_late(books.db, entered, concerning):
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


def _of_counts(books: Books, counted: Iterable[totals.Counted], after: int) -> Iterator[LateItem]:
    """A period brings nothing to the revenue until its last count is in, and then all of it."""
    for counts in counted:
        for position, day, kind, *_ in counts.late:
            if position > after and kind != "owed":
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
