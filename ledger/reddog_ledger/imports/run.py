"""An import: the sheet held against the books, written, and answered for."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

from reddog_ledger.books.books import Books
from reddog_ledger.imports.contents import Contents
from reddog_ledger.imports.intake import Intake
from reddog_ledger.imports.summary import Summary
from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.duties import Duty
from reddog_ledger.sign_in import Session
from reddog_ledger.store import side_tables
from reddog_ledger.write import Options, write
from reddog_schemas.answers.imports import Imported
from reddog_schemas.errors import Refused
from reddog_schemas.events.house import SheetDoubted, SheetImported
from reddog_schemas.record import Paper, Record, Ref

MOST_ROWS_DURING_PLAY = 2_000
"""An import holds the write lock, and this many rows hold it for about a second."""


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
        side_tables.keep_names(books.db, "player", self._intake.names)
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
        """It goes through the whole sheet, and ends by refusing it if it has faults."""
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
