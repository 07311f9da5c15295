"""Paper sheets, typed up later: read without the lock, entered under it, and answered for."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from itertools import chain
from typing import NamedTuple

from reddog_ledger.documents.files import File
from reddog_ledger.projections.books import Books
from reddog_ledger.reports.cash_days import crossing, sums_by_person
from reddog_ledger.service.sign_in import Session
from reddog_ledger.service.write import Options, kinds_of_doubt, write
from reddog_ledger.sheets.entering import Contents
from reddog_ledger.sheets.intake import Intake
from reddog_ledger.sheets.notation import DateOrder, DecimalMark
from reddog_ledger.sheets.sheet import Reading, Sheet
from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.refs import stamp_of
from reddog_ledger.state.rule import Draft
from reddog_ledger.store import side_tables
from reddog_ledger.values.progress import Progress, unwatched
from reddog_schemas.answers.errors import Caution
from reddog_schemas.answers.imports import Imported, Preview
from reddog_schemas.errors import Refused, caution
from reddog_schemas.events import Event
from reddog_schemas.events.house import SheetDoubted, SheetImported, SheetKind
from reddog_schemas.record import Paper, Record, Ref
from reddog_schemas.text import one_of

MOST_ROWS_DURING_PLAY = 2_000
"""An import holds the write lock, and this many rows hold it for about a second."""
_LONG_AGO = timedelta(days=90)


class SheetOptions(NamedTuple):
    """As the user gave them, before they are checked."""

    dry_run: bool = False
    encoding: str | None = None
    accept: Iterable[str] = ()
    ref: str | None = None
    progress: Progress = unwatched
    dates: str | None = None
    decimal: str | None = None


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
                summary._add(record.event, record.dated, bool(record.prior_day))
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
            cautions=(
                *(caution("sheet", note) for note in (*sheet.warnings, *notes, *self._long_ago())),
                *(caution("doubt_accepted", doubt.detail) for doubt in self._doubts),
                *(caution("irregular", detail) for detail in irregular),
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

    def _reportable(self) -> Iterator[Caution]:
        limits = self._books.house.thresholds_at(self._start)
        earlier = cache(lambda day: sums_by_person(self._books, day, self._start))
        for (day, player, way), amount in self._cash.items():
            before = earlier(day)[player, way]
            yield from crossing(limits, player, way, day, before, before + amount)


def import_sheet(session: Session, kind: SheetKind, file: File, given: SheetOptions) -> Imported:
    order = None if given.dates is None else one_of(given.dates, DateOrder, "date order")
    mark = None if given.decimal is None else one_of(given.decimal, DecimalMark, "decimal mark")
    options = Options(accept=kinds_of_doubt(given.accept))
    session.require_sign_in()
    with session.reading() as books:
        reading = Reading(books.house, books.now, order, mark, given.encoding)
    contents = Contents(kind, file, reading, given.progress)
    ref = None if given.ref is None or given.dry_run else stamp_of(given.ref, contents.request())
    return Run(contents, options, dry_run=given.dry_run).write(session, ref)


class _NothingNew(Exception):
    """Leaves the write path with nothing written."""


class Run:
    def __init__(self, contents: Contents, options: Options, *, dry_run: bool) -> None:
        self._contents, self._sheet, self._options = contents, contents.sheet, options
        self._dry_run, self._wrote = dry_run, False

    def write(self, session: Session, ref: Ref | None) -> Imported:
        steps = self._decide, self._written
        try:
            return write(session, Duty.IMPORT, *steps, ref, self._options, dry_run=self._dry_run)
        except _NothingNew:
            with session.reading():
                return self._answer(self._summary, self._done(), None)

    def _decide(self, books: Books) -> Iterator[Draft]:
        self._check_play_can_wait(books)
        yield from self._drafts(books)
        if not (self._has_news() or self._is_doubted):
            raise _NothingNew
        yield from self._left_owing()
        side_tables.store_names(books.db, "player", self._intake.names)
        self._wrote = True
        yield Draft(streams.IMPORTS, self._done())

    def _check_play_can_wait(self, books: Books) -> None:
        rows, playing = self._contents.preview.length, [t.id for t in books.tables() if t.is_open]
        if rows > MOST_ROWS_DURING_PLAY and playing:
            raise Refused(
                "tables_open",
                f"The sheet's {rows:,} rows would hold up play at {', '.join(playing)}.",
                f"Close every table first, or import {MOST_ROWS_DURING_PLAY:,} rows at a time.",
            )

    def _written(self, books: Books, last: Record) -> Imported:
        if self._wrote or last.event.type != "SheetImported":
            done, summary = self._done(), self._summary
        else:
            # A repeat goes through the sheet again, for what the first answer said of it.
            deque(self._drafts(books), maxlen=0)
            done, summary = last.event, Summary.ending_at(books, last)
        return self._answer(summary, done, None if self._dry_run else last.position)

    def _answer(self, summary: Summary, done: SheetImported, position: int | None) -> Imported:
        # A ref must give its first answer again, and names are no part of what a ref stands for.
        dry_run = self._dry_run
        preview = self._contents.preview if dry_run or self._contents.kind != "players" else None
        return summary.answer(done, position, dry_run, self._sheet, preview, self._intake.warnings)

    def _drafts(self, books: Books) -> Iterator[Draft]:
        """Go through the whole sheet, and only then refuse it if it has faults."""
        faults = self._sheet.faults
        self._intake, self._summary = (
            Intake(books, faults),
            Summary(books, books.position, books.today),
        )
        for draft in self._contents.drafts(self._intake):
            if not faults:
                yield self._counted(draft)
        faults.refuse_if_any()
        doubts = self._doubts()
        # With nothing new, a doubt still stops the import: what was not read may be what is new.
        self._is_doubted = any(not getattr(each.event, "accepted", True) for each in doubts)
        if self._intake.new_rows or self._is_doubted:
            yield from map(self._counted, doubts)

    def _left_owing(self) -> Iterator[Draft]:
        yield from map(self._counted, self._intake.overdrafts.left_owing())

    def _counted(self, draft: Draft) -> Draft:
        self._summary.add(draft)
        return draft

    def _doubts(self) -> list[Draft]:
        """A doubt is dated like its entry, so that it is listed on that gaming day."""
        new_rows, drafts = self._intake.new_rows, []
        found = chain(self._sheet.doubts.about(new_rows), self._intake.doubts.about(new_rows))
        events = [
            SheetDoubted(kind=kind, row=row, detail=sentence, accepted=kind in self._options.accept)
            for kind, row, sentence in sorted(found, key=lambda doubt: doubt.row)
        ]
        for event in events:
            entry = new_rows.get(event.row) or next(iter(new_rows.values()), None)
            paper = Paper(at=entry.at, number=entry.number) if entry else None
            drafts.append(Draft(streams.IMPORTS, event, paper))
        return drafts

    def _has_news(self) -> bool:
        return bool(self._intake.added or self._intake.names)

    def _done(self) -> SheetImported:
        return SheetImported(
            kind=self._contents.kind,
            added=self._intake.added,
            skipped=self._intake.skipped,
            irregularities=len(self._summary.irregularities),
        )
