"""Paper sheets, typed up later: prepared without the lock, and then stored under it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from reddog_ledger.books.prepared_log import Overtaken
from reddog_ledger.files.output import File
from reddog_ledger.imports.run import NothingNew, Run
from reddog_ledger.imports.sheets.amounts import DecimalMark
from reddog_ledger.imports.sheets.doubts import DoubtKind
from reddog_ledger.imports.sheets.sheet import Reading
from reddog_ledger.imports.sheets.times import DateOrder
from reddog_ledger.progress import Progress
from reddog_ledger.rules.duties import Duty
from reddog_ledger.rules.refs import stamp_of
from reddog_ledger.sign_in import Session
from reddog_ledger.text import one_of
from reddog_ledger.write import write
from reddog_schemas.answers.imports import Imported
from reddog_schemas.events.house import SheetKind
from reddog_schemas.record import Ref

_PREPARATIONS = 2
"""An import that is overtaken this often does all of its work under the lock."""


class Options(NamedTuple):
    """As the user gave them."""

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
    run = Run(kind, file, reading, accepted, progress)
    if dry_run:
        with books.reading():
            return run.rehearse(books)
    try:
        return _write(session, run, None if ref is None else stamp_of(ref, run.request()))
    except NothingNew:
        with books.reading():
            return run.unwritten(dry_run=False)


def _write(session: Session, run: Run, ref: Ref | None) -> Imported:
    for _ in range(_PREPARATIONS):
        with suppress(Overtaken):
            run.prepare(session)
            return write(session, Duty.IMPORT, run.decide, run.written, ref)
        run.discard_preparation()
    return write(session, Duty.IMPORT, run.decide, run.written, ref)
