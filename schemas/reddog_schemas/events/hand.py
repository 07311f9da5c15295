"""HandOpened AntePlaced+ CardsDealt Raised* ThirdCardDrawn? Settled, and what puts it right."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from reddog_schemas.base import Amount, Card, Hex32, Id, Net, Number, Outcome, Shape, Spot, Text
from reddog_schemas.events.table import InTray

Cards = Annotated[tuple[Card, ...], Field(min_length=2, max_length=3)]


class Payout(Shape):
    """One seat's bets, and what it won (above zero) or lost on them."""

    player: Id
    ante: Amount
    raised: Amount
    net: Net
    spot: Spot | None = None


class HandOpened(Shape):
    type: Literal["HandOpened"] = "HandOpened"
    rules: Number
    """The position of the record that set the rules in force."""
    period: Number | None = None
    """The position of the count that began its period. A paper hand may fall in none."""
    commitment: Hex32 | None = None
    nonce: Hex32 | None = None


class AntePlaced(Shape):
    type: Literal["AntePlaced"] = "AntePlaced"
    player: Id
    amount: Amount
    replaces: Amount = 0
    spot: ClassVar[None] = None


class SpotAntePlaced(Shape):
    """An ante on a further spot. Its own type stops the first release, which has no spots."""

    type: Literal["SpotAntePlaced"] = "SpotAntePlaced"
    player: Id
    spot: Spot
    amount: Amount
    replaces: Amount = 0


class CardsDealt(Shape):
    type: Literal["CardsDealt"] = "CardsDealt"
    cards: tuple[Card, Card]
    cut: Text | None = None


class Raised(Shape):
    type: Literal["Raised"] = "Raised"
    player: Id
    amount: Amount
    spot: Spot | None = None


class RaiseWithdrawn(Shape):
    type: Literal["RaiseWithdrawn"] = "RaiseWithdrawn"
    player: Id
    amount: Amount
    spot: Spot | None = None


class CardsRetyped(Shape):
    """The two physical cards, typed again before the third is drawn."""

    type: Literal["CardsRetyped"] = "CardsRetyped"
    cards: tuple[Card, Card]
    before: tuple[Card, Card]
    reason: Text


class ThirdCardDrawn(Shape):
    type: Literal["ThirdCardDrawn"] = "ThirdCardDrawn"
    card: Card


class Settled(Shape):
    type: Literal["Settled"] = "Settled"
    cards: Cards
    outcome: Outcome
    seats: tuple[Payout, ...]
    seed: Hex32 | None = None


class HandCorrected(Shape):
    type: Literal["HandCorrected"] = "HandCorrected"
    cards: Cards
    outcome: Outcome
    seats: tuple[Payout, ...]
    before: tuple[Payout, ...]
    reason: Text
    from_tray: InTray | None = None
    as_paid: Literal[True] | None = None
    """Present if the chips were right all along, so that none move."""


class HandVoided(Shape):
    type: Literal["HandVoided"] = "HandVoided"
    was_settled: bool
    before: tuple[Payout, ...]
    """The results to reverse or, for a hand still open, the stakes to return."""
    reason: Text
    seed: Hex32 | None = None
    unrevealed: bool = False
    from_tray: InTray | None = None
    as_paid: Literal[True] | None = None
    """Present if the chips were right all along, so that none move."""


HandEvent = (
    HandOpened
    | AntePlaced
    | CardsDealt
    | SpotAntePlaced
    | CardsRetyped
    | Raised
    | RaiseWithdrawn
    | ThirdCardDrawn
    | Settled
    | HandCorrected
    | HandVoided
)
