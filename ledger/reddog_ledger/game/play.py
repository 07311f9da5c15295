"""The dealer's actions. Each gives the events that follow, or a refusal."""

from collections.abc import Mapping, Sequence

from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.hand import Hand, bet_in_words, evolve, fold, seats_taken
from reddog_ledger.game.rules import CONSECUTIVE, PAIR, format_cards, spread_in_words, spread_of
from reddog_ledger.game.shuffle import top_cards
from reddog_schemas.answers.errors import NextStep
from reddog_schemas.base import Card
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.hand import (
    AntePlaced,
    CardsDealt,
    CardsRetyped,
    HandEvent,
    Payout,
    Raised,
    RaiseWithdrawn,
    Settled,
    SpotAntePlaced,
    ThirdCardDrawn,
)
from reddog_schemas.settings import SEATS, Rules
from reddog_schemas.text import split_bet


def legal_actions(hand: Hand) -> tuple[str, ...]:
    if hand.status != "dealt":
        return ("ante", "deal") if hand.is_open and hand.antes else ("ante",)
    may_raise = spread_of(hand.cards) > 0 and len(hand.raises) < len(hand.antes)
    return ("raise", "draw") if may_raise else ("draw",)


def next_steps(table: str, rules: Rules, actions: Sequence[str]) -> list[NextStep]:
    card = ["CARD"] if rules.cards == "physical" else []
    operands = {"ante": ["PLAYER", "AMOUNT"], "deal": card * 2, "raise": ["PLAYER"], "draw": card}
    return [step(action, table, *operands[action]) for action in actions]


def _refusal(hand: Hand, code: str, cause: str) -> Refused:
    return Refused(code, cause, steps=next_steps(hand.table, hand.rules, legal_actions(hand)))


def ante(hand: Hand, bet: str, amount: int) -> list[HandEvent]:
    if hand.status != "betting":
        raise _refusal(hand, "out_of_turn", f"Betting is over: {hand.id} has been dealt.")
    (player, spot), standing = split_bet(bet), hand.antes.get(bet, 0)
    if not (amount or standing):
        raise _refusal(hand, "not_in_hand", f"{bet_in_words(bet)} has no ante to take back.")
    if not standing and len(hand.antes) >= SEATS and seats_taken([*hand.antes, bet]) > SEATS:
        raise _refusal(hand, "table_full", f"All {SEATS} seats at {hand.table} have an ante.")
    if amount and not hand.on_paper:
        rulebook.check_ante(hand.rules, amount, spot)
    if spot:
        return [SpotAntePlaced(player=player, spot=spot, amount=amount, replaces=standing)]
    return [AntePlaced(player=player, amount=amount, replaces=standing)]


def deal(
    hand: Hand, cards: Sequence[Card] = (), *, cut: str | None = None, seed: bytes | None = None
) -> list[HandEvent]:
    """Deal from the seed if there is one, and otherwise the two cards given."""
    two = dealt(hand, cards, cut, seed)
    hand = evolve(hand, two)
    match due_after_deal(hand):
        case "Settled":
            return [two, settled(hand, seed)]
        case "ThirdCardDrawn":
            return [two, *draw(hand, seed=seed)]
    return [two]


def due_after_deal(hand: Hand) -> str | None:
    """The event that follows at once where the two cards leave nobody a decision to make."""
    spread = spread_of(hand.cards)
    if spread == PAIR and hand.rules.cards == "seeded":
        return "ThirdCardDrawn"
    return "Settled" if spread == CONSECUTIVE else None


def dealt(hand: Hand, cards: Sequence[Card], cut: str | None, seed: bytes | None) -> CardsDealt:
    if hand.status != "betting":
        raise _refusal(hand, "out_of_turn", f"{hand.id} has been dealt already.")
    if not hand.antes:
        raise _refusal(hand, "no_antes", f"Nobody has an ante on {hand.table}.")
    if cut and not (hand.rules.cuts and hand.rules.cards == "seeded"):
        raise _refusal(hand, "no_cuts", f"{hand.table} does not take a typed cut.")
    cut = (cut or "") if hand.rules.cards == "seeded" else None
    if seed is not None:
        cards = top_cards(seed, cut or "", hand.rules.decks, 2)
    first, second = cards
    rulebook.check_shoe(hand.rules, cards)
    return CardsDealt(cards=(first, second), cut=cut)


def retype(hand: Hand, cards: Sequence[Card], reason: str) -> list[HandEvent]:
    """If the true cards allow no raise, those that were made go back first."""
    _check_retyping(hand, cards)
    unraised = [] if spread_of(cards) > 0 else list(hand.raises)
    events = [event for bet in unraised for event in raise_bet(hand, bet, 0)]
    events.append(retyped(fold(hand, events), cards, reason))
    return [*events, settled(after, None)] if is_decided(after := fold(hand, events)) else events


