"""The floor at this moment, as the pit sees it and as the players at one table do."""

from reddog_schemas.base import Counted, Day, Money, Outcome, Shape, Spot, Status
from reddog_schemas.settings import Rules


class ShownBet(Shape):
    seat: int | None
    """From 1. It is null for a player whom the dealer has not seated."""
    spot: Spot | None
    ante: Money
    raised: Money
    net: Money | None


class ShownHand(Shape):
    """A hand with nothing that tells who played it."""

    hand: str
    status: Status
    cards: tuple[str, ...]
    spread: int | None
    pays: int | None
    outcome: Outcome | None
    mended: bool
    bets: tuple[ShownBet, ...]
    commitment: str | None
    seed: str | None


class TableDisplay(Shape):
    """What anyone who stands at a table may see."""

    house: str
    table: str
    open: bool
    currency: str
    rules: Rules
    hands: tuple[ShownHand, ...]
    """The last few since the table opened, latest first."""


class FloorTable(Shape):
    table: str
    open: bool
    rules: Rules
    dealer: str | None
    """Whoever last played a hand since the table opened."""
    seats: tuple[str | None, ...]
    hand: ShownHand | None
    hands: int
    """Settled today."""
    win: Money
    """From today's hands."""
    tray: Counted
    """The chips that it should hold, if it is open and was counted."""
    tray_is_low: bool


class Alert(Shape):
    kind: str
    """Such as `clock`, `dispute`, `cash`, `witness` or `tray`."""
    text: str


class Floor(Shape):
    day: Day
    alerts: tuple[Alert, ...]
    tables: tuple[FloorTable, ...]
