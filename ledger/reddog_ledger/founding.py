"""Starting a ledger: its database, its two keys and its first record."""

import os
import re
from contextlib import closing, suppress
from datetime import time

from reddog_ledger.books.appending import Signature, append
from reddog_ledger.books.books import Books
from reddog_ledger.books.checkpoints import public_key
from reddog_ledger.projections import engine
from reddog_ledger.rules import streams
from reddog_ledger.rules.calendar import parse_zone
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.refs import stamp_of
from reddog_ledger.sign_in import acting
from reddog_ledger.store import keys
from reddog_ledger.store.engines import Location, create_database, open_database
from reddog_schemas.errors import BadInput, Refused, Unusable
from reddog_schemas.events.house import FORMAT, LedgerOpened
from reddog_schemas.record import Ref
from reddog_schemas.settings import Thresholds
from reddog_schemas.text import quoted


def found(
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
