"""The table as it stands, read from the ledger. The console remembers no money of its own."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from reddog_cli.console.orders import Spot, Who
from reddog_ledger import BadInput, Ledger, Refused
from reddog_ledger.display import bet_key
from reddog_ledger.parsing import id_key
from reddog_schemas.answers.hands import HandLine, HandView, Seat
from reddog_schemas.answers.receipts import Entry, HouseInfo, TableRow
from reddog_schemas.settings import Rules

T = TypeVar("T")

Seating = tuple[str | None, ...]
LAST_HANDS = 5
LAST_ENTRIES = 4
FOR_THE_DEALER = "dealer"


class TableView(NamedTuple):
    house: HouseInfo
    table: TableRow
    hand: HandView | None
    """The hand in play, or else the last one."""
    seating: Seating
    """The recorded seats, plus a seat for anyone whose ante came from another terminal."""
    balances: dict[str, int]
    last_hands: tuple[HandLine, ...]
    """The hands that have ended, the latest first."""
    entries: tuple[Entry, ...]
    """The last buy-ins, tips, slips and the like, the latest first."""

    @property
    def live(self) -> HandView | None:
        return _if_live(self.hand)

    @property
    def display_awaits_a_commitment(self) -> bool:
        table = self.table
        is_between_hands = table.open and table.status not in ("betting", "dealt")
        return table.has_display and table.rules.cards == "seeded" and is_between_hands

    @property
    def actions(self) -> tuple[str, ...]:
        if not self.table.open:
            return ()
        return self.hand.next if self.hand else ("ante",)

    @property
    def rules(self) -> Rules:
        """The rules in force. New limits wait for the hand in play to end."""
        return self.live.rules if self.live and self.live.seats else self.table.rules

    def bets_of(self, player: str) -> list[Seat]:
        """The first bet comes first, and a bet for the dealer last."""
        bets = (bet for bet in self.hand.seats if bet.player == player) if self.hand else ()
        return sorted(bets, key=lambda bet: bet.spot or "")

    def has_stake(self, player: str) -> bool:
        return bool(self.live and self.bets_of(player))

    def seat_of(self, player: str) -> int | None:
        keys = [seated and id_key(seated) for seated in self.seating]
        return keys.index(id_key(player)) + 1 if id_key(player) in keys else None

    def player(self, who: Who) -> str:
        """The player in a numbered seat, or a typed id, spelled as registered if seated."""
        seat = who if isinstance(who, int) else self.seat_of(who)
        if seat is None:
            return str(who)
        if player := self.seating[seat - 1]:
            return player
        self.require_open()
        raise Refused("empty_seat", f"Seat {seat} is empty.", f"To fill it: s PLAYER {seat}")

    def require_open(self) -> None:
        if not self.table.open:
            cause = f"{self.table.table} is closed."
            raise Refused("table_closed", cause, "To open it: open COUNT")

    def key(self, bettor: Who | Spot) -> str:
        """A bet's key in the ledger: `ann`, `ann/2` or `ann/dealer`."""
        if isinstance(bettor, Spot):
            return bet_key(self.player(bettor.who), bettor.spot)
        return self.player(bettor)

    def by_key(self, bets: Iterable[tuple[Who | Spot, T]]) -> dict[str, T]:
        named: dict[str, T] = {}
        for bettor, amount in bets:
            if (key := self.key(bettor)) in named:
                raise BadInput("bad_bets", f"{key} is named twice.", "Name each bet once.")
            named[key] = amount
        return named


def key_of(bet: Seat) -> str:
    return bet_key(bet.player, bet.spot)


def player_of(key: str) -> str:
    return key.partition("/")[0]


def read_table(ledger: Ledger, table: str, before: TableView | None = None) -> TableView:
    """Read the table from the ledger, or return `before` if nothing has been written since."""
    # The head is read first, so that a write during the reads below triggers the next refresh.
    house = ledger.info()
    if before and before.house == house:
        return before
    row, hand = ledger.table(table), ledger.latest_hand(table)
    lines = ledger.hands(table=table, limit=LAST_HANDS + 1).hands
    ended = tuple(line for line in reversed(lines) if line.status in ("settled", "void"))
    if row.has_display and hand and not hand.seats and ended and ended[0].players:
        # The next hand opens at once for the display, while the dealer is still paying the last.
        hand = ledger.hand(ended[0].hand)
    live = _if_live(hand)
    seating = with_seats_for(row.seats, [bet.player for bet in live.seats] if live else [])
    seated = list(filter(None, seating))
    bankrolls = ledger.bankrolls(*seated).bankrolls if seated else ()
    balances = {player: each.balance for player, each in zip(seated, bankrolls, strict=True)}
    entries = ledger.recent_entries(table, limit=LAST_ENTRIES).entries[::-1]
    return TableView(house, row, hand, seating, balances, ended[:LAST_HANDS], entries)


def with_seats_for(seating: Seating, betting: list[str]) -> Seating:
    """Give each betting player a free seat or, failing that, the seat of someone with no bet."""
    seats = list(seating)
    for player in betting:
        if player not in seats:
            idle = next(seated for seated in seats if seated not in betting)
            seats[seats.index(None if None in seats else idle)] = player
    return tuple(seats)


def _if_live(hand: HandView | None) -> HandView | None:
    return hand if hand and hand.status in ("betting", "dealt") else None
