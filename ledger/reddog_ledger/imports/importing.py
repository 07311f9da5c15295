"""Paper sheets, typed up later: read without the lock, and then entered under it."""

from collections.abc import Iterable
from typing import NamedTuple

from reddog_ledger.files.output import File
from reddog_ledger.imports.contents import Contents
from reddog_ledger.imports.run import Run
from reddog_ledger.imports.sheets.amounts import DecimalMark
from reddog_ledger.imports.sheets.doubts import DoubtKind
from reddog_ledger.imports.sheets.sheet import Reading
from reddog_ledger.imports.sheets.times import DateOrder
from reddog_ledger.progress import Progress
from reddog_ledger.rules.refs import stamp_of
from reddog_ledger.sign_in import Session
from reddog_ledger.text import one_of
from reddog_schemas.answers.imports import Imported
from reddog_schemas.events.house import SheetKind


class Options(NamedTuple):
    """The options as the user gave them, before they are checked."""

    dry_run: bool
    encoding: str | None
    accept: Iterable[str]
    dates: str | None = None
    decimal: str | None = None


def import_sheet(
    session: Session,
    kind: SheetKind,
    file: File,
    options: Options,
    ref: str | None,
    progress: Progress,
) -> Imported:
    dry_run, encoding, accept, dates, decimal = options
    order = None if dates is None else one_of(dates, DateOrder, "date order")
    mark = None if decimal is None else one_of(decimal, DecimalMark, "decimal mark")
    typed = [accept] if isinstance(accept, str) else accept
    accepted = {one_of(each, DoubtKind, "kind of doubt") for each in typed}
    if not dry_run:
        session.require_sign_in()
    with session.books.reading() as books:
        reading = Reading(books.house, books.now, order, mark, encoding)
    contents = Contents(kind, file, reading, progress)
    if dry_run:
        with books.reading():
            return Run(contents, accepted).rehearse(books)
    stamp = None if ref is None else stamp_of(ref, contents.request())
    return Run(contents, accepted).write(session, stamp)
