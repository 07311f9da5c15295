"""Paper sheets, typed up later."""

from reddog_ledger.desks.desk import Desk
from reddog_ledger.files.output import File
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.rules.staff import Duty
from reddog_ledger.text import one_of
from reddog_schemas.answers.imports import Imported
from reddog_schemas.events.house import SheetKind


class ImportDesk(Desk):
    """Each method takes a CSV, TSV or XLSX file, and adds all that is new in it or nothing.

    A refusal lists every faulty row in its `details`. `dates` ("dmy" or "mdy") and `decimal`
    ("point" or "comma") settle what the file does not.
    """

    def import_players(
        self,
        file: File,
        *,
        dry_run: bool = False,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> Imported:
        """Register players from the columns id and name."""
        return self._import("players", file, dry_run, None, None, ref, progress)

    def import_cage(
        self,
        file: File,
        *,
        dry_run: bool = False,
        dates: str | None = None,
        decimal: str | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> Imported:
        """Enter slips from the columns slip, time, player, type, amount, [tender] and [table]."""
        return self._import("cage", file, dry_run, dates, decimal, ref, progress)

    def import_hands(
        self,
        file: File,
        *,
        dry_run: bool = False,
        dates: str | None = None,
        decimal: str | None = None,
        ref: str | None = None,
        progress: Progress = unwatched,
    ) -> Imported:
        """Enter hands from table, hand, time, player, ante, raise, card1 to card3 and [paid]."""
        return self._import("hands", file, dry_run, dates, decimal, ref, progress)

    def _import(
        self,
        kind: SheetKind,
        file: File,
        dry_run: bool,
        dates: str | None,
        decimal: str | None,
        ref: str | None,
        progress: Progress,
    ) -> Imported:
        from reddog_ledger.imports.run import NothingNew, Run
        from reddog_ledger.imports.sheets.amounts import DecimalMark
        from reddog_ledger.imports.sheets.cells import Reading
        from reddog_ledger.imports.sheets.times import DateOrder

        order = None if dates is None else one_of(dates, DateOrder, "date order")
        mark = None if decimal is None else one_of(decimal, DecimalMark, "decimal mark")
        if not dry_run:
            self.require_sign_in()
        with self._reading() as books:
            reading = Reading(books.house, books.now, order, mark)
        run = Run(kind, file, reading, progress)
        with self._reading() as books:
            if dry_run:
                return run.rehearse(books)
            run.check(books)
        try:
            request = () if ref is None else run.request()
            return self._write(Duty.IMPORT, request, run.decide, run.written, ref)
        except NothingNew:
            with self._reading():
                return run.unwritten(dry_run=False)
