"""Where the chips that a player holds differ from what the ledger has worked out.

An amount above zero is the house's debt to the player, and one below zero is the player's.
"""

from typing import Literal

from reddog_schemas.base import Amount, Id, Net, Number, Shape, Text
from reddog_schemas.events.table import InDrawer, InTray


class Owed(Shape):
    """What the correction or adjustment that follows gives a player, and nobody hands over."""

    type: Literal["Owed"] = "Owed"
    player: Id
    amount: Net
    winnings: dict[Id, Net]
    """The part of it that is a table's win. The rest is goodwill, or a charge."""
    hand: Text | None = None
    period: Number | None = None
    """The period whose tray would otherwise be held to the difference."""


class Mispaid(Shape):
    """A hand was entered rightly, and the player was handed too much or too little."""

    type: Literal["Mispaid"] = "Mispaid"
    player: Id
    amount: Net
    hand: Text
    period: Number | None = None
    reason: Text


class DebtPaid(Shape):
    """In chips through a tray, or else in cash at the cage."""

    type: Literal["DebtPaid"] = "DebtPaid"
    player: Id
    amount: Net
    winnings: dict[Id, Net]
    from_tray: InTray | None = None
    drawer: InDrawer | None = None


class ChipsUnexplained(Shape):
    """A player turns out to hold chips that the ledger did not know of."""

    type: Literal["ChipsUnexplained"] = "ChipsUnexplained"
    player: Id
    amount: Amount
    table: Id | None = None
    guest: Literal[True] | None = None
    """Present for the chips that a guest arrives with, which raise no doubt."""


class ChipsExplained(Shape):
    """The correction or mispayment that follows accounts for chips that were unexplained."""

    type: Literal["ChipsExplained"] = "ChipsExplained"
    player: Id
    amount: Amount


DebtEvent = Owed | Mispaid | DebtPaid | ChipsUnexplained | ChipsExplained
