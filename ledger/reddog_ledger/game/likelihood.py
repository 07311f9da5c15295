"""How surprising a run of results is, when the exact chances of each were known beforehand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil, exp, log, sqrt
from typing import NamedTuple

from reddog_ledger.game.odds import should_raise, showings
from reddog_ledger.game.rules import CONSECUTIVE, PAIR, odds_for
from reddog_schemas.settings import Rules

Chances = tuple[tuple[int, float], ...]
"""Each value that a result can have, with its chance."""
# The tilts halve from one that detects blatant cheating to one that detects slight cheating.
ONLY_MORE = tuple(2.0**-power for power in range(-2, 9))
MORE_OR_FEWER = tuple(sign * tilt for tilt in ONLY_MORE for sign in (1, -1))
# Corrections are few, so only a strong lean can show, and weaker tilts would dilute it.
FAR_MORE = ONLY_MORE[:4]
FAR_MORE_OR_FEWER = MORE_OR_FEWER[:8]
CENTS_EITHER_WAY = tuple(sign * 2.0**-power for power in range(2, 30) for sign in (1, -1))
_P_STEPS = 10_000


def hit(chance: float) -> Chances:
    """A result that counts 1 with this chance, and otherwise 0."""
    return (1, chance), (0, 1 - chance)


class Tally:
    """A running sum of results. It grows with the kinds of result, not with their number."""

    def __init__(self) -> None:
        self.actual: float = 0
        self._kinds = Counter[tuple[Chances, float]]()

    def add(self, chances: Chances, value: int, weight: float = 1, times: int = 1) -> None:
        """Add a result. Its weight, such as a stake, must have been fixed before it was known."""
        self.actual += times * weight * value
        self._kinds[chances, weight] += times

    @property
    def trials(self) -> int:
        return self._kinds.total()

    @property
    def expected(self) -> float:
        return sum(n * weight * moments(of)[0] for (of, weight), n in self._kinds.items())

    @property
    def deviation(self) -> float:
        return sqrt(sum(n * weight**2 * moments(of)[1] for (of, weight), n in self._kinds.items()))

    def evidence(self, tilts: Sequence[float]) -> float:
        """The logarithm of the likelihood ratio, averaged over the tilts."""
        return average([tilt * self.actual - self._cumulant(tilt) for tilt in tilts])

    def _cumulant(self, tilt: float) -> float:
        return sum(
            n * _log_mean([(tilt * weight * value, chance) for value, chance in chances])
            for (chances, weight), n in self._kinds.items()
        )


def moments(chances: Chances) -> tuple[float, float]:
    """The mean and the variance."""
    mean = sum(value * chance for value, chance in chances)
    return mean, sum((value - mean) ** 2 * chance for value, chance in chances)


def average(evidence: Sequence[float]) -> float:
    """Combine several ratios by their mean, which is one valid test even if they are dependent."""
    return _log_mean([(each, 1 / len(evidence)) for each in evidence])


def p_value(evidence: float, tests: int) -> float:
    """The p-value, corrected for the number of tests (Bonferroni) and rounded up as a bound."""
    bound = exp(min(0, log(tests) - evidence))
    return max(1, ceil(bound * _P_STEPS)) / _P_STEPS


def _log_mean(powers: Iterable[tuple[float, float]]) -> float:
    """The logarithm of the sum of share × e^power, without overflow."""
    possible = [pair for pair in powers if pair[1]]
    top = max(possible)[0]
    return top + log(sum([share * exp(power - top) for power, share in possible]))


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
