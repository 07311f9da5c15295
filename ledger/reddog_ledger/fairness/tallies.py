"""What the fairness report keeps of each hand: tallies, and a sample of the win curve."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

from reddog_ledger.fairness.likelihood import Chances, Tally, hit, moments
from reddog_ledger.game.cards import RANKS
from reddog_ledger.game.odds import should_raise, showings
from reddog_ledger.game.rules import CONSECUTIVE, PAIR, net_per_unit, odds_for, spread_of
from reddog_schemas.base import Card
from reddog_schemas.events.hand import Payout
from reddog_schemas.settings import Rules

_MOST_POINTS = 256


class Point(NamedTuple):
    """The house's win after some hands."""

    hands: int
    at: datetime
    win: int
    expected: float
    variance: float

    @property
    def deviation(self) -> float:
        return sqrt(self.variance)


class Tallies:
    def __init__(self) -> None:
        self.hands = Counter[str]()
        self.wins = defaultdict[str, Tally](Tally)
        self.floor_win = Tally()
        self.good_spreads = defaultdict[str, Tally](Tally)
        self.raises = defaultdict[str, Tally](Tally)
        self.cuts = defaultdict[str, Tally](Tally)
        self.voided_spreads = defaultdict[str, Tally](Tally)
        self.voided_wins = defaultdict[str, Tally](Tally)
        self._dealt = defaultdict[str, Counter[tuple[int, str]]](Counter)
        self._points: list[Point] = []
        self._stride = 1
        self._latest = Point(0, datetime.min, 0, 0, 0)  # noqa: DTZ901

    def settled(
        self,
        table: str,
        rules: Rules,
        cards: Sequence[Card],
        seats: Sequence[Payout],
        *,
        cut: bool,
        at: datetime,
    ) -> None:
        odds, spread, net = _odds(rules), spread_of(cards), net_per_unit(rules, cards)
        # The seats win or lose together, so the hand is one bet of all their stakes.
        stake = sum([seat.ante + seat.raised for seat in seats])
        self.hands[table] += 1
        self._dealt[table][rules.decks, "".join([card[0] for card in cards])] += 1
        for tally in self.wins[table], self.floor_win:
            tally.add(odds.net[spread], net, -stake)
        self._plot(at, -stake, net, odds.net[spread])
        if spread > 0:
            self.good_spreads[table].add(odds.good_spread, spread in odds.good)
        for seat in _one_for_each_player(seats):
            if seat.raised and spread > 0:
                # A raise is weighted by its size, so that token raises cannot hide the real ones.
                share = round(seat.raised / seat.ante, 1)
                self.raises[seat.player].add(odds.win[spread], net > 0, share)
            # The log does not say which seat gave the cut, so it counts for each.
            if cut:
                self.cuts[seat.player].add(odds.whole_hand, net)

    def voided(self, staff: Iterable[str], rules: Rules, cards: Sequence[Card]) -> None:
        """Tally a void. `cards` are the first two, and the third if anyone can know it."""
        odds, spread = _odds(rules), spread_of(cards)
        for person in set(staff):
            if spread > 0:
                self.voided_spreads[person].add(odds.good_spread, spread in odds.good)
            if spread != CONSECUTIVE and len(cards) == 3:
                self.voided_wins[person].add(odds.win[spread], net_per_unit(rules, cards) > 0)

    def ranks(self, table: str) -> dict[str, Tally]:
        """Tally each card as a trial for each rank, at the chance that the cards before it left."""
        drawn = Counter[tuple[int, str, str]]()
        for (decks, dealt), times in self._dealt[table].items():
            for index, rank in enumerate(dealt):
                drawn[decks, dealt[:index], rank] += times
        tallies = {rank: Tally() for rank in RANKS}
        for (decks, before, came), times in drawn.items():
            for rank, tally in tallies.items():
                chance = (4 * decks - before.count(rank)) / (52 * decks - len(before))
                tally.add(hit(chance), came == rank, times=times)
        return tallies

    @property
    def curve(self) -> list[Point]:
        """Evenly spaced hands, and the last."""
        return self._points + [self._latest] * bool(self._latest.hands % self._stride)

    def _plot(self, at: datetime, weight: int, net: int, chances: Chances) -> None:
        (mean, variance), so_far = moments(chances), self._latest
        self._latest = Point(
            so_far.hands + 1,
            at,
            so_far.win + weight * net,
            so_far.expected + weight * mean,
            so_far.variance + weight**2 * variance,
        )
        if self._latest.hands % self._stride == 0:
            self._points.append(self._latest)
        if len(self._points) == _MOST_POINTS:
            self._points, self._stride = self._points[1::2], 2 * self._stride


def _one_for_each_player(seats: Sequence[Payout]) -> Iterable[Payout]:
    """A player's spots win or lose together, so counting each would overstate the evidence."""
    joined: dict[str, Payout] = {}
    for seat in seats:
        if other := joined.get(seat.player):
            bets = {"ante": seat.ante + other.ante, "raised": seat.raised + other.raised}
            seat = seat.model_copy(update=bets)
        joined[seat.player] = seat
    return joined.values()


class _Odds(NamedTuple):
    net: dict[int, Chances]
    """What each unit staked wins or loses, for each spread."""
    win: dict[int, Chances]
    good: frozenset[int]
    """The spreads that favour the players."""
    good_spread: Chances
    whole_hand: Chances
    """What each unit of ante wins or loses, before any card is dealt."""


@lru_cache(maxsize=64)
def _odds(rules: Rules) -> _Odds:
    shown, net, whole = showings(rules), dict[int, Chances](), defaultdict[int, float](float)
    for spread, showing in shown.items():
        wins, otherwise = float(showing.win_chance), 0 if spread in (PAIR, CONSECUTIVE) else -1
        net[spread] = (odds_for(rules, spread), wins), (otherwise, 1 - wins)
        for value, chance in net[spread]:
            whole[value] += chance * showing.chance
    good = frozenset(spread for spread in shown if should_raise(rules, spread))
    any_spread = sum(showing.chance for spread, showing in shown.items() if spread > 0)
    return _Odds(
        net=net,
        win={spread: hit(float(showing.win_chance)) for spread, showing in shown.items()},
        good=good,
        good_spread=hit(float(sum(shown[spread].chance for spread in good) / any_spread)),
        whole_hand=tuple(whole.items()),
    )
