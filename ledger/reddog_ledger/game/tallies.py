"""What the fairness report keeps of each hand, and whom each correction to it favoured."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import sqrt
from typing import Literal, NamedTuple

from reddog_ledger.game.hand import bet_of
from reddog_ledger.game.likelihood import Chances, Tally, hit, moments, odds_of
from reddog_ledger.game.rules import CONSECUTIVE, RANKS, net_per_unit, spread_of
from reddog_schemas.base import Card
from reddog_schemas.events import Event
from reddog_schemas.events.hand import CardsRetyped, HandCorrected, Payout, Settled
from reddog_schemas.settings import Rules

Kind = Literal["corrections", "retyped cards", "withdrawn raises"]
Role = Literal["dealer", "approver", "player"]
CORRECTING_TYPES = frozenset({"HandCorrected", "CardsRetyped", "RaiseWithdrawn"})
_EVEN = 0.5
_MOST_POINTS = 256


class Step(NamedTuple):
    """An event of a hand, with who entered it and who approved."""

    event: Event
    by: str
    approver: str | None = None


class Trial(NamedTuple):
    kind: Kind
    role: Role
    subject: str
    favours_players: bool
    chance: float


@dataclass
class _Effect:
    """What someone's changes of one kind did to one hand. They share its cards, so count once."""

    gain: float = 0
    stake: int = 0
    changes_cards: bool = False


_Change = tuple[Kind, Step, dict[str, _Effect]]
"""A change to a hand, with its effect on each player."""


def trials_of_corrections(rules: Rules, steps: Sequence[Step]) -> Iterator[Trial]:
    """Yield at most one trial of each kind for each person in a hand that was settled."""
    settled = next((step for step in steps if step.event.type == "Settled"), None)
    if settled is None or settled.event.type != "Settled":
        return
    effects = defaultdict[tuple[Kind, Role, str], _Effect](_Effect)
    for kind, step, by_player in _changes(rules, steps, settled.event):
        staff: list[tuple[Role, str]] = [("dealer", id) for id in {settled.by, step.by}]
        staff += [("approver", step.approver)] if step.approver else []
        for player, effect in by_player.items():
            staff_and_player: list[tuple[Role, str]] = [*staff, ("player", player)]
            for role, subject in staff_and_player:
                total = effects[kind, role, subject]
                total.gain += effect.gain
                total.stake += effect.stake
                total.changes_cards |= effect.changes_cards
    for key, total in effects.items():
        if total.gain:
            yield Trial(*key, total.gain > 0, _chance(rules, settled.event, total))


def _chance(rules: Rules, settled: Settled, effect: _Effect) -> float:
    spread = spread_of(settled.cards)
    if effect.changes_cards or spread < 1:
        return _EVEN
    wins = moments(odds_of(rules).win[spread])[0]
    return wins if effect.stake > 0 else 1 - wins


def _changes(rules: Rules, steps: Iterable[Step], settled: Settled) -> Iterator[_Change]:
    cards, cards_changed = settled.cards, False
    seats = {bet_of(seat): seat for seat in settled.seats}
    for step in steps:
        event = step.event
        match event.type:
            case "HandCorrected":
                cards_changed |= event.cards != cards
                yield "corrections", step, _corrected(event, changes_cards=cards_changed)
            case "CardsRetyped":
                gain = _retyped(rules, event)
                effects = {s.player: _Effect(gain, changes_cards=True) for s in settled.seats}
                yield "retyped cards", step, effects
            case "RaiseWithdrawn" if spread_of(cards) > 0:
                # A raise that was made again, in any amount, was only being typed anew.
                if (seat := seats.get(bet_of(event))) and not seat.raised:
                    effect = _Effect(-seat.net / seat.ante * event.amount, -event.amount)
                    yield "withdrawn raises", step, {event.player: effect}


def _corrected(event: HandCorrected, *, changes_cards: bool) -> dict[str, _Effect]:
    effects = defaultdict[str, _Effect](lambda: _Effect(changes_cards=changes_cards))
    for sign, seats in (-1, event.before), (1, event.seats):
        for seat in seats:
            effects[seat.player].gain += sign * seat.net
            effects[seat.player].stake += sign * (seat.ante + seat.raised)
    return effects


def _retyped(rules: Rules, event: CardsRetyped) -> float:
    """How much more each unit staked can expect from the new cards."""
    net = odds_of(rules).net
    return moments(net[spread_of(event.cards)])[0] - moments(net[spread_of(event.before)])[0]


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
