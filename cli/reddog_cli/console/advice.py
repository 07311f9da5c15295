"""Refusals and warnings, worded for a dealer who has no shell, at a screen that players can see."""

import re
from collections.abc import Iterable

from reddog_ledger import LedgerError

_PLAY = ("ante", "deal", "raise", "draw")

# A step whose command is neither here nor in `_PLAY` is of no use to a dealer, and is left out.
_STEPS = {
    "buy-in": "To buy in: b WHO AMOUNT",
    "drawer open": "Ask the cage which drawer is open.",
    "hand list": "Check its number.",
    "player add": "If they are new: add PLAYER",
    "player list": "To look them up: find TEXT",
    "report statement": "To see the numbers: entries",
    "staff pin": "A manager can set a PIN.",
    "table open": "To open it: open COUNT",
    "table rules": "To change its limits: limits MIN MAX",
}

CALL_THE_SUPERVISOR = "Call the supervisor."

# The causes of these refusals are the player's own business.
_PRIVATE_CODES = ("identity_required", "player_excluded", "under_age")

_SIGN_IN = "To sign in: dealer"
_CALL = "Call a supervisor."
_CALL_AND_REPEAT = "Call a supervisor, then send the same line again: it will not count twice."

# The ledger's hints for these codes are about flags, variables or files, so they are replaced.
_ADVICE_BY_CODE = {
    "approval_required": _CALL,
    "bad_key_file": _CALL,
    "bad_setting": "Type it as: limits MIN MAX",
    "bad_token": _CALL,
    "clock_in_doubt": "Call a manager, who can have it set right or confirm it.",
    "connection_lost": "Send the same line again now: it will not count twice.",
    "dealing_key_lost": "Call a supervisor, who can void the hand.",
    "disk_fault": _CALL_AND_REPEAT,
    "doubt_not_accepted": "A pipe cannot say that it is right. Type it at a terminal.",
    "drawer_required": "Name the cashier's drawer: fill COUNT --drawer ID",
    "ledger_damaged": _CALL,
    "must_void": "No correction will do. To void the hand: void",
    "no_access": _CALL,
    "no_ledger": _CALL,
    "no_pin": _STEPS["staff pin"],
    "no_server": _CALL,
    "not_a_ledger": _CALL,
    "not_settled": "For its cards: retype. For a raise: r SEAT=0. Or finish it, then correct it.",
    "pin_required": _SIGN_IN,
    "server_away": "When it is back, send the same line again: it will not count twice.",
    "server_fault": _CALL_AND_REPEAT,
    "staff_required": _SIGN_IN,
}


def warnings_for(warnings: Iterable[str]) -> tuple[str, ...]:
    """Leave out any cash flag, and send a dealer to the supervisor in place of a shell."""
    public = (warning for warning in warnings if not warning.startswith("Reportable"))
    return tuple(re.sub(": reddog .*", ", call the supervisor.", warning) for warning in public)


def cause_for(error: LedgerError) -> str:
    return CALL_THE_SUPERVISOR if _is_private(error) else error.cause


def doubts_in(error: LedgerError) -> str:
    """They follow a question that gives the amount, so it is not given again."""
    doubts = error.details or (error.cause,)
    return " ".join(re.sub(r"^[\d,.]+ is ", "That is ", doubt) for doubt in doubts)


def advice_for(error: LedgerError, next_keys: str = "") -> str:
    """`next_keys` names the keys that are legal now, and stands for any step in the hand's play."""
    if _is_private(error):
        return ""
    if error.code in _ADVICE_BY_CODE:
        return _ADVICE_BY_CODE[error.code]
    steps = (next_keys if s.command in _PLAY else _STEPS.get(s.command) for s in error.steps)
    return " ".join(filter(None, [error.hint.strip(), *dict.fromkeys(steps)]))


def _is_private(error: LedgerError) -> bool:
    return error.code in _PRIVATE_CODES or "namesake" in error.accept
