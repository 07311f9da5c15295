"""The two ways back from a mistake in a hand. Each is a further event."""

from collections.abc import Mapping, Sequence

from reddog_ledger.game import rules as rulebook
from reddog_ledger.game.hand import Hand, seats_taken
from reddog_ledger.game.play import payouts
from reddog_ledger.game.rules import CONSECUTIVE, format_cards, spread_in_words, spread_of
from reddog_schemas.base import Card
from reddog_schemas.errors import Refused, step
from reddog_schemas.events.hand import HandCorrected, HandVoided
from reddog_schemas.settings import SEATS
from reddog_schemas.text import split_bet

CORRECTIONS = "HandCorrected", "HandVoided"
"""The types of the two events."""


def void(hand: Hand, reason: str, seed: bytes | None) -> HandVoided:
    """`seed` is None on a physical table, and where the dealing key is lost."""
    _check_not_void(hand)
    return HandVoided(
        was_settled=not hand.is_open,
        before=payouts(hand.antes, hand.raises, 0) if hand.is_open else hand.payouts,
        reason=reason,
        seed=None if seed is None else seed.hex(),
        unrevealed=hand.rules.cards == "seeded" and seed is None,
    )


def correct(
    hand: Hand,
    reason: str,
    cards: Sequence[Card],
    antes: Mapping[str, int],
    raises: Mapping[str, int],
) -> HandCorrected:
    """Settle again with the cards and bets given; the rest stands. A bet of 0 was never made."""
    _check_not_void(hand)
    if hand.is_open:
        raise Refused(
            "not_settled",
            f"{hand.id} is still open, and only a settled hand is corrected.",
            "Before the third card, a raise can be taken back and typed cards retyped. "
            "Or finish it, and then correct it.",
        )
    true_cards = _true_cards(hand, tuple(cards))
    true_antes = _true_antes(hand, antes)
    true_raises = _true_raises(hand, true_cards, true_antes, raises)
    seats = payouts(true_antes, true_raises, rulebook.net_per_unit(hand.rules, true_cards))
    if (true_cards, seats) == (hand.cards, hand.payouts):
        raise Refused(
            "no_change", f"{hand.id} already reads that way.", "Give the card or bet that differs."
        )
    outcome = rulebook.outcome_of(true_cards)
    return HandCorrected(
        cards=true_cards, outcome=outcome, seats=seats, before=hand.payouts, reason=reason
    )


def _check_not_void(hand: Hand) -> None:
    if hand.status == "void":
        see = step("hand show", hand.id, purpose="See")
        raise Refused("already_void", f"{hand.id} is void already.", steps=[see])


def _must_void(hand: Hand, cause: str) -> Refused:
    return Refused("must_void", cause, steps=[step("void", hand.id, "--reason", "TEXT")])


def _true_cards(hand: Hand, cards: tuple[Card, ...]) -> tuple[Card, ...]:
    if not cards:
        return hand.cards
    is_seeded = hand.rules.cards == "seeded"
    if len(cards) not in (2, 3):
        cause = "A correction takes the first two cards, or all three."
        hint = f"{hand.id} now reads {format_cards(hand.cards)}."
        raise Refused("wrong_cards", *_why_cards_stand(hand) if is_seeded else (cause, hint))
    cards = cards[:2] if spread_of(cards) == CONSECUTIVE else (*cards, *hand.cards[len(cards) :])
    if is_seeded and cards != hand.cards:
        raise Refused("seeded_cards", *_why_cards_stand(hand))
    if spread_of(cards) != CONSECUTIVE and len(cards) < 3:
        raise Refused(
            "must_void",
            f"{format_cards(cards)} needs a third card, and the hand has none.",
            "Give all three cards. Void the hand only if no third card can be drawn.",
            steps=[step("correct", hand.id, *cards, "CARD", "--reason", "TEXT")],
        )
    rulebook.check_shoe(hand.rules, cards)
    return cards


def _why_cards_stand(hand: Hand) -> tuple[str, str]:
    cause = f"The cards of {hand.id} came from its seed and never change."
    return cause, "Correct the bets alone, or void the hand."


def _true_antes(hand: Hand, changes: Mapping[str, int]) -> dict[str, int]:
    for bet, amount in changes.items():
        if amount and not hand.on_paper:
            rulebook.check_ante(hand.rules, amount, split_bet(bet)[1])
    antes = {player: ante for player, ante in {**hand.antes, **changes}.items() if ante}
    if not antes:
        raise _must_void(hand, f"That would leave no ante in {hand.id}.")
    if seats_taken(antes) > SEATS:
        raise Refused("table_full", f"A hand has at most {SEATS} seats.", "Check the antes.")
    return antes


def _true_raises(
    hand: Hand, cards: Sequence[Card], antes: Mapping[str, int], changes: Mapping[str, int]
) -> dict[str, int]:
    for player in (player for player, amount in changes.items() if amount):
        if spread_of(cards) < 1:
            showing = f"{format_cards(cards[:2])} is {spread_in_words(cards)}"
            raise Refused("no_raise_allowed", f"{player} cannot raise: {showing}.", "Leave it out.")
        if player not in antes:
            raise Refused("not_in_hand", f"{player} has no ante in {hand.id}.", "Give that too.")
    if spread_of(cards) < 1:
        return {}
    raises = {player: amount for player, amount in hand.raises.items() if player in antes}
    if hand.rules.raises == "equal":
        # The raise was keyed as "the same again", so it follows a corrected ante.
        raises |= {
            player: antes[player] for player in raises if antes[player] != hand.antes[player]
        }
    raises = {player: amount for player, amount in (raises | dict(changes)).items() if amount}
    if not hand.on_paper:
        for player, amount in raises.items():
            rulebook.check_raise(hand.rules, antes[player], amount)
    return raises
