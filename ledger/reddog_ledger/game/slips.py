"""The slips that a dealer can make in paying a hand, and what each one hands a player."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

from reddog_ledger.game.hand import Hand
from reddog_ledger.game.rules import (
    CONSECUTIVE,
    RANK,
    check_raise,
    net_per_unit,
    odds_for,
    outcome_of,
    spread_of,
)
from reddog_schemas.base import Card
from reddog_schemas.errors import Refused
from reddog_schemas.events.hand import Payout
from reddog_schemas.money import format_money as money
from reddog_schemas.settings import Rules


class Slip(NamedTuple):
    kind: str
    seats: tuple[tuple[Payout, int], ...]
    """Each seat that it touches, with what that seat was handed beyond its recorded result."""
    words: str
    true_raise: int | None = None
    """For a slip of typing: the raise that was really made."""

    @property
    def overpaid(self) -> int:
        return sum(extra for _, extra in self.seats)


def slips_that_overpay(hand: Hand, amount: int) -> Iterator[Slip]:
    """Each single slip that hands the players just this much too much or, below 0, too little."""
    every = chain(_slips_of_typing(hand, amount), _slips_of_paying(hand))
    return (slip for slip in every if slip.overpaid == amount)


def _slips_of_typing(hand: Hand, amount: int) -> Iterator[Slip]:
    if spread_of(hand.cards) <= CONSECUTIVE:
        return
    odds = net_per_unit(hand.rules, hand.cards)
    for seat in hand.payouts:
        if seat.raised:
            words = f"a raise of {money(seat.raised)} was typed, and never made"
            yield Slip("raise not made", ((seat, -seat.raised * odds),), words, 0)
        elif _is_a_raise(hand.rules, seat.ante, raised := amount // odds):
            words = f"a raise of {money(raised)} was made, and never typed"
            yield Slip("raise not typed", ((seat, raised * odds),), words, raised)


def _is_a_raise(rules: Rules, ante: int, amount: int) -> bool:
    with suppress(Refused):
        check_raise(rules, ante, amount)
        return True
    return False


def _slips_of_paying(hand: Hand) -> Iterator[Slip]:
    """A dealer who misreads the cards does so for one seat, or for them all."""
    odds, alone = net_per_unit(hand.rules, hand.cards), [(seat,) for seat in hand.payouts]
    for kind, paid, words in _wrong_odds(hand.rules, hand.cards):
        for seats in (*alone, hand.payouts) if len(alone) > 1 else alone:
            extras = ((seat, (seat.ante + seat.raised) * (paid - odds)) for seat in seats)
            yield Slip(kind, tuple(extras), words)


def _wrong_odds(rules: Rules, cards: Sequence[Card]) -> Iterator[tuple[str, int, str]]:
    """What each unit staked may have been paid instead."""
    outcome, odds = outcome_of(cards), odds_for(rules, spread_of(cards))
    if outcome == "win":
        for low, high in pairwise(sorted(set(rules.pays))):
            for paid in (low,) if odds == high else (high,) if odds == low else ():
                yield "wrong odds", paid, f"paid {paid} to 1, for {odds} to 1"
    if outcome in ("win", "trips"):
        yield "winner not paid", 0, "won, and was not paid"
    elif outcome == "push":
        yield "push taken", -1, "pushed, and the stake was taken"
    else:
        yield "loser not taken", 0, "lost, and the stake was not taken"
        if RANK[cards[2]] in (RANK[cards[0]], RANK[cards[1]]):
            yield "tie paid", odds, f"lost to a third card that ties, and was paid {odds} to 1"
