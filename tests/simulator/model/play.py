"""A hand, from the first ante to the payout."""

from hashlib import sha256

from tests.simulator.model import cards as deck
from tests.simulator.model.house import Hand, refuse_if

COMMANDS = ("ante", "antes", "deal", "raise_bet", "raise_bets", "draw")


def ante(house, table, player, amount):
    return antes(house, table, {player: amount})


def antes(house, table, bets):
    state = house.open_table(table)
    hand = state.in_play or Hand(
        f"{table}-{state.hands + 1}", table, state.rules, state.periods[-1], house.today, house.now
    )
    standing = dict(hand.antes)
    for player, amount in bets.items():
        house.player(player)
        refuse_if(hand.status == "dealt", "out_of_turn")
        refuse_if(player not in standing and not amount, "not_in_hand")
        refuse_if(player not in standing and len(standing) == 7, "table_full")
        if amount:
            check_ante(hand.rules, amount)
            house.check_welcome(player)
            house.check_covered(player, amount - standing.get(player, 0))
            standing[player] = amount
        else:
            del standing[player]
    view = yield
    if not state.in_play:
        hand.commitment, hand.dealing_key = view["commitment"], house.dealing_key
        hand.period.last_entry = house.tick
        state.hands, state.latest, house.hands[hand.id] = state.hands + 1, hand, hand
    for player, amount in bets.items():
        house.move(player, "stake", hand.antes.get(player, 0) - amount)
    hand.antes = standing
    return expected_view(house, hand, view)


def deal(house, table, cards, cut):
    hand = house.open_table(table).in_play
    refuse_if(hand and hand.status == "dealt", "out_of_turn")
    refuse_if(not (hand and hand.antes), "no_antes")
    seeded = _check_dealing(house, hand, cards, 2)
    refuse_if(cut and not (seeded and hand.rules["cuts"]), "no_cuts")
    refuse_if(deck.too_many_of_one(hand.rules, cards), "duplicate_card")
    view = yield
    hand.status, hand.cut, hand.cards = "dealt", cut, view["cards"] if seeded else tuple(cards)
    if deck.is_consecutive(hand.cards) or (seeded and deck.is_pair(hand.cards)):
        settle(house, hand, house.dated())
    assert len(hand.cards) == 2 + (seeded and deck.is_pair(hand.cards))
    return expected_view(house, hand, view)


def raise_bet(house, table, player, amount):
    return raise_bets(house, table, {player: amount})


def raise_bets(house, table, bets):
    hand, raises = house.open_table(table).in_play, {}
    for player, amount in bets.items():
        house.player(player)
        refuse_if(not hand or hand.status != "dealt", "out_of_turn")
        refuse_if(not deck.between(hand.cards), "no_raise_allowed")
        refuse_if(player not in hand.antes, "not_in_hand")
        refuse_if(player in hand.raises, "already_raised")
        raises[player] = amount or hand.antes[player]
        check_raise(hand.rules, hand.antes[player], raises[player])
        house.check_covered(player, raises[player])
    view = yield
    for player, amount in raises.items():
        house.move(player, "stake", -amount)
    hand.raises |= raises
    return expected_view(house, hand, view)


def draw(house, table, card):
    hand = house.open_table(table).in_play
    refuse_if(not hand or hand.status != "dealt", "out_of_turn")
    _check_dealing(house, hand, [card] if card else [], 1)
    refuse_if(deck.too_many_of_one(hand.rules, (*hand.cards, card)), "duplicate_card")
    view = yield
    hand.cards += (card or view["cards"][2],)
    settle(house, hand, house.dated())
    return expected_view(house, hand, view)


def check_ante(rules, amount):
    refuse_if(amount < rules["min_ante"] or amount > rules["max_ante"], "outside_limits")
    refuse_if(amount % min(rules["chips"]), "not_in_chips")


def check_raise(rules, ante, amount):
    refuse_if(amount > ante or (amount < ante and rules["raises"] == "equal"), "wrong_raise")
    refuse_if(amount % min(rules["chips"]), "not_in_chips")


def _check_dealing(house, hand, typed, on_physical):
    seeded = hand.rules["cards"] == "seeded"
    refuse_if(len(typed) != (0 if seeded else on_physical), "wrong_cards")
    refuse_if(seeded and hand.dealing_key != house.dealing_key, "dealing_key_lost")
    return seeded


def settle(house, hand, dated):
    return_stakes(house, hand, dated)
    hand.status = "settled"
    pay(house, hand, dated)


def return_stakes(house, hand, dated):
    hand.day = house.today
    for player in hand.antes:
        house.move(player, "stake", hand.staked_by(player), dated)


def pay(house, hand, dated):
    odds = deck.pays(hand.rules, hand.cards)
    hand.nets = {player: hand.staked_by(player) * odds for player in hand.antes}
    book_results(house, hand, 1, dated)


def book_results(house, hand, sign, dated):
    for player, net in hand.nets.items():
        house.move(player, "result", sign * net, dated)
    antes, raises, lost = (sign * sum(of.values()) for of in (hand.antes, hand.raises, hand.nets))
    house.play.append((dated, hand.table, sign, antes, raises, -lost))
    if hand.period:
        hand.period.win -= lost
        hand.period.played.add(dated.day)


def expected_view(house, hand, view):
    """The seed is taken from the view, once it proves to be the one behind the cards."""
    secret = hand.is_open or hand.rules["cards"] == "physical" or hand.id in house.unrevealed
    if not secret:
        seed = bytes.fromhex(view["seed"])
        assert sha256(seed).hexdigest() == hand.commitment
        assert hand.cards == deck.shuffled(seed, hand.cut, hand.rules["decks"])[: len(hand.cards)]
    seats = [
        {
            "player": player,
            "ante": amount,
            "raised": hand.raises.get(player, 0),
            "net": None if hand.is_open else hand.nets.get(player, 0),
        }
        for player, amount in hand.antes.items()
    ]
    return {
        "hand": hand.id,
        "status": hand.status,
        "cards": hand.cards,
        "seats": seats,
        "commitment": hand.commitment,
        "seed": None if secret else view["seed"],
        "rules": hand.rules,
    }
