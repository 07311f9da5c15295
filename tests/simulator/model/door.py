"""Staff, their PINs and terminals, and who may do what."""

from dataclasses import dataclass, field
from datetime import timedelta

from tests.simulator.model import paper
from tests.simulator.model.house import Refusal, refuse_if

COMMANDS = ("add_staff", "change_staff", "set_pin", "add_terminal", "revoke_terminal")

_ON_THE_FLOOR = " guest abandon_entry transfer chips_in chips_out merge_players recount_drawer"
_MAY = {
    "dealer": "ante antes deal raise_bet raise_bets draw tip seat_players open_table close_table"
    " count_tray void correct add_player buy_in@table fill credit reverse recount_tray retype"
    " pay@tray mispaid check_tray" + _ON_THE_FLOOR,
    "cashier": "add_player buy_in buy_in@table cash_out fill credit drop reverse recount_tray"
    " adjust open_drawer close_drawer rename_player identify_player pay pay_tips move_float"
    " guest@cage" + _ON_THE_FLOOR,
    "auditor": "open_dispute note_dispute record_notice resolve_dispute close_day record_filing"
    " reopen_dispute note_variance",
}
MAY = {
    role: {*commands.split(), "set_pin@own", "decline_approval"} for role, commands in _MAY.items()
}
MAY["supervisor"] = {"change_rules", "exclude_player", "grant_approval", *paper.COMMANDS}.union(
    *MAY.values()
)
MAY["supervisor"].remove("close_day")
TAKES_TWO = {"fill", "credit", "void", "correct", "reverse", "recount_tray", "adjust"}
TAKES_TWO |= {"merge_players", "recount_drawer", "mispaid"}
APPROVING = ("supervisor", "manager")
OF_NO_TABLE = {"add_player", "rename_player", "identify_player", "merge_players", "exclude_player"}
OF_NO_TABLE |= {"transfer", "chips_in", "chips_out", "set_pin", "confirm_clock"}


@dataclass
class Staff:
    role: str
    pin: str | None
    pin_set: int
    active: bool = True
    disabled: int = 0
    wrong_pins: list = field(default_factory=list)  # the time of each

    @property
    def ended(self):
        """No sign-in from before this tick holds."""
        return max(self.pin_set, self.disabled)

    def is_locked(self, now):
        fifth = self.wrong_pins and len(self.wrong_pins) % 5 == 0
        return bool(fifth) and now < self.wrong_pins[-1] + timedelta(minutes=15)

    def can_sign_in(self, now):
        return self.active and self.pin and not self.is_locked(now)


@dataclass
class Registration:
    token: str
    table: str | None = None
    active: bool = True


@dataclass
class Terminal:
    by: str
    registration: Registration | None
    """None is for a shell on the ledger's own file."""
    signed_in: int | None = None
    """The tick at which a PIN was last given here."""


def may(house, id, name, arguments):
    if name == "buy_in" and arguments["table"]:
        name = "buy_in@table"
    if name == "guest" and arguments["table"] == "cage":
        name = "guest@cage"
    if name == "pay" and arguments["from_tray"]:
        name = "pay@tray"
    if name == "set_pin" and arguments["staff"] == id:
        name = "set_pin@own"
    return house.staff[id].role == "manager" or name in MAY[house.staff[id].role]


def takes_two(name, arguments):
    return name in TAKES_TWO or any(arguments.get(way) for way in ("pay", "correction", "void"))


def sign_in(house, staff, pin):
    check_registered(house.terminal)
    if house.staff:
        _check_pin(house, staff, pin, "pin_required")
    house.terminal.by, house.terminal.signed_in = staff, house.tick if house.staff else None


