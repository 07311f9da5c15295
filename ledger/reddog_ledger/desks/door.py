"""Who is acting: signing in, and the checks that every write passes."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from reddog_ledger.books.books import Books
from reddog_ledger.books.posting import Draft, Signature, post
from reddog_ledger.desks.pins import pin_matches
from reddog_ledger.errors import Refused
from reddog_ledger.rules import staff as rules
from reddog_ledger.rules import streams
from reddog_ledger.rules.staff import Duty, Staff
from reddog_ledger.store import side_tables
from reddog_ledger.store.database import Database
from reddog_ledger.text import parse_id, printable
from reddog_schemas.base import MAX_ID
from reddog_schemas.events.people import SignedIn, SignInFailed


@dataclass(frozen=True)
class Approver:
    """The second person. The PIN is needed once staff controls are on."""

    id: str
    pin: str | None = field(default=None, repr=False)


class Badge(NamedTuple):
    """Proof that someone gave their PIN when the log had this many records."""

    staff: str
    position: int


class Door:
    def __init__(self, db: Database, by: str | None = None, pin: str | None = None) -> None:
        self._db, self._books = db, Books(db)
        self._named = bool(by)
        self._by = parse_id(by, "staff") if by else _os_user()
        self._untried_pin = pin
        self._badge: Badge | None = None

    @property
    def by(self) -> str:
        """Whom the next write will name."""
        return self._by

    def sign_in(self, staff: str, pin: str | None = None) -> None:
        """Act as this person from now on. If it is refused, whoever was signed in still is."""
        staff = parse_id(staff, "staff")
        badge = self._check_pin(staff, pin, staff, "pin_required")
        self._by, self._named = badge.staff if badge else staff, True
        self._badge, self._untried_pin = badge, None

    def require_sign_in(self) -> None:
        """Refuse now, as the next write would, if staff controls are on and nobody is signed in."""
        self._check_pins(None)
        with self._reading() as books:
            if books.house.controls:
                _holder(books, self._own_badge(books))

    @contextmanager
    def _reading(self) -> Iterator[Books]:
        with self._db.reading():
            self._books.refresh()
            yield self._books

    @contextmanager
    def _writing(self) -> Iterator[Books]:
        with self._db.writing():
            self._books.refresh()
            yield self._books

    def _check_pins(self, approver: Approver | None) -> Badge | None:
        """Before the lock is taken, as scrypt is slow on purpose. Gives the approver's badge."""
        if self._untried_pin is not None and self._named:
            pin, self._untried_pin = self._untried_pin, None
            self.sign_in(self._by, pin)
            # With controls off, the PIN is kept for the write that follows their turning on.
            self._untried_pin = None if self._badge else pin
        if approver is None:
            return None
        rules.check_second_person(self._by, parse_id(approver.id, "staff"))
        if self._badge is None:
            return None
        return self._check_pin(approver.id, approver.pin, self._by, "approver_pin_required")

    def _check_pin(self, id: str, pin: str | None, asking: str, if_missing: str) -> Badge | None:
        """None while controls are off, when there is no PIN to check."""
        with self._reading() as books:
            if not books.house.controls:
                return None
            staff, position = _may_sign_in(books, id), books.head.position
            hashed = side_tables.pin_hash(books.db, staff.id)
        if hashed is None:
            advice = "A manager can set one: reddog staff pin ID. After a restore, add --recover."
            raise Refused("no_pin", f"{staff.id} has no PIN on this ledger.", advice)
        if not pin:
            raise _pin_required(if_missing, staff.id)
        right = pin_matches(pin, hashed)
        # Checked again, or many guesses at once would all be tried before the first was logged.
        with (self._reading if right else self._writing)() as books:
            _may_sign_in(books, id)
            if right:
                return Badge(staff.id, position)
            failed = Draft(streams.staff(id), SignInFailed(staff=staff.id))
            post(books, [failed], Signature(staff.id if asking == id else asking), books.today)
        advice = f"{rules.WRONG_PINS} wrong PINs in a row lock the id."
        raise Refused("wrong_pin", f"That is not the PIN of {staff.id}.", advice)

    def _authorise(
        self, books: Books, duty: Duty, approver: Approver | None, badge: Badge | None, second: bool
    ) -> tuple[Signature, list[Draft]]:
        """Under the lock. Gives the signature, and records that end any run of wrong PINs."""
        if not books.house.controls:
            return Signature(self._by, parse_id(approver.id, "staff") if approver else None), []
        own = self._own_badge(books)
        people = [(_holder(books, own), own)]
        rules.check_may(people[0][0], duty)
        if badge:
            people.append((_holder(books, badge), badge))
            rules.check_may_approve(people[1][0])
        elif second:
            raise Refused(
                "approval_required",
                "This needs a second person: a supervisor or a manager.",
                "Name them with --approver ID.",
            )
        cleared = [
            Draft(streams.staff(staff.id), SignedIn(staff=staff.id))
            for staff, proof in people
            if staff.failures and staff.failures[-1].position <= proof.position
        ]
        return Signature(own.staff, badge and badge.staff, verified=True), cleared

    def _own_badge(self, books: Books) -> Badge:
        if self._badge:
            return self._badge
        if self._named:
            raise _pin_required("pin_required", books.staff(self._by).id)
        advice = "Say who you are with --by ID or REDDOG_STAFF."
        raise Refused("staff_required", "Staff controls are on.", advice)


def _may_sign_in(books: Books, id: str) -> Staff:
    staff = books.staff(id)
    rules.check_active(staff)
    rules.check_not_locked(staff, books.now)
    return staff


def _holder(books: Books, badge: Badge) -> Staff:
    staff = books.staff(badge.staff)
    if staff.pin_set > badge.position:
        raise Refused("pin_required", f"The PIN of {staff.id} has changed.", "Sign in again.")
    return staff


def _pin_required(code: str, staff: str) -> Refused:
    variable = "REDDOG_PIN" if code == "pin_required" else "REDDOG_APPROVER_PIN"
    advice = f"Run it at a terminal to be asked, or set {variable}."
    return Refused(code, f"This needs the PIN of {staff}.", advice)


def _os_user() -> str:
    try:
        return printable(getpass.getuser())[:MAX_ID] or "unknown"
    except (KeyError, OSError):
        return "unknown"
