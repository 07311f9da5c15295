"""Who may do what, who must approve it, and the refusals for those who may not."""

from datetime import datetime, timedelta
from enum import Enum

from reddog_ledger.state.folded import WRONG_PINS, Staff
from reddog_schemas.base import Role
from reddog_schemas.errors import Refused
from reddog_schemas.text import id_key

APPROVERS: tuple[Role, ...] = ("supervisor", "manager")


class Duty(Enum):
    """What is done, and the roles that may do it. A manager may do everything."""

    DEAL = "deal, seat players or take tips", "dealer supervisor"
    RUN_TABLE = "open, close or count a table", "dealer supervisor"
    CHANGE_RULES = "change a table's rules", "supervisor"
    ADD_PLAYER = "add a player", "dealer cashier supervisor"
    TABLE_BUY_IN = "take a buy-in at a table", "dealer cashier supervisor"
    CAGE = "buy in or cash out at the cage", "cashier supervisor"
    MOVE_CHIPS = "enter a fill or a credit", "dealer cashier supervisor", True
    LOOSE_CHIPS = "enter chips that pass between players or games", "dealer cashier supervisor"
    PAY_AT_TABLE = "pay or collect a debt at a table", "dealer supervisor"
    RUN_DRAWER = "open, close or top up a drawer", "cashier supervisor"
    REGISTER = "rename or identify a player", "cashier supervisor"
    MERGE = "merge two ids of one player", "dealer cashier supervisor", True
    COUNT_DROP = "count a drop", "cashier supervisor"
    CORRECT_HAND = "void or correct a hand", "dealer supervisor", True
    CORRECT_ENTRY = "reverse an entry or replace a count", "dealer cashier supervisor", True
    ADJUST = "adjust a bankroll", "cashier supervisor", True
    NOTE_VARIANCE = "note what was found about a variance", "supervisor auditor"
    EXCLUDE = "exclude a player", "supervisor"
    DISPUTE = "open, note or resolve a dispute", "supervisor auditor"
    REMEDY = "resolve a dispute with a payment, a correction or a void", "supervisor auditor", True
    RECORD_FILING = "record that a cash report was filed", "supervisor auditor"
    IMPORT = "import a sheet", "supervisor"
    CLOSE_DAY = "close a day or a month", "auditor"
    ASK_APPROVAL = "ask for an approval", "dealer cashier supervisor auditor"
    APPROVE = "approve a request, or acknowledge an alert", "supervisor"
    REVOKE_TERMINAL = "revoke a terminal", "supervisor"
    OWN_PIN = "change their own PIN", "dealer cashier supervisor auditor"
    MANAGE = "manage staff, settings and keys, or reinstate or forget a player", ""
    CONFIRM_CLOCK = "confirm a clock that is in doubt", ""
    ACCEPT_FINDING = "accept a finding of the audit", "", True

    def __init__(self, words: str, roles: str, needs_approval: bool = False) -> None:
        self.words = words
        self.roles = (*roles.split(), "manager")
        self.needs_approval = needs_approval


WORK_OF: dict[Role, Duty] = {
    "dealer": Duty.DEAL,
    "cashier": Duty.CAGE,
    "supervisor": Duty.CHANGE_RULES,
    "auditor": Duty.DISPUTE,
    "manager": Duty.MANAGE,
}
"""What someone must be allowed to do to work in each role."""


def require_authorised(actor: Staff, approver: Staff | None, duty: Duty) -> None:
    require_active(actor)
    if actor.role not in duty.roles:
        raise Refused(
            "not_permitted",
            f"{actor.id} ({actor.role}) may not {duty.words}.",
            f"It takes one of: {', '.join(duty.roles)}.",
        )
    if approver:
        require_approver(approver)
    elif duty.needs_approval:
        raise approval_required("This")


def require_approver(approver: Staff) -> None:
    require_active(approver)
    if approver.role not in APPROVERS:
        cause = f"{approver.id} ({approver.role}) may not approve."
        raise Refused("not_permitted", cause, "Call a supervisor or manager.")


def approval_required(what: str) -> Refused:
    cause = f"{what} needs a second person: a supervisor or a manager."
    return Refused("approval_required", cause, "Name them with --approver ID.")


def require_active(staff: Staff) -> None:
    if not staff.active:
        raise Refused("staff_disabled", f"{staff.id} is disabled.", "Ask a manager.")


def require_unlocked(staff: Staff, now: datetime, unlogged: int) -> None:
    """A lock-out stops a sign-in. Whoever was signed in before it works on."""
    if until := staff.locked_until(now, unlogged):
        minutes = -((now - until) // timedelta(minutes=1))
        raise Refused(
            "staff_locked",
            f"{staff.id} is locked after {WRONG_PINS} wrong PINs.",
            f"Wait {minutes} min, or have a manager reset the PIN.",
        )


def require_second_person(asking: str, approver: str) -> None:
    if id_key(asking) == id_key(approver):
        raise Refused(
            "self_approval",
            "Nobody can approve their own request.",
            "Call another supervisor or manager.",
        )