def admit(house, name, arguments, approver, *, asking=False):
    by = house.terminal.by
    if house.terminal.registration and name not in (*paper.COMMANDS, "replace_signing_key"):
        # A server turns these away before it looks at an approver.
        check_registered(house.terminal)
        _check_signed_in(house)
        _check_still_signed_in(house)
        refuse_if(is_anothers(house.terminal, name, arguments), "wrong_terminal")
    refuse_if(approver and approver[0] == by, "self_approval")
    if not house.staff:
        return
    _check_signed_in(house)
    if approver:
        eligible = _member(house, approver[0]).role in APPROVING
        _check_pin(house, *approver, "approver_pin_required" if eligible else "not_permitted")
    _check_still_signed_in(house)
    refuse_if(not may(house, by, name, arguments), "not_permitted")
    if approver:
        refuse_if(house.staff[approver[0]].role not in APPROVING, "not_permitted")
    else:
        refuse_if(takes_two(name, arguments) and not asking, "approval_required")


def check_registered(terminal):
    refuse_if(terminal.registration and not terminal.registration.active, "bad_token")


def is_anothers(terminal, name, arguments):
    """Whether a command is beyond a terminal that is tied to a table."""
    own = terminal.registration and terminal.registration.table
    if not own or name in OF_NO_TABLE:
        return False
    named = {arguments.get("table"), arguments.get("from_tray"), arguments.get("place")}
    named.add((arguments.get("hand") or "").rpartition("-")[0])
    return {table for table in named if table} != {own}


def add_terminal(house, name, table):
    refuse_if(name in house.terminals and house.terminals[name].active, "already_exists")
    receipt = yield
    house.terminals[name] = Registration(receipt["token"], table)
    return {"name": name}


def revoke_terminal(house, name):
    refuse_if(name not in house.terminals, "unknown_terminal")
    refuse_if(not house.terminals[name].active, "no_change")
    yield
    house.terminals[name].active = False
    return {"name": name}


def add_staff(house, staff, role, pin):
    refuse_if(staff in house.staff, "already_exists")
    refuse_if(not house.staff and role != "manager", "last_manager")
    yield
    house.staff[staff] = Staff(role, pin, house.tick)
    return {}


def change_staff(house, staff, role, active):
    member = _member(house, staff)
    role, active = role or member.role, member.active if active is None else active
    refuse_if((role, active) == (member.role, member.active), "no_change")
    others = [(s.role, s.active) for s in house.staff.values() if s is not member]
    refuse_if(("manager", True) not in [*others, (role, active)], "last_manager")
    yield
    member.role, member.active = role, active
    member.disabled = member.disabled if active else house.tick
    return {}


def set_pin(house, staff, pin):
    member = _member(house, staff)
    yield
    member.pin, member.pin_set, member.wrong_pins = pin, house.tick, []
    if staff == house.terminal.by:
        house.terminal.signed_in = house.tick
    return {}


def managers(house):
    return [id for id, staff in house.staff.items() if staff.active and staff.role == "manager"]


def recover_pin(house, id, pin):
    """It needs no sign-in, so it stands apart. Gives what a `Refusal` would hold, if any."""
    if id not in house.staff:
        return ("unknown_staff",)
    if id not in managers(house) or any(house.staff[each].pin for each in managers(house)):
        return ("not_permitted",)
    house.write()
    house.staff[id] = Staff("manager", pin, house.tick)
    return ()


def _check_signed_in(house):
    if house.terminal.signed_in is None:
        _member(house, house.terminal.by)
        raise Refusal("pin_required")


def _check_still_signed_in(house):
    staff = house.staff[house.terminal.by]
    refuse_if(not staff.active, "staff_disabled")
    refuse_if(staff.ended > house.terminal.signed_in, "pin_required")


def _member(house, id):
    refuse_if(id not in house.staff, "unknown_staff")
    return house.staff[id]


def _check_pin(house, id, pin, if_missing):
    staff = _member(house, id)
    refuse_if(not staff.active, "staff_disabled")
    refuse_if(staff.is_locked(house.now), "staff_locked")
    refuse_if(staff.pin is None, "no_pin")
    refuse_if(not pin, if_missing)
    if pin != staff.pin:
        house.write()
        staff.wrong_pins.append(house.now)
        raise Refusal("wrong_pin")
    if staff.wrong_pins:
        house.write()
        staff.wrong_pins = []