def retyped(hand: Hand, cards: Sequence[Card], reason: str) -> CardsRetyped:
    _check_retyping(hand, cards)
    if hand.raises and spread_of(cards) < 1:
        raise _refusal(hand, "no_raise_allowed", "Raises cannot stand on those cards.")
    (first, second), (one, other) = cards, hand.cards
    return CardsRetyped(cards=(first, second), before=(one, other), reason=reason)


def _check_retyping(hand: Hand, cards: Sequence[Card]) -> None:
    if hand.rules.cards == "seeded":
        cause = f"The cards at {hand.table} come from a seed, and are never typed."
        raise _refusal(hand, "seeded_cards", cause)
    if hand.status != "dealt" or is_decided(hand):
        fix = step("correct", "HAND", "CARD...", "--reason", "TEXT", purpose="For a settled hand")
        raise Refused("out_of_turn", f"No cards are showing on {hand.table}.", steps=[fix])
    if tuple(cards) == hand.cards:
        raise _refusal(hand, "no_change", f"{hand.id} already reads that way.")
    rulebook.check_shoe(hand.rules, cards)


def raise_bet(hand: Hand, bet: str, amount: int | None = None) -> list[HandEvent]:
    """An amount of 0 takes the raise back."""

    def refusal(code: str, why: str) -> Refused:
        return _refusal(hand, code, f"{bet_in_words(bet)} {why}.")

    player, spot = split_bet(bet)
    if hand.status != "dealt" or len(hand.cards) > 2:
        raise refusal("out_of_turn", "cannot raise: no cards are showing")
    if amount == 0:
        if bet not in hand.raises:
            raise refusal("not_raised", "has no raise to take back")
        return [RaiseWithdrawn(player=player, amount=hand.raises[bet], spot=spot)]
    if spread_of(hand.cards) < 1:
        showing = f"{format_cards(hand.cards)} is {spread_in_words(hand.cards)}"
        raise refusal("no_raise_allowed", f"cannot raise: {showing}")
    if bet not in hand.antes:
        raise refusal("not_in_hand", f"has no ante in {hand.id}")
    if bet in hand.raises:
        raise refusal("already_raised", "has raised already")
    amount = hand.antes[bet] if amount is None else amount
    if not hand.on_paper:
        rulebook.check_raise(hand.rules, hand.antes[bet], amount)
    return [Raised(player=player, amount=amount, spot=spot)]


def draw(hand: Hand, card: Card | None = None, *, seed: bytes | None = None) -> list[HandEvent]:
    """Draw the third card, from the seed if there is one, and settle every seat."""
    third = drawn(hand, card, seed)
    return [third, settled(evolve(hand, third), seed)]


def drawn(hand: Hand, card: Card | None, seed: bytes | None) -> ThirdCardDrawn:
    if hand.status != "dealt" or is_decided(hand):
        raise _refusal(hand, "out_of_turn", f"No cards are showing on {hand.table}.")
    if seed is not None:
        card = shuffled(hand, seed)[2]
    if card is None:
        raise _refusal(hand, "wrong_cards", f"{hand.id} needs its third card.")
    rulebook.check_shoe(hand.rules, (*hand.cards, card))
    return ThirdCardDrawn(card=card)


def shuffled(hand: Hand, seed: bytes) -> Sequence[Card]:
    """The three cards that the seed gives, with the cut that this hand was dealt with."""
    return top_cards(seed, hand.cut or "", hand.rules.decks)


def is_decided(hand: Hand) -> bool:
    """Whether every card is out, so that all that is left is to pay."""
    return hand.status == "dealt" and (len(hand.cards) > 2 or spread_of(hand.cards) == CONSECUTIVE)


def payouts(
    antes: Mapping[str, int], raises: Mapping[str, int], per_unit: int
) -> tuple[Payout, ...]:
    seats = []
    for bet, ante in antes.items():
        (player, spot), raised = split_bet(bet), raises.get(bet, 0)
        seats.append(
            Payout(
                player=player, ante=ante, raised=raised, net=(ante + raised) * per_unit, spot=spot
            )
        )
    return tuple(seats)


def settled(hand: Hand, seed: bytes | None) -> Settled:
    cards = hand.cards
    return Settled(
        cards=cards,
        outcome=rulebook.outcome_of(cards),
        seats=payouts(hand.antes, hand.raises, rulebook.net_per_unit(hand.rules, cards)),
        seed=None if seed is None else seed.hex(),
    )
