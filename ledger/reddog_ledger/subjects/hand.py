"""A hand at a table: the game's own rules, with the players, funds and table around them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import TypeVar, cast

from reddog_ledger.game import corrections, play, recompute
from reddog_ledger.game.corrections import CORRECTIONS
from reddog_ledger.game.hand import Hand, begin, fold, hand_id, hands_with, parse_hand_id
from reddog_ledger.game.rules import format_cards, spread_in_words
from reddog_ledger.state import streams
from reddog_ledger.state.debts import (
    explained_chips,
    gains_of_players,
    require_one_way,
    unexplained_chips,
)
from reddog_ledger.state.duties import Duty
from reddog_ledger.state.guards import (
    day_of_hand,
    require_between_hands,
    require_carries,
    require_covered,
    require_impartial,
    require_may_play,
    require_open,
    require_player,
    require_player_ever,
    require_table,
    with_carries,
)
from reddog_ledger.state.postings import Posting, gain, results, stake, stakes_back
from reddog_ledger.state.rule import (
    Context,
    Decision,
    Draft,
    Handler,
    NoMoney,
    Rule,
    Rulebook,
    drafts,
)
from reddog_ledger.state.state import State
from reddog_ledger.state.trays import (
    has_ended,
    paying_tray,
    require_paying_tray,
    require_running_period,
    require_takes_paper,
    rules_of_paper,
    running_period,
)
from reddog_ledger.state.words import nets_in_words, paid_in_words, who
from reddog_schemas.base import Card
from reddog_schemas.commands.hand import (
    CorrectHand,
    Deal,
    Draw,
    OpenHand,
    PlaceAntes,
    RaiseBets,
    RetypeCards,
    VoidHand,
)
from reddog_schemas.errors import Refused
from reddog_schemas.events.debts import Owed
from reddog_schemas.events.hand import (
    AntePlaced,
    CardsDealt,
    CardsRetyped,
    HandCorrected,
    HandEvent,
    HandOpened,
    HandVoided,
    Raised,
    RaiseWithdrawn,
    Settled,
    SpotAntePlaced,
    ThirdCardDrawn,
)
from reddog_schemas.money import format_money as money
from reddog_schemas.record import Record
from reddog_schemas.text import bet_key, split_bet

E = TypeVar("E", bound=HandEvent)
_ANTES = "AntePlaced", "SpotAntePlaced"


def open_hand(state: State, command: OpenHand, context: Context) -> Decision:
    hand, is_new = _hand_in_play(state, command.table, context)
    if not hand.opened.commitment:
        cause = f"{hand.table} deals physical cards, so a hand has no commitment to show."
        raise Refused("wrong_cards", cause, "Its first ante opens it.")
    if not is_new:
        raise Refused("no_change", f"{hand.id} is open, and its commitment is showing.")
    yield Draft(streams.hand(hand.id), hand.opened)


def place_antes(state: State, command: PlaceAntes, context: Context) -> Decision:
    hand, is_new = _hand_in_play(state, command.table, context)
    bets = _bets(state, hand, command.bets, play.ante)
    yield from _staked(
        state, context, hand, chain(drafts(streams.hand(hand.id), [hand.opened] * is_new), bets)
    )


def deal(state: State, command: Deal, context: Context) -> Decision:
    hand, _ = _hand_in_play(state, command.table, context)
    seed = _seed_to(hand, "deal", command.cards, context)
    events = play.deal(hand, command.cards, cut=command.cut, seed=seed)
    yield from drafts(streams.hand(hand.id), events)


def raise_bets(state: State, command: RaiseBets, context: Context) -> Decision:
    hand, _ = _hand_in_play(state, command.table, context)
    yield from _staked(state, context, hand, _bets(state, hand, command.bets, play.raise_bet))


def retype(state: State, command: RetypeCards, context: Context) -> Decision:
    hand, _ = _hand_in_play(state, command.table, context)
    yield from drafts(streams.hand(hand.id), play.retype(hand, command.cards, command.reason))


def draw(state: State, command: Draw, context: Context) -> Decision:
    hand, _ = _hand_in_play(state, command.table, context)
    seed = _seed_to(hand, "draw", [command.card] if command.card else [], context)
    yield from drafts(streams.hand(hand.id), play.draw(hand, command.card, seed=seed))


def void(state: State, command: VoidHand, context: Context) -> Decision:
    hand = state.hand(command.hand)
    voided = corrections.void(hand, command.reason, context.seed_of(hand))
    yield from _with_its_chips(state, hand, voided, command)


def correct(state: State, command: CorrectHand, context: Context) -> Decision:
    hand, true = state.hand(command.hand), command.correction
    antes, raises = (
        {_bet_in(state, hand, typed): amount for typed, amount in (bets or {}).items()}
        for bets in (true.antes, true.raises)
    )
    corrected = corrections.correct(hand, command.reason, true.cards, antes, raises)
    yield from _with_its_chips(state, hand, corrected, command)


def _with_its_chips(
    state: State, hand: Hand, event: HandCorrected | HandVoided, command: VoidHand | CorrectHand
) -> Decision:
    """A correction, after the records that say what becomes of each player's difference."""
    all_owed, tray = "all" in command.owed, paying_tray(state, command.from_tray)
    require_one_way(tray, command.as_paid, all_owed=all_owed)
    event = event.model_copy(update={"from_tray": tray, "as_paid": command.as_paid or None})
    debts = _possible_debts(state, hand, event)
    owed = debts if all_owed else dict.fromkeys(state.player(id).id for id in command.owed)
    for player in (player for player in owed if player not in debts):
        cause = f"That changes nothing that {player} was paid, so nothing is owed."
        raise Refused("not_owed", cause, "Leave them out of --owed.")
    if command.as_paid:
        yield from explained_chips(state, {p: debts[p].amount for p in debts if p not in owed})
    yield from (debts[player] for player in owed)
    yield from with_carries(state, Draft(streams.hand(hand.id), event))


