"""The state of one hand, and how each event changes it."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reddog_ledger.errors import BadInput
from reddog_ledger.text import quoted
from reddog_schemas.base import Card, Outcome, Status
from reddog_schemas.events import Event
from reddog_schemas.events.hand import HandOpened, Payout
from reddog_schemas.settings import Rules


class Hand(NamedTuple):
    id: str
    rules: Rules
    opened: HandOpened
    on_paper: bool
    """It has already happened, so no bet on it can be turned away."""
    antes: Mapping[str, int]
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


def hand_id(table: str, number: int) -> str:
    return f"{table}-{number}"


def table_of(hand: str) -> str:
    return hand.rpartition("-")[0]


def parse_hand_id(text: str) -> tuple[str, int]:
    """The table and the number, from `T1-42`."""
    match = re.fullmatch(r"(.+)-([0-9]{1,15})", text.strip())
    if not match:
        raise BadInput(
            "bad_id", f"{quoted(text)} is not a hand id.", "Give its table and number, like T1-42."
        )
    return match[1], int(match[2])


def begin(id: str, rules: Rules, opened: HandOpened, *, on_paper: bool = False) -> Hand:
    return Hand(id, rules, opened, on_paper, antes={}, raises={})


def evolve(hand: Hand, event: Event) -> Hand:
    match event.type:
        case "AntePlaced":
            antes = {**hand.antes, event.player: event.amount}
            if not event.amount:
                del antes[event.player]
            return hand._replace(antes=antes)
        case "CardsDealt":
            return hand._replace(status="dealt", cards=event.cards, cut=event.cut)
        case "Raised":
            return hand._replace(raises={**hand.raises, event.player: event.amount})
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
                antes={seat.player: seat.ante for seat in event.seats},
                raises={seat.player: seat.raised for seat in event.seats if seat.raised},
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
