"""Who may do what, who must approve it, and when wrong PINs lock an id."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import Enum
from typing import NamedTuple

from reddog_ledger.errors import Refused
from reddog_ledger.text import id_key
from reddog_schemas.base import Role
from reddog_schemas.record import Record

WRONG_PINS = 5
LOCKOUT = timedelta(minutes=15)
APPROVERS: tuple[Role, ...] = ("supervisor", "manager")


class Duty(Enum):
    """What is done, and the roles that may do it. A manager may do everything."""

    DEAL = "deal, seat players or take tips", "dealer supervisor"
    RUN_TABLE = "open, close or count a table", "dealer supervisor"
    CHANGE_RULES = "change a table's rules", "supervisor"
    ADD_PLAYER = "add a player", "dealer cashier supervisor"
    TABLE_BUY_IN = "take a buy-in at a table", "dealer cashier supervisor"
    CAGE = "buy in or cash out at the cage", "cashier supervisor"
    MOVE_CHIPS = "enter a fill or a credit", "dealer cashier supervisor"
    COUNT_DROP = "count a drop", "cashier supervisor"
    MEND_HAND = "void or correct a hand", "dealer supervisor"
    MEND_ENTRY = "reverse an entry or replace a count", "dealer cashier supervisor"
    ADJUST = "adjust a bankroll", "cashier supervisor"
    EXCLUDE = "exclude a player", "supervisor"
    DISPUTE = "open, note or resolve a dispute", "supervisor auditor"
    IMPORT = "import a sheet", "supervisor"
    CLOSE_DAY = "close a day", "auditor"
    OWN_PIN = "change their own PIN", "dealer cashier supervisor auditor"
    MANAGE = "manage staff, settings and keys, or reinstate or forget a player", ""

    def __init__(self, words: str, roles: str) -> None:
        self.words = words
        self.roles = (*roles.split(), "manager")


NEEDS_APPROVAL = {Duty.MOVE_CHIPS, Duty.MEND_HAND, Duty.MEND_ENTRY, Duty.ADJUST}


class Staff(NamedTuple):
    id: str
    role: Role
    active: bool = True
    pin_set: int = 0
    """The position at which the PIN was last set. A sign-in from before then has lapsed."""
    failures: tuple[Record, ...] = ()
    """The wrong PINs since the last right one."""

    def locked_until(self, now: datetime) -> datetime | None:
        if not self.failures or len(self.failures) % WRONG_PINS:
            return None
        until = self.failures[-1].at + LOCKOUT
        return until if now < until else None


def fold_staff(records: Iterable[Record]) -> Staff:
    staff = Staff("", "dealer", active=False)
    for record in records:
        event = record.event
        match event.type:
            case "StaffAdded":
                staff = Staff(event.staff, event.role, pin_set=record.position)
            case "StaffChanged":
                staff = staff._replace(role=event.role, active=event.active)
            case "PinSet":
                staff = staff._replace(pin_set=record.position, failures=())
            case "SignInFailed":
                staff = staff._replace(failures=(*staff.failures, record))
            case "SignedIn":
                staff = staff._replace(failures=())
    return staff


def check_active(staff: Staff) -> None:
    if not staff.active:
        raise Refused("staff_disabled", f"{staff.id} is disabled.", "Ask a manager.")


def check_not_locked(staff: Staff, now: datetime) -> None:
    if until := staff.locked_until(now):
        minutes = -((now - until) // timedelta(minutes=1))
        raise Refused(
            "staff_locked",
            f"{staff.id} is locked after {WRONG_PINS} wrong PINs.",
            f"Wait {minutes} min, or have a manager reset the PIN.",
        )


def check_may(staff: Staff, duty: Duty) -> None:
    check_active(staff)
    if staff.role not in duty.roles:
        raise Refused(
            "not_permitted",
            f"{staff.id} ({staff.role}) may not {duty.words}.",
            f"It takes one of: {', '.join(duty.roles)}.",
        )


def check_second_person(asking: str, approver: str) -> None:
    if id_key(asking) == id_key(approver):
        raise Refused(
            "self_approval",
            f"{asking} cannot approve their own request.",
            "Call another supervisor or manager.",
        )


def check_may_approve(approver: Staff) -> None:
    check_active(approver)
    if approver.role not in APPROVERS:
        raise Refused(
            "not_permitted",
            f"{approver.id} ({approver.role}) may not approve.",
            "Call a supervisor or manager.",
        )


def check_manager_remains(everyone: Iterable[Staff], changed: Staff) -> None:
    after = [changed, *(staff for staff in everyone if staff.id != changed.id)]
    if not any(staff.active and staff.role == "manager" for staff in after):
        raise Refused(
            "last_manager", "That would leave the house with no manager.", "Add a manager first."
        )
