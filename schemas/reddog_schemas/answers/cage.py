"""Drawers, printed receipts and the register of players, and what a command would do."""

from typing import Annotated

from pydantic import Field

from reddog_schemas.answers.receipts import Bankroll, Entry, PlayerReceipt, Receipt
from reddog_schemas.base import Counted, Day, Instant, Money, Shape, Tender
from reddog_schemas.record import Doubt


class DrawerLine(Shape):
    """One drawer, from an opening count to a closing one."""

    drawer: str
    day: Day
    opened: Annotated[int, Field(title="From #")]
    closed: Annotated[int | None, Field(title="To #")]
    opening_cash: Money
    expected_cash: Money
    closing_cash: Counted
    cash_over_short: Annotated[Counted, Field(title="Cash over/short")]
    opening_chips: Money
    expected_chips: Money
    closing_chips: Counted
    chips_over_short: Annotated[Counted, Field(title="Chips over/short")]
    other_tender: Money = 0
    """Taken less paid out by check, card and wire, which is not counted as cash."""


class DrawerReceipt(Receipt):
    drawer: str
    open: bool
    cash_over_short: Money | None
    chips_over_short: Money | None


class DrawerRow(DrawerLine):
    open: bool
    opened_by: str


class Drawers(Shape):
    drawers: tuple[DrawerRow, ...]


class PrintedReceipt(PlayerReceipt):
    """A buy-in or a cash-out, as it is handed to the player. Its number is its `position`."""

    amount: Money
    currency: str
    tender: Tender
    table: str | None
    drawer: str | None
    reversed: bool


class Players(Shape):
    players: tuple[Bankroll, ...]
    """In a search, any whose whole id or name was typed come first."""
    exact: str | None = None
    """That player, if there is just one."""


class PlayerDetails(Bankroll):
    other_ids: tuple[str, ...]
    """Those that were merged into this one."""
    excluded_through: Day | None
    identified: Instant | None
    identified_by: str | None
    document: str | None
    born: Day | None
    cash_in_today: Money
    cash_out_today: Money
    events: tuple[Entry, ...]


class ListedEntry(Entry):
    reversible: bool
    """Whether it can be reversed, and has not been."""
    reversed: bool


class Entries(Shape):
    entries: tuple[ListedEntry, ...]


class Rehearsal(Shape):
    """What a command would do now. Nothing was written."""

    summary: tuple[str, ...]
    """A sentence for each record."""
    moves: dict[str, Money]
    """What each bankroll would gain or, below zero, lose."""
    needs_approver: bool
    large: bool
    period_ended: bool = False
    """Whether it changes the win of a period that has ended."""
    doubts: tuple[Doubt, ...] = ()
    """Those that would have to be accepted."""
