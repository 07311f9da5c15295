"""The state of one hand, and how each event changes it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol, get_args

from reddog_schemas.base import Card, Outcome, Spot, Status
from reddog_schemas.errors import BadInput
from reddog_schemas.events import Event
from reddog_schemas.events.hand import HandOpened, Payout
from reddog_schemas.settings import Rules
from reddog_schemas.text import bet_key, quoted, split_bet

ENDINGS = "Settled", "HandVoided"
"""A hand first ends with one of these events."""
_HAND_ID = re.compile(r"(.+)-([0-9]{1,15})")


class Hand(NamedTuple):
    id: str
    rules: Rules
    opened: HandOpened
    on_paper: bool
    """A hand on paper has already happened, so no bet on it can be turned away."""
    antes: Mapping[str, int]
    """By bet: a player's id, or `ID/SPOT`. No id holds a slash."""
    raises: Mapping[str, int]
    status: Status = "betting"
    cards: tuple[Card, ...] = ()
    cut: str | None = None
    outcome: Outcome | None = None
    payouts: tuple[Payout, ...] = ()
    seed: str | None = None
    mended: bool = False

    @property
    def table(self) -> str:
        return table_of(self.id)

    @property
    def is_open(self) -> bool:
        return self.status in ("betting", "dealt")


class OnASpot(Protocol):
    @property
    def player(self) -> str: ...

    @property
    def spot(self) -> Spot | None: ...


def bet_of(placed: OnASpot) -> str:
    return bet_key(placed.player, placed.spot)


def bet_in_words(bet: str) -> str:
    """A bet's key as people say it, like `ann (spot 2)`."""
    player, spot = split_bet(bet)
    return player + {None: "", "2": " (spot 2)", "dealer": " (for the dealer)"}[spot]


def players_in(hand: Hand) -> list[str]:
    return list(dict.fromkeys(split_bet(bet)[0] for bet in hand.antes))


def hands_with(player: str, hands: Iterable[Hand]) -> Iterator[Hand]:
    """Those in which the player has an ante, on any spot."""
    bets = [bet_key(player, spot) for spot in (None, *get_args(Spot))]
    return (hand for hand in hands if not hand.antes.keys().isdisjoint(bets))


def seats_taken(bets: Iterable[str]) -> int:
    """A bet for the dealer lies beside its player's own, and takes no seat."""
    return sum(not bet.endswith("/dealer") for bet in bets)


def hand_id(table: str, number: int) -> str:
    return f"{table}-{number}"


def table_of(hand: str) -> str:
    return hand.rpartition("-")[0]


def parse_hand_id(text: str) -> tuple[str, int]:
    """The table and the number, from `T1-42`."""
    match = _HAND_ID.fullmatch(text.strip())
    if not match:
        raise BadInput(
            "bad_id", f"{quoted(text)} is not a hand id.", "Give its table and number, like T1-42."
        )
    return match[1], int(match[2])


def begin(id: str, rules: Rules, opened: HandOpened, *, on_paper: bool = False) -> Hand:
    return Hand(id, rules, opened, on_paper, antes={}, raises={})


def evolve(hand: Hand, event: Event) -> Hand:
    match event.type:
        case "AntePlaced" | "SpotAntePlaced":
            antes = {**hand.antes, bet_of(event): event.amount}
            if not event.amount:
                del antes[bet_of(event)]
            return hand._replace(antes=antes)
        case "CardsDealt":
            return hand._replace(status="dealt", cards=event.cards, cut=event.cut)
        case "Raised":
            return hand._replace(raises={**hand.raises, bet_of(event): event.amount})
        case "RaiseWithdrawn":
            left = {bet: amount for bet, amount in hand.raises.items() if bet != bet_of(event)}
            return hand._replace(raises=left)
        case "CardsRetyped":
            return hand._replace(cards=event.cards)
        case "ThirdCardDrawn":
            return hand._replace(cards=(*hand.cards, event.card))
        case "Settled":
            return hand._replace(
                status="settled", outcome=event.outcome, payouts=event.seats, seed=event.seed
            )
        case "HandCorrected":
            return hand._replace(
                cards=event.cards,
                outcome=event.outcome,
                payouts=event.seats,
                antes={bet_of(seat): seat.ante for seat in event.seats},
                raises={bet_of(seat): seat.raised for seat in event.seats if seat.raised},
                mended=True,
            )
        case "HandVoided":
            seed = hand.seed or event.seed
            return hand._replace(status="void", outcome=None, payouts=(), seed=seed, mended=True)
    return hand


def fold(hand: Hand, events: Iterable[Event]) -> Hand:
    for event in events:
        hand = evolve(hand, event)
    return hand
