"""The staff: their roles, their PINs, and when wrong PINs lock an id."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.rules import streams
from reddog_ledger.rules.drafts import Context, Draft
from reddog_ledger.rules.spelling import check_new_id, check_spelling
from reddog_schemas.base import Role
from reddog_schemas.commands.people import StaffCommand
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.house import ControlsTurnedOn
from reddog_schemas.events.people import PinSet, StaffAdded, StaffChanged
from reddog_schemas.record import Record
from reddog_schemas.text import id_key

if TYPE_CHECKING:
    from collections.abc import Callable

    from reddog_ledger.rules.state import State

WRONG_PINS = 5
LOCKOUT = timedelta(minutes=15)


class Staff(NamedTuple):
    id: str
    role: Role
    active: bool = True
    pin_set: int = 0
    """The position at which the PIN was last set."""
    disabled: int = 0
    """The position at which they were last disabled."""
    failures: tuple[Record, ...] = ()
    """The wrong PINs since the last right one."""

    @property
    def manages(self) -> bool:
        return self.active and self.role == "manager"

    def locked_until(self, now: datetime, unlogged: int = 0) -> datetime | None:
        """`unlogged` wrong PINs are still waiting for the write lock."""
        if len(self.failures) % WRONG_PINS + unlogged >= WRONG_PINS:
            return now + LOCKOUT
        if not self.failures or len(self.failures) % WRONG_PINS:
            return None
        until = self.failures[-1].at + LOCKOUT
        return until if now < until else None


def evolve(staff: Staff | None, record: Record) -> Staff | None:
    event = record.event
    if staff is None:
        added = event.type == "StaffAdded" and Staff(event.staff, event.role, True, record.position)
        return added or None
    match event.type:
        case "StaffChanged":
            disabled = staff.disabled if event.active else record.position
            return staff._replace(role=event.role, active=event.active, disabled=disabled)
        case "PinSet":
            return staff._replace(pin_set=record.position, failures=())
        case "SignInFailed":
            return staff._replace(failures=(*staff.failures, record))
        case "SignedIn":
            return staff._replace(failures=())
    return staff


def decide(state: State, command: StaffCommand, context: Context) -> Iterator[Draft]:
    stream = streams.staff(command.staff)
    if command.type == "staff add":
        is_first = not state.house.controls
        yield Draft(stream, StaffAdded(staff=command.staff, role=command.role))
        if is_first:
            yield Draft(streams.HOUSE, ControlsTurnedOn())
        return
    was = state.staff(command.staff)
    match command.type:
        case "staff change":
            active = was.active if command.active is None else command.active
            changed = StaffChanged(staff=was.id, role=command.role or was.role, active=active)
            yield Draft(stream, changed)
        case "staff pin":
            own = id_key(was.id) == id_key(context.by)
            yield Draft(stream, PinSet(staff=was.id, how="changed" if own else "reset"))
        case "staff recover":
            if not managers_to_recover(state, context.has_pin):
                raise _not_recoverable(was)
            yield Draft(stream, PinSet(staff=was.id, how="recovered"))
        case _:
            assert_never(command)


def managers_to_recover(state: State, has_pin: Callable[[str], bool]) -> list[str]:
    """The active managers, if none of them has a PIN."""
    managers = [staff.id for staff in state.all_staff() if staff.manages]
    return [] if any(map(has_pin, managers)) else managers


def check(state: State, record: Record) -> None:
    event = record.event
    match event.type:
        case "StaffAdded":
            _check_addition(state, event)
        case "StaffChanged":
            _check_change(state, registered(state, event.staff), event)
        case "PinSet":
            staff = registered(state, event.staff)
            if event.how == "recovered" and not staff.manages:
                raise _not_recoverable(staff)
            if event.how == "changed" and staff.id != record.by:
                raise Refused("not_authorised", f"Only {staff.id} can change their own PIN.")
        case "SignInFailed":
            registered(state, event.staff)
        case "SignedIn" if registered(state, event.staff).id not in (record.by, record.approver):
            raise Refused("not_authorised", f"{event.staff} gave no PIN to end the wrong ones.")


def registered(state: State, id: str) -> Staff:
    """The member of staff that a record names."""
    staff = state.staff(id)
    check_spelling(id, staff.id, "staff")
    return staff


def _check_addition(state: State, event: StaffAdded) -> None:
    check_new_id(event.staff, "staff")
    if state.last(streams.staff(event.staff)):
        cause = f"{state.staff(event.staff).id} is on the staff already."
        raise Refused("already_exists", cause, "Choose another id.")
    if not state.house.controls and event.role != "manager":
        add = step("staff add", "ID", "--role", "manager")
        raise Refused("last_manager", "The first member of staff must be a manager.", steps=[add])


def _check_change(state: State, was: Staff, event: StaffChanged) -> None:
    now = was._replace(role=event.role, active=event.active)
    if now == was:
        see = step("staff list", purpose="See")
        raise Refused("no_change", f"{was.id} is so already.", steps=[see])
    if not (now.manages or any(each.manages for each in state.all_staff() if each.id != was.id)):
        raise Refused(
            "last_manager", "That would leave the house with no manager.", "Add a manager first."
        )


def _not_recoverable(staff: Staff) -> Refused:
    return Refused(
        "not_permitted",
        "A PIN is recovered only for a manager, and only while no manager has one.",
        steps=[step("staff pin", staff.id, purpose="A manager can reset it")],
    )
