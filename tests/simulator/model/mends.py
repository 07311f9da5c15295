"""Voids, corrections, reversals and adjustments."""

from collections import Counter
from typing import NamedTuple

from tests.simulator.model import cards as deck
from tests.simulator.model import play
from tests.simulator.model.house import bettor, refuse_if, spot_of

COMMANDS = ("void", "correct", "reverse", "adjust")


class Mend(NamedTuple):
    """What a ruling needs to know of its remedy."""

    of: str
    """A hand, or else the player whose bankroll was adjusted."""
    gains: Counter


def void(house, hand, reason):
    voided, mend = house.hand(hand), voiding(house, hand)
    view = yield
    call_off(house, voided)
    return _mended(house, mend, view)


def voiding(house, hand):
    refuse_if(house.hand(hand).status == "void", "already_void")
    return _mend(house.hands[hand], {}, {})


def call_off(house, hand):
    if hand.is_open:
        play.return_stakes(house, hand, house.dated())
        if hand.commitment and hand.dealing_key != house.dealing_key:
            house.unrevealed.append(hand.id)
    else:
        play.book_results(house, hand, -1, house.dated(hand.day))
    hand.status, hand.nets = "void", {}


def correct(house, hand, cards, antes, raises, reason):
    mend, *true = correcting(house, hand, cards, antes, raises)
    view = yield
    wrong = house.hands[hand]
    play.book_results(house, wrong, -1, house.dated(wrong.day))
    wrong.cards, wrong.antes, wrong.raises = true
    play.pay(house, wrong, house.dated(wrong.day))
    return _mended(house, mend, view)


def correcting(house, hand, cards, antes, raises):
    wrong = house.hand(hand)
    antes, raises = ({house.bet_in(wrong, bet): of[bet] for bet in of} for of in (antes, raises))
    refuse_if(wrong.status == "void", "already_void")
    refuse_if(wrong.is_open, "not_settled")
    cards = _true_cards(wrong, tuple(cards))
    antes = _true_antes(wrong, antes)
    raises = _true_raises(wrong, cards, antes, raises)
    unchanged = (cards, antes, raises) == (wrong.cards, wrong.antes, wrong.raises)
    stakes = {bet: antes[bet] + raises.get(bet, 0) for bet in antes}
    paid = {bet: stake * deck.pays(wrong.rules, cards) for bet, stake in stakes.items()}
    refuse_if(unchanged and paid == wrong.nets, "no_change")
    return _mend(wrong, stakes, paid), cards, antes, raises


def reverse(house, position, reason):
    refuse_if(position not in house.reversible, "not_reversible")
    refuse_if(house.reversible[position] is None, "already_reversed")
    refuse_if(
        position in house.merges and house.players[house.merges[position]].into, "already_merged"
    )
    yield
    undo, house.reversible[position] = house.reversible[position], None
    return undo()


def adjust(house, player, amount, charge, reason):
    player = house.id_of(player)
    receipt = yield
    house.move(player, "adjustment", gain := -amount if charge else amount)
    if receipt:
        house.mends[receipt["position"]] = Mend(player, Counter({player: gain}))
    return house.holding(player)


def _mend(hand, stakes, nets):
    """A bet for the dealer that wins costs the player its stake."""
    gains, before = Counter(), {bet: hand.staked_by(bet) for bet in hand.antes}
    for sign, staked, won in (1, stakes, nets), (-1, before, hand.nets):
        for bet, net in won.items():
            gains[bettor(bet)] += sign * (
                -staked[bet] if spot_of(bet) == "dealer" and net > 0 else net
            )
    return Mend(hand.id, gains)


def _mended(house, mend, view):
    """There is no view where the mend is part of a ruling."""
    if view:
        house.mends[view["position"]] = mend
        return play.expected_view(house, house.hands[mend.of], view)
    return None


def _true_cards(hand, cards):
    refuse_if(len(cards) == 1, "wrong_cards")
    cards += hand.cards[len(cards) :]
    if deck.is_consecutive(cards):
        cards = cards[:2]
    refuse_if(hand.commitment and cards != hand.cards, "seeded_cards")
    refuse_if(len(cards) == 2 and not deck.is_consecutive(cards), "must_void")
    refuse_if(deck.too_many_of_one(hand.rules, cards), "duplicate_card")
    return cards


def _true_antes(hand, changes):
    for bet, amount in changes.items():
        if amount and not hand.on_paper:
            play.check_ante(hand.rules, bet, amount)
    antes = {player: amount for player, amount in (hand.antes | changes).items() if amount}
    refuse_if(not antes, "must_void")
    refuse_if(play.seats_taken(antes) > 7, "table_full")
    return antes


def _true_raises(hand, cards, antes, changes):
    for player, amount in changes.items():
        refuse_if(amount and not deck.between(cards), "no_raise_allowed")
        refuse_if(amount and player not in antes, "not_in_hand")
    raises = {}
    for player in dict.fromkeys([*hand.raises, *changes]):
        if player in antes and deck.between(cards):
            amount = hand.raises.get(player)
            if hand.rules["raises"] == "equal" and antes[player] != hand.antes.get(player):
                amount = antes[player]
            if amount := changes.get(player, amount):
                raises[player] = amount
                if not hand.on_paper:
                    play.check_raise(hand.rules, antes[player], amount)
    return raises
