"""Who is acting: signing in, and the PINs that every write must show.

A PIN is kept only as a salted scrypt hash: `scrypt$N$r$p$salt$hash`.
"""

import hashlib
import hmac
import os
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from reddog_ledger.projections.appending import Signature, append
from reddog_ledger.projections.books import Books
from reddog_ledger.state import duties, streams
from reddog_ledger.state.duties import WORK_OF, Duty
from reddog_ledger.state.folded import WRONG_PINS, Staff
from reddog_ledger.state.refs import digest_of
from reddog_ledger.state.rule import Draft
from reddog_ledger.store import side_tables, wrong_pins
from reddog_ledger.store.keys import acting
from reddog_ledger.store.wrong_pins import WrongPin
from reddog_ledger.values.errors import passing_over
from reddog_schemas.base import Role
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.people import SignedIn, SignInFailed
from reddog_schemas.record import Ref
from reddog_schemas.text import one_of, parse_staff_id

T = TypeVar("T")
SHORTEST, LONGEST = 4, 128
_COST, _BLOCK_SIZE, _LANES = 2**14, 8, 5
"""OWASP's floor, in the form that takes 16 MB and not 128, as a server hashes several at once."""
_MOST_MEMORY = 256 << 20


@dataclass(frozen=True)
class Approver:
    """The second person. The PIN is needed once staff controls are on."""

    id: str
    pin: str | None = field(default=None, repr=False)


class PinProof(NamedTuple):
    """Proof that someone gave their PIN when the log had this many records."""

    staff: str
    position: int


class Store(Protocol):
    """Where a session finds the books: one connection, or a server's readers and its writer."""

    def borrow(self) -> AbstractContextManager[Books]:
        """Books that are in no transaction yet, and that nobody else is using."""

    def write(self, work: Callable[[Books], T]) -> T:
        """Run the work under the write lock, and give its result once that is durable."""


class Session:
    """Whoever is acting on a store. A method that takes `books` runs in a transaction."""

    def __init__(self, store: Store, by: str | None = None, pin: str | None = None) -> None:
        self.store, self.by = store, acting(by)
        self._named, self._untried_pin = bool(by), pin
        self.proof: PinProof | None = None
        self.terminal: str | None = None

    @contextmanager
    def reading(self) -> Iterator[Books]:
        with self.store.borrow() as books, books.reading():
            yield books

    def sign_in(self, staff: str, pin: str | None, role: str | None = None) -> None:
        staff = parse_staff_id(staff)
        if role:
            self._check_role(staff, one_of(role, Role, "role"))
        proof = self._check_pin(staff, pin, staff, "pin_required")
        self.by, self._named = proof.staff if proof else staff, True
        self.proof, self._untried_pin = proof, None

    def require_sign_in(self, role: Role | None = None) -> None:
        self.check_pins(None)
        with self.reading() as books:
            if books.house.controls:
                self.signed_in(books)
        if role:
            self._check_role(self.by, role)

    def signed_in(self, books: Books) -> Staff:
        """Only for a house that has staff."""
        return _holder(books, self._own_proof(books))

    def renew(self, position: int) -> None:
        """Whoever has just changed their own PIN stays signed in."""
        if self.proof:
            self.proof = PinProof(self.proof.staff, max(self.proof.position, position))

    def check_pins(self, approver: Approver | None) -> PinProof | None:
        """Check any PIN that is still untried, and give the approver's proof. It takes no lock."""
        if self._untried_pin is not None and self._named:
            pin = self._untried_pin
            try:
                self.sign_in(self.by, pin)
            except Refused:
                self._untried_pin = (
                    None  # A wrong PIN that is tried at each call would lock the id.
                )
                raise
            # With controls off, the PIN is kept for the write that follows their turning on.
            self._untried_pin = None if self.proof else pin
        if approver is None:
            return None
        duties.require_second_person(self.by, parse_staff_id(approver.id))
        if self.proof is None:
            return None
        return self._check_pin(approver.id, approver.pin, self.by, "approver_pin_required")

    def authorise(
        self, books: Books, duty: Duty | None, approver: Approver | None, approval: PinProof | None
    ) -> Signature:
        if duty is None:
            # An id that nobody on the staff has may be a PIN, typed in the wrong place.
            is_stranger = books.house.controls and not books.last(streams.staff(self.by))
            return Signature(acting(None) if is_stranger else self.by)
        if not books.house.controls:
            named = parse_staff_id(approver.id) if approver else None
            return Signature(self.by, named, False, self.terminal)
        actor = self.signed_in(books)
        duties.require_authorised(actor, approval and _holder(books, approval), duty)
        return Signature(actor.id, approval and approval.staff, True, self.terminal)

    def log_wrong_pins(self, *also: WrongPin) -> None:
        """Log any that are waiting, in a write of their own."""
        with self.store.borrow() as idle:
            waiting = list(dict.fromkeys([*wrong_pins.waiting(idle.db), *also]))

        def log(books: Books) -> None:
            for each in waiting:
                if _is_unlogged(books, each):
                    failed = Draft(streams.staff(each.staff), SignInFailed(staff=each.staff))
                    terminal = self.terminal if each in also else None
                    append(books, [failed], Signature(each.by, terminal=terminal), _ref_of(each))

        if waiting:
            self.store.write(log)
            wrong_pins.forget(idle.db, waiting)

    def _check_role(self, staff: str, role: Role) -> None:
        with self.reading() as books:
            if books.house.controls:
                duties.require_authorised(books.staff(staff), None, WORK_OF[role])

    def _check_pin(self, id: str, pin: str | None, asking: str, if_missing: str) -> PinProof | None:
        """Give None while controls are off, when there is no PIN to check."""
        with self.reading() as books:
            if not books.house.controls:
                return None
            staff, position = _may_sign_in(books, id), books.position
            hashed = side_tables.pin_hash(books.db, staff.id)
        if hashed is None:
            raise Refused(
                "no_pin",
                f"{staff.id} has no PIN on this ledger.",
                "After a restore, a manager must first recover their own.",
                steps=[step("staff pin", staff.id, purpose="A manager can set one")],
            )
        if not pin:
            if if_missing == "approver_pin_required":
                duties.require_approver(staff)  # Nobody is asked for a PIN that cannot serve.
            raise _pin_required(if_missing, staff.id)
        guesser, is_right = staff.id if asking == id else asking, partial(pin_matches, pin, hashed)
        wrong = wrong_pins.counted(books.db, staff.id, guesser, is_right)
        # The lock-out is checked again, or many guesses at once would all be tried before the
        # first was counted.
        with self.reading() as books:
            staff = _may_sign_in(books, id, besides=wrong)
            has_failed = staff.failures or wrong_pins.waiting(books.db)
        # What a busy ledger leaves undone here is done at the next write, or the next sign-in.
        with passing_over("ledger_busy", "no_access"):
            if wrong:
                self.log_wrong_pins(wrong)
            elif has_failed or is_weak(hashed):
                self._note_right_pin(staff.id, pin, hashed)
        if wrong:
            hint = f"{WRONG_PINS} wrong PINs in a row lock the id."
            raise Refused("wrong_pin", f"That is not the PIN of {staff.id}.", hint)
        return PinProof(staff.id, position)

    def _note_right_pin(self, staff: str, pin: str, hashed: str) -> None:
        """End any run of wrong PINs, and replace a weak hash."""
        stronger = hash_pin(pin) if is_weak(hashed) else None

        def note(books: Books) -> None:
            if books.staff(staff).failures:
                signed_in = Draft(streams.staff(staff), SignedIn(staff=staff))
                append(books, [signed_in], Signature(staff, None, True, self.terminal))
            if stronger and side_tables.pin_hash(books.db, staff) == hashed:
                side_tables.store_pin_hash(books.db, staff, stronger)

        self.log_wrong_pins()
        self.store.write(note)

    def _own_proof(self, books: Books) -> PinProof:
        if self.proof:
            return self.proof
        if self._named:
            raise _pin_required("pin_required", books.staff(self.by).id)
        hint = "Say who you are with --by ID or REDDOG_STAFF."
        raise Refused("staff_required", "Staff controls are on.", hint)


