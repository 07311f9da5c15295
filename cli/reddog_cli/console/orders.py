"""What a dealer can ask for, once a line has been understood."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from reddog_schemas.base import Card
from reddog_schemas.events.table import Count

Who = int | str
"""A seat's number, or a player's id."""


class Spot(NamedTuple):
    """A player's second bet, "2", or their bet for the "dealer"."""

    who: Who
    spot: str


Bets = tuple[tuple[Who | Spot, int], ...]
RaisedBets = tuple[tuple[Who | Spot, int | None], ...]
"""An amount of None raises by the ante, and 0 takes the raise back."""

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
class Cut:
    """A cut typed as `c`, which a dealer may have taken to mean a cash-out."""

    text: str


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
    approver: str = ""


@dataclass(frozen=True)
class Guest:
    amount: int
    tender: str = "cash"
    approver: str = ""


@dataclass(frozen=True)
class Tip:
    who: Who
    amount: int


@dataclass(frozen=True)
class Transfer:
    who: Who
    to: Who
    amount: int


@dataclass(frozen=True)
class Carry:
    """Chips brought in from, or carried out to, the house's other games. None is all of them."""

    way: Literal["in", "out"]
    who: Who
    amount: int | None


@dataclass(frozen=True)
class Tray:
    action: Literal["open", "close", "count", "fill", "credit"]
    count: Count | None
    approver: str = ""
    drawer: str = ""


@dataclass(frozen=True)
class Limits:
    least: int
    most: int


@dataclass(frozen=True)
class ShowHand:
    hand: WhichHand


@dataclass(frozen=True)
class FindPlayer:
    text: str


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
    from_tray: str | None = None


@dataclass(frozen=True)
class Correct:
    hand: WhichHand
    cards: tuple[Card, ...]
    antes: Bets
    raises: RaisedBets
    justification: Justification
    from_tray: str | None = None


@dataclass(frozen=True)
class Retype:
    cards: tuple[Card, ...]
    justification: Justification


@dataclass(frozen=True)
class Reverse:
    position: int
    justification: Justification


Play = Antes | Deal | Cut | Raises | Draw | Literal["again", "next"]
Chips = BuyIn | Guest | Tip | Transfer | Carry
Correction = Void | Correct | Retype | Reverse
Lookup = ShowHand | FindPlayer | Literal["entries", "look", "help"]
AtTheTable = Play | Sit | Leave | AddPlayer | Chips | Tray | Correction | Lookup
Order = AtTheTable | Limits | ChangeDealer | Literal["lock", "quit"]
