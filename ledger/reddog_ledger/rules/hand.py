"""A hand at a table: the game's own rules, with the players, funds and table around them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, assert_never

from reddog_ledger.game import corrections, play
from reddog_ledger.game import hand as game
from reddog_ledger.game.hand import Hand, begin, fold, hand_id, parse_hand_id
from reddog_ledger.rules import cage, merging, player, recompute, streams, table, tray
from reddog_ledger.rules.drafts import Context, Draft, drafts
from reddog_schemas.base import Card
from reddog_schemas.commands.hand import HandCommand, TruePlay
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.hand import HandEvent, HandOpened
from reddog_schemas.record import Record
from reddog_schemas.settings import Rules
from reddog_schemas.text import bet_key, split_bet

if TYPE_CHECKING:
    from reddog_ledger.rules.state import State


class Numbers(NamedTuple):
    """Of a table's last hand, and of its last one that did not come from paper. 0 is none."""

    last: int
    live: int


def evolve(hand: Hand | None, record: Record, rules_at: Callable[[int], Rules]) -> Hand | None:
    event = record.event
    if hand:
        return game.evolve(hand, event)
    if event.type != "HandOpened":
        return None
    id = record.stream.removeprefix(streams.HANDS)
    return begin(id, rules_at(event.rules), event, on_paper=bool(record.paper))


def decide(state: State, command: HandCommand, context: Context) -> Iterator[Draft]:
    if command.type == "void":
        voided = voiding(state, state.hand(command.hand), command.reason, context)
        yield from tray.paid_from(state, command.from_tray, voided)
        return
    if command.type == "correct":
        corrected = correcting(state, command.hand, command.correction, command.reason)
        yield from tray.paid_from(state, command.from_tray, corrected)
        return
    hand, is_new = _hand_in_play(state, command.table, context)
    stream = streams.hand(hand.id)
    match command.type:
        case "hand open":
            if not hand.opened.commitment:
                cause = f"{hand.table} deals physical cards, so a hand has no commitment to show."
                raise Refused("wrong_cards", cause, "Its first ante opens it.")
            if not is_new:
                raise Refused("no_change", f"{hand.id} is open, and its commitment is showing.")
            yield Draft(stream, hand.opened)
        case "ante":
            yield from drafts(stream, [hand.opened] if is_new else [])
            yield from _bets(state, hand, command.bets, play.ante)
        case "raise":
            yield from _bets(state, hand, command.bets, play.raise_bet)
        case "deal":
            seed = _seed_to(hand, "deal", command.cards, context)
            yield from drafts(stream, play.deal(hand, command.cards, cut=command.cut, seed=seed))
        case "retype":
            yield from drafts(stream, play.retype(hand, command.cards, command.reason))
        case "draw":
            seed = _seed_to(hand, "draw", [command.card] if command.card else [], context)
            yield from drafts(stream, play.draw(hand, command.card, seed=seed))
        case _:
            assert_never(command)


def voiding(state: State, hand: Hand, reason: str, context: Context) -> list[Draft]:
    events = corrections.void(hand, reason, context.seed_of(hand))
    return merging.with_carries(state, drafts(streams.hand(hand.id), events))


def correcting(state: State, id: str, true: TruePlay, reason: str) -> list[Draft]:
    hand = state.hand(id)
    antes, raises = (
        {_bet_in(state, hand, typed): amount for typed, amount in (bets or {}).items()}
        for bets in (true.antes, true.raises)
    )
    events = corrections.correct(hand, reason, true.cards, antes, raises)
    return merging.with_carries(state, drafts(streams.hand(hand.id), events))


def void_if_empty(state: State, table: str, context: Context) -> list[Draft]:
    """A hand that everyone has left must not keep its table from being counted or closed."""
    hand = state.open_hand(table)
    return voiding(state, hand, "No antes", context) if hand and not hand.antes else []


def _hand_in_play(state: State, typed: str, context: Context) -> tuple[Hand, bool]:
    """The table's open hand or else the one that an ante would open, and whether it is that."""
    at = table.check_open(state.table(typed))
    if hand := state.open_hand(at.id):
        return hand, False
    nonce, commitment = context.new_seed() if at.rules.cards == "seeded" else (None, None)
    period = tray.running_period(state, at.id)
    opened = HandOpened(rules=at.position, period=period, commitment=commitment, nonce=nonce)
    return begin(hand_id(at.id, state.hand_numbers(at.id).last + 1), at.rules, opened), True