def _possible_debts(state: State, hand: Hand, event: HandCorrected | HandVoided) -> dict[str, Owed]:
    """Each player's difference, as a debt. The stakes of an open hand just go back."""
    moved = () if hand.is_open else state.catalogue.postings_in(streams.hand(hand.id), event)
    period = (event.from_tray or hand.opened).period
    return {
        player: Owed(
            player=player, amount=amount, winnings={hand.table: amount}, hand=hand.id, period=period
        )
        for player, amount in gains_of_players(state, moved).items()
    }


def _require_chips_accounted_for(
    state: State, hand: Hand, event: HandCorrected | HandVoided
) -> None:
    """Once a tray is counted, a guess at where the chips are would blame its dealer."""
    if state.house.format < 3:
        return
    require_one_way(event.from_tray, event.as_paid)
    others = _possible_debts(state, hand, event)
    for made in state.just_before("Owed", "BalanceCarried"):
        if made.type == "Owed" and others.pop(made.player, None) != made:
            raise Refused("wrong_debt", "The record does not match the debt before it.")
    if others and not (event.from_tray or event.as_paid) and has_ended(state, hand):
        due = ", ".join(f"{id} {money(debt.amount, signed=True)}" for id, debt in others.items())
        raise Refused(
            "chips_unclear",
            f"The period of {hand.id} has ended. Where are the chips for {due}?",
            "Add --from-tray TABLE if they move now, --as-paid if they were right all along, "
            "or --owed all.",
        )


def _hand_in_play(state: State, typed: str, context: Context) -> tuple[Hand, bool]:
    """The table's open hand or else the one that an ante would open, and whether it is that."""
    at = require_open(state.table(typed))
    if hand := state.open_hand(at.id):
        return hand, False
    nonce, commitment = context.new_seed() if at.rules.cards == "seeded" else (None, None)
    period = running_period(state, at.id)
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


def _staked(state: State, context: Context, hand: Hand, bets: Iterable[Draft]) -> Decision:
    """The bets, after any chips that the ledger must first learn of."""
    if "chips" in context.accept:
        bets = list(bets)
        moved = (each for bet in bets for each in state.catalogue.postings_in(*bet[:2]))
        spent = {player: -gained for player, gained in gains_of_players(state, moved).items()}
        yield from unexplained_chips(state, context, spent, hand.table)
    yield from bets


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


def changes_an_ended_period(state: State, record: Record) -> bool:
    is_changed = record.event.type in CORRECTIONS and gain(state.postings(record), "win")
    return bool(is_changed) and has_ended(state, state.hand_of(record))


class _HandRule(Rule[E]):
    """Each step must be the one that the game's rules give for the decision behind it."""

    duty = Duty.DEAL

    def stream(self, event: E) -> str:
        """Only the record's stream says which hand it is."""
        return streams.HANDS

    def belongs(self, event: E, stream: str) -> bool:
        return stream.startswith(streams.HANDS)

    def check(self, state: State, record: Record, event: E) -> None:
        recompute.check_follows(state.hand_of(record), event, state.catalogue.describe)

    def due(self, state: State, record: Record, event: E) -> tuple[str, ...]:
        """The events of which one must come next, or none if the hand may rest here."""
        return (*_ANTES, "CardsDealt", "Raised", "ThirdCardDrawn") if record.paper else ()

    def check_next(self, state: State, record: Record, following: Record | None) -> None:
        if due := self.due(state, record, cast(E, record.event)):
            is_same = following and (following.stream, following.paper) == (
                record.stream,
                record.paper,
            )
            if not (following and is_same and following.event.type in due):
                cause = f"{streams.hand_in(record.stream)} stops short of {' or '.join(due)}."
                raise Refused("hand_differs", cause)


