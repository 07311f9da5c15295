"""A hand, from the first ante to the payout."""

from collections import Counter
from hashlib import sha256

from tests.simulator.model import cards as deck
from tests.simulator.model import controls
from tests.simulator.model.house import Hand, bettor, refuse_if, spot_of

COMMANDS = ("ante", "antes", "deal", "raise_bet", "raise_bets", "retype", "draw")


class _Stakes:
    """What one command bets. Chips that may be believed in are counted once all bets are known."""

    def __init__(self, house):
        self.house, self.bets, self.total, self.lacking = house, [], Counter(), Counter()

    def add(self, player, amount, anted_in=None):
        self.bets.append((player, amount, self.total[player], anted_in))
        self.total[player] += amount
        if "chips" not in self.house.accept:
            self._check(*self.bets[-1])

    def doubts(self):
        self.lacking.update({id: self.house.lacking(id, n) for id, n in self.total.items()})
        for bet in self.bets:
            self._check(*bet)
        return {"chips": max(self.lacking.values())}

    def book(self):
        for player, amount in self.total.items():
            self.house.show_chips(player, self.lacking[player])
            self.house.move(player, "stake", -amount)

    def _check(self, player, amount, staked_before, anted_in):
        if anted_in:
            self.house.check_welcome(player)
        self.house.check_covered(player, amount, staked_before - self.lacking[player])
        if anted_in:
            controls.check_one_table(self.house, player, anted_in)


def ante(house, table, player, amount, spot):
    return antes(house, table, {f"{player}/{spot}" if spot else player: amount})


def antes(house, table, bets):
    state = house.open_table(table)
    hand = state.in_play or Hand(
        f"{table}-{state.hands + 1}", table, state.rules, state.periods[-1], house.today, house.now
    )
    standing, stakes = dict(hand.antes), _Stakes(house)
    for typed, amount in bets.items():
        player = bettor(bet := house.bet_in(hand, typed))
        refuse_if(hand.status == "dealt", "out_of_turn")
        refuse_if(bet not in standing and not amount, "not_in_hand")
        refuse_if(seats_taken({*standing, bet}) > 7, "table_full")
        more = amount - standing.get(bet, 0)
        if amount:
            check_ante(hand.rules, bet, amount)
            standing[bet] = amount
        else:
            del standing[bet]
        stakes.add(player, more, hand if amount else None)
    view = yield stakes.doubts()
    if not state.in_play:
        hand.commitment, hand.dealing_key = view["commitment"], house.dealing_key
        hand.period.last_entry = house.tick
        state.hands, state.latest, house.hands[hand.id] = state.hands + 1, hand, hand
    stakes.book()
    hand.antes = standing
    return _played(house, hand, view)


def deal(house, table, cards, cut):
    cut = " ".join(cut.split())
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
    return _played(house, hand, view)


def raise_bet(house, table, player, amount, spot):
    return raise_bets(house, table, {f"{player}/{spot}" if spot else player: amount})


def raise_bets(house, table, bets):
    hand = house.open_table(table).in_play
    raises, stakes = dict(hand.raises if hand else {}), _Stakes(house)
    for typed, amount in bets.items():
        player = bettor(bet := house.bet_in(hand, typed))
        refuse_if(not hand or hand.status != "dealt", "out_of_turn")
        if amount == 0:
            refuse_if(bet not in raises, "not_raised")
            stakes.add(player, -raises.pop(bet))
            continue
        refuse_if(not deck.between(hand.cards), "no_raise_allowed")
        refuse_if(bet not in hand.antes, "not_in_hand")
        refuse_if(bet in raises, "already_raised")
        raises[bet] = amount or hand.antes[bet]
        check_raise(hand.rules, hand.antes[bet], raises[bet])
        stakes.add(player, raises[bet])
    view = yield stakes.doubts()
    stakes.book()
    hand.raises = raises
    return _played(house, hand, view)


def retype(house, table, cards, reason):
    state = house.open_table(table)
    hand = state.in_play
    refuse_if((hand or state).rules["cards"] == "seeded", "seeded_cards")
    refuse_if(not hand or hand.status != "dealt", "out_of_turn")
    refuse_if(tuple(cards) == hand.cards, "no_change")
    refuse_if(deck.too_many_of_one(hand.rules, cards), "duplicate_card")
    view = yield
    hand.cards = tuple(cards)
    for bet in [] if deck.between(cards) else list(hand.raises):
        house.move(bettor(bet), "stake", hand.raises.pop(bet))
    if deck.is_consecutive(cards):
        settle(house, hand, house.dated())
    return _played(house, hand, view)


def draw(house, table, card):
    hand = house.open_table(table).in_play
    refuse_if(not hand or hand.status != "dealt", "out_of_turn")
    _check_dealing(house, hand, [card] if card else [], 1)
    refuse_if(deck.too_many_of_one(hand.rules, (*hand.cards, card)), "duplicate_card")
    view = yield
    hand.cards += (card or view["cards"][2],)
    settle(house, hand, house.dated())
    return _played(house, hand, view)


def _played(house, hand, view):
    hand.dealers.add(house.terminal.by)
    return expected_view(house, hand, view)


def seats_taken(bets):
    return sum(spot_of(bet) != "dealer" for bet in bets)


def check_ante(rules, bet, amount):
    least = min(rules["chips"]) if spot_of(bet) == "dealer" else rules["min_ante"]
    refuse_if(amount < least or amount > rules["max_ante"], "outside_limits")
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
    for bet in hand.antes:
        house.move(bettor(bet), "stake", hand.staked_by(bet), dated)


def pay(house, hand, dated, tray=None):
    odds = deck.pays(hand.rules, hand.cards)
    hand.nets = {bet: hand.staked_by(bet) * odds for bet in hand.antes}
    book_results(house, hand, 1, dated, tray)


def book_results(house, hand, sign, dated, tray=None):
    for bet, net in hand.nets.items():
        house.move(bettor(bet), "result", sign * net, dated)
        if spot_of(bet) == "dealer" and net > 0:
            house.move(bettor(bet), "tip", -sign * (hand.staked_by(bet) + net), dated)
            house.tips[hand.table] += sign * (hand.staked_by(bet) + net)
    antes, raises, lost = (sign * sum(of.values()) for of in (hand.antes, hand.raises, hand.nets))
    house.play.append((dated, hand.table, sign, antes, raises, -lost))
    if period := tray or hand.period:
        period.win -= lost
        period.played.add(dated.day)


def expected_view(house, hand, view):
    """The seed is taken from the view, once it proves to be the one behind the cards."""
    secret = hand.is_open or hand.rules["cards"] == "physical" or hand.id in house.unrevealed
    if not secret:
        seed = bytes.fromhex(view["seed"])
        assert sha256(seed).hexdigest() == hand.commitment
        assert hand.cards == deck.shuffled(seed, hand.cut, hand.rules["decks"])[: len(hand.cards)]
    seats = [
        {
            "player": bettor(bet),
            "spot": spot_of(bet),
            "ante": amount,
            "raised": hand.raises.get(bet, 0),
            "net": None if hand.is_open else hand.nets.get(bet, 0),
        }
        for bet, amount in hand.antes.items()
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
