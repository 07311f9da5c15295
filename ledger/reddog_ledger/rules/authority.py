"""Whether those who signed a record had the right to."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from reddog_ledger.rules import staff, tray
from reddog_ledger.rules.duties import APPROVERS, Duty
from reddog_ledger.rules.meaning import meaning
from reddog_ledger.rules.staff import WRONG_PINS, Staff
from reddog_schemas.errors import LedgerError, Refused
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State

REMEDIES = ("HandCorrected", "HandVoided", "Adjusted")


def check(state: "State", record: Record) -> None:
    """The write path has refused more exactly before it gets here, with the functions below."""
    try:
        _check_signers(state, record)
    except Refused as refusal:
        raise Refused("not_authorised", refusal.cause, refusal.hint) from refusal


def _check_signers(state: "State", record: Record) -> None:
    if record.approver:
        check_second_person(record.by, record.approver)
    if not state.house.controls:
        if record.verified:
            raise Refused("not_authorised", "The record claims a PIN from before anyone had one.")
    elif duty := _duty(state, record):
        if not record.verified:
            raise Refused("pin_required", f"{record.by} had not signed in.")
        approver = staff.registered(state, record.approver) if record.approver else None
        check_authorised(staff.registered(state, record.by), approver, duty)


def _duty(state: "State", record: Record) -> Duty | None:
    event = record.event
    if record.paper:
        return Duty.IMPORT
    if event.type == "TrayRecounted" and not record.approver:
        # Supplying a closer that nobody counted replaces nothing.
        late = tray.lacks_closer(state, event.table, event.position)
        return Duty.RUN_TABLE if late else Duty.CORRECT_ENTRY
    return Duty.REMEDY if is_only_a_remedy(state, record) else meaning(event).duty


def is_only_a_remedy(state: "State", record: Record) -> bool:
    """Whether its author may write this only as the remedy of a dispute, as an auditor may."""
    if not (record.event.type in REMEDIES and record.verified):
        return False
    role, duty = state.staff(record.by).role, meaning(record.event).duty
    return role in Duty.REMEDY.roles and duty is not None and role not in duty.roles


def check_authorised(actor: Staff, approver: Staff | None, duty: Duty) -> None:
    check_active(actor)
    if actor.role not in duty.roles:
        raise Refused(
            "not_permitted",
            f"{actor.id} ({actor.role}) may not {duty.words}.",
            f"It takes one of: {', '.join(duty.roles)}.",
        )
    if approver:
        check_may_approve(approver)
    elif duty.needs_approval:
        raise approval_required("This")


def check_may_approve(approver: Staff) -> None:
    check_active(approver)
    if approver.role not in APPROVERS:
        cause = f"{approver.id} ({approver.role}) may not approve."
        raise Refused("not_permitted", cause, "Call a supervisor or manager.")


def approval_required(what: str) -> Refused:
    cause = f"{what} needs a second person: a supervisor or a manager."
    return Refused("approval_required", cause, "Name them with --approver ID.")


def check_active(staff: Staff) -> None:
    if not staff.active:
        raise Refused("staff_disabled", f"{staff.id} is disabled.", "Ask a manager.")


def check_not_locked(staff: Staff, now: datetime, unlogged: int) -> None:
    """A lock-out stops a sign-in. Whoever was signed in before it works on."""
    if until := staff.locked_until(now, unlogged):
        minutes = -((now - until) // timedelta(minutes=1))
        raise Refused(
            "staff_locked",
            f"{staff.id} is locked after {WRONG_PINS} wrong PINs.",
            f"Wait {minutes} min, or have a manager reset the PIN.",
        )


def check_second_person(asking: str, approver: str) -> None:
    if id_key(asking) == id_key(approver):
        raise Refused(
            "self_approval",
            "Nobody can approve their own request.",
            "Call another supervisor or manager.",
        )


def missing_approval(refusal: LedgerError) -> LedgerError | None:
    """The refusal for want of an approver, if this is one or was caused by one."""
    both = refusal, refusal.__cause__
    return next((e for e in both if isinstance(e, Refused) and e.code == "approval_required"), None)
