from fractions import Fraction
from itertools import permutations

import pytest

from reddog_ledger import Rules, odds
from reddog_ledger.game import play
from reddog_ledger.game.hand import begin, fold
from reddog_ledger.game.rules import DECK, check_rules, in_chips, spread_of
from reddog_schemas.events.hand import HandOpened
from reddog_schemas.text import parse_card
from tests.support import dollars, refused


def given(cards="", antes=None, **rules):
    hand = begin("T1-1", Rules(cards="physical", **rules), HandOpened(rules=1))
    for player, ante in (antes or {"ann": 10}).items():
        hand = fold(hand, play.ante(hand, player, dollars(ante)))
    return fold(hand, play.deal(hand, cards.split())) if cards else hand


def raised(hand, player="ann", amount=None):
    return fold(hand, play.raise_bet(hand, player, amount))


def nets(hand, card=None):
    hand = fold(hand, play.draw(hand, card)) if card else hand
    return {seat.player: seat.net / 100 for seat in hand.payouts}


@pytest.mark.parametrize(
    ("cards", "third", "net"),
    [("5h 7c", "6d", 50), ("5h 8c", "6d", 40), ("9c 5h", "7d", 20), ("5h Tc", "6d", 10)],
)
def test_a_card_strictly_between_pays_by_the_spread(cards, third, net):
    assert nets(given(cards), third) == {"ann": net}


@pytest.mark.parametrize("third", ["5d", "9d", "4d", "Ad"])
def test_a_third_card_outside_or_equal_to_either_end_loses(third):
    assert nets(given("5h 9c"), third) == {"ann": -10}


def test_consecutive_cards_push_with_no_third_card():
    hand = given("Ks Ad")
    assert (hand.status, nets(hand)) == ("settled", {"ann": 0})


def test_the_ace_is_never_low():
    assert nets(given("As 2d"), "3c") == {"ann": 10}


def test_a_pair_pays_eleven_to_one_on_three_of_a_kind_and_otherwise_pushes():
    assert nets(given("8c 8d"), "8h") == {"ann": 110}
    assert nets(given("8c 8d"), "2h") == {"ann": 0}


def test_only_the_player_who_raised_has_double_at_stake():
    hand = raised(given("5h 9c", {"ann": 25, "bo": 10}))
    assert nets(hand, "7d") == {"ann": 100, "bo": 20}
    assert nets(hand, "Kd") == {"ann": -50, "bo": -10}


def test_nobody_raises_on_a_pair_or_twice_or_without_an_ante():
    with refused("no_raise_allowed", "8♣ 8♦ is a pair. Next: reddog draw T1 CARD"):
        raised(given("8c 8d"))
    with refused("already_raised"):
        raised(raised(given("5h 9c")))
    with refused("not_in_hand"):
        raised(given("5h 9c"), "bo")


def test_a_raise_equals_the_ante_unless_the_table_allows_less():
    with refused("wrong_raise"):
        raised(given("5h 9c"), amount=dollars(5))
    assert nets(raised(given("5h 9c", raises="up-to"), amount=dollars(3)), "7d") == {"ann": 26}
    with refused("wrong_raise"):
        raised(given("5h 9c", raises="up-to"), amount=dollars(11))


@pytest.mark.parametrize(
    ("ante", "code"), [(4, "outside_limits"), (101, "outside_limits"), (5.5, "not_in_chips")]
)
def test_an_ante_is_within_the_limits_and_made_of_chips(ante, code):
    with refused(code):
        given(antes={"ann": ante})


def test_a_table_has_seven_seats():
    full = given(antes=dict.fromkeys("abcdefg", 5))
    with refused("table_full"):
        play.ante(full, "h", dollars(5))
    assert fold(full, play.ante(full, "a", dollars(9))).antes["a"] == dollars(9)


def test_a_card_comes_no_more_often_than_there_are_decks():
    with refused("duplicate_card"):
        given("5h 5h")
    with refused("duplicate_card"):
        nets(given("5h 5h", decks=2), "5h")
    assert nets(given("5h 5h", decks=3), "5h") == {"ann": 110}


def test_a_table_can_have_its_own_pay_table():
    assert nets(given("2h Kc", pays=(6, 3)), "7d") == {"ann": 30}
    assert nets(given("2h 2c", trips_pay=9), "2d") == {"ann": 90}


@pytest.mark.parametrize("rules", [{"min_ante": 200_00}, {"chips": (2_00, 5_00)}])
def test_settings_that_contradict_each_other_are_refused(rules):
    with refused("bad_setting"):
        check_rules(Rules(**rules))


def test_a_payout_is_made_up_from_the_largest_chips():
    assert in_chips(Rules(), dollars(237)) == [(100_00, 2), (25_00, 1), (10_00, 1), (1_00, 2)]


@pytest.mark.parametrize("typed", ["10h", "TH", "t♥", " Th ", "10♥\ufe0f", "T♡"])
def test_a_card_is_read_as_people_type_it(typed):
    assert parse_card(typed) == "Th"


@pytest.mark.parametrize("typed", ["", "1h", "11h", "h10", "Tx", "ThTh", "\u0665h"])
def test_what_is_no_card_is_refused(typed):
    with refused("bad_card"):
        parse_card(typed)


def test_all_132600_deals_give_the_published_house_edge():
    won = deals = 0
    betting = given(antes={"ann": 5})
    for first, second in permutations(DECK, 2):
        hand = fold(betting, play.deal(betting, (first, second)))
        hand = raised(hand) if spread_of(hand.cards) >= 7 else hand
        for third in set(DECK) - {first, second}:
            seats = play.draw(hand, third)[-1].seats if hand.is_open else hand.payouts
            won, deals = won + seats[0].net, deals + 1
    assert (deals, Fraction(-won, deals * dollars(5))) == (132_600, Fraction(523, 16575))


@pytest.mark.parametrize(
    ("decks", "exactly", "per_ante", "per_unit"),
    [
        (1, "523/16575", 3.155, 2.672),
        (2, "2101/68289", 3.077, 2.609),
        (6, "17533/626665", 2.798, 2.375),
    ],
)
def test_the_odds_match_the_published_table(decks, exactly, per_ante, per_unit):
    answer = odds(Rules(decks=decks))
    percents = round(answer.house_edge_percent, 3), round(answer.per_unit_wagered_percent, 3)
    assert (answer.house_edge, *percents) == (exactly, per_ante, per_unit)
    assert answer.raise_on == (7, 8, 9, 10, 11)


def test_a_richer_pay_table_changes_the_best_play():
    assert odds(Rules(pays=(12, 4, 2, 1))).raise_on == (1, 7, 8, 9, 10, 11)
