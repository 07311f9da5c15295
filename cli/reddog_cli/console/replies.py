"""What the console says back, whichever way it is shown."""

import re
from collections.abc import Generator
from typing import NamedTuple

from reddog_ledger import LedgerError
from reddog_schemas.answers.hands import HandView


class Reply(NamedTuple):
    text: str = ""
    hand: HandView | None = None
    """The hand, if there is news of it to read out."""
    page: tuple[str, ...] = ()
    error: LedgerError | None = None
    """Why all or part of the order was not carried out. `text` says so."""


class Question(NamedTuple):
    prompt: str
    about: str = ""
    secret: bool = False
    variable: str = ""
    """The environment variable that answers for a pipe."""
    after: LedgerError | None = None
    """What was wrong with the last answer. A wrong PIN is asked for again, or the second try
    would be typed where it can be seen."""


Dialogue = Generator[Question, str, Reply]
"""An order that needs answers before it is carried out."""

# The ledger advises shell commands, and a dealer at the console has no shell.
_SHELL_ADVICE = re.compile(r"(?:^|(?<=[.?] ))[^.?]*(?:reddog |REDDOG_| --[a-z]).*")
_SIGN_IN = "To sign in: dealer"
_BUY_IN = "To buy in: b WHO AMOUNT"
_CONSOLE_ADVICE = {
    "already_void": "",
    "connection_lost": "Send the same line again now: it will not count twice.",
    "dealing_key_lost": "Call a supervisor, who can void the hand.",
    "insufficient_bankroll": _BUY_IN,
    "must_void": "Void it instead.",
    "no_pin": "A manager can set one.",
    "pin_required": _SIGN_IN,
    "player_owes": _BUY_IN,
    "staff_required": _SIGN_IN,
    "table_closed": "Ask the pit to open it.",
    "unknown_hand": "Check its number.",
    "unknown_player": "If they are new: add PLAYER",
    "unknown_record": "Check the # on its receipt.",
    "unknown_staff": "",
}


def refusal(error: LedgerError, next_keys: str = "") -> Reply:
    advice, dropped = _SHELL_ADVICE.subn("", error.advice)
    if error.code in ("connection_lost", "pin_required"):
        advice = _CONSOLE_ADVICE[error.code]
    elif dropped:
        advice = f"{advice.strip()} {_CONSOLE_ADVICE.get(error.code, next_keys)}"
    return Reply(f"{error.cause} {advice.strip()}".strip(), error=error)
