"""Voids, corrections and reversals."""

from collections import Counter

from tests.simulator.model import cards as deck
from tests.simulator.model import controls, debts, drawers, play
from tests.simulator.model.house import bettor, refuse_if, spot_of

COMMANDS = ("void", "correct", "reverse")


def void(house, hand, reason, **how):
    voided, mend = house.hand(hand), voiding(house, hand)
    tray, settle_up = _chips(house, voided, mend, **how)
    view = yield
    settle_up()
    call_off(house, voided, tray)
    return _mended(house, mend, view)


def _chips(house, hand, mend, from_tray=None, as_paid=False, owed=()):
    """The tray through which the differences move, and the way to book those that do not."""
    if from_tray:
        house.table(from_tray)
    gains = Counter()
    for id, gain in mend.gains.items():
        gains[house.id_of(id)] += gain
    gains = {id: gain for id, gain in gains.items() if gain}
    owed = {*gains} if "all" in owed else {*map(house.id_of, owed)}
    refuse_if(owed - {*gains}, "not_owed")
    tray = from_tray and house.open_table(from_tray).periods[-1]
    refuse_if(tray and hand.is_open, "tray_untouched")
    has_ended = hand.period and hand.period.last_count
    refuse_if({*gains} - owed and has_ended and not (tray or as_paid), "chips_unclear")

    def settle_up():
        for id, gain in gains.items():
            if id in owed:
                dated = house.dated(hand.day)
                debts.owe(house, id, gain, {hand.table: gain}, dated, tray or hand.period)
            elif as_paid:
                debts.explain(house, id, gain)

    return tray, settle_up


def voiding(house, hand):
    refuse_if(house.hand(hand).status == "void", "already_void")
    return _mend(house.hands[hand], {}, {})


def call_off(house, hand, tray=None):
    if hand.is_open:
        play.return_stakes(house, hand, house.dated())
        if hand.commitment and hand.dealing_key != house.dealing_key:
            house.unrevealed.append(hand.id)
    else:
        play.book_results(house, hand, -1, house.dated(hand.day), tray)
    hand.status, hand.nets = "void", {}


def correct(house, hand, cards, antes, raises, reason, **how):
    mend, *true = correcting(house, hand, cards, antes, raises)
    wrong = house.hands[hand]
    tray, settle_up = _chips(house, wrong, mend, **how)
    view = yield
    settle_up()
    play.book_results(house, wrong, -1, house.dated(wrong.day), tray)
    wrong.cards, wrong.antes, wrong.raises = true
    play.pay(house, wrong, house.dated(wrong.day), tray)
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


def reverse(house, position, reason, drawer=None, as_paid=False):
    refuse_if(position not in house.reversible, "not_reversible")
    back = None if position in house.merges else drawers.named(house, drawer)
    refuse_if(house.reversible[position] is None, "already_reversed")
    refuse_if(
        position in house.merges and house.players[house.merges[position]].into, "already_merged"
    )
    window = house.windows.get(position)
    own = window and window.through
    if back:
        refuse_if(not own, "wrong_drawer")
        drawers.check_open(back)
        controls.check_identity(house, window._replace(cash_in=-window.cash_in))
    refuse_if(own and own.closer and not (back or as_paid), "chips_unclear")
    yield
    undo, house.reversible[position] = house.reversible[position], None
    return undo(back)


def _mend(hand, stakes, nets):
    """A bet for the dealer that wins costs the player its stake."""
    gains, before = Counter(), {bet: hand.staked_by(bet) for bet in hand.antes}
    for sign, staked, won in (1, stakes, nets), (-1, before, hand.nets):
        for bet, net in won.items():
            gains[bettor(bet)] += sign * (
                -staked[bet] if spot_of(bet) == "dealer" and net > 0 else net
            )
    return debts.Mend(hand.id, gains)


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
