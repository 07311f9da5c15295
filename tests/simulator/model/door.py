"""Staff, their PINs, and who may do what."""

from dataclasses import dataclass, field
from datetime import timedelta

from tests.simulator.model import paper
from tests.simulator.model.house import Refusal, refuse_if

COMMANDS = ("add_staff", "change_staff", "set_pin")

_ON_THE_FLOOR = " guest abandon_entry transfer chips_in chips_out merge_players recount_drawer"
_MAY = {
    "dealer": "ante antes deal raise_bet raise_bets draw tip seat_players open_table close_table"
    " count_tray void correct add_player buy_in@table fill credit reverse recount_tray retype"
    + _ON_THE_FLOOR,
    "cashier": "add_player buy_in buy_in@table cash_out fill credit drop reverse recount_tray"
    " adjust open_drawer close_drawer rename_player identify_player" + _ON_THE_FLOOR,
    "auditor": "open_dispute note_dispute record_notice resolve_dispute close_day record_filing"
    " reopen_dispute",
}
MAY = {role: {*commands.split(), "set_pin@own"} for role, commands in _MAY.items()}
MAY["supervisor"] = {"change_rules", "exclude_player", *paper.COMMANDS}.union(*MAY.values())
MAY["supervisor"].remove("close_day")
TAKES_TWO = {"fill", "credit", "void", "correct", "reverse", "recount_tray", "adjust"}
TAKES_TWO |= {"merge_players", "recount_drawer"}
APPROVING = ("supervisor", "manager")


@dataclass
class Staff:
    role: str
    pin: str | None
    pin_set: int
    active: bool = True
    wrong_pins: list = field(default_factory=list)  # (tick, time)

    def is_locked(self, now):
        fifth = self.wrong_pins and len(self.wrong_pins) % 5 == 0
        return bool(fifth) and now < self.wrong_pins[-1][1] + timedelta(minutes=15)

    def can_sign_in(self, now):
        return self.active and self.pin and not self.is_locked(now)


@dataclass
class Terminal:
    by: str
    is_served: bool
    signed_in: int | None = None
    """The tick at which a PIN was last given here."""


def may(house, id, name, arguments):
    if name == "buy_in" and arguments["table"]:
        name = "buy_in@table"
    if name == "set_pin" and arguments["staff"] == id:
        name = "set_pin@own"
    return house.staff[id].role == "manager" or name in MAY[house.staff[id].role]


def takes_two(name, arguments):
    return name in TAKES_TWO or any(arguments.get(way) for way in ("pay", "correction", "void"))


def sign_in(house, staff, pin):
    if house.staff:
        _check_pin(house, staff, pin, "pin_required")
    house.terminal.by, house.terminal.signed_in = staff, house.tick if house.staff else None


def admit(house, name, arguments, approver):
    """Refuses, or gives each person who has proved who they are, and when they did."""
    by, signed_in = house.terminal.by, house.terminal.signed_in
    if house.staff and house.terminal.is_served and name not in paper.COMMANDS:
        # A server turns these away before it looks at an approver.
        _check_signed_in(house)
        _check_still_signed_in(house)
    refuse_if(approver and approver[0] == by, "self_approval")
    if not house.staff:
        return []
    _check_signed_in(house)
    if approver:
        eligible = _member(house, approver[0]).role in APPROVING
        _check_pin(house, *approver, "approver_pin_required" if eligible else "not_permitted")
    _check_still_signed_in(house)
    refuse_if(not may(house, by, name, arguments), "not_permitted")
    if not approver:
        refuse_if(takes_two(name, arguments), "approval_required")
        return [(house.staff[by], signed_in)]
    refuse_if(house.staff[approver[0]].role not in APPROVING, "not_permitted")
    return [(house.staff[by], signed_in), (house.staff[approver[0]], house.tick)]


def forgive(proved):
    """A write ends a run of wrong PINs, if the right one was given after it."""
    for staff, tick in proved:
        if staff.wrong_pins and staff.wrong_pins[-1][0] < tick:
            staff.wrong_pins = []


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
    refuse_if(staff.pin_set > house.terminal.signed_in, "pin_required")
    refuse_if(not staff.active, "staff_disabled")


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
        staff.wrong_pins.append((house.tick, house.now))
        raise Refusal("wrong_pin")