class HandOpenedRule(_HandRule[HandOpened], NoMoney[HandOpened]):
    def sentence(self, event: HandOpened) -> str:
        return f"Hand opened, {'seed committed' if event.commitment else 'physical cards'}"

    def check(self, state: State, record: Record, event: HandOpened) -> None:
        id = record.stream.removeprefix(streams.HANDS)
        table = require_table(state, parse_hand_id(id)[0])
        if id != (following := hand_id(table.id, state.hand_numbers(table.id).last + 1)):
            raise Refused("stream_gap", f"{id} is opened where {following} comes next.")
        # Until format 3, a hand on paper took the rules of the time of its import.
        paper = record.paper if state.house.format >= 3 else None
        if event.rules != (rules_of_paper(state, table.id, paper.at) if paper else table.position):
            raise Refused("wrong_rules", f"{id} names rules that were not in force.")
        require_running_period(state, table.id, event.period, on_paper=bool(record.paper))
        rules = state.rules_at(event.rules)
        recompute.check_commitment(id, rules, event)
        if record.paper:
            require_takes_paper(table.id, rules)
        else:
            require_between_hands(state, table.id, "open a hand")

    def due(self, state: State, record: Record, event: HandOpened) -> tuple[str, ...]:
        # A commitment may be shown before anyone bets.
        return () if event.commitment else _ANTES


class AnteRule(_HandRule[AntePlaced | SpotAntePlaced]):
    def sentence(self, event: AntePlaced | SpotAntePlaced) -> str:
        if not event.amount:
            return f"{who(event)} takes back the ante of {money(event.replaces)}"
        instead = f" in place of {money(event.replaces)}" if event.replaces else ""
        return f"{who(event)} antes {money(event.amount)}{instead}"

    def postings(self, event: AntePlaced | SpotAntePlaced, stream: str) -> list[Posting]:
        return [stake(event.player, event.amount - event.replaces)]

    def check(self, state: State, record: Record, event: AntePlaced | SpotAntePlaced) -> None:
        super().check(state, record, event)
        bettor = require_player(state, event.player)
        if event.amount and not state.hand_of(record).on_paper:
            require_may_play(state, bettor, record.day)
            require_covered(state, bettor.id, event.amount - event.replaces)
            if state.house.strict:
                _require_one_table(state, bettor.id, record.stream)


class CardsDealtRule(_HandRule[CardsDealt], NoMoney[CardsDealt]):
    def sentence(self, event: CardsDealt) -> str:
        cut = f', cut "{event.cut}"' if event.cut else ""
        return f"Dealt {format_cards(event.cards)}, {spread_in_words(event.cards)}{cut}"

    def due(self, state: State, record: Record, event: CardsDealt) -> tuple[str, ...]:
        return _due_after_deal(state, record) or super().due(state, record, event)


class CardsRetypedRule(_HandRule[CardsRetyped], NoMoney[CardsRetyped]):
    exception = "cards retyped"

    def sentence(self, event: CardsRetyped) -> str:
        true = f"{format_cards(event.cards)}, {spread_in_words(event.cards)}"
        return f"Retyped as {true}; was {format_cards(event.before)} ({event.reason})"

    def due(self, state: State, record: Record, event: CardsRetyped) -> tuple[str, ...]:
        return _due_after_deal(state, record)


class RaisedRule(_HandRule[Raised]):
    def sentence(self, event: Raised) -> str:
        return f"{who(event)} raises {money(event.amount)}"

    def postings(self, event: Raised, stream: str) -> list[Posting]:
        return [stake(event.player, event.amount)]

    def check(self, state: State, record: Record, event: Raised) -> None:
        super().check(state, record, event)
        if not state.hand_of(record).on_paper:
            require_covered(state, event.player, event.amount)


class RaiseWithdrawnRule(_HandRule[RaiseWithdrawn]):
    exception = "raise withdrawn"

    def sentence(self, event: RaiseWithdrawn) -> str:
        return f"{who(event)} takes back the raise of {money(event.amount)}"

    def postings(self, event: RaiseWithdrawn, stream: str) -> list[Posting]:
        return [stake(event.player, -event.amount)]


class ThirdCardDrawnRule(_HandRule[ThirdCardDrawn], NoMoney[ThirdCardDrawn]):
    def sentence(self, event: ThirdCardDrawn) -> str:
        return f"Third card {format_cards([event.card])}"

    def due(self, state: State, record: Record, event: ThirdCardDrawn) -> tuple[str, ...]:
        return ("Settled",)


