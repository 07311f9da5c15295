"""Money that moves outside a hand, and the drawers that it moves through."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Amount, Id, Net, Number, Shape, Tender, Text
from reddog_schemas.events.table import InDrawer, InTray, SlipEntered


class BoughtIn(Shape):
    type: Literal["BoughtIn"] = "BoughtIn"
    player: Id
    amount: Amount
    tender: Tender
    table: Id | None = None
    period: Number | None = None
    drawer: InDrawer | None = None


class CashedOut(Shape):
    type: Literal["CashedOut"] = "CashedOut"
    player: Id
    amount: Amount
    tender: Tender
    drawer: InDrawer | None = None


class ChipsTransferred(Shape):
    type: Literal["ChipsTransferred"] = "ChipsTransferred"
    player: Id
    to: Id
    amount: Amount


class ChipsMoved(Shape):
    """Chips brought in from the house's other games, or carried out to them."""

    type: Literal["ChipsMoved"] = "ChipsMoved"
    player: Id
    way: Literal["in", "out"]
    amount: Amount


class CashEntryAbandoned(Shape):
    """Someone offered cash, and withdrew it when the supervisor was called."""

    type: Literal["CashEntryAbandoned"] = "CashEntryAbandoned"
    table: Id
    amount: Amount
    player: Id | None = None


class Tipped(Shape):
    type: Literal["Tipped"] = "Tipped"
    player: Id
    amount: Amount
    table: Id


class Adjusted(Shape):
    type: Literal["Adjusted"] = "Adjusted"
    player: Id
    amount: Net
    """A payment to the player or, below zero, a charge."""
    reason: Text
    from_tray: InTray | None = None


Reversible = BoughtIn | CashedOut | Tipped | ChipsTransferred | ChipsMoved | SlipEntered


class Reversed(Shape):
    type: Literal["Reversed"] = "Reversed"
    position: Number
    original: Annotated[Reversible, Field(discriminator="type")]
    reason: Text


CageEvent = (
    BoughtIn
    | CashedOut
    | Tipped
    | Adjusted
    | Reversed
    | ChipsTransferred
    | ChipsMoved
    | CashEntryAbandoned
)


class DrawerOpened(Shape):
    type: Literal["DrawerOpened"] = "DrawerOpened"
    drawer: Id
    cash: Amount
    chips: Amount


class DrawerClosed(Shape):
    type: Literal["DrawerClosed"] = "DrawerClosed"
    drawer: Id
    opened: Number
    """The position of its opening count."""
    cash: Amount
    chips: Amount


class DrawerRecounted(Shape):
    """Replaces the opening or closing count that was made at `position`."""

    type: Literal["DrawerRecounted"] = "DrawerRecounted"
    drawer: Id
    opened: Number
    position: Number
    cash: Amount
    chips: Amount
    reason: Text


DrawerEvent = DrawerOpened | DrawerClosed | DrawerRecounted
