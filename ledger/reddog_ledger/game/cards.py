"""Cards are two characters, rank then suit: `Th`, `As`, `2c`."""

from collections.abc import Iterable

from reddog_schemas.base import Card

RANKS = "23456789TJQKA"
SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
RANK = {card: RANKS.index(card[0]) + 2 for card in DECK}


def format_cards(cards: Iterable[Card]) -> str:
    """Cards as people read them: `10♥ Q♠`."""
    return " ".join(card[0].replace("T", "10") + SUITS[card[1]] for card in cards)