class SettledRule(_HandRule[Settled]):
    def sentence(self, event: Settled) -> str:
        return f"Settled, {event.outcome}: {nets_in_words(event.seats)}"

    def postings(self, event: Settled, stream: str) -> list[Posting]:
        return stakes_back(event.seats) + results(stream, event.seats, 1)

    def due(self, state: State, record: Record, event: Settled) -> tuple[str, ...]:
        return ()


Correcting = TypeVar("Correcting", bound=HandCorrected | HandVoided)


class _CorrectionRule(_HandRule[Correcting]):
    duty, is_a_remedy = Duty.CORRECT_HAND, True

    def check(self, state: State, record: Record, event: Correcting) -> None:
        super().check(state, record, event)
        require_carries(state, record)
        require_paying_tray(state, event.from_tray)
        hand = state.hand_of(record)
        _require_chips_accounted_for(state, hand, event)
        if event.before:
            require_impartial(state, hand.id, record.approver)

    def concerns(self, state: State, stream: str, event: Correcting) -> date | None:
        return day_of_hand(state, stream.removeprefix(streams.HANDS))


class HandCorrectedRule(_CorrectionRule[HandCorrected]):
    exception = "correction"

    def sentence(self, event: HandCorrected) -> str:
        return (
            f"Corrected to {format_cards(event.cards)}, {event.outcome}: "
            f"{nets_in_words(event.seats)}; was {nets_in_words(event.before)} "
            f"({event.reason}){paid_in_words(event.from_tray, event.as_paid)}"
        )

    def postings(self, event: HandCorrected, stream: str) -> list[Posting]:
        return results(stream, event.before, -1) + results(stream, event.seats, 1)

    def check(self, state: State, record: Record, event: HandCorrected) -> None:
        super().check(state, record, event)
        for seat in event.seats:
            require_player_ever(state, seat.player)


class HandVoidedRule(_CorrectionRule[HandVoided]):
    exception = "void"

    def duty_of(self, state: State, record: Record, event: HandVoided) -> Duty:
        # A hand that everyone has left is voided in the course of closing or counting.
        return self.duty if event.before else Duty.RUN_TABLE

    def sentence(self, event: HandVoided) -> str:
        undone = f"{nets_in_words(event.before)} undone" if event.was_settled else "stakes back"
        unrevealed = ", seed unrevealed" if event.unrevealed else ""
        how = paid_in_words(event.from_tray, event.as_paid)
        return f"Voided, {undone}{unrevealed} ({event.reason}){how}"

    def postings(self, event: HandVoided, stream: str) -> list[Posting]:
        return results(stream, event.before, -1) if event.was_settled else stakes_back(event.before)

    def check(self, state: State, record: Record, event: HandVoided) -> None:
        if event.from_tray and not event.was_settled:
            require_paying_tray(state, event.from_tray)
            cause = "The hand was never paid, so its stakes go back and the tray is untouched."
            raise Refused("tray_untouched", cause, "Leave out --from-tray.")
        super().check(state, record, event)


def _due_after_deal(state: State, record: Record) -> tuple[str, ...]:
    due = play.due_after_deal(state.hand_of(record))
    return (due,) if due else ()


def _require_one_table(state: State, player: str, stream: str) -> None:
    for other in hands_with(player, state.open_hands()):
        if streams.hand(other.id) != stream:
            raise Refused(
                "stake_elsewhere",
                f"{player} has a stake in play at {other.table}.",
                "That hand must end, or the ante be taken back, before they bet here.",
                figures={"player": player, "hand": other.id},
            )


COMMANDS = (
    Handler(OpenHand, open_hand, Duty.DEAL),
    Handler(PlaceAntes, place_antes, Duty.DEAL, askable=True, doubtful=True),
    Handler(Deal, deal, Duty.DEAL, rehearsable=False),
    Handler(RaiseBets, raise_bets, Duty.DEAL, askable=True, doubtful=True),
    Handler(RetypeCards, retype, Duty.DEAL),
    Handler(Draw, draw, Duty.DEAL, rehearsable=False),
    Handler(VoidHand, void, Duty.CORRECT_HAND, askable=True),
    Handler(CorrectHand, correct, Duty.CORRECT_HAND, askable=True),
)
RULES: Rulebook = {
    HandOpened: HandOpenedRule(),
    AntePlaced: AnteRule(),
    SpotAntePlaced: AnteRule(),
    CardsDealt: CardsDealtRule(),
    CardsRetyped: CardsRetypedRule(),
    Raised: RaisedRule(),
    RaiseWithdrawn: RaiseWithdrawnRule(),
    ThirdCardDrawn: ThirdCardDrawnRule(),
    Settled: SettledRule(),
    HandCorrected: HandCorrectedRule(),
    HandVoided: HandVoidedRule(),
}
