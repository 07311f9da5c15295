"""Who may do what, and who must approve it."""

from enum import Enum

from reddog_schemas.base import Role
from reddog_schemas.commands import AnyCommand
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
    RUN_DRAWER = "open or close a drawer", "cashier supervisor"
    REGISTER = "rename or identify a player", "cashier supervisor"
    MERGE = "merge two ids of one player", "dealer cashier supervisor", True
    COUNT_DROP = "count a drop", "cashier supervisor"
    CORRECT_HAND = "void or correct a hand", "dealer supervisor", True
    CORRECT_ENTRY = "reverse an entry or replace a count", "dealer cashier supervisor", True
    ADJUST = "adjust a bankroll", "cashier supervisor", True
    EXCLUDE = "exclude a player", "supervisor"
    DISPUTE = "open, note or resolve a dispute", "supervisor auditor"
    REMEDY = "resolve a dispute with a payment, a correction or a void", "supervisor auditor", True
    RECORD_FILING = "record that a cash report was filed", "supervisor auditor"
    IMPORT = "import a sheet", "supervisor"
    CLOSE_DAY = "close a day or a month", "auditor"
    ASK_APPROVAL = "ask for an approval", "dealer cashier supervisor auditor"
    APPROVE = "approve a request", "supervisor"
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


_DUTY_OF_COMMAND = {
    **dict.fromkeys(["hand open", "ante", "deal", "raise", "retype", "draw"], Duty.DEAL),
    **dict.fromkeys(["seats", "tip"], Duty.DEAL),
    **dict.fromkeys(["void", "correct"], Duty.CORRECT_HAND),
    **dict.fromkeys(["buy-in", "cash-out"], Duty.CAGE),
    **dict.fromkeys(["guest", "abandon"], Duty.TABLE_BUY_IN),
    **dict.fromkeys(["transfer", "chips"], Duty.LOOSE_CHIPS),
    **dict.fromkeys(["drawer open", "drawer close"], Duty.RUN_DRAWER),
    **dict.fromkeys(["reverse", "drawer recount", "table recount"], Duty.CORRECT_ENTRY),
    **dict.fromkeys(["table open", "table close", "table count"], Duty.RUN_TABLE),
    **dict.fromkeys(["player rename", "player identify"], Duty.REGISTER),
    **dict.fromkeys(["approval ask", "approval decline"], Duty.ASK_APPROVAL),
    **dict.fromkeys(["dispute open", "dispute note", "dispute notice"], Duty.DISPUTE),
    **dict.fromkeys(["dispute resolve", "dispute reopen"], Duty.DISPUTE),
    **dict.fromkeys(["day close", "month close"], Duty.CLOSE_DAY),
    "adjust": Duty.ADJUST,
    "table rules": Duty.CHANGE_RULES,
    "table slip": Duty.MOVE_CHIPS,
    "player add": Duty.ADD_PLAYER,
    "player exclude": Duty.EXCLUDE,
    "player merge": Duty.MERGE,
    "cash filed": Duty.RECORD_FILING,
    "terminal revoke": Duty.REVOKE_TERMINAL,
    "approval grant": Duty.APPROVE,
    "house clock": Duty.CONFIRM_CLOCK,
    "finding accept": Duty.ACCEPT_FINDING,
    "staff recover": None,
}
"""Any other command is a manager's."""


def duty_of(command: AnyCommand, by: str) -> Duty | None:
    """None asks for no PIN."""
    match command.type:
        case "buy-in" if command.table:
            return Duty.TABLE_BUY_IN
        case "table slip" if command.kind == "drop":
            return Duty.COUNT_DROP
        case "dispute resolve" if command.remedies:
            return Duty.REMEDY
        case "staff pin" if id_key(command.staff) == id_key(by):
            return Duty.OWN_PIN
    return _DUTY_OF_COMMAND.get(command.type, Duty.MANAGE)
