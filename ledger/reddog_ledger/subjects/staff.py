"""The staff with their roles and PINs, and the terminals that a server answers."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar

from reddog_ledger.game.hand import table_of
from reddog_ledger.state import streams
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.folded import Staff, Terminal
from reddog_ledger.state.guards import require_new_id, require_spelling, require_staff
from reddog_ledger.state.rule import Context, Decision, Handler, NoMoney, Rule, Rulebook
from reddog_ledger.state.state import State
from reddog_schemas.commands.people import AddStaff, ChangeStaff, RecoverPin, SetPin
from reddog_schemas.commands.terminal import AddTerminal, RevokeTerminal
from reddog_schemas.errors import BadInput, Refused, step
from reddog_schemas.events.cage import AtTheWindow
from reddog_schemas.events.house import ControlsTurnedOn
from reddog_schemas.events.people import (
    PinSet,
    SignedIn,
    SignInFailed,
    StaffAdded,
    StaffChanged,
    StaffEvent,
    TerminalAdded,
    TerminalEvent,
    TerminalRevoked,
)
from reddog_schemas.record import Record
from reddog_schemas.text import id_key, parse_id

E = TypeVar("E", bound=StaffEvent)
T = TypeVar("T", bound=TerminalEvent)

BROWSER = "(browser)"
"""What a record names as its terminal when it comes from one of the server's pages."""


def add_staff(state: State, command: AddStaff, context: Context) -> Decision:
    is_first = not state.house.controls
    yield StaffAdded(staff=command.staff, role=command.role)
    if is_first:
        yield ControlsTurnedOn()
    context.store_pin(command.staff)
    if command.name:
        context.store_private("staff", command.staff, command.name)


def change_staff(state: State, command: ChangeStaff, context: Context) -> Decision:
    was = state.staff(command.staff)
    active = was.active if command.active is None else command.active
    yield StaffChanged(staff=was.id, role=command.role or was.role, active=active)


def set_pin(state: State, command: SetPin, context: Context) -> Decision:
    id = state.staff(command.staff).id
    yield PinSet(staff=id, how="changed" if id_key(id) == id_key(context.by) else "reset")
    context.store_pin(id)


def recover_pin(state: State, command: RecoverPin, context: Context) -> Decision:
    manager = state.staff(command.staff)
    if not managers_to_recover(state, context.has_pin):
        raise _not_recoverable(manager)
    yield PinSet(staff=manager.id, how="recovered")
    context.store_pin(manager.id)


def add_terminal(state: State, new: AddTerminal, context: Context) -> Decision:
    yield TerminalAdded(
        terminal=new.terminal, token_hash=new.token_hash, table=new.table, display=new.display
    )


def revoke_terminal(state: State, command: RevokeTerminal, context: Context) -> Decision:
    yield TerminalRevoked(terminal=_terminal(state, command.terminal).id)


def _duty_to_set(command: SetPin, by: str) -> Duty:
    return Duty.OWN_PIN if id_key(command.staff) == id_key(by) else Duty.MANAGE


def managers_to_recover(state: State, has_pin: Callable[[str], bool]) -> list[str]:
    """The active managers, if none of them has a PIN."""
    managers = [staff.id for staff in state.all_staff() if staff.manages]
    return [] if any(map(has_pin, managers)) else managers


class _StaffRule(NoMoney[E]):
    def stream(self, event: E) -> str:
        return streams.staff(event.staff)


class StaffAddedRule(_StaffRule[StaffAdded]):
    duty, exception = Duty.MANAGE, "staff added"

    def sentence(self, event: StaffAdded) -> str:
        return f"{event.staff} added as {event.role}"

    def check(self, state: State, record: Record, event: StaffAdded) -> None:
        require_new_id(event.staff, "staff")
        if state.last(streams.staff(event.staff)):
            cause = f"{state.staff(event.staff).id} is on the staff already."
            raise Refused("already_exists", cause, "Choose another id.")
        if not state.house.controls and event.role != "manager":
            add = step("staff add", "ID", "--role", "manager")
            cause = "The first member of staff must be a manager."
            raise Refused("last_manager", cause, steps=[add])

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        if not (state.house.controls or (following and following.event.type == "ControlsTurnedOn")):
            raise Refused("not_authorised", "The first manager did not turn the controls on.")


