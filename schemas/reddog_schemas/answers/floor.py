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
    """A hand without its players' ids or names."""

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
    cut: str | None
    rules: Rules
    """Those that it opened with."""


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
    """Whoever is signed in at its terminal or, if it has none, last dealt its cards."""
    seats: tuple[str | None, ...]
    hand: ShownHand | None
    hands: int
    """Settled today."""
    win: Money
    """From today's hands."""
    tray: Counted
    """The chips that it should hold, if it is open and was counted."""
    tray_is_low: bool
    tray_needs: Money = 0
    """If it is low: the fill that would restore it."""
    tray_is_low_for: str = ""


class Alert(Shape):
    kind: str
    """Such as `clock`, `call`, `dispute`, `cash`, `witness` or `tray`."""
    text: str
    key: str | None = None
    """What acknowledges it. While the clock is in doubt nothing is written, so that has none."""
    acknowledged_by: str | None = None
    table: str | None = None
    player: str | None = None
    dispute: str | None = None


class Floor(Shape):
    day: Day
    alerts: tuple[Alert, ...]
    tables: tuple[FloorTable, ...]
