"""What an import comes to, added up from its records, so that a repeat gets the same answer."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache

from reddog_ledger.books.books import Books
from reddog_ledger.imports.sheets.sheet import Sheet
from reddog_ledger.reports.cash_days import cash_of_days
from reddog_ledger.reports.cash_warnings import crossing
from reddog_ledger.rules.drafts import Draft
from reddog_schemas.answers.imports import Imported, Preview
from reddog_schemas.events import Event
from reddog_schemas.events.house import SheetDoubted, SheetImported
from reddog_schemas.record import Record

_LONG_AGO = timedelta(days=90)


class Summary:
    def __init__(self, books: Books, start: int, entered_on: date) -> None:
        """`start` is the position of the last record before the import."""
        self._books, self._start, self._entered_on = books, start, entered_on
        self._days: set[date] = set()
        self._sums = Counter[str]()
        self._cash = Counter[tuple[date, str, str]]()
        self.irregularities: list[str] = []
        self._doubts: list[SheetDoubted] = []

    @classmethod
    def ending_at(cls, books: Books, last: Record) -> "Summary":
        """The summary of the import in the log that ended with this record."""
        start = last.position - 1
        while (record := books.record(start)).paper or record.event.type == "SheetDoubted":
            start -= 1
        summary = cls(books, start, last.day)
        for record in map(books.record, range(start + 1, last.position)):
            if record.event.type == "SheetDoubted":
                summary._doubts.append(record.event)
            else:
                summary._add(record.event, record.prior_day or record.day, bool(record.prior_day))
        return summary

    def add(self, draft: Draft) -> None:
        if draft.event.type == "SheetDoubted":
            self._doubts.append(draft.event)
        elif draft.paper:
            day = self._books.house.calendar.day_of(draft.paper.at)
            self._add(draft.event, day, day <= self._books.closed_through)

    def answer(
        self,
        done: SheetImported,
        position: int | None,
        dry_run: bool,
        sheet: Sheet,
        preview: Preview | None,
        notes: list[str],
    ) -> Imported:
        irregular = (f"{detail}." for detail in self.irregularities)
        return Imported(
            kind=done.kind,
            dry_run=dry_run,
            position=position,
            added=done.added,
            skipped=done.skipped,
            first_day=min(self._days, default=None),
            last_day=max(self._days, default=None),
            prior_day_items=self._sums["late"],
            buy_ins=self._sums["BoughtIn"],
            cash_outs=self._sums["CashedOut"],
            win=self._sums["win"],
            irregularities=done.irregularities + len(self._doubts),
            warnings=(
                *sheet.warnings,
                *notes,
                *self._long_ago(),
                *(doubt.detail for doubt in self._doubts),
                *irregular,
                *self._reportable(),
            ),
            unread_columns=tuple(sheet.unread_columns),
            doubts=tuple(self._doubts),
            preview=preview,
        )

    def _add(self, event: Event, day: date, late: bool) -> None:
        if event.type == "Irregularity":
            self.irregularities.append(event.detail)
        elif event.type == "Settled":
            self._sums["win"] -= sum(seat.net for seat in event.seats)
            self._sums["late"] += late
        elif event.type == "BoughtIn" or event.type == "CashedOut":
            self._sums[event.type] += event.amount
            self._sums["late"] += late
            if event.tender == "cash":
                way = "in" if event.type == "BoughtIn" else "out"
                self._cash[day, event.player, way] += event.amount
        self._days.add(day)

    def _long_ago(self) -> Iterator[str]:
        """A mistyped year is a well-formed date, so it can only be pointed out."""
        oldest = min(self._days, default=self._entered_on)
        if self._entered_on - oldest > _LONG_AGO:
            yield f"The sheet goes back to {oldest}, over {_LONG_AGO.days} days. Check the year."

    def _reportable(self) -> Iterator[str]:
        limits = self._books.house.thresholds_at(self._start)
        earlier = cache(self._cash_before)
        for (day, player, way), amount in self._cash.items():
            before = earlier(day)[player, way]
            yield from crossing(limits, player, way, day, before, before + amount)

    def _cash_before(self, day: date) -> Counter[tuple[str, str]]:
        sums = Counter[tuple[str, str]]()
        for _, row in cash_of_days(self._books, day, day):
            if row.position <= self._start:
                sums[self._books.player(row.player).id, "in"] += row.cash_in
                sums[self._books.player(row.player).id, "out"] += row.cash_out
        return sums
