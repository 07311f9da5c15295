"""A quick count of a tray, and the search for why it is over or short."""

from reddog_schemas.answers.errors import Next
from reddog_schemas.answers.receipts import Receipt
from reddog_schemas.base import Day, Instant, Money, Shape


class TrayCheck(Receipt):
    table: str
    period: int
    over_short: Money
    """Since the period began."""
    since_last_check: Money


class WindowLine(Shape):
    """The play between two counts of a tray."""

    began: Instant
    ended: Instant
    hands: int
    dealers: tuple[str, ...]
    over_short: Money


class Candidate(Shape):
    """One slip that would give just this variance. It is a place to look, and no proof."""

    kind: str
    hand: str | None = None
    player: str | None = None
    """Null if the slip is no one player's, as when every seat was paid the wrong odds."""
    position: int | None = None
    at: Instant | None = None
    summary: str
    supported: bool = False
    """Whether something besides the amount points to it. The summary says what."""
    next: tuple[Next, ...] = ()
    """The commands that, together, would record it."""


class Explanation(Shape):
    table: str
    period: int
    day: Day
    over_short: Money
    """Until the drop is counted, that of the tray alone."""
    windows: tuple[WindowLine, ...]
    """Those in which a difference arose."""
    candidates: tuple[Candidate, ...]
    """The likeliest first."""
    hands_to_watch: int
    verdict: str
    note: str | None