def _bets(
    state: State,
    hand: Hand,
    bets: Mapping[str, int | None],
    place: Callable[..., list[HandEvent]],
) -> Iterator[Draft]:
    for typed, amount in bets.items():
        events = place(hand, _bet_in(state, hand, typed), amount)
        yield from drafts(streams.hand(hand.id), events)
        hand = fold(hand, events)


def _bet_in(state: State, hand: Hand, typed: str) -> str:
    """A hand that was played before a merge holds the bet under the player's old id."""
    id, spot = split_bet(typed)
    named = state.player_as_registered(id)
    if not (named.merges or named.links):
        return bet_key(named.id, spot)
    ids = [named.id, *state.ids_of(now := state.player(id).id)]
    held = (bet for each in ids if (bet := bet_key(each, spot)) in hand.antes)
    return next(held, bet_key(now, spot))


def _seed_to(hand: Hand, action: str, typed: Sequence[Card], context: Context) -> bytes | None:
    """The seed to deal or draw from, once it is clear that the right number of cards was typed."""
    if action not in play.legal_actions(hand):
        return None
    needed = 0 if hand.rules.cards == "seeded" else {"deal": 2, "draw": 1}[action]
    if len(typed) != needed:
        needs = f"needs {needed} typed" if needed else "takes no typed cards"
        cause = f"{hand.table} deals {hand.rules.cards} cards, so {action} {needs}."
        raise Refused("wrong_cards", cause, steps=play.next_steps(hand.table, hand.rules, [action]))
    return context.seed_of(hand, required=True)


def day_settled(state: State, id: str) -> date | None:
    """The gaming day that a void or a correction of this hand concerns."""
    if state.hand(id).is_open:
        return None
    last = state.last(streams.hand(id))
    return (last.prior_day or last.day) if last else None


def check(state: State, record: Record) -> None:
    event = record.event
    if event.type == "HandOpened":
        _check_opening(state, record, record.stream.removeprefix(streams.HANDS), event)
        return
    hand = state.hand_of(record)
    recompute.check_follows(hand, event)
    if event.type == "HandCorrected":
        for seat in event.seats:
            player.ever_registered(state, seat.player)
    elif event.type == "AntePlaced" or event.type == "SpotAntePlaced":
        bettor = player.registered(state, event.player)
        if event.amount and not hand.on_paper:
            player.check_may_play(state, bettor, record.day)
            cage.check_covered(state, bettor.id, event.amount - event.replaces)
    elif event.type == "Raised" and not hand.on_paper:
        cage.check_covered(state, event.player, event.amount)


def check_between_hands(state: State, table: str, doing: str) -> None:
    if hand := state.open_hand(table):
        raise Refused(
            "live_stake",
            f"{table} cannot {doing} while {hand.id} has stakes on it.",
            "Finish the hand.",
            steps=[step("void", hand.id, "--reason", "TEXT", purpose="Or")],
        )


def _check_opening(state: State, record: Record, id: str, opened: HandOpened) -> None:
    at, on_paper = table.registered(state, parse_hand_id(id)[0]), bool(record.paper)
    if id != (following := hand_id(at.id, state.hand_numbers(at.id).last + 1)):
        raise Refused("stream_gap", f"{id} is opened where {following} comes next.")
    # Until format 3, a hand on paper took the rules of the time of its import.
    paper = record.paper if state.house.format >= 3 else None
    if opened.rules != (table.rules_of_paper(state, at.id, paper.at) if paper else at.position):
        raise Refused("wrong_rules", f"{id} names rules that were not in force.")
    tray.check_placed(state, at.id, opened.period, on_paper=on_paper)
    rules = state.rules_at(opened.rules)
    recompute.check_commitment(id, rules, opened)
    if on_paper:
        check_takes_paper(at.id, rules)
    else:
        check_between_hands(state, at.id, "open a hand")


def check_takes_paper(table: str, rules: Rules) -> None:
    if rules.cards != "physical":
        cause = f"{table} dealt seeded cards then, and a hand on paper needs a physical table."
        physical = step("table rules", table, "--cards", "physical", purpose="With the same odds")
        raise Refused("wrong_cards", cause, steps=[physical])
