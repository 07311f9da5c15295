"""What a dealer can ask for, once a line has been understood."""

from dataclasses import dataclass
from typing import Literal

from reddog_schemas.base import Card

Who = int | str
"""A seat's number, or a player's id."""

Bets = tuple[tuple[Who, int], ...]
RaisedBets = tuple[tuple[Who, int | None], ...]
"""An amount of None raises by the ante."""

WhichHand = int | str | None
"""A number at this table, a whole id, or the hand that is showing."""


@dataclass(frozen=True)
class Antes:
    bets: Bets


@dataclass(frozen=True)
class Deal:
    cards: tuple[Card, ...] = ()
    cut: str = ""


@dataclass(frozen=True)
class Raises:
    bets: RaisedBets


@dataclass(frozen=True)
class Draw:
    card: Card | None = None


@dataclass(frozen=True)
class Sit:
    who: Who
    seat: int | None = None


@dataclass(frozen=True)
class Leave:
    who: tuple[Who, ...]


@dataclass(frozen=True)
class AddPlayer:
    player: str
    name: str = ""


@dataclass(frozen=True)
class BuyIn:
    who: Who
    amount: int
    tender: str = "cash"


@dataclass(frozen=True)
class Tip:
    who: Who
    amount: int


@dataclass(frozen=True)
class ChangeDealer:
    staff: str = ""


@dataclass(frozen=True)
class Justification:
    """Why a correction is made, and who approves it. The console asks for whatever is empty."""

    reason: str = ""
    approver: str = ""


@dataclass(frozen=True)
class Void:
    hand: WhichHand
    justification: Justification


@dataclass(frozen=True)
class Correct:
    hand: WhichHand
    cards: tuple[Card, ...]
    antes: Bets
    raises: RaisedBets
    justification: Justification


@dataclass(frozen=True)
class Reverse:
    position: int
    justification: Justification


Word = Literal["again", "look", "lock", "help", "quit"]
Play = Antes | Deal | Raises | Draw
Correction = Void | Correct | Reverse
Order = Play | Sit | Leave | AddPlayer | BuyIn | Tip | ChangeDealer | Correction | Word
