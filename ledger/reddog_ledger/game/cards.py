"""Cards are two characters, rank then suit: `Th`, `As`, `2c`."""

import re
from collections.abc import Iterable

from reddog_ledger.errors import BadInput
from reddog_ledger.text import quoted
from reddog_schemas.base import Card

RANKS = "23456789TJQKA"
SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
RANK = {card: RANKS.index(card[0]) + 2 for card in DECK}

# Phones append a variation selector to a suit sign.
_PLAIN_SUITS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhscdhs", "\ufe0e\ufe0f ")
_CARD = re.compile(r"(10|[2-9tjqka])([cdhs])")


def parse_card(text: str) -> Card:
    """A card from `10h`, `TH`, `t♥` or `qs`."""
    match = _CARD.fullmatch(text.strip().lower().translate(_PLAIN_SUITS))
    if not match:
        raise BadInput(
            "bad_card",
            f"{quoted(text)} is not a card.",
            "Give the rank (2-10, J, Q, K, A), then the suit (c, d, h, s): 10h, Qs.",
        )
    return match[1].replace("10", "t").upper() + match[2]


def format_cards(cards: Iterable[Card]) -> str:
    """Cards as people read them: `10♥ Q♠`."""
    return " ".join(card[0].replace("T", "10") + SUITS[card[1]] for card in cards)
