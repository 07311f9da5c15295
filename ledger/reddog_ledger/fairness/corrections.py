"""Whom each correction, retyped deal and withdrawn raise favoured, and the honest chance of it.

A wrong card is as likely to have helped the players as to have hurt them. A wrong bet has nothing
to do with the third card, so putting it right favours them at the exact odds of the spread.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reddog_ledger.fairness.chances import odds_of
from reddog_ledger.fairness.likelihood import moments
from reddog_ledger.game.hand import bet_of
from reddog_ledger.game.rules import spread_of
from reddog_schemas.events import Event
from reddog_schemas.events.hand import CardsRetyped, HandCorrected, Settled
from reddog_schemas.settings import Rules

Kind = Literal["corrections", "retyped cards", "withdrawn raises"]
Role = Literal["dealer", "approver", "player"]
TYPES = frozenset({"HandCorrected", "CardsRetyped", "RaiseWithdrawn"})
_EVEN = 0.5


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


def trials(rules: Rules, steps: Sequence[Step]) -> Iterator[Trial]:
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
