"""Money that moves outside a hand, and the drawers that it moves through."""

from typing import Annotated, Literal

from pydantic import Field

from reddog_schemas.base import Amount, Id, Net, Number, Shape, Tender, Text
from reddog_schemas.events.debts import DebtPaid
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
    owed: Net | None = None
    """The part of it that does not change hands now."""


class TipsPaid(Shape):
    """The dealers hand in chips from a table's tip box, for cash."""

    type: Literal["TipsPaid"] = "TipsPaid"
    table: Id
    amount: Amount
    drawer: InDrawer | None = None


class DrawerMoved(Shape):
    """Cash and chips that come into a drawer from the vault, or go out to it."""

    type: Literal["DrawerMoved"] = "DrawerMoved"
    drawer: InDrawer
    way: Literal["in", "out"]
    cash: Amount
    chips: Amount
    reason: Text


AtTheWindow = BoughtIn | CashedOut | DebtPaid | TipsPaid
"""What a cashier can hand back through another drawer."""
Reversible = AtTheWindow | Tipped | ChipsTransferred | ChipsMoved | SlipEntered | DrawerMoved


class Reversed(Shape):
    type: Literal["Reversed"] = "Reversed"
    position: Number
    original: Annotated[Reversible, Field(discriminator="type")]
    reason: Text
    drawer: InDrawer | None = None
    """The drawer through which the money goes back now, as the entry's own has closed."""
    as_paid: Literal[True] | None = None
    """Present if the entry's drawer has closed, and the money never moved."""


CageEvent = (
    BoughtIn
    | CashedOut
    | Tipped
    | Adjusted
    | Reversed
    | ChipsTransferred
    | ChipsMoved
    | CashEntryAbandoned
    | TipsPaid
    | DrawerMoved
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
