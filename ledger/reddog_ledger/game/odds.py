"""Exact chances and the house edge, for any rules."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from reddog_ledger.game.rules import RANKS, net_per_unit, spread_of
from reddog_schemas.settings import Rules


class Showing(NamedTuple):
    """What follows from the first two cards, for each unit staked."""

    chance: Fraction
    win_chance: Fraction
    mean: Fraction


@lru_cache(maxsize=64)
def showings(rules: Rules) -> dict[int, Showing]:
    """By spread, PAIR and CONSECUTIVE included. Found by playing every three ranks."""
    each = 4 * rules.decks
    ways: dict[int, Counter[int]] = {}
    for first, second, third in product([rank + "c" for rank in RANKS], repeat=3):
        cards = (first, second, third)
        weight = each * (each - (second == first)) * (each - (third == first) - (third == second))
        ways.setdefault(spread_of(cards), Counter())[net_per_unit(rules, cards)] += weight
    deals = sum(nets.total() for nets in ways.values())
    return {spread: _showing(nets, deals) for spread, nets in sorted(ways.items())}


def _showing(nets: Counter[int], deals: int) -> Showing:
    total = nets.total()
    mean = Fraction(sum(net * ways for net, ways in nets.items()), total)
    wins = sum(ways for net, ways in nets.items() if net > 0)
    return Showing(Fraction(total, deals), Fraction(wins, total), mean)


def should_raise(rules: Rules, spread: int) -> bool:
    return spread > 0 and showings(rules)[spread].mean > 0


def average_stake(rules: Rules) -> Fraction:
    """In antes, under the best play."""
    return sum(_weights(rules).values(), Fraction())


def house_edge(rules: Rules) -> Fraction:
    """The share of each ante that the house expects to keep, against the best play."""
    means = (weight * showings(rules)[spread].mean for spread, weight in _weights(rules).items())
    return -sum(means, Fraction())


def _weights(rules: Rules) -> dict[int, Fraction]:
    return {
        spread: showing.chance * (1 + should_raise(rules, spread))
        for spread, showing in showings(rules).items()
    }
