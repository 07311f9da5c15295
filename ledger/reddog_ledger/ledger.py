"""`Ledger`: every desk behind one object."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import Self

from reddog_ledger import clock
from reddog_ledger.desks.archive import ArchiveDesk
from reddog_ledger.desks.cage import CageDesk
from reddog_ledger.desks.counts import CountDesk
from reddog_ledger.desks.days import DayDesk
from reddog_ledger.desks.disputes import DisputeDesk
from reddog_ledger.desks.evidence import EvidenceDesk
from reddog_ledger.desks.hands import HandDesk
from reddog_ledger.desks.house import HouseDesk, found_house
from reddog_ledger.desks.imports import ImportDesk
from reddog_ledger.desks.mends import MendDesk
from reddog_ledger.desks.play import PlayDesk
from reddog_ledger.desks.players import PlayerDesk
from reddog_ledger.desks.reports import ReportDesk
from reddog_ledger.desks.slips import SlipDesk
from reddog_ledger.desks.staff import StaffDesk
from reddog_ledger.desks.tables import TableDesk
from reddog_ledger.errors import BadInput, Refused, Unusable
from reddog_ledger.money import parse_amount
from reddog_ledger.progress import Progress, unwatched
from reddog_ledger.projections.opening import open_current
from reddog_ledger.rules.calendar import Calendar, parse_zone
from reddog_ledger.rules.refs import stamp_of
from reddog_ledger.store.engines import Location, create_database
from reddog_ledger.text import quoted
from reddog_schemas.record import Ref

DAY_STARTS = time(6)


class Ledger(
    PlayDesk,
    CageDesk,
    PlayerDesk,
    TableDesk,
    CountDesk,
    SlipDesk,
    MendDesk,
    StaffDesk,
    HandDesk,
    DisputeDesk,
    DayDesk,
    ReportDesk,
    EvidenceDesk,
    ImportDesk,
    ArchiveDesk,
    HouseDesk,
):
    """One open ledger, for one thread. Amounts are integers of cents.

    A method that writes does all of its work or none. Given the same `ref` and arguments again, it
    writes nothing and gives its first answer. Every refusal is a `LedgerError`.
    """

    @classmethod
    def open(
        cls,
        location: Location,
        *,
        by: str | None = None,
        pin: str | None = None,
        progress: Progress = unwatched,
    ) -> Self:
        """Open an existing ledger, acting as `by` or else as the OS user.

        Stored figures that are missing or out of date are rebuilt first, which `progress` follows.
        """
        db = open_current(location, progress)
        try:
            return cls(db, by, pin)
        except BaseException:
            db.close()
            raise

    @classmethod
    def create(
        cls,
        location: Location,
        *,
        timezone: str | None = None,
        day_starts: time = DAY_STARTS,
        currency: str = "USD",
        by: str | None = None,
        demo: bool = False,
        ref: str | None = None,
    ) -> Self:
        """Start a ledger and its two key files. The time zone is this machine's unless given."""
        calendar = Calendar(parse_zone(timezone or local_zone()), day_starts.replace(tzinfo=None))
        if not re.fullmatch("[A-Z]{3}", code := currency.strip().upper()):
            raise BadInput(
                "bad_currency", f"{quoted(currency)} is not a currency.", "Write it like USD."
            )
        stamp = stamp_of(ref, ("init", calendar.zone.key, calendar.day_starts, code))
        try:
            with create_database(location) as db:
                found_house(db, calendar, code, cls(db, by).by, demo=demo, ref=stamp)
        except Refused:
            if not (stamp and cls._began_with(location, stamp)):
                raise
        return cls.open(location, by=by)

    @classmethod
    def _began_with(cls, location: Location, ref: Ref) -> bool:
        with suppress(Unusable), cls.open(location) as ledger, ledger._reading() as books:
            return books.record(1).ref == ref
        return False

    def parse_amount(self, text: str) -> int:
        """Cents from an amount as people type it, in this ledger's currency."""
        with self._reading() as books:
            return parse_amount(text, books.house.currency)

    def parse_time(self, text: str, day: date | None = None) -> datetime:
        """An instant from a local time as people type it: on `day`, or else when it last was."""
        with self._reading() as books:
            return books.house.calendar.parse_moment(text, clock.now(), day)

    def close(self) -> None:
        """Let go of the database. A `with` block does this by itself."""
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError, OSError):
        return "UTC"
