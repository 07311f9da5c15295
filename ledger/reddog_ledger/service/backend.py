"""What a `Ledger` stands on: a database of its own, or a server. A new ledger starts here."""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from datetime import time
from typing import Any, Protocol, TypeVar

from reddog_ledger.projections import engine
from reddog_ledger.projections.appending import Signature, append
from reddog_ledger.projections.books import Books
from reddog_ledger.projections.checkpoints import public_key
from reddog_ledger.service import write
from reddog_ledger.service.reads import READERS
from reddog_ledger.service.sign_in import Session
from reddog_ledger.service.write import Options
from reddog_ledger.state import streams
from reddog_ledger.state.refs import stamp_of
from reddog_ledger.state.rule import Draft
from reddog_ledger.store import keys
from reddog_ledger.store.database import Database
from reddog_ledger.store.engines import Location, create_database, open_database
from reddog_ledger.store.keys import acting
from reddog_ledger.values.calendar import parse_zone
from reddog_ledger.values.progress import Progress
from reddog_schemas.base import Shape
from reddog_schemas.commands import AnyCommand
from reddog_schemas.errors import BadInput, Refused, Unusable
from reddog_schemas.events.house import FORMAT, LedgerOpened
from reddog_schemas.record import Ref
from reddog_schemas.request import Read
from reddog_schemas.settings import Thresholds
from reddog_schemas.text import quoted

T = TypeVar("T")


class Backend(Protocol):
    """A back end runs a command and answers a read, for whoever has signed in."""

    def run(self, command: AnyCommand, options: Options) -> Shape: ...

    def read(self, read: Read[Any], progress: Progress) -> Any: ...

    @property
    def by(self) -> str: ...

    def sign_in(self, staff: str, pin: str | None, role: str | None) -> object: ...

    def close(self) -> None: ...


class Direct:
    """A back end with a connection of its own, and the store of its session."""

    def __init__(self, db: Database, by: str | None = None, pin: str | None = None) -> None:
        self.books, self.session = Books(db), Session(self, by, pin)

    def run(self, command: AnyCommand, options: Options) -> Shape:
        return write.execute(self.session, command, options)

    def read(self, read: Read[Any], progress: Progress) -> Any:
        return READERS[type(read)].answer(self.session, read, progress)

    @property
    def by(self) -> str:
        return self.session.by

    def sign_in(self, staff: str, pin: str | None, role: str | None) -> None:
        self.session.sign_in(staff, pin, role)

    def close(self) -> None:
        self.books.db.close()

    def borrow(self) -> AbstractContextManager[Books]:
        return nullcontext(self.books)

    def write(self, work: Callable[[Books], T]) -> T:
        with self.books.writing():
            return work(self.books)


def create_ledger(
    location: Location,
    timezone: str | None,
    day_starts: time,
    currency: str,
    by: str | None,
    *,
    demo: bool,
    ref: str | None,
) -> None:
    zone, starts = parse_zone(timezone or local_zone()).key, day_starts.replace(tzinfo=None)
    if not re.fullmatch("[A-Z]{3}", code := currency.strip().upper()):
        cause = f"{quoted(currency)} is not a currency."
        raise BadInput("bad_currency", cause, "Write it like USD.")
    stamp, signature = stamp_of(ref, ("init", zone, starts, code)), Signature(acting(by))
    try:
        with create_database(location) as db:
            engine.reset(db)
            origin = f"reddog/{os.urandom(8).hex()}"
            keys.ensure_key(keys.key_path(db, "dealing"))
            opened = LedgerOpened(
                format=FORMAT,
                origin=origin,
                timezone=zone,
                day_starts=starts,
                currency=code,
                public_key=public_key(db, origin),
                thresholds=Thresholds(),
                demo=demo,
            )
            books = Books(db).refresh()
            append(books, [Draft(streams.HOUSE, opened)], signature, stamp)
    except Refused:
        if not (stamp and _began_with(location, stamp)):
            raise


def local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError, OSError):
        return "UTC"


def _began_with(location: Location, ref: Ref) -> bool:
    with suppress(Unusable), closing(open_database(location)) as db, Books(db).reading() as books:
        return books.record(1).ref == ref
    return False