class StaffChangedRule(_StaffRule[StaffChanged]):
    duty, exception = Duty.MANAGE, "staff changed"

    def sentence(self, event: StaffChanged) -> str:
        return f"{event.staff} is now {event.role}, {'active' if event.active else 'disabled'}"

    def check(self, state: State, record: Record, event: StaffChanged) -> None:
        was = require_staff(state, event.staff)
        now = was._replace(role=event.role, active=event.active)
        if now == was:
            see = step("staff list", purpose="See")
            raise Refused("no_change", f"{was.id} is so already.", steps=[see])
        if not (now.manages or any(each.manages for each in state.all_staff() if each != was)):
            cause = "That would leave the house with no manager."
            raise Refused("last_manager", cause, "Add a manager first.")


class PinSetRule(_StaffRule[PinSet]):
    duty, exception = Duty.MANAGE, "pin set"

    def duty_of(self, state: State, record: Record, event: PinSet) -> Duty | None:
        return {"changed": Duty.OWN_PIN, "reset": self.duty, "recovered": None}[event.how]

    def sentence(self, event: PinSet) -> str:
        return f"PIN of {event.staff} {event.how}"

    def check(self, state: State, record: Record, event: PinSet) -> None:
        staff = require_staff(state, event.staff)
        if event.how == "recovered" and not staff.manages:
            raise _not_recoverable(staff)
        if event.how == "changed" and staff.id != record.by:
            raise Refused("not_authorised", f"Only {staff.id} can change their own PIN.")


class SignInFailedRule(_StaffRule[SignInFailed]):
    duty, exception = None, "sign in failed"

    def sentence(self, event: SignInFailed) -> str:
        return f"Wrong PIN for {event.staff}"

    def check(self, state: State, record: Record, event: SignInFailed) -> None:
        require_staff(state, event.staff)


class SignedInRule(_StaffRule[SignedIn]):
    duty = Duty.OWN_PIN

    def sentence(self, event: SignedIn) -> str:
        return f"{event.staff} signed in"

    def check(self, state: State, record: Record, event: SignedIn) -> None:
        if require_staff(state, event.staff).id not in (record.by, record.approver):
            raise Refused("not_authorised", f"{event.staff} gave no PIN to end the wrong ones.")


class _TerminalRule(NoMoney[T]):
    def stream(self, event: T) -> str:
        return streams.terminal(event.terminal)


class TerminalAddedRule(_TerminalRule[TerminalAdded]):
    duty, exception = Duty.MANAGE, "terminal added"

    def sentence(self, event: TerminalAdded) -> str:
        tied = f" for {event.table}" if event.table else ""
        return f"{'Display' if event.display else 'Terminal'} {event.terminal} added{tied}"

    def check(self, state: State, record: Record, event: TerminalAdded) -> None:
        require_new_id(event.terminal, "terminal")
        if event.display and not event.table:
            raise BadInput("bad_usage", "A display shows one table.", "Name it with --table.")
        if (same := state.terminal(event.terminal)) and same.active:
            revoke = step("terminal revoke", same.id, purpose="To give it a new token, first")
            cause = f"There is a terminal {same.id} already."
            raise Refused("already_exists", cause, steps=[revoke])
        if any(each.token_hash == event.token_hash for each in state.terminals()):
            raise Refused("already_exists", "That token has been used.", "Make a new one.")


