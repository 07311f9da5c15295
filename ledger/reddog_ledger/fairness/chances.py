"""A table's exact odds, in the form that the tallies take."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from reddog_ledger.fairness.likelihood import Chances, hit
from reddog_ledger.game.odds import should_raise, showings
from reddog_ledger.game.rules import CONSECUTIVE, PAIR, odds_for
from reddog_schemas.settings import Rules


class Odds(NamedTuple):
    net: dict[int, Chances]
    """What each unit staked wins or loses, for each spread."""
    win: dict[int, Chances]
    good: frozenset[int]
    """The spreads that favour the players."""
    good_spread: Chances
    whole_hand: Chances
    """What each unit of ante wins or loses, before any card is dealt."""


@lru_cache(maxsize=64)
def odds_of(rules: Rules) -> Odds:
    shown, net, whole = showings(rules), dict[int, Chances](), defaultdict[int, float](float)
    for spread, showing in shown.items():
        wins, otherwise = float(showing.win_chance), 0 if spread in (PAIR, CONSECUTIVE) else -1
        net[spread] = (odds_for(rules, spread), wins), (otherwise, 1 - wins)
        for value, chance in net[spread]:
            whole[value] += chance * showing.chance
    good = frozenset(spread for spread in shown if should_raise(rules, spread))
    any_spread = sum(showing.chance for spread, showing in shown.items() if spread > 0)
    return Odds(
        net=net,
        win={spread: hit(float(showing.win_chance)) for spread, showing in shown.items()},
        good=good,
        good_spread=hit(float(sum(shown[spread].chance for spread in good) / any_spread)),
        whole_hand=tuple(whole.items()),
    )