def _holder(books: Books, proof: PinProof) -> Staff:
    staff = books.staff(proof.staff)
    duties.require_active(staff)
    if not staff.holds_sign_in(proof.position):
        raise sign_in_ended()
    return staff


def sign_in_ended() -> Refused:
    return Refused("pin_required", "This sign-in has ended.", "Sign in again.")


def _may_sign_in(books: Books, id: str, besides: WrongPin | None = None) -> Staff:
    staff = books.staff(id)
    duties.require_active(staff)
    waiting = (each for each in wrong_pins.waiting(books.db) if each.staff == staff.id)
    unlogged = sum(_is_unlogged(books, each) for each in waiting if each != besides)
    duties.require_unlocked(staff, books.now, unlogged)
    return staff


def _is_unlogged(books: Books, wrong: WrongPin) -> bool:
    """A file that names nobody on this staff was left by an earlier ledger of the same name."""
    known = all(books.last(streams.staff(id)) for id in (wrong.staff, wrong.by))
    return known and not books.log.first_use(_ref_of(wrong).key)


def _ref_of(wrong: WrongPin) -> Ref:
    return Ref(key=f"sign-in:{wrong.id}", digest=digest_of(wrong.staff))


def _pin_required(code: str, staff: str) -> Refused:
    variable = "REDDOG_PIN" if code == "pin_required" else "REDDOG_APPROVER_PIN"
    hint = f"Run it at a terminal to be asked, or set {variable}."
    return Refused(code, f"This needs the PIN of {staff}.", hint)


def hash_pin(pin: str) -> str:
    if not (SHORTEST <= len(pin) <= LONGEST and pin.isprintable()):
        raise BadInput(
            "bad_pin",
            "That cannot be a PIN.",
            f"Use {SHORTEST} to {LONGEST} digits, letters or signs.",
        )
    salt, effort = os.urandom(16), (_COST, _BLOCK_SIZE, _LANES)
    return "$".join(["scrypt", *map(str, effort), salt.hex(), _scrypt(pin, salt, *effort).hex()])


def pin_matches(pin: str, hashed: str) -> bool:
    try:
        *_, salt, digest = hashed.split("$")
        tried = _scrypt(pin, bytes.fromhex(salt), *_effort(hashed))
        return hmac.compare_digest(tried, bytes.fromhex(digest))
    except (ValueError, TypeError, OverflowError):
        return False


def is_weak(hashed: str) -> bool:
    """Whether a hash that has just matched took less work than a new one would."""
    cost, block_size, lanes = _effort(hashed)
    return cost * block_size * lanes < _COST * _BLOCK_SIZE * _LANES


def _effort(hashed: str) -> tuple[int, int, int]:
    """The first release stored the cost alone."""
    given = [int(number) for number in hashed.split("$")[1:-2]]
    cost, block_size, lanes = [*given, 8, 1] if len(given) == 1 else given
    return cost, block_size, lanes


def _scrypt(pin: str, salt: bytes, cost: int, block_size: int, lanes: int) -> bytes:
    typed = unicodedata.normalize("NFC", pin).encode()
    return hashlib.scrypt(
        typed, salt=salt, n=cost, r=block_size, p=lanes, maxmem=_MOST_MEMORY, dklen=32
    )