class TerminalRevokedRule(_TerminalRule[TerminalRevoked]):
    duty, exception = Duty.REVOKE_TERMINAL, "terminal revoked"

    def sentence(self, event: TerminalRevoked) -> str:
        return f"Terminal {event.terminal} revoked"

    def check(self, state: State, record: Record, event: TerminalRevoked) -> None:
        terminal = _terminal(state, event.terminal)
        require_spelling(event.terminal, terminal.id, "terminal")
        if not terminal.active:
            raise Refused("no_change", f"{terminal.id} is revoked already.")


def check_origin(state: State, record: Record, rule: Rule[Any]) -> None:
    """A record that names a terminal must be one that the terminal could have sent."""
    if record.terminal == BROWSER and state.house.format >= 3:
        _require_own_drawer(state, record)
    if record.terminal is None or record.terminal == BROWSER:
        return
    terminal = state.terminal(record.terminal)
    if not terminal or not terminal.active or terminal.display:
        raise unknown_token()
    # A table's terminal reverses only that table's entries, and so none of the cage's.
    if (table := table_in(record)) or record.event.type == "Reversed":
        require_own_table(terminal, table)
    if paid := vars(record.acted_on).get("from_tray"):
        require_own_table(terminal, paid.table)


def _require_own_drawer(state: State, record: Record) -> None:
    """At the cage's page, a drawer is for whoever opened it."""
    drawer = record.event.drawer if isinstance(record.event, AtTheWindow) else None
    if drawer and (owner := state.record(drawer.opened).by) != record.by:
        raise Refused("wrong_drawer", f"Drawer {drawer.id} is {owner}'s.", "Open one of your own.")


def table_in(record: Record) -> str | None:
    """The table that a record concerns, if it concerns one."""
    fields = vars(record.acted_on)
    hand = streams.hand_in(record.stream) or fields.get("hand")
    return table_of(hand) if hand else fields.get("table")


def require_own_table(terminal: Terminal, table: str | None) -> None:
    if terminal.table and id_key(table or "") != id_key(terminal.table):
        raise Refused(
            "wrong_terminal",
            f"The terminal {terminal.id} is only for the table {terminal.table}.",
            "Use another terminal.",
        )


def hash_token(token: str) -> str:
    """A token is 256 random bits, so a quick hash with no salt is enough."""
    return sha256(token.encode(errors="replace")).hexdigest()


def unknown_token() -> Refused:
    return Refused(
        "bad_token",
        "The server does not know this terminal: its token is wrong, or has been revoked.",
        "Set REDDOG_TOKEN to the terminal's token.",
        steps=[step("terminal add", "NAME", purpose="A manager makes one with")],
    )


def _not_recoverable(staff: Staff) -> Refused:
    return Refused(
        "not_permitted",
        "A PIN is recovered only for a manager, and only while no manager has one.",
        steps=[step("staff pin", staff.id, purpose="A manager can reset it")],
    )


def _terminal(state: State, id: str) -> Terminal:
    if terminal := state.terminal(id):
        return terminal
    cause = f"There is no terminal {parse_id(id, 'terminal')}."
    raise Refused("unknown_terminal", cause, steps=[step("terminal list", purpose="See")])


COMMANDS = (
    Handler(AddStaff, add_staff, Duty.MANAGE),
    Handler(ChangeStaff, change_staff, Duty.MANAGE),
    Handler(SetPin, set_pin, _duty_to_set, of_no_table=True),
    Handler(RecoverPin, recover_pin, None, served=False),
    Handler(AddTerminal, add_terminal, Duty.MANAGE),
    Handler(RevokeTerminal, revoke_terminal, Duty.REVOKE_TERMINAL),
)
RULES: Rulebook = {
    StaffAdded: StaffAddedRule(),
    StaffChanged: StaffChangedRule(),
    PinSet: PinSetRule(),
    SignInFailed: SignInFailedRule(),
    SignedIn: SignedInRule(),
    TerminalAdded: TerminalAddedRule(),
    TerminalRevoked: TerminalRevokedRule(),
}
