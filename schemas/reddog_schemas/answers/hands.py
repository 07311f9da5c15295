"""A hand as the dealer sees it, as the auditor reads it, and as a line in a list."""

from reddog_schemas.answers.errors import Warned
from reddog_schemas.answers.receipts import Entry
from reddog_schemas.base import Day, Instant, Money, Outcome, Percent, Shape, Spot, Status
from reddog_schemas.settings import Rules


class Seat(Shape):
    player: str
    ante: Money
    raised: Money
    net: Money | None
    """With corrections: null while the hand is open, 0 when it is void."""
    balance: Money
    """The bankroll just after the hand's latest record."""
    spot: Spot | None = None
    """Null for a player's first bet."""


class HandView(Warned):
    hand: str
    table: str
    position: int
    status: Status
    cards: tuple[str, ...]
    spread: int | None
    """Null before the deal, for a pair and for consecutive cards."""
    pays: int | None
    """The odds to 1 on a win."""
    outcome: Outcome | None
    seats: tuple[Seat, ...]
    commitment: str | None
    seed: str | None
    cut: str | None
    mended: bool
    rules: Rules
    next: tuple[str, ...]
    """The actions that are legal now."""
    mend_pays: dict[str, Money] | None = None
    """After a void or correction: the chips to hand each player now or, below zero, take back."""
    mend_owes: dict[str, Money] | None = None
    """What it leaves owed to each player or, below zero, by them."""


class SeatStory(Shape):
    player: str
    before: Money
    after: Money
    """Once the hand first ended, so without later corrections."""
    arithmetic: str | None
    spot: Spot | None = None
    at_first: str | None = None
    """The arithmetic as the hand was first settled, if a correction or a void changed it."""
    difference: Money = 0
    """What those changes gave this bet."""


class HandStory(HandView):
    day: Day
    events: tuple[Entry, ...]
    bankrolls: tuple[SeatStory, ...]
    disputes: tuple[str, ...]
    previous: str | None
    following: str | None


class HandLine(Shape):
    hand: str
    at: Instant
    day: Day
    dealer: str
    status: Status
    cards: tuple[str, ...]
    outcome: Outcome | None
    players: tuple[str, ...]
    win: Money
    mended: bool


class HandList(Shape):
    hands: tuple[HandLine, ...]
    more: bool
    """Whether other hands match too."""
    around: Instant | None


class Showing(Shape):
    cards: str
    chance: Percent
    pays: int
    win_chance: Percent
    expected: Percent
    """The player's mean result, as a share of the stake."""
    best_play: str


class Odds(Shape):
    rules: Rules
    house_edge: str
    """For each ante, against the best play, as an exact fraction."""
    house_edge_percent: Percent
    per_unit_wagered_percent: Percent
    raise_on: tuple[int, ...]
    showings: tuple[Showing, ...]
