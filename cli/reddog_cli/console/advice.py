"""A refusal's hint and next steps, worded for a dealer who has the console's keys and no shell."""

from reddog_ledger import LedgerError

_PLAY = ("ante", "deal", "raise", "draw")

# A step whose command is neither here nor in `_PLAY` is of no use to a dealer, and is left out.
_STEPS = {
    "buy-in": "To buy in: b WHO AMOUNT",
    "hand list": "Check its number.",
    "player add": "If they are new: add PLAYER",
    "report statement": "Check the # on its receipt.",
    "staff pin": "A manager can set a PIN.",
    "table open": "Ask the pit to open it.",
    "void": "To void the hand: void",
}

_SIGN_IN = "To sign in: dealer"
_CALL = "Call a supervisor."
_CALL_AND_REPEAT = "Call a supervisor, then send the same line again: it will not count twice."

# The ledger's hints for these codes are about flags, variables or files, so they are replaced.
_ADVICE_BY_CODE = {
    "approval_required": _CALL,
    "bad_key_file": _CALL,
    "clock_in_doubt": "Call a manager, who can have it set right or confirm it.",
    "connection_lost": "Send the same line again now: it will not count twice.",
    "dealing_key_lost": "Call a supervisor, who can void the hand.",
    "disk_fault": _CALL_AND_REPEAT,
    "ledger_damaged": _CALL,
    "no_access": _CALL,
    "no_ledger": _CALL,
    "no_pin": _STEPS["staff pin"],
    "no_server": _CALL,
    "not_a_ledger": _CALL,
    "pin_required": _SIGN_IN,
    "server_fault": _CALL_AND_REPEAT,
    "staff_required": _SIGN_IN,
}


def advice_for(error: LedgerError, next_keys: str = "") -> str:
    """`next_keys` names the keys that are legal now, and stands for any step in the hand's play."""
    if error.code in _ADVICE_BY_CODE:
        return _ADVICE_BY_CODE[error.code]
    steps = (next_keys if s.command in _PLAY else _STEPS.get(s.command) for s in error.steps)
    return " ".join(filter(None, [error.hint.strip(), *dict.fromkeys(steps)]))
