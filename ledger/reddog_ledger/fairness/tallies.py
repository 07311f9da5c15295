"""What the fairness report keeps of each hand: tallies, and a sample of the win curve."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from math import sqrt
from typing import NamedTuple

from reddog_ledger.fairness.chances import odds_of
from reddog_ledger.fairness.corrections import Kind, Role, Trial
from reddog_ledger.fairness.likelihood import Chances, Tally, hit, moments
from reddog_ledger.game.cards import RANKS
from reddog_ledger.game.rules import CONSECUTIVE, net_per_unit, spread_of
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
        self.corrections = defaultdict[tuple[Kind, Role, str], Tally](Tally)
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
        odds, spread, net = odds_of(rules), spread_of(cards), net_per_unit(rules, cards)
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
        odds, spread = odds_of(rules), spread_of(cards)
        for person in set(staff):
            if spread > 0:
                self.voided_spreads[person].add(odds.good_spread, spread in odds.good)
            if spread != CONSECUTIVE and len(cards) == 3:
                self.voided_wins[person].add(odds.win[spread], net_per_unit(rules, cards) > 0)

    def corrected(self, trials: Iterable[Trial]) -> None:
        for kind, role, subject, favours_players, chance in trials:
            self.corrections[kind, role, subject].add(hit(chance), favours_players)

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
