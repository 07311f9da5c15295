"""What the console says back, worded for a dealer with no shell, at a screen that players see."""

import re
from collections.abc import Generator
from typing import NamedTuple

from reddog_cli.console import orders
from reddog_cli.console.words import debts_in_words
from reddog_cli.show.hands import amount
from reddog_cli.show.variances import check_in_words
from reddog_ledger import LedgerError, Unusable
from reddog_schemas.answers.errors import Caution, Warned
from reddog_schemas.answers.hands import HandView
from reddog_schemas.answers.receipts import HouseInfo, PlayerReceipt, Receipt
from reddog_schemas.answers.variances import TrayCheck

_PLAY = ("ante", "deal", "raise", "draw")
# A step whose command is neither here nor in `_PLAY` is of no use to a dealer, and is left out.
_STEPS = {
    "buy-in": "To buy in: b WHO AMOUNT",
    "drawer open": "Ask the cage which drawer is open.",
    "hand list": "Check its number.",
    "pay": "To settle all of it: pay WHO, or collect WHO",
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
    "chips_unclear": "Add --from-tray TABLE, --as-paid or --owed. For an entry, ask the cage.",
    "clock_in_doubt": "Call a manager, who can have it set right or confirm it.",
    "connection_lost": "Send the same line again now: it will not count twice.",
    "dealing_key_lost": "Call a supervisor, who can void the hand.",
    "disk_fault": _CALL_AND_REPEAT,
    "doubt_not_accepted": "A pipe cannot say that it is right. Type it at a terminal.",
    "drawer_required": "Name the cashier's drawer: fill COUNT --drawer ID",
    "insufficient_bankroll": "Make it smaller. To buy in: b WHO AMOUNT",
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
_MOVES_CARDS = orders.Deal | orders.Cut | orders.Draw


def cause_for(error: LedgerError) -> str:
    return CALL_THE_SUPERVISOR if _is_private(error) else error.cause


def doubts_in(error: LedgerError) -> str:
    """The doubts follow a question that gives the amount, so they leave it out."""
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


class Call(NamedTuple):
    """Why the dealer is told to call the supervisor."""

    code: str
    player: str | None


def call_for(error: LedgerError) -> Call | None:
    # A call is logged for ever, and a date of birth must stay erasable.
    code = "namesake" if error.accept else error.code.replace("under_age", "may_not_play")
    player = error.figures.get("player")
    return Call(code, str(player) if player else None) if _is_private(error) else None


class Reply(NamedTuple):
    text: str = ""
    hand: HandView | None = None
    """The hand, if there is news of it to read out."""
    page: tuple[str, ...] = ()
    error: LedgerError | None = None
    """Why all or part of the order was not carried out. `text` says so."""
    answer: Warned | None = None
    """The ledger's own, for its warnings."""

    @property
    def warnings(self) -> tuple[str, ...]:
        """Leave out any cash flag, and send a dealer to the supervisor in place of a shell."""
        return tuple(
            each.cause + f" {CALL_THE_SUPERVISOR}" * bool(each.next) for each in self._public
        )

    @property
    def calls_for(self) -> Call | None:
        player = getattr(self.answer, "player", None)
        warned = (Call(each.code, player) for each in self._public if each.next)
        return call_for(self.error) if self.error else next(warned, None)

    @property
    def _public(self) -> list[Caution]:
        return [c for c in self.answer.cautions if c.code != "reportable"] if self.answer else []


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
    """The answer comes from elsewhere, so the dialogue is resumed again and again to look."""
    keys: str = ""
    """Each of these answers it at once, with no Enter."""
    calls_for: Call | None = None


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
        text += f" {debts_in_words({done.player: done.owed})}" * bool(done.owed)
    elif isinstance(done, TrayCheck):
        text += f" {check_in_words(done)}"
    return Reply(text, answer=done)


class Hold:
    """The refusal that the dealer has yet to acknowledge, and what it holds back."""

    def __init__(self) -> None:
        self.refusal: Reply | None = None
        self._order: orders.Order | None = None
        self._typing_blind = False

    def begin(self, refusal: Reply, order: orders.Order | None) -> None:
        """The first refusal is kept, because later ones usually follow from it."""
        if self.refusal is None:
            self.refusal, self._order = refusal, order

    def release(self) -> None:
        self.refusal, self._order, self._typing_blind = None, None, False

    def admit(self, order: orders.Order) -> bool:
        """Whether the order may run.

        Once cards have been held back, so are the lines that follow, which were meant for later.
        """
        if self.refusal is None or order in ("help", "look", "lock", "quit"):
            return True
        if order == self._order and isinstance(self.refusal.error, Unusable):
            # A dealer who sends the failed line again has read the advice to do so.
            self.release()
            return True
        self._typing_blind |= isinstance(order, _MOVES_CARDS)
        return not self._typing_blind
