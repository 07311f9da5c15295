"""Voids, corrections, reversals and adjustments."""

from tests.simulator.model import cards as deck
from tests.simulator.model import play
from tests.simulator.model.house import refuse_if

COMMANDS = ("void", "correct", "reverse", "adjust")


def void(house, hand, reason):
    voided = house.hand(hand)
    refuse_if(voided.status == "void", "already_void")
    view = yield
    call_off(house, voided)
    return _mended(house, voided, view)


def call_off(house, hand):
    if hand.is_open:
        play.return_stakes(house, hand, house.dated())
        if hand.commitment and hand.dealing_key != house.dealing_key:
            house.unrevealed.append(hand.id)
    else:
        play.book_results(house, hand, -1, house.dated(hand.day))
    hand.status, hand.nets = "void", {}


def correct(house, hand, cards, antes, raises, reason):
    wrong = house.hand(hand)
    antes, raises = ({house.bet_in(wrong, bet): of[bet] for bet in of} for of in (antes, raises))
    refuse_if(wrong.status == "void", "already_void")
    refuse_if(wrong.is_open, "not_settled")
    cards = _true_cards(wrong, tuple(cards))
    antes = _true_antes(wrong, antes)
    raises = _true_raises(wrong, cards, antes, raises)
    unchanged = (cards, antes, raises) == (wrong.cards, wrong.antes, wrong.raises)
    paid = {p: (antes[p] + raises.get(p, 0)) * deck.pays(wrong.rules, cards) for p in antes}
    refuse_if(unchanged and paid == wrong.nets, "no_change")
    view = yield
    play.book_results(house, wrong, -1, house.dated(wrong.day))
    wrong.cards, wrong.antes, wrong.raises = cards, antes, raises
    play.pay(house, wrong, house.dated(wrong.day))
    return _mended(house, wrong, view)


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
    house.move(player, "adjustment", -amount if charge else amount)
    if receipt:
        house.mends[receipt["position"]] = player
    return house.holding(player)


def _mended(house, hand, view):
    """There is no view where the mend is part of a ruling."""
    if view:
        house.mends[view["position"]] = hand.id
        return play.expected_view(house, hand, view)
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
