"""Paper sheets, typed up later: read without the lock, and then entered under it."""

from collections.abc import Iterable
from typing import NamedTuple

from reddog_ledger.files.output import File
from reddog_ledger.imports.contents import Contents
from reddog_ledger.imports.run import Run
from reddog_ledger.imports.sheets.amounts import DecimalMark
from reddog_ledger.imports.sheets.sheet import Reading
from reddog_ledger.imports.sheets.times import DateOrder
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.rules.refs import stamp_of
from reddog_ledger.sign_in import Session
from reddog_ledger.write import Options, kinds_of_doubt
from reddog_schemas.answers.imports import Imported
from reddog_schemas.events.house import SheetKind
from reddog_schemas.text import one_of


class SheetOptions(NamedTuple):
    """As the user gave them, before they are checked."""

    dry_run: bool = False
    encoding: str | None = None
    accept: Iterable[str] = ()
    ref: str | None = None
    progress: Progress = unwatched
    dates: str | None = None
    decimal: str | None = None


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
