"""Who is acting: signing in, and the PINs that every write must show."""

import getpass
from dataclasses import dataclass, field
from typing import NamedTuple

from reddog_ledger.books.appending import Signature, append
from reddog_ledger.books.books import Books
from reddog_ledger.errors import Refused, step
from reddog_ledger.pins import pin_matches
from reddog_ledger.rules import authority, streams
from reddog_ledger.rules.drafts import Draft
from reddog_ledger.rules.duties import Duty
from reddog_ledger.rules.staff import WRONG_PINS, Staff
from reddog_ledger.store import side_tables
from reddog_ledger.text import parse_id, printable
from reddog_schemas.base import MAX_ID
from reddog_schemas.events.people import SignedIn, SignInFailed


@dataclass(frozen=True)
class Approver:
    """The second person. The PIN is needed once staff controls are on."""

    id: str
    pin: str | None = field(default=None, repr=False)


class PinProof(NamedTuple):
    """That someone gave their PIN when the log had this many records."""

    staff: str
    position: int


class Session:
    def __init__(self, books: Books, by: str | None = None, pin: str | None = None) -> None:
        self.books, self.by = books, acting(by)
        self._named, self._untried_pin = bool(by), pin
        self._proof: PinProof | None = None

    def sign_in(self, staff: str, pin: str | None) -> None:
        staff = parse_id(staff, "staff")
        proof = self._check_pin(staff, pin, staff, "pin_required")
        self.by, self._named = proof.staff if proof else staff, True
        self._proof, self._untried_pin = proof, None

    def require_sign_in(self) -> None:
        self.check_pins(None)
        with self.books.reading() as books:
            if books.house.controls:
                self._holder(self._own_proof())

    def renew(self, position: int) -> None:
        """Whoever has just changed their own PIN stays signed in."""
        if self._proof:
            self._proof = PinProof(self._proof.staff, max(self._proof.position, position))

    def check_pins(self, approver: Approver | None) -> PinProof | None:
        """Check any PIN that is still untried, and give the approver's proof. It takes no lock."""
        if self._untried_pin is not None and self._named:
            pin, self._untried_pin = self._untried_pin, None
            self.sign_in(self.by, pin)
            # With controls off, the PIN is kept for the write that follows their turning on.
            self._untried_pin = None if self._proof else pin
        if approver is None:
            return None
        authority.check_second_person(self.by, parse_id(approver.id, "staff"))
        if self._proof is None:
            return None
        return self._check_pin(approver.id, approver.pin, self.by, "approver_pin_required")

    def authorise(
        self, duty: Duty | None, approver: Approver | None, approval: PinProof | None
    ) -> tuple[Signature, list[Draft]]:
        """Under the lock, give the signature, and the records that end any run of wrong PINs."""
        if duty is None:
            return Signature(self.by), []
        if not self.books.house.controls:
            return Signature(self.by, parse_id(approver.id, "staff") if approver else None), []
        proofs = [self._own_proof(), *filter(None, [approval])]
        actor, *second = people = [self._holder(proof) for proof in proofs]
        authority.check_authorised(actor, second[0] if second else None, duty)
        sign_ins = [
            Draft(streams.staff(staff.id), SignedIn(staff=staff.id))
            for staff, proof in zip(people, proofs, strict=True)
            if staff.failures and staff.failures[-1].position <= proof.position
        ]
        return Signature(actor.id, approval and approval.staff, verified=True), sign_ins

    def _check_pin(self, id: str, pin: str | None, asking: str, if_missing: str) -> PinProof | None:
        """It gives None while controls are off, when there is no PIN to check."""
        with self.books.reading() as books:
            if not books.house.controls:
                return None
            staff, position = self._may_sign_in(id), books.position
            hashed = side_tables.pin_hash(books.db, staff.id)
        if hashed is None:
            raise Refused(
                "no_pin",
                f"{staff.id} has no PIN on this ledger.",
                "After a restore, a manager must first recover their own.",
                steps=[step("staff pin", staff.id, purpose="A manager can set one")],
            )
        if not pin:
            raise _pin_required(if_missing, staff.id)
        right = pin_matches(pin, hashed)
        # The lock-out is checked again, or many guesses at once would all be tried before the
        # first was logged.
        with (books.reading if right else books.writing)():
            self._may_sign_in(id)
            if right:
                return PinProof(staff.id, position)
            failed = Draft(streams.staff(id), SignInFailed(staff=staff.id))
            append(books, [failed], Signature(staff.id if asking == id else asking))
        hint = f"{WRONG_PINS} wrong PINs in a row lock the id."
        raise Refused("wrong_pin", f"That is not the PIN of {staff.id}.", hint)

    def _may_sign_in(self, id: str) -> Staff:
        staff = self.books.staff(id)
        authority.check_active(staff)
        authority.check_not_locked(staff, self.books.now)
        return staff

    def _own_proof(self) -> PinProof:
        if self._proof:
            return self._proof
        if self._named:
            raise _pin_required("pin_required", self.books.staff(self.by).id)
        hint = "Say who you are with --by ID or REDDOG_STAFF."
        raise Refused("staff_required", "Staff controls are on.", hint)

    def _holder(self, proof: PinProof) -> Staff:
        staff = self.books.staff(proof.staff)
        if staff.pin_set > proof.position:
            raise Refused("pin_required", f"The PIN of {staff.id} has changed.", "Sign in again.")
        return staff


def acting(by: str | None) -> str:
    """Whom a record will name: the id given, or else the OS user."""
    if by:
        return parse_id(by, "staff")
    try:
        return printable(getpass.getuser())[:MAX_ID] or "unknown"
    except (KeyError, OSError):
        return "unknown"


def _pin_required(code: str, staff: str) -> Refused:
    variable = "REDDOG_PIN" if code == "pin_required" else "REDDOG_APPROVER_PIN"
    hint = f"Run it at a terminal to be asked, or set {variable}."
    return Refused(code, f"This needs the PIN of {staff}.", hint)
