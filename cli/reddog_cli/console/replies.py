"""What the console says back, whichever way it is shown."""

from collections.abc import Generator
from typing import NamedTuple

from reddog_cli.console.advice import advice_for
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


def refusal(error: LedgerError, next_keys: str = "") -> Reply:
    return Reply(f"{error.cause} {advice_for(error, next_keys)}".strip(), error=error)
