"""What the console says back, whichever way it is shown."""

from collections.abc import Generator
from typing import NamedTuple

from reddog_cli.console.advice import advice_for, cause_for
from reddog_cli.console.words import amount
from reddog_ledger import LedgerError
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import HouseInfo, PlayerReceipt, Receipt


class Reply(NamedTuple):
    text: str = ""
    hand: HandView | None = None
    """The hand, if there is news of it to read out."""
    page: tuple[str, ...] = ()
    error: LedgerError | None = None
    """Why all or part of the order was not carried out. `text` says so."""
    warnings: tuple[str, ...] = ()


class Question(NamedTuple):
    prompt: str
    about: str = ""
    secret: bool = False
    variable: str = ""
    """The environment variable that answers for a pipe."""
    after: LedgerError | None = None
    """What was wrong with the last answer. A wrong PIN is asked for again, or the second try
    would be typed where it can be seen."""
    awaited: bool = False
    """Its answer comes from elsewhere, so the dialogue is resumed again and again to look."""


Dialogue = Generator[Question, str, Reply]
"""An order that needs answers before it is carried out. Cancelling it closes the generator."""


def staff_question(prompt: str, about: str, house: HouseInfo) -> Question:
    """Where staff have PINs the id is hidden too, because people type the PIN first by mistake."""
    return Question(prompt, about, secret=house.controls)


def refusal(error: LedgerError, next_keys: str = "") -> Reply:
    return Reply(f"{cause_for(error)} {advice_for(error, next_keys)}".strip(), error=error)


def receipt(done: Receipt) -> Reply:
    text = f"#{done.position} {done.summary}."
    if isinstance(done, PlayerReceipt):
        whose = f" of {done.player}" * (done.type == "ChipsTransferred")
        text += f" Bankroll{whose} {amount(done.balance)}."
    return Reply(text, warnings=done.warnings)
